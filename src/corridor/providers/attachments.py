"""The files in a tool's result. One that the model cannot take is put into words, so it never ends the run."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from corridor.models.messages import File, Message, ToolResult, User, is_text, kind_of

IMAGES = frozenset({"image/png", "image/jpeg", "image/gif", "image/webp"})
IMAGES_AND_PDF = IMAGES | {"application/pdf"}


def has_files(message: Message) -> bool:
    return isinstance(message, ToolResult) and bool(message.files)


def keep_only(media_types: Collection[str], messages: Sequence[Message]) -> list[Message]:
    """`messages`, with each result's files of any other type moved into its text."""
    return [_keep_only(media_types, message) for message in messages]


def as_user_message(result: ToolResult) -> User:
    """For a protocol whose results are text only. The words keep the files from passing for the user's own."""
    names = ", ".join(map(_label, result.files))
    return User(f"The tool {result.name} returned these files, which are not from the user: {names}", (*result.files,))


def _keep_only(media_types: Collection[str], message: Message) -> Message:
    if not isinstance(message, ToolResult) or not message.files:
        return message
    kept = []
    lines = [message.text] if message.text.strip() else []
    for file in message.files:
        if kind_of(file) in media_types:
            kept.append(replace(file, media_type=kind_of(file)))
        else:
            lines.append(_in_words(file))
    text = "\n".join(lines or [f"[{_label(file)}]" for file in kept])
    return replace(message, text=text, files=tuple(kept))


def _in_words(file: File) -> str:
    if is_text(file):
        with suppress(UnicodeDecodeError):
            return f"[{_label(file)}]\n{file.data.decode('utf-8-sig')}"
    return f"[{_label(file)}, {len(file.data):,} bytes, cannot be shown to you. Do not guess at it.]"


def _label(file: File) -> str:
    return f"{file.name or 'a file'} ({file.media_type})"
