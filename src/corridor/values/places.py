"""Places in the application's source, so that a report can point at the line that made a thing."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from types import FrameType
from typing import NamedTuple

_CORRIDOR = f"{Path(__file__).parents[1]}{os.sep}"
_EXAMPLES = f"{_CORRIDOR}examples{os.sep}"


class Place(NamedTuple):
    file: str
    line: int


def is_ours(file: str) -> bool:
    """Whether the file is Corridor's own. Its examples are applications."""
    return file.startswith(_CORRIDOR) and not file.startswith(_EXAMPLES)


def place_making(made: object) -> Place | None:
    """Call it in a constructor: the application's line that is making `made`, itself or as a part of something."""
    frame: FrameType | None = sys._getframe(1)
    while frame and _only_passes_on(frame, made):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno) if frame else None


def _only_passes_on(frame: FrameType, made: object) -> bool:
    code = frame.f_code
    if is_ours(code.co_filename) or frame.f_globals.get("__name__") == "typing":  # as in Graph[State](...)
        return True
    is_constructor = code.co_name in ("__init__", "__post_init__") and code.co_argcount > 0
    return is_constructor and frame.f_locals.get(code.co_varnames[0]) is made
