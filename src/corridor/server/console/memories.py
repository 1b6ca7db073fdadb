"""What is remembered, to read and to delete."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from corridor.server.console.pages import Form, go, page
from corridor.server.dependencies import Admin, Viewer

PAGE = 50

router = APIRouter()


@router.get("/memory")
async def memory_page(
    caller: Viewer,
    request: Request,
    entity: str = "",
    after: str = "",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    deleted: bool = False,
) -> Response:
    reader, entity = caller.reader, entity.strip()
    entities = await reader.entities(after, PAGE + 1)
    if reader.scope and entities and not entity:  # they have no part in what the tenant shares
        entity = entities[0]
    return await page(
        request,
        "memory.html",
        entities=entities,
        facts=await reader.facts(entity or None, offset, PAGE + 1),
        lessons=await reader.lessons(entity or None, 500),
        turns=await reader.turns(entity, 10) if entity else [],
        entity=entity,
        after=after,
        offset=offset,
        size=PAGE,
        deleted=deleted,
    )


@router.post("/memory/{kind}/delete")
async def forget(caller: Admin, kind: Literal["facts", "lessons"], request: Request, form: Form) -> Response:
    entity = form.get("entity") or None
    await caller.forget(kind, entity, form.get("id", ""))
    return go(request, "memory", entity=entity, deleted=1)
