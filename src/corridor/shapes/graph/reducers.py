"""A field's reducer: what it takes, calling it, and working out what a changed value would have given it."""

from __future__ import annotations

import contextlib
import inspect
import math
import operator
import types
import typing
from collections import abc
from collections.abc import Callable, Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from corridor.errors import UsageError
from corridor.values.codec import UNTYPED, codec_for, resolve
from corridor.values.comparing import copy_containers

_PURE = (operator.add, operator.concat, operator.or_, max, min)
_EMPTIES: dict[Any, type] = {list: list, abc.Sequence: list, tuple: tuple, set: set, dict: dict, abc.Mapping: dict}


class Reducer:
    """`kind` is the field's type, and `takes` that of an update to it, which may be a single item, say."""

    def __init__(self, function: Callable[[Any, Any], Any], kind: Any, where: str) -> None:
        self._function = function
        self.is_free = function not in _PURE  # to take any update, and to change its arguments
        container = next((each for each in options_of(kind) if (typing.get_origin(each) or each) in _EMPTIES), None)
        self._empty = _EMPTIES.get(typing.get_origin(container) or container)
        self.takes = kind
        if self.is_free:
            items = typing.get_args(container)[:1] if self._empty in (list, set) else ()
            self.takes = first_of(kind, *items, *_second_parameter(function, where))

    def __call__(self, old: Any, update: Any) -> Any:
        """`old` is left as it is, since other branches still hold it. So is `update`, which a join applies again."""
        if not self.is_free:
            if old is None or update is None:
                return update if old is None else old
            return self._function(old, update)
        try:
            return self._function(copy_containers(old), copy_containers(update))
        except (TypeError, AttributeError):
            if old is not None:
                raise
        # An optional field has no value yet, and its reducer does not expect that.
        return update if self._empty is None else self._function(self._empty(), copy_containers(update))

    def updates_between(self, old: Any, new: Any) -> Iterator[Any]:
        """The updates that turn `old` into `new`, the smallest first. There is none if something was taken away."""
        for update in _candidates(old, new):
            with contextlib.suppress(Exception):  # the reducer takes no update of that form
                if self(old, update) == new:
                    yield update


def _candidates(old: Any, new: Any) -> Iterator[Any]:
    if type(old) is not type(new):
        if old is None and isinstance(new, list) and len(new) == 1:
            yield from (new, new[0])
    elif isinstance(new, list | tuple | str):
        added = [new[len(old) :], new[: len(new) - len(old)]]
        if not isinstance(new, str):
            added.append(type(new)(item for item in new if item not in old))
        yield from added
        yield from (items[0] for items in added if len(items) == 1)
    elif isinstance(new, dict):
        changed = {key: item for key, item in new.items() if key not in old or old[key] != item}
        yield changed
        yield {key: next(_candidates(old.get(key), item)) for key, item in changed.items()}
    elif isinstance(new, int | float | Decimal | timedelta | set | frozenset) and not isinstance(new, bool):
        yield (change := new - old)
        if isinstance(change, float):  # subtracting rounds
            yield from (math.nextafter(change, math.inf), math.nextafter(change, -math.inf))
    yield new


def options_of(kind: Any) -> tuple[Any, ...]:
    return typing.get_args(kind) if typing.get_origin(kind) in (typing.Union, types.UnionType) else (kind,)


def first_of(*kinds: Any) -> Any:
    """The first of these types that a value fits, or else any plain data."""
    fitting: Any = Any
    for kind in reversed(kinds):
        # Each is wrapped, so that a union among them stays one choice and picks its own best member.
        fitting = Annotated[Annotated[kind, "first"] | Annotated[fitting, "rest"], Field(union_mode="left_to_right")]
    return fitting


def _second_parameter(function: Callable[..., Any], where: str) -> list[Any]:
    """Its type, if it has one that can be journaled."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # a built-in
        return []
    try:
        name = list(signature.bind(None, None).arguments)[-1]
    except TypeError:
        raise UsageError(f"the reducer of {where} must take two arguments: the old value and the update") from None
    annotation = signature.parameters[name].annotation
    try:
        return [] if annotation is UNTYPED else [_journaled(resolve(annotation, function))]
    except UsageError:
        return []


def _journaled(kind: Any) -> Any:
    _ = codec_for(kind).adapter
    return kind
