"""Giving one input to several flows at once, so that no failure loses another's result."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from corridor.errors import GaveUp, Report, UsageError
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.branches import Branches, done_in
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.shapes.team import AnyFlow, Failure, call_member, failure_of, labelled
from corridor.values.codec import UNTYPED, codec_for
from corridor.values.counts import check_count
from corridor.values.durations import Duration, seconds_in

T = TypeVar("T")

DEFAULT_TIMEOUT = 600.0


@dataclass(frozen=True, slots=True)
class Branch(Generic[T]):
    """How one member ended: with a `value`, or with a `failure`."""

    name: str
    value: T | None = None
    failure: Failure | None = None

    @property
    def ok(self) -> bool:
        return self.failure is None


class FanOut:
    def __init__(
        self, team: str, members: Sequence[AnyFlow], schema: Any, timeout: Duration | None, quorum: int, limit: int
    ) -> None:
        check_count(quorum, 1, f"quorum= of {team!r}")
        check_count(limit, 1, f"limit= of {team!r}")
        if quorum > len(members):
            raise UsageError(f"quorum={quorum} of {team!r} can never be met: it has {len(members)} members")
        self.timeout = None if timeout is None else seconds_in(timeout, f"timeout= of {team!r}")
        if self.timeout == 0:
            raise UsageError(f"timeout= of {team!r} must be more than 0 seconds, or None for no deadline")
        self.members = labelled(members)
        self.quorum = quorum
        self.limit = limit
        self._team = team
        self._schema = codec_for(schema)

    async def gather(self, run: Run, input: Any, share: Budget | None = None) -> list[Branch[Any]]:
        """Every branch, in declared order. Gives up if too few are usable. Each may spend `share`."""
        run.note("owner", owner=self._team, team=self._team)
        async with run.branches("members", limit=self.limit, timeout=self.timeout) as group:
            group.spawn({name: functools.partial(self._answer, name, input, share) for name in self.members})
            ended = await group.join()
            branches = [Branch(end.key, end.value, failure_of(run, end.error) if end.error else None) for end in ended]
            usable = sum(branch.ok for branch in branches)
            if usable < self.quorum:  # raised inside the group, so that resuming tries the failed branches again
                reason = f"{usable} of {len(branches)} branches of {self._team} gave an answer, and it needs"
                raise GaveUp(f"{reason} {self.quorum}: {_absences(branches)}", code="quorum", report=so_far(branches))
        branches = [_with_what_stands(group, branch) for branch in branches]
        if usable < len(branches):
            reason = f"partial result, from {usable} of {len(branches)} branches of {self._team}"
            run.note("caveat", reason=f"{reason}: {_absences(branches)}", remaining=so_far(branches).remaining)
        return branches

    async def _answer(self, name: str, input: Any, share: Budget | None, run: Run) -> Any:
        member = self.members[name]
        if share is None:
            value = await call_member(run, member, input)
        else:
            call = functools.partial(call_member, member=member, value=input)
            value = await run.scope("share", call, returns=member.output.annotation, budget=share)
        if self._schema.annotation is UNTYPED:
            return value
        return self._schema.encode(value, f"the answer of {name!r}")[1]

    def describe(self, fan_in: Node | None) -> Structure:
        nodes = [Node(name, member) for name, member in self.members.items()]
        edges = [Edge(START, node.name, "fan_out") for node in nodes]
        edges += [Edge(node.name, fan_in.name if fan_in else END) for node in nodes]
        if fan_in is None:
            return Structure(tuple(nodes), tuple(edges))
        return Structure((*nodes, fan_in), (*edges, Edge(fan_in.name, END)))


def so_far(branches: Sequence[Branch[Any]]) -> Report:
    return Report([], [f"get an answer from {branch.name}" for branch in branches if not branch.ok], list(branches))


def done_by_failed(branches: Sequence[Branch[Any]]) -> dict[str, Any]:
    """For a synthesis, which would otherwise take it that a branch with no answer has paid nothing."""
    done = {branch.name: list(branch.failure.done) for branch in branches if branch.failure and branch.failure.done}
    return {"done_by_the_missing": done} if done else {}


def _with_what_stands(group: Branches[Any], branch: Branch[Any]) -> Branch[Any]:
    if branch.failure is None or branch.failure.kind == "gave_up":  # which has made its own report
        return branch
    done = done_in(group, branch.name, only_writes=branch.failure.kind != "timeout")
    return replace(branch, failure=replace(branch.failure, done=tuple(done)))


def _absences(branches: Sequence[Branch[Any]]) -> str:
    return "; ".join(_absence(branch.name, branch.failure) for branch in branches if branch.failure)


def _absence(name: str, failure: Failure) -> str:
    done = f", after {', '.join(failure.done)[:300]}" if failure.done else ""
    return f"{name} ({failure.kind}{done}): {failure.reason[:300]}"
