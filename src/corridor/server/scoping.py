"""Which runs belong to a principal that has a context: those whose own context has each of its fields."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

from corridor.errors import InvalidValue, StoreError
from corridor.server.settings import Principal
from corridor.store.portable import key_of
from corridor.store.protocol import Sql
from corridor.values.context import encode_context
from corridor.values.packing import as_json, unpack
from corridor.views import contexts

REFRESH = 10.0
log = logging.getLogger("corridor")


def scope_of(principal: Principal, context_type: Any) -> frozenset[str]:
    """A digest of each field, as a run would record it: the app's type may turn "7" into 7. Empty for an operator."""
    fields = dict(principal.context)
    if fields and context_type is not None:
        with contextlib.suppress(InvalidValue):  # it is only part of a context, and requests vouch for the rest
            recorded = unpack(encode_context(fields, context_type))
            fields = {name: recorded.get(name, value) for name, value in fields.items()}
    return _digests(principal.tenant, fields)


def digests_in(tenant: str, started: Mapping[str, Any]) -> frozenset[str]:
    """Of the context in a `run.started`. An erased or damaged run has none, and so is only for operators."""
    try:
        context = unpack(started.get("context"))
    except (KeyError, ValueError, TypeError):
        return frozenset()
    return _digests(tenant, context) if isinstance(context, dict) else frozenset()


def _digests(tenant: str, fields: Mapping[str, Any]) -> frozenset[str]:
    values = {name: json.dumps(as_json(value), sort_keys=True) for name, value in fields.items()}
    return frozenset(key_of(tenant, str(name), value) for name, value in values.items())


class ContextIndex:
    """Keeps the store's index up to date, for the tenants that have had a use for it."""

    def __init__(self) -> None:
        self._locks: dict[str, asyncio.Lock] = {}

    async def runs(self, sql: Sql, tenant: str, scope: frozenset[str]) -> contexts.RunSet:
        """It includes every run that was on disk when this was called."""
        if scope:
            await self._catch_up(sql, tenant)
        return await contexts.run_set(sql, tenant, scope)

    async def work(self, sql: Sql) -> None:
        """So that the first list after a busy hour does not have to index that hour's runs."""
        while True:
            await asyncio.sleep(REFRESH)
            try:
                for tenant in list(self._locks):
                    await self._catch_up(sql, tenant)
            except StoreError as error:
                log.warning("new runs were not indexed: %s", error)

    async def _catch_up(self, sql: Sql, tenant: str) -> None:
        async with self._locks.setdefault(tenant, asyncio.Lock()):
            await contexts.index_new_runs(sql, tenant, partial(digests_in, tenant))
