"""Text that a check may still deny. It goes into the journal, and into no end user's stream."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator


class Withheld:
    """The scopes of one execution whose answers have yet to be accepted."""

    def __init__(self) -> None:
        self._scopes: list[str] = []

    @contextlib.contextmanager
    def under(self, scope: str) -> Iterator[None]:
        self._scopes.append(scope)
        try:
            yield
        finally:
            self._scopes.remove(scope)

    def covers(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{scope}/") for scope in self._scopes)
