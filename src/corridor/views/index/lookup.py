"""The runs that have every one of some terms: words, a flow, a status, or fields of a context."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple, TypeAlias

from corridor.store.portable import Statement
from corridor.store.protocol import Sql
from corridor.store.sessions import SESSIONS, SessionTable
from corridor.store.tables import FeatureSql
from corridor.views.contexts import RunSet
from corridor.views.index import words

Term: TypeAlias = Statement  # selects the `run` of all that have it, through an index that is in that order

STRETCH = 1000
_MOST_COUNTED = 2000
_MOST_WORDS = 12


class Stretch(NamedTuple):
    """The runs that matched, newest first. The next stretch is below `lowest`, which is 0 after the last."""

    runs: list[int]
    lowest: int


def in_set(runs: RunSet) -> list[Term]:
    return [("SELECT run FROM run_contexts WHERE digest = ?", (digest,)) for digest in runs.digests]


def with_words(tenant: str, text: str, *, withheld_too: bool) -> list[Term]:
    query = f"SELECT run FROM run_words WHERE digest = ?{'' if withheld_too else ' AND withheld = 0'}"
    longest = sorted(dict.fromkeys(words.words_in(text)), key=len, reverse=True)[:_MOST_WORDS]
    return [(query, (words.digest_of(tenant, word),)) for word in longest]


def of_flow(tenant: str, flow: str) -> Term:
    return "SELECT run FROM run_words WHERE digest = ?", (words.digest_of(tenant, words.flow_word(flow)),)


def with_status(tenant: str, status: str) -> Term:
    return "SELECT number AS run FROM runs WHERE tenant = ? AND status = ?", (tenant, status)


async def in_session(sql: Sql, tenant: str, session: str) -> Term:
    await FeatureSql(sql, SESSIONS).prepare()
    query = """SELECT DISTINCT r.number AS run FROM session_calls c CROSS JOIN runs r
        WHERE c.session = ? AND r.tenant = ? AND r.id = c.run_id"""
    return query, (SessionTable(sql, tenant, session).key, tenant)


async def count(sql: Sql, term: Term, most: int = _MOST_COUNTED) -> int:
    [(found,)] = await sql.read(f"SELECT count(*) FROM ({term[0]} LIMIT {most}) found", term[1])
    return int(found)


async def matching_all(sql: Sql, terms: Sequence[Term], before: int) -> AsyncIterator[Stretch]:
    """It goes through the runs of the rarest term, and tests each for the others."""
    sizes = [await count(sql, term) for term in terms]
    rarest, *others = [term for _, term in sorted(zip(sizes, terms, strict=True), key=lambda pair: pair[0])]
    tests = " AND ".join(f"EXISTS (SELECT 1 FROM ({query}) other WHERE other.run = s.run)" for query, _ in others)
    query = f"SELECT s.run, {tests or 'TRUE'} FROM ({rarest[0]}) s WHERE s.run < ? ORDER BY s.run DESC LIMIT {STRETCH}"
    values = [value for _, given in (*others, rarest) for value in given]
    while before:
        rows = await sql.read(query, (*values, before))
        before = rows[-1][0] if len(rows) == STRETCH else 0
        yield Stretch([run for run, has_others in rows if has_others], before)
        await asyncio.sleep(0)
