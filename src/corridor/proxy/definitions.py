"""Holding a server to the definitions of its tools that have been accepted.

A description is a prompt, and the gates were written for a schema. So a tool is held from when either changes until a
person has approved that. Each change is a run with a request, so it is in the inbox and on the audit trail.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from corridor.app import App
from corridor.errors import InvalidValue
from corridor.flows.flow import flow
from corridor.kernel.run import Run
from corridor.proxy.config import Config
from corridor.proxy.tables import Accepted, ProxyTables
from corridor.proxy.upstream import Definition
from corridor.store.portable import key_of
from corridor.store.protocol import ENDED
from corridor.store.reader import first_event
from corridor.tools.mcp.schema import RemoteParameters
from corridor.values.packing import unpack

log = logging.getLogger("corridor")
_MOST_REVIEWS = 10_000


@dataclass(frozen=True, slots=True)
class FormerSchema:
    """How a tool's arguments were read before a change."""

    parameters: RemoteParameters
    until: float


class Definitions:
    """`accepted` and `held` are as of the last `compare`."""

    def __init__(self, config: Config, store: str) -> None:
        self.accepted: dict[str, Definition] = {}
        self.held: set[str] = set()
        self._config = config
        self._reviews: dict[str, str] | None = None  # each change's run, by the change's digest
        self._first = flow(name=f"{config.name}:first-tools")(self._accept_first)
        self._review = flow(name=f"{config.name}:changed-tool")(self._review_change)
        self.app = App([self._first, self._review], store)

    @property
    def tables(self) -> ProxyTables:
        return ProxyTables(self.app.runtime.store.sql, self._config.name)

    async def is_new(self) -> bool:
        """Raises `BadFile` if the name is another tenant's: each proxy would send the other's approved calls."""
        tenant, config = await self.tables.tenant(), self._config
        if tenant not in (None, config.tenant):
            raise config.entries["name"].error(
                f"in this store, {config.name!r} is the proxy of the tenant {tenant!r}: give this one another name"
            )
        return tenant is None

    async def accept_first(self, offered: Mapping[str, Definition]) -> None:
        """Whoever first starts the proxy accepts the tools as they are then."""
        await self.app.run(self._first, dict(offered), tenant=self._config.tenant)

    async def compare(self, offered: Mapping[str, Definition]) -> None:
        """Ask about each new change, and act on the decisions that have been made."""
        accepted, reviews = await self.tables.accepted(), {}
        for tool in _changed(offered, accepted):
            before = accepted.get(tool)
            digest = key_of(self._config.name, before.run_id if before else None, _spelling(offered[tool]))
            reviews[digest] = (self._reviews or {}).get(digest) or await self._new_review(digest, tool)
            change = {"was": before.definition if before else {}, "now": offered[tool]}
            with contextlib.suppress(InvalidValue):  # a definition that cannot be journaled stays held
                await self.app.run(self._review, change, tenant=self._config.tenant, id=reviews[digest])
        if reviews != self._reviews:
            await self._cancel_all_but(set(reviews.values()))
        if reviews:
            accepted = await self.tables.accepted()
        self._reviews = reviews
        self.accepted = {tool: each.definition for tool, each in accepted.items()}
        self.held = set(_changed(offered, accepted))

    async def former_schemas(self) -> dict[str, list[FormerSchema]]:
        """By tool, newest first. They are in the runs that reviewed each change."""
        store, tenant = self.app.runtime.store, self._config.tenant
        former: dict[str, list[FormerSchema]] = {}
        for run in await store.runs(tenant, status=None, flow=self._review.name, before=None, limit=_MOST_REVIEWS):
            started = await first_event(store, run)
            if started is None or "input" not in started.data:
                continue
            change = unpack(started.data["input"])
            was, now = change["was"], change["now"]
            if was and not is_same(was["inputSchema"], now["inputSchema"]):
                with contextlib.suppress(AttributeError, TypeError, ValueError):  # no call was made with such a schema
                    schema = FormerSchema(RemoteParameters(was["inputSchema"]), run.updated_at)
                    former.setdefault(was["name"], []).append(schema)
        return former

    async def _new_review(self, digest: str, tool: str) -> str:
        """The open one, if another process has asked. A change that was turned down is asked about again."""
        log.warning("the tool %r is new or has changed, so it is held until `corridor approve` accepts that", tool)
        for number in itertools.count(1):
            id = f"change_{digest[:16]}_{number}"
            run = await self.app.runtime.store.run(self._config.tenant, id)
            if run is None or run.status not in ENDED or run.status == "done":
                break
        return id

    async def _cancel_all_but(self, current: set[str]) -> None:
        """Nobody should be asked about a definition that the server no longer has."""
        tenant = self._config.tenant
        for run in await self.app.runs(tenant=tenant, flow=self._review.name, status="waiting", limit=_MOST_REVIEWS):
            if run.id not in current:
                await self.app.cancel(run.id, tenant=tenant, by="the proxy")

    async def _accept_first(self, run: Run, offered: dict[str, Any]) -> None:
        await run.step("accept", self.tables.register, run.tenant, offered, run.id)

    async def _review_change(self, run: Run, change: dict[str, Any]) -> None:
        was, now = change["was"], change["now"]
        parts = [part for part in now | was if _spelling(was.get(part)) != _spelling(now.get(part))]
        subject = {"tool": now["name"]}
        if was:
            subject["was"] = {part: was.get(part) for part in parts}
        subject["now"] = {part: now.get(part) for part in parts}
        what = f"has changed its {' and '.join(parts)}" if was else "is new"
        reason = f"a tool of {self._config.name} {what}. Approve to let the proxy's clients see it and call it"
        asked = reason
        while await run.review(asked, subject) != subject:
            asked = f"{reason}. It cannot be edited: approve it as it is, or reject it"
        await run.step("accept", self.tables.accept, now, run.id)


def is_same(one: Definition | None, other: Definition | None) -> bool:
    return _spelling(one) == _spelling(other)


def _changed(offered: Mapping[str, Definition], accepted: Mapping[str, Accepted]) -> list[str]:
    return [tool for tool in offered if tool not in accepted or not is_same(offered[tool], accepted[tool].definition)]


def _spelling(value: object) -> str:
    return json.dumps(value, sort_keys=True)
