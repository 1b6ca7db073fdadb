"""What is known of an attempt whose outcome is unknown: from its row, from the journal, and from `reconcile`."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from corridor.errors import InvalidValue
from corridor.events import ATTEMPTS, REQUEST_DECIDED, REQUEST_OPENED, WRITE_GATES, WRITE_UNKNOWN
from corridor.kernel.run import is_for_a_model
from corridor.store.protocol import RESTORED, WriteRow
from corridor.tools.body import encode_result
from corridor.tools.claim import Claim
from corridor.tools.machine import Attempt
from corridor.tools.proposed import Proposed
from corridor.values.packing import Json

CLOCK_SKEW = 2.0  # allowed between hosts


@dataclass(frozen=True, slots=True)
class Found:
    value: Json


def facts_of(write: Proposed, row: WriteRow) -> Attempt:
    """Ask for these before looking at the other system, or the write could land in between."""
    execution, rules, marks = write.effect.execution, write.rules, write.record.marks
    now, life, restored = execution.clock(), execution.services.life_of(row.process), restored_at(write)
    deadline = row.deadline + (CLOCK_SKEW if life == "elsewhere" and not row.over else 0.0)
    if restored is not None:
        deadline = max(deadline, restored + write.tool.timeout)
    # A resend must arrive before the key is forgotten, and may take as long as the timeout to do so.
    window = max(rules.idempotent - write.tool.timeout, rules.idempotent / 2)
    claim = Claim.of(row)
    return Attempt(
        now=now,
        deadline=deadline,
        over=bool(row.over) or life == "dead" or (life == "elsewhere" and now > deadline),
        key=row.state if row.state == "pending" or row.state == "done" else "free",
        own=any(mark.type in ATTEMPTS and mark.data["attempt"] == row.attempt for mark in marks),
        asked=any(mark.type == REQUEST_OPENED and mark.data.get("topic") == row.attempt for mark in marks),
        claimed=bool(claim and claim.made),
        failures=_failures(write),
        resend_until=row.since + window if rules.idempotent and restored is None else None,
        reconciles=rules.reconcile is not None,
        blind=restored is not None and _may_have_had_another_key(write),
        never_allowed=restored is not None and _was_always_denied(write),
        has_check=bool(rules.verify and claim),
    )


def restored_at(write: Proposed) -> float | None:
    return write.effect.execution.history.restored_at(write.record)


def why_unknown(write: Proposed) -> str:
    if restored_at(write) is not None:
        return "the store was restored from a backup, and this run may have gone further before that"
    unknown = write.effect.marks(WRITE_UNKNOWN)
    return str(unknown[-1].data["reason"]) if unknown else "its run was interrupted while it ran"


def may_still_land(attempt: Attempt) -> str:
    """A person who looks too early would truthfully find nothing."""
    if attempt.now >= attempt.deadline:
        return ""
    moment = datetime.fromtimestamp(min(attempt.deadline, 2.5e11), UTC).isoformat(timespec="seconds")
    return f"the other system may still be working on it until {moment}, so do not say no before then"


async def reconcile(write: Proposed) -> Found | None:
    """Raises if `reconcile` does, or if it returns what could be taken either way."""
    tool = write.tool
    assert write.rules.reconcile is not None
    async with asyncio.timeout(max(tool.timeout, 5.0)):
        found = await write.rules.reconcile(write.call(write.secrets), write.arguments())
    if found is None or found is False:
        return None
    if tool.result.annotation is type(None):
        return Found(None) if found else None
    if isinstance(found, str | bytes | int | float | list | tuple | set | dict) and not found:
        raise InvalidValue(f"reconcile returned {found!r}, which could mean either: return None if it is not there")
    data, value = encode_result(tool, found, write.secrets)
    if found is True and value is not True:
        raise InvalidValue(f"reconcile returned True, and must return the result of {tool.name}")
    return Found(data)


def _failures(write: Proposed) -> int:
    count = 0
    for mark in write.record.marks:
        if mark.type == WRITE_UNKNOWN:
            count += 1
        elif mark.type == REQUEST_DECIDED and mark.data["verdict"] == "resolved":
            count = 0
    return count


def _was_always_denied(write: Proposed) -> bool:
    heard = [mark.data["verdicts"] for mark in write.effect.marks(WRITE_GATES)]
    return all(any(said["verdict"] == "deny" for said in verdicts) for verdicts in heard)


def _may_have_had_another_key(write: Proposed) -> bool:
    """In the time that was lost, a model may have made this write at another place in the run."""
    rules, effect = write.rules, write.effect
    if rules.key or not (rules.reconcile and rules.reconcile.takes_call):
        return False
    is_new = write.record.first.seq > effect.execution.history.root.marked(RESTORED)[-1].seq
    return is_new and is_for_a_model(write.run)
