"""Checking the options of `@tool.read` and `@tool.write`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from corridor.errors import UsageError
from corridor.tools.binding import Bound, identity_of, require_names
from corridor.tools.caps import Cap
from corridor.tools.decisions import Gate
from corridor.tools.declared import Declared, ReadRules, Turns, Undo, WriteRules
from corridor.tools.fields import CONTEXT
from corridor.tools.gates import Shadow, ask_always, bind_gate, code_that_may_read
from corridor.values.durations import Duration, seconds_in
from corridor.values.money import fields_of

if TYPE_CHECKING:
    from corridor.tools.verify import Check
    from corridor.tools.verifying import Verifier

Formerly: TypeAlias = str | Sequence[str] | Mapping[str, str]

KEYS_KEPT = timedelta(hours=24)  # by a system that drops repeats, unless the tool says otherwise


def write_rules(
    name: str,
    arguments: Sequence[str],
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
    undo: Declared[Any] | None = None,
    returns: Any = None,
) -> WriteRules:
    gates = [ask_always] if gates is None else gates
    if not isinstance(gates, list | tuple) or not gates:
        raise UsageError(
            f"gates= of {name!r} must be a list of one gate or more; got {gates!r}. Leave it out to have a person "
            "approve each call, or write gates=[allow_all] to run it unchecked"
        )
    gates, shadows = _enforced_and_shadows(gates)
    gates = gates or [ask_always]  # a shadow opens no way
    if key is not None:
        if not names_in(key, f"key= of {name!r}"):
            raise UsageError(f"key= of {name!r} is empty: name the arguments that identify the write, or leave it out")
        require_names(key, arguments, f"key= of {name!r}")
    if not isinstance(repeatable, bool):
        raise UsageError(f"repeatable= of {name!r} must be True or False; got {repeatable!r}")
    if not isinstance(notice, bool):
        raise UsageError(f"notice= of {name!r} must be True or False; got {notice!r}")
    if repeatable and key:
        raise UsageError(f"{name!r} has key=, which makes a repeat the same write: leave out repeatable=True")
    if isinstance(reconcile, Declared):
        reconcile = reconcile.function
    return WriteRules(
        gates=tuple(bind_gate(gate, name, arguments) for gate in gates),
        shadows=tuple(bind_gate(gate, name, arguments) for gate in shadows),
        key=None if key is None else tuple(sorted(key)),
        reconcile=None if reconcile is None else Bound(reconcile, arguments, f"reconcile= of {name!r}"),
        idempotent=_seconds_kept(idempotent, name),
        expires=None if expires is None else seconds_in(expires, f"expires= of {name!r}"),
        version=str(version),
        verify=None if verify is None else _verifier(verify, name, arguments),
        repeatable=repeatable,
        notice=notice,
        formerly=_old_names(formerly, name, arguments),
        turns=_turns(turns, gates, name, arguments),
        undo=None if undo is None else _undo(undo, name, arguments, returns),
    )


def read_rules(
    name: str,
    arguments: Sequence[str],
    *,
    gates: Sequence[Gate] = (),
    trusted: bool | Sequence[str] = False,
    returns: Any = None,
) -> ReadRules | None:
    if not isinstance(gates, list | tuple):
        raise UsageError(f"gates= of {name!r} must be a list of gates; got {gates!r}")
    enforced, shadows = _enforced_and_shadows(gates)
    if any(isinstance(gate, Cap) for gate in (*enforced, *shadows)):
        raise UsageError(f"a cap is for writes, and {name!r} is a read: to limit how often it is called, give rate=")
    if not isinstance(trusted, bool):
        trusted = names_in(trusted, f"trusted= of {name!r}, unless it is True,")
        known = [field for kind in _kinds_in(returns) for field in fields_of(kind)]
        for field in trusted if known else ():
            if field.partition(".")[0] not in (*known, "*"):
                raise UsageError(f"trusted= of {name!r} names {field!r}, but its result has the fields {known}")
    if not gates and not trusted:
        return None
    return ReadRules(
        gates=tuple(bind_gate(gate, name, arguments) for gate in enforced),
        shadows=tuple(bind_gate(gate, name, arguments) for gate in shadows),
        trusted=trusted,
    )


def _enforced_and_shadows(gates: Sequence[Gate]) -> tuple[list[Gate], list[Gate]]:
    enforced = [gate for gate in gates if not isinstance(gate, Shadow)]
    return enforced, [gate.gate for gate in gates if isinstance(gate, Shadow)]


def _kinds_in(annotation: Any) -> list[Any]:
    return [annotation, *(kind for inner in get_args(annotation) for kind in _kinds_in(inner))]


def names_in(names: object, where: str) -> tuple[str, ...]:
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise UsageError(f"{where} must be a list of names; got {names!r}")
    return tuple(names)


def _seconds_kept(idempotent: bool | Duration, name: str) -> float:
    if isinstance(idempotent, bool):
        return KEYS_KEPT.total_seconds() if idempotent else 0.0
    if not isinstance(idempotent, int | float | timedelta):
        raise UsageError(
            f"idempotent= of {name!r} must be True or False, or how long the other system keeps a key; "
            f"got {idempotent!r}"
        )
    return seconds_in(idempotent, f"idempotent= of {name!r}")


def _old_names(formerly: Formerly, name: str, arguments: Sequence[str]) -> dict[str, str | None]:
    where = f"formerly= of {name!r}"
    if not isinstance(formerly, Mapping):
        return dict.fromkeys(names_in([formerly] if isinstance(formerly, str) else formerly, where))
    renamed: dict[str, str | None] = {}
    for first, second in formerly.items():
        current = [each for each in names_in([first, second], where) if each == name or each in arguments]
        if len(current) != 1:
            raise UsageError(
                f"{where} pairs {first!r} with {second!r}: one must be an old name, and the other the tool's name or "
                f"one of its arguments {list(arguments)}"
            )
        renamed[second if first in current else first] = current[0]
    return renamed


def _turns(turns: bool | Sequence[str], gates: Sequence[Gate], name: str, arguments: Sequence[str]) -> Turns | None:
    own = tuple(dict.fromkeys(identity_of(code) for code in map(code_that_may_read, gates) if code))
    if isinstance(turns, bool):
        return Turns(own) if turns and own else None
    where = f"turns= of {name!r}"
    if not names_in(turns, where):
        raise UsageError(f"{where} is empty: name what the gates' answer depends on, or write turns=False")
    require_names([field for field in turns if not field.startswith(CONTEXT)], arguments, where)
    return Turns(own, tuple(turns))


def _undo(undo: Declared[Any], name: str, arguments: Sequence[str], returns: Any) -> Undo:
    if not isinstance(undo, Declared) or undo.write is None:
        raise UsageError(f"undo= of {name!r} must be a tool that is declared with @tool.write; got {undo!r}")
    offered: dict[str, Literal["argument", "result", "field"]] = dict.fromkeys(fields_of(returns), "field")
    offered["result"] = "result"
    offered.update(dict.fromkeys(arguments, "argument"))
    for parameter in undo.parameters.schema.get("required", ()):
        if parameter not in offered:
            raise UsageError(
                f"{undo.name!r} cannot be the undo of {name!r}, as nothing fills its parameter {parameter!r}: "
                f"give that a default, or one of the names {sorted(offered)}"
            )
    return Undo(undo, {parameter: offered[parameter] for parameter in undo.parameters.names if parameter in offered})


def _verifier(check: Check, name: str, arguments: Sequence[str]) -> Verifier:
    from corridor.tools.verifying import Verifier  # most programs have no checks, and need not load them

    return Verifier(check, name, arguments)
