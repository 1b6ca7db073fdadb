"""The built-in gates. They read nothing but the call and its run, so writes that have only these take no turns."""

from __future__ import annotations

import dis
import functools
import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from types import CodeType
from typing import Any, TypeGuard, TypeVar

from corridor.errors import UsageError
from corridor.threads import call_off_loop
from corridor.tools.binding import Bound, check_parameters, code_of, require_names
from corridor.tools.call import Call
from corridor.tools.decisions import Decision, Gate, allow, ask, deny
from corridor.tools.earlier import Recorded
from corridor.values.money import Unit, with_money

G = TypeVar("G", bound=Callable[..., Any])
Number = int | float | Decimal


def built_in(gate: G) -> G:
    """Marks a gate of Corridor's own. The mark names the function, so a wrapper that copies it is not marked."""
    vars(gate)["built_in"] = gate
    return gate


def is_built_in(gate: Callable[..., Any]) -> bool:
    code = code_of(gate)
    return isinstance(gate, BuiltIn) or getattr(code, "built_in", None) is code


class BuiltIn(ABC):
    """A built-in gate that has settings."""

    @abstractmethod
    def fit(self, tool: str, arguments: Sequence[str]) -> None:
        """Raise `UsageError` if it cannot work for a tool with these arguments."""

    @abstractmethod
    async def __call__(self, call: Call, /, **arguments: Any) -> Decision: ...


@built_in
async def allow_all(call: Call, /, **arguments: Any) -> Decision:
    """The explicit way to run a write unchecked."""
    return allow()


@built_in
async def ask_always(call: Call, /, **arguments: Any) -> Decision:
    return ask("this tool declares no gates, so a person decides")


@dataclass(frozen=True)
class UpTo(BuiltIn):
    """The gate that `up_to` makes."""

    bounds: Mapping[str, Number]

    @property
    def __name__(self) -> str:
        return f"up_to({', '.join(f'{name}={bound}' for name, bound in self.bounds.items())})"

    def fit(self, tool: str, arguments: Sequence[str]) -> None:
        require_names(self.bounds, arguments, f"the gate {self.__name__} of {tool!r}")

    async def __call__(self, call: Call, /, **arguments: Any) -> Decision:
        return self.judge(arguments)

    def judge(self, arguments: Mapping[str, Any], units: Mapping[str, Unit] | None = None) -> Decision:
        for name in self.bounds:
            if not is_number(arguments.get(name)) or arguments[name] <= 0:
                return deny(f"{name} must be a number above 0")
        over = [name for name, bound in self.bounds.items() if _as_typed(arguments[name]) > _as_typed(bound)]
        if not over:
            return allow()
        shown = with_money(dict(self.bounds), units or {})
        return ask("; ".join(f"{name} is above the automatic limit of {shown[name]}" for name in over))


def up_to(**bounds: Number) -> UpTo:
    """The gate for an amount, as in `up_to(cents=5000)`: deny zero or less, allow up to the bound, and ask above it."""
    if not bounds:
        raise UsageError("up_to takes an argument's name and its bound, as in up_to(cents=5000)")
    for name, bound in bounds.items():
        if not is_number(bound) or bound < 0:
            raise UsageError(f"up_to({name}={bound!r}) needs a number of 0 or more as its bound")
    return UpTo(bounds)


def _as_typed(number: Number) -> int | Decimal:
    """The float 0.3 is a little under Decimal("0.3"), which is not what its author meant."""
    return Decimal(str(number)) if isinstance(number, float) else number


def is_number(value: object) -> TypeGuard[Number]:
    if isinstance(value, Decimal):
        return value.is_finite()
    return (isinstance(value, int) and not isinstance(value, bool)) or (
        isinstance(value, float) and math.isfinite(value)
    )


