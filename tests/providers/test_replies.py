"""Replies of kinds that the recorded responses lack, and servers that bend the format."""

import json

import pytest

from corridor.errors import ModelError
from corridor.models import Tokens
from tests.providers import replies
from tests.providers.replies import PROTOCOLS, chat, chat_call, chunk, says, text_events
from tests.providers.server import Answer, sse

TWO_CALLS = [("a", {"n": 1}), ("b", {"n": 2})]


def calls(reply):
    assert all(call.malformed is None for call in reply.tool_calls)
    return [(call.name, call.arguments) for call in reply.tool_calls]


def piece(name=None, arguments=None, **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


STREAMED_CALLS = {
    "interleaved": [
        piece("a", "", index=0, id="1"),
        piece("b", '{"n"', index=1, id="2"),
        piece(None, '{"n": 1}', index=0),
        piece(None, ": 2}", index=1),
    ],
    "no index": [piece("a", '{"n"', id="1"), piece(None, ": 1}"), piece("b", '{"n": 2}', id="2")],
    "ids for indexes": [piece("a", "{", id="1"), piece("b", '{"n": 2}', id="2"), piece(None, '"n": 1}', id="1")],
    "all at index 0": [piece("a", '{"n": 1}', index=0, id="1"), piece("b", '{"n": 2}', index=0, id="2")],
    "no ids at all": [piece("a", '{"n": 1}', index=0, id=""), piece("b", '{"n": 2}', index=0, id="")],
    "one id for both": [piece("a", '{"n": 1}', index=0, id="1"), piece("b", '{"n": 2}', index=1, id="1")],
    "name repeated": [
        piece("a", '{"n"', index=1, id="1"),
        piece("a", ": 1}", index=1, id="1"),
        piece("a", "", index=1, id="1"),
        piece("b", '{"n": 2}', index=2, id="2"),
    ],
    "a new id in each piece": [
        piece("a", '{"n"', index=0, id="1"),
        piece("", ": 1}", index=0, id="2"),
        piece("b", '{"n": 2}', index=1, id="3"),
    ],
    "sent again whole": [piece("a", '{"n": 1}', index=0, id="1")] * 2 + [piece("b", {"n": 2}, index=1, id="2")],
    "placeholder first": [
        piece("a", "{}", index=0, id="1"),
        piece(None, '{"n": 1}', index=0),
        piece("b", '{"n": 2}', index=1, id="2"),
        piece(None, "{}", index=1),
        piece(None, None, index=2),
    ],
}


@pytest.mark.parametrize("style", STREAMED_CALLS)
async def test_streamed_parallel_calls_in_chat(style, server, connect):
    server.say(sse(*(chunk({"tool_calls": [part]}) for part in STREAMED_CALLS[style]), chunk({}, "stop")))
    assert calls(await connect("openai-chat").complete("hi", stream=True)) == TWO_CALLS


async def test_a_name_in_fragments_and_two_equal_calls(server, connect):
    parts = [piece("get_", index=0, id="1"), piece("time", "{}", index=0), piece("get_time", "{}", index=0, id="2")]
    server.say(sse(*(chunk({"tool_calls": [part]}) for part in parts), "[DONE]"))
    assert calls(await connect("openai-chat").complete("hi", stream=True)) == [("get_time", {})] * 2


async def test_streamed_parallel_calls_in_anthropic(server, connect):
    def use(index, name, *pieces):
        deltas = [{"type": "input_json_delta", "partial_json": text} for text in pieces]
        return replies.block(index, replies.tool_use(name, {}, f"id{index}"), *deltas)

    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}
    blocks = [use(0, "a", "", '{"n"', ": 1}"), replies.block(1, search), use(2, "b", '{"n": 2}'), use(3, "c", "")]
    server.say(sse(*replies.message_events(*blocks, stop="tool_use")))
    reply = await connect("anthropic").complete("hi", stream=True)
    assert calls(reply) == [*TWO_CALLS, ("c", {})]
    assert reply.usage == Tokens(11, 7)


async def test_streamed_parallel_calls_in_responses_with_an_empty_closing_event(server, connect):
    events = [
        {"type": "response.output_item.added", "output_index": n, "item": replies.response_call(name, "", name)}
        for n, name in enumerate("ab")
    ]
    for n, text in [(0, '{"n"'), (1, '{"n": 2}'), (0, ": 1}")]:
        events.append({"type": "response.function_call_arguments.delta", "output_index": n, "delta": text})
    server.say(sse(*events, {"type": "response.completed", "response": replies.response()}))
    assert calls(await connect("openai").complete("hi", stream=True)) == TWO_CALLS


