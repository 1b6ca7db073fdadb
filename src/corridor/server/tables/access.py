"""API keys and console sessions. Only hashes are kept, so a copy of the store lets nobody in."""

from __future__ import annotations

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal, TypeAlias

from corridor.runtime.requests import check_groups
from corridor.store.protocol import Dialect, Sql, matching

Role: TypeAlias = Literal["viewer", "runner", "approver", "sender", "admin"]

_TABLES = (
    """CREATE TABLE api_keys (
        id TEXT PRIMARY KEY, tenant TEXT NOT NULL, role TEXT NOT NULL, name TEXT NOT NULL, context TEXT NOT NULL,
        vouches INTEGER NOT NULL, created_at DOUBLE PRECISION NOT NULL, revoked_at DOUBLE PRECISION,
        hash TEXT NOT NULL UNIQUE)""",
    """CREATE TABLE console_sessions (
        hash TEXT PRIMARY KEY, api_key TEXT NOT NULL, kind TEXT NOT NULL, expires_at DOUBLE PRECISION NOT NULL)""",
    # A run's page lists its forks. Few runs have a parent, so this costs the others nothing.
    "CREATE INDEX runs_forked ON runs (tenant, parent, number) WHERE parent IS NOT NULL",
)
SCHEMA = {"sqlite": _TABLES, "postgres": _TABLES}

_GROUPS = ("ALTER TABLE api_keys ADD COLUMN group_names TEXT NOT NULL DEFAULT '[]'",)
GROUPS: dict[Dialect, tuple[str, ...]] = {"sqlite": _GROUPS, "postgres": _GROUPS}

_KEYS = "SELECT id, tenant, role, name, context, vouches, created_at, revoked_at, group_names FROM api_keys"


@dataclass(frozen=True, slots=True)
class Key:
    """All that is known about a key, which is everything but its secret."""

    id: str
    tenant: str
    role: Role
    name: str
    context: dict[str, Any]
    vouches: bool
    created_at: float
    revoked_at: float | None
    groups: tuple[str, ...] = ()


async def create_key(
    sql: Sql,
    now: float,
    tenant: str,
    role: Role,
    name: str | None = None,
    context: dict[str, Any] | None = None,
    vouches: bool = False,
    groups: Sequence[str] = (),
) -> tuple[Key, str]:
    """Returns the key and its secret, which cannot be had again."""
    handle = secrets.token_hex(6)
    id = f"key_{handle}"
    key = Key(id, tenant, role, name or id, context or {}, vouches, now, None, check_groups(groups))
    secret = f"cor_{handle}_{secrets.token_hex(24)}"
    values = (key.id, tenant, role, key.name, json.dumps(key.context), int(vouches), now, _hash(secret))
    insert = "INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, ?) ON CONFLICT DO NOTHING"
    await sql.transact((insert, (*values, json.dumps(key.groups))))
    return key, secret


async def list_keys(sql: Sql, tenant: str | None) -> list[Key]:
    where, values = matching({"tenant = ?": tenant})
    return [_key(row) for row in await sql.read(f"{_KEYS} WHERE {where} ORDER BY tenant, created_at", values)]


async def revoke_key(sql: Sql, now: float, id: str) -> None:
    """Its sessions end with it."""
    await sql.transact(
        ("UPDATE api_keys SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL", (now, id)),
        ("DELETE FROM console_sessions WHERE api_key = ?", (id,)),
    )


async def key_for_secret(sql: Sql, secret: str) -> Key | None:
    rows = await sql.read(f"{_KEYS} WHERE hash = ? AND revoked_at IS NULL", (_hash(secret),))
    return _key(rows[0]) if rows else None


async def open_session(sql: Sql, now: float, key: Key, kind: Literal["cookie", "link"], seconds: float) -> str:
    """Returns a token that stands for `key` in the console alone. A link's token can only be traded for a cookie's."""
    token = secrets.token_hex(24)
    insert = "INSERT INTO console_sessions VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
    await sql.transact(
        ("DELETE FROM console_sessions WHERE expires_at <= ?", (now,)),
        (insert, (_hash(token), key.id, kind, now + seconds)),
    )
    return token


async def key_for_session(sql: Sql, now: float, token: str, kind: Literal["cookie", "link"]) -> Key | None:
    rows = await sql.read(
        f"""{_KEYS} WHERE revoked_at IS NULL
            AND id = (SELECT api_key FROM console_sessions WHERE hash = ? AND kind = ? AND expires_at > ?)""",
        (_hash(token), kind, now),
    )
    return _key(rows[0]) if rows else None


async def close_session(sql: Sql, token: str) -> None:
    await sql.transact(("DELETE FROM console_sessions WHERE hash = ?", (_hash(token),)))


def _hash(secret: str) -> str:
    # A secret is 192 random bits, so a slow hash would add nothing but latency.
    return sha256(secret.encode(errors="replace")).hexdigest()


def _key(row: Any) -> Key:
    id, tenant, role, name, context, vouches, created_at, revoked_at, group_names = row
    groups = tuple(json.loads(group_names))
    return Key(id, tenant, role, name, json.loads(context), bool(vouches), created_at, revoked_at, groups)
