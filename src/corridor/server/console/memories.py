"""What is remembered, to read and to delete."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from corridor.memory import Archive
from corridor.server.console.pages import Form, go, page
from corridor.server.needs import Admin, Viewer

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
    archive, tenant, entity = Archive(caller.service.app), caller.tenant, entity.strip()
    return await page(
        request,
        "memory.html",
        entities=await archive.entities(tenant=tenant, after=after, limit=PAGE + 1),
        facts=await archive.facts(entity or None, tenant=tenant, offset=offset, limit=PAGE + 1),
        lessons=await archive.lessons(entity or None, tenant=tenant, limit=500),
        turns=await archive.turns(entity, tenant=tenant, limit=10) if entity else [],
        entity=entity,
        after=after,
        offset=offset,
        size=PAGE,
        deleted=deleted,
    )


@router.post("/memory/{kind}/delete")
async def forget(caller: Admin, kind: Literal["facts", "lessons"], request: Request, form: Form) -> Response:
    archive, entity = Archive(caller.service.app), form.get("entity") or None
    delete = archive.delete_fact if kind == "facts" else archive.delete_lesson
    await delete(entity, form.get("id", ""), tenant=caller.tenant)
    return go(request, "memory", entity=entity, deleted=1)
