"""A tool as it was declared: all that the gateway needs to know of it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from corridor.errors import InvalidValue
from corridor.store.keys import KeyForm
from corridor.tools.binding import Bound
from corridor.tools.rates import Rate
from corridor.tools.signature import Parameters
from corridor.values.codec import Codec
from corridor.values.money import fields_of
from corridor.values.packing import Json, unpack

if TYPE_CHECKING:
    from corridor.tools.verifying import Verifier

R = TypeVar("R")

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True, slots=True)
class Turns:
    """Which other writes a write may not overlap with, from its gates to its outcome."""

    gates: tuple[str, ...]  # the identities of its own gates. Tools that share one take turns with each other
    by: tuple[str, ...] = ()  # arguments and context fields; only calls that agree on these wait for each other


@dataclass(frozen=True, slots=True)
class Undo:
    """The write that undoes another, and where each of its arguments comes from."""

    tool: Declared[Any]
    sources: Mapping[str, Literal["argument", "result", "field"]]

    def arguments(self, first: Mapping[str, Any], result: Any) -> dict[str, Any]:
        """Raises `InvalidValue` if a name has one value among the arguments and another in the result."""
        fields = result if isinstance(result, Mapping) else {n: getattr(result, n) for n in fields_of(type(result))}
        filled = {}
        for name, source in self.sources.items():
            if source == "result":
                filled[name] = result
                continue
            filled[name] = first[name] if source == "argument" else fields.get(name)
            if fields.get(name, filled[name]) != filled[name]:
                raise InvalidValue(f"{name} could be the write's argument or the field of its result, and they differ")
        return filled


@dataclass(frozen=True, slots=True)
class WriteRules:
    """What guards a write, and how it recovers when its outcome is unknown."""

    gates: tuple[Bound, ...]
    shadows: tuple[Bound, ...]
    key: tuple[str, ...] | None
    reconcile: Bound | None
    idempotent: float  # for how many seconds the other system drops repeats of a key; 0 if it does not
    expires: float | None
    version: str
    verify: Verifier | None
    repeatable: bool
    notice: bool  # it only tells someone, and so cannot have stood in for something that failed
    formerly: Mapping[str, str | None]  # old names of the tool or of its key's fields, with a field's new name if given
    turns: Turns | None
    undo: Undo | None = None


@dataclass(frozen=True, slots=True)
class ReadRules:
    gates: tuple[Bound, ...]
    shadows: tuple[Bound, ...]
    trusted: bool | tuple[str, ...]  # the parts of its result that no outsider can write


@dataclass(frozen=True, eq=False, repr=False)
class Declared(Generic[R]):
    name: str
    function: Callable[..., Any]
    takes_call: bool
    parameters: Parameters
    result: Codec[R]
    docstring: str
    timeout: float = DEFAULT_TIMEOUT
    secrets: tuple[str, ...] = ()
    write: WriteRules | None = None  # None for a read
    rate: Rate | None = None
    read: ReadRules | None = None  # of a read that has gates, or is trusted

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        """Its name, and any that it may have had."""
        return tuple(dict.fromkeys([self.name, *(self.write.formerly if self.write else ())]))

    @property
    def key_form(self) -> KeyForm | None:
        return KeyForm(self.name, self.write.key) if self.write and self.write.key else None

    def shown(self, args: dict[str, Json]) -> dict[str, Json]:
        """Arguments for an event or a request, with the units that let any reader show their amounts."""
        units = self.parameters.amounts.units(args)
        return {"args": args, "money": {path: list(unit) for path, unit in units.items()}} if units else {"args": args}

    def approved(self, asked: dict[str, Json], decision: dict[str, Json]) -> dict[str, Json]:
        """The data of the event for an approval. Raises `InvalidValue` if the approver's edit does not fit."""
        edits = unpack(decision.get("args") or {})
        if decision.get("validated"):
            args = decision["args"]
            self.parameters.decode(args)  # the tool may have changed since
        else:
            args = self.parameters.edit(asked, edits) if edits else asked
        return {**self.shown(args), "by": decision["by"], "edited": args != asked}
