"""`@tool.read` and `@tool.write`. Whatever can be checked is checked here, when the tool is declared."""

from __future__ import annotations

import functools
import inspect
import re
import sys
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    NoReturn,
    ParamSpec,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    overload,
)

from corridor.errors import UsageError
from corridor.kernel.run import Run
from corridor.tools import gateway
from corridor.tools.call import Call
from corridor.tools.decisions import Gate
from corridor.tools.declared import DEFAULT_TIMEOUT, Declared, ReadRules, WriteRules
from corridor.tools.methods import bound_to, is_method
from corridor.tools.rates import Rate
from corridor.tools.results import result_codec_for
from corridor.tools.rules import Formerly, names_in, read_rules, write_rules
from corridor.tools.signature import Parameters, docstring_of, name_for, read_docstring, split_call
from corridor.tools.sourced import Sourced, require_fields
from corridor.values.codec import UNTYPED, behind, resolve
from corridor.values.durations import Duration, seconds_in

if TYPE_CHECKING:
    from corridor.tools.verify import Check

P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R")
Owner = TypeVar("Owner")
Rules: TypeAlias = "functools.partial[Any]"  # makes its `WriteRules` or `ReadRules`, given its name and arguments


@dataclass(frozen=True, eq=False, repr=False)
class Tool(Declared[R], Generic[P, R]):
    """A function that flows and models call through the gateway."""

    def __post_init__(self) -> None:
        rules = self.write or self.read
        for gate in (*rules.gates, *rules.shadows) if rules else ():
            if isinstance(gate.function, Sourced):
                require_fields(gate.function, self)

    @functools.cached_property
    def description(self) -> str:
        return read_docstring(self.docstring)[0]

    def invoke(self, run: Run, /, *args: P.args, **kwargs: P.kwargs) -> Awaitable[R]:
        names = self.parameters.names
        if len(args) > len(names) or (args and any(name in kwargs for name in names[: len(args)])):
            raise UsageError(f"too many arguments for the tool {self.name!r}, which takes {list(names)}")
        return gateway.call_tool(self, run, dict(zip(names, args, strict=False)) | kwargs if args else kwargs)

    def __call__(self, /, *args: object, **kwargs: object) -> NoReturn:
        raise UsageError(
            f"calling the tool {self.name!r} directly would skip its gates and the journal: "
            f"use `await run.call({self.name}, ...)`. Its plain function is `{self.name}.function`"
        )

    def __repr__(self) -> str:
        return f"<{'write' if self.write else 'read'} tool {self.name}>"

    if TYPE_CHECKING:  # a method's tool is a `MethodTool`, which takes no `self`

        @overload
        def __get__(self, instance: None, owner: type, /) -> Self: ...
        @overload
        def __get__(self: Tool[Concatenate[Owner, Q], R], instance: Owner, owner: type, /) -> Tool[..., R]: ...
        @overload
        def __get__(self, instance: object, owner: type, /) -> Self: ...
        def __get__(self, instance: object, owner: type, /) -> Any: ...


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MethodTool(Tool[Any, Any]):
    """A method's tool, as its class holds it. Gates can name it, as in `after(look_up)`; only an instance's can run."""

    method: Any
    rules: Rules
    # A tool holds its instance, so an id here cannot pass to another object.
    _tools: weakref.WeakValueDictionary[int, Tool[Any, Any]] = field(default_factory=weakref.WeakValueDictionary)

    @classmethod
    def around(cls, method: Any, rules: Rules, declare: Callable[..., Tool[Any, Any]]) -> MethodTool:
        nobody = object()
        declared = declare(_rules_of(nobody, rules), function=bound_to(nobody, method))
        return cls(**_fields_of(declared), method=method, rules=rules)

    def of(self, instance: object) -> Tool[Any, Any]:
        """The same object each time, for as long as anything holds it."""
        tool = self._tools.get(id(instance))
        if tool is None:
            rules = _rules_of(instance, self.rules)(self.name, self.parameters.names, returns=self.result.annotation)
            tool = replace(Tool(**_fields_of(self)), function=bound_to(instance, self.method), **_as_fields(rules))
            self._tools[id(instance)] = tool
        return tool

    def __get__(self, instance: object, owner: type | None = None, /) -> Any:
        if isinstance(self.method, classmethod):
            return self.of(owner)
        return self if instance is None else self.of(instance)

    def invoke(self, run: Run, /, *args: Any, **kwargs: Any) -> NoReturn:
        raise UsageError(f"the tool {self.name!r} is a method: take it from an instance, and not from its class")


