"""One passage through a graph: which nodes are due, and the state that each is given.

It makes no effects. A live run drives it with nodes' results, and time travel drives it with the recorded ones.

A branch sees the updates that led up to it and no others. Joins merge branches in their declared order. So no state
depends on which branch happened to be faster.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from corridor.errors import GaveUp, UsageError
from corridor.flows.structure import END, START
from corridor.kernel.failures import describe, tell_model
from corridor.shapes.graph.state import GOTO, StateType, Update
from corridor.shapes.graph.wiring import Wiring


@dataclass(slots=True)
class Branch:
    state: Any
    order: tuple[int, ...] = ()  # which arm it took at each fan-out
    updates: dict[str, Update] = field(default_factory=dict)  # by visit, since it was last the only branch


@dataclass(slots=True)
class Visit:
    node: str
    number: int  # of earlier visits to this node
    branch: Branch
    key: str


@dataclass(slots=True)
class Transition:
    """An edge that was chosen, for the audit trail."""

    source: str
    target: str
    reason: str


@dataclass(slots=True)
class _Meeting:
    branches: list[Branch] = field(default_factory=list)
    behind: set[str] = field(default_factory=set)  # the nodes that lead to an edge on which a branch has arrived


class Traversal:
    def __init__(self, wiring: Wiring, state_type: StateType[Any], state: Any, limit: int) -> None:
        self.running: dict[str, Visit] = {}
        self.latest = state  # of the branch that moved last
        self.finished: dict[str, None] = {}
        self.is_for_a_model = False  # a model called the graph, and may be shown its state
        self._wiring = wiring
        self._type = state_type
        self._limit = limit
        self._count = 0
        self._visits: dict[str, int] = {}
        self._due: list[tuple[str, Branch]] = []
        self._meetings: dict[str, _Meeting] = {}

    def start(self) -> list[Transition]:
        return self._leave(START, Branch(self.latest), {})

    @property
    def parallel(self) -> bool:
        return bool(self.running) or len(self._due) > 1

    @property
    def pending(self) -> list[str]:
        nodes = [*(visit.node for visit in self.running.values()), *(node for node, _ in self._due), *self._meetings]
        return [node for node in dict.fromkeys(nodes) if node != END]

    @property
    def ended(self) -> bool:
        return END in self._meetings and not self.pending

    def take(self) -> list[Visit]:
        """The visits that can start now."""
        if self._count + len(self._due) > self._limit:
            raise GaveUp(
                f"{self._wiring.owner!r} has made its {self._limit} transitions, and {self._due[0][0]!r} is still to "
                "run. If its cycles are meant to go on longer, raise max_transitions=",
                code="transitions",
            )
        visits = []
        for node, branch in self._due:
            number = self._visits.get(node, 0)
            self._visits[node] = number + 1
            visit = Visit(node, number, branch, f"{node}:{number}")
            self.running[visit.key] = visit
            visits.append(visit)
        self._count += len(visits)
        self._due.clear()
        return visits

    def handles(self, visit: Visit, error: Exception) -> bool:
        """A mistake in the program takes no error edge: the run fails, and can be resumed once it is mended."""
        return self._wiring.runners[visit.node].node.on_error is not None and not isinstance(error, UsageError)

    def update_of(self, visit: Visit, result: Update | Exception) -> Update:
        if not isinstance(result, Exception):
            return result
        into = self._wiring.runners[visit.node].node.error_into
        if into is None:
            return {}
        reason = tell_model(result) if self.is_for_a_model or self._wiring.has_a_model else describe(result)
        return {into: [reason] if isinstance(getattr(visit.branch.state, into), list) else reason}

    def finish(self, visit: Visit, result: Update | Exception) -> list[Transition]:
        """Move a branch on from a node that gave an update, or an error that it `handles`."""
        branch, update = visit.branch, self.update_of(visit, result)
        self.latest = branch.state = self._type.apply(branch.state, update)
        del self.running[visit.key]
        if self.running or self._meetings:
            branch.updates[visit.key] = update
        else:
            branch.order, branch.updates = (), {}
        if isinstance(result, Exception):
            target = str(self._wiring.runners[visit.node].node.on_error)
            self._send(visit.node, (target,), branch)
            return [Transition(visit.node, target, "error")]
        self.finished[visit.node] = None
        return self._leave(visit.node, branch, update)

    def result(self) -> Any:
        """The final state, once nothing is due."""
        return self._merge(self._meetings[END].branches, END).state

    def _leave(self, source: str, branch: Branch, update: Update) -> list[Transition]:
        if source in self._wiring.fixed:
            self._send(source, self._wiring.fixed[source], branch)
            return []
        targets: tuple[str, ...]
        if source != START and self._wiring.runners[source].choices:
            targets, reason = (self._wiring.runners[source].chosen(update),), "chosen" if GOTO in update else "next"
        else:
            targets, reason = self._wiring.follow(source, branch.state)
        self._send(source, targets, branch)
        return [Transition(source, target, reason) for target in targets]

    def _send(self, source: str, targets: tuple[str, ...], branch: Branch) -> None:
        for index, target in enumerate(targets):
            arm = Branch(branch.state, (*branch.order, index), dict(branch.updates)) if targets[1:] else branch
            if target == END or self._wiring.runners[target].node.join:
                meeting = self._meetings.setdefault(target, _Meeting())
                meeting.branches.append(arm)
                if target != END and source != target:
                    meeting.behind |= self._wiring.upstream(source, target)
            else:
                self._due.append((target, arm))
        if self._meetings:
            self._open_joins()

    def _open_joins(self) -> None:
        waiting = [join for join in self._wiring.joins if join in self._meetings]
        ready = [join for join in waiting if not self._is_held(join)]
        if not (ready or self.running or self._due):
            ready = waiting[:1]  # joins that can each reach the other: the first one declared goes first
        for join in ready:
            self._due.append((join, self._merge(self._meetings.pop(join).branches, join)))

    def _is_held(self, join: str) -> bool:
        """Whether a branch is still on its way. One that could get here only on a cycle's next round is not."""
        ahead, behind = self._wiring.upstream(join, join), self._meetings[join].behind
        for nodes in ((visit.node for visit in self.running.values()), (n for n, _ in self._due), self._meetings):
            if any(node != join and node in ahead and node not in behind for node in nodes):
                return True
        return False

    def _merge(self, branches: list[Branch], where: str) -> Branch:
        first, *others = sorted(branches, key=lambda branch: branch.order)
        merged = Branch(first.state, first.order, dict(first.updates))
        writers: dict[str, list[str]] = {}  # the visits that have used each key of an update
        for visit, update in merged.updates.items():
            for key in update:
                writers.setdefault(key, []).append(visit)
        for other in others:
            for visit, update in other.updates.items():
                if visit in merged.updates:
                    continue
                for key in update:
                    self._check_conflict(key, visit, writers, other, where)
                    writers.setdefault(key, []).append(visit)
                merged.updates[visit] = update
                merged.state = self._type.apply(merged.state, update)
        return merged

    def _check_conflict(self, key: str, visit: str, writers: dict[str, list[str]], branch: Branch, where: str) -> None:
        """Equal values conflict too: two branches that each add one to a counter write the same number."""
        name = key.removeprefix("=")
        rivals = writers.get(f"={name}", []) + ([] if key in self._type.reducers else writers.get(name, []))
        for rival in rivals:
            if rival not in branch.updates:
                fix = f"give it a reducer, as in `{name}: Annotated[list[str], operator.add]`"
                if name in self._type.reducers:
                    fix = "have each return just its own addition"
                raise UsageError(
                    f"the parallel nodes {rival.rpartition(':')[0]!r} and {visit.rpartition(':')[0]!r} both set "
                    f"{name!r}, so one update would be lost at {where!r}: {fix}, or use separate fields"
                )
