"""Entities: which runs belong to each, and each conversation's queue, turns and summaries.

A run may end without running any more of its code, as when it is cancelled while it waits. So the database itself
drops an ended run's tickets and wakes the next in line, in the transaction that ends the run.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from corridor.events import QUEUE_WOKEN
from corridor.store.portable import Statement, in_dialect, key_of, lock, slots, to_bytes, to_text
from corridor.store.protocol import ENDED, RunRow, Sql

_TABLES = (
    """CREATE TABLE entity_runs (
        run BIGINT NOT NULL, tenant TEXT NOT NULL, entity TEXT NOT NULL, PRIMARY KEY (run, entity))""",
    "CREATE INDEX entity_runs_by_entity ON entity_runs (tenant, entity)",
    """CREATE TABLE entity_tickets (
        number <serial>, thread TEXT NOT NULL, run BIGINT NOT NULL, scope TEXT NOT NULL, path TEXT NOT NULL,
        place BIGINT NOT NULL, held INTEGER NOT NULL, UNIQUE (run, scope))""",
    "CREATE INDEX entity_tickets_in_line ON entity_tickets (thread, held DESC, place, number)",
    """CREATE TABLE entity_turns (
        number <serial>, thread TEXT NOT NULL, tenant TEXT NOT NULL, entity TEXT NOT NULL, name TEXT NOT NULL,
        run BIGINT NOT NULL, run_id TEXT NOT NULL, scope TEXT NOT NULL, at DOUBLE PRECISION NOT NULL,
        state TEXT NOT NULL, tokens BIGINT NOT NULL, messages <bytes> NOT NULL, UNIQUE (run, scope))""",
    "CREATE INDEX entity_turns_in_order ON entity_turns (thread, number, tokens, state)",
    "CREATE INDEX entity_turns_by_entity ON entity_turns (tenant, entity)",
    """CREATE TABLE entity_summaries (
        thread TEXT NOT NULL, through BIGINT NOT NULL, text <bytes> NOT NULL, PRIMARY KEY (thread, through))""",
)
_FIRST = "SELECT number FROM entity_tickets WHERE thread = {} ORDER BY held DESC, place, number LIMIT 1"
_NEXT = f"""FROM entity_tickets WHERE held = 0 AND number = ({_FIRST.format("OLD.thread")})
    AND EXISTS (SELECT 1 FROM runs r WHERE r.number = entity_tickets.run AND r.status NOT IN {ENDED})"""
_SQLITE = (
    f"""CREATE TRIGGER entity_run_ended AFTER UPDATE OF status ON runs WHEN NEW.status IN {ENDED} BEGIN
        DELETE FROM entity_tickets WHERE run = NEW.number; END""",
    f"""CREATE TRIGGER entity_ticket_gone AFTER DELETE ON entity_tickets BEGIN
        INSERT INTO inbox (run, type, path, payload) SELECT run, '{QUEUE_WOKEN}', path, '{{}}' {_NEXT};
        UPDATE runs SET wake_at = updated_at WHERE number = (SELECT run {_NEXT}); END""",
)
_POSTGRES = (
    """CREATE FUNCTION entity_run_ended() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        DELETE FROM entity_tickets WHERE run = NEW.number; RETURN NULL; END $$""",
    f"""CREATE TRIGGER entity_run_ended AFTER UPDATE OF status ON runs FOR EACH ROW
        WHEN (NEW.status IN {ENDED}) EXECUTE FUNCTION entity_run_ended()""",
    f"""CREATE FUNCTION entity_ticket_gone() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_advisory_xact_lock(hashtextextended(OLD.thread, 0));
        UPDATE runs SET wake_at = updated_at WHERE number = (SELECT run {_NEXT});
        INSERT INTO inbox (run, type, path, payload) SELECT run, '{QUEUE_WOKEN}', path, '{{}}' {_NEXT};
        RETURN NULL; END $$""",
    """CREATE TRIGGER entity_ticket_gone AFTER DELETE ON entity_tickets FOR EACH ROW
        EXECUTE FUNCTION entity_ticket_gone()""",
)
SCHEMA = {
    "sqlite": (*in_dialect("sqlite", _TABLES), *_SQLITE),
    "postgres": (*in_dialect("postgres", _TABLES), *_POSTGRES),
}
_COLUMNS_2 = (
    "ALTER TABLE entity_turns ADD removals BIGINT NOT NULL DEFAULT 0",
    "ALTER TABLE entity_turns ADD agent TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE entity_turns ADD calls <bytes>",
    "CREATE INDEX entity_turns_with_calls ON entity_turns (thread, number) WHERE calls IS NOT NULL",
    "ALTER TABLE entity_summaries ADD removals BIGINT NOT NULL DEFAULT 0",
)
FORMAT_2 = {"sqlite": in_dialect("sqlite", _COLUMNS_2), "postgres": in_dialect("postgres", _COLUMNS_2)}


@dataclass(frozen=True, slots=True)
class Thread:
    """One conversation with one entity."""

    tenant: str
    name: str
    entity: str

    @property
    def key(self) -> str:
        return key_of(self.tenant, self.name, self.entity)


class Ticket(NamedTuple):
    """A turn's place in line. `scope` is the turn's path in its run, and `path` is where it waits."""

    run: int
    scope: str
    path: str


class TurnRow(NamedTuple):
    number: int
    name: str
    run: int
    run_id: str
    scope: str
    at: float
    state: str  # open, answered, or unanswered (its run ended first)
    tokens: int
    messages: bytes
    removals: int = 0  # the last removal of a fact before it began: see `corridor.memory.tables.removals`
    agent: str = ""  # the member of a team that answered
    calls: bytes | None = None  # what later turns' gates see of it


class TurnSize(NamedTuple):
    number: int
    tokens: int
    state: str


class Summary(NamedTuple):
    """What stands for the turns numbered up to `through`. With no text, they were just dropped."""

    through: int = 0
    text: str = ""
    removals: int = 0


_TURN = f"SELECT {', '.join(TurnRow._fields)} FROM entity_turns"


def link(run: int, tenant: str, entity: str) -> Statement:
    return "INSERT INTO entity_runs VALUES (?, ?, ?) ON CONFLICT DO NOTHING", (run, tenant, entity)


async def ensure_linked(sql: Sql, run: RunRow, entity: str) -> None:
    if not await sql.read("SELECT 1 FROM entity_runs WHERE run = ? AND entity = ?", (run.number, entity)):
        await sql.transact(link(run.number, run.tenant, entity))


async def runs_of(sql: Sql, tenant: str, entity: str) -> list[str]:
    """The ids of an entity's runs and of their forks, oldest first."""
    rows = await sql.read(
        """WITH RECURSIVE found (number, id) AS (
               SELECT number, id FROM runs JOIN entity_runs e ON e.run = number WHERE e.tenant = ? AND e.entity = ?
               UNION SELECT f.number, f.id FROM runs f JOIN found ON f.parent = found.id WHERE f.tenant = ?)
           SELECT id FROM found ORDER BY number""",
        (tenant, entity, tenant),
    )
    return [id for (id,) in rows]


