"""One turn at a time for each entity, across processes. A turn that must wait parks, like any other wait."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator

from corridor.errors import CorridorError, StoreError, UsageError
from corridor.events import QUEUE_WAITING, QUEUE_WOKEN
from corridor.kernel.execution import Execution
from corridor.kernel.run import Run, scope_of
from corridor.kernel.scope import Effect
from corridor.memory.place import entity_in
from corridor.memory.tables import entities, memory_sql
from corridor.memory.tables.entities import Thread, Ticket
from corridor.store.reader import event_from
from corridor.values.context import decode_context


@contextlib.contextmanager
def stopping_on_faults(execution: Execution) -> Iterator[None]:
    """For store calls that every replay makes. A fault there must stop the run, and not become its result."""
    try:
        yield
    except StoreError as error:
        execution.journal.abandon(error)
        raise asyncio.CancelledError from error


@contextlib.asynccontextmanager
async def queued(run: Run, thread: Thread, field: str) -> AsyncIterator[None]:
    """Hold the thread until the turn's answer is stored, which lets go of it, or until the turn ends without one."""
    scope = scope_of(run)
    execution = scope.execution
    try:
        with scope.effect("queue", "queue") as effect:
            if effect.record is None:
                effect.note("started", {"entity": thread.entity})
            # The store decides, and not the journal: a failed run that is retried has lost its place.
            with stopping_on_faults(execution):
                if execution.row.parent is None:
                    await _wait_in_line(effect, thread, field)
                else:  # a fork changes nothing, so it need not wait
                    await entities.ensure_linked(memory_sql(execution.store), execution.row, thread.entity)
            if effect.outcome is None:
                effect.finish("done", {})
        yield
    except (Exception, asyncio.CancelledError):
        # A run that is being unloaded keeps its place. A turn that failed or was cut off in a living run does not.
        if not execution.halted.done():
            with stopping_on_faults(execution):
                await entities.leave(memory_sql(execution.store), thread, execution.row.number, scope.path)
        raise


async def _wait_in_line(effect: Effect, thread: Thread, field: str) -> None:
    execution = effect.execution
    sql, ticket = memory_sql(execution.store), Ticket(execution.row.number, effect.scope.path, effect.path)
    turn = await entities.turn_of(sql, ticket.run, ticket.scope)
    if turn and turn.state == "answered":
        return
    if ticket.scope:
        await execution.journal.commit()  # a wake-up must find the scopes around its path
    await entities.line_up(sql, thread, ticket)
    if not ticket.scope:
        await _line_up_earlier_runs(execution, thread, field, ticket)
    while True:
        wakings = len(effect.marks(QUEUE_WOKEN))
        ahead = await entities.take(sql, thread, ticket)
        effect.scope.check_open()
        if ahead is None:
            _say_what_it_awaits(effect, None)
            return
        if ahead.run == ticket.run and _has_ended(execution, ahead.scope):
            await entities.leave(sql, thread, ahead.run, ahead.scope)
            continue
        if ahead.run == ticket.run and ticket.scope.startswith(f"{ahead.scope}/"):
            raise UsageError(
                f"the conversation {thread.name!r} was called from within one of its own turns, and would wait for "
                "itself for ever: call its agent there, or a conversation of another name"
            )
        other = await entities.id_of(sql, ahead.run)
        effect.scope.check_open()
        if len(effect.marks(QUEUE_WOKEN)) == wakings:  # or else a wake-up came while the store was being asked
            _say_what_it_awaits(effect, f"its turn in the conversation {thread.name!r}, behind the run {other!r}")
            await execution.wait(effect.scope.fiber, effect.path, None)


def _say_what_it_awaits(effect: Effect, what: str | None) -> None:
    """The last of these marks is what a waiting run reports. None says that the wait is over."""
    said = effect.marks(QUEUE_WAITING)
    if what != (QUEUE_WAITING.data(said[-1])["for"] if said else None):
        effect.note("waiting", {"for": what})


async def _line_up_earlier_runs(execution: Execution, thread: Thread, field: str, ticket: Ticket) -> None:
    """A message that was accepted first goes first, even if its process died before it could line up."""
    store = execution.store
    for number in await entities.not_lined_up(memory_sql(store), execution.row):
        for row in await store.events(number, 0, 1):
            try:
                context = event_from("", row).data.get("context")
                theirs = entity_in(decode_context(context, execution.services.context_type), field)
            except CorridorError:  # that run will fail by itself
                continue
            if theirs == thread.entity:
                await entities.line_up(memory_sql(store), thread, ticket._replace(run=number))


def _has_ended(execution: Execution, path: str) -> bool:
    """Whether a turn of this run was cut off, by a process that died before it could give up the turn's place."""
    record = execution.history.records.get(path)
    while record and not record.outcome:
        record = record.parent
    return record is not None
