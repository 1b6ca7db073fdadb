"""The values in a YAML file, each of which knows its line, so that every complaint can name it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from corridor.errors import UsageError
from corridor.files import read_text
from corridor.files.yaml_values import Aliases, Loader, Reader, fault, problem_in

MAX_CHARACTERS = 256_000
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DURATION = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([smhdw])")
_MOST_LISTED = 30


class BadFile(UsageError):
    """A mistake in a proxy's file."""

    code = "bad_file"

    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}")


@dataclass(frozen=True, slots=True)
class Entry:
    """A value, and the key that it stands under. Each method returns it as one type, or raises `BadFile`."""

    path: Path
    line: int
    key: str
    value: Any
    node: yaml.Node | None

    def error(self, problem: str) -> BadFile:
        return BadFile(self.path, self.line, problem)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Gives its line to the complaints of the code that is set up from it."""
        try:
            yield
        except BadFile:
            raise
        except UsageError as error:
            raise self.error(error.reason) from None

    def mapping(self, example: str) -> dict[str, Entry]:
        """Nothing at all counts as an empty one."""
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self._wrong(f"names with values, as in {example}")
        pairs = self.node.value if isinstance(self.node, yaml.MappingNode) else ()
        # What `<<` has merged in has no node here, so it takes this line.
        places = {key.value: (key.start_mark.line + 1, node) for key, node in pairs}
        entries = {}
        for key, value in self.value.items():
            line, node = places.get(key, (self.line, None))
            entries[key] = Entry(self.path, line, key, value, node)
            if value is None and re.fullmatch(r"[0-9.]+", key):
                raise entries[key].error('within braces, a comma ends a value: put quotes around one such as "$1,000"')
            if value is None and re.fullmatch(r"\w+:[0-9$].*", key):
                raise entries[key].error("put a space after the colon")
        return entries

    def settings(self, *known: str, needs: Collection[str] = ()) -> dict[str, Entry]:
        """A mapping that has no key but those in `known`."""
        entries = self.mapping(f"{{{known[0]}: ...}}")
        for key, entry in entries.items():
            if key not in known:
                raise entry.error(f"{self.key} has no setting {key!r:.80}. {choices(key, known)}")
        for key in needs:
            if key not in entries:
                raise self.error(f"{self.key} needs `{key}:`. Add it")
        return entries

    def items(self, example: str) -> list[Entry]:
        if not isinstance(self.value, list):
            raise self._wrong(f"a list, as in {example}")
        if not isinstance(self.node, yaml.SequenceNode):
            return [replace(self, value=value, node=None) for value in self.value]
        pairs = zip(self.value, self.node.value, strict=True)
        return [replace(self, line=node.start_mark.line + 1, value=value, node=node) for value, node in pairs]

    def names(self) -> list[Entry]:
        """A list of names, or one alone. Each is its entry's `key`."""
        items = [self] if isinstance(self.value, str) else self.items("[first, second]")
        names: dict[str, Entry] = {}
        for item in items:
            if "," in item.text():
                raise item.error(f"write a list in brackets, with no quotes round it, as in [{item.value:.80}]")
            if item.value in names:
                raise item.error(f"{self.key} lists {item.value!r:.80} twice: remove one")
            names[item.value] = item.name()
        if not names:
            raise self.error(f"{self.key} is empty: name something, or leave it out")
        return list(names.values())

    def name(self) -> Entry:
        return replace(self, key=self.text())

    def text(self) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            raise self._wrong("text. Put quotes around text that looks like something else")
        return self.value

    def spelling(self) -> str:
        """Text, or a number or a boolean just as it is written."""
        if isinstance(self.value, int | float) and isinstance(self.node, yaml.ScalarNode):
            return str(self.node.value)
        return "" if self.value == "" else self.text()

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self._wrong("true or false")
        return self.value

    def number(self) -> int | float:
        if type(self.value) not in (int, float) or not 0 <= self.value < 1e30:
            raise self._wrong("a number of 0 or more, in plain digits, such as 5000")
        return self.value  # type: ignore[no-any-return]

    def count(self) -> int:
        if type(self.value) is not int or self.value < 1:
            raise self._wrong("a whole number of 1 or more")
        return self.value

    def seconds(self) -> float:
        written = _DURATION.fullmatch(self.value) if isinstance(self.value, str) else None
        if written is None or not float(written[1]):
            raise self._wrong("a number above 0 and one of s, m, h, d or w, as in 24h")
        return float(written[1]) * _SECONDS[written[2]]

    def one_of(self, *options: str) -> Any:
        if self.value not in options:
            raise self._wrong(" or ".join(options))
        return self.value

    def _wrong(self, wanted: str) -> BadFile:
        kinds = {type(None): "empty", dict: "a mapping", list: "a list"}
        found = kinds.get(type(self.value)) or f"{self.value!r:.60}"
        return self.error(f"{self.key} is {found}, but must be {wanted}")


def choices(wrong: str, known: Collection[str]) -> str:
    """What to write in place of a name that is not known."""
    if close := difflib.get_close_matches(wrong[:100].lower(), known, 1):
        return f"Did you mean {close[0]!r}?"
    if not known:
        return "There are none: remove it"
    return f"Choose from: {', '.join(list(known)[:_MOST_LISTED])}"


def read_entries(path: Path) -> Entry:
    text = read_text(path, "proxy's")
    if len(text) > MAX_CHARACTERS:
        raise BadFile(path, 1, f"a proxy's file has up to {MAX_CHARACTERS:,} characters. Is this the right file?")
    reader = Reader(text)
    try:
        documents = [node for node in yaml.compose_all(text, Loader) if node.value != ""]
        if len(documents) > 1:
            raise fault(documents[1], "a second document starts here: remove the --- before it")
        root = documents[0] if documents else None
        if root:
            Aliases(len(text)).admit(root)
        return Entry(path, 1, "the file", reader.value(root) if root else None, root)
    except (yaml.YAMLError, RecursionError) as error:
        line, problem = problem_in(error, text)
        raise BadFile(path, line, f"{problem}. {_advice(error, text, line)}") from None


def _advice(error: Exception, text: str, line: int) -> str:
    written = "".join(text.split("\n")[line - 1 : line])
    context = getattr(error, "context_mark", None)
    if "\t" in written:
        return "Use spaces, not tabs"
    if written.startswith("```"):
        return "Remove the ``` lines round it"
    if "\u00a0" in text:
        at = text.count("\n", 0, text.index("\u00a0")) + 1
        return f"Line {at} has a no-break space: replace it with a plain one"
    if re.search(r"[\[{].*(?<![\"'])\$\{", written):
        return 'Within brackets or braces, put quotes around "${NAME}"'
    if context and context.line + 1 != line:
        return f"Check the indentation, quotes and brackets from line {context.line + 1} to here"
    return "Correct or remove it"
