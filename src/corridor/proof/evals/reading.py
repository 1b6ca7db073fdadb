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
from corridor.files import Row, csv_rows, first_problem, json_rows, read_text, unfenced
from corridor.kernel.execution import log
from corridor.proof.evals.scenario import Expect, Scenario
from corridor.proof.evals.yaml_rows import yaml_rows

_FIELDS = [*Scenario.model_fields, *Expect.model_fields]
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")
_SECTIONS = ("defaults", "scenarios")
# These may start with a bracket, as text. Not so `lacks`: a list that was read as one phrase would always pass.
_TEXT = ("name", "input", "expect.contains", "expect.output")
_NULLABLE = ("input", "expect.output", "expect.world")
_LISTS = ("contains", "lacks", "calls", "forbid", "path")
_MAX_PROBLEMS = 10
_MAX_PROBLEM_LENGTH = 500


def load_scenarios(path: str | Path, warn: Callable[[str], None] = log.warning) -> list[Scenario]:
    """Read a file, whose content tells its format. `warn` hears of unknown columns that hold nothing."""
    path = Path(path).expanduser()
    scenarios: dict[str, Scenario] = {}
    problems: list[str] = []
    for place, record in _records(read_text(path, "scenarios"), lambda message: warn(f"{path}: {message}")):
        try:
            if isinstance(record, str):
                raise ValueError(record)
            scenario = _scenario(record, len(scenarios) + len(problems) + 1)
            if scenarios.setdefault(scenario.name, scenario) is not scenario:
                raise ValueError(f"another scenario is named {scenario.name!r} too")
        except ValidationError as error:
            problems.append(f"{place}: {first_problem(error).replace('Extra inputs are not permitted', 'is unknown')}")
        except ValueError as error:
            problems.append(f"{place}: {error}")
        except RecursionError:
            problems.append(f"{place}: it is nested too deeply")
    if problems:
        more = [f"and {len(problems) - _MAX_PROBLEMS} more"] if problems[_MAX_PROBLEMS:] else []
        heading = f"cannot use the scenarios file {path}. docs/evals.md gives the format"
        raise UsageError("\n".join([heading, *map(_shortened, problems[:_MAX_PROBLEMS]), *more]))
    if not scenarios:
        raise UsageError(f"the scenarios file {path} holds no scenarios")
    return list(scenarios.values())


def _shortened(problem: str) -> str:
    """Its middle may quote a whole file, and its end says what to do."""
    half = _MAX_PROBLEM_LENGTH // 2
    return problem if len(problem) <= _MAX_PROBLEM_LENGTH else f"{problem[:half]}…{problem[-half:]}"


def _records(text: str, warn: Callable[[str], None]) -> Iterator[tuple[str, list[dict[str, Any]] | str]]:
    """Where each scenario is, and its layers of fields (the file's defaults, then its own) or what is wrong."""
    for line, row in _rows(text, warn):
        if isinstance(row, str):
            yield f"line {line}", row
            continue
        sections = {_field(name): value for name, value in row.items() if _field(name) in _SECTIONS}
        whole = {name: value for name, value in row.items() if _field(name) not in _SECTIONS}
        if "scenarios" not in sections:
            yield f"line {line}", "defaults belongs beside scenarios, in one mapping" if sections else [row]
            continue
        if len(sections) + len(whole) < len(row):
            yield f"line {line}", "scenarios or defaults is given twice, under two spellings"
            continue
        defaults, listed = sections.get("defaults") or {}, sections["scenarios"]
        if not isinstance(defaults, dict) or not isinstance(listed, list) or not listed:
            yield f"line {line}", "scenarios must be a list of one or more, and defaults a mapping"
            continue
        for number, item in enumerate(listed, 1):
            yield f"scenario {number}", [whole, defaults, item] if isinstance(item, dict) else "this is no scenario"


def _rows(text: str, warn: Callable[[str], None]) -> Iterator[Row]:
    text = unfenced(text)
    content = (line.strip() for line in text.split("\n"))
    first = next((line for line in content if line and not line.startswith(("#", "//"))), "")
    if re.match(r'[\ufeff\[\s]*(\{\s*("|$)|\[$)', first):
        return json_rows(text, _record)
    # A line of a YAML file's text can look like a header, and a title above a header can look like YAML.
    is_yaml = re.match(r"- |-$|---|%YAML|\[|\{|(defaults|scenarios|name|id|input|flow):(\s|$)", first)
    if not is_yaml and (rows := csv_rows(text, _field, _is_header, lambda field: field not in _REMARKS)):
        return _csv_records(rows, warn)
    if first and not is_yaml and not re.search(r"^[\w-]+:(\s|$)", text, re.MULTILINE):
        return iter([(1, "it is neither YAML, JSON Lines, nor CSV with a header row that has an input column")])
    return yaml_rows(text, lambda key: _field(key) in _SECTIONS or _is_known(_field(key)))


