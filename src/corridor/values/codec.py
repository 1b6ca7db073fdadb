"""The one codec between typed values and the journal."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Generic, TypeVar

from pydantic import RootModel, TypeAdapter, ValidationError
from pydantic.errors import PydanticUndefinedAnnotation, PydanticUserError
from typing_extensions import is_typeddict

from corridor.errors import InvalidValue, UsageError
from corridor.values.arrays import without_arrays
from corridor.values.comparing import check_size, copy_containers, difference, fields_of, holds_record, is_record
from corridor.values.flat import FlatFields, is_simple
from corridor.values.packing import Json, as_json, dumps, field_name, pack, tag_of, unpack
from corridor.values.readings import Readings
from corridor.values.schemas import has_validator, nodes_in
from corridor.values.validators import AsHeld, Validators

T = TypeVar("T")
UNTYPED: Any = inspect.Signature.empty
_SIMPLE = (str, int, bool, type(None))
_AS_HELD = AsHeld()
_BATCH = 10_000  # items of a long list that are unpacked at a time


class Codec(Generic[T]):
    """Checks values of one type, and carries them to plain JSON and back. `UNTYPED` admits plain JSON alone."""

    def __init__(self, annotation: Any, plain: dict[str, type] | None = None) -> None:
        """`plain` are the fields of a TypedDict, if they are all required and `are_plain`."""
        self.annotation = annotation
        self.plain = plain
        # A value that is exactly one of these is valid as it stands, which spares building and running a validator.
        options = typing.get_args(annotation) if isinstance(annotation, types.UnionType) else (annotation,)
        self._simple = tuple(kind for kind in _SIMPLE if annotation is UNTYPED or kind in options)

    @functools.cached_property
    def adapter(self) -> TypeAdapter[T]:
        try:
            return TypeAdapter(Any if self.annotation is UNTYPED else self.annotation)
        except (PydanticUserError, PydanticUndefinedAnnotation) as error:
            raise UsageError(
                f"the type {self.annotation!r} cannot be journaled: use a pydantic model, a dataclass or a standard "
                f"type, and keep live clients in App(deps=). ({str(error).splitlines()[0]})"
            ) from None

    @functools.cached_property
    def _validators(self) -> Validators | None:
        """None for a type that runs no code of the user's, as most do."""
        if self.plain or not any(map(has_validator, nodes_in(self.adapter.core_schema))):
            return None
        return Validators(self.adapter.core_schema)

    @functools.cached_property
    def flat(self) -> FlatFields:
        return FlatFields(self.plain, set(self.plain)) if self.plain else FlatFields.of(self.adapter.core_schema)

    @property
    def has_validators(self) -> bool:
        return self._validators is not None

    @functools.cached_property
    def converts_plain_data(self) -> bool:
        """Whether it has validators outside its models. Nothing in a value shows that those have run."""
        if self.annotation is UNTYPED or self._validators is None:
            return False
        return any(map(has_validator, nodes_in(self.adapter.core_schema, classes=False)))

    def encode(self, value: Any, label: str) -> tuple[Json, T]:
        """Returns the data to journal and the value decoded from it, so the first execution sees what a replay will."""
        kind = type(value)
        if kind in self._simple and is_simple(value, kind):
            return value, value
        if kind is dict and self.annotation is not UNTYPED and (data := self.flat.copy_of(value)):
            return data, dict(data)  # type: ignore[return-value]
        try:
            return self._encode(value, label)
        except InvalidValue:
            check_size(value, label)
            if (native := without_arrays(value)) is value:
                raise
        return self._encode(native, label)

    def _encode(self, value: Any, label: str) -> tuple[Json, T]:
        if self.annotation is UNTYPED:
            data = pack(value, label, only_json=True)
            return data, unpack(data)
        data, decoded = self.store(self.check(value, label), label)
        if self._validators and holds_record(value):
            try:
                self._validators.vetting.validate_python(unpack(data), strict=False, by_name=True)
            except ValidationError:
                self._validate(self.adapter.validator, unpack(data), label, strict=False)  # says what is wrong
        return data, decoded

    def store(self, checked: T, label: str) -> tuple[Json, T]:
        """`encode`, for a value that has been validated already."""
        data = self._data_of(checked, label)
        decoded = self.decode(data, label)
        if (trail := difference(checked, decoded, widen=True)) is not None:
            raise InvalidValue(
                f"{field_name([label, *trail])} would not come back from the journal as it is: "
                "declare its exact type, and keep secrets, private attributes and excluded fields out of it"
            )
        return data, decoded

    def _data_of(self, checked: T, label: str) -> Json:
        check_size(checked, label)
        try:
            dumped = self.adapter.serializer.to_python(checked, round_trip=True, by_alias=False, warnings=False)
        except (ValueError, TypeError, RecursionError) as error:
            raise InvalidValue(f"{label} cannot be stored: {error}") from None
        return pack(dumped, label)

    def decode(self, data: Json, label: str) -> T:
        if type(data) in self._simple:
            return typing.cast(T, data)
        if self.annotation is UNTYPED:
            return typing.cast(T, unpack(data))
        if flat := self.flat.copy_of(data):
            return typing.cast(T, flat)
        if type(data) is list and len(data) > _BATCH and typing.get_origin(self.annotation) is list:
            batches = (self.decode(data[at : at + _BATCH], label) for at in range(0, len(data), _BATCH))
            return typing.cast(T, [item for batch in batches for item in typing.cast(list[Any], batch)])
        if self._validators is None:
            return self._validate(self.adapter.validator, unpack(data), label, strict=False)
        # Validators may be needed to rebuild the value, as when they set a private attribute. But they have had their
        # say on its data: if they would change that, or refuse it, the value is rebuilt without them.
        with contextlib.suppress(Exception):
            value = self._validate(self.adapter.validator, unpack(data), label, strict=False)
            if _agrees(data, self._data_of(value, label), value):
                return value
        return self._validate(self._validators.restoring, unpack(data), label, strict=False)

    def same(self, recorded: Json, data: Json) -> bool:
        """Whether `data` is what was recorded, allowing for defaulted fields that the type has gained since."""
        try:
            return bool(recorded == data or self.store(self.decode(recorded, ""), "")[0] == data)
        except InvalidValue:
            return False

    def check(self, value: Any, label: str, strict: bool | None = None) -> T:
        """Validate a value from outside. This is the one time that validators convert it."""
        if self.annotation is UNTYPED:
            return typing.cast(T, value)
        validator = self._validators.checking if self._validators else self.adapter.validator
        if self._validators and self._changes_its_input:
            check_size(value, label)
            value = copy_containers(value)
        try:
            return typing.cast(T, validator.validate_python(value, strict=strict, by_name=True))
        except ValidationError as error:
            failure = error
        if self._has_strict_part:  # JSON has only text for a date or a UUID, and only lists for a tuple
            try:
                return typing.cast(T, validator.validate_json(_as_json_text(value), strict=strict, by_name=True))
            except ValidationError as error:
                failure = error
            except InvalidValue:
                pass
        raise InvalidValue(f"{label} did not validate: {explain(failure)}")

    @functools.cached_property
    def _changes_its_input(self) -> bool:
        """Whether a validator is handed the caller's own dicts and lists, which it might convert in place."""
        nodes = nodes_in(self.adapter.core_schema)
        return any(has_validator(node) and node["type"] in ("function-before", "function-wrap") for node in nodes)

    @functools.cached_property
    def _has_strict_part(self) -> bool:
        return any(n.get("strict") or n.get("config", {}).get("strict") for n in nodes_in(self.adapter.core_schema))

    @functools.cached_property
    def _readings(self) -> Readings:
        return Readings(self.adapter.core_schema)

    def unclear(self, value: Json) -> str | None:
        """What in a model's JSON has more than one reading as this type, and how to write it."""
        try:
            check_size(value, "it")
        except InvalidValue as error:
            return error.reason
        found = self._readings.objections(value)[:10]
        return "; ".join(_problem(place, message) for place, message in found) or None

    def read(self, value: Json, label: str) -> T:
        """`check`, for what a model wrote."""
        if problem := self.unclear(value):
            raise InvalidValue(f"{label} did not validate: {problem}")
        return self.check(value, label, strict=False)

    def converts(self, checked: T) -> bool:
        """Whether validating a valid value again would change it, or refuse it."""
        if self._validators is None:
            return False
        try:
            return difference(checked, self.check(checked, "")) is not None
        except Exception:  # a validator that expects text may fail in any way on the number that it made
            return True

    def altered_in(self, record: T) -> set[str]:
        """The fields of a model or a dataclass that validating it again would change."""
        return self._validators.probe(fields_of(record))[0] if self._validators else set()

    def revise(
        self, old: T | None, values: dict[str, Any], label: str, held: Collection[str] = (), typed: Collection[str] = ()
    ) -> T:
        """A model, a dataclass or a TypedDict: `old` with `values` for some fields. The others are not converted again.

        Of `values`, those named in `held` are valid already, and those in `typed` have passed their field's annotation.
        """
        if self._validators is None:
            return self.check(values if old is None else fields_of(old) | values, label)
        try:
            return typing.cast(T, self._validators.revise(old, values, held, typed))
        except ValidationError as error:
            raise InvalidValue(f"{label} did not validate: {explain(error)}") from None

    def edit(self, recorded: Json, edited: Any, label: str) -> Json:
        """The data for a person's edit of a recorded value. Only what they changed is converted."""
        if self._validators is None:
            return self.encode(edited, label)[0]
        old, shown = self.decode(recorded, label), unpack(recorded)
        if _is_unchanged(shown, edited):
            return recorded
        if isinstance(edited, dict) and (is_record(old) or is_typeddict(self.annotation)):
            return self.store(self._edited(old, shown, edited, label), label)[0]
        return self.store(self.check(_with_records_edited(old, shown, edited, label), label), label)[0]

    def _edited(self, old: T, shown: dict[str, Any], edited: dict[str, Any], label: str) -> T:
        fields = fields_of(old)
        if not edited.keys() >= fields.keys():  # it was written afresh
            return self.check(edited, label)
        changes = {
            name: _with_records_edited(fields.get(name), shown.get(name), value, label)
            for name, value in edited.items()
            if name not in shown or not _is_unchanged(shown[name], value)
        }
        return self.revise(old, changes, label)

    def _validate(self, validator: Any, value: Any, label: str, strict: bool) -> T:
        try:
            return typing.cast(T, validator.validate_python(value, strict=strict, by_name=True))
        except ValidationError as error:
            raise InvalidValue(f"{label} did not validate: {explain(error)}") from None


