"""Each protocol that llama.cpp speaks, against llama.cpp itself and a real model."""

import asyncio

import pytest

from corridor import Agent, App, Budget, Run, flow, model, tool
from corridor.models import Reply, ToolCall, ToolResult, User
from corridor.models.local import LocalModel

pytestmark = pytest.mark.real_model

# The smallest model that makes a native tool call, and it does so only after seeing one.
WEIGHTS = "HuggingFaceTB/SmolLM2-360M-Instruct"
EXAMPLE = [
    User("What is the weather in Rome?"),
    Reply(tool_calls=[ToolCall("get_weather", {"city": "Rome"}, "example")]),
    ToolResult("example", "get_weather", "Rainy, 12 degrees"),
    Reply("It is rainy and 12 degrees in Rome."),
]


@pytest.fixture(scope="module")
def endpoint():
    local = LocalModel(WEIGHTS, context=1024, threads=1)
    yield asyncio.run(local.serve())
    asyncio.run(local.aclose())


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("protocol", ["openai-chat", "openai", "anthropic"])
async def test_an_agent_completes_a_tool_call(protocol, stream, endpoint, tmp_path):
    asked = []

    @tool.read
    async def get_weather(city: str) -> str:
        """Get the weather in a city."""
        asked.append(city)
        return "Sunny, 23 degrees"

    options = {"temperature": 0, "parallel_tool_calls": False}
    client = model(f"{protocol}:small", f"{endpoint.url}/v1", endpoint.api_key, max_tokens=60, options=options)
    agent = Agent("forecaster", model=client, tools=[get_weather])

    @flow
    async def forecast(run: Run, question: str) -> str:
        return await agent.converse(run, [*EXAMPLE, User(question)])

    question, settings = "What is the weather in Paris?", {"id": "one", "budget": Budget(steps=2)}
    async with App([forecast, agent], store=f"sqlite:///{tmp_path / 'runs.db'}") as app:
        if stream:
            assert "model.text" in [event.type async for event in app.stream(forecast, question, **settings)]
        result = await app.run(forecast, question, **settings)
    assert (result.status, asked) == ("done", ["Paris"]), result.reason
    assert "23" in result.output
    assert not result.usage.estimated
