"""Where in the store a run's memory is, and how a visit to it is journaled."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from corridor.errors import StoreError, UsageError
from corridor.kernel.run import Run, scope_of
from corridor.memory.tables import entities, memory_sql
from corridor.store.protocol import RunRow, Sql
from corridor.values.codec import codec_for
from corridor.values.labels import MAX_LABEL, is_label

T = TypeVar("T")


def label(value: Any, what: str) -> str:
    if not is_label(value):
        raise UsageError(f"{what} must be 1 to {MAX_LABEL} printable characters; got {repr(value)[:80]}")
    return str(value)


def entity_in(context: Any, field: str) -> str:
    """The entity comes from the run's context alone, which no model sees and nothing can change."""
    value = context.get(field) if isinstance(context, Mapping) else getattr(context, field, None)
    if value is None:
        raise UsageError(
            f"the run's context does not say whose it is: pass context={{{field!r}: ID}} when you start it"
        )
    return label(str(value) if type(value) is int or isinstance(value, UUID) else value, f"the context's {field!r}")


@dataclass(frozen=True, slots=True)
class Place:
    """A run at one point of its journal. `entity` is empty for what its whole tenant shares."""

    sql: Sql
    run: RunRow
    path: str
    entity: str
    now: float

    @property
    def forked(self) -> bool:
        """A fork reads what its parent's entity remembers, and changes none of it."""
        return self.run.parent is not None


async def place_of(run: Run, field: str | None, path: str) -> Place:
    """Also records that the run belongs to the entity: its journal is about to hold that entity's data."""
    execution = scope_of(run).execution
    entity = "" if field is None else entity_in(run.context, field)
    if entity:
        await entities.ensure_linked(memory_sql(execution.store), execution.row, entity)
    return Place(memory_sql(execution.store), execution.row, path, entity, execution.clock())


async def visit(run: Run, field: str | None, name: str, returns: Any, work: Callable[[Place], Awaitable[T]]) -> T:
    """As `run.step`, except that a store's fault is no result: the run stops, and does the work again on resuming."""
    codec = codec_for(returns)
    with scope_of(run).effect("step", name) as effect:
        if effect.outcome is None:
            try:
                data, _ = codec.encode(await work(await place_of(run, field, effect.path)), f"the result of {name}")
            except StoreError:
                raise
            except Exception as error:
                await effect.fail(error)
            await effect.done({"value": data})
        return effect.replay_value(codec)  # type: ignore[no-any-return]
