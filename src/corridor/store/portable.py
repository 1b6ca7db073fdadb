"""The few things that the memory tables must say differently to SQLite and to PostgreSQL."""

from __future__ import annotations

import json
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, TypeAlias

from corridor.store.protocol import Dialect, Sql

Statement: TypeAlias = tuple[str, Sequence[Any]]

_TYPES: dict[Dialect, dict[str, str]] = {
    "sqlite": {"<serial>": "INTEGER PRIMARY KEY AUTOINCREMENT", "<bytes>": "BLOB"},
    "postgres": {"<serial>": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "<bytes>": "BYTEA"},
}


def in_dialect(dialect: Dialect, statements: Sequence[str]) -> tuple[str, ...]:
    for placeholder, spelling in _TYPES[dialect].items():
        statements = [statement.replace(placeholder, spelling) for statement in statements]
    return tuple(statements)


def lock(sql: Sql, key: str) -> Statement:
    """Transactions that start with this take turns for `key`. In SQLite, all of them do anyway."""
    if sql.dialect == "postgres":
        return "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", (key,)
    return "SELECT 1", ()


def key_of(*parts: str | int | None) -> str:
    """One short key for several values. No choice of values can pass for another."""
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]


def slots(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def to_bytes(text: str) -> bytes:
    """Users' text is stored as bytes, since a text column takes neither a NUL nor a lone surrogate."""
    return text.encode("utf-8", "surrogatepass")


def to_text(data: bytes) -> str:
    return bytes(data).decode("utf-8", "surrogatepass")
