"""Scripted members for the tests of the team patterns."""

import asyncio

from corridor import Agent, Call, allow_all, ask, flow, tool
from corridor.models import Reply, ToolResult
from corridor.testing import ScriptedModel
from tests.support import events_of


class Watched(ScriptedModel):
    """Keeps what it was asked, and refuses, as providers do, a history in which calls and results do not pair up."""

    def __init__(self, replies, **options):
        super().__init__(replies, **options)
        self.prompts = []

    async def generate(self, prompt, on_text=None):
        waiting = []
        for message in prompt.messages:
            if isinstance(message, ToolResult):
                waiting.remove(message.call_id)
            else:
                assert not waiting
                waiting = [call.id for call in message.tool_calls] if isinstance(message, Reply) else []
        assert not waiting
        self.prompts.append((list(prompt.messages), {spec.name: spec for spec in prompt.tools}))
        return await super().generate(prompt, on_text)


def agent(name, *replies, **options):
    return Agent(name, model=Watched(replies), **options)


def stubborn(name, reply, **options):
    return Agent(name, model=Watched(lambda _: reply), **options)


def seen(member, turn=-1):
    return "\n".join(message.text for message in member.model.prompts[turn][0])


def offered(member, turn=-1):
    return member.model.prompts[turn][1]


def says(name, answer):
    async def member(run, _):
        return answer

    return flow(name=name)(member)


@flow
async def throws(run, _):
    raise RuntimeError("the index is down")


@flow
async def hangs(run, _):
    await asyncio.Event().wait()


@tool.read
def look_up(invoice: str) -> str:
    return f"{invoice} was charged twice"


def payer(ledger, *, asks=False, then=None):
    """A write with no business key, so that nothing but the pattern stands between it and a repeat."""

    def find(call, invoice):
        return "paid" if f"{invoice} {call.key}" in ledger.lines else None

    @tool.write(gates=[(lambda: ask("it is money")) if asks else allow_all], reconcile=find)
    async def pay(call: Call, invoice: str) -> str:
        ledger.add(invoice, call.key)
        if then:
            await then()
        return "paid"

    return pay


async def notes(app, result, name):
    return [event.data["value"] for event in await events_of(app, result.id, "note.done") if event.name == name]


async def owners(app, result):
    return [note["owner"] for note in await notes(app, result, "owner")]
