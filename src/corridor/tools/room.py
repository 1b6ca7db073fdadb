"""A write's room in its caps: reading their totals for the gates, and saying what its intent must reserve."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection, Iterator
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
from corridor.tools.caps import Cap, Claim, label_of
from corridor.tools.decisions import Decision, allow, deny
from corridor.tools.declared import Declared
from corridor.tools.proposed import Proposed
from corridor.values.money import Unit
from corridor.values.packing import Json

_ENTRIES_READ = 2000  # to say when there is room again
_DEPLOY = 3600.0
_CATCH_UP_EVERY = 10.0
_OVERLAP = 60.0  # with what was counted already, for writes that were on their way


class Room:
    """For one pass through a write's gates."""

    def __init__(self, write: Proposed) -> None:
        self.terms: dict[object, str] = {}  # of each cap that has read its total
        self._write = write
        self._execution = write.effect.execution
        self._wanted: list[tuple[Cap, Claim, Decimal, bool]] = []

    async def judge(self, cap: Cap, *, enforced: bool, is_new: bool) -> Decision:
        """A call whose key is taken adds nothing, so no cap stands in the way of its first result."""
        write, execution = self._write, self._execution
        try:
            claim = cap.claim(write.tool, execution.row.tenant, execution.history.context, write.args)
        except InvalidValue as error:
            if error.code != "not_money":
                raise
            return deny(error.reason)
        limit = await cap.limit(write.call({}), claim)
        self._wanted.append((cap, claim, limit, enforced))
        if not is_new:
            return allow()
        self.terms[cap] = cap.terms(limit)
        await self._count_earlier_writes(cap, limit)
        sql, since = execution.store.sql, totals.window_start(execution.clock(), cap.window)
        used = await totals.used(sql, claim.bucket, since)
        is_over = claim.amount and used + claim.amount > limit
        oldest = await totals.oldest(sql, claim.bucket, since, _ENTRIES_READ) if is_over else []
        return cap.judge(claim, limit, used, oldest)

    def reservations(self, approved: Collection[str]) -> list[Reservation]:
        """One for each total. It must fit under the lowest limit that is enforced, and that nobody has lifted."""
        found: dict[str, Reservation] = {}
        for cap, claim, limit, enforced in self._wanted:
            binds = enforced and not (cap.over == "ask" and cap.topic in approved)
            wanted = _reservation(cap, claim, limit, self._execution.clock(), binds=binds)
            other = found.setdefault(claim.bucket, wanted)
            if binds and (not other.binds or limit < Decimal(other.at_most)):
                found[claim.bucket] = wanted
        return [wanted for wanted in found.values() if Decimal(wanted.amount)]

    async def _count_earlier_writes(self, cap: Cap, limit: Decimal) -> None:
        """Those of each tool that shares the cap, which were made by code that did not have it."""
        execution, own = self._execution, self._write.tool
        tenant, counted = execution.row.tenant, execution.peers.caps_counted
        if not _is_due(counted.get((tenant, own.name, cap)), execution.clock()):
            return
        async with execution.peers.catching_up:
            for tool in (*execution.services.tools, own):
                for shared in caps_of(tool):
                    key, now = (tenant, tool.name, shared), execution.clock()
                    if shared.series(tenant) == cap.series(tenant) and _is_due(counted.get(key), now):
                        first, last = counted.get(key, (now, None))
                        await _count_writes_of(execution, tool, shared, limit, last)
                        counted[key] = first, now


def _is_due(counted: tuple[float, float] | None, now: float) -> bool:
    """A process catches up when it starts, and then for as long as older ones may be running beside it."""
    if counted is None:
        return True
    first, last = counted
    return last < first + _DEPLOY and now > last + _CATCH_UP_EVERY


def caps_of(tool: Declared[Any]) -> list[Cap]:
    """Enforced, or in shadow."""
    gates = (*tool.write.gates, *tool.write.shadows) if tool.write else ()
    return [gate.function for gate in gates if isinstance(gate.function, Cap)]


