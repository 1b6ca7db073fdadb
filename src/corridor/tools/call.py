"""`Call`: what a tool or a gate knows that the model does not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from corridor.errors import UsageError
from corridor.kernel.plain import Json
from corridor.kernel.run import Run, scope_of
from corridor.kernel.strand import call_off_loop

if TYPE_CHECKING:
    from corridor.tools.declare import Tool

_SHORTEST_SCRUBBED = 4  # removing shorter strings would only mangle results


@dataclass(frozen=True, slots=True)
class Earlier:
    """A call that succeeded earlier in the run."""

    args: dict[str, Any]
    result: Any


class Call:
    """Name it as the first parameter of a tool, a gate or a check. The model neither sees nor supplies it."""

    __slots__ = ("_before", "_key", "_run", "_secrets")

    def __init__(
        self, run: Run, key: str = "", secrets: Mapping[str, str] | None = None, before: int | None = None
    ) -> None:
        self._run = run
        self._key = key
        self._secrets = secrets or {}
        self._before = before

    @property
    def tenant(self) -> str:
        return self._run.tenant

    @property
    def run_id(self) -> str:
        return self._run.id

    @property
    def context(self) -> Any:
        return self._run.context

    @property
    def deps(self) -> Any:
        return self._run.deps

    @property
    def key(self) -> str:
        """The same in every attempt at this call. Pass it on as the idempotency key."""
        return self._key

    def secret(self, name: str) -> str:
        """This tenant's secret. The tool must list it in `secrets=`; gates get none."""
        if name not in self._secrets:
            raise UsageError(f"the secret {name!r} is not available here: list it in the tool's secrets=[...]")
        return self._secrets[name]

    def earlier(self, tool: Tool[Any, Any]) -> list[Earlier]:
        """The run's successful calls to `tool`, from any flow, that ended before this call began. Oldest first."""
        events = list(scope_of(self._run).execution.history.calls.get(tool.name, ()))
        return [
            Earlier(tool.parameters.decode(e.data["args"]), tool.result.decode(e.data["value"], "an earlier result"))
            for e in events
            if self._before is None or e.seq < self._before
        ]

    def __repr__(self) -> str:
        return f"Call(tenant={self.tenant!r}, run_id={self.run_id!r}, key={self.key!r})"


async def resolve_secrets(run: Run, names: Sequence[str]) -> dict[str, str]:
    source = scope_of(run).execution.services.secrets
    secrets = {}
    for name in names:
        value = await call_off_loop(source, run.tenant, name) if source else None
        if not isinstance(value, str):
            raise UsageError(f"tenant {run.tenant!r} has no secret {name!r}: add it to App(secrets=), then resume")
        secrets[name] = value
    return secrets


def scrub(data: Json, secrets: Mapping[str, str]) -> Json:
    """`data` without the secrets. Client libraries like to quote a rejected key in their errors."""
    if isinstance(data, str):
        for name, value in secrets.items():
            if len(value) >= _SHORTEST_SCRUBBED:
                data = data.replace(value, f"[secret {name}]")
        return data
    if isinstance(data, list):
        return [scrub(item, secrets) for item in data]
    if isinstance(data, dict):
        return {scrub(key, secrets): scrub(item, secrets) for key, item in data.items()}
    return data
