"""The write keys that the replaced store has, and its backup lacks. They stay taken, so that nothing repeats."""

from __future__ import annotations

import json
from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from corridor.events import SAGA_STARTED
from corridor.records.carrying.replaced import Replaced, has_table
from corridor.records.key_index import KeyRow, every_key
from corridor.store import keys, retention
from corridor.store.protocol import LOST_RUN, CountEarlier, Reservation, RunRow, Store
from corridor.store.reader import first_event
from corridor.store.sqlite_file import SqliteFile
from corridor.store.sqlite_writes import count_earlier
from corridor.tools.keys import context_digest
from corridor.tools.lost_writes import LIST, key_of_list
from corridor.values.packing import dumps, loads

_RESERVATIONS = """SELECT bucket, series, name, unit, NULL, seconds, at, amount, at_most, FALSE
    FROM cap_entries JOIN cap_totals USING (bucket) WHERE key = ?"""


class LostWrite(NamedTuple):
    """A write that the replaced store knows of and the backup does not. A `pending` one may have happened.

    An `undone` one is not `carried` if the backup has it as still standing, or if its run will come to it again.
    """

    tenant: str
    run: str
    key: str
    state: str
    carried: bool


async def carry_keys(old: Replaced, new: Store, cancelled: Collection[int]) -> list[LostWrite]:
    """No erasure could find a lost run, so its keys are left as an erasure would leave them, with no result."""
    lost, has_format_2 = [], await has_table(old.sql, "key_forms")
    pointers: list[keys.Pointer] = []
    if has_format_2:
        await keys.add_key_forms(new.sql, await keys.key_forms(old.sql) - {keys.UNLISTED})
    async for row in every_key(old.sql, None):
        if row.key.startswith(keys.POINTER):
            pointers.append(keys.Pointer(row.tenant, row.key.removeprefix(keys.POINTER), LOST_RUN, row.attempt))
        if row.state == "free" or row.key.startswith(LIST):
            continue
        here = await new.write(row.tenant, row.key)
        is_unknown = here is None or here.state == "free"
        if not (is_unknown or (here and row.state == "undone" != here.state)):
            continue
        run = await new.run(row.tenant, row.run_id)
        heir = run if run and await _will_clear_it(old, new, run, cancelled) else None
        carried = is_unknown and not (heir and row.state == "undone")
        if carried:
            await _carry_key(old, new, row, heir)
        if carried and has_format_2:
            await _carry_amounts(old, new, row)
        lost.append(LostWrite(row.tenant, row.run_id, row.key, row.state, carried))
    await keys.add_pointers(new.sql, pointers)
    lost.sort()
    for (tenant, run_id), writes in groupby((write for write in lost if write.carried), key=lambda write: write[:2]):
        await _list_keys(new, tenant, run_id, [write.key for write in writes])
    return lost


async def _will_clear_it(old: Replaced, new: Store, run: RunRow, cancelled: Collection[int]) -> bool:
    """Whether the run will come to its lost writes again."""
    if run.status in ("done", "cancelled") or run.reason == retention.REASON:
        return False
    if run.number in cancelled:
        return bool(await retention.data_of(new.sql, run, SAGA_STARTED))
    return await old.run_like(run) is not None


async def _carry_key(old: Replaced, new: Store, row: KeyRow, heir: RunRow | None) -> None:
    """The `heir` needs the result, so its key is left pending, under its context, for it to settle as its own."""
    which = row.tenant, row.key
    started = await first_event(new, heir) if heir else None
    context = context_digest(row.tenant, started.data["context"]) if started else ""
    [attempt] = await old.sql.read("SELECT attempt, process, deadline FROM writes WHERE tenant = ? AND key = ?", which)
    state = "pending" if heir else row.state if row.state in ("pending", "undone") else "done"
    digest = row.digest if heir or (state == "pending" and row.result is None) else ""
    insert = """INSERT INTO writes (tenant, key, version, state, run_id, digest, attempt, process, deadline, over,
                context) VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?, 1, ?)"""
    await new.sql.transact(
        ("DELETE FROM writes WHERE tenant = ? AND key = ?", which),
        (insert, (*which, state, LOST_RUN, digest, *attempt, context)),
    )


async def _list_keys(new: Store, tenant: str, run_id: str, keys: list[str]) -> None:
    listed = await new.write(tenant, key_of_list(run_id))
    result = dumps([*loads(listed.result), *keys] if listed and listed.result else keys)
    upsert = """INSERT INTO writes (tenant, key, version, state, run_id, digest, attempt, process, deadline, over,
                result) VALUES (?, ?, 1, 'done', ?, '', '', '', 0, 1, ?)
                ON CONFLICT (tenant, key) DO UPDATE SET result = excluded.result"""
    await new.sql.transact((upsert, (tenant, key_of_list(run_id), LOST_RUN, result)))


async def _carry_amounts(old: Replaced, new: Store, row: KeyRow) -> None:
    for reservation in map(Reservation._make, await old.sql.read(_RESERVATIONS, (row.key,))):
        await _count(new, CountEarlier(row.tenant, row.key, 0, reservation))


async def _count(new: Store, change: CountEarlier) -> None:
    """As in an append, but for no run."""
    if isinstance(new.sql, SqliteFile):
        await new.sql.write(lambda db: count_earlier(db, change))
    else:
        encoded = json.dumps(change._asdict() | {"reservation": change.reservation._asdict()})
        await new.sql.transact(("SELECT count_earlier(CAST(? AS jsonb))", (encoded,)))
