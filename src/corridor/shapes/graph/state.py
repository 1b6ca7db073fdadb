"""A graph's state, and the updates to it. Only updates are journaled: the state is rebuilt from them."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import typing
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Number
from typing import Annotated, Any, Generic, TypeAlias, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from corridor.errors import InvalidValue, UsageError
from corridor.shapes.graph.reducers import Reducer, first_of, options_of
from corridor.values.codec import Codec, codec_for, validated

S = TypeVar("S")

# As journaled: "notes" goes through that field's reducer, and "=notes" replaces it. For a field with no reducer,
# "=amount" sets a value that its validators have converted already. GOTO is a stage's choice.
Update: TypeAlias = dict[str, Any]
GOTO = "(goto)"
GATE = "(gate)"  # the step that records a verdict on entering a stage
DEFAULTS = "(defaults)"  # the step that records the fields which a factory fills

_SCALARS = {str, int, float, bool, bytes, Decimal, date, datetime, time, timedelta, UUID, type(None)}
_PURE_FACTORIES = (None, dataclasses.MISSING, list, dict, set, frozenset, tuple)
_RULE_SETTINGS = ("str_", "allow_inf_nan", "use_enum_values")  # of a model's config: they bind every field
_NOTHING_ELSE = {"__pydantic_extra__": None, "__pydantic_private__": None}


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
        self.reducers: dict[str, Reducer] = {}
        self.has_rules = bool(getattr(kind, "__post_init__", None)) or _has_validators(kind)
        self._codec: Codec[S] = codec_for(kind)
        self._parsed = _parsed_fields(kind)
        self._bare: dict[str, Any] = {}
        updates: dict[str, Any] = {GOTO: str}
        for name, (bare, extras, required) in _read_fields(kind, owner).items():
            extras = [*_inner_reducers(bare), *extras]
            self._bare[name] = bare
            rules = [extra for extra in extras if not _is_reducer(extra)]
            self.fields[name] = updates[name] = Annotated[(bare, *rules)] if rules else bare
            if self._codec.has_validators:
                updates[f"={name}"] = validated(self.fields[name])
            if required:
                self.required.append(name)
            if reducers := [extra for extra in extras if _is_reducer(extra)]:
                self.reducers[name] = Reducer(reducers[-1], bare, f"{kind.__name__}.{name}")
                updates[name] = self.reducers[name].takes
                updates.setdefault(f"={name}", self.fields[name])
                self.has_rules |= bool(rules)  # they bind the reduced value, and not each contribution to it
            elif self._is_parsed(name):
                updates[name] = Any if set(options_of(bare)) <= _SCALARS else first_of(bare)
        self._set_as_given = self.fields.keys() - self.reducers.keys()
        self._is_bare_model = not self.has_rules and _is_bare_model(kind)
        self._free = {name for name, reducer in self.reducers.items() if reducer.is_free}
        self.generated = [name for name in self.fields if _factory_of(kind, name) not in _PURE_FACTORIES]
        self.update_type = typed_dict(f"{kind.__name__}Update", updates, total=False)
        _ = self._codec.adapter, codec_for(self.update_type).adapter  # refuse now what could not be journaled

    def check_field(self, name: object, where: str) -> None:
        if not isinstance(name, str) or name not in self.fields:
            raise UsageError(f"{where} names {name!r}, but {self.kind.__name__} has the fields {list(self.fields)}")

    def required_keys(self) -> set[str]:
        """The fields with no default, by their names and as the state's schema spells them."""
        return {*self.required, *_aliases(self.kind, self.required)}

    def new(self, values: Mapping[str, Any]) -> S:
        """A state from values that have passed their fields' types, as a graph's input has."""
        typed = [name for name, value in values.items() if codec_for(self.fields[name]).converts(value)]
        return self._codec.revise(None, dict(values), "the state", typed=typed)

    def holding(self, values: Mapping[str, Any], converted: Collection[str]) -> S:
        """A state from the values of another, whose validators have `converted` some of them."""
        return self._codec.revise(None, dict(values), "the state", held=converted)

    def changed(self, state: S, values: Mapping[str, Any]) -> S:
        """`state` with these values from outside in it."""
        return self._codec.revise(state, dict(values), "the state")

    def update_from(self, returned: object, state: S, who: str) -> Update:
        """The update that a node means by what it returned."""
        if returned is None:
            return {}
        if type(returned) is dict and returned.keys() <= self._set_as_given and _are_scalars(returned.values()):
            return returned  # as most updates are
        if isinstance(returned, self.kind):
            return self._update_from_copy(state, returned)
        if not isinstance(returned, dict | Mapping):
            raise InvalidValue(
                f"{who} returned a {type(returned).__name__}: return a dict of the fields to change, or None; "
                "or name the field for its result, as in Node(..., into='field')"
            )
        update: Update = {}
        for name, value in returned.items():
            if name not in self.fields and name != GOTO:
                self.check_field(name, f"the update from {who}")
            if isinstance(value, Replace):
                update |= self._replacement(name, value.value)
            else:
                update[name] = value
        return update

    def replacing(self, name: str) -> str:
        """The key that sets a field to a value which is valid already."""
        return f"={name}" if name in self.reducers or self._codec.has_validators else name

    def after_edits(self, state: S, edited: S, update: Update) -> Update:
        """One update for a person's edits to `state`, and the `update` that a node then made to the `edited` one."""
        edits = self._changes(state, edited)
        kept = (name for name in edits if name in self.reducers or name not in update)
        return {self.replacing(name): edits[name] for name in kept} | update

    def addition(self, name: str, old: Any, new: Any) -> Update:
        """The update that takes a field with a reducer from `old` to `new`: what was added, or else all of `new`."""
        reducer = self.reducers[name]
        for added in reducer.updates_between(old, new):
            if not codec_for(reducer.takes).converts(added):
                return {name: added}
        return {f"={name}": new}

    def _changes(self, old: Any, new: Any) -> dict[str, Any]:
        pairs = ((name, getattr(old, name), getattr(new, name)) for name in self.fields)
        return {name: now for name, was, now in pairs if was is not now and was != now}

    def _update_from_copy(self, state: S, copy: S) -> Update:
        """A copy may have been built, and so validated, or made by `model_copy`, which validates nothing."""
        update: Update = {}
        for name, value in self._changes(state, copy).items():
            if name in self.reducers:
                update |= self.addition(name, getattr(state, name), value)
            else:
                update[f"={name}" if self._is_converted(name, copy, state) else name] = value
        return update

    def _is_converted(self, name: str, copy: S, state: S) -> bool:
        value = getattr(copy, name)
        try:
            return self._would_alter(copy, name, value)
        except InvalidValue:  # the value is invalid, unless converting it again is what made it so
            return name in self._codec.altered_in(copy) or self.converts(state, name, getattr(state, name))

    def converts(self, state: S, name: str, value: Any) -> bool:
        """Whether validating a field's valid `value` again would harm it."""
        try:
            return self._would_alter(state, name, value)
        except InvalidValue:
            return True

    def _would_alter(self, state: S, name: str, value: Any) -> bool:
        """False for validators that only check a value, or tidy it."""
        if not self._codec.has_validators:
            return False
        try:
            once = getattr(self.changed(state, {name: value}), name)
            if once == value or isinstance(value, Number):
                return bool(once != value)
            return bool(getattr(self.changed(state, {name: once}), name) != once)
        except (TypeError, AttributeError):  # they take another type than they give
            return True

    def _replacement(self, name: str, value: Any) -> Update:
        if name not in self.reducers:
            return {name: value}
        bare = codec_for(self._bare[name])
        return {f"={name}": bare.check(value, f"the new value of {name!r}") if bare.converts_plain_data else value}

    def _is_parsed(self, name: str) -> bool:
        return name in self._parsed or "*" in self._parsed

    def apply(self, state: S, update: Update) -> S:
        """A new state. The old one is left as it is, since other branches still hold it."""
        if self._is_bare_model and type(state) is self.kind and update and update.keys() <= self._set_as_given:
            return _copy_with(state, update)  # type: ignore[no-any-return]
        values = {key[1:]: value for key, value in update.items() if key[0] == "="}
        for name, value in update.items():
            if name in self.reducers:
                values[name] = self._reduced(name, values[name] if name in values else getattr(state, name), value)
            elif name in self.fields:
                values[name] = value
        if not values:
            return state
        if self.has_rules:
            held = [name for name in values if name not in update and name not in self.reducers]
            typed = [name for name in values if name not in held and self._is_typed(name, values[name])]
            return self._codec.revise(state, values, "the state", held, typed)
        if isinstance(state, BaseModel):
            changed = state.model_copy(update=values)
            if len(vars(changed)) > len(self.fields):  # cached properties: they are stale, and a replay has none
                for name in vars(changed).keys() - self.fields.keys():
                    del vars(changed)[name]
            return changed
        return dataclasses.replace(state, **values)  # type: ignore[type-var]

    def vet(self, state: S, update: Update, who: str) -> None:
        """Fail now, before `update` is recorded, if applying it would."""
        if self.has_rules or (self._free and not self._free.isdisjoint(update)):
            self.apply(state, codec_for(self.update_type).encode(update, f"the update from {who}")[1])

    def _reduced(self, name: str, old: Any, update: Any) -> Any:
        value = self.reducers[name](old, update)
        if self.reducers[name].is_free and not self.has_rules:
            kind = codec_for(self._bare[name])
            return value if kind.converts(value) else kind.check(value, f"what the reducer of {name!r} gave")
        return value

    def _is_typed(self, name: str, value: Any) -> bool:
        """Whether the update's own type has converted the value, so that the state's must not."""
        if name in self.reducers:
            return codec_for(self._bare[name]).converts(value)
        return not self._is_parsed(name) and codec_for(self.fields[name]).converts(value)

    def glance(self, state: S) -> list[object]:
        """Every object in the state, to notice a change in place. Nothing is copied, and text is not read."""
        seen: list[object] = list(map(getattr, itertools.repeat(state), self.fields))
        if _are_scalars(seen):
            return seen
        opened: set[int] = set()
        for value in seen:
            if type(value) in _SCALARS or id(value) in opened:
                continue
            opened.add(id(value))
            inside = vars(value) if isinstance(value, BaseModel) else value
            if dataclasses.is_dataclass(value):
                inside = [getattr(value, field.name) for field in dataclasses.fields(value)]
            if isinstance(inside, list | dict | set | tuple | deque):
                seen += len(inside), *inside
                if isinstance(inside, dict):
                    seen += inside.values()
        return seen


