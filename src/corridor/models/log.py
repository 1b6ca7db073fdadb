"""The models' logger. A model serves many runs at once, so each record says which one was calling."""

from __future__ import annotations

import logging
from contextvars import ContextVar

log = logging.getLogger("corridor.models")
caller: ContextVar[tuple[str, str]] = ContextVar("caller", default=("", ""))  # the run's id and its tenant


def _name_the_caller(record: logging.LogRecord) -> bool:
    record.run_id, record.tenant = caller.get()
    return True


log.addFilter(_name_the_caller)
