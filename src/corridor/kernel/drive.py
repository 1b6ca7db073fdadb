"""Driving a loaded run until it ends or waits, and recording which."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from corridor.errors import CorridorError, Denied, Failed, GaveUp, Report
from corridor.events import (
    QUEUE_WAITING,
    RUN_SUSPENDED,
    SAGA_ENDED,
    SAGA_HOLDING,
    SAGA_RELEASED,
    SAGA_STARTED,
    SAGA_UNDOING,
    STORE_RESTORED,
)
from corridor.kernel import sagas
from corridor.kernel.execution import Execution
from corridor.kernel.failures import decode_report, describe, encode_report, explain, origin_of, trail_of
from corridor.kernel.fibers import STOP_GRACE
from corridor.kernel.history import Record
from corridor.kernel.nesting import open_scope, run_body, unfinished
from corridor.kernel.report import caveats, describe_call, report_on
from corridor.kernel.retrying import stands
from corridor.kernel.run import Run
from corridor.store.protocol import ENDED, Release
from corridor.values.packing import Json

MAX_RECOVERIES = 5
_STANDS = "start a new run: this one's code has acted on its failure, so resuming would only repeat that failure"
_RESTORED = "look in the other system: the store is a restored backup, so this run may have made writes that it lacks"
_UNDONE = "start a new run: a saga that has been undone is never resumed"
log = logging.getLogger("corridor")


@dataclass(frozen=True, slots=True)
class Program:
    """A run's code: `main` turns its recorded input into the output to record."""

    main: Callable[[Run, Json], Awaitable[Json]]
    limits: dict[str, float]


async def drive(execution: Execution, program: Program | None) -> dict[str, Json]:
    """Returns the data of the run's closing event, once that is on disk and the lease is released.

    Raises `Fenced` or `StoreError` if it could not be written.
    """
    with execution.observer.run() if execution.observer else contextlib.nullcontext():
        return await _drive(execution, program)


async def _drive(execution: Execution, program: Program | None) -> dict[str, Json]:
    ending: dict[str, Json] = {}
    if program is None:
        execution.wake_at = execution.clock()  # any worker that has the flow takes it up again
        execution.halt("blocked", f"this app has no flow named {execution.row.flow!r}: resume it with one that has")
    elif execution.history.recoveries > MAX_RECOVERIES:
        execution.halt(
            "failed",
            f"its process died {MAX_RECOVERIES + 1} times in a row at the same point, so it is no longer recovered "
            "by itself. Fix the cause, then resume it",
        )
    elif not execution.halted.done():
        await _execute(execution, program, ending)
    return await _close(execution, ending)


async def _execute(execution: Execution, program: Program, ending: dict[str, Json]) -> None:
    root = execution.root
    code = _undo(execution, ending) if execution.history.held_ending else _main(execution, program, ending)
    root.task = asyncio.create_task(code)
    try:
        await asyncio.wait([root.task, execution.halted], return_when=asyncio.FIRST_COMPLETED)
    except asyncio.CancelledError:  # the event loop is shutting down: leave the run for its next owner
        execution.suspend()
    execution.halt("failed", "its task was cancelled from outside Corridor, or raised CancelledError")
    if not root.task.done():
        root.stop()
        await asyncio.wait([root.task], timeout=STOP_GRACE)


async def _main(execution: Execution, program: Program, ending: dict[str, Json]) -> None:
    started = execution.history.root.first.data
    limits = dict(program.limits)
    for name, limit in started["budget"].items():
        limits[name] = min(limit, limits.get(name, limit))
    scope, seconds = open_scope(execution, "", execution.root, None, limits)
    try:
        output = await run_body(scope, lambda _: program.main(Run(scope), started["input"]), seconds)
    except Exception as error:
        gave_up = isinstance(error, GaveUp | Denied)
        if not gave_up:
            log.debug("run %s raised", execution.row.id, exc_info=True, extra={"run_id": execution.row.id})
        ending.update(trail=trail_of(error), report=getattr(error, "report", None) if gave_up else None)
        if stands(execution.history, ending["trail"]) and not gave_up:
            ending["report"] = Report(remaining=[unfinished(execution, ""), _STANDS])
        if isinstance(error, GaveUp | Denied):
            ending["code"] = error.code
        if isinstance(error, GaveUp) and error.limit is not None:
            ending["limit"] = error.limit
        if isinstance(error, CorridorError):
            execution.halt("gave_up" if gave_up else "failed", explain(error))
        else:
            ending["detail"] = origin_of(error)
            execution.halt("failed", describe(error))
    else:
        ending["output"] = output
        execution.halt("done")


