"""Where runs are kept: one protocol, and a back end for each kind of database."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from corridor.errors import UsageError
from corridor.store.protocol import Clock, Store
from corridor.store.sqlite import SqliteStore

if TYPE_CHECKING:
    from corridor.store.postgres.address import Address

_SQLITE = "sqlite:///"
_FORMS = "use sqlite:///relative.db, sqlite:////absolute.db or postgresql://user@host/database"
# Anything meant for PostgreSQL, however mistyped, must not become the name of a file: it may hold a password.
_POSTGRES = re.compile(r"\s*postgres(ql)?(\+\w+)?(:|//)|(.*\s)?(host|dbname|user|password)=", re.IGNORECASE)


class Location:
    """A parsed store URL. It opens the store once for each event loop that uses it.

    Exactly one of `path` and `address` is set. Its `str` never holds a password.
    """

    def __init__(self, url: str | Path) -> None:
        text = str(url)
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self.path: Path | None = None
        self.address: Address | None = None
        if isinstance(url, str) and _POSTGRES.match(text):
            self.address = _address(text)
            return
        if text in ("sqlite://", "sqlite:///:memory:", ":memory:"):
            # A file, since several connections must see the same data.
            self._scratch = tempfile.TemporaryDirectory(prefix="corridor-")
            text = str(Path(self._scratch.name, "scratch.db"))
        path = text.removeprefix(_SQLITE)
        if "://" in path or not path:
            scheme = re.split(r"[^\w+.-]", text)[0]
            raise UsageError(f"cannot open a {scheme!r} store: {_FORMS}")
        self.path = Path(path).expanduser().absolute()

    def open(self, clock: Clock) -> Store:
        if self.address is not None:
            from corridor.store.postgres.store import PostgresStore

            return PostgresStore(self.address, clock)
        assert self.path is not None
        return SqliteStore(self.path, clock, synced=self._scratch is None)

    def __str__(self) -> str:
        return str(self.address or self.path)

    def __del__(self) -> None:
        if self._scratch is not None:
            self._scratch.cleanup()


def _address(url: str) -> Address:
    try:
        from corridor.store.postgres.address import Address
    except ImportError as error:
        raise UsageError(f'a PostgreSQL store needs psycopg: pip install ".[postgres]" ({error})') from None
    return Address.parse(url)
