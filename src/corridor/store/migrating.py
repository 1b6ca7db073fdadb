"""Saying how far a large store's migration has come. It is logged as a warning, which Python shows with no set-up."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence

LARGE = 10_000  # runs. A smaller store is migrated before anyone wonders
_REPORTS = 10
log = logging.getLogger("corridor")


def steps(migrations: Sequence[Sequence[str]], store: object, runs: int) -> Iterator[str]:
    """The statements of `migrations`, for the caller to run in one transaction."""
    statements = [statement for migration in migrations for statement in migration]
    if runs < LARGE or not statements:
        yield from statements
        return
    log.warning(
        "migrating the store %s, with %s runs, to a new format. If this is stopped, the store stays as it was",
        store,
        f"{runs:,}",
    )
    for done, statement in enumerate(statements, 1):
        yield statement
        if done * _REPORTS // len(statements) > (done - 1) * _REPORTS // len(statements):
            log.warning("migrating the store: %d of %d steps done", done, len(statements))
