"""Everyone outside the app: its clients, the senders of webhooks, approvers, and whoever settles a write in doubt."""

from __future__ import annotations

import asyncio
import random
import time
from functools import partial
from typing import Any

from benchmarks.cluster import wire
from benchmarks.cluster.cases import EDIT, FINANCE, OUTSIDER, STARTER, Case
from benchmarks.cluster.fleet import Fleet
from benchmarks.cluster.ledger import Entry, entries_of
from benchmarks.cluster.shop import TIMEOUT
from corridor import Request
from corridor.tools.attempt import START_WINDOW
from corridor.tools.evidence import CLOCK_SKEW

WRITE_DEADLINE = START_WINDOW + TIMEOUT + CLOCK_SKEW
_PACK_WITHIN = {"silent warehouse": 0.5, "packing races timeout": 0.1}


class People:
    def __init__(self, fleet: Fleet, ledger: wire.Client) -> None:
        self.asked_about_renames = 0
        self._fleet = fleet
        self._ledger = ledger

    async def play(self, case: Case) -> None:
        """Start its runs, and send what they wait for."""
        await _dawdle(0.2)
        start = partial(self._fleet.ask, "start", case.kind, tenant=case.tenant, by=STARTER)
        match case.kind:
            case "refunds" | "credits":
                await asyncio.gather(*(start(f"{case.id} {case.cents}", id=id) for id in case.runs))
            case "capped" | "in_turn" | "payouts":
                await asyncio.gather(*(start([case.id, case.cents], id=id) for id in case.runs))
            case "instalments":
                await start(case.id, id=case.runs[0])
                for cents in [*case.instalments, 0]:
                    await self._webhook(case, "paid", cents)
            case "order":
                await self._order(case, partial(start, id=case.runs[0]))
            case "called" if case.fate == "at once":
                await asyncio.gather(*(self._call(case, "credit", id) for id in case.runs))
            case "called":
                for id in case.runs:
                    await self._call(case, "credit", id)
            case "called_payout":
                await self._call(case, "payout", case.runs[0])

    async def _call(self, case: Case, tool: str, id: str) -> None:
        args = {"case": case.id, "cents": case.cents}
        await self._fleet.ask("call", tool, args, tenant=case.tenant, id=id, session=case.id, by=STARTER)

    async def _webhook(self, case: Case, name: str, value: Any) -> None:
        """It is delivered twice, at once."""
        send = partial(self._fleet.ask, "send", name, case.id, value, tenant=case.tenant, id=f"event-{value}")
        await asyncio.gather(send(), send())

    async def _order(self, case: Case, start: Any) -> None:
        if case.fate == "packed early":
            await self._webhook(case, "packed", True)
        await start([case.id, case.cents, _PACK_WITHIN.get(case.fate, 86_400)])
        await _dawdle(0.5)
        if case.fate not in ("packed early", "declined", "silent warehouse", "cancelled"):
            await self._webhook(case, "packed", case.fate != "not packed")
        if case.fate.startswith("cancel"):
            await _dawdle(0.15)
            await self._fleet.ask("cancel", case.runs[0], tenant=case.tenant)

    async def decide(self, request: Request, case: Case) -> None:
        """A request that nobody expects is left open, so its run counts as stuck."""
        if request.kind == "in_doubt":
            await self._resolve(request, case)
        elif request.needs:
            await self._vote(request, case)
        elif "formerly=" in request.reason:
            self.asked_about_renames += 1
            verdict = "reject" if case.kind == "refunds" else "approve"  # an order's other steps are no repeats
            await self._fleet.ask(verdict, request.id, tenant=case.tenant, by="operator")

    async def _resolve(self, request: Request, case: Case) -> None:
        """Look in the ledger, and say no only once the other system has had its time."""

        async def is_there() -> bool:
            return any(entry.key == request.key for entry in await entries_of(self._ledger, case.id))

        if not await is_there():
            await asyncio.sleep(request.created_at + WRITE_DEADLINE - time.time())
        found = {"happened": True, "result": "posted"} if await is_there() else {"happened": False}
        await self._fleet.ask("resolve", request.id, tenant=case.tenant, by="operator", **found)

    async def _vote(self, request: Request, case: Case) -> None:
        async def approve(by: str, cents: int = request.args["cents"]) -> None:
            await self._ledger.ask("note", entry=Entry(case.tenant, case.id, "approve", cents, by))
            options = {"groups": [] if by == OUTSIDER else ["finance"], "args": None}
            if cents != request.args["cents"]:
                options["args"] = {"cents": cents}
            await self._fleet.ask("approve", request.id, tenant=case.tenant, by=by, **options)

        first, second = FINANCE
        if request.args["cents"] != case.cents:  # the second has edited it
            await _dawdle(0.3)
            await approve(first)
            return
        if case.fate == "approved at once":
            await asyncio.gather(approve(first), approve(second))
            return
        await asyncio.gather(*map(approve, [STARTER, OUTSIDER, first, first]))  # together, they are one vote
        await _dawdle(0.6)
        if case.fate == "rejected":
            await self._fleet.ask("reject", request.id, tenant=case.tenant, by=second)
        else:
            await approve(second, case.cents - EDIT if case.fate == "edited" else case.cents)


async def _dawdle(seconds: float) -> None:
    await asyncio.sleep(random.uniform(0, seconds))
