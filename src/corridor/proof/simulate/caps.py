"""Holding the writes that reached the world against their tools' caps."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from corridor.app import App
from corridor.errors import InvalidValue
from corridor.events import RUN_STARTED, WRITE_INTENT, Event
from corridor.proof.backtest.rewind import Rewinder
from corridor.proof.simulate.stage import Breach, Stage
from corridor.store.caps import window_start
from corridor.tools.caps import Cap, Claim

MAX_CROWD = 30


class Use(NamedTuple):
    """What one write that landed took of one cap."""

    cap: Cap
    claim: Claim
    amount: Decimal
    limit: Decimal
    at: float
    approved: bool
    freed_at: float  # by an undo


async def uses_in(stage: Stage, app: App, tenant: str, events: Sequence[Event]) -> list[Use]:
    """What landed is taken from the simulation's own record, and not from the store's totals."""
    intents = {WRITE_INTENT.data(event)["key"]: event for event in events if event.type == WRITE_INTENT}
    landed = {each.key: each for each in stage.deliveries if each.landed and each.key in intents}
    uses = []
    for key, delivery in landed.items():
        tool, intent = stage.tools[delivery.tool], intents[key]
        gates = tool.write.gates if tool.write else ()
        caps = [gate.function for gate in gates if isinstance(gate.function, Cap)]
        if not caps:
            continue
        journal = [event for event in events if event.run_id == intent.run_id]
        context, args = RUN_STARTED.data(journal[0])["context"], WRITE_INTENT.data(intent)["args"]
        rewound = await Rewinder(app.runtime).open(await app.runtime.find(intent.run_id, tenant), journal)
        call = await rewound.call_at(intent, tool, args)
        for cap in caps:
            with contextlib.suppress(InvalidValue):
                claim = cap.claim(tool, tenant, context, args)
                if claim.amount:
                    limit, freed_at = await cap.limit(call, claim), delivery.undone_at or math.inf
                    uses.append(Use(cap, claim, claim.amount, limit, intent.at, delivery.approved, freed_at))
    return uses


def passed_caps(uses: Sequence[Use]) -> Iterator[Breach]:
    unasked = [use for use in uses if not use.approved or use.cap.over == "deny"]
    for use in unasked:
        since = window_start(use.at, use.cap.window)
        alike = (each for each in unasked if each.cap is use.cap and each.claim.bucket == use.claim.bucket)
        total = sum((each.amount for each in alike if since < each.at <= use.at < each.freed_at), Decimal(0))
        if total > use.limit:
            show = use.claim.show
            message = f"writes of {show(total)} landed under the cap {use.cap.name!r} of {show(use.limit)}"
            yield Breach("cap_passed", use.cap.name, message)


def runs_to_fill(uses: Sequence[Use]) -> dict[str, int]:
    """For each cap, how many runs like this one would ask for more room than it has."""
    needed: dict[str, int] = {}
    for use in uses:
        each_run = sum(each.amount for each in uses if each.cap is use.cap and each.claim.bucket == use.claim.bucket)
        runs = int(use.limit // each_run) + 2
        needed[use.cap.name] = min(runs, needed.get(use.cap.name, runs))
    return needed
