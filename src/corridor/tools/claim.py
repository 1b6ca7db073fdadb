"""What a verified write is expected to bring about.

Its row stays pending until the evidence bears it out. Meanwhile the row's `result` holds a `Claim`, so that whoever
meets the row next, in any run or process, judges it by the outcome that was expected before the action.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from corridor.store.protocol import WriteRow
from corridor.tools.call import Call
from corridor.values.packing import Json, dumps, loads


class Subject(NamedTuple):
    """The write that a check is about."""

    call: Call
    arguments: Callable[[], dict[str, Any]]
    secrets: Mapping[str, str]
    timeout: float


class Claim(NamedTuple):
    """`made` says that the tool, or its reconcile function, has reported success with `value`."""

    expected: Json
    made: bool = False
    value: Json = None

    @classmethod
    def of(cls, row: WriteRow | None) -> Claim | None:
        return cls(*loads(row.result)) if row and row.state == "pending" and row.result else None

    def encode(self) -> bytes:
        return dumps([self.expected, self.made, self.value])

    def made_in(self, row: WriteRow, value: Json) -> WriteRow:
        return replace(row, version=row.version + 1, over=True, result=Claim(self.expected, True, value).encode())
