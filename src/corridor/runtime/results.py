"""What callers get back about runs: results, listings, events and verification."""

from __future__ import annotations

import hmac
import json
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeAlias, TypeVar, cast, get_args

from corridor.errors import Report, UsageError
from corridor.kernel.budget import Usage
from corridor.kernel.failures import decode_report
from corridor.runtime.ownership import Ending
from corridor.store.chain import first_fault
from corridor.store.protocol import EventRow, RunRow, Store
from corridor.values.codec import Codec
from corridor.values.packing import unpack

Out = TypeVar("Out")
Status: TypeAlias = Literal["done", "waiting", "gave_up", "failed", "cancelled", "blocked", "running"]


@dataclass(frozen=True, slots=True)
class Result(Generic[Out]):
    """How a run stands. `output` is None unless it is done; `reason` says why it is not, or gives a caveat.

    Only `app.result`, which does not wait, can give the status "running".
    """

    id: str
    status: Status
    output: Out
    reason: str
    usage: Usage
    report: Report


def result_from(ending: Ending, codec: Codec[Any] | None) -> Result[Any]:
    data, output = ending.data, None
    if "output" in data:
        output = codec.decode(data["output"], f"the output of run {ending.id}") if codec else unpack(data["output"])
    report = decode_report(data["report"]) if "report" in data else Report()
    return Result(ending.id, cast(Status, ending.status), output, data["reason"], Usage(**data["usage"]), report)


@dataclass(frozen=True, slots=True)
class RunInfo:
    """A line of `app.runs`. Pass the last `number` as `before=` to get the next page."""

    id: str
    tenant: str
    flow: str
    status: Status
    reason: str
    usage: Usage
    created_at: float
    updated_at: float
    parent: str | None
    number: int


def info_from(row: RunRow) -> RunInfo:
    status, usage = cast(Status, row.status), Usage(**json.loads(row.usage))
    reason = "" if status == "running" else row.reason
    return RunInfo(
        row.id, row.tenant, row.flow, status, reason, usage, row.created_at, row.updated_at, row.parent, row.number
    )


@dataclass(frozen=True, slots=True)
class Verification:
    """The outcome of checking a run's chain. Keep `head` outside the store: it exposes a chain that was rebuilt."""

    ok: bool
    problem: str | None
    events: int
    head: str


async def verify(store: Store, row: RunRow, head: str | None, key: str | bytes | None) -> Verification:
    return check_chain(row, await store.events(row.number), head, key)


def check_chain(row: RunRow, events: list[EventRow], head: str | None, key: str | bytes | None) -> Verification:
    problem = first_fault(row, events)

    def head_at(seq: int) -> str:
        digest = events[seq - 1].hash
        if key is not None:
            digest = hmac.digest(key.encode() if isinstance(key, str) else key, digest, "sha256")
        return f"{seq}:{digest.hex()}"

    if head is not None and problem is None:
        seq = head.partition(":")[0]
        if not seq.isdecimal() or not head.isascii() or len(seq) > 12:
            raise UsageError(f"{head!r} is not a head: give the whole of one that verify returned, such as '12:9f3c…'")
        if not 1 <= int(seq) <= len(events) or not hmac.compare_digest(head_at(int(seq)), head):
            problem = f"the chain up to event {seq} is not the one that this head was taken from, or the key differs"
    return Verification(problem is None, problem, len(events), head_at(len(events)) if events else "")


def check_status(status: str | None) -> None:
    if status not in (None, *get_args(Status)):
        raise UsageError(f"there is no status {status!r}. Choose from: {', '.join(get_args(Status))}")
