"""The audit trail as a JSON Lines file, which can be checked with no store.

After a header come the runs, each a `run` line and then its events, and last a seal over every run's head.
"""

from __future__ import annotations

import base64
import hmac
import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from corridor.app import App
from corridor.errors import UsageError
from corridor.records.files import new_file
from corridor.records.retention import every_run
from corridor.runtime.results import Verification, check_chain
from corridor.store.chain import genesis
from corridor.store.protocol import EventRow, RunRow

FORMAT = 1
_SALT_BYTES = 16
RunKey = tuple[str, str]  # tenant and id


async def export(
    app: App, to: str | Path, *, tenant: str | None = None, run: str | None = None, key: str | bytes | None = None
) -> int:
    """Write one run, a tenant's or by default all, and return how many. `key` makes the seal unforgeable."""
    store, seal = app.runtime.store, sha256()
    only = None if run is None else await app.runtime.find(run, tenant)
    with new_file(Path(to)) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        print(json.dumps({"corridor_export": FORMAT}), file=file)
        rows = [only] if only else [row async for row in every_run(app, tenant)][::-1]
        for row in rows:
            events = await store.events(row.number)
            print(json.dumps(_anchor(row)), file=file)
            file.writelines(json.dumps(_line(event)) + "\n" for event in events)
            seal.update(_end_of(row, events))
        print(json.dumps(_footer(seal.digest(), key, len(rows))), file=file)
    return len(rows)


def verify_export(
    path: str | Path, *, key: str | bytes | None = None, heads: Mapping[RunKey, str] | None = None
) -> dict[RunKey, Verification]:
    """Check every chain in an export. A fault of the file as a whole comes under the key `("", "")`.

    Every run in `heads` must be there: anyone can make a seal that has no key, and so hide that a run was removed.
    """
    found: dict[RunKey, Verification] = {}
    seal, heads = sha256(), heads or {}
    footer: dict[str, Any] = {}
    problem = None
    try:
        for row, events in _runs_in(Path(path), footer):
            if (row.tenant, row.id) in found:  # or a true copy would vouch for a forged one before it
                raise _Damaged(f"run {row.id!r} of tenant {row.tenant!r} is in the file twice")
            found[row.tenant, row.id] = check_chain(row, events, heads.get((row.tenant, row.id)), key)
            seal.update(_end_of(row, events))
    except _Damaged as damage:
        problem = str(damage)
    if footer.get("keyed") and key is None:
        raise UsageError(f"{path} was sealed with a key: give the same one, in CORRIDOR_VERIFY_KEY")
    if problem is None and not footer:
        problem = "the file is cut short: its seal is missing"
    elif problem is None and not _is_spelled_as(footer, _footer(seal.digest(), key, len(found))):
        problem = "the seal does not fit: runs or their last events were added or removed, or the key differs"
    for missing in sorted(heads.keys() - found.keys()):
        found[missing] = Verification(False, "it has a head, but is not in this export", 0, "")
    if problem:
        found["", ""] = Verification(False, problem, 0, "")
    return found


class _Damaged(Exception):
    pass


def _end_of(row: RunRow, events: list[EventRow]) -> bytes:
    return genesis(row.tenant, row.id) + (events[-1].hash if events else bytes(32))


def _footer(digest: bytes, key: str | bytes | None, runs: int) -> dict[str, Any]:
    if key is not None:
        digest = hmac.digest(key.encode() if isinstance(key, str) else key, digest, "sha256")
    return {"seal": digest.hex(), "keyed": key is not None, "runs": runs}


def _line(event: EventRow) -> dict[str, Any]:
    line = {"seq": event.seq, "at": event.at, "type": event.type, "path": event.path, "hash": event.hash.hex()}
    if event.payload is None:
        return line | {"digest": (event.digest or b"").hex()}
    line["salt"] = (event.salt or b"").hex()
    try:
        # As a string, because the hash covers its exact bytes.
        return line | {"payload": event.payload.decode()}
    except UnicodeDecodeError:
        return line | {"payload_base64": base64.b64encode(event.payload).decode()}


def _event(line: dict[str, Any]) -> EventRow:
    salt = payload = digest = None
    if "digest" in line:
        digest = bytes.fromhex(line["digest"])
    else:
        payload = line["payload"].encode() if "payload" in line else base64.b64decode(line["payload_base64"])
        if len(salt := bytes.fromhex(line["salt"])) != _SALT_BYTES:
            raise ValueError  # the two are hashed end to end, so a longer salt could swallow the payload
    type, path = line["type"].encode().decode(), line["path"].encode().decode()  # only such text can be hashed
    event = EventRow(int(line["seq"]), int(line["at"]), type, path, salt, payload, digest, bytes.fromhex(line["hash"]))
    if not _is_spelled_as(line, _line(event)):
        raise ValueError
    return event


def _anchor(row: RunRow) -> dict[str, Any]:
    return {"run": {"tenant": row.tenant, "id": row.id, "seq": row.seq, "head": bytes(row.head).hex()}}


def _run(line: dict[str, Any]) -> RunRow:
    run = line["run"]
    row = RunRow(str(run["tenant"]), str(run["id"]), "", 0, 0, seq=int(run["seq"]), head=bytes.fromhex(run["head"]))
    if row.seq < 1 or not _is_spelled_as(line, _anchor(row)):  # below 1, no event would vouch for its head
        raise ValueError
    return row


def _is_spelled_as(line: object, written: dict[str, Any]) -> bool:
    """Not `==`, for which 1, 1.0 and true are alike. A field or a spelling that no hash covers could say anything."""
    return json.dumps(line, sort_keys=True) == json.dumps(written, sort_keys=True)


def _runs_in(path: Path, footer: dict[str, Any]) -> Iterator[tuple[RunRow, list[EventRow]]]:
    row: RunRow | None = None
    events: list[EventRow] = []
    for number, text in _lines_after_header(path):
        try:
            line = json.loads(text, object_pairs_hook=_each_once)
            if footer:
                raise ValueError
            if row and ("run" in line or "seal" in line):
                yield row, events
            if "seal" in line:
                footer.update(line)
            elif "run" in line:
                row, events = _run(line), []
            elif row is None:
                raise ValueError
            else:
                events.append(_event(line))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
            raise _Damaged(f"line {number} is not as export wrote it") from None


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError  # only the last would be checked, and a reader may see the first
    return fields


def _lines_after_header(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = ((number, text) for number, text in enumerate(file, 1) if text.strip())
            _check_header(path, next(lines, (1, ""))[1])
            yield from lines
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text: give the file as `corridor export` wrote it") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}. Give a file that `corridor export` wrote") from None


def _check_header(path: Path, text: str) -> None:
    try:
        header = json.loads(text, object_pairs_hook=_each_once)
        version = header["corridor_export"]
    except (ValueError, LookupError, TypeError, RecursionError):
        header = version = None
    if type(version) is int and version > FORMAT:
        raise UsageError(f"{path} has export format {version}, from a newer version of Corridor: upgrade")
    if type(version) is not int or header != {"corridor_export": FORMAT}:
        raise UsageError(f"{path} does not start as an export does: give a file that `corridor export` wrote")
