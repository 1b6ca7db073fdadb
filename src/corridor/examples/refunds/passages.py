"""A ticket's own words, in sentences that can each be read alone. Code cuts them, so no model can misquote one."""

from __future__ import annotations

import html
import re

_HTML_QUOTE = re.compile(r"<blockquote\b(?:.*</blockquote>|.*)", re.IGNORECASE | re.DOTALL)
_HTML_BREAK = re.compile(r"</?(?:p|div|br|li)\b[^<>]*>", re.IGNORECASE)
_HTML_TAG = re.compile(r"</?[a-z]+(?:\s[^<>]*)?/?>", re.IGNORECASE)
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
# Where a mail program marks no lines, all that follows its heading is the earlier message.
_EARLIER_MESSAGE = re.compile(
    r"""
      ^-{4,}[^-\n]+-{4,}[ ]*$             # ----- Original Message -----
    | (?<=\n)From:.*\n(?:Sent|Date):
    | ^On[ ].*[ ]wrote:(?!\s*>)
    """,
    re.MULTILINE | re.VERBOSE,
)
# One line break ends no sentence: mail is wrapped, and "I do not\nwant a refund" must stay whole.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.)\s+|(?<=[。！？])|\n\s*\n")
_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-]*\d)")


def own_words(text: str) -> str:
    """`text` without markup, and without the earlier messages that it quotes."""
    text = "\n".join(text.splitlines())
    text = _HTML_QUOTE.sub("\n", text)
    text = _HTML_BREAK.sub("\n", text)
    text = html.unescape(_HTML_TAG.sub("", text))
    text = _EARLIER_MESSAGE.split(text.strip())[0]
    return _QUOTED_LINE.sub("", text)


def sentences(text: str) -> list[str]:
    """The customer's own, whole and in order. One without a word, such as a bare id, is left out."""
    return [" ".join(piece.split()) for piece in _SENTENCE_END.split(own_words(text)) if _WORD.search(piece)]
