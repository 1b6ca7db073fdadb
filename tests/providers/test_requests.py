"""What goes on the wire."""

import base64
import json
from copy import deepcopy

import pytest

from corridor.errors import ModelError, UsageError
from corridor.models import File, Prompt, Reply, ToolCall, ToolResult, ToolSpec, User, model
from tests.providers import replies
from tests.providers.replies import PROTOCOLS, SIGNATURE, failure, says, text_events, thinks_and_calls
from tests.providers.sdk_types import accepted
from tests.providers.server import sse

SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
LOOKUP = ToolSpec("lookup", "Find an invoice.", SCHEMA)
NAMES = {"openai-chat": "gpt-5", "openai": "gpt-5", "anthropic": "claude-sonnet-4-5", "google": "gemini-3-pro"}


def values(node, key):
    """Every value under `key`, at any depth."""
    if isinstance(node, dict):
        return ([node[key]] if key in node else []) + values(list(node.values()), key)
    return [found for item in node for found in values(item, key)] if isinstance(node, list) else []


def answered(reply, text="found"):
    return [User("hi"), reply, *(ToolResult(call.id, call.name, text) for call in reply.tool_calls)]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_full_request_fits_the_sdks_own_types(protocol, stream, server, connect):
    files = (File(b"\x89PNG\xff\xfe", "image/png"), File(b"%PDF-1.7", "application/pdf", "bill.pdf"))
    messages = [
        User("What are these?", files),
        Reply("Looking.", [ToolCall("lookup", {"id": "7"}, "call_1"), ToolCall("lookup", {}, "call_2", "{oops")]),
        ToolResult("call_1", "lookup", "paid twice"),
        ToolResult("call_2", "lookup", "not JSON", error=True),
        Reply("It was paid twice."),
        User("Thanks"),
    ]
    server.say(sse(*text_events(protocol, "ok")) if stream else says(protocol, "ok"))
    prompt = Prompt(messages, "Be brief.", [LOOKUP], SCHEMA, max_tokens=321)
    assert (await connect(f"{protocol}:{NAMES[protocol]}").complete(prompt, stream)).text == "ok"

    assert accepted(protocol, server.sent)
    assert not accepted(protocol, {**server.sent, "tools": [{"nonsense": 1}]})
    text = json.dumps(server.sent)
    for expected in ("What are these?", "Be brief.", "Find an invoice.", "paid twice", "not JSON", "Looking.", "321"):
        assert expected in text
    assert all(base64.b64encode(file.data).decode() in text for file in files)
    [schema] = values(server.sent, "responseJsonSchema" if protocol == "google" else "schema")
    assert schema["properties"] == SCHEMA["properties"]
    assert "test-key-123" in str(server.requests[0].headers)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_any_string_can_be_sent(protocol, server, connect):
    odd, sent = "a\0b\ud800c\ud83d\ude00\u2028", "a\0b\ufffdc😀\u2028"
    tool = ToolSpec("lookup", odd, {"type": "object", "properties": {"n": {"maximum": float("inf")}}})
    reply = Reply(odd, [ToolCall("lookup", {odd: odd}, "call_1")])
    server.say(says(protocol, "ok"))
    await connect(protocol).complete(Prompt([*answered(reply, odd), User(odd)], odd, [tool]))
    assert json.dumps(server.sent).count(json.dumps(sent)[1:-1]) >= 5


@pytest.mark.parametrize("protocol", ["anthropic", "google"])
async def test_empty_texts_are_not_sent_where_they_are_refused(protocol, server, connect):
    server.say(says(protocol, "ok"))
    await connect(protocol).complete([User(""), Reply(""), *answered(Reply("", [ToolCall("lookup")]), "")])
    for key in ("text", "content", "parts"):
        assert all(values(server.sent, key))


@pytest.mark.parametrize("ids", [("", "", ""), ("x", "x", "x"), ("c00000002", "", "no good" * 20)])
@pytest.mark.parametrize(
    ("protocol", "call_key", "result_key"),
    [("openai-chat", "id", "tool_call_id"), ("openai", "call_id", "call_id"), ("anthropic", "id", "tool_use_id")],
)
async def test_blank_or_repeated_ids_are_replaced_in_pairs(protocol, call_key, result_key, ids, server, connect):
    first = Reply("", [ToolCall("one", {}, ids[0]), ToolCall("two", {}, ids[1])])
    results = [ToolResult(ids[1], "two", "result 2"), ToolResult(ids[0], "one", "result 1")]
    later = [Reply("", [ToolCall("three", {}, ids[2])]), ToolResult(ids[2], "three", "result 3")]
    server.say(says(protocol, "ok"))
    await connect(protocol).complete([User("hi"), first, *results, *later])
    calls = list(dict.fromkeys(values(server.sent, call_key)))
    assert len(calls) == 3
    assert all(call.isalnum() for call in calls)
    assert list(dict.fromkeys(values(server.sent, result_key))) == calls
    text = json.dumps(server.sent)
    assert text.index("result 1") < text.index("result 2") < text.index("result 3")


