"""`StateMachine`: named stages that choose among declared transitions, behind gates that they cannot skip."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Unpack, overload

from corridor.errors import UsageError
from corridor.flows.structure import END, START
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.shapes.graph.engine import MAX_TRANSITIONS, Graph, GraphOptions, In, Out, S
from corridor.shapes.graph.node import Node, Runner, Work
from corridor.shapes.graph.state import GATE, GOTO, StateType
from corridor.shapes.graph.wiring import Edges, Route
from corridor.tools.checks import Checks
from corridor.tools.decisions import Gate

__all__ = ["END", "START", "Route", "Stage", "StateMachine", "goto"]


def goto(stage: str | Enum, /, **fields: Any) -> Mapping[str, Any]:
    """What a stage returns to choose the next one, and to change `fields` of the state."""
    return {GOTO: str(stage.value if isinstance(stage, Enum) else stage), **fields}


@dataclass(frozen=True, kw_only=True)
class Stage(Node):
    """A `Node` that can be guarded.

    Args:
        after: Stages that must have succeeded before this one. A machine with a path round them is refused.
        gates: Functions of the state, or of a `Call` and the state, that return `allow()`, `deny(why)` or `ask(why)`.
            They run on every entry, whichever stage it comes from.
    """

    after: Sequence[str] = ()
    gates: Sequence[Gate] = ()


class StateMachine(Graph[S, Out, In]):
    """A graph that is in one stage at a time. Its other options are those of `Graph`.

    Args:
        stages: Functions, tools and flows; each in a `Stage` if it has options.
        transitions: From `START` and from each stage: the one that follows, a list for the stage to choose from with
            `goto`, or a `Route`. Any other transition fails the run.
    """

    _nodes_choose = True

    @overload
    def __init__(
        self: StateMachine[S, Out, S],
        name: str,
        state: type[S],
        stages: Sequence[Node | Work],
        transitions: Edges,
        *,
        input: None = ...,
        output: str | Callable[[S], Out] | None,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: StateMachine[S, Out],
        name: str,
        state: type[S],
        stages: Sequence[Node | Work],
        transitions: Edges,
        *,
        input: str | Sequence[str] | None,
        output: str | Callable[[S], Out] | None,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: StateMachine[S, S, S],
        name: str,
        state: type[S],
        stages: Sequence[Node | Work],
        transitions: Edges,
        *,
        input: None = ...,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: StateMachine[S, S],
        name: str,
        state: type[S],
        stages: Sequence[Node | Work],
        transitions: Edges,
        *,
        input: str | Sequence[str] | None,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    def __init__(
        self,
        name: str,
        state: type[S],
        stages: Sequence[Node | Work],
        transitions: Edges,
        *,
        input: str | Sequence[str] | None = None,
        output: str | Callable[[S], Any] | None = None,
        max_transitions: int = MAX_TRANSITIONS,
        description: str = "",
        budget: Budget | None = None,
    ) -> None:
        super().__init__(
            name,
            state,
            stages,
            transitions,
            input=input,
            output=output,
            max_transitions=max_transitions,
            description=description,
            budget=budget,
        )
        for runner in self.runners.values():
            if len(runner.choices) > 1 and (runner.node.into or runner.node.each or hasattr(runner.part, "write")):
                raise UsageError(f"{runner.who} cannot return goto(), so let its result choose: Route(field, cases)")
            for earlier in getattr(runner.node, "after", ()):
                self._check_order(earlier, runner.name)

    def _runner(self, node: Node) -> Runner:
        return _StageRunner(node, self.state)

    def _check_order(self, earlier: str, stage: str) -> None:
        if earlier not in self.runners or earlier == stage:
            raise UsageError(f"after= of {stage!r} names {earlier!r}, which is not another stage of {self.name!r}")
        paths = {START: [START]}
        queue = [START]
        for source in queue:
            for edge in self.wiring.edges:
                # A stage that failed has not been passed, so its error edge is a way round it.
                if edge.source == source and edge.target not in paths and (source != earlier or edge.kind == "error"):
                    paths[edge.target] = [*paths[source], edge.target]
                    queue.append(edge.target)
        if stage in paths:
            raise UsageError(
                f"in {self.name!r}, {stage!r} must come after {earlier!r} has succeeded, but this path avoids that: "
                f"{' → '.join(paths[stage])}. Remove one of its transitions",
                code="missing_call",
            )


class _StageRunner(Runner):
    def __init__(self, node: Node, state: StateType[Any]) -> None:
        super().__init__(node, state)
        self.who = f"the stage {self.name!r}"
        gates = getattr(node, "gates", ())
        if not isinstance(gates, list | tuple) or not all(map(callable, gates)):
            raise UsageError(f"gates= of {self.who} must be a list of functions; got {gates!r}")
        self._gates = Checks(gates, GATE, afresh=True)
        if not isinstance(getattr(node, "after", ()), list | tuple):
            raise UsageError(f"after= of {self.who} must be a list of stages' names")
        if node.join:
            raise UsageError(f"{self.who} has join=, but a state machine has no parallel branches: use a Graph")

    async def admit(self, run: Run, state: Any) -> Any:
        state = await super().admit(run, state)
        return await self._gates.apply(run, state, self.state.kind, refusal=f"{self.who} was not entered: ")
