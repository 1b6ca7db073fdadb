"""The writes that a run made in the time which a restored backup has lost, if the restore could tell.

Their keys are carried over under no run. One more row, under a key made of the run's id, lists them.
"""

from __future__ import annotations

from corridor.kernel.execution import Execution
from corridor.store.portable import key_of
from corridor.store.protocol import LOST_RUN, WriteRow
from corridor.tools.proposed import Proposed
from corridor.values.packing import loads

LIST = "lost writes "  # how the key of such a list starts


class _Keys(set[str]):
    """One loaded run's list, less those that it is known to have cleared."""


def key_of_list(run_id: str) -> str:
    return LIST + key_of(run_id)


async def is_kept_for(write: Proposed, row: WriteRow) -> bool:
    """Whether the key is pending only to hold other runs off, until this one has cleared this very write."""
    is_same = row.state == "pending" and row.run_id == LOST_RUN and row.digest == write.digest
    return is_same and row.key in await _keys_of(write.effect.execution)


async def has_passed_over(write: Proposed) -> bool:
    """Whether the run has gone another way than it did, as a saga does that times out where it had once shipped."""
    execution = write.effect.execution
    keys = await _keys_of(execution)
    for key in keys - {write.key}:
        row = await execution.store.write(execution.row.tenant, key)
        if row and row.run_id == LOST_RUN and row.state in ("pending", "done"):
            return True
        keys.discard(key)
    return False


async def _keys_of(execution: Execution) -> _Keys:
    if _Keys not in execution.indexes:
        row = await execution.store.write(execution.row.tenant, key_of_list(execution.row.id))
        execution.indexes[_Keys] = _Keys(loads(row.result) if row and row.result else ())
    keys: _Keys = execution.indexes[_Keys]
    return keys
