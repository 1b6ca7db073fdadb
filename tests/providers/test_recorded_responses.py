"""Responses that real providers sent, served again over HTTP to the real clients."""

import json

from corridor.errors import ModelError
from tests.providers.server import Answer

SCHEMES = {
    "openai-chat": "openai-chat",
    "openai-responses": "openai",
    "anthropic-messages": "anthropic",
    "gemini": "google",
}


async def read(model, case):
    pieces = []
    try:
        reply = await model.complete("Hello", stream=pieces.append if case["stream"] else False)
    except ModelError as error:
        assert case["status"] == 200 or error.status == case["status"]
        return {"error": True if "HTTP" in error.reason or "reported an error" in error.reason else error.reason}
    assert not case["stream"] or "".join(pieces) == reply.text
    return {
        "text": reply.text,
        "tool_calls": [{"name": call.name, "arguments": call.arguments} for call in reply.tool_calls],
        "input_tokens": None if reply.usage.estimated else reply.usage.input_tokens,
        "output_tokens": None if reply.usage.estimated else reply.usage.output_tokens,
    }


async def test_every_recorded_response_is_read_correctly(shared, server, connect):
    paths = sorted((shared / "data" / "wire").glob("*.json"))
    assert len(paths) >= 48
    for path in paths:
        case = json.loads(path.read_text(encoding="utf-8"))
        server.say(Answer(case["body"], case["status"], {"content-type": case["content_type"]}, piece=997))
        assert await read(connect(SCHEMES[case["format"]]), case) == case["expect"], path.name
    assert len(server.requests) == len(paths)
