"""The inbox: the list of open requests, the one that is being read, and the decision on it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import Response

from corridor.errors import InvalidValue
from corridor.server.api import Cursor
from corridor.server.caller import Caller
from corridor.server.console import fields, wording
from corridor.server.console.case import case_of, fields_of, units_of, with_edits
from corridor.server.console.pages import Form, go, page
from corridor.server.dependencies import Approver, TheRequest, Viewer
from corridor.server.inbox_reader import InboxReader
from corridor.server.refusals import Refusal, refusal_for
from corridor.views.details import Request as RequestDetail
from corridor.views.inbox import Customer, InboxFilter, Sort, Summary, cursor_of, first_after, position_from

PAGE = 40

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Place:
    """Where a person is in the inbox. Every link and form there carries it, so that deciding does not lose it."""

    q: Annotated[str, Query(max_length=200)] = ""
    kind: Annotated[str, Query(max_length=20)] = ""
    tool: Annotated[str, Query(max_length=200)] = ""
    sort: Sort = "oldest"
    mine: bool = False
    cursor: Cursor = None

    @property
    def is_filtered(self) -> bool:
        return bool(self.q or self.kind or self.tool)

    def query(self, **changes: Any) -> dict[str, Any]:
        given = asdict(self) | changes
        return given | {"mine": 1 if given["mine"] else None, "sort": given["sort"].replace("oldest", "")}


@dataclass(frozen=True, slots=True)
class Listing:
    """One page. `following` is the request to go on to from the one being read, with the cursor of its page."""

    rows: list[tuple[RequestDetail, Customer | None]]
    total: int
    tools: list[str]
    next: str | None
    following: tuple[str, str | None] | None


Here = Annotated[Place, Depends()]


@router.get("/")
async def inbox(caller: Viewer, request: Request, place: Here, live: bool = False) -> Response:
    return await _show(caller, request, None, place, live=live)


@router.get("/approvals/{id}")
async def request_page(
    caller: Viewer, chosen: TheRequest, request: Request, place: Here, live: bool = False
) -> Response:
    """With `live`, it is for a page that is open already, and leaves out what never changes there."""
    return await _show(caller, request, chosen, place, live=live)


@router.post("/approvals/{id}/{verb}")
async def decide(
    caller: Approver,
    chosen: TheRequest,
    verb: Literal["approve", "reject", "answer", "resolve"],
    request: Request,
    form: Form,
    place: Here,
) -> Response:
    note, its_fields = form.get("note", ""), fields_of(caller, chosen)
    shown_next = chosen
    try:
        if verb != "reject":
            _require_warned(chosen, form)
        if verb == "approve":
            shown_next = await _approve(caller, chosen, form)
        elif verb == "reject":
            await caller.reject(chosen, note)
        elif verb == "answer":
            fields.refuse_others(its_fields, form, "value")
            await caller.answer(chosen, fields.read(its_fields, form, chosen.schema), note)
        else:
            happened = {"yes": True, "no": False}.get(form.get("happened", ""))
            result = fields.read(its_fields, form, chosen.schema) if happened else None
            await caller.resolve(chosen, happened, result, note)
    except (InvalidValue, Refusal) as error:
        return await _show(caller, request, chosen, place, refusal_for(error), form)
    # Not on to the next request: the second half of a double click would approve it unseen.
    return go(request, "approvals", shown_next.id, **place.query())


def _require_warned(chosen: RequestDetail, form: Mapping[str, str]) -> None:
    """A page says how many writes by forks it has shown, and which message last. There may be more by now."""
    if chosen.fork_writes and form.get("warned", str(len(chosen.fork_writes))) != str(len(chosen.fork_writes)):
        reason = "a fork of this run has made a write since you opened this page. Read the warning, and decide again"
        raise Refusal(409, "forked", reason)
    if chosen.later_messages and form.get("read", chosen.later_messages[-1].run_id) != chosen.later_messages[-1].run_id:
        reason = "a message has come in its conversation since you opened this page. Read it, and decide again"
        raise Refusal(409, "later_message", reason)


async def _approve(caller: Caller, chosen: RequestDetail, form: Mapping[str, str]) -> RequestDetail:
    """Returns the request to show next. An edit may put another in its place, for others to approve too."""
    edits = _edits(caller, chosen, form)
    # A button sends its own words. Without scripts they name the old amount, and no script knows a new currency.
    if edits and "approving" in form and form["approving"] != _words_for(caller, chosen, edits):
        raise Refusal(409, "edited", "check your edits against what the button now says, and approve again")
    if await caller.approve(chosen, edits or None, form.get("note", "")) == "counted":
        return await caller.reader.open_in_place_of(chosen) or chosen
    return chosen


def _edits(caller: Caller, chosen: RequestDetail, form: Mapping[str, str]) -> dict[str, Any]:
    return fields.edits(fields_of(caller, chosen), form, chosen.args, units_of(caller, chosen))


def _edited_button(caller: Caller, chosen: RequestDetail, form: Mapping[str, str]) -> str | None:
    """The words on the button of a form that has come back with edits in it."""
    try:
        edits = _edits(caller, chosen, form) if chosen.kind == "approval" else {}
    except InvalidValue:
        return "Approve with edits"
    return _words_for(caller, chosen, edits) if edits else None


def _words_for(caller: Caller, chosen: RequestDetail, edits: dict[str, Any]) -> str:
    return f"{wording.approval(with_edits(caller, chosen, edits))} with edits"


async def _show(
    caller: Caller,
    request: Request,
    chosen: RequestDetail | None,
    place: Place,
    refusal: Refusal | None = None,
    form: Mapping[str, str] | None = None,
    live: bool = False,
) -> Response:
    listed = await _listing(caller, place, chosen)
    shown = chosen or next((row for row, _ in listed.rows), None)
    return await page(
        request,
        "inbox.html",
        refusal.status if refusal else 200,
        listed=listed,
        place=place,
        case=await case_of(caller, shown, with_origins=not live) if shown else None,
        chosen=chosen is not None,
        form=form or {},
        edited=_edited_button(caller, shown, form) if shown and form else None,
        problem=refusal.reason if refusal else "",
        is_denied=bool(refusal and refusal.code == "denied"),
    )


async def _listing(caller: Caller, place: Place, chosen: RequestDetail | None) -> Listing:
    reader, wanted = InboxReader(caller.reader), InboxFilter(place.q, place.kind, place.tool)
    every = await reader.summaries(caller.principal if place.mine else None)
    found = wanted.matching(every)
    others = [each for each in found if not chosen or each.id != chosen.id]
    # The one being read keeps its row after it is decided, so that the list does not move under the pointer.
    own = await reader.summary(chosen) if chosen else []
    rows = first_after(others + wanted.matching(own), place.sort, position_from(place.cursor or ""), PAGE + 1)
    shown = rows[:PAGE]
    customers = {each.id: each.customer for each in shown}
    return Listing(
        [(each, customers[each.id]) for each in await reader.requests(shown)],
        len(found),
        sorted({each.tool for each in every} - {""}),
        cursor_of(shown[-1].position(place.sort)) if rows[PAGE:] else None,
        _following(place, own[0], others, shown) if own else None,
    )


def _following(
    place: Place, own: Summary, others: list[Summary], shown: list[Summary]
) -> tuple[str, str | None] | None:
    """The next in the list's order; or, after the last, the first."""
    position = own.position(place.sort)
    for following in first_after(others, place.sort, position, 1):
        return following.id, place.cursor if following in shown else cursor_of(position)
    return next(((first.id, None) for first in first_after(others, place.sort, None, 1)), None)
