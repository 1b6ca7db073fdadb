"""The calls and people's answers of a turn, kept with it so that the gates of later turns see them."""

from __future__ import annotations

from collections.abc import Sequence

from corridor.kernel.execution import Execution, Services
from corridor.kernel.nesting import open_scope
from corridor.kernel.run import Run, scope_of
from corridor.memory.conversations.results import READERS
from corridor.memory.tables import entities, memory_sql
from corridor.memory.tables.entities import Thread
from corridor.store.protocol import EventRow, RunRow
from corridor.tools.earlier import Past, calls_in, carry_in
from corridor.tools.sourced import input_to_carry
from corridor.values.packing import dumps, loads


def calls_of(run: Run) -> bytes | None:
    calls = [call for call in calls_in(run) if call.get("tool") not in READERS] + input_to_carry(run)
    return dumps(calls) if calls else None


def calls_left_by(reader: Execution, row: RunRow, events: Sequence[EventRow], scope: str) -> bytes | None:
    """Of a turn whose run ended first. The run is loaded only to be read: none of its code runs."""
    execution = Execution(reader.store, row, events, Services(), [], reader.peers)
    return calls_of(Run(open_scope(execution, scope, execution.root, None, {})[0]))


async def show_to_gates(run: Run, thread: Thread, before: int) -> None:
    """Every earlier turn counts, also one that the model is no longer shown: a limit must not lapse with the window."""
    Past.of(run).conversation = thread.key
    stored = await entities.calls(memory_sql(scope_of(run).execution.store), thread, before)
    if stored:
        carry_in(run, [call for calls in stored for call in loads(calls)])
