"""Whether a write is still its client's last word, or another has been sent since."""

from __future__ import annotations

from collections.abc import Iterable

from corridor.proxy.serving import Serving
from corridor.runtime.calls import how_far
from corridor.store.protocol import RunRow
from corridor.store.sessions import SessionTable

_LATEST = 20  # calls of each tool


async def writes_since(serving: Serving, run: RunRow, sessions: Iterable[str]) -> dict[str, list[RunRow]]:
    """The calls that were sent after `run` had ended, or may have been, by the server's name for their tool."""
    runtime = serving.app.runtime
    flows = {name: runtime.registry.call_to(tool).name for name, tool in serving.tools.items() if tool.write}
    later: dict[str, list[RunRow]] = {}
    for session in sessions:
        table = SessionTable(runtime.store.sql, run.tenant, session)
        for name, flow in flows.items():
            for id in await table.run_ids(None, flow, None, _LATEST):
                other = await runtime.store.run(run.tenant, id)
                if other and other.updated_at > run.updated_at and await how_far(runtime.store, other):
                    later.setdefault(name, []).append(other)
    return later