def validated(annotation: Any) -> Any:
    """The type of a result that was validated where it was made, such as a field of a graph's state."""
    return Annotated[annotation, _AS_HELD] if codec_for(annotation).converts_plain_data else annotation


def _as_json_text(value: Any) -> bytes:
    check_size(value, "")
    pack(value, "", only_json=True)
    return dumps(value)


def _agrees(recorded: Json, data: Json, value: Any) -> bool:
    """Whether the `data` of `value` is what was recorded, but for fields that a class has gained or lost."""
    if recorded == data:
        return True
    value = value.root if isinstance(value, RootModel) else value
    if type(recorded) is list and type(data) is list and isinstance(value, list):
        return len(recorded) == len(data) and all(map(_agrees, recorded, data, value))
    if type(recorded) is not dict or type(data) is not dict or tag_of(data):
        return False
    if not (is_record(value) or (isinstance(value, dict) and recorded.keys() == data.keys())):
        return False
    fields = fields_of(value)
    return all(_agrees(item, data[key], fields.get(key)) for key, item in recorded.items() if key in data)


def _is_unchanged(shown: Any, edited: Any) -> bool:
    """A form or an HTTP body gives back as JSON the values that were left alone."""
    return difference(shown, edited) is None or difference(as_json(shown), edited) is None


