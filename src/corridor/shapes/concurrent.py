"""`Concurrent`: one input to several flows at once, and one answer made of theirs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Generic, Literal, TypeVar, Union, get_args, get_origin

from corridor.errors import GaveUp, InvalidValue, UsageError
from corridor.flows.flow import Flow, Part
from corridor.flows.structure import Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.shapes.fanout import DEFAULT_TIMEOUT, Branch, FanOut, done_by_failed, so_far
from corridor.shapes.merges import Answers, BestOf, Tie, Weighted, best_of, is_vote, majority, weighted
from corridor.shapes.team import (
    AnyFlow,
    Team,
    call_member,
    declared_outputs,
    entry_among,
    flows_in,
    show_to,
    type_name,
)
from corridor.threads import call_off_loop
from corridor.values.codec import UNTYPED, result_codec
from corridor.values.durations import Duration

__all__ = ["Answers", "Branch", "Concurrent", "Merged", "Tie", "best_of", "majority", "weighted"]

T = TypeVar("T")
Out = TypeVar("Out")


@dataclass(frozen=True, slots=True)
class Merged(Generic[Out, T]):
    """A merged `value`, with the branches that it was made of. `tie` says that `tie_break` chose it."""

    value: Out
    branches: list[Branch[T]]
    tie: bool = False

    @property
    def partial(self) -> bool:
        return not all(branch.ok for branch in self.branches)


class Concurrent(Team[Any]):
    """Runs `flows` on the same input, and merges the answers of those that succeed.

    Args:
        merge: `majority`, `weighted(...)`, `best_of(...)`, any function of the usable answers, or a flow that writes
            a synthesis. Without one, the output is the list of every `Branch`.
        timeout: The deadline for all branches together. Time spent waiting for a person does not count.
        quorum: With fewer usable answers than this, it gives up. By default a vote needs more than half of the
            branches, and any other merge needs one.
        limit: How many branches run at once.
        schema: The type of every branch's answer. By default, the one that the flows declare.
        tie_break: Chooses among answers that are level. Without it, a tie gives up.
        detailed: Return a `Merged`, and not only its value.
    """

    def __init__(
        self,
        name: str,
        flows: Sequence[AnyFlow],
        merge: Callable[[Any], Any] | AnyFlow | None = None,
        timeout: Duration | None = DEFAULT_TIMEOUT,
        *,
        quorum: int | None = None,
        limit: int = 16,
        schema: Any = None,
        tie_break: Callable[[Any], Any] | None = None,
        detailed: bool = False,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        members = flows_in(flows, f"the flows of {name!r}")
        schema = schema or _one_schema(name, members)
        if quorum is None:
            quorum = len(members) // 2 + 1 if is_vote(merge) else 1
        self._fan_out = FanOut(name, members, schema, timeout, quorum, limit)
        _check_merge(name, merge, tie_break, list(self._fan_out.members))
        self._merger = merge
        self._tie_break = tie_break
        self._detailed = detailed
        each = Any if schema is UNTYPED else schema
        self._merged = list[Branch[each]] if merge is None else _result_of(merge, each)  # type: ignore[valid-type]
        output = Merged[self._merged, each] if detailed else self._merged  # type: ignore[name-defined, valid-type]
        super().__init__(name, entry_among(members), output, description, budget)

    def parts(self) -> Sequence[Part]:
        synthesis = [self._merger] if isinstance(self._merger, Flow) else []
        return list(dict.fromkeys([*self._fan_out.members.values(), *synthesis]))

    def describe(self) -> Structure:
        if isinstance(self._merger, Flow):
            return self._fan_out.describe(Node(self._merger.name, self._merger))
        return self._fan_out.describe(self._merger and Node("merge", function=self._merger))

    async def run(self, run: Run, input: Any, /) -> Any:
        branches = await self._fan_out.gather(run, input)
        try:
            value, tie = await self._merge(run, input, branches)
        except GaveUp as limit:
            limit.report = so_far(branches)
            raise
        if tie:
            run.note("caveat", reason=f"{self.name} had {tie}, which tie_break settled", remaining=[])
        return Merged(value, branches, bool(tie)) if self._detailed else value

    async def _merge(self, run: Run, input: Any, branches: list[Branch[Any]]) -> tuple[Any, str]:
        if self._merger is None:
            return branches, ""
        if not isinstance(self._merger, Flow):
            returns = tuple[self._merged, str]  # type: ignore[name-defined]
            try:
                return await run.step("merge", self._apply, self._merger, Answers(branches), returns=returns)
            except InvalidValue as error:
                wanted = f"merge= of {self.name!r} must return {type_name(self._merged)}"
                raise InvalidValue(f"{wanted}, or be annotated with the type that it returns: {error.reason}") from None
        answers: Answers[Any] = Answers(branches)
        named = dict(zip(answers.names, answers, strict=True))
        missing = [branch.name for branch in branches if not branch.ok]
        shown = show_to(run, self._merger, input, answers=named, missing=missing, **done_by_failed(branches))
        return await call_member(run, self._merger, shown or list(answers)), ""

    async def _apply(self, merge: Callable[[Any], Any], answers: Answers[Any]) -> tuple[Any, str]:
        try:
            return await call_off_loop(merge, answers), ""
        except Tie as tie:
            if self._tie_break is None:
                raise
            return await call_off_loop(self._tie_break, tie.values), tie.reason


def _one_schema(name: str, members: Sequence[AnyFlow]) -> Any:
    kinds = declared_outputs(members)
    if len(kinds) > 1:
        raise UsageError(
            f"the flows of {name!r} return {' and '.join(map(type_name, kinds))}, which cannot be merged: "
            "give them one output type, or name a type that fits them all as schema=",
            code="type_mismatch",
        )
    return kinds[0] if kinds else UNTYPED


def _check_merge(name: str, merge: object, tie_break: object, branches: list[str]) -> None:
    if merge in (weighted, best_of) or not (merge is None or callable(merge)):
        raise UsageError(
            f"merge= of {name!r} must be majority, weighted({{...}}), best_of(score), a function or a flow; "
            f"got {merge!r}"
        )
    if isinstance(merge, Weighted) and (unknown := [key for key in merge.weights if key not in branches]):
        raise UsageError(f"weighted() names {unknown[0]!r}, which is not among the branches of {name!r}: {branches}")
    if not (tie_break is None or callable(tie_break)):
        raise UsageError(f"tie_break= of {name!r} must be a function of the level answers, such as min")


def _result_of(merge: Callable[[Any], Any] | AnyFlow, each: Any) -> Any:
    """The type of what `merge` returns. One that does not say picks an answer, or, of plain answers, makes JSON."""
    if isinstance(merge, Weighted | BestOf):
        return each
    declared = (merge.output if isinstance(merge, Flow) else result_codec(merge)).annotation
    if isinstance(declared, TypeVar):
        return each
    if declared is not UNTYPED:
        return declared
    if merge in (list, sorted):
        return list[each]
    return Any if isinstance(merge, Flow) or _is_json(each) else each


def _is_json(kind: Any) -> bool:
    """Whether its values come back from the journal as they are, with no type to go by."""
    if get_origin(kind) is Literal:
        return all(_is_json(type(value)) for value in get_args(kind))
    if get_origin(kind) in (list, dict, Union, UnionType):
        return all(map(_is_json, get_args(kind)))
    return kind in (str, int, float, bool, NoneType, list, dict, Any)
