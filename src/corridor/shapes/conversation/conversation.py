"""`Conversation`: an agent or a team that knows one entity, across runs and days."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, TypeVar

from corridor.agent.agent import Agent
from corridor.agent.attaching import as_message
from corridor.agent.toolbox import Toolbox
from corridor.errors import UsageError
from corridor.flows.flow import Flow, Part
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.memory import Memory
from corridor.memory.conversations import reader, take_turn
from corridor.memory.place import label
from corridor.models.base import Model
from corridor.models.messages import User
from corridor.providers.spec import model
from corridor.shapes.conversation.exchange import Equipment, Exchange
from corridor.shapes.handoff import Handoff
from corridor.shapes.supervisor import Supervisor
from corridor.shapes.swarm import Swarm
from corridor.shapes.team import AnyFlow
from corridor.values.counts import check_count
from corridor.values.packing import Json

Out = TypeVar("Out")


class Conversation(Flow[Any, Out]):
    """Each run is one message and its answer. Messages to one entity are answered one at a time, in order.

    Args:
        name: What the history is kept under. The agent can change while this stays.
        agent: An `Agent`; or a `Handoff`, `Swarm` or `Supervisor`, whose last speaker gets the next message.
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
        agent: Agent[Out] | Handoff | Swarm | Supervisor,
        *,
        entity: str = "entity",
        window: int = 16_000,
        summarise: Model | str | None = None,
        memory: Memory | Sequence[Memory] | None = None,
        large_result: int = 4000,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        if not isinstance(agent, Agent | Handoff | Swarm | Supervisor):
            raise UsageError(
                "expected Conversation(name, agent), with an Agent, a Handoff, a Swarm or a Supervisor; "
                f"got {name!r} and {agent!r}"
            )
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
        large = check_count(large_result, 100, "large_result")
        self._summariser = None if summarise is None else model(summarise)
        memory = memory or []
        self._memories: list[Memory] = list(memory) if isinstance(memory, Sequence) else [memory]
        if not all(isinstance(given, Memory) for given in self._memories):
            raise UsageError(f"memory= of {name!r} must be a Memory, or a list of them; got {memory!r}")
        members = [agent] if isinstance(agent, Agent) else [part for part in agent.parts() if isinstance(part, Agent)]
        tools = [tool for given in self._memories for tool in given.tools]
        if tools or any(member.toolbox.tools or member.sources for member in members) or isinstance(agent, Supervisor):
            tools.append(reader(self.entity, large))
        self._added = [tool for tool in tools if any(tool not in member.toolbox.tools.values() for member in members)]
        toolboxes: dict[AnyFlow, Toolbox] = {
            member: Toolbox(member.name, [*member.toolbox.tools.values(), *tools]) for member in members
        }
        front = agent if isinstance(agent, Agent) else agent.front
        self._equipment = Equipment(agent, front, toolboxes, self._memories, large)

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
        async with take_turn(run, self.name, self.entity, self._window, self._summariser) as history:
            input = await self._checked(run, input)
            message = as_message(input)
            past = await history.open(run, message)
            briefings = [await memory.briefing(run, message.text) for memory in self._memories]
            # A briefing is what users once said, so it has their role and not that of the instructions.
            notes = [User(briefing) for briefing in briefings if briefing]
            exchange = Exchange(self._equipment, history, past, message, notes)
            if isinstance(self.agent, Agent):
                answer = functools.partial(exchange.converse, self.agent)
            else:
                answer = functools.partial(self.agent.work_in, exchange, input)
            try:
                return await run.scope(  # type: ignore[no-any-return]
                    self.agent.name, answer, returns=self.output.annotation, budget=self.agent.budget
                )
            except Exception:
                await exchange.learn(run)
                raise

    async def _checked(self, run: Run, input: Any) -> Any:
        """The checks of a team's first member hold for every message, also one that goes straight to another."""
        front = self._equipment.checked
        if not isinstance(front, Agent):
            return input
        return await front.input_checks.apply(run, input, self.input.annotation)