async def _undo(execution: Execution, ending: dict[str, Json]) -> None:
    """In place of the run's code: undo its sagas, and then end as it was going to."""
    assert execution.history.held_ending is not None
    held = SAGA_HOLDING.data(execution.history.held_ending)
    cause = GaveUp(held["reason"]) if held["status"] == "gave_up" else Failed(held["reason"])
    try:
        await execution.services.undo_sagas(execution, execution.root, "", cause)
    except Exception as error:
        execution.halt("failed", f"its saga is not undone yet: {explain(error)}. Fix that, then resume the run")
        return
    if not execution.halted.done():
        execution.note(SAGA_RELEASED, "", {})
        ending.update(held["ending"], report=decode_report(held["ending"]["report"]))
        if held.get("withheld"):  # no check has run in this execution, so nothing else would mark it
            ending["withheld"] = True
        execution.halt(held["status"], held["reason"])


def _hold_ending(execution: Execution, ending: dict[str, Json]) -> bool:
    """A run does not end with a saga half done. It is loaded afresh to undo that, with none of its code running."""
    status, reason = execution.halted.result()
    if status not in ENDED or execution.history.held_ending or not sagas.to_undo(execution, ""):
        return False
    held = ending | {"report": encode_report(ending.get("report") or Report())}
    execution.note(SAGA_HOLDING, "", {"status": status, "reason": reason, "ending": held})
    execution.withdraw_requests("", but_doubts=True)
    ending.clear()
    return True


async def _close(execution: Execution, ending: dict[str, Json]) -> dict[str, Json]:
    status, reason = execution.halted.result()
    root = execution.history.root
    if status == "done" and root.marked(SAGA_STARTED) and not root.marked(SAGA_ENDED):
        execution.note(SAGA_ENDED, "", {})  # in the run's last commit, or a cancel could come between the two
    if _hold_ending(execution, ending):
        status, reason = "running", "its writes are to be undone"
    history, journal = execution.history, execution.journal
    given: Report = ending.pop("report", None) or Report()
    if status == "waiting":
        given = Report(remaining=_awaited(execution))
        reason = "waiting for " + "; ".join(given.remaining[:3])
        if execution.wakes_soon:
            ending["soon"] = True
    elif status == "done":
        reason, given = caveats(history)
    elif not given.remaining:
        given = dataclasses.replace(given, remaining=[unfinished(execution, "")])
    if status in ENDED:
        execution.withdraw_requests("")
    was_undone = any(saga.marked(SAGA_UNDOING) for saga in history.sagas) and not history.held_ending
    if status in ("failed", "gave_up") and was_undone:
        given = dataclasses.replace(given, remaining=[*given.remaining, _UNDONE])
    if status == "cancelled" and root.marked(STORE_RESTORED):
        given = dataclasses.replace(given, remaining=[*given.remaining, _RESTORED])
    usage = history.root.usage()
    usage.seconds = round(history.active_seconds(execution.clock()), 3)
    spent = {name: getattr(usage, name) for name in usage.__dataclass_fields__}  # asdict's deep copy is slow
    ending.update(reason=reason, report=encode_report(report_on(history, "", given)), usage=spent)
    execution.note(RUN_SUSPENDED if status == "running" else f"run.{status}", "", ending)
    wake_at = None if status in ENDED else execution.wake_at
    if status == "running":
        wake_at = execution.clock()
    summary = repr(reason[:500])[1:-1] if not reason.isprintable() else reason[:500]
    journal.change(Release(status, summary, json.dumps(ending["usage"]), wake_at, journal.seq, journal.head))
    await journal.commit_or_raise()
    return ending


def _awaited(execution: Execution) -> list[str]:
    awaited = []
    for opened in execution.history.requests.values():
        data = opened.data
        about = describe_call(data["tool"], data) if "tool" in data else repr(data["reason"])
        wording = {"approval": "approval of", "question": "an answer to", "in_doubt": "a person to check on"}
        awaited.append(f"{wording[data['kind']]} {about} [{data['id']}]")
    undos = [undo for saga in execution.history.sagas for write in sagas.writes_of(saga) for undo in write.children]
    for record in dict.fromkeys(undo for undo in undos if undo.outcome is None) or [execution.history.root]:
        awaited += _queued_for(record)
    if not awaited and execution.wake_at is not None:
        moment = datetime.fromtimestamp(min(execution.wake_at, 2.5e11), UTC)
        awaited.append(f"the time {moment.isoformat(timespec='seconds')}")
    return awaited or ["an outside event"]


def _queued_for(record: Record) -> list[str]:
    """What the queues under `record` say they wait for. A scope that has ended has no waits left."""
    said = record.marked(QUEUE_WAITING)
    if said and said[-1].data["for"]:
        return [said[-1].data["for"]]
    inner = (child for child in record.children if child.outcome is None or child.kind == "queue")
    return [what for child in inner for what in _queued_for(child)]
