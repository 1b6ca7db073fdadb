"""`Conversation`: an agent that knows one entity, across runs and days."""

from __future__ import annotations

import copy
import functools
from collections.abc import Sequence
from typing import Any, TypeVar

from corridor.errors import UsageError
from corridor.kernel.budget import Budget
from corridor.kernel.counts import check_count
from corridor.kernel.plain import Json, as_text
from corridor.kernel.run import Run, scope_of
from corridor.memory import Memory
from corridor.memory.place import entity_in, label
from corridor.models.base import Model
from corridor.models.messages import Message, Reply, User
from corridor.models.spec import model
from corridor.shapes.agent import Agent
from corridor.shapes.conversation.history import History, Unstreamed
from corridor.shapes.conversation.queue import holding
from corridor.shapes.conversation.shelving import Shelving, reader
from corridor.shapes.flow import Flow, Part
from corridor.shapes.structure import END, START, Edge, Node, Structure
from corridor.shapes.toolbox import Toolbox
from corridor.store.entities import Thread

Out = TypeVar("Out")


class Conversation(Flow[Any, Out]):
    """Each run is one message and its answer. Messages to one entity are answered one at a time, in order.

    Args:
        name: What the history is kept under. The agent can change while this stays.
        entity: The field of the run's context that holds the entity's id.
        window: The most tokens of earlier turns that the model is shown.
        summarise: A model that summarises the turns which leave the window. Without one, they are just left out.
        memory: The agent gets its tools, and a briefing from it with each message; and each turn adds to its lessons.
        large_result: A tool result of more tokens than this is kept as evidence, and passed by reference.
        budget: For one turn, its summary included.
        description: By default, the agent's.
    """

    def __init__(
        self,
        name: str,
        agent: Agent[Out],
        *,
        entity: str = "entity",
        window: int = 16_000,
        summarise: Model | str | None = None,
        memory: Memory | Sequence[Memory] | None = None,
        large_result: int = 4000,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        if not isinstance(agent, Agent):
            raise UsageError(f"expected Conversation(name, agent), with an Agent; got {name!r} and {agent!r}")
        super().__init__(
            name,
            input=agent.input.annotation,
            output=agent.output.annotation,
            description=description or agent.description,
            budget=budget,
        )
        self.agent = agent
        self.tool_input = agent.tool_input
        self.entity = label(entity, "entity=, the name of a field of the context,")
        self._window = check_count(window, 100, "window")
        self._large = check_count(large_result, 100, "large_result")
        self._summariser = None if summarise is None else Unstreamed(model(summarise))
        memory = memory or []
        self._memories: list[Memory] = list(memory) if isinstance(memory, Sequence) else [memory]
        if not all(isinstance(given, Memory) for given in self._memories):
            raise UsageError(f"memory= of {name!r} must be a Memory, or a list of them; got {memory!r}")
        own = list(agent.toolbox.tools.values())
        self._added = [tool for given in self._memories for tool in given.tools if tool not in own]
        if own or agent.sources or self._added:
            self._added.append(reader(self.entity, self._large))
        self._toolbox = Toolbox(agent.name, [*own, *self._added])

    def parts(self) -> Sequence[Part]:
        return [self.agent, *self._added]

    def describe(self) -> Structure:
        name = self.agent.name
        calls = tuple(Edge(name, tool.name, "call") for tool in self._added)
        nodes = tuple(Node(part.name, part) for part in self.parts())
        return Structure(nodes, (Edge(START, name, pipes=True), *calls, Edge(name, END, pipes=True)))

    def encode_input(self, input: Any) -> tuple[Json, Any]:
        return self.agent.encode_input(input)

    async def run(self, run: Run, input: Any, /) -> Out:
        thread = Thread(run.tenant, self.name, entity_in(run.context, self.entity))
        history = History(thread, self.entity, scope_of(run).path, self._window, self._summariser)
        async with holding(run, thread, self.entity):
            input = await self.agent.input_checks.apply(run, input, self.input.annotation)
            message = input if isinstance(input, User) else User(as_text(input))
            earlier = await history.open(run, message)
            briefings = [await memory.briefing(run, message.text) for memory in self._memories]
            # A briefing is what users once said, so it has their role and not that of the instructions.
            messages = [*earlier, *(User(briefing) for briefing in briefings if briefing), message]
            answer = functools.partial(self._answer, history, messages)
            try:
                return await run.scope(
                    self.agent.name, answer, returns=self.output.annotation, budget=self.agent.budget
                )
            except Exception:
                await self._learn(run)
                raise

    async def _answer(self, history: History, messages: list[Message], run: Run) -> Out:
        first = len(messages) - 1
        agent = copy.copy(self.agent)  # flows hold no per-run state, so this turn's model goes on a copy
        agent.toolbox = self._toolbox
        agent.model = Shelving(agent.model, self.entity, messages, first, self._large, self._window)
        output = await agent.converse(run, messages)
        if agent.output_checks.checks and as_text(output) != messages[-1].text:
            messages[-1] = Reply(as_text(output))  # the history holds what the user was told, with a reviewer's edits
        await self._learn(run)
        await history.answer(run, messages[first:])
        return output

    async def _learn(self, run: Run) -> None:
        """A lesson quotes its run, so it goes into no memory that other entities share."""
        for memory in self._memories:
            if memory.entity is not None:
                await memory.learn(run)