@dataclass(frozen=True)
class After(BuiltIn):
    """The gate that `after` makes."""

    tool: Recorded
    match: Mapping[str, str]
    where: Callable[..., object] | None

    @property
    def __name__(self) -> str:
        return f"after({self.tool.name})"

    @functools.cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        """Those of `where`, after the earlier result."""
        try:
            return list(inspect.signature(self.where).parameters.values())[1:] if self.where else []
        except ValueError:  # a built-in, such as bool
            return []

    def fit(self, tool: str, arguments: Sequence[str]) -> None:
        role = f"in the gate {self.__name__} of {tool!r}"
        require_names(self.match, arguments, f"match= {role}")
        if self.where:
            check_parameters(self.where, self._parameters, arguments, f"where= {role}", strict=True)

    async def __call__(self, call: Call, /, **arguments: Any) -> Decision:
        wanted = {theirs: arguments[ours] for ours, theirs in self.match.items()}
        described = f"{self.tool.name}({', '.join(f'{name}={value!r}' for name, value in wanted.items())})"
        # Only the latest result counts: an old "yes" does not outvote a newer "no".
        latest = call.latest(self.tool, **wanted)
        if latest is None:
            return deny(f"call {described} first")
        if self.where is None:
            return allow()
        settings = getattr(self.where, "keywords", ())
        given = {p.name: arguments[p.name] for p in self._parameters if p.name in arguments and p.name not in settings}
        verdict = await call_off_loop(self.where, latest.result, **given)
        if isinstance(verdict, Decision):  # any would count as true
            return verdict
        return allow() if verdict else deny(f"the result of {described} does not allow this")


def after(
    tool: Recorded, *, match: Sequence[str] | Mapping[str, str] = (), where: Callable[..., object] | None = None
) -> After:
    """The ordering gate: deny unless this run has already called `tool`.

    `match` names arguments that must be equal in both calls; as a dict, it maps the write's names to `tool`'s.
    `where` takes that call's result, then any of the write's arguments by name, and returns whether it allows them.
    """
    if not hasattr(tool, "parameters"):
        raise UsageError(f"after() takes the tool itself, as declared with @tool.read or @tool.write; got {tool!r}")
    if isinstance(match, str):
        raise UsageError(f"match takes a list of argument names: write match=[{match!r}]")
    pairs = dict(match) if isinstance(match, Mapping) else {name: name for name in match}
    require_names(pairs.values(), tool.parameters.names, f"match= in after({tool.name})")
    return After(tool, pairs, where)


@dataclass(frozen=True)
class Shadow:
    """What `shadow` makes. Whoever holds a list of gates takes the gate out of it."""

    gate: Gate

    async def __call__(self, *arguments: Any, **named: Any) -> Decision:
        raise UsageError("shadow(gate) goes straight into a list of gates or checks, and is not called")


def shadow(gate: Gate) -> Shadow:
    """Try a gate out: its verdict is journaled, and not enforced."""
    if not callable(gate):
        raise UsageError(f"shadow takes a gate, as in shadow(up_to(cents=5000)); got {gate!r}")
    return gate if isinstance(gate, Shadow) else Shadow(gate)


def require(why: str) -> Callable[[Callable[..., bool | Awaitable[bool]]], Gate]:
    """Make a gate of a function that returns True or False. On False, it denies with the words `why`."""
    if not isinstance(why, str) or not why.strip():
        raise UsageError(f'require takes the rule in words, as in @require("at most five passengers"); got {why!r}')

    def declare(rule: Callable[..., bool | Awaitable[bool]]) -> Gate:
        @functools.wraps(rule)
        async def gate(*call: Call, **arguments: Any) -> Decision:
            holds = await call_off_loop(rule, *call, **arguments)
            if not isinstance(holds, bool):  # a deny(), or a message about what is wrong, would count as true
                raise UsageError(f"a rule under @require must return True or False; got {holds!r}")
            return allow() if holds else deny(why)

        return gate

    return declare


def code_that_may_read(gate: Gate) -> Callable[..., Any] | None:
    """The application's own code in a gate, unless that can see nothing but the values that it is given."""
    if not isinstance(gate, After):
        return None if is_built_in(gate) else gate
    if gate.where is None or not inspect.isfunction(gate.where):
        return gate.where
    where = gate.where
    reaches_out = where.__closure__ or where.__kwdefaults__ or _uses_globals(where.__code__, where.__globals__)
    return where if reaches_out else None


def _uses_globals(code: CodeType, names: Mapping[str, Any]) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    imports = any(instruction.opname == "IMPORT_NAME" for instruction in dis.get_instructions(code))
    outside = any(name in names or name == "open" for name in code.co_names)
    return imports or outside or any(_uses_globals(each, names) for each in inner)


def bind_gate(gate: Gate, tool: str, arguments: Sequence[str]) -> Bound:
    role = f"a gate of {tool!r}"
    if any(gate is maker for maker in (allow, deny, ask, after, require, up_to, shadow)):
        raise UsageError(f"{role} must be a function of the tool's arguments; got {gate!r}")
    if isinstance(gate, BuiltIn):
        gate.fit(tool, arguments)
    return Bound(gate, arguments, role, strict=True)
