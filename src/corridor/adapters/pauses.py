"""Where an agent paused for each held call, so that the call is withdrawn if the agent goes on without it.

No framework tells a tool of that. The tool may not even be there any more, so nothing here depends on one.
"""

from __future__ import annotations

import json
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from corridor.adapters.binding import Caller, cancel_unsent, safe_errors
from corridor.app import App
from corridor.errors import StoreError
from corridor.store.portable import key_of
from corridor.store.protocol import DIALECTS
from corridor.store.tables import FeatureSql, Tables

log = logging.getLogger("corridor")

# A row holds only ids and digests, so nothing here is personal data.
_TABLE = """CREATE TABLE agent_pauses (
    thread TEXT NOT NULL, tenant TEXT NOT NULL, run_id TEXT NOT NULL, position TEXT NOT NULL,
    PRIMARY KEY (thread, tenant, run_id))"""
PAUSES = Tables("pauses", [dict.fromkeys(DIALECTS, (_TABLE,))])


class Pauses:
    """Of one conversation, which `thread` names. A position is JSON that only its framework's adapter reads."""

    def __init__(self, app: App, *thread: str) -> None:
        self._app = app
        self._thread = key_of(*thread)

    @classmethod
    def of(cls, app: App, framework: str, caller: Caller) -> Pauses:
        return cls(app, framework, app.runtime.tenant(caller.tenant), caller.session)

    @property
    def _sql(self) -> FeatureSql:
        return FeatureSql(self._app.runtime.store.sql, PAUSES)

    async def note(self, caller: Caller, run_id: str, position: Any) -> None:
        upsert = """INSERT INTO agent_pauses VALUES (?, ?, ?, ?)
            ON CONFLICT (thread, tenant, run_id) DO UPDATE SET position = excluded.position"""
        row = self._thread, self._app.runtime.tenant(caller.tenant), run_id, json.dumps(position)
        with safe_errors():
            await self._sql.transact((upsert, row))

    async def forget(self, run_id: str) -> None:
        delete = "DELETE FROM agent_pauses WHERE thread = ? AND run_id = ?"
        with safe_errors():
            await self._sql.transact((delete, (self._thread, run_id)))

    async def withdraw(self, is_passed: Callable[[Any], Awaitable[bool]]) -> None:
        """The calls at positions that the agent has left behind. One that cannot be withdrawn now is kept for later."""
        query = "SELECT tenant, run_id, position FROM agent_pauses WHERE thread = ?"
        try:
            for tenant, run_id, position in await self._sql.read(query, (self._thread,)):
                if await is_passed(json.loads(position)):
                    row = await self._app.runtime.store.run(tenant, run_id)
                    if row is None or await cancel_unsent(self._app, row, "a later turn"):
                        await self.forget(run_id)
        except StoreError as error:  # the agent may be about to say something that needs no tool
            log.warning("calls that an agent has left behind could not be withdrawn: %s", error)
