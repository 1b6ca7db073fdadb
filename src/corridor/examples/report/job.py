"""The job: a control loop gathers the figures and drafts the report, and a person approves it before it is final."""

from __future__ import annotations

from corridor import Budget, ControlLoop, Flow, GaveUp, Run, flow
from corridor.examples.report.tools import (
    Month,
    MonthlyReport,
    add_up_orders,
    closed_books,
    count_tickets,
    fetch_uptime,
    publish,
    save_draft,
)
from corridor.models import Model
from corridor.shapes.control_loop import Source
from corridor.shapes.planner import Observation

_INSTRUCTIONS = "Draft the operations report for the month that you are given. Gather sales, support and uptime first."


async def last_draft(run: Run, evidence: list[Observation]) -> MonthlyReport:
    draft: MonthlyReport = [seen.result for seen in evidence if seen.tool == save_draft.name][-1]
    return draft


def build(model: Model) -> Flow[str, MonthlyReport]:
    drafting = ControlLoop(
        "drafting",
        model=model,
        instructions=_INSTRUCTIONS,
        tools=[
            Source(closed_books, "sales", cost=1),
            Source(add_up_orders, "sales", cost=10),
            Source(count_tickets, "support"),
            Source(fetch_uptime, "uptime"),
            Source(save_draft, "draft"),
        ],
        requires=["sales", "support", "uptime", "draft"],
        finish=last_draft,
        escalate=False,
    )

    @flow(budget=Budget(steps=12))
    async def monthly_report(run: Run, month: Month) -> MonthlyReport:
        """Make one month's operations report."""
        draft = await run.call(drafting, month)
        if draft.month != month:
            raise GaveUp(f"the draft is about {draft.month}, and not {month}")
        return await run.call(publish, draft)

    return monthly_report
