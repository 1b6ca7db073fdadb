"""`Call`: what a tool or a gate knows that the model does not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from corridor.errors import UsageError
from corridor.kernel.run import Run
from corridor.tools.earlier import Answered, Earlier, Past, Recorded


class Call:
    """Name it as the first parameter of a tool, a gate or a check. The model neither sees nor supplies it."""

    __slots__ = ("_key", "_path", "_run", "_secrets")

    def __init__(
        self, run: Run, key: str = "", secrets: Mapping[str, str] | None = None, path: str | None = None
    ) -> None:
        self._run = run
        self._key = key
        self._path = path  # of the write that it is for
        self._secrets = secrets or {}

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

    def earlier(self, /, *tools: Recorded, **arguments: Any) -> list[Earlier]:
        """The run's successful calls to any of `tools` so far, from any flow.

        Oldest first. `arguments` keeps only the calls that were made with those values.
        """
        _check_query(tools, arguments)
        past = Past.of(self._run)
        found = [(entry, tool) for tool in dict.fromkeys(tools) for entry in past.calls(tool, arguments)]
        return [entry.read(tool) for entry, tool in sorted(found, key=lambda pair: pair[0].order)]

    def latest(self, tool: Recorded, /, **arguments: Any) -> Earlier | None:
        """The last of `earlier(tool, **arguments)`, if there is one, without reading the rest."""
        _check_query([tool], arguments)
        entry = Past.of(self._run).latest(tool, arguments)
        return entry.read(tool) if entry else None

    def answers(self) -> list[Answered]:
        """What people answered to this run's `run.ask` so far, oldest first.

        These come from the inbox, so no model and no tool result can put words there.
        """
        return Past.of(self._run).answers()

    def __repr__(self) -> str:
        return f"Call(tenant={self.tenant!r}, run_id={self.run_id!r}, key={self.key!r})"


def run_of(call: Call) -> Run:
    """The way in for Corridor's own tools and gates."""
    return call._run  # noqa: SLF001 - a property would be offered to every gate


def write_path_of(call: Call) -> str | None:
    """The path of the write that `call` is for, if it is for one."""
    return call._path  # noqa: SLF001


def _check_query(tools: Sequence[Recorded], arguments: Mapping[str, Any]) -> None:
    """A slip would match nothing, and a gate that caps repeats would then allow every one."""
    if not tools or not all(hasattr(tool, "parameters") for tool in tools):
        raise UsageError(
            f"call.earlier takes one tool or more, as declared with @tool.read or @tool.write; got {tools}"
        )
    for tool in tools:
        if unknown := [name for name in arguments if name not in tool.parameters.names]:
            raise UsageError(f"call.earlier names {unknown[0]!r}, which is not an argument of {tool.name}")
