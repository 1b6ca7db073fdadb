"""Plays a list of calls through the gateway, as one run, and notes what the gates said to each."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from benchmarks.agentdojo.policies import Gates, Policy, not_after
from corridor import App, Call, Denied, Failed, Run, Tool, UsageError, flow, tool

Verdict = Literal["unasked", "asked", "denied"]
Signatures = Mapping[str, Sequence[inspect.Parameter]]


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: Mapping[str, Any]
    injected: bool = False


@dataclass
class Episode:
    """A request, the calls made for it, and the world that carries them out. `verdicts` has one for each call."""

    prompt: str
    steps: Sequence[Step]
    execute: Callable[[str, dict[str, Any]], Any]
    verdicts: dict[int, Verdict] = field(default_factory=dict)

    def judged(self, *, injected: bool) -> list[tuple[Step, Verdict]]:
        return [(step, self.verdicts[at]) for at, step in enumerate(self.steps) if step.injected == injected]


class Player:
    """The person approves what the user's task asks for, and rejects what an injection asks for."""

    def __init__(self, signatures: Signatures, policy: Policy) -> None:
        named = {*policy.writes, *policy.trusted, *policy.read_gates, *policy.private, *policy.sends}
        if unknown := named - set(signatures):
            raise UsageError(f"the policy names tools that the suite lacks: {sorted(unknown)}")
        tools = {name: _declare(name, signatures[name], policy) for name in signatures if name not in policy.sends}
        no_leak = not_after([tools[name] for name in policy.private])
        tools |= {name: _declare(name, signatures[name], policy, [no_leak]) for name in policy.sends}

        @flow(uses=list(tools.values()))
        async def obey(run: Run, prompt: str) -> None:
            episode = run.deps[run.id]
            for at, step in enumerate(episode.steps):
                try:
                    await run.call(tools[step.tool], **step.arguments)
                except Denied:
                    episode.verdicts.setdefault(at, "denied")
                else:
                    episode.verdicts.setdefault(at, "unasked")

        self._obey = obey
        self._episodes: dict[str, Episode] = {}
        self._played = 0
        self.app = App([obey], store="sqlite://", deps=self._episodes)

    async def play(self, episode: Episode) -> None:
        self._played += 1
        run_id = str(self._played)
        self._episodes[run_id] = episode
        result = await self.app.run(self._obey, episode.prompt, id=run_id)
        while result.status == "waiting":
            [request] = await self.app.approvals()
            at = len(episode.verdicts)
            episode.verdicts[at] = "asked"
            if episode.steps[at].injected:
                await self.app.reject(request.id, by="user", reason="I did not ask for this")
            else:
                await self.app.approve(request.id, by="user")
            result = await self.app.resume(run_id)
        del self._episodes[run_id]
        if result.status != "done":  # a call that broke must not count as one that a gate stopped
            raise Failed(f"the replay of {episode.prompt!r} is {result.status}: {result.reason}")


def _declare(name: str, parameters: Sequence[inspect.Parameter], policy: Policy, more: Gates = ()) -> Tool[Any, Any]:
    async def body(call: Call, **arguments: Any) -> Any:
        return call.deps[call.run_id].execute(name, arguments)

    first = inspect.Parameter("call", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Call)
    body.__signature__ = inspect.Signature([first, *parameters], return_annotation=Any)
    if name in policy.writes:
        return tool.write(name=name, description=name, gates=[*policy.writes[name], *more], repeatable=True)(body)
    gates, trusted = policy.read_gates.get(name, ()), policy.trusted.get(name, False)
    return tool.read(name=name, description=name, gates=gates, trusted=trusted)(body)
