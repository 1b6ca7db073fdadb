"""The forms that business keys have had in a store. A key is a hash, so only its form lets a renamed tool find it."""

from __future__ import annotations

import asyncio
import itertools
from collections import defaultdict
from hashlib import sha256

from corridor.events import WRITE_INTENT, WRITE_STARTED, name_in
from corridor.kernel.execution import Execution
from corridor.store.keys import UNLISTED, KeyForm, Pointer, add_key_forms, add_pointers, key_forms, standing_keys
from corridor.store.migrating import Progress
from corridor.store.portable import as_bytes
from corridor.store.protocol import RunRow, Store
from corridor.store.retention import data_of
from corridor.values.canonical import canonical
from corridor.values.packing import Json, dumps, loads

MAX_FIELDS_TRIED = 5
_PAGE = 200  # runs
_WRITES = f"""SELECT position, type, path, CASE type WHEN '{WRITE_INTENT}' THEN payload END FROM events
    WHERE position > ? AND position < ? AND type IN ('{WRITE_STARTED}', '{WRITE_INTENT}') ORDER BY position"""


def business_key(tenant: str, form: KeyForm, args: Json) -> str:
    """Stored keys are these hashes, so this can never change."""
    values = {name: canonical(args.get(name)) for name in form.fields}
    return sha256(dumps([tenant, form.tool, values], sort=True)).hexdigest()[:32]


async def forms_in_store(execution: Execution, own: KeyForm | None) -> set[KeyForm]:
    """They include `own`, which is listed before its first use, so that other code that is running sees it."""
    sql = execution.store.sql
    if own:
        execution.services.key_forms.add(own)
    forms = await key_forms(sql)
    if UNLISTED not in forms and (own is None or own in forms):
        return forms
    async with execution.peers.catching_up:
        forms = await key_forms(sql)
        if UNLISTED in forms:
            await add_key_forms(sql, await forms_in_journals(execution.store), complete=True)
            forms = await key_forms(sql)
        if own and own not in forms:
            await _list_unkeyed(execution, own)
            await add_key_forms(sql, {own})
        return await key_forms(sql)


async def _list_unkeyed(execution: Execution, form: KeyForm) -> None:
    """The tool may have had no key until now. A call with the values of a write from that time may repeat it."""
    store, found = execution.store, []
    names = execution.services.names_of(form.tool)
    for (tenant, id), rows in itertools.groupby(await standing_keys(store.sql, names), lambda row: row[:2]):
        run, standing = await store.run(tenant, id), {key for _, _, key in rows}
        for name, intent in await data_of(store.sql, run, WRITE_INTENT) if run else ():
            if name in names and intent.get("key") in standing and not intent.get("fields"):
                found.append(Pointer(tenant, business_key(tenant, form, intent["args"]), id, intent["key"]))
        await asyncio.sleep(0)
    await add_pointers(store.sql, found)


async def forms_in_journals(store: Store) -> set[KeyForm]:
    """Format 1 did not list them. They are worked out once, by finding which of an intent's arguments give its key."""
    forms: set[KeyForm] = set()
    before = None
    [(runs,)] = await store.sql.read("SELECT count(*) FROM runs")
    progress = Progress(runs, runs, "runs' business keys read")
    while page := await store.runs(None, status=None, flow=None, before=before, limit=_PAGE):
        before = page[-1].number
        writes = defaultdict(list)
        for position, type, path, payload in await store.sql.read(_WRITES, (before << 32, (page[0].number + 1) << 32)):
            writes[position >> 32].append((position % 2**32, type, path, payload))
        for run in page:
            _learn(run, writes[run.number], forms)
        progress.add(len(page))
        await asyncio.sleep(0)
    return forms


def _learn(run: RunRow, events: list[tuple[int, str, str, bytes | str | None]], forms: set[KeyForm]) -> None:
    started = {}
    for seq, type, path, payload in events:
        if type == WRITE_STARTED:
            started[path] = seq
            continue
        tool = name_in(path)
        if payload is None:
            forms.add(KeyForm(tool, ()))  # it was pruned, and only its name is left
            continue
        intent = loads(as_bytes(payload))
        keyless = [run.tenant, tool, run.id, run.created_at, path, started.get(path)]
        if "fields" in intent or intent["key"] == sha256(dumps(keyless)).hexdigest()[:32]:
            continue
        names = sorted(intent["args"])
        choices = (fields for n in range(1, MAX_FIELDS_TRIED + 1) for fields in itertools.combinations(names, n))
        for form in itertools.chain(list(forms), (KeyForm(tool, fields) for fields in choices)):
            if form.tool == tool and business_key(run.tenant, form, intent["args"]) == intent["key"]:
                forms.add(form)
                break
