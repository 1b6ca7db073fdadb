"""What a store holds and what it must do. It deals in rows and bytes, and never looks inside a payload."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from corridor.errors import CorridorError, StoreError
from corridor.events import REQUEST_DECIDED, STORE_RESTORED
from corridor.values.packing import dumps

Clock: TypeAlias = Callable[[], float]
Dialect: TypeAlias = Literal["sqlite", "postgres"]
Verdict: TypeAlias = Literal["accepted", "already_decided", "expired", "stale", "counted", "not_allowed"]
DIALECTS: tuple[Dialect, ...] = ("sqlite", "postgres")
ENDED = ("done", "gave_up", "failed", "cancelled")
NEWEST = 2**62  # above the number of any row
RELIED_ON = "relied on"
LOST_RUN = ""  # in place of the id of a key's run, which a restored backup lacks
WAKE = "wake"  # the type of a signal that only says to look again. It is not journaled
RESTORED = STORE_RESTORED  # the type of the signal that each open run finds in a backup


class Fenced(CorridorError):
    """An append came from an owner that has been replaced. Nothing was written."""

    code = "fenced"


class EventRow(NamedTuple):
    """One link of a run's chain. Erasure swaps `salt` and `payload` for `digest`, which keeps the chain whole."""

    seq: int
    at: int  # microseconds since the epoch
    type: str
    path: str
    salt: bytes | None
    payload: bytes | None
    digest: bytes | None
    hash: bytes


@dataclass(slots=True)
class RunRow:
    """A run's index entry. The journal is the truth; `seq` and `head` anchor its end as of the last release."""

    tenant: str
    id: str
    flow: str
    created_at: float
    updated_at: float
    parent: str | None = None
    status: str = "running"
    reason: str = ""
    usage: str = "{}"
    epoch: int = 0
    owner: str | None = None
    lease_until: float = 0.0
    wake_at: float | None = None
    seq: int = 0
    head: bytes = b""
    number: int = 0  # issued by the store


@dataclass(slots=True)
class RequestRow:
    """Something that a person must decide. `subject` is what they are shown, and `digest` binds the decision to it."""

    id: str
    run: int
    tenant: str
    run_id: str
    path: str
    kind: str
    subject: bytes
    digest: str
    created_at: float
    expires_at: float | None
    state: str = "open"  # then: decided, expired or stale
    decision: bytes | None = None
    votes: bytes | None = None  # so far, if it needs more than any one person


class Ruling(NamedTuple):
    """What becomes of an open request: its next state, signals for its run, its votes, and a request in its place."""

    state: str
    signals: Sequence[tuple[str, bytes]]
    votes: bytes | None = None
    successor: RequestRow | None = None

    @classmethod
    def of(cls, state: str, decision: object, votes: bytes | None = None) -> Ruling:
        return cls(state, [(REQUEST_DECIDED, dumps(decision))], votes)


@dataclass(frozen=True, slots=True)
class WriteRow:
    """What is known about one write key, across runs. `version` counts from 1 and orders its changes."""

    tenant: str
    key: str
    version: int
    state: Literal["free", "pending", "done", "undoing", "undone"]  # pending: an attempt may have landed
    run_id: str
    digest: str  # of the arguments
    attempt: str
    process: str
    deadline: float
    over: bool = False  # the attempt has returned, so it cannot still land
    result: bytes | None = None
    context: str | None = None  # a digest of the context of the run that made it
    since: float = 0.0  # when the other system first saw this key
    turn: str = ""  # the id of the turn that it holds for as long as it is pending
    tool: str = ""  # not known for a row of format 1

    def replaces(self, current: WriteRow | None) -> bool:
        """Racing runs settle a key by this rule, which a store applies inside the transaction."""
        if current is None or current.state not in ("free", "pending"):
            return current is None
        if self.state == "pending":
            return self.version == current.version + 1
        # A write that landed is a fact, whoever reports it. One that did not frees only its own attempt.
        return self.state == "done" or (self.attempt == current.attempt and current.state == "pending")


