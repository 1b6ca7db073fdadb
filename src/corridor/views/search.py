"""Finding runs. Whole words are looked up in the index; part of one is found by reading runs, which is slow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from corridor.store.portable import slots
from corridor.store.protocol import NEWEST, RunRow, Sql
from corridor.views.contexts import RunSet
from corridor.views.index import lookup
from corridor.views.listings import RUN_COLUMNS, RunFilter, below_newest, newest_runs, read_through

RECENT = 2000
_MOST_STRETCHES = 15


class Found(NamedTuple):
    """More may be found below the number `next`. With `is_recent`, older runs were searched for whole words only."""

    runs: list[RunRow]
    next: int | None
    is_recent: bool = False


async def find_runs(sql: Sql, runs: RunSet, wanted: RunFilter, before: int | None, limit: int) -> Found:
    """Newest first. If the index would have to be read for long, this stops short of `limit`, with a `next`."""
    before = NEWEST if before is None else before
    if not (wanted.needs_index or wanted.session):
        return _page(await newest_runs(sql, runs, wanted, before, limit + 1), limit, 0)
    indexed, lowest = await _look_up(sql, runs, wanted, before, limit + 1)
    if wanted.session:
        return _page(indexed, limit, lowest)
    if wanted.scan:
        floor = 0
    elif wanted.text.strip():
        floor = await below_newest(sql, runs, NEWEST, RECENT)
    else:
        return _page(indexed, limit, lowest)
    read = await read_through(sql, runs, wanted, max(floor, lowest), before, limit + 1)
    both = {run.number: run for run in indexed + read}
    return _page([both[number] for number in sorted(both, reverse=True)], limit, lowest)._replace(is_recent=floor > 0)


def _page(found: list[RunRow], limit: int, lowest: int) -> Found:
    return Found(found[:limit], found[limit - 1].number if found[limit:] else lowest or None)


async def _look_up(sql: Sql, runs: RunSet, wanted: RunFilter, before: int, limit: int) -> tuple[list[RunRow], int]:
    """And the number below which it has not looked, if it stopped for time."""
    terms = lookup.with_words(runs.tenant, wanted.text, withheld_too=wanted.in_reason)
    if wanted.text.strip() and not terms:
        return [], 0
    if wanted.status:
        terms.append(lookup.with_status(runs.tenant, wanted.status))
    if wanted.flow:
        terms.append(lookup.of_flow(runs.tenant, wanted.flow))
    if wanted.session:
        terms.append(await lookup.in_session(sql, runs.tenant, wanted.session))
    numbers: list[int] = []
    lowest, looks = 0, 0
    async for stretch in lookup.matching_all(sql, terms + lookup.in_set(runs), before):
        numbers += stretch.runs
        looks += 1
        if len(numbers) >= limit:
            break
        if looks == _MOST_STRETCHES and not wanted.scan:
            lowest = stretch.lowest
            break
    return await runs_numbered(sql, runs.tenant, numbers[:limit]), lowest


async def runs_numbered(sql: Sql, tenant: str, numbers: Sequence[int]) -> list[RunRow]:
    if not numbers:
        return []
    query = f"SELECT {RUN_COLUMNS} FROM runs r WHERE r.number IN ({slots(numbers)}) ORDER BY r.number DESC"
    return [run for row in await sql.read(query, numbers) if (run := RunRow(*row)).tenant == tenant]
