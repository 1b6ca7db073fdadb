"""Facts, their words and their vectors.

A namespace is one memory's facts about one entity of one tenant. Every query here names a single one, by the column
`shelf`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from corridor.store.portable import Statement, in_dialect, key_of, lock, slots
from corridor.store.protocol import Sql

_TABLES = (
    """CREATE TABLE memory_facts (
        number <serial>, shelf TEXT NOT NULL, tenant TEXT NOT NULL, entity TEXT NOT NULL, memory TEXT NOT NULL,
        id TEXT NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL, text <bytes> NOT NULL, source TEXT NOT NULL,
        run BIGINT NOT NULL, run_id TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, until DOUBLE PRECISION NOT NULL,
        words TEXT NOT NULL, model TEXT NOT NULL, UNIQUE (shelf, id))""",
    "CREATE INDEX memory_facts_by_model ON memory_facts (shelf, model)",
    "CREATE INDEX memory_facts_by_expiry ON memory_facts (shelf, until)",
    "CREATE INDEX memory_facts_by_kind ON memory_facts (shelf, kind, number)",
    "CREATE INDEX memory_facts_by_entity ON memory_facts (tenant, entity, number)",
    "CREATE INDEX memory_facts_by_run ON memory_facts (run)",
    # A namespace's vectors are added under its lock, so their numbers rise in the order of their commits.
    """CREATE TABLE memory_vectors (
        number <serial>, fact BIGINT NOT NULL UNIQUE, shelf TEXT NOT NULL, model TEXT NOT NULL, vector <bytes>)""",
    "CREATE INDEX memory_vectors_by_shelf ON memory_vectors (shelf, model, number)",
    # A crash repeats an effect. Without this, it could undo what another run did in between.
    """CREATE TABLE memory_changes (
        run BIGINT NOT NULL, path TEXT NOT NULL, tenant TEXT NOT NULL, entity TEXT NOT NULL,
        PRIMARY KEY (run, path))""",
)
_SQLITE = (
    """CREATE VIRTUAL TABLE memory_words USING fts5(
        shelf, words, content = memory_facts, content_rowid = number, tokenize = 'porter ascii')""",
    """CREATE TRIGGER memory_fact_added AFTER INSERT ON memory_facts BEGIN
        INSERT INTO memory_words (rowid, shelf, words) VALUES (NEW.number, NEW.shelf, NEW.words); END""",
    """CREATE TRIGGER memory_fact_gone AFTER DELETE ON memory_facts BEGIN
        INSERT INTO memory_words (memory_words, rowid, shelf, words)
            VALUES ('delete', OLD.number, OLD.shelf, OLD.words);
        DELETE FROM memory_vectors WHERE fact = OLD.number; END""",
)
_POSTGRES = (
    "ALTER TABLE memory_facts ADD search tsvector GENERATED ALWAYS AS (to_tsvector('english', words)) STORED",
    "CREATE INDEX memory_facts_by_word ON memory_facts USING gin (search)",
    "ALTER TABLE memory_vectors ADD FOREIGN KEY (fact) REFERENCES memory_facts ON DELETE CASCADE",
    # Where pgvector is missing, or this role may not add it, vectors stay as bytes.
    """DO $$ BEGIN
        CREATE EXTENSION IF NOT EXISTS vector; ALTER TABLE memory_vectors ADD embedding vector;
        EXCEPTION WHEN OTHERS THEN NULL; END $$""",
)
SCHEMA = {
    "sqlite": (*in_dialect("sqlite", _TABLES), *_SQLITE),
    "postgres": (*in_dialect("postgres", _TABLES), *_POSTGRES),
}


@dataclass(frozen=True, slots=True)
class Namespace:
    """`entity` is empty for what a whole tenant shares."""

    tenant: str
    memory: str
    entity: str

    @property
    def key(self) -> str:
        return key_of(self.tenant, self.memory, self.entity)


class FactRow(NamedTuple):
    number: int
    entity: str
    memory: str
    id: str
    key: str
    kind: str
    text: bytes
    source: str
    run: int
    run_id: str
    at: float
    until: float


class Vector(NamedTuple):
    """`data` is little-endian float32; or, for pgvector, its text form."""

    model: str
    data: bytes | str


class Addition(NamedTuple):
    row: FactRow
    words: str
    vector: Vector | None


_COLUMNS = ", ".join(FactRow._fields)
_FRESH = "NOT EXISTS (SELECT 1 FROM memory_changes WHERE run = ? AND path = ?)"


async def change(
    sql: Sql,
    namespace: Namespace,
    effect: tuple[int, str],
    remove: Sequence[str],
    add: Sequence[Addition],
    *also: Statement,
) -> None:
    """Remove facts by id and add others, once for `effect`: a run's number and a path in it."""
    statements = [lock(sql, namespace.key)]
    for id in [*remove, *(new.row.id for new in add)]:
        statements.append(
            (f"DELETE FROM memory_facts WHERE shelf = ? AND id = ? AND {_FRESH}", (namespace.key, id, *effect))
        )
    for row, words, vector in add:
        values = (namespace.key, namespace.tenant, words, vector.model if vector else "", *row[1:])
        columns = f"shelf, tenant, words, model, {', '.join(FactRow._fields[1:])}"
        insert = f"INSERT INTO memory_facts ({columns}) SELECT {slots(values)} WHERE {_FRESH}"
        statements.append((insert, (*values, *effect)))
        if vector:
            statements.append(
                _add_vector(vector, f"shelf = ? AND id = ? AND {_FRESH}", (namespace.key, row.id, *effect))
            )
    done = "INSERT INTO memory_changes VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
    await sql.transact(*statements, *also, (done, (*effect, namespace.tenant, namespace.entity)))


