"""Adding to a cap's totals the writes that were made by code which lacked the cap, or had it in another form."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from corridor import events
from corridor.errors import InvalidValue
from corridor.events import Event
from corridor.kernel.execution import Execution
from corridor.store import caps as totals
from corridor.store.portable import key_of
from corridor.store.protocol import CountEarlier, Reservation, RunRow
from corridor.store.reader import read_events
from corridor.tools.caps import Cap, Claim, caps_of, reservation
from corridor.tools.declared import Declared
from corridor.values.money import Unit
from corridor.values.packing import Json

_DEPLOY = 3600.0
_CATCH_UP_EVERY = 10.0
_OVERLAP = 60.0  # with what was counted already, for writes that were on their way


@dataclass(slots=True)
class _Counted:
    """When this process first and last caught up with one tool's writes, for one cap."""

    first: float
    last: float
    unlabelled: dict[float | None, dict[str, list[totals.Entry]]] = field(default_factory=dict)  # by window and bucket


async def count_earlier_writes(
    execution: Execution, own: Declared[Any], cap: Cap, claim: Claim, limit: Decimal
) -> None:
    """Those of each tool that shares the cap, before the total of `claim` is read."""
    tenant, counted = execution.row.tenant, execution.peers.caps_counted
    if _is_due(counted.get((tenant, own.name, cap)), execution.clock()):
        async with execution.peers.catching_up:
            for tool in (*execution.services.tools, own):
                for shared in caps_of(tool):
                    key = tenant, tool.name, shared
                    if shared.series(tenant) == claim.series and _is_due(counted.get(key), execution.clock()):
                        counted[key] = await _catch_up(execution, tool, shared, limit, counted.get(key))
    for window, buckets in counted[tenant, own.name, cap].unlabelled.items():
        bucket = replace(cap, window=window).claim_on(tenant, claim.per, None, claim.currency, claim.unit).bucket
        if entries := buckets.get(bucket):
            execution.journal.change(*(_kept_unlabelled(cap, tenant, claim, entry, limit) for entry in entries))
            await execution.journal.commit()
            buckets.pop(bucket, None)


def _is_due(counted: _Counted | None, now: float) -> bool:
    """A process catches up when it starts, and then for as long as older ones may be running beside it."""
    return counted is None or (counted.last < counted.first + _DEPLOY and now > counted.last + _CATCH_UP_EVERY)


async def _catch_up(
    execution: Execution, tool: Declared[Any], cap: Cap, limit: Decimal, before: _Counted | None
) -> _Counted:
    """Count the writes in the window that the cap's totals lack."""
    assert tool.write is not None
    sql, tenant, now = execution.store.sql, execution.row.tenant, execution.clock()
    series, since = cap.series(tenant), totals.window_start(now, cap.window)
    source = totals.Source(key_of(series, tool.name), key_of(cap.sum, cap.currency_in(tool), *cap.per))
    until = before.last - _CATCH_UP_EVERY if before else await totals.counted_until(sql, source, series, _OVERLAP)
    first_sent = since - tool.write.idempotent  # an attempt may be sent again for as long as its key is kept
    was_away = before is None or now > before.last + _DEPLOY  # long enough for runs to have been pruned or erased
    if was_away:
        pruned = await totals.entries_of_pruned(sql, tenant, cap.name, series, since)
        execution.journal.change(*_moved(cap, tenant, pruned, limit))
    # What the series has of this tool may be of other fields, or in another currency's total.
    afresh = until is None or await totals.changed_at(sql, source) > until - _DEPLOY
    first_sent = first_sent if until is None else max(first_sent, until)
    ids = await totals.runs_not_counted(sql, tenant, None if afresh else series, first_sent, list(tool.names))
    for number, id in enumerate(ids):
        if run := await execution.store.run(tenant, id):
            journal = [event async for event in read_events(execution.store, run)]
            for earlier in _uncounted(cap, tool, run, journal, since, limit):
                if afresh:
                    await totals.correct_entry(sql, earlier.key, earlier.reservation)
                execution.journal.change(earlier)
        if number % 200 == 199:
            await execution.journal.commit()
    await execution.journal.commit()
    if until is None:
        await totals.add_source(sql, source, now)
    if before and not was_away:
        return replace(before, last=now)
    counted = _Counted(before.first if before else now, now)
    for window, bucket, entry in await totals.unlabelled(sql, tenant, cap.name, series, since):
        counted.unlabelled.setdefault(window, {}).setdefault(bucket, []).append(entry)
    return counted


def _uncounted(
    cap: Cap, tool: Declared[Any], run: RunRow, journal: list[Event], since: float, limit: Decimal
) -> Iterator[CountEarlier]:
    started = events.RUN_STARTED.of(journal[0]) if journal else None
    if started is None:  # it was pruned
        return
    last: dict[str, Event] = {}
    for event in journal:
        if event.type in events.ATTEMPTS and event.name in tool.names:
            last[event.data["key"]] = event
        elif event.type in (events.WRITE_MISSED, events.WRITE_FAILED):
            last = {key: attempt for key, attempt in last.items() if attempt.path != event.path}
    for key, attempt in last.items():
        with contextlib.suppress(InvalidValue):  # it lacks what the cap is per, so it is in no total
            claim = cap.claim(tool, run.tenant, started["context"], _with_defaults(tool, attempt.data["args"]))
            if claim.amount and attempt.at > since:
                yield CountEarlier(run.tenant, key, run.number, _earlier(cap, claim, limit, attempt.at))


def _with_defaults(tool: Declared[Any], args: dict[str, Json]) -> dict[str, Json]:
    """Of the arguments that the tool has gained since, such as a currency."""
    with contextlib.suppress(InvalidValue):
        if args.keys() < set(tool.parameters.names):
            return tool.parameters.encode(tool.parameters.decode(args)) | args
    return args


def _moved(cap: Cap, tenant: str, entries: list[totals.Entry], limit: Decimal) -> Iterator[CountEarlier]:
    """From the totals that the cap had with another window, or when it was per more than it is now."""
    for entry in entries:
        per, (currency, digits, counts) = json.loads(entry.label), json.loads(entry.unit)
        if per.keys() >= set(cap.per) and counts == (cap.sum is None):
            unit = None if digits is None else Unit(currency, digits)
            claim = cap.claim_on(tenant, {name: per[name] for name in cap.per}, Decimal(entry.amount), currency, unit)
            yield CountEarlier(tenant, entry.key, entry.run, _earlier(cap, claim, limit, entry.at))


def _kept_unlabelled(cap: Cap, tenant: str, claim: Claim, entry: totals.Entry, limit: Decimal) -> CountEarlier:
    """Its run was erased or lost, so only a call for the same total can tell whose it was."""
    moved = _earlier(cap, replace(claim, amount=Decimal(entry.amount)), limit, entry.at)
    return CountEarlier(tenant, entry.key, entry.run, moved._replace(label=None))


def _earlier(cap: Cap, claim: Claim, limit: Decimal, at: float) -> Reservation:
    """`limit` is that of the call which found it, and is this one's too only if it is the same for all."""
    return reservation(cap, claim, limit if isinstance(cap.at_most, int) else None, at, binds=False)
