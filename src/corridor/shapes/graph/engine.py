"""`Graph`: running a traversal on a `Run`."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Generic, NotRequired, TypedDict, Unpack, overload

from pydantic import Field
from typing_extensions import TypeVar

from corridor.errors import GaveUp, Report, UsageError
from corridor.flows.as_tool import FlowTool
from corridor.flows.flow import Flow, Part
from corridor.flows.structure import END, START, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Choosing, Run, is_for_a_model
from corridor.shapes.graph.node import Node, Runner, Work, pick
from corridor.shapes.graph.state import DEFAULTS, StateType, Update, typed_dict
from corridor.shapes.graph.traversal import Transition, Traversal, Visit
from corridor.shapes.graph.wiring import Edges, Wiring
from corridor.values.codec import result_codec, validated
from corridor.values.counts import check_count

S = TypeVar("S")
Out = TypeVar("Out", default=Any)
In = TypeVar("In", default=Any)

MAX_TRANSITIONS = 1000
PARALLEL = "parallel"  # the group that holds the nodes which run side by side


class GraphOptions(TypedDict, total=False):
    max_transitions: int
    description: str
    budget: Budget | None


class Graph(Flow[In, Out], Generic[S, Out, In]):
    """Nodes that update a typed state, and edges that say which runs next.

    Args:
        state: A pydantic model or a dataclass. `Annotated[list[str], operator.add]` gives a field a reducer.
        nodes: Functions, tools and flows; each in a `Node` if it has options.
        edges: From `START` and from each node: a node's name or `END`, a list of them to run in parallel, or a
            `Route`. Without `edges`, the nodes run in the order given.
        input: The field that the input goes to, or a list of the fields that it may set. By default it is the state.
        output: The field to return, or a function of the final state. By default it is the state.
        max_transitions: The most nodes that one passage may run. One more is a `GaveUp`.
    """

    _nodes_choose: ClassVar[bool] = False

    @overload
    def __init__(
        self: Graph[S, Out, S],
        name: str,
        state: type[S],
        nodes: Sequence[Node | Work],
        edges: Edges | None = ...,
        *,
        input: None = ...,
        output: str | Callable[[S], Out] | None,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Graph[S, Out],
        name: str,
        state: type[S],
        nodes: Sequence[Node | Work],
        edges: Edges | None = ...,
        *,
        input: str | Sequence[str] | None,
        output: str | Callable[[S], Out] | None,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Graph[S, S, S],
        name: str,
        state: type[S],
        nodes: Sequence[Node | Work],
        edges: Edges | None = ...,
        *,
        input: None = ...,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Graph[S, S],
        name: str,
        state: type[S],
        nodes: Sequence[Node | Work],
        edges: Edges | None = ...,
        *,
        input: str | Sequence[str] | None,
        **options: Unpack[GraphOptions],
    ) -> None: ...
    def __init__(
        self,
        name: str,
        state: type[S],
        nodes: Sequence[Node | Work],
        edges: Edges | None = None,
        *,
        input: str | Sequence[str] | None = None,
        output: str | Callable[[S], Any] | None = None,
        max_transitions: int = MAX_TRANSITIONS,
        description: str = "",
        budget: Budget | None = None,
    ) -> None:
        self.state = StateType(state, name)
        self.input_fields, self.output_field = input, output
        super().__init__(
            name, input=self._input_type(name), output=self._output_type(name), description=description, budget=budget
        )
        # A worker or a team is offered to a model without `as_tool`, and must not let it preset a verdict either.
        self.tool_fields = self.state.required_keys() if input is None else None
        self.max_transitions = check_count(max_transitions, 1, "max_transitions=")
        self.runners = self._check_nodes(nodes)
        in_order = dict(itertools.pairwise([START, *self.runners, END]))
        self.wiring = Wiring(
            name, self.runners, in_order if edges is None else edges, self.state, choosing=self._nodes_choose
        )

    def parts(self) -> Sequence[Part]:
        nodes = self.describe().nodes
        return list(dict.fromkeys(part for node in nodes for part in ([node.part] if node.part else node.calls)))

    def describe(self) -> Structure:
        return Structure(tuple(runner.describe() for runner in self.runners.values()), tuple(self.wiring.edges))

    def as_tool(self, name: str | None = None, description: str | None = None) -> FlowTool:
        """The model supplies the fields in `input=`, or else those with no default: it cannot preset a verdict."""
        if isinstance(self.input_fields, str):
            return FlowTool(self, name or self.name, description or self.description)
        fields = self._types_of(self.state.required if self.input_fields is None else self.input_fields)
        return FlowTool(self, name or self.name, description or self.description, fields)

    def traversal(self, input: Any) -> Traversal:
        """A passage that has not started."""
        return Traversal(self.wiring, self.state, self._state_from(input), self.max_transitions)

    def first_state(self, input: Any) -> Any:
        """The state that it starts with, given an input that is still to be validated."""
        return self._state_from(self.input.check(input, f"the input of {self.name!r}"))

    def _state_from(self, input: Any) -> Any:
        if self.input_fields is None:
            return input
        return self.state.new({self.input_fields: input} if isinstance(self.input_fields, str) else input)

    def input_for(self, input: Any, fields: Mapping[str, Any]) -> Any:
        """The input that starts the graph as `input` does, but with these values in its state."""
        if self.input_fields is None:
            return self.state.changed(input, fields)
        names = [self.input_fields] if isinstance(self.input_fields, str) else list(self.input_fields)
        if others := [name for name in fields if name not in names]:
            raise UsageError(f"at its start, {self.name!r} takes only {names}: change {others} after its first node")
        return fields.get(self.input_fields, input) if isinstance(self.input_fields, str) else input | dict(fields)

    async def run(self, run: Run, input: Any, /) -> Out:
        traversal = self.traversal(input)
        traversal.is_for_a_model = is_for_a_model(run)
        if self.state.generated:
            traversal.latest = await self._with_recorded_defaults(run, traversal.latest)
        try:
            _note(run, traversal.start())
            while visits := traversal.take():
                if len(visits) == 1:
                    _note(run, traversal.finish(visits[0], await self._visit(traversal, run, visits[0], run)))
                else:
                    await self._side_by_side(run, traversal, visits)
        except GaveUp as limit:
            done = [f"the node {name}" for name in traversal.finished]
            remaining = [*limit.report.remaining, *(f"the node {name}" for name in traversal.pending)]
            limit.report = Report([*limit.report.done, *done], remaining, limit.report.partial or traversal.latest)
            raise
        state = traversal.result()
        return state if self.output_field is None else pick(self.output_field, state)  # type: ignore[no-any-return]

    async def _with_recorded_defaults(self, run: Run, state: S) -> S:
        """A factory of ids or times would fill its field differently each time that the run is resumed."""

        async def generated() -> Update:
            return {self.state.replacing(name): getattr(state, name) for name in self.state.generated}

        return self.state.apply(state, await run.step(DEFAULTS, generated, returns=self.state.update_type))

    async def _visit(self, traversal: Traversal, graph: Run, visit: Visit, run: Run) -> Update | Exception:
        runner, state = self.runners[visit.node], visit.branch.state
        seen = self.state.glance(state)
        try:
            if runner.is_leaf:
                return await runner.visit(run, state, visit.number, seen)
            with Choosing(run, "graph", within=graph):
                return await runner.visit(run, state, visit.number, seen)
        except Exception as error:
            if not traversal.handles(visit, error):
                raise
            runner.check_unchanged(state, seen)
            return error

    async def _side_by_side(self, run: Run, traversal: Traversal, visits: list[Visit]) -> None:
        """Start each node as soon as it is due, until one branch is left. There are no rounds to wait for."""
        branch = functools.partial(self._visit, traversal, run)
        async with run.branches(PARALLEL) as group:
            try:
                while True:
                    if visits:
                        group.spawn({visit.key: functools.partial(branch, visit) for visit in visits})
                    outcome = await group.next()
                    assert outcome is not None
                    _note(run, traversal.finish(traversal.running[outcome.key], outcome.unwrap()))
                    if not traversal.parallel:
                        return
                    visits = traversal.take()
            except Exception:
                await group.join()  # nodes in progress keep their results, so a resumed run does not repeat them
                raise

    def _runner(self, node: Node) -> Runner:
        runner = Runner(node, self.state)
        if getattr(node, "gates", ()) or getattr(node, "after", ()):
            raise UsageError(f"{runner.who} has gates= or after=, which a Graph would not hold: use a StateMachine")
        return runner

    def _check_nodes(self, nodes: Sequence[Node | Work]) -> dict[str, Runner]:
        if not isinstance(nodes, list | tuple) or not nodes:
            raise UsageError(f"{self.name!r} needs a list of one node or more; got {nodes!r}")
        runners: dict[str, Runner] = {}
        for node in nodes:
            runner = self._runner(node if isinstance(node, Node) else Node(node))
            if runners.setdefault(runner.name, runner) is not runner:
                raise UsageError(f"{self.name!r} has two nodes named {runner.name!r}: give one Node(..., name='...')")
        return runners

    def _types_of(self, names: Sequence[str]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name in names:
            kind = self.state.fields[name]
            if about := getattr(getattr(self.state.kind, "model_fields", {}).get(name), "description", None):
                kind = Annotated[kind, Field(description=about)]
            fields[name] = kind if name in self.state.required else NotRequired[kind]
        return fields

    def _input_type(self, owner: str) -> Any:
        if self.input_fields is None:
            return self.state.kind
        names = self.input_fields if isinstance(self.input_fields, list | tuple) else [self.input_fields]
        for name in names:
            self.state.check_field(name, f"input= of {owner!r}")
        if missing := [name for name in self.state.required if name not in names]:
            raise UsageError(f"input= of {owner!r} leaves {missing} unset: list them there, or give them defaults")
        if isinstance(self.input_fields, str):
            return self.state.fields[self.input_fields]
        return typed_dict(f"{self.state.kind.__name__}Input", self._types_of(self.input_fields))

    def _output_type(self, owner: str) -> Any:
        if callable(self.output_field):
            return result_codec(self.output_field).annotation
        if self.output_field is None:
            return self.state.kind
        self.state.check_field(self.output_field, f"output= of {owner!r}")
        return validated(self.state.fields[self.output_field])


def _note(run: Run, transitions: list[Transition]) -> None:
    for transition in transitions:
        run.note("transition", source=transition.source, target=transition.target, reason=transition.reason)
