"""A supervisor's workers, and the record of what was delegated to them."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar

from corridor.agent.toolbox import LentTool
from corridor.errors import Denied, InvalidValue, ToolError, UsageError
from corridor.flows.as_tool import FlowTool
from corridor.kernel.run import Run
from corridor.shapes.briefs import Brief, Filter, Leg, failed_leg
from corridor.shapes.team import AnyFlow, a_flow, spent_from_above, writes_of
from corridor.shapes.transfers import ALONE, LegOutcome, Setting, Transfer, take_turn, tool_name
from corridor.values.counts import check_count

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False)
class Worker:
    """A flow that a supervisor may delegate to, and the three things that the supervisor is told about it.

    Attributes:
        handoff: Give it the task itself, with the work so far. It then answers the user, or hands back.
            Otherwise it is a tool: it gets only its arguments, and the supervisor gets only its answer.
        context_filter: A filter on the `Brief` that it is given.
        required: No answer is accepted until this worker has finished some work.
        max_delegations: How often it may be given work in one run.
    """

    flow: AnyFlow
    _: KW_ONLY
    does: str
    returns: str
    does_not: str
    handoff: bool = False
    context_filter: Filter | None = None
    required: bool = False
    max_delegations: int | None = None

    def __post_init__(self) -> None:
        name = a_flow(self.flow, "a Worker's first argument").name
        for field in ("does", "returns", "does_not"):
            if not isinstance(getattr(self, field), str) or not getattr(self, field).strip():
                raise UsageError(f"{field}= of the worker {name!r} must be text: its supervisor chooses by it")
        if not (self.context_filter is None or callable(self.context_filter)):
            raise UsageError(f"context_filter= of the worker {name!r} must be a function from a Brief to a Brief")
        if self.max_delegations is not None:
            check_count(self.max_delegations, 1, f"max_delegations= of the worker {name!r}")

    @property
    def description(self) -> str:
        return f"Does: {self.does}\nReturns: {self.returns}\nDoes not: {self.does_not}"


@dataclass(frozen=True, slots=True)
class Delegation(Generic[T]):
    """One piece of delegated work. `answer` is None if the worker failed, or handed back; `leg` has its evidence."""

    worker: str
    answer: T | None
    leg: Leg

    @property
    def ok(self) -> bool:
        return self.leg.failure is None


class Delegations:
    """One run's delegations. It holds nothing but what recorded results imply, so a replay rebuilds it."""

    def __init__(self, workers: Sequence[Worker], limit: int) -> None:
        self._limit = limit
        self._admitted: Counter[str] = Counter()
        self._cut_short: dict[str, set[str]] = {}  # by worker, the writes that it may have made before it failed
        self._made: list[Delegation[Any] | None] = []
        self.tools: list[LentTool] = [
            Transfer(worker.flow, worker.description, functools.partial(self.admit, worker))
            if worker.handoff
            else _Delegate(worker, self)
            for worker in workers
        ]

    @property
    def made(self) -> tuple[Delegation[Any], ...]:
        return tuple(filter(None, self._made))

    def admit(self, worker: Worker) -> tuple[str, str] | None:
        name = worker.flow.name
        for other, writes in sorted(self._cut_short.items()):  # not in the order of failing, which a replay may change
            if other == name or writes & writes_of(worker.flow):
                why = f"{other} stopped part-way and may have made its writes, which {name} could repeat"
                return "repeated", f"{why}. {name} gets no more work in this run"
        if self._admitted.total() >= self._limit:
            return "too_many_delegations", f"all {self._limit} delegations are used. Answer with what you have"
        if self._admitted[name] == worker.max_delegations:
            return "too_many_delegations", f"{name} has had all the work that it may be given. Go on without it"
        self._admitted[name] += 1
        return None

    async def give(
        self, run: Run, worker: Worker, brief: Brief, back: Sequence[Transfer] = (), setting: Setting = ALONE
    ) -> LegOutcome[Any]:
        """Run `worker`. Its failure is in the turn's leg, for the supervisor to deal with."""
        place = len(self._made)  # taken at the start, as the order of finishing may differ in a replay
        self._made.append(None)
        member = worker.flow
        try:
            turn = await take_turn(run, member, brief, back, setting, worker.context_filter)
        except Exception as error:
            if isinstance(error, UsageError) or spent_from_above(run, member, error):
                raise
            turn = LegOutcome(failed_leg(run, member, error))
            # Asked again, it or any worker with the same write would start afresh, and make it under a new key.
            if error.done if isinstance(error, ToolError | Denied) else writes_of(member):
                self._cut_short[member.name] = writes_of(member)
        self._made[place] = Delegation(member.name, turn.answer, turn.leg)
        return turn


class _Delegate(FlowTool, LentTool):
    """A worker as a tool."""

    def __init__(self, worker: Worker, delegations: Delegations) -> None:
        super().__init__(worker.flow, tool_name(worker.flow), worker.description)
        self._worker = worker
        self._delegations = delegations

    def admit(self, arguments: dict[str, Any]) -> tuple[str, str] | None:
        try:
            self._task(arguments)  # first, so that a slip in the arguments uses up no delegation
        except InvalidValue as invalid:
            return "invalid_arguments", f"{self.name} was not called, as {invalid.reason}"
        return self._delegations.admit(self._worker)

    def _task(self, arguments: dict[str, Any]) -> Any:
        return self.flow.encode_input(self.input_from(arguments))[1]

    async def invoke(self, run: Run, /, **arguments: Any) -> Any:
        turn = await self._delegations.give(run, self._worker, Brief(self._task(arguments)))
        if failure := turn.leg.failure:
            error = ToolError(". ".join([turn.leg.reason, *failure.remaining]), code=failure.kind)
            error.done = failure.done if writes_of(self.flow) else ()  # to a toolbox, anything done is a write
            raise error
        return turn.answer
