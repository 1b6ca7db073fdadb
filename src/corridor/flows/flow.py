"""`Flow`: the one abstraction. A function, an agent and every pattern are flows, and any of them nests in any other."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import CodeType
from typing import Any, Generic, NoReturn, Protocol, TypeAlias, TypeVar, overload

from corridor.errors import InvalidValue, UsageError
from corridor.flows.as_tool import FlowTool
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.nesting import run_child
from corridor.kernel.run import Run, scope_of
from corridor.kernel.scope import as_given, fingerprint
from corridor.tools.declare import MethodTool, Tool
from corridor.values.codec import UNTYPED, codec_for, resolve
from corridor.values.packing import Json
from corridor.values.places import place_making

In = TypeVar("In")
Out = TypeVar("Out")


class Flow(ABC, Generic[In, Out]):
    """Subclass it and implement `run` to make a shape. A flow holds no per-run state.

    `input` and `output` are the types that are validated and journaled; without them, only plain JSON passes.
    """

    def __init__(
        self,
        name: str,
        *,
        input: Any = UNTYPED,
        output: Any = UNTYPED,
        description: str = "",
        budget: Budget | None = None,
    ) -> None:
        if not isinstance(name, str) or not name or not name.isprintable():
            raise UsageError(f"a flow's first argument is its name, a line of text; got {name!r}")
        if budget is not None and not isinstance(budget, Budget):
            raise UsageError(f"budget= of {name!r} must be a Budget, such as Budget(steps=10); got {budget!r}")
        self.name = name
        self.description = description
        self.budget = budget or Budget()
        self.input = codec_for(input)
        self.output = codec_for(output)
        self.made_at = place_making(self)

    @abstractmethod
    async def run(self, run: Run, input: In, /) -> Out:
        """The flow's code. Others reach it through `run.call(flow, input)`, which gives it a scope of its own."""

    def parts(self) -> Sequence[Part]:
        """The flows and tools that this one calls."""
        return ()

    def describe(self) -> Structure[Part]:
        """Its declared structure. By default, that it may call each of its parts at any time."""
        nodes = tuple(Node(part.name, part) for part in self.parts())
        calls = tuple(Edge(self.name, node.name, "call") for node in nodes)
        return Structure((Node(self.name), *nodes), (Edge(START, self.name), *calls, Edge(self.name, END)))

    def as_tool(self, name: str | None = None, description: str | None = None) -> FlowTool:
        """Offer this flow to a model. It sees only its input, and spends from its caller's budget."""
        return FlowTool(self, name or self.name, description or self.description)

    def encode_input(self, input: Any) -> tuple[Json, In]:
        return self.input.encode(input, f"the input of {self.name!r}")

    async def invoke(self, run: Run, input: In, /) -> Out:
        data, value = self.encode_input(input)
        given = as_given(input)
        with scope_of(run).effect("flow", self.name, given or fingerprint(data)) as effect:
            if effect.outcome:
                return effect.replay_value(self.output)  # type: ignore[no-any-return]
            if effect.record is None:
                effect.note("started", {"input": data})
            elif given and effect.record.first.data.get("digest") == given:
                with contextlib.suppress(InvalidValue):  # else its type has changed, and the new value stands
                    value = self.input.decode(effect.record.first.data["input"], "")
            return await run_child(effect, lambda scope: self.run(Run(scope), value), self.output, self.budget.limits())

    async def main(self, run: Run, data: Json) -> Json:
        """Run as the whole of a run, from its recorded input to the output to record."""
        try:
            value = self.input.decode(data, f"the recorded input of {self.name!r}")
        except InvalidValue as error:
            scope_of(run).changed("the start", error.reason)
        return self.output.encode(await self.run(run, value), f"the result of {self.name!r}")[0]

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise UsageError(
            f"the flow {self.name!r} is not called directly: use `await run.call(flow, input)` inside another flow, "
            "or `await app.run(flow, input)` outside"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


Part: TypeAlias = Flow[Any, Any] | Tool[Any, Any]


def reach(roots: Sequence[Part]) -> Iterator[Part]:
    """`roots`, and then every flow and tool that they reach, each once."""
    found = dict.fromkeys(roots)
    queue = list(found)
    for part in queue:
        yield part
        for other in part.parts() if isinstance(part, Flow) else _undo_of(part):
            if other not in found:
                found[other] = None
                queue.append(other)


def _undo_of(tool: Tool[Any, Any]) -> list[Part]:
    undo = tool.write.undo.tool if tool.write and tool.write.undo else None
    return [undo] if isinstance(undo, Tool) else []


class FunctionFlow(Flow[In, Out]):
    """What `@flow` makes."""

    def __init__(
        self,
        name: str | None,
        budget: Budget | None,
        uses: Sequence[Part],
        local_names: Mapping[str, Any],
        function: Callable[..., Awaitable[Out]],
    ) -> None:
        if not inspect.iscoroutinefunction(function):
            raise UsageError(f"@flow goes on an `async def` function, and takes options by name; got {function!r}")
        signature = inspect.signature(function)
        parameters = list(signature.parameters.values())
        if not parameters or any(p.default is p.empty for p in parameters[2:]):
            raise UsageError(
                f"the flow {function.__name__!r} must take (run, input) or (run). For several values, "
                "make the input a pydantic model or a dataclass"
            )
        self.function = function
        self.takes_input = len(parameters) > 1
        self._uses = tuple(uses)
        annotations = (parameters[1].annotation if self.takes_input else UNTYPED, signature.return_annotation)
        input, output = (a if a is UNTYPED else resolve(a, function, local_names) for a in annotations)
        description = inspect.getdoc(function) or ""
        super().__init__(name or function.__name__, input=input, output=output, description=description, budget=budget)

    async def run(self, run: Run, input: In, /) -> Out:
        return await (self.function(run, input) if self.takes_input else self.function(run))

    def invoke(self, run: Run, input: In = None, /) -> Any:  # type: ignore[assignment]
        return super().invoke(run, input)

    def parts(self) -> Sequence[Part]:
        """Those listed in `uses=`, and those that the function names itself."""
        return list(dict.fromkeys([*self._uses, *parts_named_in(self.function)]))

    def describe(self) -> Structure[Part]:
        return replace(super().describe(), opaque=True)


def parts_named_in(function: Callable[..., Any]) -> list[Part]:
    """The flows and tools that a function refers to by name: as globals or in its closure, or as their attributes."""
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        return []
    names = _names_in(function.__code__)
    values = [function.__globals__.get(name) for name in names]
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # not assigned yet
            continue
    values += [vars(module).get(name) for module in values if inspect.ismodule(module) for name in names]
    values += [tool for value in values for tool in _methods_named(value, names)]
    return [value for value in values if isinstance(value, Flow | Tool)]


def _methods_named(instance: object, names: Sequence[str]) -> list[Part]:
    classes = [vars(kind) for kind in type(instance).__mro__]
    found = (next((members[name] for members in classes if name in members), None) for name in names)
    return [method.of(instance) for method in found if isinstance(method, MethodTool)]


def _names_in(code: CodeType) -> list[str]:
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names_in(constant)]
    return [*code.co_names, *inner]


class DeclareFlow(Protocol):
    @overload
    def __call__(self, function: Callable[[Run, In], Awaitable[Out]], /) -> Flow[In, Out]: ...
    @overload
    def __call__(self, function: Callable[[Run], Awaitable[Out]], /) -> Flow[None, Out]: ...


@overload
def flow(function: Callable[[Run, In], Awaitable[Out]], /) -> Flow[In, Out]: ...
@overload
def flow(function: Callable[[Run], Awaitable[Out]], /) -> Flow[None, Out]: ...
@overload
def flow(*, name: str | None = ..., budget: Budget | None = ..., uses: Sequence[Part] = ...) -> DeclareFlow: ...
def flow(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    budget: Budget | None = None,
    uses: Sequence[Part] = (),
) -> Any:
    """Make a flow of `async def name(run, input)`. `uses` lists flows and tools that it reaches only indirectly."""
    declare = functools.partial(FunctionFlow, name, budget, uses, sys._getframe(1).f_locals)
    return declare if function is None else declare(function)
