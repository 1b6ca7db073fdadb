"""Gates: code that decides whether a write may run."""

from __future__ import annotations

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from corridor.errors import UsageError
from corridor.kernel.failures import describe
from corridor.kernel.strand import call_off_loop
from corridor.kernel.waits import Duration, seconds_in
from corridor.tools.call import Call
from corridor.tools.signature import split_call

if TYPE_CHECKING:
    from corridor.tools.declare import Tool

GATE_TIMEOUT = 60.0


@dataclass(frozen=True, slots=True)
class Decision:
    """What a gate or a check returns. Make one with `allow`, `deny` or `ask`."""

    verdict: Literal["allow", "deny", "ask"]
    reason: str = ""
    expires: float | None = None


Gate: TypeAlias = Callable[..., Decision | Awaitable[Decision]]


def allow(why: str = "") -> Decision:
    """This gate has no objection. `why` goes on the audit trail."""
    return Decision("allow", str(why))


def deny(why: str) -> Decision:
    """The caller, which may be a model, is told `why`."""
    return Decision("deny", str(why))


def ask(why: str, *, expires: Duration | None = None) -> Decision:
    """A person decides, and is told `why`. With no decision within `expires`, the write is denied."""
    return Decision("ask", str(why), None if expires is None else seconds_in(expires, "expires"))


async def allow_all(call: Call, /, **arguments: Any) -> Decision:
    """The explicit way to run a write unchecked."""
    return allow()


async def ask_always(call: Call, /, **arguments: Any) -> Decision:
    return ask("this tool declares no gates, so a person decides")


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


@dataclass(frozen=True, slots=True)
class After:
    """The gate that `after` makes."""

    tool: Tool[Any, Any]
    match: Mapping[str, str]
    where: Callable[..., object] | None

    async def __call__(self, call: Call, /, **arguments: Any) -> Decision:
        wanted = {theirs: arguments[ours] for ours, theirs in self.match.items()}
        described = f"{self.tool.name}({', '.join(f'{name}={value!r}' for name, value in wanted.items())})"
        matching = call.earlier(self.tool, **wanted)
        if not matching:
            return deny(f"call {described} first")
        if self.where is None:
            return allow()
        # Only the latest result counts: an old "yes" does not outvote a newer "no".
        names = list(inspect.signature(self.where).parameters)[1:]
        given = {name: arguments[name] for name in names if name in arguments}
        verdict = await call_off_loop(self.where, matching[-1].result, **given)
        if isinstance(verdict, Decision):  # any would count as true
            return verdict
        return allow() if verdict else deny(f"the result of {described} does not allow this")


def after(
    tool: Tool[Any, Any], *, match: Sequence[str] | Mapping[str, str] = (), where: Callable[..., object] | None = None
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


def require_names(names: Any, known: Sequence[str], where: str) -> None:
    for name in names:
        if name not in known:
            raise UsageError(f"{where} names {name!r}, which is not among the tool's arguments: {list(known)}")


class Bound:
    """A gate or a reconcile function, checked against its tool. It is passed just the arguments that it names."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[str], role: str) -> None:
        if not callable(function) or function in (allow, deny, ask, after, require):
            raise UsageError(f"{role} must be a function of the tool's arguments; got {function!r}")
        self.function = function
        self.name = f"after({function.tool.name})" if isinstance(function, After) else _name_of(function)
        self._takes_call, parameters = split_call(function, arguments)
        if parameters and not self._takes_call and _stands_for_call(parameters[0], arguments):
            self._takes_call, parameters = True, parameters[1:]
        named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        require_names([p.name for p in named if p.default is p.empty], arguments, f"{role}, {self.name},")
        _refuse_near_misses([p.name for p in named], arguments, f"{role}, {self.name},")
        self._names = None if any(p.kind is p.VAR_KEYWORD for p in parameters) else {p.name for p in named}

    async def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        given = arguments if self._names is None else {k: v for k, v in arguments.items() if k in self._names}
        return await call_off_loop(self.function, *([call] if self._takes_call else []), **given)


def _refuse_near_misses(names: Sequence[str], arguments: Sequence[str], where: str) -> None:
    """A parameter with a default may be a setting. But `cent=0`, on a tool with `cents`, would judge 0 every time."""
    unnamed = [argument for argument in arguments if argument not in names]
    for name in (name for name in names if name not in arguments):
        from difflib import get_close_matches

        if meant := get_close_matches(name, unnamed, 1, 0.8):
            raise UsageError(
                f"{where} names {name!r}, which would always have its default: the tool's argument is {meant[0]!r}. "
                "If it is a setting, give it a less similar name"
            )


def _stands_for_call(first: inspect.Parameter, arguments: Sequence[str]) -> bool:
    """As the `c` does in `lambda c, cents: ...`."""
    return first.annotation is first.empty and first.name not in arguments and first.kind is not first.VAR_KEYWORD


def _name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


async def consult(gate: Bound, call: Call, arguments: dict[str, Any]) -> Decision:
    """Anything but a clear verdict in good time is a denial."""
    try:
        async with asyncio.timeout(GATE_TIMEOUT):
            decision = await gate(call, arguments)
    except Exception as error:
        return deny(f"the gate {gate.name} failed, so the write is denied ({describe(error)})")
    if isinstance(decision, Decision) and decision.verdict in ("allow", "deny", "ask"):
        return decision
    return deny(f"the gate {gate.name} returned {decision!r}, and not allow(), deny() or ask()")
