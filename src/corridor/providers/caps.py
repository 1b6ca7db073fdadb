"""What to do when a server refuses an output cap as too high. A model's own limit is not known until then."""

from __future__ import annotations

import re

from corridor.errors import ModelError

LEAST = 256  # if this little does not fit, the prompt is at fault

_CAP = re.compile(r"max(imum)?[_ ]?((output|completion|new)[_ ]?)?tokens|in the (completion|output)", re.IGNORECASE)
_TOO_HIGH = re.compile(r"too (large|high)|at most|less than|exceed|range|maximum|[<>]=? ?\d", re.IGNORECASE)
_PROMPT = re.compile(r"input|prompt|context", re.IGNORECASE)


def names_a_cap(text: str) -> bool:
    return _CAP.search(text) is not None


def lowered(cap: int, error: ModelError) -> int | None:
    """The cap to try next, or None if a lower one would not help.

    Every server words its limit differently, so no number is read: most limits are powers of two.
    """
    if error.status not in (400, 422) or cap <= LEAST:
        return None
    if not (names_a_cap(error.reason) and _TOO_HIGH.search(error.reason)):
        return None
    return 1 << ((cap - 1).bit_length() - 1)


def blames_the_prompt(error: ModelError) -> bool:
    """Whether the cap was too high only beside this prompt, so that the next one may have more room."""
    return _PROMPT.search(error.reason) is not None
