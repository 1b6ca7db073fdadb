"""Whether the store would take a new run."""

from __future__ import annotations

import asyncio
import logging
import shutil
import time
from pathlib import Path

from corridor.errors import StoreError
from corridor.server.tables import probes
from corridor.store.protocol import Sql

PATIENCE = 5.0
_SPACING = 0.25  # anyone may ask for health, so this bounds what they can make the server write
_USUAL = 2**15
_AMPLE = 2**20
log = logging.getLogger("corridor")


class Health:
    """`file` is the store, if that is on this machine."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._lock = asyncio.Lock()
        self._probed_at = float("-inf")
        self._is_writable = False
        self._size = _USUAL

    def suspect(self) -> None:
        """A store that has refused a request may still have room for a small probe, so the next one is large."""
        self._size = _AMPLE

    async def is_writable(self, sql: Sql) -> bool:
        """By a probe that began after this call did. Calls that wait together share one."""
        asked_at = time.monotonic()
        async with self._lock:
            if self._probed_at <= asked_at:
                await asyncio.sleep(max(self._probed_at + _SPACING - time.monotonic(), 0))
                began = time.monotonic()
                self._is_writable = await self._probe(sql)
                self._probed_at = began
            return self._is_writable

    async def _probe(self, sql: Sql) -> bool:
        try:
            # SQLite reuses its log, so it goes on committing for a while after the disk has filled.
            if self._file and shutil.disk_usage(self._file.parent).free < _AMPLE:
                raise StoreError(f"the disk of {self._file} is full")
            async with asyncio.timeout(PATIENCE):
                await probes.try_writing(sql, self._size)
        except (StoreError, OSError) as error:
            log.error("the store cannot be written: %s", str(error) or f"it took over {PATIENCE:g} seconds")
            return False
        self._size = _USUAL
        return True
