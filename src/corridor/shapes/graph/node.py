"""`Node`: one piece of work in a graph, and what it takes from the state and gives back."""

from __future__ import annotations

import functools
import inspect
import types
import typing
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias

from corridor.errors import GaveUp, UsageError
from corridor.flows import structure
from corridor.flows.flow import Flow, Part, parts_named_in
from corridor.kernel.budget import Budget
from corridor.kernel.report import writes_edited
from corridor.kernel.run import Run, ScopeRules, edited_arguments, scope_of
from corridor.shapes.graph.edits import edited_fields, is_converted
from corridor.shapes.graph.state import GOTO, StateType, Update
from corridor.shapes.graph.subgraphs import Subgraph, graph_in
from corridor.threads import call_off_loop, is_async
from corridor.tools.declare import Tool
from corridor.values.codec import UNTYPED, codec_for, validated
from corridor.values.counts import check_count
from corridor.values.durations import Duration, seconds_in

Work: TypeAlias = Callable[..., Any] | Part
Pick: TypeAlias = str | Callable[[Any], Any]


@dataclass(frozen=True)
class Node:
    """A function, a tool or a flow, with options. Without any, list the bare function, tool or flow.

    A function takes `(state)`, or `(run, state)` if it makes effects. It returns the fields to change, as a dict.

    Args:
        name: By default, that of the work. Runs in progress know the node by it.
        input: What the work gets in place of the state: a field's name, or a function of the state. For a tool it
            gives a dict of arguments; by default these are the fields with the same names.
        each: Like `input`, but it gives a list, and the work runs for all its items at once, `limit` at a time.
        into: The field that the result goes to. With `each`, it gets the list of results, in the items' order.
        join: Wait for every parallel branch that can still get here, and run once on their merged updates.
        review: Wait for a person to approve or edit the state first. It is the reason that they are shown, or a
            function of the state that returns one, or None to go ahead.
        retries: Further attempts after a failure, the first after `backoff` seconds, which then double.
        timeout: For each attempt. It leaves out waits.
        visits: The most times that the node may run. One more is a `GaveUp`.
        on_error: The node to go to on a failure, with its reason in the field `error_into`.
        uses: Flows and tools that a function reaches only indirectly.
    """

    work: Work
    _: KW_ONLY
    name: str | None = None
    input: Pick | None = None
    each: Pick | None = None
    limit: int | None = None
    into: str | None = None
    join: bool = False
    review: str | Callable[[Any], str | None] | None = None
    retries: int = 0
    backoff: Duration = 0.0
    timeout: Duration | None = None
    visits: int | None = None
    on_error: str | None = None
    error_into: str | None = None
    uses: Sequence[Part] = ()


