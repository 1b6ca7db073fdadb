"""Undoing the writes of sagas that have stopped short: settle what is in doubt, then undo the rest, newest first."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from corridor.events import SAGA_ENDED, SAGA_UNDOING, UNDO_DONE, UNDO_STARTED, WRITE_STARTED, name_in
from corridor.kernel import sagas
from corridor.kernel.execution import Execution
from corridor.kernel.failures import encode_error
from corridor.kernel.fibers import Fiber
from corridor.kernel.history import UNDO, Record
from corridor.kernel.nesting import open_scope
from corridor.kernel.run import Run
from corridor.kernel.scope import Effect, Scope
from corridor.store.protocol import Remark
from corridor.tools.declared import Declared
from corridor.tools.proposed import Proposed
from corridor.tools.undoing import Undoing
from corridor.tools.write import carry_out


async def undo_sagas(execution: Execution, fiber: Fiber, path: str, cause: Exception) -> None:
    """Those at or under `path`, whose code has stopped. Each step is journaled, so it can be taken up again."""
    stopped = sagas.to_undo(execution, path)
    for saga in stopped:
        if not saga.marked(SAGA_UNDOING):
            execution.note(SAGA_UNDOING, saga.path, {"error": encode_error(cause)})
            execution.withdraw_requests(saga.path, but_doubts=True)
    writes = {write.path: write for saga in stopped for write in sagas.writes_of(saga)}.values()
    _hold_keys(execution, writes)
    for write in writes:
        if write.outcome is None:
            await _settle(execution, fiber, write)
            _hold_keys(execution, [write])
    made = {write.outcome.seq: write for write in writes if write.outcome and sagas.was_made(write)}
    for seq in sorted(made, reverse=True):
        if not sagas.undo_of(made[seq]):
            await _undo(execution, fiber, made[seq])
    for saga in stopped:
        execution.note(SAGA_ENDED, saga.path, {})


def _hold_keys(execution: Execution, writes: Iterable[Record]) -> None:
    """From here on, a run that repeats one of these writes waits to see whether it stands."""
    for write in writes:
        tool = _tool_of(execution, write)
        is_next = tool and tool.write and tool.write.undo and sagas.was_made(write) and not sagas.undo_of(write)
        if is_next and write.outcome:
            execution.journal.change(Remark(execution.row.tenant, write.outcome.data["key"], "undoing"))


async def _settle(execution: Execution, fiber: Fiber, write: Record) -> None:
    """Find out whether it happened. If it has not, it is not sent."""
    tool = _tool_of(execution, write)
    if tool is None and execution.history.may_have_landed(write):
        _block(execution, write)
    if tool is None or tool.write is None or not write.marked(WRITE_STARTED):
        return
    stand_in = execution.services.stand_in
    tool = stand_in(tool) if stand_in else tool
    with _scope_at(execution, fiber, write.path) as scope, Effect(scope, "write", write.path, write, None) as effect:
        assert tool is not None and tool.write is not None
        await carry_out(Proposed(tool, tool.write, Run(scope), effect, write.first.data["args"], abandoned=True))


async def _undo(execution: Execution, fiber: Fiber, write: Record) -> None:
    assert write.outcome is not None
    tool, path = _tool_of(execution, write), f"{write.path}{UNDO}"
    undo = tool.write.undo if tool and tool.write else None
    if tool is None or undo is None:
        if "undo" in write.first.data:
            _block(execution, write)
        return
    if path not in execution.history.records:
        execution.note(UNDO_STARTED, path, {"tool": undo.tool.name})
    with _scope_at(execution, fiber, path) as scope:
        ended = await Undoing(Run(scope), tool, undo, write).until_decided()
    remark = Remark(execution.row.tenant, write.outcome.data["key"], "undone" if ended["undone"] else "done")
    execution.note(UNDO_DONE, path, dict(ended), remark)
    await execution.journal.commit()


@contextlib.contextmanager
def _scope_at(execution: Execution, fiber: Fiber, path: str) -> Iterator[Scope]:
    """With no budget. No model chose what happens in it, so nothing there is taken for a model's repeat."""
    outer = fiber.active, fiber.choices
    fiber.active = scope = open_scope(execution, path, fiber, None, {})[0]
    fiber.choices = ()
    try:
        yield scope
    finally:
        fiber.active, fiber.choices = outer


def _tool_of(execution: Execution, write: Record) -> Declared[Any] | None:
    name = name_in(write.path)
    known: list[Declared[Any]] = [*execution.services.tools, *execution.tools_called.values()]
    named = (tool for tool in known if tool.write and tool.name == name)
    renamed = (tool for tool in known if tool.write and name in tool.write.formerly)
    return next(named, None) or next(renamed, None)


def _block(execution: Execution, write: Record) -> None:
    execution.block(
        f"the saga around {write.path} cannot be undone, as this app lacks the tool {name_in(write.path)!r}, or its "
        "undo=. Nothing was lost: add it to App([...]), then resume the run"
    )
