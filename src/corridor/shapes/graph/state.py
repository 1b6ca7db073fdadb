"""A graph's state, and the updates to it. Only updates are journaled: the state is rebuilt from them."""

from __future__ import annotations

import copy
import dataclasses
import operator
import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Generic, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from corridor.errors import InvalidValue, UsageError
from corridor.kernel.codec import codec_for

S = TypeVar("S")

# As journaled: "notes" goes through that field's reducer, "=notes" replaces it, and GOTO is a stage's choice.
Update: TypeAlias = dict[str, Any]
GOTO = "(goto)"
GATE = "(gate)"  # the step that records a verdict on entering a stage
DEFAULTS = "(defaults)"  # the step that records the fields which a factory fills

_PURE_REDUCERS = (operator.add, operator.or_, max, min)
_PURE_FACTORIES = (None, dataclasses.MISSING, list, dict, set, frozenset, tuple)
_RULE_SETTINGS = ("str_", "allow_inf_nan", "use_enum_values")  # of a model's config: they bind every field
_GLANCE_WIDTH = 32
_GLANCE_SIZE = 256


@dataclasses.dataclass(frozen=True, slots=True)
class Replace:
    """In an update, sets a field to `value` without going through its reducer."""

    value: Any


class StateType(Generic[S]):
    """The fields of a state class. A function among a field's `Annotated` extras is its reducer."""

    def __init__(self, kind: type[S], owner: str) -> None:
        self.kind = kind
        self.fields: dict[str, Any] = {}
        self.required: list[str] = []
        self.reducers: dict[str, Callable[[Any, Any], Any]] = {}
        self.has_rules = bool(getattr(kind, "__post_init__", None)) or _has_validators(kind)
        updates: dict[str, Any] = {GOTO: str}
        for name, (bare, extras, required) in _read_fields(kind, owner).items():
            rules = [extra for extra in extras if not callable(extra) or isinstance(extra, type)]
            self.fields[name] = updates[name] = Annotated[(bare, *rules)] if rules else bare
            if required:
                self.required.append(name)
            if reducers := [extra for extra in extras if extra not in rules]:
                self.reducers[name] = reducers[-1]
                updates[name], updates[f"={name}"] = bare, self.fields[name]
                self.has_rules |= bool(rules)  # they bind the reduced value, and not each contribution to it
        self.generated = [name for name in self.fields if _factory_of(kind, name) not in _PURE_FACTORIES]
        self.update_type = typed_dict(f"{kind.__name__}Update", updates, total=False)
        _ = codec_for(kind).adapter, codec_for(self.update_type).adapter  # refuse now what could not be journaled

    def check_field(self, name: object, where: str) -> None:
        if not isinstance(name, str) or name not in self.fields:
            raise UsageError(f"{where} names {name!r}, but {self.kind.__name__} has the fields {list(self.fields)}")

    def required_keys(self) -> set[str]:
        """The fields with no default, by their names and as the state's schema spells them."""
        return {*self.required, *_aliases(self.kind, self.required)}

    def new(self, values: Mapping[str, Any]) -> S:
        return codec_for(self.kind).check(dict(values), "the state")  # type: ignore[no-any-return]

    def update_from(self, returned: object, state: S, who: str) -> Update:
        """The update that a node means by what it returned."""
        if returned is None:
            return {}
        if isinstance(returned, self.kind):
            return self.difference(state, returned)
        if not isinstance(returned, Mapping):
            raise InvalidValue(
                f"{who} returned a {type(returned).__name__}: return a dict of the fields to change, or None; "
                "or name the field for its result, as in Node(..., into='field')"
            )
        update: Update = {}
        for name, value in returned.items():
            if name not in self.fields and name != GOTO:
                self.check_field(name, f"the update from {who}")
            if isinstance(value, Replace):
                update[self.replacing(name)] = value.value
            else:
                update[name] = value
        return update

    def replacing(self, name: str) -> str:
        return f"={name}" if name in self.reducers else name

    def difference(self, old: S, new: S) -> Update:
        pairs = ((name, getattr(old, name), getattr(new, name)) for name in self.fields)
        return {self.replacing(name): now for name, was, now in pairs if was is not now and was != now}

    def apply(self, state: S, update: Update) -> S:
        """A new state. The old one is left as it is, since other branches still hold it."""
        values = {key[1:]: value for key, value in update.items() if key[0] == "="}
        for name, value in update.items():
            if reducer := self.reducers.get(name):
                old = values[name] if name in values else getattr(state, name)
                values[name] = reducer(old if reducer in _PURE_REDUCERS else copy.copy(old), value)
            elif name in self.fields:
                values[name] = value
        if not values:
            return state
        if self.has_rules:
            return self.new({name: getattr(state, name) for name in self.fields} | values)
        if isinstance(state, BaseModel):
            changed = state.model_copy(update=values)
            if len(vars(changed)) > len(self.fields):  # cached properties: they are stale, and a replay has none
                for name in vars(changed).keys() - self.fields.keys():
                    del vars(changed)[name]
            return changed
        return dataclasses.replace(state, **values)  # type: ignore[type-var]

    def glance(self, state: S) -> list[object]:
        """The state's outer objects, to notice a change in place. It is bounded, so a large state costs no more."""
        seen: list[object] = [getattr(state, name) for name in self.fields]
        for value in seen:
            kind = type(value)
            if kind is str or kind is int or value is None:
                continue
            if len(seen) > _GLANCE_SIZE + len(self.fields):
                break
            inside = vars(value) if isinstance(value, BaseModel) else value
            if dataclasses.is_dataclass(value):
                inside = [getattr(value, field.name) for field in dataclasses.fields(value)]
            if isinstance(inside, list | dict | set | tuple):
                seen.append(len(inside))
                if len(inside) <= _GLANCE_WIDTH:
                    seen.extend(inside.values() if isinstance(inside, dict) else inside)
        return seen


