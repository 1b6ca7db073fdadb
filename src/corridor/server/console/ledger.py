"""The ledger: every write, with totals by currency, and the same as a CSV file."""

import dataclasses
import re
from collections import Counter
from datetime import date, timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import Response, StreamingResponse

from corridor.errors import UsageError
from corridor.server.caller import Caller
from corridor.server.console import wording
from corridor.server.console.pages import page
from corridor.server.console.spreadsheet import csv_of
from corridor.server.dependencies import Viewer
from corridor.values.money import Unit
from corridor.views.ledger import END, Ledger, Place, Totals, WriteFilter

PAGE = 50
NOBODY = "(nobody)"
MOST_RUNS = 2000  # that a search may match on the page. Its totals are added up run by run
# What the totals and the filter call each group of outcomes.
GROUPS = {
    "sent": ("sent",),
    "in_doubt": ("in_doubt", "sending"),
    "waiting": ("waiting",),
    "undone": ("undone",),
    "not_sent": ("denied", "rejected", "expired", "failed", "repeat", "stopped"),
}
_OUTCOMES = GROUPS | {name: (name,) for name in GROUPS["not_sent"]}
_Text = Annotated[str, Query(max_length=200)]

router = APIRouter()


@dataclasses.dataclass(frozen=True, slots=True)
class Filters:
    """As the form sends them."""

    q: _Text = ""
    tool: _Text = ""
    outcome: _Text = ""
    approver: _Text = ""
    since: _Text = ""
    until: _Text = ""

    def wanted(self) -> WriteFilter:
        if self.outcome and self.outcome not in _OUTCOMES:
            raise UsageError(f"there is no outcome {self.outcome!r}: choose one of {', '.join(_OUTCOMES)}")
        since, until = _day(self.since), _day(self.until)
        if since and until and since > until:
            raise UsageError(f"the first day, {since}, is after the last, {until}: swap them")
        is_nobody = self.approver == NOBODY
        approver = "" if is_nobody else self.approver
        return WriteFilter(self.tool, _OUTCOMES.get(self.outcome, ()), approver, is_nobody, since, until)


@dataclasses.dataclass(slots=True)
class Currency:
    """`sums` are by group of outcomes, and `sent` by tool."""

    unit: Unit
    sums: Counter[str] = dataclasses.field(default_factory=Counter)
    sent: dict[str, int] = dataclasses.field(default_factory=dict)


@router.get("/ledger")
async def ledger_page(
    caller: Viewer, request: Request, filters: Annotated[Filters, Depends()], cursor: _Text = ""
) -> Response:
    values: dict[str, Any] = {
        "filters": dataclasses.asdict(filters),
        "is_current": await caller.reader.index_is_current(),
        "periods": _periods(wording.utc(caller.service.clock()).date()),
        "outcomes": _OUTCOMES,
        "nobody": NOBODY,
        "cursor": cursor,
    }
    totals, writes, problem = Totals(), [], ""
    try:
        wanted, ledger = filters.wanted(), caller.reader.ledger(filters.q)
        await _refuse_if_broad(ledger, filters.q)
        totals = await ledger.totals(wanted)
        writes = await ledger.writes(wanted, _place(cursor), PAGE + 1) if totals.writes.total() else []
    except UsageError as error:
        problem = error.reason
    values |= {
        "writes": writes[:PAGE],
        "next": "-".join(map(str, writes[PAGE - 1].place)) if writes[PAGE:] else None,
        "totals": totals,
        "currencies": _currencies(totals),
        "tools": sorted({*totals.tools, *_write_tools(caller), filters.tool} - {""}),
        "approvers": sorted({*totals.approvers, filters.approver} - {"", NOBODY}, key=str.casefold),
    }
    return await page(request, "ledger.html", 422 if problem else 200, problem=problem, **values)


@router.get("/ledger.csv")
async def ledger_file(caller: Viewer, filters: Annotated[Filters, Depends()]) -> Response:
    """It waits for the index, however far behind that is: a file cannot say that it is incomplete."""
    wanted, ledger = filters.wanted(), caller.reader.ledger(filters.q)
    await caller.reader.index_is_current(wait=True)
    await _refuse_if_broad(ledger, filters.q)
    tools = [tool for name, tool in _write_tools(caller).items() if filters.tool in ("", name)]
    arguments = list(dict.fromkeys(name for tool in tools for name in tool.parameters.names))
    name = "-".join(str(part) for part in ("ledger", wanted.since, wanted.until) if part)
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return StreamingResponse(csv_of(ledger, wanted, arguments), media_type="text/csv", headers=headers)


async def _refuse_if_broad(ledger: Ledger, text: str) -> None:
    if text.strip() and await ledger.has_runs(MOST_RUNS):
        raise UsageError(
            f"each word of “{text.strip()}” is in {MOST_RUNS:,} runs or more: search for an id, or use the filters"
        )


def _write_tools(caller: Caller) -> dict[str, Any]:
    return {name: tool for name, tool in caller.service.registry.tools.items() if tool.write}


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise UsageError(f"{text!r} is not a date: write it as year, month and day, such as 2027-01-31") from None


def _place(cursor: str) -> Place:
    if not cursor:
        return END
    if not re.fullmatch(r"[0-9]{1,18}(-[0-9]{1,18}){2}", cursor):
        raise UsageError("this link to an older page is damaged: start again from the newest")
    return Place(*map(int, cursor.split("-")))


def _periods(today: date) -> dict[str, tuple[str, str]]:
    month = today.replace(day=1)
    before = month - timedelta(days=1)
    periods = {
        "Today": (today, today),
        "7 days": (today - timedelta(days=6), today),
        "This month": (month, today),
        "Last month": (before.replace(day=1), before),
    }
    return {"All time": ("", "")} | {name: (str(first), str(last)) for name, (first, last) in periods.items()}


def _currencies(totals: Totals) -> list[Currency]:
    found: dict[Unit, Currency] = {}
    fields = Counter((line.unit, line.tool) for line in totals.sums)
    for line, sums in sorted(totals.sums.items()):
        currency = found.setdefault(line.unit, Currency(line.unit))
        for group, outcomes in GROUPS.items():
            currency.sums[group] += sum(sums.get(outcome, 0) for outcome in outcomes)
        if "sent" in sums:
            name = f"{line.tool}: {line.field}" if fields[line.unit, line.tool] > 1 else line.tool
            currency.sent[name] = sums["sent"]
    return list(found.values())
