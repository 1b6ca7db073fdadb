"""Where runs are kept: one protocol, and a back end for each kind of database."""

from __future__ import annotations

import re
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

from corridor.errors import UsageError
from corridor.extras import how_to_install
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
        self.path: Path | None = None
        self.address: Address | None = None
        if isinstance(url, str) and _POSTGRES.match(text):
            self.address = _address(text)
            return
        self._is_scratch = text in ("sqlite://", "sqlite:///:memory:", ":memory:")
        if self._is_scratch:
            # A file, since several connections must see the same data.
            text = str(_folder_that_goes_with(self) / "scratch.db")
        path = text.removeprefix(_SQLITE)
        if "://" in path or not path:
            scheme = re.split(r"[^\w+.-]", text)[0]
            raise UsageError(f"cannot open a {scheme!r} store: {_FORMS}")
        self.path = Path(path).expanduser().absolute()

    def open(self, clock: Clock, *, as_it_is: bool = False) -> Store:
        """With `as_it_is`, an older format is not migrated, so only its runs and their events can be read."""
        if self.address is not None:
            from corridor.store.postgres.store import PostgresStore

            return PostgresStore(self.address, clock, as_it_is=as_it_is)
        assert self.path is not None
        return SqliteStore(self.path, clock, synced=not self._is_scratch, as_it_is=as_it_is)

    def __str__(self) -> str:
        return str(self.address or self.path)


def _folder_that_goes_with(owner: object) -> Path:
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="corridor-")
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _address(url: str) -> Address:
    try:
        from corridor.store.postgres.address import Address
    except ImportError as error:
        raise UsageError(f"a PostgreSQL store needs psycopg ({error}). {how_to_install('postgres')}") from None
    return Address.parse(url)