async def test_a_call_without_a_result_and_a_result_without_a_call_are_paired_up(server, connect):
    server.say(says("openai-chat", "ok"))
    messages = [ToolResult("gone", "lookup", "old"), Reply("", [ToolCall("lookup", {}, "a")]), User("well?")]
    await connect("openai-chat").complete(messages)
    assert [message["role"] for message in server.sent["messages"]] == ["user", "assistant", "tool", "user"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_reasoning_goes_back_to_its_own_provider_alone(protocol, server, connect):
    server.say(thinks_and_calls(protocol, "lookup", {"id": "7"}))
    reply = await connect(protocol).complete("hi")
    assert reply.text == ""
    before = deepcopy(reply)
    for other in PROTOCOLS:
        server.say(says(other, "ok"))
        await connect(other).complete(Prompt(answered(reply), tools=[LOOKUP]))
        text = json.dumps(server.sent)
        assert (SIGNATURE in text) == (other == protocol)
        assert other == protocol or "private thought" not in text
        assert other == protocol == "openai-chat" or accepted(other, server.sent)
    assert reply == before


async def test_anthropics_streamed_blocks_go_back_whole_and_in_order(server, connect):
    deltas = [{"type": "thinking_delta", "thinking": word} for word in ("Let me ", "see.")]
    deltas.append({"type": "signature_delta", "signature": SIGNATURE})
    events = replies.message_events(
        replies.block(0, {"type": "thinking", "thinking": "", "signature": ""}, *deltas),
        replies.block(1, {"type": "text", "text": ""}, {"type": "text_delta", "text": "Looking."}),
        replies.block(2, {"type": "redacted_thinking", "data": "hidden"}),
        replies.block(3, replies.tool_use("lookup", {}), {"type": "input_json_delta", "partial_json": '{"id": "7"}'}),
    )
    server.say(sse(*events), says("anthropic", "ok"))
    built = connect("anthropic")
    await built.complete(answered(await built.complete("hi", stream=True)))
    assert server.sent["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "Let me see.", "signature": SIGNATURE},
        {"type": "text", "text": "Looking."},
        {"type": "redacted_thinking", "data": "hidden"},
        replies.tool_use("lookup", {"id": "7"}),
    ]


async def test_geminis_streamed_signature_stays_on_its_part(server, connect):
    signed = {
        "functionCall": {"name": "lookup", "args": {"some_id": None, "camelCase": 1}},
        "thoughtSignature": SIGNATURE,
    }
    second = {"functionCall": {"name": "lookup", "args": {}, "id": "given"}}
    chunks = [replies.gemini(part, finish=None) for part in ({"text": "Look"}, {"text": "ing."}, signed, second)]
    server.say(sse(*chunks, replies.gemini({"text": ""})), says("google", "ok"))
    built = connect("google")
    await built.complete(answered(await built.complete("hi", stream=True)))
    assert server.sent["contents"][1]["parts"] == [{"text": "Looking."}, signed, second]
    assert values(server.sent["contents"][2], "id") == ["given"]


async def test_streamed_reasoning_fields_are_joined(server, connect):
    detail = {"type": "reasoning.text", "index": 0}
    extra = {"google": {"thought_signature": SIGNATURE}}
    deltas = [
        {"reasoning_content": "Let me ", "reasoning_details": [{**detail, "text": "Let me ", "signature": ""}]},
        {"reasoning_content": "see.", "reasoning_details": [{**detail, "text": "see."}]},
        {"reasoning_details": [{**detail, "signature": SIGNATURE}]},
        {"tool_calls": [replies.chat_call("lookup", "{}", extra_content=extra)]},
    ]
    server.say(sse(*map(replies.chunk, deltas), "[DONE]"), says("openai-chat", "ok"))
    built = connect("openai-chat")
    await built.complete(answered(await built.complete("hi", stream=True)))
    assert server.sent["messages"][1] == {
        "role": "assistant",
        "content": None,
        "reasoning_content": "Let me see.",
        "reasoning_details": [{**detail, "text": "Let me see.", "signature": SIGNATURE}],
        "tool_calls": [replies.chat_call("lookup", "{}", extra_content=extra)],
    }


async def test_reasoning_that_only_points_at_stored_state_is_left_out(server, connect):
    stub = {"type": "reasoning", "id": "rs_1", "summary": []}
    server.say(replies.response(stub, replies.response_call("lookup", "{}")), says("openai", "ok"))
    built = connect("openai")
    await built.complete(answered(await built.complete("hi")))
    assert server.sent["store"] is False
    assert values(server.sent["input"], "id") == []


@pytest.mark.parametrize(
    ("protocol", "answer"),
    [
        ("openai", replies.response(replies.response_text("card 4242", phase="commentary"))),
        ("anthropic", replies.message({"type": "redacted_thinking", "data": "x"}, {"type": "text", "text": "4242"})),
        ("google", replies.gemini({"text": "card 4242", "thoughtSignature": SIGNATURE})),
    ],
)
async def test_text_that_was_edited_does_not_come_back_with_the_native_blocks(protocol, answer, server, connect):
    server.say(answer)
    built = connect(protocol)
    reply = await built.complete("hi")
    reply.text = "redacted"
    await built.complete([User("hi"), reply, User("go on")])
    assert "4242" not in json.dumps(server.sent)


async def test_another_models_call_gets_geminis_marker_in_place_of_a_signature(server, connect):
    server.say(says("google", "ok"))
    await connect("google:gemini-3-pro").complete(answered(Reply("", [ToolCall("a"), ToolCall("b")])))
    assert values(server.sent, "thoughtSignature") == ["skip_thought_signature_validator"]


async def test_anthropic_caches_the_instructions_and_a_conversation_that_will_go_on(server, connect):
    server.say(says("anthropic", "ok"))
    marks = []
    for tools, cache in [([], True), ([LOOKUP], True), ([LOOKUP], False)]:
        await connect("anthropic", cache=cache).complete(Prompt([User("hi")], "Be brief.", tools))
        marks.append([len(values(server.sent[key], "cache_control")) for key in ("system", "messages")])
    assert marks == [[1, 0], [1, 1], [0, 0]]


@pytest.mark.parametrize("spec", ["openai-chat:qwen3", "openai:qwen3", "ollama:qwen3", "google:gemini-2.5-flash"])
async def test_a_schema_that_would_shut_out_tools_is_asked_for_in_words(spec, server, connect):
    server.say(says(spec.partition(":")[0].replace("ollama", "openai-chat"), "ok"))
    for tools in ([LOOKUP], []):
        await connect(spec).complete(Prompt([User("hi")], tools=tools, output=SCHEMA))
        assert bool(values(server.sent, "schema") + values(server.sent, "responseJsonSchema")) == (not tools)
        assert not tools or "fits this JSON Schema" in json.dumps(server.sent)


async def test_a_field_that_the_server_does_not_know_is_left_out_from_then_on(server, connect):
    def picky(request):
        unknown = request.body.keys() & {"stream_options", "response_format"}
        return failure(400, f"Unknown parameter: {min(unknown)}") if unknown else says("openai-chat", "ok")

    server.say(picky)
    built = connect("openai-chat:gpt-4")
    for _ in range(2):
        assert (await built.complete(Prompt([User("hi")], output=SCHEMA), stream=True)).text == "ok"
    assert len(server.requests) == 4
    assert "fits this JSON Schema" in server.sent["messages"][0]["content"]


async def test_a_bad_value_is_an_error_and_not_a_field_to_leave_out(server, connect):
    server.say(failure(400, "Invalid 'temperature': below the minimum"))
    with pytest.raises(ModelError, match="below the minimum"):
        await connect("openai").complete(Prompt([User("hi")], temperature=-1))
    assert len(server.requests) == 1


async def test_options_are_laid_over_the_body(server, connect):
    server.say(says("google", "ok"))
    options = {"generationConfig": {"thinkingConfig": {"thinkingBudget": 0}, "temperature": None}}
    await connect("google", options=options, max_tokens=50).complete(Prompt([User("hi")], max_tokens=99, temperature=1))
    assert server.sent["generationConfig"] == {"maxOutputTokens": 50, "thinkingConfig": {"thinkingBudget": 0}}


async def test_role_and_content_dicts_are_accepted(server, connect):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAEC"}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [image, {"type": "text", "text": "What is this?"}]},
        {"role": "assistant", "content": None, "tool_calls": [replies.chat_call("lookup", '{"id": "7"}')]},
        {"role": "tool", "tool_call_id": "call_1", "content": "an invoice"},
    ]
    server.say(says("openai-chat", "ok"))
    await connect("openai-chat").complete(messages)
    assert server.sent["messages"] == messages


