"""One message and its answer: what an agent, or each member of a team, is given for it, and what is kept of it."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.agent.agent import Agent
from corridor.agent.attaching import as_message
from corridor.agent.toolbox import Toolbox
from corridor.errors import Denied
from corridor.kernel.run import Run
from corridor.memory import Memory
from corridor.memory.conversations import History, Past
from corridor.models.messages import Message, Reply, ToolResult, User
from corridor.shapes.briefs import Brief, Filter, Leg, briefing
from corridor.shapes.conversation.members import checked_by, messages_of, past_for, recap_for
from corridor.shapes.conversation.offloading import Offloading
from corridor.shapes.team import AnyFlow
from corridor.shapes.transfers import Setting
from corridor.values.packing import as_text


@dataclass(frozen=True, slots=True)
class Equipment:
    """What a conversation adds to its agents. `toolboxes` are by agent, and `checked` has seen each message first."""

    answerer: AnyFlow
    checked: AnyFlow | None
    toolboxes: Mapping[AnyFlow, Toolbox]
    memories: Sequence[Memory]
    large_result: int


class Exchange(Setting):
    def __init__(self, equipment: Equipment, history: History, past: Past, message: User, notes: list[User]) -> None:
        self.owner = past.agent
        self._equipment = equipment
        self._history = history
        self._past = past
        self._message = message
        self._notes = notes

    # For a single agent

    async def converse(self, agent: Agent[Any], run: Run) -> Any:
        messages = [*self._past.messages(), *self._notes, self._message]
        first = len(messages) - 1
        output = await self._equip(agent, messages, first).converse(run, messages)
        if agent.output_checks.checks and as_text(output) != messages[-1].text:
            messages[-1] = Reply(as_text(output))  # the history holds what the user was told, with a reviewer's edits
        await self._keep(run, [self._message, *_work_in(messages[first + 1 : -1]), messages[-1]], "")
        return output

    # For a team

    async def open(
        self, run: Run, agent: Agent[Any], brief: Brief, context_filter: Filter | None
    ) -> tuple[Agent[Any], list[Message]]:
        task = agent.encode_input(brief.task)[1]
        past = self._past
        if agent is not self._equipment.checked and agent.input_checks.checks:
            past = checked_by(agent.name, past)
            try:
                task = await agent.input_checks.apply(run, task, agent.input.annotation)
            except Denied:
                await self._history.withhold(run)
                raise
        earlier = past_for(run, self._equipment.answerer, agent.name, past, context_filter)
        messages = [*earlier, *self._notes, as_message(task), *briefing(run, brief.legs, brief.reason)]
        return self._equip(agent, messages, len(earlier)), messages

    def recap(self, run: Run, member: AnyFlow, context_filter: Filter | None) -> str:
        return recap_for(run, self._equipment.answerer, member.name, self._past, context_filter)

    async def close(self, run: Run, legs: Sequence[Leg], answer: Any) -> None:
        worked = messages_of(legs, answer, self._history.call_id)
        await self._keep(run, [self._message, *worked], legs[-1].agent)

    # For both

    def _equip(self, agent: Agent[Any], messages: list[Message], first: int) -> Agent[Any]:
        """Flows hold no per-run state, so this turn's model goes on a copy."""
        history = self._history
        equipped = copy.copy(agent)
        equipped.toolbox = self._equipment.toolboxes[agent]
        equipped.shortens_results = False
        large = self._equipment.large_result
        equipped.model = Offloading(agent.model, history.field, messages, first, large, history.window)
        return equipped

    async def _keep(self, run: Run, messages: Sequence[Message], agent: str) -> None:
        await self.learn(run)
        await self._history.answer(run, messages, self._past, agent)

    async def learn(self, run: Run) -> None:
        """A lesson quotes its run, so it goes into no memory that other entities share."""
        for memory in self._equipment.memories:
            if memory.entity is not None:
                await memory.learn(run)


def _work_in(messages: Sequence[Message]) -> list[Message]:
    """The calls and their results. Answers that were sent back, and the reasons, were never said to the user."""
    return [m for m in messages if isinstance(m, ToolResult) or (isinstance(m, Reply) and m.tool_calls)]
