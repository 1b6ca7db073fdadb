"""Connections to PostgreSQL: lending them, replacing them when they break, and errors in plain words.

psycopg's own pool connects in background tasks. It would turn a wrong password into a timeout, and it must be
closed on its event loop, which an `App` used without `async with` never does.
"""

from __future__ import annotations

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import psycopg
from psycopg import AsyncConnection, AsyncRawCursor, errors
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.pq import TransactionStatus

from corridor.errors import StoreError
from corridor.store.postgres.address import Address
from corridor.store.postgres.schema import format_of, migrate, notice_restore

T = TypeVar("T")

PATIENCE = 60.0  # with a server that has stopped answering: enough for a restart or a failover
RECEIPT_DAYS = 7
log = logging.getLogger("corridor")

_CONFLICTS = (errors.SerializationFailure, errors.DeadlockDetected, errors.LockNotAvailable, errors.QueryCanceled)
_UNREACHABLE = "cannot be reached: check its URL and password, and that the server is up"
_ADVICE: dict[type[Exception], str] = {
    errors.DiskFull: "is full: free some disk space, then resume. What was committed is intact",
    errors.ReadOnlySqlTransaction: "is read-only: name the primary server, not a replica",
    errors.InsufficientPrivilege: "refused this user: grant it CREATE on the database, or make it the schema's owner",
}


class Unreachable(StoreError):
    """No answer came. A write that was under way may have been committed, as a whole."""


class Connection(AsyncConnection[Any]):
    def discard(self) -> None:
        """Close it with no event loop. The server rolls back whatever was open."""
        self.pgconn.finish()

    def __del__(self, *_: object) -> None:
        self.discard()


class Pool:
    """A connection is lent for one statement or one transaction, so none is ever held across a model call."""

    def __init__(self, address: Address, *, as_it_is: bool = False) -> None:
        self._as_it_is = as_it_is
        self.address = address
        self._idle: list[Connection] = []
        # One connection is kept back for the journal, so slow reads cannot keep a lease from being renewed.
        self._shared = asyncio.Semaphore(address.pool - 1)
        self._opening = asyncio.Lock()
        self._ready = False
        self._closed = False
        self._down = False
        self._jitter = random.Random()

    async def run(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        """Do `work`, again if the connection breaks or it loses a race. It must be safe to repeat."""
        async with self._shared:
            return await self.run_now(work)

    async def run_now(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        failing_since, pause = None, 0.005
        while True:
            try:
                return await self._attempt(work)
            except psycopg.Error as error:
                failing_since = failing_since or time.monotonic()
                if not self._may_pass(error) or time.monotonic() - failing_since > PATIENCE:
                    raise self._explain(error) from None
                if _is_lost(error):
                    self._lost(error)
            except (UnicodeError, OverflowError) as error:
                raise StoreError(f"the store {self.address} cannot hold this value ({error})") from None
            await asyncio.sleep(self._jitter.uniform(0, pause))
            pause = min(pause * 2, 0.5)

    def close(self) -> None:
        self._closed = True
        self._drop_idle()

    async def _attempt(self, work: Callable[[Connection], Awaitable[T]]) -> T:
        db = self._idle.pop() if self._idle else await self._connect()
        try:
            result = await work(db)
        except BaseException:
            db.discard()  # a cancellation may still be on its way to it, and would hit the next borrower
            raise
        if self._closed or db.pgconn.transaction_status != TransactionStatus.IDLE:
            db.discard()
        else:
            self._idle.append(db)
        self._down = False
        return result

    async def _connect(self) -> Connection:
        db = await Connection.connect(self.address.conninfo, autocommit=True, cursor_factory=AsyncRawCursor)
        try:
            db.adapters.register_dumper(bool, _FlagDumper)
            db.adapters.register_loader("numeric", _NumberLoader)
            # The timeout ends the transaction of a frozen process, whose locks would stall the others.
            await db.execute(
                f"""SET search_path = "{self.address.schema}", public; SET idle_in_transaction_session_timeout = '10s';
                    SET default_transaction_isolation = 'read committed'; SET extra_float_digits = 3; SET jit = off"""
            )
            async with self._opening:
                if self._as_it_is:
                    await format_of(db, self.address)
                elif not self._ready:
                    await migrate(db, self.address)
                    await notice_restore(db, self.address)
                    await _forget_old_receipts(db)
                    self._ready = True
        except BaseException:
            db.discard()
            raise
        return db

    def _may_pass(self, error: psycopg.Error) -> bool:
        """A store that has never answered is more likely misnamed than restarting, so that is said at once."""
        return isinstance(error, _CONFLICTS) or (self._ready and _is_lost(error))

    def _lost(self, error: psycopg.Error) -> None:
        self._drop_idle()  # they went the same way
        if not self._down:
            self._down = True
            log.warning("reconnecting to the store %s (%s)", self.address, _first_line(error))

    def _drop_idle(self) -> None:
        while self._idle:
            self._idle.pop().discard()

    def _explain(self, error: psycopg.Error) -> StoreError:
        kind, advice = (Unreachable, _UNREACHABLE) if _is_lost(error) else (StoreError, "failed")
        return kind(f"the store {self.address} {_ADVICE.get(type(error), advice)} ({_first_line(error)})")


async def _forget_old_receipts(db: Connection) -> None:
    try:
        await db.execute(f"DELETE FROM receipts WHERE at < server_time() - {RECEIPT_DAYS * 86400}")
    except (errors.ReadOnlySqlTransaction, errors.InsufficientPrivilege):
        log.debug("the store is open for reading only")


def _is_lost(error: psycopg.Error) -> bool:
    """The connection is gone or useless. After a failover, the old primary answers as a read-only replica."""
    if error.sqlstate is None:
        return isinstance(error, psycopg.OperationalError)
    return error.sqlstate.startswith(("08", "57P", "25P03", "53300", "25006"))


def _first_line(error: psycopg.Error) -> str:
    """Later lines quote the data."""
    return " ".join(str(error).partition("\n")[0].split())


class _FlagDumper(Dumper):
    """An untyped 1 or 0 suits an integer column, as in SQLite, and a boolean one too."""

    def dump(self, obj: bool) -> bytes:
        return b"1" if obj else b"0"


class _NumberLoader(Loader):
    """Sums and averages come back as they do from SQLite, not as `Decimal`."""

    def load(self, data: Buffer) -> int | float:
        text = bytes(data).decode()
        return int(text) if text.lstrip("-").isdecimal() else float(text)
