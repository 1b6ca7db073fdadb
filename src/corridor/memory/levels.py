"""How trust moves. Each change is one more row of a log, and racing writers settle on one order."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, cast

from corridor.errors import NotFound, UsageError
from corridor.memory.lessons import edits_in
from corridor.memory.tables import trust
from corridor.memory.tables.trust import Decided, TrustRow
from corridor.store.protocol import NEWEST, Sql
from corridor.values.packing import loads

Level: TypeAlias = Literal["review", "sampled", "automatic"]
LEVELS: tuple[Level, ...] = ("review", "sampled", "automatic")


class Policy(NamedTuple):
    """What the code declares. It is logged too, so that a command can count decisions without the code."""

    ceiling: str
    to_sampled: int
    to_automatic: int
    sample: float


@dataclass(frozen=True, slots=True)
class TrustLevel:
    """A level as of one event in its history.

    `event` is `created`, `configured`, `approved`, `edited`, `rejected` or `override`. `streak` counts approvals in a
    row at this level, and `needed` is the streak that promotes it: None at its ceiling.
    """

    tenant: str
    name: str
    level: Level
    ceiling: Level
    streak: int
    needed: int | None
    number: int
    at: float
    event: str
    by: str
    reason: str
    run_id: str | None
    request_id: str | None


def check_level(level: str, what: str) -> Level:
    if level not in LEVELS:
        raise UsageError(f"{what} must be one of {', '.join(LEVELS)}; got {level!r}")
    return level


def level_from(row: TrustRow) -> TrustLevel:
    return TrustLevel(
        tenant=row.tenant,
        name=row.name,
        level=cast(Level, row.level),
        ceiling=_ceiling(row),
        streak=row.streak,
        needed=needed(row),
        number=row.number,
        at=row.at,
        event=row.event,
        by=row.actor,
        reason=row.reason,
        run_id=row.run_id or None,
        request_id=row.request,
    )


def needed(row: TrustRow) -> int | None:
    if row.level == _ceiling(row):
        return None
    return row.to_sampled if row.level == "review" else row.to_automatic


async def settle(sql: Sql, tenant: str, name: str) -> TrustRow | None:
    """The present state, once every decision that has been made is counted. None if the gate was never consulted."""
    while True:
        # The state is read first: a decision counted after that makes the append fail, and is never counted twice.
        rows = await trust.log(sql, tenant, name, NEWEST, 1)
        uncounted = await trust.uncounted(sql, tenant, name) if rows else []
        if not uncounted:
            latest = await trust.log(sql, tenant, name, NEWEST, 1)  # another writer may have just counted one
            return latest[0] if latest else None
        state = rows[0]
        for decided in sorted(uncounted, key=lambda it: loads(it.decision)["at"]):
            state = _decided(state, decided)
            if not await trust.append(sql, state):
                break


async def configure(sql: Sql, tenant: str, name: str, policy: Policy, now: float) -> TrustRow:
    """The present state under `policy`. A lower ceiling takes effect at once."""
    while True:
        state = await settle(sql, tenant, name)
        if state is not None and state[-len(policy) :] == policy:
            return state
        if state is None:
            start = ("review", 0, "automatic", secrets.token_hex(16))
            new = TrustRow(tenant, name, 1, now, "created", "code", "", "", None, *start, *policy)
        else:
            described = ", ".join(f"{field}={value}" for field, value in policy._asdict().items())
            new = _held_down(_next(state, now, "configured", "code", described)._replace(**policy._asdict()))
        if await trust.append(sql, new):
            return new


async def override(
    sql: Sql, tenant: str, name: str, level: Level | None, ceiling: Level | None, by: str, reason: str, now: float
) -> TrustRow:
    while True:
        state = await settle(sql, tenant, name)
        if state is None:
            raise NotFound(f"tenant {tenant!r} has no trust named {name!r}: it appears once a run has consulted it")
        _require_at_most(ceiling, state.ceiling, f"the code's ceiling: raise Trust({name!r}, ceiling=) first")
        new = _next(state, now, "override", by, reason)._replace(cap=ceiling or state.cap)
        _require_at_most(level, _ceiling(new), "the ceiling: raise that first")
        new = _held_down(new if level is None else new._replace(level=level, streak=0))
        if await trust.append(sql, new):
            return new


def _decided(state: TrustRow, decided: Decided) -> TrustRow:
    """The reviewer's note stays out of the log: it may be a customer's data, and the log outlasts erased runs."""
    decision = loads(decided.decision)
    by = ascii(decision["by"])[1:-1] if not decision["by"].isprintable() else decision["by"]
    new = _next(state, decision["at"], "approved", by, "")._replace(run_id=decided.run_id, request=decided.id)
    rank = LEVELS.index(state.level)
    if decision["verdict"] == "rejected":
        return new._replace(event="rejected", level="review", streak=0)
    if edits_in(loads(decided.subject), decision):
        return new._replace(event="edited", level=LEVELS[max(rank - 1, 0)], streak=0)
    goal = needed(state)
    if goal is not None and state.streak + 1 >= goal:
        return new._replace(level=LEVELS[rank + 1], streak=0, reason=f"{goal} approvals in a row")
    return new._replace(streak=state.streak + 1)


def _next(state: TrustRow, at: float, event: str, by: str, reason: str) -> TrustRow:
    return state._replace(number=state.number + 1, at=at, event=event, actor=by, reason=reason, run_id="", request=None)


def _ceiling(row: TrustRow) -> Level:
    return LEVELS[min(LEVELS.index(row.ceiling), LEVELS.index(row.cap))]


def _held_down(row: TrustRow) -> TrustRow:
    above = LEVELS.index(row.level) > LEVELS.index(_ceiling(row))
    return row._replace(level=_ceiling(row), streak=0) if above else row


def _require_at_most(level: Level | None, ceiling: str, what: str) -> None:
    if level is not None and LEVELS.index(level) > LEVELS.index(ceiling):
        raise UsageError(f"{level!r} is above {ceiling!r}, which is {what}")