def _fields_of(tool: Tool[Any, Any]) -> dict[str, Any]:
    return {each.name: getattr(tool, each.name) for each in fields(Tool)}


def _as_fields(rules: WriteRules | ReadRules | None) -> dict[str, Any]:
    return {"write" if isinstance(rules, WriteRules) else "read": rules}


def _rules_of(instance: object, rules: Rules) -> Rules:
    return functools.partial(rules, **{name: bound_to(instance, option) for name, option in rules.keywords.items()})


class Declare(Protocol):
    """The decorator's type: it hides a leading `Call`, and the difference between sync and async."""

    @overload
    def __call__(self, function: Callable[Concatenate[Call, P], Awaitable[R]], /) -> Tool[P, R]: ...
    @overload
    def __call__(self, function: Callable[P, Awaitable[R]], /) -> Tool[P, R]: ...
    @overload
    def __call__(self, function: Callable[Concatenate[Call, P], R], /) -> Tool[P, R]: ...
    @overload
    def __call__(self, function: Callable[P, R], /) -> Tool[P, R]: ...


class Tools:
    """The `tool` in `@tool.read` and `@tool.write`."""

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise UsageError("there is no bare @tool: use @tool.read if it changes nothing, and @tool.write if it does")

    @overload
    def read(self, function: Callable[Concatenate[Call, P], Awaitable[R]], /) -> Tool[P, R]: ...
    @overload
    def read(self, function: Callable[P, Awaitable[R]], /) -> Tool[P, R]: ...
    @overload
    def read(self, function: Callable[Concatenate[Call, P], R], /) -> Tool[P, R]: ...
    @overload
    def read(self, function: Callable[P, R], /) -> Tool[P, R]: ...
    @overload
    def read(
        self,
        /,
        *,
        gates: Sequence[Gate] = ...,
        trusted: bool | Sequence[str] = ...,
        name: str | None = ...,
        description: str | None = ...,
        timeout: Duration = ...,
        secrets: Sequence[str] = ...,
        rate: Rate | None = ...,
    ) -> Declare: ...
    def read(
        self,
        function: Callable[..., Any] | None = None,
        /,
        *,
        gates: Sequence[Gate] = (),
        trusted: bool | Sequence[str] = False,
        name: str | None = None,
        description: str | None = None,
        timeout: Duration = DEFAULT_TIMEOUT,
        secrets: Sequence[str] = (),
        rate: Rate | None = None,
    ) -> Any:
        """Declare a tool that changes nothing, so that calling it again is harmless.

        Args:
            gates: Decide whether it may run, as a URL or a query can carry data out.
            trusted: True, or the fields of its result that no outsider can write. `sourced` accepts their values.
            rate: How often a tenant may call it.
        """
        rules: Rules = functools.partial(read_rules, gates=gates, trusted=trusted)
        declare = functools.partial(
            _declare, name, description, timeout, secrets, rate, rules, sys._getframe(1).f_locals
        )
        return declare if function is None else declare(function)

    @overload
    def write(self, function: Callable[Concatenate[Call, P], Awaitable[R]], /) -> Tool[P, R]: ...
    @overload
    def write(self, function: Callable[P, Awaitable[R]], /) -> Tool[P, R]: ...
    @overload
    def write(self, function: Callable[Concatenate[Call, P], R], /) -> Tool[P, R]: ...
    @overload
    def write(self, function: Callable[P, R], /) -> Tool[P, R]: ...
    @overload
    def write(
        self,
        /,
        *,
        gates: Sequence[Gate] = ...,
        key: Sequence[str] | None = ...,
        reconcile: Callable[..., Any] | None = ...,
        idempotent: bool | Duration = ...,
        verify: Check | None = ...,
        expires: Duration | None = ...,
        version: str = ...,
        repeatable: bool = ...,
        notice: bool = ...,
        formerly: Formerly = ...,
        turns: bool | Sequence[str] = ...,
        undo: Tool[Any, Any] | None = ...,
        name: str | None = ...,
        description: str | None = ...,
        timeout: Duration = ...,
        secrets: Sequence[str] = ...,
        rate: Rate | None = ...,
    ) -> Declare: ...
    def write(
        self,
        function: Callable[..., Any] | None = None,
        /,
        *,
        gates: Sequence[Gate] | None = None,
        key: Sequence[str] | None = None,
        reconcile: Callable[..., Any] | None = None,
        idempotent: bool | Duration = False,
        verify: Check | None = None,
        expires: Duration | None = None,
        version: str = "1",
        repeatable: bool = False,
        notice: bool = False,
        formerly: Formerly = (),
        turns: bool | Sequence[str] = True,
        undo: Tool[Any, Any] | None = None,
        name: str | None = None,
        description: str | None = None,
        timeout: Duration = DEFAULT_TIMEOUT,
        secrets: Sequence[str] = (),
        rate: Rate | None = None,
        **unknown: object,
    ) -> Any:
        """Declare a tool that changes the world.

        Args:
            gates: Decide whether it may run. Without any, a person is asked each time.
            key: The arguments that identify the write for a tenant, across runs. A repeat gets the first result.
            reconcile: Looks for the write when its outcome is unknown. Returns its result, or None if it is not there.
            idempotent: The other system drops repeats of `call.key`, so an unknown write may be sent again. True
                means that it keeps a key for 24 hours; a duration says otherwise.
            verify: Holds the tool's report of success against fresh evidence. See `corridor.tools.verify`.
            expires: How long a request for approval stays open, unless the gate that asks says otherwise.
            version: Change it when the write's meaning changes: earlier approvals then no longer apply.
            repeatable: Every call is a new write, even if a model or a graph's cycle repeats its arguments.
            notice: It only tells someone. A failure that code answered with nothing but notices can still be retried.
            formerly: Earlier names of the tool or of its key's fields, so that the keys used under them still hold.
            turns: Writes with a gate of your own go one at a time. Arguments or "context.<field>" names narrow that
                to calls that agree on them, and False ends it.
            undo: The write that a `Saga` undoes this one with. Its parameters are filled by name, from this one's
                arguments, `result`, and the result's fields.
            rate: How often a tenant may call it. Calls wait for their turn.
        """
        if unknown:
            known = list(inspect.signature(self.write).parameters)[1:-1]
            raise UsageError(f"@tool.write has no option {next(iter(unknown))!r}. Its options are {known}")
        rules: Rules = functools.partial(
            write_rules,
            gates=gates,
            key=key,
            reconcile=reconcile,
            idempotent=idempotent,
            verify=verify,
            expires=expires,
            version=version,
            repeatable=repeatable,
            notice=notice,
            formerly=formerly,
            turns=turns,
            undo=undo,
        )
        declare = functools.partial(
            _declare, name, description, timeout, secrets, rate, rules, sys._getframe(1).f_locals
        )
        return declare if function is None else declare(function)


