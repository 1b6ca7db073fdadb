"""A prompt as a small model can follow it, and its output as a `Reply`.

Small models rarely write a provider's tool-call format unaided, and many chat templates drop tools. So a turn is
decoded under one grammar, the union of "a call to one of these tools" and "the answer", and nothing else can come out.
"""

from __future__ import annotations

import json
import re
from typing import Any

from pydantic_core import from_json

from corridor.errors import ModelError
from corridor.models.messages import Message, Prompt, Reply, ToolCall, ToolResult, User
from corridor.providers.attachments import keep_only

_MAX_TOKENS = 1024  # a small model that starts to repeat itself would otherwise fill the whole context
_CONTROL_TOKEN = re.compile(r"<(?=\||/?s>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


def request_body(prompt: Prompt) -> dict[str, Any]:
    """The Chat Completions request for `prompt`."""
    messages = [{"role": "system", "content": _plain(system)}] if (system := _system(prompt)) else []
    for message in keep_only((), prompt.messages):
        role = "assistant" if isinstance(message, Reply) else "user"
        content = _plain(_content(message, prompt))
        if messages and messages[-1]["role"] == role:  # many templates insist that roles alternate
            messages[-1]["content"] += f"\n{content}"
        else:
            messages.append({"role": role, "content": content})
    body = {
        "messages": messages,
        "max_tokens": prompt.max_tokens or _MAX_TOKENS,
        "temperature": prompt.temperature or 0.0,
        "stream": True,
        "stream_options": {"include_usage": True},
        "chat_template_kwargs": {"enable_thinking": False},
    }
    schema = _union(prompt) if prompt.tools else prompt.output
    if schema is not None:
        body["json_schema"] = schema
    return body


def _plain(text: str) -> str:
    """Text must stay text: a ticket that spells a control token could otherwise open a system turn of its own."""
    return _CONTROL_TOKEN.sub("\\g<0>\u200b", text).encode(errors="replace").decode()


def _system(prompt: Prompt) -> str:
    parts = [prompt.instructions] if prompt.instructions else []
    if prompt.tools:
        tools = [f"- {tool.name}: {tool.description} Arguments: {_sketch(tool.parameters)}" for tool in prompt.tools]
        answer = _sketch(prompt.output) if prompt.output else '"..."'
        parts.append("\n".join(["Tools:", *tools]))
        parts.append(
            'Reply in JSON. To use a tool: {"tool": NAME, "arguments": {...}}\n'
            f'When you know enough: {{"answer": {answer}}}'
        )
    elif prompt.output:
        parts.append(f"Reply in JSON: {_sketch(prompt.output)}")
    return "\n\n".join(parts)


def _sketch(schema: Any, root: dict[str, Any] | None = None, depth: int = 0) -> str:
    """A schema in a quarter of its tokens. The grammar enforces the rest."""
    if not isinstance(schema, dict) or depth > 6:
        return "..."
    root = root or schema
    if "$ref" in schema:
        shape = _sketch(root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2]), root, depth + 1)
    elif "enum" in schema or "const" in schema:
        shape = "|".join(_json(value) for value in schema.get("enum", [schema.get("const")]))
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        shape = "|".join(_sketch(option, root, depth + 1) for option in options)
    elif "properties" in schema:
        fields = [f"{_json(name)}: {_sketch(field, root, depth + 1)}" for name, field in schema["properties"].items()]
        shape = f"{{{', '.join(fields)}}}"
    elif "items" in schema:
        shape = f"[{_sketch(schema['items'], root, depth + 1)}]"
    else:
        shape = str(schema.get("type", "any"))
    return f"{shape} ({schema['description']})" if depth and "description" in schema else shape


def _content(message: Message, prompt: Prompt) -> str:
    if isinstance(message, ToolResult):
        return f"{message.name} {'failed' if message.error else 'returned'}: {message.text}"
    if isinstance(message, User):
        if message.files:
            raise ModelError("the embedded model reads text only. Send the file's text, or use a hosted model")
        return message.text
    if message.tool_calls:
        return "\n".join(_json({"tool": call.name, "arguments": call.arguments}) for call in message.tool_calls)
    if prompt.tools:
        return f'{{"answer": {message.text if prompt.output else _json(message.text)}}}'
    return message.text


def _union(prompt: Prompt) -> dict[str, Any]:
    parts = {"answer": prompt.output or {"type": "string"}}
    choices = [_object(answer={"$ref": "#/$defs/answer"})]
    for index, tool in enumerate(prompt.tools):
        if tool.name != _stuck_on(prompt):
            parts[f"tool{index}"] = {"type": "object", **tool.parameters}
            choices.append(_object(tool={"const": tool.name}, arguments={"$ref": f"#/$defs/tool{index}"}))
    return {"anyOf": choices, "$defs": {name: _moved(part, f"#/$defs/{name}") for name, part in parts.items()}}


def _stuck_on(prompt: Prompt) -> str | None:
    """The tool that was just called twice alike, with the same result. Greedy decoding would call it for ever."""
    match prompt.messages[-4:]:
        case [Reply() as first, ToolResult() as was, Reply() as second, ToolResult() as now]:
            if was.text == now.text and _content(first, prompt) == _content(second, prompt):
                return now.name
    return None


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _moved(schema: Any, home: str) -> Any:
    """A schema's references start at its root, which has moved to `home` in the union."""
    if isinstance(schema, list):
        return [_moved(item, home) for item in schema]
    if not isinstance(schema, dict):
        return schema
    moved = {key: _moved(value, home) for key, value in schema.items()}
    if isinstance(reference := moved.get("$ref"), str) and reference.startswith("#"):
        moved["$ref"] = home + reference[1:]
    return moved


def read_turn(output: str, prompt: Prompt) -> Reply:
    """What `output` says so far. It may be cut short; a call that is cut short is `malformed`, and is never run."""
    if not prompt.tools:
        return Reply(output)
    try:
        turn, whole = json.loads(output), True
    except ValueError:
        turn, whole = _partial(output), False
    if "tool" in turn:
        call_id = f"call_{len(prompt.messages)}"
        call = ToolCall(turn["tool"], turn["arguments"] if whole else {}, call_id, None if whole else output)
        return Reply(tool_calls=[call])
    if prompt.output:
        return Reply(_json(turn["answer"]) if whole else "")
    return Reply(turn.get("answer", ""))


def _partial(output: str) -> dict[str, Any]:
    try:
        turn = from_json(output, allow_partial="trailing-strings")
    except ValueError:
        return {}
    return turn if isinstance(turn, dict) else {}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
