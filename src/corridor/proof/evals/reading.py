"""Scenarios from YAML, JSON Lines or CSV. One bad scenario refuses the file, since skipping it could pass a build."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from corridor.errors import UsageError
from corridor.files import Row, csv_rows, first_problem, json_rows, read_text
from corridor.kernel.execution import log
from corridor.proof.evals.scenario import Expect, Scenario
from corridor.proof.evals.yaml_rows import yaml_rows

_ALIASES = {"id": "name", "scenario": "name", "expected": "expect", "tag": "tags"}
_FIELDS = [*Scenario.model_fields, *Expect.model_fields]
_REMARKS = ("", "note", "notes", "comment", "comments", "description")
_TEXT = ("name", "input", "expect.contains", "expect.lacks", "expect.output")  # may start with a bracket, as text
_MAX_PROBLEMS = 10


def load_scenarios(path: str | Path, warn: Callable[[str], None] = log.warning) -> list[Scenario]:
    """Read a file, whose content tells its format. `warn` hears of each field that is ignored."""
    path = Path(path).expanduser()
    scenarios: dict[str, Scenario] = {}
    problems: list[str] = []
    ignored: set[str] = set()
    for place, record in _records(read_text(path, "scenarios")):
        try:
            if isinstance(record, str):
                raise ValueError(record)
            scenario = _scenario(record, len(scenarios) + len(problems) + 1, ignored)
            if scenarios.setdefault(scenario.name, scenario) is not scenario:
                raise ValueError(f"another scenario is named {scenario.name!r} too")
        except ValidationError as error:
            problems.append(f"{place}: {first_problem(error).replace('Extra inputs are not permitted', 'is unknown')}")
        except ValueError as error:
            problems.append(f"{place}: {error}")
    if problems:
        more = [f"and {len(problems) - _MAX_PROBLEMS} more"] if problems[_MAX_PROBLEMS:] else []
        heading = f"cannot use the scenarios file {path}. docs/evals.md gives the format"
        raise UsageError("\n".join([heading, *problems[:_MAX_PROBLEMS], *more]))
    if not scenarios:
        raise UsageError(f"the scenarios file {path} holds no scenarios")
    if unknown := sorted(ignored.difference(_REMARKS)):
        warn(f"{path}: ignored {', '.join(unknown)}")
    return list(scenarios.values())


def _records(text: str) -> Iterator[tuple[str, list[dict[str, Any]] | str]]:
    """Where each scenario is, and its layers of fields (the file's defaults, then its own) or what is wrong."""
    for line, row in _rows(text):
        if isinstance(row, str):
            yield f"line {line}", row
            continue
        whole = {name.lower(): value for name, value in row.items()}
        if "scenarios" not in whole:
            yield f"line {line}", [row]
            continue
        defaults, listed = whole.pop("defaults", None) or {}, whole.pop("scenarios") or []
        if not isinstance(defaults, dict) or not isinstance(listed, list):
            yield f"line {line}", "scenarios must be a list, and defaults a mapping"
            continue
        for number, item in enumerate(listed, 1):
            yield f"scenario {number}", [whole, defaults, item] if isinstance(item, dict) else "this is no scenario"


def _rows(text: str) -> Iterator[Row]:
    text = re.sub(r"\A(\s*)```\w*$(.*)^```\s*\Z", r"\1\2", text, flags=re.DOTALL | re.MULTILINE)  # pasted from Markdown
    content = (line.strip() for line in text.split("\n"))
    first = next((line for line in content if line and not line.startswith(("#", "//"))), "")
    if re.match(r'[\ufeff\[\s]*(\{\s*("|$)|\[$)', first):
        return json_rows(text, _record)
    # A line of a YAML file's text can look like a header, and a title above a header can look like YAML.
    is_yaml = re.match(r"- |-$|---|%YAML|\[|\{|(defaults|scenarios|name|id|input|flow):(\s|$)", first)
    if not is_yaml and (rows := csv_rows(text, _field, _is_header, _is_known)):
        return ((line, row if isinstance(row, str) else _cells(row)) for line, row in rows)
    if first and not is_yaml and not re.search(r"^[\w-]+:(\s|$)", text, re.MULTILINE):
        return iter([(1, "it is neither YAML, JSON Lines, nor CSV with a header row that has an input column")])
    return yaml_rows(text)


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if len(set(names)) < len(names):
        raise ValueError(f"one record gives {next(name for name in names if names.count(name) > 1)!r} twice")
    return dict(pairs)


def _field(written: str) -> str:
    """The dotted name that a heading or a key stands for: `Expected status` is `expect.status`."""
    head, dot, rest = written.strip("\ufeff").strip().partition(".")
    rest = rest if head.islower() else rest.lower().replace(" ", "_")  # `context.userId` keeps its case
    head = re.sub(r"[\s_-]+", "_", head.strip().lower())
    head = re.sub(r"^expect(ed)?_", "expect.", _ALIASES.get(head, head))
    return f"{'expect.' if head in Expect.model_fields else ''}{head}{dot}{rest.strip()}"


def _is_known(field: str) -> bool:
    return field.partition(".")[0] in Scenario.model_fields


def _is_header(fields: list[str]) -> bool:
    heads = {field.partition(".")[0] for field in fields}
    return ("input" in heads or {"name", "expect"} <= heads) and not any(
        re.search(r"[,;\t|]", f) for f in fields if _is_known(f)
    )


def _cells(row: dict[str, str]) -> dict[str, Any] | str:
    """A cell is text, so that `007` stays as it is, unless it holds a JSON list or object."""
    cells: dict[str, Any] = {field: cell.strip() for field, cell in row.items() if cell.strip()}
    for field, cell in cells.items():
        if cell.startswith(("{", "[")) and field != "input" and _is_known(field):
            try:
                cells[field] = json.loads(cell, object_pairs_hook=_record)
            except (ValueError, RecursionError) as error:
                if field not in _TEXT:
                    return f"{field} starts like JSON, but is not ({error})"
    return cells


def _scenario(layers: list[dict[str, Any]], number: int, ignored: set[str]) -> Scenario:
    fields: dict[str, Any] = {"name": f"scenario {number}"}
    for layer in layers:
        fields = _over(fields, _nested(layer, ignored))
    if not any(_is_known(_field(name)) for name in layers[-1]):
        raise ValueError(f"it has none of a scenario's fields: {', '.join(Scenario.model_fields)}")
    return Scenario.model_validate(fields)


def _nested(record: dict[str, Any], ignored: set[str]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for written, value in record.items():
        field = _field(written)
        if not _is_known(field):
            if close := difflib.get_close_matches(field.partition(".")[0], _FIELDS, 1, 0.8):
                raise ValueError(f"{written!r} is no field of a scenario. Did you mean {close[0]!r}?")
            ignored.add(field)
        elif value is not None or field in ("input", "expect.output"):
            for name in reversed(field.split(".")):
                value = {name: value}
            nested = _over(nested, value, once=field)
    return nested


def _over(below: dict[str, Any], above: dict[str, Any], once: str = "") -> dict[str, Any]:
    """Mappings merge, and any other value replaces the one below, unless it may be given only `once`."""
    merged = dict(below)
    for name, value in above.items():
        if isinstance(value, dict) and isinstance(merged.get(name), dict):
            value = _over(merged[name], value, once)
        elif once and name in merged:
            raise ValueError(f"{once} is given twice, under two spellings")
        merged[name] = value
    return merged