class Reservation(NamedTuple):
    """An amount in one total of a cap. Amounts are exact decimals, as text."""

    bucket: str
    series: str
    name: str
    unit: str
    label: str | None  # whose total it is
    seconds: float | None
    at: float
    amount: str
    at_most: str  # empty if it is not known
    binds: bool  # whether the amount must fit


class CountEarlier(NamedTuple):
    """Add a write that was made with no reservation to a total, unless its key is free by now."""

    tenant: str
    key: str
    run: int
    reservation: Reservation


class Conditional(NamedTuple):
    """The event numbered `seq` stands only if `write` replaces its key's row, no key in `unused` is taken, no tool in
    `unpaused` is paused, and every reservation has room.

    Otherwise nothing of this is stored, and the event is stored with the type `<kind>.refused`. The rest of the append,
    and of the commit that it shares, goes ahead either way.
    """

    seq: int
    write: WriteRow
    unused: Sequence[str] = ()
    reservations: Sequence[Reservation] = ()
    unpaused: Sequence[str] = ()


class Remark(NamedTuple):
    """What has become of a write that was done. Once "undone", its room in caps is freed and its key is spent."""

    tenant: str
    key: str
    state: Literal["undoing", "undone", "done"]


class Relied(NamedTuple):
    """Another run has taken this write's result as its own. The row's `turn` becomes `RELIED_ON`."""

    tenant: str
    key: str


class TakeEvent(NamedTuple):
    """Take an outside event, or set it aside. As with `Conditional`, the event `seq` is refused if it is gone."""

    seq: int
    number: int
    taker: str
    problem: bytes | None = None


class TurnRequest(NamedTuple):
    """A write's claim to every one of `lanes`. Two claims to a lane clash unless they name different parts of it."""

    id: str
    lanes: Sequence[str]
    part: str  # empty for the whole lane
    path: str
    tenant: str
    key: str


class Ahead(NamedTuple):
    """The write that holds a turn."""

    turn: str
    run_id: str
    owner: str | None
    key: str
    pending: bool  # it may have happened
    inherited: bool  # its run has ended, so whoever asked for the turn has to get it settled


class LeaveTurn(NamedTuple):
    """Give up a turn, or a place in line for it. A write that is pending keeps its turn."""

    id: str


class Signal(NamedTuple):
    """An outside event in a run's inbox. The run's owner moves it into the journal."""

    number: int
    type: str
    path: str
    payload: bytes


class CloseRequest(NamedTuple):
    """Make a request stale, if it is still open."""

    id: str


class DropSignal(NamedTuple):
    number: int


class Release(NamedTuple):
    """Give up ownership. A run that has not ended, and whose inbox is not empty, becomes due at once."""

    status: str
    reason: str
    usage: str
    wake_at: float | None
    seq: int
    head: bytes


# A RequestRow is inserted. A WriteRow is stored if `replaces` says so, and is otherwise dropped in silence.
Refusable: TypeAlias = Conditional | TakeEvent
Change: TypeAlias = (
    RequestRow | WriteRow | Refusable | Remark | Relied | CountEarlier | LeaveTurn | CloseRequest | DropSignal | Release
)
# How an append ended: with an error and nothing written, or with the numbers of the events that were refused.
Appended: TypeAlias = CorridorError | Sequence[int]


class Sql(Protocol):
    """For the tables beyond the journal, whose queries are written once, with `?` for each parameter."""

    dialect: Dialect

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]: ...

    async def transact(self, *statements: tuple[str, Sequence[Any]]) -> list[list[Any]]:
        """Run statements in one transaction, and return the rows of each. Transactions act as if in turn."""

    async def install(self, name: str, version: int, first: str, pending: Callable[[Dialect, int], list[str]]) -> None:
        """Bring a feature's tables up to `version`, once, whoever races. See `tables.Tables`."""


