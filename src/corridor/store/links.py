"""The hash of one link in a run's chain. A store needs it to mend the chain after an event that it has refused."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from hashlib import sha256

from corridor.store.protocol import EventRow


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
