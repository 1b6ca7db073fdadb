"""Asking a run to stop for good. One that failed or gave up can be asked too, since it could be resumed."""

from __future__ import annotations

from corridor.events import RUN_CANCEL_REQUESTED, SAGA_ENDED
from corridor.store.protocol import ENDED, RunRow, Store
from corridor.store.retention import REASON, data_of
from corridor.values.packing import dumps

_STOPPED = ("failed", "gave_up")
_REOPEN = f"""UPDATE runs SET status = 'running', wake_at = ?, epoch = epoch + 1
    WHERE number = ? AND status IN {_STOPPED} AND reason <> '{REASON}'"""
_ASK = f"""INSERT INTO inbox (run, type, path, payload)
    SELECT number, '{RUN_CANCEL_REQUESTED}', '', ? FROM runs WHERE number = ? AND status NOT IN {ENDED}"""


async def ask_to_cancel(store: Store, run: RunRow, by: str | None, now: float) -> None:
    """Whoever takes the run up next finds the request, and ends it before any of its code runs."""
    payload = dumps({"by": by})
    if run.status not in _STOPPED:
        await store.signal(run.number, RUN_CANCEL_REQUESTED, "", payload)
    elif not await _is_an_undone_saga(store, run):
        await store.sql.transact((_REOPEN, (now, run.number)), (_ASK, (payload, run.number)))


async def _is_an_undone_saga(store: Store, run: RunRow) -> bool:
    return any(not scope for scope, _ in await data_of(store.sql, run, SAGA_ENDED))
