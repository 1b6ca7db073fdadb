"""Bare Pydantic AI, on the Temporal integration that it ships. An approval is a signal to the workflow."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from pydantic_ai import ApprovalRequired, DeferredToolRequests, RunContext
from pydantic_ai.durable_exec.temporal import PydanticAIPlugin, PydanticAIWorkflow, TemporalDurability
from temporalio import workflow
from temporalio.client import Client
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from benchmarks.outside.on_pydantic_ai import agent_with
from benchmarks.outside.provider import ASK_ABOVE, Provider
from benchmarks.outside.script import Stop, User

_quiet = Runtime(telemetry=TelemetryConfig(logging=None))
_provider: ContextVar[Provider] = ContextVar("provider")  # the worker's own, so that only one worker is killed


async def refund(run: RunContext[User], charge: str, cents: int) -> str:
    """Refund a charge."""
    if cents > ASK_ABOVE and not run.tool_call_approved:
        raise ApprovalRequired
    return await _provider.get().pay_within_cap(charge, cents)


durability = TemporalDurability(activity_config={"start_to_close_timeout": timedelta(seconds=15)})
agent = agent_with([refund], capabilities=[durability])


@workflow.defn
class Ticket(PydanticAIWorkflow):
    __pydantic_ai_agents__ = (agent,)

    def __init__(self) -> None:
        self._approved = False
        self._stopped = ""

    @workflow.run
    async def run(self, user: User, prompt: str) -> None:
        result = await agent.run(prompt, deps=user)
        if isinstance(result.output, DeferredToolRequests):
            self._stopped = "paused"
            await workflow.wait_condition(lambda: self._approved)
            approvals = result.output.build_results(approve_all=True)
            await agent.run(message_history=result.all_messages(), deferred_tool_results=approvals, deps=user)
        self._stopped = "done"

    @workflow.signal
    def approve(self) -> None:
        self._approved = True

    @workflow.query
    def stopped(self) -> str:
        return self._stopped


class Desk:
    def __init__(self, client: Client, queue: str) -> None:
        self._client = client
        self._queue = queue

    async def start(self, user: User, prompt: str) -> Stop:
        ticket = await self._client.start_workflow(
            Ticket.run, args=[user, prompt], id=self._id(user), task_queue=self._queue
        )
        while not (stopped := await ticket.query(Ticket.stopped)):
            await asyncio.sleep(0.5)
        return Stop(paused=[ticket.id] if stopped == "paused" else [])

    async def say_yes(self, user: User) -> Stop:
        await self._client.get_workflow_handle(self._id(user)).signal(Ticket.approve)
        return await self.recover(user, "")

    async def recover(self, user: User, prompt: str) -> Stop:
        """Temporal hands the workflow to this worker by itself."""
        await self._client.get_workflow_handle(self._id(user)).result()
        return Stop()

    def _id(self, user: User) -> str:
        return f"{self._queue}/{user.conversation}"


@contextlib.asynccontextmanager
async def open_desk(provider: Provider, address: str) -> AsyncIterator[Any]:
    _provider.set(provider)
    client = await Client.connect(address, plugins=[PydanticAIPlugin()], runtime=_quiet)
    async with Worker(
        client, task_queue=provider.folder, workflows=[Ticket], workflow_runner=UnsandboxedWorkflowRunner()
    ):
        yield Desk(client, provider.folder)
