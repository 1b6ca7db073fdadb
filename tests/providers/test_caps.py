"""An output cap that is above the model's own limit."""

import pytest

from corridor import Agent, Budget, ModelError
from corridor.models import Prompt, User
from tests.providers.replies import PROTOCOLS, failure, says
from tests.providers.server import sse

TOO_LARGE = "max_tokens is too large: 8192. This model supports at most 4096 completion tokens."
CROWDED = (
    "The maximum context length is 4096 tokens, but you requested 8292 (100 in the messages, 8192 in the completion)."
)


def cap_in(request):
    body = request.body | request.body.get("generationConfig", {})
    return next(body[name] for name in ("max_tokens", "max_output_tokens", "maxOutputTokens") if name in body)


def caps_sent(server):
    return [cap_in(request) for request in server.requests]


def limited(protocol, limit, message=TOO_LARGE):
    return lambda request: failure(400, message) if cap_in(request) > limit else says(protocol, "ok")


def asking_for(cap):
    return Prompt([User("hi")], max_tokens=cap)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_budgets_cap_comes_down_to_the_models_limit_and_stays_there(protocol, server, connect, make_app):
    server.say(limited(protocol, 4096))
    agent = Agent("clerk", model=connect(protocol), budget=Budget(tokens=100_000))
    app = make_app(agent)
    for _ in range(2):
        result = await app.run(agent, "hi")
        assert (result.output, result.usage.steps) == ("ok", 1)
    assert caps_sent(server) == [8192, 4096, 4096]


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens for claude-3-haiku",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
        "It has a maxOutputTokens value of 8192 but the supported range is from 1 (inclusive) to 4097 (exclusive).",
        "`max_completion_tokens` must be less than or equal to `4096`",
        "The maximum tokens you requested exceeds the model limit of 4096.",
    ],
)
async def test_anthropics_required_cap_comes_down_however_the_refusal_is_worded(message, server, connect):
    server.say(limited("anthropic", 4096, message))
    assert (await connect("anthropic").complete("hi")).text == "ok"
    assert caps_sent(server) == [8192, 4096]


async def test_a_long_prompt_lowers_only_its_own_cap(server, connect):
    server.say(limited("openai-chat", 3996, CROWDED))
    small = connect("openai-chat")
    await small.complete(asking_for(7000))
    await small.complete(asking_for(3000))
    assert caps_sent(server) == [7000, 4096, 2048, 3000]


async def test_a_refusal_that_no_cap_cures_is_an_error_and_is_not_held_against_later_calls(server, connect):
    server.say(failure(400, "The request exceeds the maximum tokens of this model."))
    small = connect("openai-chat")
    with pytest.raises(ModelError, match="exceeds the maximum"):
        await small.complete(asking_for(1024))
    server.say(says("openai-chat", "ok"))
    await small.complete(asking_for(1024))
    assert caps_sent(server) == [1024, 512, 256, 1024]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_tokens": 8192}, TOO_LARGE),
        ({"options": {"max_tokens": 8192}}, TOO_LARGE),
        ({}, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ({}, "The input token count (2845475) exceeds the maximum number of tokens allowed (1048576)."),
    ],
)
async def test_the_users_own_cap_and_other_refusals_are_errors_at_once(settings, message, server, connect):
    server.say(failure(400, message))
    with pytest.raises(ModelError, match="HTTP 400"):
        await connect("openai-chat", **settings).complete(asking_for(8192))
    assert caps_sent(server) == [8192]


@pytest.mark.parametrize("message", [TOO_LARGE, "stream_options is not supported"])
async def test_nothing_is_asked_again_once_text_has_been_shown(message, server, connect):
    server.say(sse({"choices": [{"delta": {"content": "Hel"}}]}, {"error": {"code": 400, "message": message}}))
    heard = []
    with pytest.raises(ModelError):
        await connect("openai-chat").complete(asking_for(8192), stream=heard.append)
    assert (heard, len(server.requests)) == (["Hel"], 1)
