"""`Call`: what a tool or a gate knows that the model does not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from corridor.errors import UsageError
from corridor.kernel.plain import Json, Packer, tag_of, unpack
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
    tool: str = ""


@dataclass(frozen=True, slots=True)
class Answered:
    """A question that the run put to a person with `run.ask`, and their answer, as plain data."""

    question: str
    answer: Any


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

    def earlier(self, /, *tools: Tool[Any, Any], **arguments: Any) -> list[Earlier]:
        """The run's successful calls to any of `tools` so far, from any flow.

        Oldest first. `arguments` keeps only the calls that were made with those values.
        """
        _check_query(tools, arguments)
        calls = scope_of(self._run).execution.history.calls
        events = [(event, tool) for tool in dict.fromkeys(tools) for event in list(calls.get(tool.name, ()))]
        found = []
        for event, tool in sorted(events, key=lambda pair: pair[0].seq):
            args = tool.parameters.decode(event.data["args"])
            if all(name in args and args[name] == arguments[name] for name in arguments):
                found.append(Earlier(args, tool.result.decode(event.data["value"], "an earlier result"), tool.name))
        return found

    def answers(self) -> list[Answered]:
        """What people answered to this run's `run.ask` so far, oldest first.

        These come from the inbox, so no model and no tool result can put words there.
        """
        found: dict[int, Answered] = {}
        for record in list(scope_of(self._run).execution.history.records.values()):
            ended = record.outcome
            if ended and (ended.type, ended.name) == ("ask.done", "question"):
                question = next((opened.data["reason"] for opened in record.marked("request.opened")), "")
                found[ended.seq] = Answered(question, unpack(ended.data["value"]))
        return [found[seq] for seq in sorted(found)]

    def __repr__(self) -> str:
        return f"Call(tenant={self.tenant!r}, run_id={self.run_id!r}, key={self.key!r})"


def _check_query(tools: Sequence[Tool[Any, Any]], arguments: Mapping[str, Any]) -> None:
    """A slip would match nothing, and a gate that caps repeats would then allow every one."""
    if not tools or not all(hasattr(tool, "parameters") for tool in tools):
        raise UsageError(
            f"call.earlier takes one tool or more, as declared with @tool.read or @tool.write; got {tools}"
        )
    for tool in tools:
        if unknown := [name for name in arguments if name not in tool.parameters.names]:
            raise UsageError(f"call.earlier names {unknown[0]!r}, which is not an argument of {tool.name}")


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
    if isinstance(data, dict) and tag_of(data) == "$bytes":
        text = unpack(data).decode("utf-8", "surrogateescape")
        return Packer("").pack(scrub(text, secrets).encode("utf-8", "surrogateescape"))
    if isinstance(data, dict):
        return {scrub(key, secrets): scrub(item, secrets) for key, item in data.items()}
    return data