async def changed_by(sql: Sql, effect: tuple[int, str]) -> bool:
    return bool(await sql.read("SELECT 1 FROM memory_changes WHERE run = ? AND path = ?", effect))


def _add_vector(vector: Vector, where: str, values: Sequence[object]) -> Statement:
    column, slot = ("vector", "?") if isinstance(vector.data, bytes) else ("embedding", "CAST(? AS vector)")
    select = f"SELECT number, shelf, ?, {slot} FROM memory_facts WHERE {where}"
    return f"INSERT INTO memory_vectors (fact, shelf, model, {column}) {select}", (*vector, *values)


async def drop_expired(sql: Sql, namespace: Namespace, now: float) -> None:
    where = "FROM memory_facts WHERE shelf = ? AND until <= ?"
    if await sql.read(f"SELECT 1 {where} LIMIT 1", (namespace.key, now)):
        await sql.transact(lock(sql, namespace.key), (f"DELETE {where}", (namespace.key, now)))


async def by_id(sql: Sql, namespace: Namespace, id: str) -> FactRow | None:
    rows = await sql.read(f"SELECT {_COLUMNS} FROM memory_facts WHERE shelf = ? AND id = ?", (namespace.key, id))
    return FactRow(*rows[0]) if rows else None


async def by_number(sql: Sql, namespace: Namespace, numbers: Sequence[int]) -> list[FactRow]:
    if not numbers:
        return []
    # The namespace is compared as an expression, so that the rows are found by number and not by walking it.
    query = f"SELECT {_COLUMNS} FROM memory_facts WHERE number IN ({slots(numbers)}) AND shelf || '' = ?"
    return [FactRow(*row) for row in await sql.read(query, (*numbers, namespace.key))]


async def preferences(sql: Sql, namespace: Namespace, limit: int) -> list[FactRow]:
    query = f"SELECT {_COLUMNS} FROM memory_facts WHERE shelf = ? AND kind = 'preference' ORDER BY number DESC LIMIT ?"
    return [FactRow(*row) for row in await sql.read(query, (namespace.key, limit))]


async def listing(sql: Sql, tenant: str, entity: str, now: float, offset: int, limit: int) -> list[FactRow]:
    rows = await sql.read(
        f"""SELECT {_COLUMNS} FROM memory_facts WHERE tenant = ? AND entity = ? AND until > ?
            ORDER BY number DESC LIMIT ? OFFSET ?""",
        (tenant, entity, now, limit, offset),
    )
    return [FactRow(*row) for row in rows]


async def matching(sql: Sql, where: str, values: Sequence[object]) -> list[FactRow]:
    return [FactRow(*row) for row in await sql.read(f"SELECT {_COLUMNS} FROM memory_facts WHERE {where}", values)]


async def named(sql: Sql, tenant: str, entity: str, id: str) -> list[FactRow]:
    return await matching(sql, "tenant = ? AND entity = ? AND id = ?", (tenant, entity, id))