def typed_dict(name: str, fields: Mapping[str, Any], *, total: bool = True) -> Any:
    shape = TypedDict(name, dict(fields), total=total)  # type: ignore[misc]  # noqa: UP013 - known only now
    shape.__pydantic_config__ = ConfigDict(extra="forbid")  # type: ignore[attr-defined]
    return shape


def _is_bare_model(kind: type) -> bool:
    """A pydantic model whose instances hold their fields and nothing else, and are copied in the usual way."""
    if not issubclass(kind, BaseModel) or kind.__private_attributes__ or kind.model_config.get("extra") == "allow":
        return False
    own = (vars(base) for base in kind.__mro__ if base is not BaseModel)
    return not any(
        name in ("model_copy", "__copy__", "__setstate__") or isinstance(member, functools.cached_property)
        for members in own
        for name, member in members.items()
    )


def _copy_with(model: Any, values: Update) -> Any:
    """What `model_copy(update=values)` gives for a bare model, with fewer calls."""
    copy = object.__new__(type(model))
    given = {*model.__pydantic_fields_set__, *values}
    copy.__setstate__({**_NOTHING_ELSE, "__dict__": model.__dict__ | values, "__pydantic_fields_set__": given})
    return copy


def _are_scalars(values: Iterable[object]) -> bool:
    return _SCALARS.issuperset(map(type, values))


def _is_reducer(extra: object) -> bool:
    return callable(extra) and not isinstance(extra, type)


def _inner_reducers(bare: Any) -> list[Any]:
    """In `Annotated[list[str], operator.add] | None`, the reducer is the whole field's."""
    options = options_of(bare)
    return [extra for option in options for extra in getattr(option, "__metadata__", ()) if _is_reducer(extra)]


def _parsed_fields(kind: type) -> set[str]:
    """The fields with a `@field_validator` that comes before their type, and so must see an update as it was given."""
    declared = getattr(getattr(kind, "__pydantic_decorators__", None), "field_validators", {})
    return {name for each in declared.values() if each.info.mode != "after" for name in each.info.fields}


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
