"""A chat whose model does what each message says, and ways to look at what it was shown."""

from corridor import Agent, Conversation, Run, flow, tool
from corridor.models.messages import Reply, ToolResult, User
from corridor.testing import ScriptedModel, use

ANA, BO = {"entity": "ana"}, {"entity": "bo"}


@tool.write
async def pay(cents: int) -> str:
    """Pay, once a person approves."""
    return f"paid {cents}"


def obey(prompt):
    last = prompt.messages[-1]
    if isinstance(last, ToolResult):
        return last.text[:200]
    if last.text.startswith("pay"):
        return use("pay", cents=int(last.text.split()[1]))
    return "heard " + ", ".join(message.text for message in prompt.messages if isinstance(message, User))


def watched(script, prompts):
    """A model that keeps a copy of each prompt's messages, and checks that every call there has its result."""

    def answer(prompt):
        waiting = []
        for message in prompt.messages:
            if isinstance(message, ToolResult):
                assert message.call_id == waiting.pop(0)
            else:
                assert not waiting
                waiting = [call.id for call in message.tool_calls] if isinstance(message, Reply) else []
        assert not waiting
        assert isinstance(prompt.messages[0], User)
        prompts.append(list(prompt.messages))
        return script(prompt)

    return ScriptedModel(answer)


def chat_with(script=obey, tools=(pay,), prompts=None, agent=None, **options):
    model = watched(script, [] if prompts is None else prompts)
    return Conversation("chat", Agent("assistant", model=model, tools=list(tools), **agent or {}), **options)


async def said(archive, entity="ana", tenant=None):
    return [turn.messages[0].text for turn in reversed(await archive.turns(entity, tenant=tenant, limit=1000))]


async def approve_all(app, tenant=None, **options):
    for request in await app.approvals(tenant=tenant):
        await app.approve(request.id, tenant=tenant, by="finance", **options)


class Doer:
    """Runs any function of a `Run` as a run of its own, and returns what the function did."""

    def __init__(self, open_app, *parts, **options):
        @flow(uses=parts)
        async def do(run: Run) -> None:
            self.value = await self.function(run)

        self.flow, self.app = do, open_app(do, **options)

    async def result(self, function, context=ANA, **options):
        self.function = function
        return await self.app.run(self.flow, context=context, **options)

    async def __call__(self, function, context=ANA, **options):
        result = await self.result(function, context, **options)
        assert result.status == "done", result.reason
        return self.value
