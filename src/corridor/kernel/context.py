"""A run's context: what the caller vouched for when it started the run."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from corridor.errors import InvalidValue
from corridor.kernel.codec import codec_for
from corridor.kernel.plain import Json, unpack


class Context(dict[str, Any]):
    """Read it by key or by attribute. Each reader gets a copy, so no code can change what the next one sees."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(self._lacks(name)) from None

    def __missing__(self, name: str) -> Any:
        raise KeyError(self._lacks(name))

    def _lacks(self, name: str) -> str:
        return f"the run's context has no {name!r}: pass it in app.run(..., context=). It has {sorted(self)}"


def encode_context(context: object, declared: Any) -> Json:
    if declared is not None:
        return codec_for(declared).encode({} if context is None else context, "the context")[0]
    if isinstance(context, BaseModel) or dataclasses.is_dataclass(context):
        return codec_for(type(context)).encode(context, "the context")[0]
    if context is not None and not isinstance(context, Mapping):
        raise InvalidValue(f"the context must be a dict, a pydantic model or a dataclass; got {type(context).__name__}")
    return codec_for(dict[str, Any]).encode(_thaw(context or {}), "the context")[0]


def decode_context(data: Json, declared: Any) -> Any:
    return _view(unpack(data)) if declared is None else codec_for(declared).decode(data, "the context")


def _view(value: Any) -> Any:
    return Context({key: _view(item) for key, item in value.items()}) if type(value) is dict else value


def _thaw(value: Any) -> Any:
    return {key: _thaw(item) for key, item in value.items()} if isinstance(value, Context) else value
