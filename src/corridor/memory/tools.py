"""Memory as a model's tools. None takes a tenant or an entity, and none writes evidence or a lesson."""

from __future__ import annotations

from collections.abc import Awaitable, Sequence
from typing import Any, TypeVar

from corridor.errors import ModelError, NotFound, ToolError, UsageError
from corridor.memory.place import Place, place_of
from corridor.memory.records import FactKind, day_of
from corridor.memory.repository import Draft, Repository
from corridor.tools.call import Call, run_of
from corridor.tools.decisions import Decision, Gate, allow, deny
from corridor.tools.declare import Tool, tool
from corridor.tools.gates import built_in

T = TypeVar("T")

RECALLED = 8


def tools_for(
    repository: Repository, field: str | None, prefix: str, gates: Sequence[Gate], tokens: int
) -> list[Tool[Any, Any]]:
    async def place(call: Call) -> Place:
        return await place_of(run_of(call), field, call.key)

    @built_in
    async def not_in_a_fork(call: Call) -> Decision:
        return deny("this run is a fork, which cannot change memory") if (await place(call)).forked else allow()

    @tool.read(name=f"{prefix}recall")
    async def recall(call: Call, query: str) -> list[dict[str, str]]:
        """Search what was remembered in earlier conversations. Ask in plain words."""
        found = await repository.recall(await place(call), query, RECALLED, tokens)
        return [{"id": fact.id, "text": fact.text, "source": fact.source, "date": day_of(fact)} for fact in found]

    # What a model stored for a whole tenant would carry one customer's words to all the others.
    if field is None:
        return [recall]

    @tool.write(name=f"{prefix}remember", gates=[not_in_a_fork, *gates], idempotent=True, repeatable=True)
    async def remember(call: Call, text: str, kind: FactKind = "fact", replaces: str = "") -> str:
        """Store one lasting statement about this user for later conversations.

        Args:
            text: The statement, complete in itself.
            kind: A preference says how the user wants to be served, and is always recalled.
            replaces: The id of a remembered fact that this corrects, if there is one.
        """

        async def store() -> str:
            if replaces:
                return (await repository.update(await place(call), replaces, text, "model")).id
            return (await repository.remember(await place(call), Draft(text, kind, None, "model"))).id

        return await _refusing(store())

    @tool.write(name=f"{prefix}forget", gates=[not_in_a_fork, *gates], idempotent=True, repeatable=True)
    async def forget(call: Call, id: str) -> str:
        """Delete a remembered fact, by its id, when it is no longer true or the user asks."""
        await _refusing(repository.forget(await place(call), id))
        return "forgotten"

    return [recall, remember, forget]


async def _refusing(change: Awaitable[T]) -> T:
    """These errors come before the store is touched, so the model can be told that nothing happened."""
    try:
        return await change
    except (NotFound, UsageError) as error:
        raise ToolError(error.reason, code="invalid_arguments") from None
    except ModelError as error:
        raise ToolError(error.reason) from None