@pytest.mark.parametrize(
    ("arguments", "read"),
    [
        ("", {}),
        (" ", {}),
        (None, {}),
        ("null", {}),
        ({"n": 1}, {"n": 1}),
        (json.dumps('{"n": 1}'), {"n": 1}),
        ("```json\n{'n': 1,}\n```", {"n": 1}),
    ],
)
async def test_blank_and_sloppy_arguments(arguments, read, server, connect):
    server.say(chat({"tool_calls": [chat_call("a", arguments)]}))
    assert calls(await connect("openai-chat").complete("hi")) == [("a", read)]


@pytest.mark.parametrize("arguments", ['{"n": 1', "[1]", "five", "0", '{"n": 1}{"n": 2}', "[" * 10_000], ids=range(6))
async def test_arguments_that_are_no_object_are_kept_as_malformed(arguments, server, connect):
    server.say(chat({"tool_calls": [chat_call("a", arguments)]}))
    [call] = (await connect("openai-chat").complete("hi")).tool_calls
    assert (call.arguments, call.malformed) == ({}, arguments)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_call_that_the_token_cap_cut_is_never_whole(protocol, server, connect):
    server.say(replies.cut_in_call(protocol, "refund"))
    reply = await connect(protocol).complete("hi")
    assert reply.stop == "length"
    assert [(call.arguments, call.malformed) for call in reply.tool_calls] == [({}, '{"cents": 12')]


async def test_arguments_cut_before_they_began_are_not_read_as_empty(server, connect):
    server.say(chat({"tool_calls": [chat_call("a", "{}"), chat_call("b", "")]}, "length"))
    assert [call.malformed for call in (await connect("openai-chat").complete("hi")).tool_calls] == [None, "{"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_refusal_is_a_reply_with_its_text(protocol, server, connect):
    server.say(replies.refuses(protocol, "I can't help with that."))
    reply = await connect(protocol, retries=3).complete("hi")
    assert (reply.stop, reply.text, len(server.requests)) == ("refusal", "I can't help with that.", 1)


@pytest.mark.parametrize(
    ("protocol", "answer", "detail"),
    [
        ("openai-chat", chat({"content": None}, "content_filter"), "content filter"),
        ("openai", replies.response(incomplete_details={"reason": "content_filter"}), "content filter"),
        ("anthropic", replies.message(stop="refusal", stop_details={"explanation": "Not allowed."}), "Not allowed."),
        ("google", {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "PROHIBITED_CONTENT"),
    ],
)
async def test_a_refusal_without_text_says_why(protocol, answer, detail, server, connect):
    server.say(answer)
    reply = await connect(protocol).complete("hi")
    assert (reply.stop, reply.text) == ("refusal", "")
    assert detail in reply.stop_detail


async def test_geminis_garbled_call_does_not_pass_for_an_empty_answer(server, connect, waits):
    server.say(replies.gemini(finish="MALFORMED_FUNCTION_CALL"))
    with pytest.raises(ModelError, match="MALFORMED_FUNCTION_CALL"):
        await connect("google", retries=1).complete("hi")
    assert len(server.requests) == 2


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_missing_usage_is_estimated_and_marked(protocol, server, connect):
    server.say({key: value for key, value in says(protocol, "hello").items() if not key.startswith("usage")})
    usage = (await connect(protocol).complete("hi")).usage
    assert usage.estimated
    assert min(usage.input_tokens, usage.output_tokens) > 0


async def test_half_of_the_usage_is_estimated_and_a_negative_count_is_not_believed(server, connect):
    server.say(chat({"content": "hello"}, usage={"prompt_tokens": "40", "completion_tokens": -5}))
    usage = (await connect("openai-chat").complete("hi")).usage
    assert (usage.input_tokens, usage.estimated) == (40, True)
    assert usage.output_tokens > 0


@pytest.mark.parametrize(
    ("protocol", "usage"),
    [
        ("openai-chat", {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 60}}),
        ("openai-chat", {"prompt_tokens": 100, "completion_tokens": 7, "prompt_cache_hit_tokens": 60}),
        ("openai-chat", {"input_tokens": 100.0, "output_tokens": 7, "num_cached_tokens": 60}),
        ("openai", {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 60}}),
        ("anthropic", {"input_tokens": 40, "output_tokens": 7, "cache_read_input_tokens": 60}),
        ("google", {"promptTokenCount": 100, "thoughtsTokenCount": 7, "cachedContentTokenCount": 60}),
    ],
)
async def test_cached_tokens_are_counted_within_the_input(protocol, usage, server, connect):
    server.say({**says(protocol, "hello"), "usageMetadata" if protocol == "google" else "usage": usage})
    assert (await connect(protocol).complete("hi")).usage == Tokens(100, 7, cache_read_tokens=60)


FRAMINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no space": lambda text: text.replace("data: ", "data:"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "no last line end": lambda text: text.replace("data: [DONE]", "").rstrip(),
    "no names": lambda text: "\n".join(line for line in text.split("\n") if not line.startswith("event:")),
    "keep-alives": lambda text: text.replace("\n\n", "\n\n: ping\n\ndata:\n\nid: 4\ndata: ping\n\n"),
    "data on several lines": lambda text: text.replace(', "', ',\ndata: "'),
    "JSON lines": lambda text: "\n".join(line[6:] for line in text.split("\n") if line.startswith("data: {")),
}


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("protocol", ["openai-chat", "openai", "anthropic"])
async def test_streams_however_they_are_framed_and_split(protocol, framing, server, connect):
    text = sse(*text_events(protocol, "one", "two")).body.replace("two", "é\u2028😀")
    server.say(Answer(FRAMINGS[framing](text), piece=3))
    pieces = []
    reply = await connect(protocol).complete("hi", stream=pieces.append)
    assert (pieces, reply.text, reply.usage) == (["one", "é\u2028😀"], "oneé\u2028😀", Tokens(11, 7))


@pytest.mark.parametrize("protocol", ["openai-chat", "openai", "anthropic"])
async def test_a_server_that_ignores_the_stream_flag(protocol, server, connect):
    server.say(json.dumps(says(protocol, "hello"), indent=2), sse(*text_events(protocol, "hel", "lo"), then="hang"))
    pieces = []
    built = connect(protocol)
    assert (await built.complete("hi", stream=pieces.append)).text == (await built.complete("hi")).text == "hello"
    assert pieces == ["hello"]


@pytest.mark.parametrize(
    "answer",
    [
        chat({"content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "hello"}]}),
        chat({"content": "hello", "tool_calls": None, "refusal": None}, None, error=None),
        {"choices": [{"text": "hello", "finish_reason": "stop"}]},
        [chat({"content": "hello"})],
        {"choices": [{"index": 1, "message": {"content": "other"}}, {"index": 0, "message": {"content": "hello"}}]},
        sse({"choices": [], "prompt_filter_results": []}, chunk({"content": "hello"}), chunk(None, "stop")),
        sse(chunk({"content": "hello"}), chat({"content": "hello"})),
        sse(chunk({"content": "hello"}), {"choices": None, "usage": {"prompt_tokens": 1}}, "[DONE]"),
    ],
)
async def test_bent_chat_replies(answer, server, connect):
    server.say(answer)
    assert (await connect("openai-chat").complete("hi", stream=True)).text == "hello"


@pytest.mark.parametrize("then", ["end", "drop"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_stream_that_stops_early_is_no_reply(protocol, then, server, connect):
    server.say(replies.unfinished(protocol, "Your refund is", then))
    with pytest.raises(ModelError) as caught:
        await connect(protocol).complete("hi", stream=True)
    assert caught.value.retryable


@pytest.mark.parametrize(
    ("protocol", "event"),
    [
        ("openai-chat", {"error": "overloaded"}),
        ("openai-chat", {"choices": [{"delta": {}, "finish_reason": "error", "error": {"message": "overloaded"}}]}),
        ("openai", {"type": "error", "code": "server_error", "message": "overloaded"}),
        ("openai", {"type": "response.failed", "response": {"status": "failed", "error": {"message": "overloaded"}}}),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "overloaded"}}),
        ("google", {"error": {"code": 503, "message": "overloaded"}}),
    ],
)
async def test_an_error_inside_a_stream(protocol, event, server, connect):
    server.say(Answer(replies.unfinished(protocol, "So").body + sse(event).body))
    with pytest.raises(ModelError, match="overloaded") as caught:
        await connect(protocol).complete("hi", stream=True)
    assert caught.value.retryable


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_response_that_is_no_reply_is_one_model_error(protocol, stream, server, connect):
    wrong = {"choices": "x", "output": 5, "content": [7], "candidates": "x"}
    built = connect(protocol, breaker=0)
    for body in ["", "<html>Sign in</html>", "null", "[1]", "{}", b"\xff\x00", "[" * 100_000, wrong, 'data: {"a\n\n']:
        server.say(Answer(body))
        with pytest.raises(ModelError, match=f"^{protocol}:test-model: "):
            await built.complete("hi", stream)


async def test_an_empty_delta_beside_a_whole_message_hides_nothing(server, connect):
    answer = chat({"content": "Paris", "tool_calls": [chat_call("a", '{"n": 1}')]})
    answer["choices"][0]["delta"] = {"role": "assistant", "content": ""}
    server.say(answer)
    reply = await connect("openai-chat").complete("hi")
    assert (reply.text, calls(reply)) == ("Paris", [("a", {"n": 1})])