async def _count_writes_of(
    execution: Execution, tool: Declared[Any], cap: Cap, limit: Decimal, last: float | None
) -> None:
    """Those in the window that the cap's totals lack. `last` is when this process last looked."""
    assert tool.write is not None
    sql, tenant = execution.store.sql, execution.row.tenant
    series, names = cap.series(tenant), list(tool.names)
    source = f"{key_of(series, tool.name)}/{key_of(cap.sum, cap.currency_in(tool), *cap.per)}"
    known: str | None = series
    since = totals.window_start(execution.clock(), cap.window)
    first_sent = since - tool.write.idempotent  # an attempt may be sent again for as long as its key is kept
    if last is not None:
        first_sent = max(first_sent, last - _CATCH_UP_EVERY)
    elif (counted := await totals.counted_until(sql, source, series)) is not None:
        first_sent = max(first_sent, counted - _OVERLAP)
    else:
        known = None  # what the series has of this tool may be of other fields, or in another currency's total
        pruned = await totals.entries_of_pruned(sql, tenant, cap.name, series, since)
        execution.journal.change(*_moved(cap, tenant, pruned, limit))
    for number, id in enumerate(await totals.runs_not_counted(sql, tenant, known, first_sent, names)):
        if run := await execution.store.run(tenant, id):
            journal = [event async for event in read_events(execution.store, run)]
            for earlier in _uncounted(cap, tool, names, run, journal, since, limit):
                await totals.correct_entry(
                    sql, earlier.key, earlier.reservation.bucket, Decimal(earlier.reservation.amount)
                )
                execution.journal.change(earlier)
        if number % 200 == 199:
            await execution.journal.commit()
    await execution.journal.commit()
    await totals.add_source(sql, source)


def regardless(write: Proposed) -> list[Reservation]:
    """For an attempt that no gate can stop any more, as an earlier one may have landed."""
    execution, found = write.effect.execution, {}
    for cap in caps_of(write.tool):
        with contextlib.suppress(InvalidValue):
            claim = cap.claim(write.tool, execution.row.tenant, execution.history.context, write.args)
            found[claim.bucket] = _reservation(cap, claim, None, execution.clock(), binds=False)
    return [wanted for wanted in found.values() if Decimal(wanted.amount)]


def _uncounted(
    cap: Cap, tool: Declared[Any], names: list[str], run: RunRow, journal: list[Event], since: float, limit: Decimal
) -> Iterator[CountEarlier]:
    started = events.RUN_STARTED.of(journal[0]) if journal else None
    if started is None:  # it was pruned
        return
    last: dict[str, Event] = {}
    for event in journal:
        if event.type in events.ATTEMPTS and event.name in names:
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
    """For a cap whose window has changed, from the totals that it had."""
    for entry in entries:
        per, (currency, digits, counts) = json.loads(entry.label), json.loads(entry.unit)
        if list(per) == list(cap.per) and counts == (cap.sum is None):
            unit = None if digits is None else Unit(currency, digits)
            claim = cap.claim_on(tenant, per, Decimal(entry.amount), currency, unit)
            yield CountEarlier(tenant, entry.key, entry.run, _earlier(cap, claim, limit, entry.at))


def _earlier(cap: Cap, claim: Claim, limit: Decimal, at: float) -> Reservation:
    """`limit` is that of the call which found it, and is this one's too only if it is the same for all."""
    return _reservation(cap, claim, limit if isinstance(cap.at_most, int) else None, at, binds=False)


def _reservation(cap: Cap, claim: Claim, limit: Decimal | None, at: float, *, binds: bool) -> Reservation:
    unit = json.dumps([claim.currency, claim.unit.digits if claim.unit else None, cap.sum is None])
    label, at_most = json.dumps(label_of(claim)), "" if limit is None else f"{limit:f}"
    amount = f"{claim.amount or Decimal(0):f}"
    return Reservation(claim.bucket, claim.series, cap.name, unit, label, cap.window, at, amount, at_most, binds)
