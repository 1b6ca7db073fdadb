"""Placeholders that a model writes in place of a reference. Nothing would fill them in, so no plan may hold one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from corridor.shapes.planner.references import as_literal, as_reference, split_path
from corridor.values.packing import Json, as_text

_NAME = r"[A-Za-z_][\w-]{0,63}"
_PART = r"""(?:\.[\w-]{1,64}|\[(?:-?\d+|\*|['"]?[\w -]{1,64}['"]?)\])"""
_PATH = rf"{_NAME}{_PART}{{0,16}}"

# No ordinary text has these, whatever they name.
_TEMPLATE = re.compile(
    r"[$#]\{[^{}]{1,200}\}"  # ${find.email}
    r"""|\{\{\s*[^{}\s"][^{}]{0,200}\}\}"""  # {{ find.email }}
    rf"|\{{\s*[$#@]?{_PATH}\s*\}}"  # {find.email}
    rf"|<<[\w .$#\[\]-]{{1,200}}>>|<%=[^%]{{1,200}}%>|%\({_PATH}\)s"
    rf"|(?<![\w/$])\$(?:{_NAME}|\d{{1,2}}(?=\[|\.[A-Za-z_])|(?=\.[A-Za-z_])){_PART}{{1,16}}"  # $find['email'], $1.email
    rf"|(?<![\w&])#E\d{{1,2}}\b{_PART}{{0,16}}"  # #E1
)
# Ordinary text has these too, so they count only if what they hold speaks of a step.
_MARKED = re.compile(
    r"<([^<>@/=]{1,200})>|\[\[([^\[\]]{1,200})\]\]|(?<![\w\]])\[([^\[\]]{1,200})\](?!\()|\$\(([^()]{1,200})\)"
    rf"|%({_PATH})%|(?<![\w&/.])[#@]({_PATH})|\b(?:ref|step|result|output):({_PATH})"
)
_OF_A_STEP = re.compile(r"\b(?:(?:from|of) (?:the )?(?:previous |last )?step|step ?\d)", re.IGNORECASE)
_BLANK = re.compile(rf"<{_PATH}>|<[A-Za-z ]{{1,60}}>")  # as a whole value: <email>
_RESULTS = {"step", "steps", "result", "results", "output", "outputs", "previous", "prev"}
_POINTERS = {"$ref", "$from", "$step", "$result", "$var", "from_step", "fromStep", "step_ref"}
_MAY_POINT = {"ref", "reference", "from", "source", "step", "step_id", "result_of", "output_of"}
_POINTS_INTO = {"path", "field", "key", "output", "property", "type"}


@dataclass(frozen=True, slots=True)
class Placeholders:
    """`gives` says whether a step's result may have a path. What the `task` itself says is no placeholder."""

    steps: Sequence[str]
    gives: Callable[[str, Sequence[str]], bool]
    task: str

    def found_in(self, value: Json) -> Iterator[str]:
        if (literal := as_literal(value)) is not None:
            marked = (found for found in self._in_text(literal) if found not in self.task)
            yield from (found for found in marked if set(re.findall(_NAME, found)) & set(self.steps))
        elif isinstance(value, str):
            if not as_reference(value):
                yield from (found for found in self._in_text(value) if found not in self.task)
        elif isinstance(value, dict) and self._points(value):
            yield as_text(value)[:200]
        elif isinstance(value, dict):
            yield from (key for key in value if (named := as_reference(key)) and named.source in self.steps)
            yield from self.found_in([*value, *value.values()])
        elif isinstance(value, list):
            for item in value:
                yield from self.found_in(item)

    def _in_text(self, text: str) -> Iterator[str]:
        whole = text.strip()
        if _BLANK.fullmatch(whole) or self._is_bare_path(whole) or self._is_position(whole):
            yield whole
            return
        text = text.removeprefix("$$")
        yield from (found[0] for found in _TEMPLATE.finditer(text))
        for found in _MARKED.finditer(text):
            inside = found[found.lastindex or 0].strip()
            is_tag = f"</{inside}>" in text
            if not is_tag and (self._speaks_of_step(inside, found[0] == whole) or _is_field_name(found[0])):
                yield found[0]

    def _speaks_of_step(self, inside: str, is_whole: bool) -> bool:
        if _OF_A_STEP.search(inside.replace("_", " ")):
            return True
        if re.fullmatch(_PATH, inside.lstrip("$#")):
            source, *path = split_path(inside.lstrip("$#"))
            return bool(path or is_whole) if source in self.steps else bool(path) and source in _RESULTS
        words = inside.split()
        return len(words) > 2 and words[-2] in ("from", "of") and words[-1].partition(".")[0] in self.steps

    def _is_bare_path(self, text: str) -> bool:
        """Such as find.email, but not a file that happens to be called as a step is."""
        if not re.fullmatch(_PATH, text):
            return False
        source, *path = split_path(text)
        if source in _RESULTS and path and path[0] in self.steps:
            return True
        return source in self.steps and bool(path) and (path[0] in _RESULTS or self.gives(source, path))

    def _is_position(self, text: str) -> bool:
        return text in [f"${number}" for number in range(1, len(self.steps))]

    def _points(self, value: Mapping[str, Json]) -> bool:
        if value.keys() & _POINTERS:
            return True
        named = [item for key, item in value.items() if key in _MAY_POINT and isinstance(item, str)]
        of_step = any(re.split(r"[.\[]", item)[0] in self.steps for item in named)
        return of_step and value.keys() <= _MAY_POINT | _POINTS_INTO


def _is_field_name(marked: str) -> bool:
    """Such as <customer_email> or [CUSTOMER_EMAIL], which no tag and no address looks like."""
    return bool(re.fullmatch(r"<[A-Za-z]+(_[A-Za-z0-9]+)+>|\[[A-Z]+(_[A-Z]+)+\]", marked))