async def linked_to(sql: Sql, tenant: str, entity: str) -> set[int]:
    rows = await sql.read("SELECT run FROM entity_runs WHERE tenant = ? AND entity = ?", (tenant, entity))
    return {run for (run,) in rows}


async def entities_of(sql: Sql, tenant: str, after: str, limit: int) -> list[str]:
    query = "SELECT DISTINCT entity FROM entity_runs WHERE tenant = ? AND entity > ? ORDER BY entity LIMIT ?"
    return [entity for (entity,) in await sql.read(query, (tenant, after, limit))]


# The queue


async def line_up(sql: Sql, thread: Thread, ticket: Ticket) -> None:
    """A run that is one turn lines up by when it was started; a turn within a longer run, by when it was reached."""
    place = "(SELECT max(number) FROM runs)" if ticket.scope else "number"
    await sql.transact(
        lock(sql, thread.key),
        link(ticket.run, thread.tenant, thread.entity),
        (
            f"""INSERT INTO entity_tickets (thread, run, scope, path, place, held)
                SELECT ?, number, ?, ?, {place}, 0 FROM runs WHERE number = ? AND status NOT IN {ENDED}
                AND NOT EXISTS (SELECT 1 FROM entity_turns WHERE run = ? AND scope = ? AND state = 'answered')
                ON CONFLICT DO NOTHING""",
            (thread.key, ticket.scope, ticket.path, ticket.run, ticket.run, ticket.scope),
        ),
    )


