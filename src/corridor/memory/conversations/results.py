"""A conversation's large tool results, which are kept as evidence and read back a page at a time."""

from __future__ import annotations

import functools
from typing import Any

from corridor.agent import long_results
from corridor.agent.long_results import page_of
from corridor.errors import NotFound, ToolError
from corridor.kernel.run import Run
from corridor.memory import evidence
from corridor.memory.naming import entities_around
from corridor.memory.place import place_of, visit
from corridor.memory.redaction import Redactor
from corridor.memory.tables import entities
from corridor.models.messages import ToolResult
from corridor.tools.call import Call, run_of
from corridor.tools.declare import Tool, tool

READER = "read_evidence"
READERS = (READER, long_results.READER)  # they only repeat what another call returned


async def keep_result(run: Run, field: str, result: ToolResult) -> str:
    """Returns the id by which `reader` finds it."""
    label = ascii(result.name)[1:-1][:64]  # the name is the model's own when it called a tool that does not exist
    return await visit(run, field, "evidence", str, functools.partial(evidence.keep, label=label, text=result.text))


def reader(field: str, page: int) -> Tool[Any, Any]:
    @tool.read(name=READER)
    async def read_evidence(call: Call, id: str, offset: int = 0, find: str = "") -> str:
        """Read part of a long tool result that was kept as evidence.

        Args:
            id: Its id, which starts with ev_.
            offset: The character to start from.
            find: Skip to the next place where this text occurs.
        """
        place = await place_of(run_of(call), field, call.key)
        try:
            kept = await evidence.fetch(place.sql, call.tenant, place.entity, id)
        except NotFound as error:
            raise ToolError(error.reason, code="invalid_arguments") from None
        since = await entities.removals_before(place.sql, kept.run_id, call.tenant, place.entity)
        redactor = await Redactor.load(place.sql, call.tenant, entities_around(run_of(call), place.entity), since)
        return page_of(redactor.text(kept.text, since), offset, find, page)

    return read_evidence
