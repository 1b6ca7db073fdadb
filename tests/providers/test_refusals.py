"""Requests that a provider refuses or spoils, and errors that no retry can cure."""

import json
import traceback
from typing import get_args

import pytest
from openai import AsyncOpenAI
from openai.types.responses import ResponseError

from corridor.errors import ModelError, UsageError
from corridor.models import Prompt, Reply, ToolResult, ToolSpec, User, model
from tests.providers.replies import PROTOCOLS, SIGNATURE, chat, failure, message, says, thinks_and_calls, tool_use
from tests.providers.server import Answer, sse

SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
LOOKUP = ToolSpec("lookup", "Find an invoice.", SCHEMA)
NAMES = {"openai-chat": "gpt-5.5", "openai": "gpt-5.5", "anthropic": "claude-sonnet-5-5", "google": "gemini-3.8-flash"}


@pytest.mark.parametrize(
    ("protocol", "why"),
    [
        ("anthropic", "Invalid `signature` in `thinking` block. The block is bound to a different conversation."),
        ("openai", "The encrypted content for item rs_1 could not be verified."),
        ("google", "Corrupted thought signature."),
    ],
)
async def test_refused_reasoning_is_left_out_from_then_on_and_later_reasoning_is_kept(protocol, why, server, connect):
    thought = thinks_and_calls(protocol, "lookup", {"id": "7"})
    server.say(thought, failure(400, why), thought)
    messages = [User("hi")]
    for _ in range(3):
        reply = await connect(protocol).complete(messages)
        messages += [reply, ToolResult(reply.tool_calls[0].id, "lookup", "found")]

    assert [request.raw.count(SIGNATURE.encode()) for request in server.requests] == [0, 1, 0, 1]
    assert server.requests[-1].raw.count(b"found") == 2


@pytest.mark.parametrize(
    ("protocol", "why"),
    [
        ("anthropic", "The compiled grammar is too large, which would cause performance issues."),
        ("anthropic", "output_config.format.schema: Empty schema is not supported."),
        ("openai", "Invalid schema for function 'lookup': too many properties."),
        ("openai-chat", "Invalid schema for response_format 'answer': 'format' is not permitted."),
        ("google", "The specified schema produces a constraint that has too many states for serving."),
    ],
)
async def test_a_refused_schema_is_asked_for_in_words_and_others_stay_enforced(protocol, why, server, connect):
    def is_enforced(request):
        return any(mark in request.raw for mark in (b"json_schema", b"responseJsonSchema", b'"strict":true'))

    server.say(failure(400, why), says(protocol, "{}"))
    asked = connect(f"{protocol}:{NAMES[protocol]}")
    for schema in (SCHEMA, SCHEMA, {**SCHEMA, "title": "Other"}):
        await asked.complete(Prompt([User("hi")], tools=[LOOKUP], output=schema))

    assert list(map(is_enforced, server.requests)) == [True, False, False, True]
    assert b"fits this JSON Schema" in server.requests[1].raw


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_refusal_with_nothing_to_leave_out_is_raised_at_once(protocol, server, connect):
    server.say(failure(400, "bad schema, bad signature"))
    with pytest.raises(ModelError, match="bad schema"):
        await connect(protocol).complete("hi")
    assert len(server.requests) == 1


async def test_a_reply_that_failed_its_schema_is_emptied_and_still_counted(server, connect):
    said = {"type": "text", "text": '{"id": "7"}'}
    server.say(message(said, tool_use("refund", {"cents": 1}), stop="schema_enforcement_failed"))
    reply = await connect("anthropic").complete("hi")
    assert (reply.text, reply.tool_calls, reply.usage.output_tokens) == ("", [], 7)


