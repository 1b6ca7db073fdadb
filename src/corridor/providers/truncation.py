"""Notices that Ollama has cut a prompt. It drops what does not fit its context, and answers as if all were well.

Its Chat Completions endpoint has no switch against that, so the only sign is a token count too low for the prompt.
"""

from __future__ import annotations

import re

from corridor.errors import ModelError
from corridor.models.messages import Prompt, Reply, Tokens

_SMALLEST_CUT = 1024  # half of the smallest default context
_SLACK = 0.9  # for the few tokens that span two pieces
_UNSPACED = r"\u3040-\u9fff\uac00-\ud7af"  # Chinese, Japanese and Korean, in which a token is a few characters at most
_SIGN = r"[!-/:-@\[-`{-~]"
_PIECE = re.compile(
    rf"[{_UNSPACED}]{{1,3}}|{_SIGN}?[^\x00-@\[-`{{-\x7f{_UNSPACED}]{{1,16}}|[0-9]{{1,3}}|{_SIGN}{{1,64}}"
)


def check_read_whole(name: str, prompt: Prompt, usage: Tokens) -> None:
    least = int(_SLACK * _pieces(prompt))
    if usage.reported and least > _SMALLEST_CUT and 0 < usage.input_tokens < least:
        raise ModelError(
            f"{name}: Ollama read only {usage.input_tokens:,} tokens of a prompt that has at least {least:,}, so its "
            "reply was discarded. Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or shorten the prompt."
        )


def _pieces(prompt: Prompt) -> int:
    """Words, short runs of digits and runs of signs, each a token or more. Chat templates may leave out the rest."""
    texts = [prompt.instructions]
    for message in prompt.messages:
        if isinstance(message, Reply):
            texts.append(message.text.rpartition("</think>")[2])
        else:
            texts.append(message.text)
    return sum(len(_PIECE.findall(text)) for text in texts)