tool = Tools()


def _declare(
    name: str | None,
    description: str | None,
    timeout: Duration,
    secrets: Sequence[str],
    rate: Rate | None,
    rules: Rules,
    local_names: Mapping[str, Any],
    function: Callable[..., Any],
) -> Tool[Any, Any]:
    if is_method(function):
        return MethodTool.around(
            function,
            rules,
            functools.partial(_declare, name, description, timeout, secrets, rate, local_names=local_names),
        )
    if not callable(function) or isinstance(function, Tool):
        raise UsageError(
            f"@tool.read and @tool.write go on a plain function, and take options by name; got {function!r}"
        )
    name = check_name(name or name_for(function), "tool")
    source = behind(function)[0]
    if inspect.isgeneratorfunction(source) or inspect.isasyncgenfunction(source):
        raise UsageError(f"the tool {name!r} is a generator: it must return its result")
    parameters = Parameters.of(name, function, local_names)
    returns = inspect.signature(function).return_annotation
    result = result_codec_for(returns if returns is UNTYPED else resolve(returns, function, local_names))
    seconds = seconds_in(timeout, f"the timeout of {name!r}")
    if not seconds:
        raise UsageError(f"the timeout of {name!r} must be more than 0 seconds")
    if not isinstance(rate, Rate | None):
        raise UsageError(f"rate= of {name!r} must be a Rate, such as Rate(25, per=1); got {rate!r}")
    return Tool(
        name,
        function,
        split_call(function)[0],
        parameters,
        result,
        description or docstring_of(function),
        seconds,
        names_in(secrets, f"secrets= of {name!r}"),
        rate=rate,
        **_as_fields(rules(name, parameters.names, returns=result.annotation)),
    )


def check_name(name: str, what: str) -> str:
    """The rule is the strictest among the providers."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise UsageError(f"{name!r} cannot name a {what}: give a name= of 1 to 64 ASCII letters, digits, _ or -")
    return name
