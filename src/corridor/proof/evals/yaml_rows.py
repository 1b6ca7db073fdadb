"""Records from YAML, in which only what JSON would call a number, a boolean or null is one.

YAML's own rules would turn `no` into false, the order `0123` into 83 and `12:30` into 750.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from corridor.files import Row

MAX_VALUES = 2_000_000  # aliases can make a small file stand for an endless one
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,30})(\.\d+(e[-+]\d+)?)?")
_CUT_SHORT = re.compile(r" +#\d")
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


def yaml_rows(text: str) -> Iterator[Row]:
    """Each document is a record, or a list of them."""
    reader = _Reader(text)
    try:
        for document in yaml.compose_all(text, yaml.BaseLoader):
            for node in document.value if isinstance(document, yaml.SequenceNode) else [document]:
                if (value := reader.value(node)) is not None:
                    yield node.start_mark.line + 1, value if isinstance(value, dict) else "this is no scenario"
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        yield mark.line + 1 if mark else 1, f"this is not YAML that can be used ({error.problem})"
    except yaml.YAMLError as error:
        yield 1, f"this is not YAML that can be used ({str(error).splitlines()[0]})"
    except RecursionError:
        yield 1, "it is nested too deeply, or refers to itself"


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._values = 0

    def value(self, node: yaml.Node) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise _fault(node, f"it stands for over {MAX_VALUES:,} values")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item) for item in node.value]
        if getattr(node, "style", None):
            return node.value
        if _CUT_SHORT.match(self._text, node.end_mark.index):
            raise _fault(node, "YAML drops the rest of a line after #, so put quotes around text such as 'order #12'")
        return (
            json.loads(node.value) if _NUMBER.fullmatch(node.value) else _CONSTANTS.get(node.value.lower(), node.value)
        )

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault(key, "put quotes around text that has braces")
            if key.value in record:
                raise _fault(key, f"{key.value!r} is given twice")
            record[key.value] = self.value(item)
        merged = record.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise _fault(node, "<< takes a mapping")
            record = inherited | record
        return record


def _fault(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