async def not_lined_up(sql: Sql, run: RunRow) -> list[int]:
    """Runs of the same flow that were started earlier, and have not yet said whose they are."""
    rows = await sql.read(
        """SELECT number FROM runs WHERE tenant = ? AND status = 'running' AND number < ? AND flow = ?
           AND parent IS NULL AND NOT EXISTS (SELECT 1 FROM entity_runs WHERE run = runs.number)""",
        (run.tenant, run.number, run.flow),
    )
    return [number for (number,) in rows]


async def take(sql: Sql, thread: Thread, ticket: Ticket) -> Ticket | None:
    """Take the thread if `ticket` is first in line. Otherwise, returns the one that is."""
    first = _FIRST.format("?")
    *_, found = await sql.transact(
        lock(sql, thread.key),
        # Lining a run up can race with its end, which then finds no ticket to drop.
        (
            f"""DELETE FROM entity_tickets WHERE number = ({first}) AND NOT EXISTS (
                SELECT 1 FROM runs WHERE runs.number = entity_tickets.run AND status NOT IN {ENDED})""",
            (thread.key,),
        ),
        (
            f"UPDATE entity_tickets SET held = 1 WHERE run = ? AND scope = ? AND number = ({first})",
            (ticket.run, ticket.scope, thread.key),
        ),
        (f"SELECT run, scope, path FROM entity_tickets WHERE number = ({first})", (thread.key,)),
    )
    ahead = Ticket(*found[0]) if found else ticket
    return None if ahead[:2] == ticket[:2] else ahead


async def id_of(sql: Sql, run: int) -> str:
    rows = await sql.read("SELECT id FROM runs WHERE number = ?", (run,))
    return str(rows[0][0]) if rows else ""


async def leave(sql: Sql, thread: Thread, run: int, scope: str) -> None:
    await sql.transact(lock(sql, thread.key), _leave(run, scope))


def _leave(run: int, scope: str) -> Statement:
    return "DELETE FROM entity_tickets WHERE run = ? AND scope = ?", (run, scope)


# The history


async def put_turn(sql: Sql, thread: Thread, turn: TurnRow) -> None:
    """Store a turn as the thread's latest, unless it is answered already. Its answer lets the next one go."""
    await sql.transact(
        lock(sql, thread.key),
        ("DELETE FROM entity_turns WHERE run = ? AND scope = ? AND state <> 'answered'", (turn.run, turn.scope)),
        (
            f"""INSERT INTO entity_turns (thread, tenant, entity, {", ".join(TurnRow._fields[1:])})
                VALUES (?, ?, ?, {slots(turn[1:])}) ON CONFLICT DO NOTHING""",
            (thread.key, thread.tenant, thread.entity, *turn[1:]),
        ),
        *([_leave(turn.run, turn.scope)] if turn.state == "answered" else []),
    )


async def close_turn(sql: Sql, number: int, tokens: int, messages: bytes, calls: bytes | None) -> None:
    query = """UPDATE entity_turns SET state = 'unanswered', tokens = ?, messages = ?, calls = ?
               WHERE number = ? AND state = 'open'"""
    await sql.transact((query, (tokens, messages, calls, number)))


