"""Scenarios from YAML."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import yaml

from corridor.files import Row
from corridor.files.yaml_values import Aliases, Loader, Reader, is_name, problem_in


def yaml_rows(text: str, is_field: Callable[[str], bool]) -> Iterator[Row]:
    """Each document is a record, or a list of them.

    A document's entry that is no field, and only holds anchors which aliases use, is left out.
    """
    reader, aliases = Reader(text), Aliases(len(text))
    try:
        for document in yaml.compose_all(text, Loader):
            aliases.admit(document)
            if isinstance(document, yaml.MappingNode):
                document.value = [
                    (key, item)
                    for key, item in document.value
                    if not is_name(key) or is_field(key.value) or not aliases.is_definition(item)
                ]
            for node in document.value if isinstance(document, yaml.SequenceNode) else [document]:
                if (value := reader.value(node)) is not None:
                    yield node.start_mark.line + 1, value if isinstance(value, dict) else "this is no scenario"
    except (yaml.YAMLError, RecursionError) as error:
        yield problem_in(error, text)