async def delete(sql: Sql, tenant: str, entity: str, id: str, *also: Statement) -> bool:
    query = "DELETE FROM memory_facts WHERE tenant = ? AND entity = ? AND id = ? RETURNING 1"
    return bool((await sql.transact((query, (tenant, entity, id)), *also))[0])


def purge_words(sql: Sql) -> list[Statement]:
    """FTS5 keeps a deleted row's words until it merges its index. An erasure cannot wait for that."""
    return [("INSERT INTO memory_words (memory_words) VALUES ('optimize')", ())] if sql.dialect == "sqlite" else []


# Search


async def match_words(
    sql: Sql, namespace: Namespace, words: Sequence[str], limit: int, *, as_prefixes: bool = False
) -> dict[int, float]:
    """The facts that have any of `words`, by number, with a score above 0 in which rare words count for more."""
    if not words:
        return {}
    if sql.dialect == "sqlite":
        end = '"*' if as_prefixes else '"'
        quoted = " OR ".join('"' + word.replace('"', '""') + end for word in words)
        rows = await sql.read(
            """SELECT rowid, -bm25(memory_words, 0, 1) AS score FROM memory_words WHERE memory_words MATCH ?
               ORDER BY score DESC, rowid DESC LIMIT ?""",
            (f'shelf: "{namespace.key}" AND words: ({quoted})', limit),
        )
    else:
        query = "to_tsquery('english', word || ':*')" if as_prefixes else "plainto_tsquery('english', word)"
        rows = await sql.read(
            f"""WITH hits AS (
                   SELECT number, count(*) OVER (PARTITION BY word) AS having_it, count(*) OVER () AS total
                   FROM unnest(string_to_array(?, ' ')) AS word
                   JOIN memory_facts ON search @@ {query} WHERE shelf = ?)
               SELECT number, sum(ln(1 + total::float8 / having_it)) AS score FROM hits
               GROUP BY number ORDER BY score DESC, number DESC LIMIT ?""",
            (" ".join(words), namespace.key, limit),
        )
    return dict(rows)


async def has_pgvector(sql: Sql) -> bool:
    query = "SELECT 1 FROM pg_attribute WHERE attrelid = 'memory_vectors'::regclass AND attname = 'embedding'"
    return sql.dialect == "postgres" and bool(await sql.read(query))


async def nearest(sql: Sql, namespace: Namespace, vector: Vector, limit: int) -> dict[int, float]:
    """With pgvector: the closest facts by number, with their cosines. The search is exact."""
    rows = await sql.read(
        """SELECT fact, -(embedding <#> CAST(? AS vector)) AS score FROM memory_vectors
           WHERE shelf = ? AND model = ? ORDER BY score DESC LIMIT ?""",
        (vector.data, namespace.key, vector.model, limit),
    )
    return dict(rows)


async def vectors(sql: Sql, namespace: Namespace, model: str, after: int, limit: int) -> list[tuple[int, int, bytes]]:
    """Without pgvector: each vector's own number, its fact's number, and its bytes."""
    return await sql.read(
        """SELECT number, fact, vector FROM memory_vectors WHERE shelf = ? AND model = ? AND number > ?
           ORDER BY number LIMIT ?""",
        (namespace.key, model, after, limit),
    )


async def unembedded(sql: Sql, namespace: Namespace, model: str, limit: int) -> list[FactRow]:
    """Facts stored with no model, or with another. Two ranges use the index, where `<>` would walk them all."""
    select = f"SELECT {_COLUMNS} FROM memory_facts WHERE shelf = ? AND model"
    query = f"{select} < ? UNION ALL {select} > ? LIMIT ?"
    return [FactRow(*row) for row in await sql.read(query, (namespace.key, model, namespace.key, model, limit))]


async def put_vectors(sql: Sql, namespace: Namespace, by_fact: dict[int, Vector]) -> None:
    statements = [lock(sql, namespace.key)]
    for number, vector in by_fact.items():
        statements += [
            ("DELETE FROM memory_vectors WHERE fact = ?", (number,)),
            _add_vector(vector, "number = ?", (number,)),
            ("UPDATE memory_facts SET model = ? WHERE number = ?", (vector.model, number)),
        ]
    await sql.transact(*statements)