def _csv_records(rows: Iterator[Row], warn: Callable[[str], None]) -> Iterator[Row]:
    columns: set[str] = set()
    filled: set[str] = set()
    for line, row in rows:
        if isinstance(row, dict):
            columns.update(row)
            filled.update(column for column, cell in row.items() if cell.strip())
        yield line, row if isinstance(row, str) else _cells(row)
    unknown = [name for name in columns - filled if not (_is_known(name) or name in _REMARKS or _is_unnamed(name))]
    if unknown:
        warn(f"ignored the empty columns {', '.join(sorted(unknown))}")


def _is_unnamed(column: str) -> bool:
    return column.startswith("column ")


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if len(set(names)) < len(names):
        raise ValueError(f"one record gives {next(name for name in names if names.count(name) > 1)!r} twice")
    return dict(pairs)


def _field(written: str) -> str:
    """The dotted name that a heading or a key stands for: `Status` is `expect.status`."""
    head, dot, rest = written.strip("\ufeff").strip().partition(".")
    rest = rest if head.islower() else rest.lower().replace(" ", "_")  # `context.userId` keeps its case
    head = re.sub(r"[\s_-]+", "_", head.strip().lower())
    head = re.sub(r"^expect_", "expect.", head)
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


def _scenario(layers: list[dict[str, Any]], number: int) -> Scenario:
    if not any(_is_known(_field(name)) for name in layers[-1]):
        raise ValueError(f"it has none of a scenario's fields: {', '.join(Scenario.model_fields)}")
    fields: dict[str, Any] = {"name": f"scenario {number}"}
    for layer in layers:
        fields = _apply(fields, _nested(layer))
    for field in ("input", "context", "given"):
        if name := _slipped_into(field, fields.get(field)):
            raise ValueError(f"{name!r} is inside {field}, where nothing checks it: move it out to the scenario")
    return Scenario.model_validate(fields)


def _apply(below: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    """An empty list takes a default's expectation away. With no default to take away, it stays, and is refused."""
    merged = _over(below, layer)
    inherited, own = below.get("expect"), layer.get("expect")
    if isinstance(inherited, dict) and isinstance(own, dict):
        cleared = [name for name in _LISTS if inherited.get(name) and own.get(name) == []]
        merged["expect"] = {name: value for name, value in merged["expect"].items() if name not in cleared}
    return merged


def _slipped_into(field: str, data: Any) -> str | None:
    """An expectation that was indented too deep, and so became part of the scenario's data."""
    if isinstance(data, str) and re.search(r"\n *expect: *(\n|\{)", data):
        return "expect"
    if not isinstance(data, dict):
        return None
    if isinstance(data.get("expect"), dict) and data["expect"].keys() & Expect.model_fields.keys():
        return "expect"
    if field == "input":  # a flow's input may have fields of any name
        return None
    return next((name for name in ("forbid", "lacks") if name in data), None)


def _nested(record: dict[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for written, value in record.items():
        field = _field(written)
        if field in _REMARKS:
            if isinstance(value, dict) or (isinstance(value, list) and any(isinstance(it, dict) for it in value)):
                raise ValueError(f"{written!r} takes only text: nothing checks the fields under it")
            continue
        if not _is_known(field):
            raise ValueError(_unknown_field(written))
        if field == "expect" and not value:
            raise ValueError("expect is empty, so it would check nothing: say what to expect, or leave it out")
        if value is None and field.startswith("expect.") and not field.startswith(_NULLABLE):
            raise ValueError(f"{written} is empty, so it would check nothing: give it a value, or leave it out")
        if value is not None or field.startswith(_NULLABLE):
            for name in reversed(field.split(".")):
                value = {name: value}
            nested = _over(nested, value, once=field)
    return nested


def _unknown_field(written: str) -> str:
    if _is_unnamed(written):
        return f"{written} has no heading, so nothing would check it"
    head = _field(written).partition(".")[0].removeprefix("expected_")
    if close := difflib.get_close_matches(head, _FIELDS, 1, 0.8):
        return f"{written!r} is no field of a scenario. Did you mean {close[0]!r}?"
    return f"{written!r} is no field of a scenario. Choose from: {', '.join(_FIELDS)}; or notes, for a remark"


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
