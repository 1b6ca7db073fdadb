"""Replies in each protocol's own form, written for these tests from the SDKs' response types."""

import json

from tests.providers.server import Answer, sse

PROTOCOLS = ["openai-chat", "openai", "anthropic", "google"]
SIGNATURE = "c2ln+/8Ac2lnbmVk"  # base64 that a change of alphabet would alter


def chat(message, finish="stop", **more):
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
    return {"model": "m", "choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7}, **more}


def chat_call(name, arguments, call_id="call_1", **more):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}, **more}


def chunk(delta, finish=None, **more):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more}


def response(*output, **more):
    usage = {"input_tokens": 11, "output_tokens": 7}
    return {"object": "response", "model": "m", "status": "completed", "output": list(output), "usage": usage, **more}


def response_text(text, **more):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content, **more}


def response_call(name, arguments, call_id="call_1"):
    return {"type": "function_call", "id": "fc_1", "call_id": call_id, "name": name, "arguments": arguments}


def message(*content, stop="end_turn", **more):
    usage = {"input_tokens": 11, "output_tokens": 7}
    return {"type": "message", "model": "m", "content": list(content), "stop_reason": stop, "usage": usage, **more}


def tool_use(name, arguments, call_id="call_1"):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def block(index, start, *deltas):
    yield {"type": "content_block_start", "index": index, "content_block": start}
    for delta in deltas:
        yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def message_events(*blocks, stop="end_turn"):
    return [
        {"type": "message_start", "message": message(stop=None, usage={"input_tokens": 11, "output_tokens": 1})},
        *(event for events in blocks for event in events),
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]


def gemini(*parts, finish="STOP", **more):
    candidate = {"content": {"role": "model", "parts": list(parts)}, **({"finishReason": finish} if finish else {})}
    return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 7}, **more}


def says(protocol, text):
    return {
        "openai-chat": chat({"content": text}),
        "openai": response(response_text(text)),
        "anthropic": message({"type": "text", "text": text}),
        "google": gemini({"text": text}),
    }[protocol]


def text_events(protocol, *pieces):
    """A whole stream that says `pieces`."""
    if protocol == "openai-chat":
        usage = {"prompt_tokens": 11, "completion_tokens": 7}
        return [*(chunk({"content": piece}) for piece in pieces), chunk({}, "stop", usage=usage), "[DONE]"]
    if protocol == "openai":
        deltas = [{"type": "response.output_text.delta", "delta": piece} for piece in pieces]
        return [*deltas, {"type": "response.completed", "response": says(protocol, "".join(pieces))}]
    if protocol == "anthropic":
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
        return message_events(block(0, {"type": "text", "text": ""}, *deltas))
    return [*(gemini({"text": piece}, finish=None) for piece in pieces), gemini({"text": ""})]


def unfinished(protocol, text, then="end"):
    """A stream that stops right after `text`."""
    return sse(*text_events(protocol, text)[: 3 if protocol == "anthropic" else 1], then=then)


def thinks_and_calls(protocol, name, arguments):
    """A tool call that follows signed reasoning."""
    text = json.dumps(arguments)
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}
    thinking = {"type": "thinking", "thinking": "private thought", "signature": SIGNATURE}
    details = [{"type": "reasoning.text", "text": "private thought", "signature": SIGNATURE}]
    return {
        "openai-chat": chat({"reasoning_details": details, "tool_calls": [chat_call(name, text)]}, "tool_calls"),
        "openai": response(reasoning, response_call(name, text)),
        "anthropic": message(thinking, tool_use(name, arguments), stop="tool_use"),
        "google": gemini({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": SIGNATURE}),
    }[protocol]


def refuses(protocol, text):
    return {
        "openai-chat": chat({"content": None, "refusal": text}),
        "openai": response(response_text("", content=[{"type": "refusal", "refusal": text}])),
        "anthropic": message({"type": "text", "text": text}, stop="refusal"),
        "google": gemini({"text": text}, finish="SAFETY"),
    }[protocol]


def cut_in_call(protocol, name):
    """The token cap falls inside a call's arguments. Anthropic and Gemini hand over what they had parsed."""
    incomplete = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return {
        "openai-chat": chat({"tool_calls": [chat_call(name, '{"cents": 12')]}, "length"),
        "openai": response(response_call(name, '{"cents": 12'), **incomplete),
        "anthropic": message(tool_use(name, {"cents": 12}), stop="max_tokens"),
        "google": gemini({"functionCall": {"name": name, "args": {"cents": 12}}}, finish="MAX_TOKENS"),
    }[protocol]


def failure(status, text="it went wrong", headers=None, **more):
    return Answer({"error": {"code": status, "message": text, **more}}, status, headers or {})
