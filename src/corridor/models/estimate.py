"""Token estimates, for reserving budget before a call and for replies that report no usage."""

from __future__ import annotations

import re

from corridor.models.messages import File, Message, Prompt, Reply, Tokens, is_text

_FRAMING = 4  # role markers around a message
_FILE = 1500  # about one image or one page
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")


def text_tokens(text: str) -> int:
    """Errs high: prose runs at about four bytes a token, JSON and non-Latin scripts at about three."""
    return (len(text.encode("utf-8", "replace")) + 2) // 3


def message_tokens(message: Message) -> int:
    count = _FRAMING + text_tokens(message.text)
    if isinstance(message, Reply):
        return count + sum(text_tokens(f"{call.name}{call.malformed or call.arguments}") for call in message.tool_calls)
    return count + sum(map(_file_tokens, message.files))


def _file_tokens(file: File) -> int:
    if is_text(file):
        return _FRAMING + text_tokens(file.name) + len(file.data) // 3
    if file.media_type == "application/pdf":
        return _FILE * max(1, len(_PDF_PAGE.findall(file.data)))
    return _FILE


def prompt_tokens(prompt: Prompt) -> int:
    """The last reply's usage covers everything before it, so a long history is not scanned again."""
    count = 0
    for message in reversed(prompt.messages):
        if isinstance(message, Reply) and message.usage.input_tokens:
            return count + message.usage.input_tokens + message.usage.output_tokens
        count += message_tokens(message)
    tools = "".join(f"{tool.name}{tool.description}{tool.parameters}" for tool in prompt.tools)
    return count + text_tokens(f"{prompt.instructions}{tools}{prompt.output or ''}")


def fill_usage(prompt: Prompt, reply: Reply) -> Reply:
    """A call is never free: give a reply with no usage an estimate, marked as one."""
    if not (reply.usage.input_tokens or reply.usage.output_tokens):
        reply.usage = Tokens(prompt_tokens(prompt), message_tokens(reply), estimated=True)
    return reply
