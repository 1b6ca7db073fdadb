"""Reads JSON as models really write it: sloppy is understood, ambiguous or cut short is refused."""

from __future__ import annotations

import contextlib
import json
import math
import re
from typing import Any

from corridor.models.messages import ToolCall

MAX_LENGTH = 1_000_000
MAX_DEPTH = 64

_TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} levels deep"
_CUT_SHORT = "the JSON is cut short: it ends before its brackets close"
_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_THOUGHT_END = re.compile(rf"</{_THOUGHT}>", re.IGNORECASE)
# A bracket opens a candidate only if JSON could follow it, so "{name}" and "[see above]" stay prose.
_LANDMARK = re.compile(
    rf"""(?P<thought><{_THOUGHT}>) | (?P<thought_end></{_THOUGHT}>)
    | \{{(?=\s*+(?:["'}}“]|/[/*]|[\w$-]++\s*+(?::|\Z)|\Z))
    | \[(?=\s*+(?:["'\[\]{{]|/[/*]|(?:-?\d[\d.e+-]*+|true|false|null|none)\s*+(?:[,\]]|\Z)|\Z))""",
    re.VERBOSE | re.IGNORECASE,
)
_TOKEN = re.compile(
    r"""(?P<blank>\s++|//[^\n]*+|/\*.*?(?:\*/|\Z))
    | (?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')
    | (?P<key>[^\W\d]\w*+(?=\s*+:)) | (?P<word>[\w.+-]++) | (?P<unclosed>["']) | .""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\x[0-9a-fA-F]{2}|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|\\.|\"""", re.DOTALL)
_FENCE = re.compile(r"```(?:\w*+[ \t]*+\r?\n)?(.*)```", re.DOTALL)
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}


def read_json(text: str) -> Any:
    """The one JSON value in `text`, or a `ValueError` that a model can act on.

    Understood: code fences, `<think>` blocks, prose round the value, an object encoded twice, trailing commas,
    comments, bare keys and Python's quotes and constants. Nothing is ever completed or chosen between.
    """
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the text has {len(text):,} characters, and the limit for JSON is {MAX_LENGTH:,}")
    text = text.removeprefix("\ufeff").strip()
    if not text:
        raise ValueError("the text is empty, where JSON was expected")
    fenced = _FENCE.fullmatch(text)
    try:
        value = _load(fenced[1] if fenced else text)
    except json.JSONDecodeError:
        said = _after_thoughts(text)
        if text.startswith("<") and said != text and re.fullmatch(r"[\w .-]{1,100}", said):  # a bare number or label
            with contextlib.suppress(ValueError):
                return _load(said)
            return said
        return _only(_candidates(text))
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"', "```")):
        return read_json(value)
    return value


def _after_thoughts(text: str) -> str:
    """What a model says once it has finished thinking aloud."""
    return _THOUGHT_END.split(text)[-1].strip()


def _candidates(text: str) -> list[Any]:
    """Every object and array outside the model's thoughts. Each character is visited a bounded number of times."""
    found: list[Any] = []
    position, may_be_draft = 0, True
    while mark := _LANDMARK.search(text, position):
        if mark.lastgroup == "thought":
            end = _THOUGHT_END.search(text, mark.end())
            if end is None:
                raise ValueError(f"the text is cut short inside {mark[0]}, before any answer")
            position = end.end()
        elif mark.lastgroup == "thought_end":  # the chat template opened the thought, so all before was a draft
            found, position, may_be_draft = [], mark.end(), False
        else:
            try:
                value, position = _value_at(text, mark.start())
                found.append(value)
            except ValueError:
                # Never look inside a broken value: a whole object within it is a part, not the answer.
                end = _THOUGHT_END.search(text, mark.end())
                if not (may_be_draft and end and text.startswith(("\n", "\r"), end.end())):
                    raise
                position = end.start()
    return found


def _only(found: list[Any]) -> Any:
    if not found:
        raise ValueError("the text holds no JSON object or array")
    # Beside an object, "[1]" or "[]" is a footnote or a checkbox.
    solid = [value for value in found if isinstance(value, dict) or any(type(item) is not int for item in value)]
    first, *others = solid or found
    if any(_differ(first, other) for other in others):
        raise ValueError("the text holds two different JSON values; give exactly one")
    return first


def _differ(one: Any, other: Any) -> bool:
    """Compared as text, because Python holds `True` and `1` equal."""
    return json.dumps(one, sort_keys=True) != json.dumps(other, sort_keys=True)


def _value_at(text: str, start: int) -> tuple[Any, int]:
    """Respell the bracketed value at `start` as strict JSON, and load it. Also returns where it ends."""
    pieces: list[str] = []
    depth = 0
    for token in _TOKEN.finditer(text, start):
        piece = token[0]
        if token.lastgroup == "unclosed":
            raise ValueError("the JSON is cut short, or has a stray quote: a string never closes")
        if token.lastgroup == "blank":
            continue
        if piece in ("{", "["):
            depth += 1
            if depth > MAX_DEPTH:
                raise ValueError(_TOO_DEEP)
        elif piece in ("}", "]"):
            depth -= 1
            if pieces[-1] == "," and pieces[-2] not in ("{", "["):
                pieces.pop()
        pieces.append(_respell(token))
        if depth == 0:
            return _load_pieces(pieces), token.end()
    raise ValueError(_CUT_SHORT)


def _respell(token: re.Match[str]) -> str:
    if token.lastgroup == "string":
        return f'"{_ESCAPE.sub(_respell_escape, token[0][1:-1])}"'
    if token.lastgroup == "key":
        return f'"{token[0]}"'
    return _PYTHON_WORDS.get(token[0], token[0])


def _respell_escape(escape: re.Match[str]) -> str:
    if code_point := escape[0][2:]:
        return json.dumps(chr(int(code_point, 16)))[1:-1]
    return {'"': r"\"", r"\'": "'"}.get(escape[0], escape[0])


def _load_pieces(pieces: list[str]) -> Any:
    strict = " ".join(pieces)
    try:
        return _load(strict)
    except json.JSONDecodeError as error:
        near = strict[max(0, error.pos - 20) : error.pos + 20]
        raise ValueError(f"the JSON is not valid: {error.msg.lower()}, near {near!r}") from None


def _load(text: str) -> Any:
    try:
        value = json.loads(text, strict=False, object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not nests:
            return value
        level = [item for nest in nests for item in nest]
    raise ValueError(_TOO_DEEP)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result and _differ(result[key], value):
            raise ValueError(f"the key {key[:40]!r} appears twice, with different values")
        result[key] = value
    return result


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text[:40]} is not a finite number, as JSON requires")
    return number


def read_call(name: Any, arguments: Any, call_id: Any, *, cut: bool = False) -> ToolCall:
    """`cut` says that the token cap fell on this call. Only text that closes its own object is then known to be whole:
    blank arguments may not have begun, and ones that the server parsed may have been closed by the server.
    """
    call = ToolCall(str(name or ""), id=str(call_id or ""))
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    try:
        value = read_json(text) if text.strip() else None
    except ValueError:
        value = text
    if isinstance(value, dict) and (isinstance(arguments, str) or not cut):
        call.arguments = value
    elif cut:
        call.malformed = text.removesuffix("}") if value else "{"
    elif value is not None and value != "":
        call.malformed = text
    return call
