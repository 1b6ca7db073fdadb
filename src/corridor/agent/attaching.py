"""A value as a model is shown it: its files as attachments, and the rest as text."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel

from corridor.models.messages import File, User, is_text
from corridor.values.packing import Json, as_json, as_text

_STAND_IN = "application/x-corridor-attachment"


def as_message(value: Any) -> User:
    if isinstance(value, User):
        return value
    data, files = split_files(value)
    return User(as_text(data), files)


def split_files(value: Any) -> tuple[Any, tuple[File, ...]]:
    """`value` with a line of text in place of each `File` in it, at any depth; and the files to attach."""
    found = list(_files_in(value))
    if not found:
        return value, ()
    # The value is serialised as its own types say, so a file in a field that they exclude is not attached.
    stand_ins = {id(file): File(b"", _STAND_IN, str(index)) for index, file in enumerate(found)}
    attached: list[File] = []
    data = _described(as_json(copy.deepcopy(value, stand_ins)), found, attached)
    return data, tuple(attached)


def _files_in(value: Any) -> Iterator[File]:
    if isinstance(value, File):
        yield value
        return
    for part in _parts_of(value):
        if not isinstance(part, str | int | float | None):
            yield from _files_in(part)


def _parts_of(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, BaseModel):
        return dict(value).values()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return ()


def _described(data: Json, found: list[File], attached: list[File]) -> Json:
    if isinstance(data, list):
        return [_described(item, found, attached) for item in data]
    if not isinstance(data, dict):
        return data
    if data.get("media_type") != _STAND_IN:
        return {key: _described(item, found, attached) for key, item in data.items()}
    file = found[int(data["name"])]
    about = f"{file.name or 'a file'}, {file.media_type}"
    if is_text(file):  # as text it can be passed by reference, if it is long
        return f"[{about}]\n{file.data.decode(errors='replace')}"
    attached.append(file)
    return f"[Attachment {len(attached)}: {about}]"
