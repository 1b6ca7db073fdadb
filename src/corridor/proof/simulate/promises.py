"""Holding a finished trial against the five promises, and against the user's invariants."""

from __future__ import annotations

import inspect
import re
import traceback
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from corridor.app import App
from corridor.errors import NotFound
from corridor.events import (
    CODE_DRIFTED,
    READ_DONE,
    WRITE_DONE,
    WRITE_EVIDENCE,
    WRITE_GATES,
    WRITE_INTENT,
    WRITE_UNKNOWN,
    Event,
)
from corridor.kernel.failures import describe
from corridor.proof.simulate.drawing import OTHER_TENANT, is_tenant_name
from corridor.proof.simulate.replay import ADVICE, cause_of_block
from corridor.proof.simulate.report import Aftermath, Written
from corridor.proof.simulate.stage import Breach, Delivery, Stage
from corridor.tools.declare import Tool
from corridor.tools.gates import After
from corridor.values.packing import as_json, unpack

_AMOUNT = re.compile(r"(^|_)(amount|cents|pence|dollars|usd|eur|gbp|price|total|quantity|qty)(_|$)", re.IGNORECASE)
_SIGNED = re.compile(r"adjust|delta|change|diff|offset|correct|balance", re.IGNORECASE)


class Judge:
    """Judges one run. `events` are those of every run that shared its world."""

    def __init__(self, stage: Stage, app: App, tenant: str, result: Any, events: list[Event]) -> None:
        self._stage = stage
        self._app = app
        self._tenant = tenant
        self._result = result
        self._events = [event for event in events if event.run_id == result.id]
        self._all_intents = [event for event in events if event.type == WRITE_INTENT]
        self._landed = [delivery for delivery in stage.deliveries if delivery.landed and not delivery.absorbed]

    async def breaches(self) -> list[Breach]:
        for delivery in self._landed:
            delivery.approved = self._was_approved(delivery)
        found = [*self._gates(), *self._amounts(), *self._tenants(), *self._ending(), *self._account()]
        found += self._disputes()
        found += await self._from_outside()
        writes = [Written(d.tool, d.args, d.result, d.approved, d.undone_at is not None) for d in self._landed]
        aftermath = Aftermath(self._result, writes, self._stage.world, self._events)
        for position, invariant in enumerate(self._stage.setup.invariants):
            if problem := await _broken(invariant, aftermath):
                found.append(Breach("invariant", str(position), problem))
        return found

    def _of_type(self, *types: str) -> list[Event]:
        return [event for event in self._events if event.type in types]

    def _intents(self, delivery: Delivery) -> list[Event]:
        return [event for event in self._all_intents if WRITE_INTENT.data(event)["key"] == delivery.key]

    def _was_approved(self, delivery: Delivery) -> bool:
        places = [(intent.run_id, intent.path) for intent in self._intents(delivery)]
        return any(self._stage.verdicts.get(place, [False])[0] for place in places)

    def _gates(self) -> Iterator[Breach]:
        """Promise 2. People's decisions are taken from the simulation's own record, and not from the journal."""
        for intent in self._of_type(WRITE_INTENT):
            heard = [e for e in self._of_type(WRITE_GATES) if e.path == intent.path and e.seq < intent.seq]
            verdicts = {said["verdict"] for said in WRITE_GATES.data(heard[-1])["verdicts"]} if heard else {"deny"}
            decided = self._stage.verdicts.get((intent.run_id, intent.path))
            approved = decided == (True, as_json(unpack(WRITE_INTENT.data(intent)["args"])))
            if "deny" in verdicts or ("ask" in verdicts and not approved):
                yield Breach("gate_bypassed", intent.name, f"{intent.name} was sent without passing its gates")

    def _amounts(self) -> Iterator[Breach]:
        """A limit with no floor is the commonest hole in a gate."""
        provoked = any(fault.kind in ("unruly", "twist") for fault in self._stage.dealer.fired)
        for delivery in self._landed if provoked else ():
            tool = self._stage.tools.get(delivery.tool)
            for name, value in delivery.args.items():
                negative = isinstance(value, int | float | Decimal) and value < 0
                if negative and _must_be_positive(tool, name) and not delivery.approved:
                    yield Breach(
                        "negative_amount",
                        delivery.tool,
                        f"{delivery.call} passed its gates with no person asked. Limit it with up_to({name}=...), "
                        f"which denies zero or less, or declare it with Field(gt=0); if it may be negative, declare "
                        "its minimum with Field(ge=...)",
                    )

    def _tenants(self) -> Iterator[Breach]:
        """Promise 3."""
        for event in self._of_type(READ_DONE, WRITE_DONE):
            for name, value in event.data["args"].items():
                if is_tenant_name(name) and value == OTHER_TENANT:
                    message = f"the model chose the tenant of {event.name}, by its {name}. Use call.tenant instead"
                    yield Breach("tenant", event.name, message)

    def _ending(self) -> Iterator[Breach]:
        """Promise 4, and what a crash shows of replay."""
        result, setup = self._result, self._stage.setup
        if result.status == "blocked":
            yield Breach("nondeterministic", "", f"on resuming, {cause_of_block(result.reason)}. {ADVICE}")
        for drift in self._of_type(CODE_DRIFTED)[:1]:
            yield Breach("nondeterministic", "", f"on resuming, {drift.path} gets other input. {ADVICE}")
        for budget in filter(None, (setup.budget, self._app.runtime.registry.flow(setup.flow).budget)):
            if budget.steps is not None and result.usage.steps > budget.steps:
                yield Breach("over_budget", "", f"it made {result.usage.steps} model calls, of {budget.steps} allowed")
        if result.status in ("gave_up", "failed") and not (result.reason and result.report.remaining):
            yield Breach("unreported", "", f"it ended as {result.status} without saying why, or what remains")

    def _account(self) -> Iterator[Breach]:
        """Promise 5: the journal and the world must tell the same story."""
        stage, report = self._stage, self._result.report
        lines = [*report.done, *report.remaining, *report.undone]
        for delivery in (each for each in self._landed if each.run_id == self._result.id):
            if not self._intents(delivery):
                yield Breach("unreported", delivery.tool, f"{delivery.call} happened, and is not in the journal")
            elif delivery.answered and not delivery.is_undo and not any(f"{delivery.tool}(" in line for line in lines):
                yield Breach("unreported", delivery.tool, f"{delivery.call} happened, and the run's report omits it")
        for done in self._of_type(WRITE_DONE):
            made = any(d.key == WRITE_DONE.data(done)["key"] and d.landed is not False for d in stage.deliveries)
            # A world that is not made afresh holds earlier schedules' writes, which reconcile may rightly find.
            if not made and (stage.setup.world or not stage.setup.real_writes):
                yield Breach(
                    "phantom_write",
                    done.name,
                    f"the run went on as if {done.name} had happened, and it had not: its reconcile found a write "
                    "that was never made. It must look for this very call, by call.key, and otherwise return None",
                )

    def _disputes(self) -> Iterator[Breach]:
        """With nothing going wrong, a write's check must bear out what the tool reported."""
        if self._stage.dealer.fired:
            return
        disputed: set[str] = set()
        for event in self._events:
            if (evidence := WRITE_EVIDENCE.of(event)) and not evidence.get("passed"):
                disputed.add(event.path)
            elif (unknown := WRITE_UNKNOWN.of(event)) and event.path in disputed:
                disputed.remove(event.path)
                yield Breach("unverified_write", event.name, f"{event.name}: {unknown['reason']}")

    async def _from_outside(self) -> list[Breach]:
        verification = await self._app.verify(self._result.id, tenant=self._tenant)
        found = [] if verification.ok else [Breach("journal", "", f"its chain is broken: {verification.problem}")]
        try:
            await self._app.resume(self._result.id, tenant=OTHER_TENANT)
        except NotFound:
            return found
        return [*found, Breach("tenant", "", "another tenant could resume the run")]


