"""Lays the types of `corridor.events` out as `docs/events.md`. Run `python -m tests.release.event_reference`."""

import inspect
import re
import typing
from pathlib import Path

from corridor import events

PAGE = Path(__file__).parents[2] / "docs/events.md"
OPENING = """# Event reference

A run's journal is a list of events. Read them with `app.events(id)`, `app.stream(...)` or `corridor show RUN --events`:

```python
from corridor import App, Run, flow


@flow
async def greet(run: Run, name: str) -> str:
    await run.note("chose", language="English")
    return f"Hello, {name}"


app = App([greet], store="sqlite://")
result = await app.run(greet, "Oslo")
[note] = [event async for event in app.events(result.id) if event.type == "note.done"]
assert (note.path, note.data["value"]) == ("/chose#0", {"language": "English"})
```

An event has `run_id`, `seq`, `at`, `type`, `path` and `data`. The path places it: `/support#0/refund#1` is the second
`refund` in the first `support`. The tables list the fields of `data`, where `?` marks one that may be absent and `Json`
is a value of your own. A *live* event is only streamed: it is not journaled, and its `seq` is 0. The events of an
[erased](records.md) run have no data.

The page is made from `corridor/events.py`: see [contributing](../CONTRIBUTING.md).
"""
HEADING = re.compile(r"\n\n# (?P<heading>[^\n]+)\n\n|_type\(\s*\"(?P<type>[\w.]+)\"")


def reference():
    parts = [OPENING]
    for heading, types in _sections().items():
        rows = [(_label(type), type.meaning, _fields(type.shape, omit=events.Marks)) for type in types]
        parts.append(f"## {heading}\n\n{_table(('Event', 'Meaning', 'Fields'), rows)}")
    rows = [("Any event", _fields(events.Marks))]
    rows += [(f"`{shape.__name__}`", _fields(shape)) for shape in _nested()]
    parts.append(f"## Shared fields\n\n{_table(('In', 'Fields'), rows)}")
    return "\n".join(parts)


def _sections():
    """The types under each of the source's headings, which are comments that stand alone."""
    sections, heading = {}, None
    for match in HEADING.finditer(inspect.getsource(events)):
        if match["heading"]:
            heading = match["heading"]
        else:
            sections.setdefault(heading, []).append(events.TYPES[match["type"]])
    return sections


def _nested():
    """The records that stand inside an event's data."""
    hints = [hint for type in events.TYPES.values() for hint in _hints(type.shape).values()]
    for hint in hints:  # it grows as we go
        hints += _hints(hint).values() or typing.get_args(hint)
    return sorted({hint for hint in hints if typing.is_typeddict(hint)}, key=lambda shape: shape.__name__)


def _hints(shape):
    return typing.get_type_hints(shape) if typing.is_typeddict(shape) else {}


def _label(type):
    return f"`{type}`" if type.journaled else f"`{type}` (live)"


def _fields(shape, omit=None):
    fields = []
    for name, hint in _hints(shape).items():
        if name in _hints(omit):
            continue
        mark = "?" if name in shape.__optional_keys__ else ""
        fields.append(f"`{name}{mark}: {_spelled(hint)}`")
    return ", ".join(fields)


def _spelled(hint):
    text = inspect.formatannotation(hint).replace("corridor.events.", "")
    text = re.sub(r"Literal\[(.*?)\]", lambda match: match[1].replace(", ", " | "), text)
    return re.sub(r"(typing\.)?\bAny\b", "Json", text)


def _table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in [header, *rows]]
    lines.insert(1, "|---" * len(header) + "|\n")
    return "".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
