"""The hash chain. Each link covers the one before, a small envelope, and a salted digest of the payload."""

from __future__ import annotations

import os
import struct
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from itertools import chain, repeat

from corridor.events import RUN_ERASED
from corridor.store.protocol import EventRow, RunRow
from corridor.values.packing import dumps

_SALT = 16
_SALTS = struct.Struct(f"{_SALT}s" * 32)
ERASED = RUN_ERASED  # the last event of a run whose payloads were dropped


def genesis(tenant: str, run_id: str) -> bytes:
    """The chain starts from the run's identity, so a journal moved to another tenant or id does not verify."""
    return sha256(dumps(["corridor", tenant, run_id])).digest()


def link(previous: bytes, seq: int, at: int, type: str, path: str, payload: bytes, salt: bytes = b"") -> EventRow:
    salt = salt or os.urandom(_SALT)
    head = link_hash(previous, seq, at, type, path, sha256(salt + payload).digest())
    return tuple.__new__(EventRow, (seq, at, type, path, salt, payload, None, head))  # skips its Python __new__


def salts() -> Iterator[bytes]:
    """For one journal. Asking the system for each would cost as much as the hashes do."""
    return chain.from_iterable(map(_SALTS.unpack, map(os.urandom, repeat(_SALTS.size))))


def link_hash(previous: bytes, seq: int, at: int, type: str, path: str, digest: bytes) -> bytes:
    return sha256(previous + digest + f"{seq}\n{at}\n{type}\n{path}".encode()).digest()


def digest_of(event: EventRow) -> bytes:
    if event.payload is None:
        return event.digest or b""
    return sha256((event.salt or b"") + event.payload).digest()


def refused_type(type: str) -> str:
    return type.partition(".")[0] + ".refused"


def relink(previous: bytes, events: Sequence[EventRow], refused: Collection[int]) -> list[EventRow]:
    """`events`, chained on from the hash `previous`. Those whose `seq` is in `refused` say so in their type."""
    linked = []
    for event in events:
        type = refused_type(event.type) if event.seq in refused else event.type
        previous = link_hash(previous, event.seq, event.at, type, event.path, digest_of(event))
        linked.append(event._replace(type=type, hash=previous))
    return linked


def first_fault(run: RunRow, events: Sequence[EventRow]) -> str | None:
    """What is wrong with a run's whole chain, or None."""
    head, count = genesis(run.tenant, run.id), 0
    for count, event in enumerate(events, 1):
        seq, at, type, path, salt, payload, _, stored = event
        if seq != count:
            return f"event {count} is missing"
        if payload is None and (events[-1].type != ERASED or event is events[-1]):
            return f"event {seq} ({type}) has lost its content, with no record of an erasure"
        digest = digest_of(event) if payload is None or salt is None else sha256(salt + payload).digest()
        head = link_hash(head, seq, at, type, path, digest)
        if head != stored or (payload is not None and len(salt or b"") != _SALT):  # else text could hide in the salt
            return f"event {seq} ({type}) was changed after it was written"
        if seq == run.seq and head != run.head:
            return f"the events up to {seq} are not those that the run recorded"
    return f"the events after {count} are missing" if count < max(run.seq, 1) else None