def _with_records_edited(old: Any, shown: Any, edited: Any, label: str) -> Any:
    """`edited`, with an instance for each record in it, so that the fields which were left alone are kept."""
    if is_record(old) and isinstance(edited, dict) and isinstance(shown, dict) and edited.keys() == shown.keys():
        codec = codec_for(type(old))
        return codec.decode(codec.edit(pack(shown, label), edited, label), label)
    if isinstance(old, dict) and isinstance(edited, dict) and isinstance(shown, dict):
        return {key: _with_records_edited(old.get(key), shown.get(key), item, label) for key, item in edited.items()}
    if not (isinstance(old, list | tuple) and isinstance(edited, list | tuple) and isinstance(shown, list | tuple)):
        return edited
    items = []
    for position, item in enumerate(edited):
        same = (at for at, was in enumerate(shown) if _is_unchanged(was, item))
        at = next(same, position if len(edited) == len(old) else None)
        items.append(item if at is None else _with_records_edited(old[at], shown[at], item, label))
    return items


def explain(error: ValidationError) -> str:
    """Each faulty field and what is wrong with it. Values are left out, as they may be private."""
    faults = error.errors(include_url=False, include_input=False)[:10]
    return "; ".join(_problem(fault["loc"], fault["msg"]) for fault in faults)