class Runner:
    """A node that has been checked against its graph's state."""

    def __init__(self, node: Node, state: StateType[Any]) -> None:
        self.node = node
        self.name = _name_of(node)
        self.state = state
        self.who = f"the node {self.name!r}"
        self.choices: Sequence[str] = ()  # where a stage may `goto`
        self.part = node.work if isinstance(node.work, Flow | Tool) else None
        self._subgraph = Subgraph(graph, state) if (graph := graph_in(self.part)) else None
        self._check_options()
        self._takes = 0 if self.part else self._count_parameters()
        self._is_async = self.part is None and is_async(node.work)
        options = node.each, node.review, node.retries, node.timeout is not None, getattr(node, "gates", ())
        self.is_leaf = self._takes == 1 and not any(options)  # it can make no effect
        self._item_type = self._type_of_items() if node.each else UNTYPED
        self._limits: dict[str, Any] = {
            "retries": node.retries,
            "backoff": seconds_in(node.backoff, f"backoff= of {self.who}"),
            "budget": None if node.timeout is None else Budget(seconds=seconds_in(node.timeout, "timeout")),
        }
        # With `each`, the limits apply to every item.
        self._rules = ScopeRules.of(codec_for(state.update_type), **({} if node.each else self._limits))
        if isinstance(self.part, Flow):
            self._check_flow(self.part)
        elif self.part and not (node.input or node.each):
            for name in self.part.parameters.schema.get("required", ()):
                state.check_field(name, f"{self.who} has no input=, and its tool")

    def describe(self) -> structure.Node:
        if self.part:
            return structure.Node(self.name, self.part)
        function = self.node.work
        while isinstance(function, functools.partial):
            function = function.func
        calls = dict.fromkeys([*self.node.uses, *parts_named_in(function)])
        return structure.Node(self.name, function=function, calls=tuple(calls))

    def visit(self, run: Run, state: Any, number: int, seen: list[object]) -> Awaitable[Update]:
        """Run the node in a scope of its own, whose result is the update. A finished node replays from that.

        `seen` is a glance at the state as it is now.
        """

        async def attempt(run: Run) -> Update:
            # All of this is checked before the update is recorded, so a run that fails here can be mended and resumed.
            if self.node.visits is not None and number >= self.node.visits:
                raise GaveUp(f"{self.who} has had its {self.node.visits} visits", code="visits")
            admitted = state if self.is_leaf else await self.admit(run, state)
            update = await self._work(run, admitted)
            if admitted is not state:
                update = self.state.after_edits(state, admitted, update)
            self.check_unchanged(state, seen)
            self.state.vet(state, update, self.who)
            if self.choices or GOTO in update:
                self.chosen(update)
            return update

        return self._rules.run(run, self.name, attempt, self.is_leaf)

    def check_unchanged(self, state: Any, seen: list[object]) -> None:
        if self.state.glance(state) != seen:
            raise UsageError(
                f"the state was changed in place while {self.who} ran, and resuming would lose that change: "
                "return the fields to change instead"
            )

    def chosen(self, update: Update) -> str:
        """The stage that `update` goes to, if that is legal."""
        target = update.get(GOTO, self.choices[0] if len(self.choices) == 1 else None)
        if not self.choices:
            raise UsageError(f"{self.who} returned goto(), but its edges decide what runs next: return a dict")
        if target is None:
            raise UsageError(f"{self.who} must choose one of {list(self.choices)}: return goto(stage, field=value)")
        if target not in self.choices:
            raise UsageError(
                f"illegal transition from {self.name!r} to {repr(target)[:100]}: it may go only to {list(self.choices)}"
            )
        return str(target)

    async def admit(self, run: Run, state: Any) -> Any:
        """Whatever must pass before the work starts. Returns the state, with a reviewer's edits."""
        reason = self.node.review(state) if callable(self.node.review) else self.node.review
        return await run.review(reason, state, returns=self.state.kind) if reason else state

    async def _work(self, run: Run, state: Any) -> Update:
        node = self.node
        result: Any
        if self._is_async and not (node.each or node.input or node.into):  # as most nodes are
            work: Any = node.work
            result = await (work(state) if self._takes == 1 else work(run, state))
            return self.state.update_from(result, state, self.who)
        if isinstance(self.part, Tool):
            return await self._use_tool(run, self.part, state)
        if node.each:
            result = await self._call_for_each(run, pick(node.each, state))
        elif self._subgraph:
            input = pick(node.input, state) if node.input else self._subgraph.input_from(state)
            result = await self._call(run, input)
            if (update := self._subgraph.update_from(result, input, state, node.into)) is not None:
                return update
        else:
            result = await self._call(run, pick(node.input, state) if node.input else state)
        if node.into or node.each:
            result = {node.into: result} if node.into else None
        return self.state.update_from(result, state, self.who)

    async def _use_tool(self, run: Run, tool: Tool[Any, Any], state: Any) -> Update:
        node = self.node
        if node.each:
            result = await self._call_for_each(run, pick(node.each, state))
        else:
            result = await self._call(run, self._arguments(tool, state))
        edits = await self._edits(run, tool, state) if tool.write else {}
        return edits | self.state.update_from({node.into: result} if node.into else None, state, self.who)

    def _arguments(self, tool: Tool[Any, Any], state: Any) -> Mapping[str, Any]:
        if self.node.input:
            return self._named(tool, pick(self.node.input, state))
        return {name: getattr(state, name) for name in tool.parameters.names if name in self.state.fields}

    def _named(self, tool: Tool[Any, Any], value: Any) -> Mapping[str, Any]:
        if _names_arguments(tool, value):
            return value  # type: ignore[no-any-return]
        if not tool.parameters.names:
            raise UsageError(
                f"input= of {self.who} gave a {type(value).__name__}, but {tool.name!r} takes no arguments: "
                "remove input=, or give the tool a parameter"
            )
        return {tool.parameters.names[0]: value}

    async def _edits(self, run: Run, tool: Tool[Any, Any], state: Any) -> Update:
        """Later nodes must see what was sent. Where code cannot put that in the state, a person does."""
        edited = edited_arguments(run)
        if not edited:
            return {}
        fields, is_whole = self._edited_fields(tool, state, edited)
        update = {self.state.replacing(name): value for name, value in fields.items() if name != self.node.into}
        if is_whole:
            return update
        scope = scope_of(run)
        reason = (
            f"An approver changed {', and '.join(writes_edited(scope.execution.history, [scope.path]))}, and that "
            f"call has been made. The state still has what {self.who} worked the old value out from. Edit it to "
            "match, as what follows will act on it, or reject to stop"
        )
        shown = self.state.apply(state, codec_for(self.state.update_type).encode(update, "the edit")[1])
        return update | self.state.after_edits(shown, await run.review(reason, shown, returns=self.state.kind), {})

    def _edited_fields(self, tool: Tool[Any, Any], state: Any, edited: dict[str, Any]) -> tuple[dict[str, Any], bool]:
        if self.node.each:
            return {}, all(edited.keys().isdisjoint(self._named(tool, item)) for item in pick(self.node.each, state))
        given = self._arguments(tool, state)
        converted = {name for name in edited.keys() & given.keys() if is_converted(tool, given, name, edited[name])}
        kept = {name: value for name, value in edited.items() if name not in converted}
        fields, is_whole = edited_fields(state, functools.partial(self._arguments, tool), kept)
        return fields, is_whole and not converted

    async def _call(self, run: Run, value: Any) -> Any:
        if self.part is None:
            return await call_off_loop(self.node.work, *(run, value)[-self._takes :])
        if isinstance(self.part, Flow):
            return await run.call(self.part, value if getattr(self.part, "takes_input", True) else None)
        if _names_arguments(self.part, value):
            return await run.call(self.part, **value)
        return await run.call(self.part, value)

    async def _call_for_each(self, run: Run, items: Any) -> list[Any]:
        if not isinstance(items, list | tuple | range):  # a set's order would differ from one process to the next
            raise UsageError(f"each= of {self.who} must give a list; got a {type(items).__name__}")

        async def work(item: Any, run: Run) -> Any:
            result = await self._call(run, item)
            return result if self.node.into else None

        async def branch(item: Any, run: Run) -> Any:
            return await run.scope(self.name, functools.partial(work, item), returns=self._item_type, **self._limits)

        return await run.parallel([functools.partial(branch, item) for item in items], limit=self.node.limit)

    def _check_options(self) -> None:
        node = self.node
        for option in ("input", "each", "into", "error_into"):
            value = getattr(node, option)
            if value is not None and not (callable(value) and option in ("input", "each")):
                self.state.check_field(value, f"{option}= of {self.who}")
        for option in ("input", "each", "review"):
            if inspect.iscoroutinefunction(getattr(node, option)):
                raise UsageError(f"{option}= of {self.who} must be a plain function of the state, not an async one")
        for option, least in (("retries", 0), ("visits", 1), ("limit", 1)):
            value = getattr(node, option)
            if value is not None or option == "retries":
                check_count(value, least, f"{option}= of {self.who}")
        if not (node.review is None or callable(node.review) or (isinstance(node.review, str) and node.review)):
            raise UsageError(f"review= of {self.who} must be the reason to show the person; got {node.review!r}")
        if node.each and node.input:
            raise UsageError(f"{self.who} has both input= and each=: each= alone gives the inputs")
        if node.error_into and not self._holds_text(node.error_into):
            raise UsageError(f"error_into= of {self.who} must name a field for text, or for a list of texts")
        for option, needed in (("limit", "each"), ("error_into", "on_error")):
            if getattr(node, option) and not getattr(node, needed):
                raise UsageError(f"{option}= of {self.who} does nothing without {needed}=")

    def _holds_text(self, field: str) -> bool:
        schema = codec_for(self.state.fields[field]).adapter.json_schema()
        kinds = [kind.get("items", kind) for kind in schema.get("anyOf", [schema])]
        return any(kind.get("type") == "string" for kind in kinds)

    def _count_parameters(self) -> int:
        work = self.node.work
        parameters = inspect.signature(work).parameters.values()
        needed = [p for p in parameters if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        if len(needed) not in (1, 2) or needed[-1].name == "run":
            raise UsageError(f"{self.who} must take (state), or (run, state) if it calls tools, models or flows")
        if len(needed) == 2 and inspect.isfunction(work) and not inspect.iscoroutinefunction(work):
            raise UsageError(f"{self.who} takes a run, so it must be an `async def` function")
        return len(needed)

    def _check_flow(self, flow: Flow[Any, Any]) -> None:
        kind = flow.output.annotation
        gives_update = kind in (UNTYPED, Any, self.state.kind, type(None)) or (typing.get_origin(kind) or kind) is dict
        gives_update |= self._subgraph is not None and self._subgraph.gives_update
        if not (gives_update or self.node.into or self.node.each):
            raise UsageError(f"say which field the result of {flow.name!r} goes to: Node({flow.name}, into='field')")

    def _type_of_items(self) -> Any:
        if self.node.into is None:
            return None
        kind = self.state.fields[self.node.into]
        while typing.get_origin(kind) in (Annotated, typing.Union, types.UnionType):
            kind = typing.get_args(kind)[0]
        if (typing.get_origin(kind) or kind) is not list:
            raise UsageError(f"{self.who} has each=, so into={self.node.into!r} must be a list field")
        return validated(next(iter(typing.get_args(kind)), Any))  # the update is what converts them


def pick(how: Pick, state: Any) -> Any:
    return getattr(state, how) if isinstance(how, str) else how(state)


def _names_arguments(tool: Tool[Any, Any], value: Any) -> bool:
    """Or else it is the first argument itself."""
    names = tool.parameters.names
    return isinstance(value, Mapping) and (len(names) != 1 or set(value) <= set(names))


def _name_of(node: Node) -> str:
    if not callable(node.work):
        raise UsageError(f"a node is a function, a tool or a flow; got {node.work!r}")
    name = node.name or getattr(node.work, "name", None) or getattr(node.work, "__name__", "<lambda>")
    if not isinstance(name, str) or not name.isprintable() or name in ("<lambda>", structure.START, structure.END):
        raise UsageError(f"{node.work!r} needs a name that is a line of text: write Node(..., name='...')")
    return name
