"""The job's tools. Sales have a cheap source and a dear one; both writes are checked by reading the file back."""

from __future__ import annotations

import contextlib
import http.client
import json
import sqlite3
from collections import Counter
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, TypeAdapter

from corridor import Call, Decision, Tool, ToolError, allow, ask, deny, tool
from corridor.tools.verify import file_check

Month = Annotated[str, Field(pattern=r"^[0-9]{4}-(0[1-9]|1[0-2])$", description="As in 2026-05")]


class Sales(BaseModel):
    orders: int
    cents: int


class Support(BaseModel):
    tickets: int
    still_open: int
    top_topic: str | None


class Uptime(BaseModel):
    percent: float
    incidents: int


class MonthlyReport(BaseModel):
    month: Month
    summary: str
    sales: Sales
    support: Support
    uptime: Uptime


class _Ticket(BaseModel):
    topic: str
    open: bool


def _sales(call: Call, query: str, month: str) -> Sales:
    with contextlib.closing(sqlite3.connect(f"{call.deps.database.absolute().as_uri()}?mode=ro", uri=True)) as db:
        row = db.execute(query, (month,)).fetchone()
    if row is None:
        raise ToolError(f"the books for {month} are not closed", code="not_found")
    return Sales(orders=row[0], cents=row[1])


@tool.read
def closed_books(call: Call, month: Month) -> Sales:
    """A month's orders and revenue."""
    return _sales(call, "SELECT orders, cents FROM closed_months WHERE month = ?", month)


@tool.read
def add_up_orders(call: Call, month: Month) -> Sales:
    """A month's orders and revenue, from every single order."""
    return _sales(call, "SELECT count(*), coalesce(sum(cents), 0) FROM orders WHERE substr(day, 1, 7) = ?", month)


@tool.read
def count_tickets(call: Call, month: Month) -> Support:
    """A month's support tickets."""
    path = call.deps.tickets(month)
    try:
        tickets = TypeAdapter(list[_Ticket]).validate_python(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise ToolError(f"there is no file {path}", code="not_found") from None
    except ValueError:
        raise ToolError(f'{path} must be JSON like [{{"topic": "login", "open": true}}]', code="bad") from None
    top = [topic for topic, _ in Counter(ticket.topic for ticket in tickets).most_common(1)]
    return Support(tickets=len(tickets), still_open=sum(t.open for t in tickets), top_topic=top[0] if top else None)


@tool.read
def fetch_uptime(call: Call, month: Month) -> Uptime:
    """A month's availability."""
    with contextlib.closing(http.client.HTTPConnection(urlsplit(call.deps.status_url).netloc, timeout=30)) as service:
        service.request("GET", f"/uptime/{month}")
        with service.getresponse() as response:
            if response.status != 200:
                raise ToolError(f"the status service answered {response.status} for {month}")
            return Uptime.model_validate_json(response.read())


_SOURCES: dict[str, list[Tool[Any, Any]]] = {
    "sales": [closed_books, add_up_orders],
    "support": [count_tickets],
    "uptime": [fetch_uptime],
}


def _text(report: MonthlyReport) -> str:
    return report.model_dump_json(indent=2) + "\n"


def _save(path: Path, report: MonthlyReport) -> MonthlyReport:
    path.parent.mkdir(exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(_text(report).encode())
    partial.replace(path)
    return report


def figures_are_real(call: Call, report: MonthlyReport) -> Decision:
    """Every figure must be one that a source gave this run, for this month."""
    for name, sources in _SOURCES.items():
        reads = [read for source in sources for read in call.earlier(source)]
        given = [read.result for read in reads if read.args["month"] == report.month]
        if getattr(report, name) not in given:
            return deny(f'report.{name} is not what its source gave: gather it, and write "${name}"')
    return allow()


# Writing the same file again changes nothing, so both writes are idempotent. Their gates read nothing but the call and
# its run, so they need no turns.
@tool.write(
    gates=[figures_are_real],
    turns=False,
    idempotent=True,
    verify=file_check(lambda call, report: call.deps.draft(report.month), content=_text),
)
def save_draft(call: Call, report: MonthlyReport) -> MonthlyReport:
    """Save the draft. Give the figures as references to the evidence, and write the summary yourself."""
    return _save(call.deps.draft(report.month), report)


@tool.write(
    gates=[figures_are_real, lambda report: ask(f"the report for {report.month} is ready to be made final")],
    turns=False,
    idempotent=True,
    verify=file_check(lambda call, report: call.deps.final(report.month), content=_text),
)
def publish(call: Call, report: MonthlyReport) -> MonthlyReport:
    """Make the report final."""
    return _save(call.deps.final(report.month), report)
