"""Values from YAML, in which only what JSON would call a number, a boolean or null is one.

YAML's own rules would turn `no` into false, the order `0123` into 83 and `12:30` into 750.
"""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

# Aliases can make a small file stand for an endless one.
MAX_VALUES = 2_000_000
MAX_REPEATED_CHARACTERS = 16_000_000
_STANDARD_TAG = "tag:yaml.org,2002:"
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,30})(\.\d+(e[-+]\d+)?)?")
_CUT_SHORT = re.compile(r" +#\d")
_MERGE = object()
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


class Loader(yaml.BaseLoader):
    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        """YAML lets an anchor's name be used again, which PyYAML refuses."""
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if not isinstance(event, yaml.AliasEvent):
            self.anchors.pop(event.anchor, None)
        return super().compose_node(parent, index)

    def fetch_more_tokens(self) -> None:
        try:
            super().fetch_more_tokens()
        except (ValueError, OverflowError):  # PyYAML lets these through from `chr` and `int`
            problem = r"a \U escape is no character, or a version number is too long"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark()) from None


class Aliases:
    """Measures what a file stands for, before any of it is built. Each node is looked at once."""

    def __init__(self, file_length: int) -> None:
        self._values_left = MAX_VALUES
        self._characters_left = file_length + MAX_REPEATED_CHARACTERS
        self._sizes: dict[yaml.Node, tuple[int, int]] = {}
        self._used: set[yaml.Node] = set()

    def admit(self, document: yaml.Node) -> None:
        values, characters = self._measure(document)
        self._values_left -= values
        self._characters_left -= characters

    def is_definition(self, node: yaml.Node) -> bool:
        if node in self._used or isinstance(node, yaml.ScalarNode):
            return node in self._used
        items = [item for _, item in node.value] if isinstance(node, yaml.MappingNode) else node.value
        return bool(items) and all(map(self.is_definition, items))

    def _measure(self, node: yaml.Node) -> tuple[int, int]:
        if node in self._sizes:
            self._used.add(node)
            return self._sizes[node]
        values, characters = 1, len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        for child in _children(node):
            more_values, more_characters = self._measure(child)
            values += more_values
            characters += more_characters
        if values > self._values_left:
            raise fault(node, f"it stands for over {MAX_VALUES:,} values")
        if characters > self._characters_left:
            raise fault(node, f"its aliases stand for over {MAX_REPEATED_CHARACTERS:,} characters")
        self._sizes[node] = values, characters
        return values, characters


def is_name(key: yaml.Node) -> bool:
    """`<<` merges a mapping in, unless it is in quotes."""
    return isinstance(key, yaml.ScalarNode) and (key.value != "<<" or bool(key.style))


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for entry in node.value for child in entry]
    return node.value if isinstance(node, yaml.SequenceNode) else []


class Reader:
    def __init__(self, text: str) -> None:
        self._text = text

    def value(self, node: yaml.Node) -> Any:
        if not node.tag.startswith(_STANDARD_TAG):
            raise fault(node, f"the tag {node.tag} means nothing here: remove it, or put quotes around the text")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item) for item in node.value]
        if getattr(node, "style", None):
            return node.value
        if _CUT_SHORT.match(self._text, node.end_mark.index):
            raise fault(node, "YAML drops the rest of a line after #, so put quotes around text such as 'order #12'")
        return (
            json.loads(node.value) if _NUMBER.fullmatch(node.value) else _CONSTANTS.get(node.value.lower(), node.value)
        )

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        record: dict[Any, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise fault(key, "put quotes around text that has braces")
            name = key.value if is_name(key) else _MERGE
            if name in record:
                raise fault(key, f"{key.value!r} is given twice")
            record[name] = self.value(item)
        merged = record.pop(_MERGE, [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise fault(node, "<< takes a mapping")
            record = inherited | record
        return record


def fault(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def problem_in(error: yaml.YAMLError | RecursionError, text: str) -> tuple[int, str]:
    """The line at which `text` could not be read, and why."""
    if isinstance(error, RecursionError):
        return 1, "it is nested too deeply, or refers to itself"
    if isinstance(error, yaml.MarkedYAMLError):
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        return line, f"this is not YAML that can be used ({error.problem})"
    line = text.count("\n", 0, getattr(error, "position", 0)) + 1
    return line, f"this is not YAML that can be used ({str(error).splitlines()[0]})"
