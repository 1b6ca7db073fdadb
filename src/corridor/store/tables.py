"""Tables that a feature keeps in the store. The feature owns their migrations, which run when it first uses them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.store.protocol import Dialect, Sql


@dataclass(frozen=True, slots=True)
class Tables:
    """A released migration is never edited: add the next one.

    Format 1 had some features' first tables in every store, with no record of that. `first` names one of those.
    """

    name: str
    migrations: Sequence[Mapping[Dialect, Sequence[str]]]
    first: str = ""

    def pending(self, dialect: Dialect, version: int) -> list[str]:
        return [statement for migration in self.migrations[version:] for statement in migration[dialect]]


class FeatureSql:
    """`Sql`, with these tables made or brought up to date before the first query."""

    def __init__(self, sql: Sql, *tables: Tables) -> None:
        self.dialect = sql.dialect
        self._sql = sql
        self._tables = tables

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        await self.prepare()
        return await self._sql.read(sql, parameters)

    async def transact(self, *statements: tuple[str, Sequence[Any]]) -> list[list[Any]]:
        await self.prepare()
        return await self._sql.transact(*statements)

    async def prepare(self) -> None:
        for tables in self._tables:
            await self._sql.install(tables.name, len(tables.migrations), tables.first, tables.pending)

    async def install(self, *arguments: Any) -> None:
        await self._sql.install(*arguments)