def typed_dict(name: str, fields: Mapping[str, Any], *, total: bool = True) -> Any:
    shape = TypedDict(name, dict(fields), total=total)  # type: ignore[misc]  # noqa: UP013 - known only now
    shape.__pydantic_config__ = ConfigDict(extra="forbid")  # type: ignore[attr-defined]
    return shape


def _factory_of(kind: Any, name: str) -> object:
    fields = kind.model_fields if issubclass(kind, BaseModel) else kind.__dataclass_fields__
    return fields[name].default_factory


def _aliases(kind: Any, names: list[str]) -> list[str]:
    declared = getattr(kind, "__pydantic_fields__", {})
    given = [declared[name].validation_alias for name in names if name in declared]
    return [choice for alias in given for choice in getattr(alias, "choices", [alias]) if isinstance(choice, str)]


def _has_validators(kind: type) -> bool:
    if any(setting.startswith(_RULE_SETTINGS) for setting in getattr(kind, "model_config", ())):
        return True
    declared = getattr(kind, "__pydantic_decorators__", None)
    return declared is not None and bool(declared.field_validators or declared.model_validators)


def _read_fields(kind: Any, owner: str) -> dict[str, tuple[Any, list[Any], bool]]:
    """Each field's type, its `Annotated` extras, and whether it has no default."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {name: (f.annotation, f.metadata, f.is_required()) for name, f in kind.model_fields.items()}
    if not isinstance(kind, type) or not dataclasses.is_dataclass(kind):
        raise UsageError(f"the state of {owner!r} must be a pydantic model class or a dataclass; got {kind!r}")
    try:
        hints = typing.get_type_hints(kind, include_extras=True)
    except NameError as error:
        raise UsageError(f"cannot read the fields of {kind.__name__}: {error}. Define it in the module") from None
    fields = {}
    for field in dataclasses.fields(kind):
        if field.init:
            hint = hints[field.name]
            bare, *extras = typing.get_args(hint) if typing.get_origin(hint) is Annotated else [hint]
            fields[field.name] = bare, extras, field.default is field.default_factory is dataclasses.MISSING
    return fields