@pytest.mark.parametrize(
    ("prompt", "why"),
    [
        ([], "no messages"),
        (None, "not NoneType"),
        (["hi"], "message 1 cannot be read: it is a str"),
        ([{"content": "hi"}], "it has no 'role'"),
        ([{"role": "robot", "content": "hi"}], "its role is 'robot'"),
        ([{"role": "user", "content": [{"image_url": {"url": "https://a.test/x.png"}}]}], "data: URL"),
    ],
)
async def test_a_bad_prompt_is_named(prompt, why, connect):
    with pytest.raises(UsageError, match=why):
        await connect("openai-chat").complete(prompt)


def own_client(protocol, url):
    if protocol == "google":
        from google import genai

        options = {"base_url": url, "headers": {"x-team": "billing"}, "retry_options": {"attempts": 4}}
        client = genai.Client(api_key="k", http_options=options)
        return client, client.aio.aclose
    import anthropic
    import openai

    kind = anthropic.AsyncAnthropic if protocol == "anthropic" else openai.AsyncOpenAI
    client = kind(base_url=url, api_key="k", default_headers={"x-team": "billing"}, max_retries=3)
    return client, client.close


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_users_client_is_used_without_its_retries_and_left_open(protocol, server):
    client, close = own_client(protocol, server.url)
    built = model(f"{protocol}:x", client=client, retries=0)
    server.say(failure(503), says(protocol, "ok"), sse(*text_events(protocol, "ok")))
    with pytest.raises(ModelError, match="HTTP 503"):
        await built.complete("hi")
    await built.aclose()
    assert [(await built.complete("hi", stream)).text for stream in (False, True)] == ["ok", "ok"]
    assert [request.headers["x-team"] for request in server.requests] == ["billing"] * 3
    await close()