def _problem(place: tuple[object, ...], message: str) -> str:
    return f"{'.'.join(map(str, place))}: {message}" if place else message


def codec_for(annotation: Any) -> Codec[Any]:
    annotation = type(None) if annotation is None else annotation
    try:
        # Unions that differ only in order compare equal, but do not validate alike.
        return _cached(annotation, None if isinstance(annotation, type) else repr(annotation))
    except TypeError:  # an unhashable annotation
        return Codec(annotation)


@functools.lru_cache(maxsize=1024)
def _cached(annotation: Any, _spelling: str | None) -> Codec[Any]:
    return Codec(annotation)


def result_codec(function: Callable[..., Any], returns: Any = UNTYPED) -> Codec[Any]:
    """The codec for what `function` returns: from `returns`, or else from its annotation."""
    if returns is not UNTYPED:
        return codec_for(returns)
    function = behind(function)[0]
    if inspect.isclass(function):
        return codec_for(UNTYPED)
    annotation = getattr(function, "__annotations__", {}).get("return", UNTYPED)
    if type(annotation) is not type and annotation is not None:
        annotation = resolve(annotation, function)
    return codec_for(annotation)


def behind(function: Callable[..., Any]) -> tuple[Callable[..., Any], set[str]]:
    """The function whose annotations a partial or a callable object has, and the keywords that are bound for it."""
    bound: set[str] = set()
    while type(function) is not types.FunctionType or hasattr(function, "__wrapped__"):
        if isinstance(function, functools.partial):
            bound.update(function.keywords)
            function = function.func
        elif hasattr(function, "__wrapped__"):
            return function, bound | behind(function.__wrapped__)[1]
        elif inspect.isroutine(function) or inspect.isclass(function):
            break
        else:
            function = type(function).__call__
    return function, bound


def resolve(annotation: Any, function: Callable[..., Any], local_names: Mapping[str, Any] | None = None) -> Any:
    """An annotation of `function`, with any names that are still strings looked up."""
    function = behind(inspect.unwrap(behind(function)[0]))[0]
    module = sys.modules.get(getattr(function, "__module__", ""))
    names = getattr(function, "__globals__", None) or getattr(module, "__dict__", {})

    def annotated() -> None: ...

    annotated.__annotations__ = {"it": annotation}
    try:
        return typing.get_type_hints(annotated, names, dict(local_names or {}), include_extras=True)["it"]
    except NameError as error:
        raise UsageError(
            f"cannot read the annotation {annotation!r} of {getattr(function, '__name__', function)}: {error}. "
            "Define or import that type at the top of its module"
        ) from None
