"""What `input=` takes. A type checker learns a flow's input from a class, and from no other annotation."""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias, TypeVar

T_co = TypeVar("T_co", covariant=True)


class _SpecialForm(Protocol[T_co]):
    """`A | B`, `Literal[...]` and their like. Subscripting one gives `object`, so any input then passes the checker."""

    def __getitem__(self, parameters: Any, /) -> T_co: ...


InputType: TypeAlias = type[T_co] | _SpecialForm[T_co] | None