async def test_azures_client_picks_the_deployment(server):
    import openai

    server.say(says("openai-chat", "ok"))
    async with openai.AsyncAzureOpenAI(azure_endpoint=server.url, api_key="k", api_version="2025-01-01") as client:
        await model("openai-chat:support", client=client).complete("hi")
    assert server.requests[0].path == "/openai/deployments/support/chat/completions?api-version=2025-01-01"
    assert server.requests[0].headers["api-key"] == "k"
    with openai.OpenAI(api_key="k", base_url=server.url) as blocking, pytest.raises(UsageError, match="AsyncOpenAI"):
        model("openai:x", client=blocking)


async def test_vertex_clients_keep_their_own_paths(server):
    import anthropic
    from google import genai

    server.say(says("anthropic", "ok"), says("google", "ok"))
    settings = {"region": "eu", "project_id": "p", "access_token": "t", "base_url": server.url}
    async with anthropic.AsyncAnthropicVertex(**settings) as claude:
        assert (await model("anthropic:claude-x", client=claude).complete("hi")).text == "ok"
    gemini = genai.Client(vertexai=True, api_key="k", http_options={"base_url": server.url})
    assert (await model("google:gemini-x", client=gemini).complete("hi")).text == "ok"
    await gemini.aio.aclose()
    assert [request.path.partition("/publishers/")[2] for request in server.requests] == [
        "anthropic/models/claude-x:rawPredict",
        "google/models/gemini-x:generateContent",
    ]


async def test_an_older_claude_is_asked_for_the_schema_in_words(server, connect):
    server.say(failure(400, "'claude-3' does not support output format."), says("anthropic", "ok"))
    await connect("anthropic:claude-3").complete(Prompt([User("hi")], output=SCHEMA))
    assert ["output_config" in request.body for request in server.requests] == [True, False]
    assert "fits this JSON Schema" in server.sent["system"][0]["text"]


async def test_a_server_that_cannot_stream_is_asked_without(server, connect):
    server.say(failure(400, "Streaming is not supported"), says("openai-chat", "whole"))
    heard = []
    assert (await connect("openai-chat").complete("hi", stream=heard.append)).text == "whole"
    assert (heard, [bool(request.body.get("stream")) for request in server.requests]) == (["whole"], [True, False])


async def test_an_older_geminis_unsigned_call_gets_the_marker_too(server, connect):
    server.say(replies.gemini({"functionCall": {"name": "a", "args": {}}}), says("google", "ok"))
    reply = await connect("google:gemini-2.5-flash-lite").complete("hi")
    await connect("google:gemini-3-pro").complete(answered(reply))
    assert values(server.sent, "thoughtSignature") == ["skip_thought_signature_validator"]


@pytest.mark.parametrize(("cap", "budgets"), [(None, [10_000]), (10_001, [10_000]), (8192, [4096]), (1024, [])])
async def test_anthropics_thinking_stays_below_the_token_cap(cap, budgets, server, connect):
    server.say(says("anthropic", "ok"))
    thinker = connect("anthropic", options={"thinking": {"type": "enabled", "budget_tokens": 10_000}})
    await thinker.complete(Prompt([User("hi")], max_tokens=cap))
    assert (values(server.sent, "budget_tokens"), server.sent["max_tokens"]) == (budgets, cap or 18_192)
    assert accepted("anthropic", server.sent)
