"""The models' logger. A model serves many runs at once, so each record says which one was calling."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from contextvars import ContextVar

log = logging.getLogger("corridor.models")
caller: ContextVar[tuple[str, str]] = ContextVar("caller", default=("", ""))  # the run's id and its tenant


@contextlib.contextmanager
def calling(run_id: str, tenant: str) -> Iterator[None]:
    token = caller.set((run_id, tenant))
    try:
        yield
    finally:
        caller.reset(token)


def name_the_caller(record: logging.LogRecord) -> bool:
    record.run_id, record.tenant = caller.get()
    return True


log.addFilter(name_the_caller)