async def test_of_the_sdks_stream_errors_only_those_that_may_pass_are_retryable(server, connect):
    codes = [*get_args(ResponseError.model_fields["code"].annotation), "context_length_exceeded", "cyber_policy"]
    gpt, retryable = connect("openai", breaker=0), set()
    for code in codes:
        server.say(sse({"type": "response.failed", "response": {"status": "failed", "error": {"code": code}}}))
        with pytest.raises(ModelError) as failed:
            await gpt.complete("hi", stream=True)
        if failed.value.retryable:
            retryable.add(code)
    assert retryable == {"server_error", "rate_limit_exceeded", "vector_store_timeout"}


@pytest.mark.parametrize(
    ("protocol", "error", "requests"),
    [
        ("anthropic", {"type": "billing_error"}, 1),
        ("anthropic", {"type": "overloaded_error"}, 2),
        ("openai-chat", {"code": "content_filter"}, 1),
        ("openai-chat", {"code": 429, "type": "insufficient_quota"}, 1),
        ("openai-chat", {"code": "rate_limit_exceeded", "type": "invalid_request_error"}, 2),
        ("google", {"code": 400, "status": "FAILED_PRECONDITION"}, 1),
        ("google", {"code": 503, "status": "UNAVAILABLE"}, 2),
    ],
)
async def test_an_error_in_a_stream_is_retried_only_if_it_may_pass(protocol, error, requests, server, connect, waits):
    server.say(sse({"error": error}))
    with pytest.raises(ModelError):
        await connect(protocol, retries=1).complete("hi", stream=True)
    assert len(server.requests) == requests


async def test_a_spending_limit_is_not_taken_for_a_rate_limit(server, connect, waits):
    server.say(Answer({"error": {"code": "project_spend_limit_exceeded"}}, 429))
    with pytest.raises(ModelError):
        await connect("openai", retries=2).complete("hi")
    assert len(server.requests) == 1


def reads(tokens):
    return chat({"content": "ok"}, usage={"prompt_tokens": tokens, "completion_tokens": 1})


@pytest.mark.parametrize(
    "text", ["The invoice was paid twice. " * 1000, "这张发票付了两次款" * 2000, "1234567," * 2000]
)
async def test_a_reply_to_a_prompt_that_ollama_cut_is_an_error(text, server, connect):
    server.say(reads(4096))
    with pytest.raises(ModelError, match=r"read only 4,096 tokens.*OLLAMA_CONTEXT_LENGTH") as failed:
        await connect("ollama").complete(text)
    assert not failed.value.retryable


async def test_a_long_prompt_that_ollama_read_whole_is_answered(server, connect):
    server.say(reads(3020))
    thought = Reply(f"<think>{'hm ' * 5000}</think>Yes.")
    assert (await connect("ollama").complete([User(" information" * 3000), thought, User("Sure?")])).text == "ok"


@pytest.mark.parametrize("padding", [0, 570])
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_no_credential_reaches_an_error_or_its_traceback(protocol, padding, server, connect):
    key, password = "sk-0123456789abcdefghijklmnopqrstuvwxyz", "open/sesame"
    url = server.url.replace("://", "://ada:open%2Fsesame@") + "?token=query-secret"

    def echo(request):
        return failure(401, f"{'x' * padding} {key} {password} {url} {json.dumps(request.headers)} query-secret")

    server.say(echo)
    with pytest.raises(ModelError) as failed:
        await connect(protocol, base_url=url, api_key=key).complete("hi")
    told = "".join(traceback.format_exception(failed.value))
    assert "HTTP 401" in told
    assert not [secret for secret in (key[:18], "sesame", "query-secret", "YWRhOm9wZW4") if secret in told]


async def test_the_key_of_a_users_own_client_stays_out_of_errors(server):
    server.say(failure(401, "Incorrect key: sk-own-client"))
    async with AsyncOpenAI(base_url=server.url, api_key="sk-own-client") as client:
        with pytest.raises(ModelError, match=r"Incorrect key: \[key\]"):
            await model("openai:m", client=client).complete("hi")


def test_a_bad_base_url_is_quoted_without_its_password():
    with pytest.raises(UsageError, match=r"not '127\.0\.0\.1/v1'"):
        model("openai:m", base_url="htp://ada:sesame@127.0.0.1/v1?key=sesame")