class Store(Protocol):
    """Every method that writes is one transaction, on disk before it reports. Failures are `StoreError`."""

    @property
    def sql(self) -> Sql: ...

    async def create(self, run: RunRow, events: Sequence[EventRow]) -> RunRow | None:
        """Add a run with its first events. None if the tenant already has that id."""

    def append(
        self,
        run: RunRow,
        events: Sequence[EventRow],
        changes: Sequence[Change],
        done: Callable[[Appended], None],
    ) -> None:
        """Commit events and changes together if `run.epoch` is current; then call `done`, later, on this loop.

        It takes a callback so that one commit can serve many runs without a task for each.
        """

    def hurry(self, run: RunRow) -> None:
        """`run` has nothing to do until its append is done. The store may commit it, and call `done`, at once."""

    async def claim(self, run: RunRow, owner: str, lease: float) -> RunRow | None:
        """Take ownership under a new epoch. None if the epoch has moved since `run` was read."""

    async def renew(self, runs: Sequence[RunRow], lease: float) -> set[int]:
        """Extend leases. Returns the numbers of the runs that are still held."""

    async def run(self, tenant: str, id: str) -> RunRow | None: ...

    async def runs(
        self, tenant: str | None, *, status: str | None, flow: str | None, before: int | None, limit: int
    ) -> list[RunRow]:
        """Newest first, below the number `before`. A tenant of None means all of them."""

    async def due(self, flows: Sequence[str], limit: int) -> list[RunRow]:
        """Runs without an owner whose `wake_at` has come."""

    async def owned(self) -> list[RunRow]:
        """Runs that have an owner, whether or not it is alive."""

    async def blocked(self, flows: Sequence[str]) -> list[RunRow]: ...

    async def events(self, run: int, after: int = 0, limit: int | None = None) -> list[EventRow]: ...

    async def signal(self, run: int, type: str, path: str, payload: bytes) -> None:
        """Put a signal in the inbox of a run that has not ended, and make the run due."""

    async def inbox(self, run: int) -> list[Signal]: ...

    async def signalled(self, owner: str) -> set[int]:
        """The numbers of this owner's runs whose inbox is not empty."""

    async def request(self, tenant: str, id: str) -> RequestRow | None: ...

    async def requests(self, tenant: str | None, *, run: int | None, limit: int | None) -> list[RequestRow]:
        """Open requests that have not expired, oldest first."""

    async def decide(self, request: RequestRow, ruling: Ruling) -> Verdict | None:
        """Carry out a ruling on an open request. None if it counts votes, and those in `request` are out of date.

        Past its deadline, a request can only move to "expired".
        """

    async def write(self, tenant: str, key: str) -> WriteRow | None: ...

    async def take_turn(self, run: RunRow, turn: TurnRequest) -> Ahead | None:
        """Hold the turn, and return None; or else line up for it, and get a `WAKE` signal when it is free.

        Raises `Fenced` if `run.epoch` is not current.
        """

    async def end_attempt(self, attempt: WriteRow, result: bytes | None) -> None:
        """Mark an attempt as over, and its key as done if it has a result.

        This needs no lease: it comes from an attempt that outlived its timeout or its owner, whose successor waits.
        """

    async def close(self) -> None: ...


async def commit(store: Store, run: RunRow, events: Sequence[EventRow], changes: Sequence[Change]) -> Sequence[int]:
    """`Store.append`, for a caller that just waits for it. Returns the numbers of the events that were refused."""
    future: asyncio.Future[Appended] = asyncio.get_running_loop().create_future()
    store.append(run, events, changes, lambda appended: None if future.done() else future.set_result(appended))
    appended = await future
    if isinstance(appended, CorridorError):
        raise appended
    return appended


def fenced(run: RunRow) -> Fenced:
    return Fenced(f"run {run.id} has another owner now")


def check_feature_version(name: str, found: int, version: int) -> None:
    if found > version:
        advice = "Upgrade Corridor. The store was not changed"
        raise StoreError(f"the store's tables for {name} are from a newer version of Corridor. {advice}", code="newer")


def matching(filters: dict[str, object]) -> tuple[str, list[object]]:
    """A condition made of the clauses whose value is given, and those values."""
    given = {clause: value for clause, value in filters.items() if value is not None}
    return " AND ".join(given) or "TRUE", list(given.values())