async def reopen_turn(sql: Sql, number: int) -> None:
    await sql.transact(("UPDATE entity_turns SET state = 'open' WHERE number = ? AND state = 'unanswered'", (number,)))


async def last_agent(sql: Sql, thread: Thread, before: int) -> str:
    rows = await sql.read(
        """SELECT agent FROM entity_turns WHERE thread = ? AND number < ? AND state = 'answered'
           ORDER BY number DESC LIMIT 1""",
        (thread.key, before),
    )
    return str(rows[0][0]) if rows else ""


async def calls(sql: Sql, thread: Thread, before: int) -> list[bytes]:
    """Those of each turn that made any, oldest first."""
    query = "SELECT calls FROM entity_turns WHERE thread = ? AND number < ? AND calls IS NOT NULL ORDER BY number"
    return [bytes(calls) for (calls,) in await sql.read(query, (thread.key, before))]


async def removals_before(sql: Sql, run_id: str, tenant: str, entity: str) -> int:
    """The last removal of a fact before a run's first turn began."""
    query = "SELECT min(removals) FROM entity_turns WHERE tenant = ? AND entity = ? AND run_id = ?"
    [(number,)] = await sql.read(query, (tenant, entity, run_id))
    return int(number or 0)


async def turn_of(sql: Sql, run: int, scope: str) -> TurnRow | None:
    rows = await sql.read(f"{_TURN} WHERE run = ? AND scope = ?", (run, scope))
    return TurnRow(*rows[0]) if rows else None


async def turns(sql: Sql, thread: Thread, after: int, through: int) -> list[TurnRow]:
    query = f"{_TURN} WHERE thread = ? AND number > ? AND number <= ? ORDER BY number"
    return [TurnRow(*row) for row in await sql.read(query, (thread.key, after, through))]


async def turns_of(sql: Sql, tenant: str, entity: str, before: int, limit: int) -> list[TurnRow]:
    query = f"{_TURN} WHERE tenant = ? AND entity = ? AND number < ? ORDER BY number DESC LIMIT ?"
    return [TurnRow(*row) for row in await sql.read(query, (tenant, entity, before, limit))]


async def sizes(sql: Sql, thread: Thread, after: int, before: int) -> list[TurnSize]:
    """Newest first."""
    rows = await sql.read(
        """SELECT number, tokens, state FROM entity_turns WHERE thread = ? AND number > ? AND number < ?
           ORDER BY number DESC""",
        (thread.key, after, before),
    )
    return [TurnSize(*row) for row in rows]


async def summary(sql: Sql, thread: Thread, before: int) -> Summary:
    rows = await sql.read(
        """SELECT through, text, removals FROM entity_summaries WHERE thread = ? AND through < ?
           ORDER BY through DESC LIMIT 1""",
        (thread.key, before),
    )
    return Summary(rows[0][0], to_text(rows[0][1]), rows[0][2]) if rows else Summary()


async def put_summary(sql: Sql, thread: Thread, new: Summary) -> None:
    """Only while its last turn exists: a summary must not bring back what was erased while it was being written."""
    query = """INSERT INTO entity_summaries SELECT thread, number, ?, ? FROM entity_turns
               WHERE number = ? AND thread = ? ON CONFLICT DO NOTHING"""
    await sql.transact((query, (to_bytes(new.text), new.removals, new.through, thread.key)))


def erasure(where: str, values: tuple[str | int, ...]) -> list[Statement]:
    """Delete the turns that match, with every summary that could have drawn on one of them."""
    return [
        (
            f"""DELETE FROM entity_summaries WHERE thread IN (SELECT thread FROM entity_turns WHERE {where})
                AND through >= (SELECT min(number) FROM entity_turns t
                                WHERE t.thread = entity_summaries.thread AND {where})""",
            values * 2,
        ),
        (f"DELETE FROM entity_turns WHERE {where}", values),
    ]
