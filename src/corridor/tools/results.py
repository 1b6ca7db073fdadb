"""The codec for what a tool returns."""

from __future__ import annotations

import functools
from enum import Enum
from typing import Any

from corridor.errors import InvalidValue
from corridor.values.arrays import without_array_types, without_arrays
from corridor.values.codec import UNTYPED, Codec, codec_for
from corridor.values.comparing import COLLECTIONS, check_size, fields_of, is_record
from corridor.values.packing import Json, pack, unpack
from corridor.values.schemas import is_class, nodes_in


class ResultCodec(Codec[Any]):
    """Where the declared type does not say what a value is, the value is recorded as its data: a model as a dict, say.

    The call has been made by then, so to refuse its result would lose it, and leave a write in doubt.
    """

    def encode(self, value: Any, label: str) -> tuple[Json, Any]:
        try:
            return super().encode(value, label)
        except InvalidValue:
            if not self._is_loose:
                raise
        check_size(value, label)
        data = pack(_data_in(without_arrays(value)), label)
        return (data, unpack(data)) if self.annotation is UNTYPED else super().encode(unpack(data), label)

    @functools.cached_property
    def _is_loose(self) -> bool:
        """With a class in the type, a value that does not fit is a mistake, and its data could be misread."""
        nodes = nodes_in(self.adapter.core_schema)
        return any(node["type"] == "any" for node in nodes) and not any(map(is_class, nodes))


def result_codec_for(annotation: Any) -> Codec[Any]:
    codec = ResultCodec(codec_for(without_array_types(annotation)).annotation)
    codec.adapter = codec_for(codec.annotation).adapter  # now: found after a write, a bad type would leave it in doubt
    return codec


def _data_in(value: Any) -> Any:
    if isinstance(value, Enum):
        return _data_in(value.value)
    if is_record(value):
        return _data_in(value.model_dump() if hasattr(value, "model_dump") else fields_of(value))
    if hasattr(value, "_asdict"):
        return _data_in(value._asdict())
    if isinstance(value, dict):
        return {key: _data_in(item) for key, item in value.items()}
    if type(value) in COLLECTIONS and not isinstance(value, set | frozenset):
        return type(value)(map(_data_in, value))
    return value