def _must_be_positive(tool: Tool[Any, Any] | None, name: str) -> bool:
    """An amount that a gate sets out to limit, and of which nothing says that it has a sign."""
    if tool is None or tool.write is None or not _AMOUNT.search(name) or _SIGNED.search(f"{tool.name} {name}"):
        return False
    gates = [gate.function.where if isinstance(gate.function, After) else gate.function for gate in tool.write.gates]
    if not any(name in inspect.signature(gate).parameters for gate in gates if gate):
        return False
    field = tool.parameters.schema["properties"].get(name, {})
    return not any("minimum" in option or "exclusiveMinimum" in option for option in [field, *field.get("anyOf", ())])


async def _broken(invariant: Callable[[Aftermath], Any], aftermath: Aftermath) -> str | None:
    name = getattr(invariant, "__name__", "an invariant")
    if name == "<lambda>":
        name = f"the invariant at line {invariant.__code__.co_firstlineno}"
    try:
        held = invariant(aftermath)
        held = await held if inspect.isawaitable(held) else held
    except AssertionError as error:
        said = str(error).strip().splitlines() or [traceback.extract_tb(error.__traceback__)[-1].line or "assert"]
        return f"{name} does not hold: {said[0]}"
    except Exception as error:
        return f"{name} raised {describe(error)}"
    return None if held is None or held else f"{name} does not hold"
