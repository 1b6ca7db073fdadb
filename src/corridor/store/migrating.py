"""Saying how far a large store's migration has come. It is logged as a warning, which Python shows with no set-up."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence

LARGE = 10_000  # runs. A smaller store is migrated before anyone wonders
_REPORTS = 10
log = logging.getLogger("corridor")


class Progress:
    """Reports each tenth of `total`, in a store that has this many `runs`."""

    def __init__(self, runs: int, total: int, what: str) -> None:
        self._is_large = runs >= LARGE
        self._total, self._what, self._done = total, what, 0

    def add(self, count: int) -> None:
        before, self._done = self._done, self._done + count
        if self._is_large and self._done * _REPORTS // self._total > before * _REPORTS // self._total:
            log.warning("migrating the store: %s of %s %s", f"{self._done:,}", f"{self._total:,}", self._what)


def steps(migrations: Sequence[Sequence[str]], store: object, runs: int) -> Iterator[str]:
    """The statements of `migrations`, for the caller to run in one transaction."""
    statements = [statement for migration in migrations for statement in migration]
    if runs >= LARGE and statements:
        log.warning("migrating the store %s, with %s runs. Stopping this loses nothing", store, f"{runs:,}")
    progress = Progress(runs, len(statements), "steps done")
    for statement in statements:
        yield statement
        progress.add(1)
