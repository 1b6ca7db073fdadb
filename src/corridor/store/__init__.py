"""Where runs are kept: one protocol, and a back end for each kind of database."""

from __future__ import annotations

import tempfile
from pathlib import Path

from corridor.errors import UsageError
from corridor.store.protocol import Clock, Store
from corridor.store.sqlite import SqliteStore

_SQLITE = "sqlite:///"


class Location:
    """A parsed store URL. It opens one connection for each event loop that uses the store."""

    def __init__(self, url: str | Path) -> None:
        text = str(url)
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        if text in ("sqlite://", "sqlite:///:memory:", ":memory:"):
            # A file, since several connections must see the same data.
            self._scratch = tempfile.TemporaryDirectory(prefix="corridor-")
            text = str(Path(self._scratch.name, "scratch.db"))
        path = text.removeprefix(_SQLITE)
        if "://" in path or not path:
            scheme = text.partition("://")[0]
            raise UsageError(f"cannot open a {scheme!r} store: use sqlite:///relative.db or sqlite:////absolute.db")
        self.path = Path(path).expanduser().absolute()

    def open(self, clock: Clock) -> Store:
        return SqliteStore(self.path, clock, synced=self._scratch is None)

    def __del__(self) -> None:
        if self._scratch is not None:
            self._scratch.cleanup()
