"""How text, amounts and times are put on a page."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from markupsafe import Markup

from corridor.kernel.budget import Usage
from corridor.runtime.requests import Request
from corridor.values.packing import as_json
from corridor.views.amounts import amounts_at, shown
from corridor.views.inbox import values_within

# Controls, surrogates, and what reorders or hides text: with these, a ticket could show one amount and mean another.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_MOST_PARTS = 60
_PLACE_IN_CODE = re.compile(r" \(at [^()]*:\d+\)")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)\+00:00")
# Pydantic's messages, in the order that they are rewritten.
_PLAIN = [
    (r"^Field required", "needs a value"),
    (r"^Extra inputs are not permitted", "is not one of its fields"),
    (r"^(Value error|Assertion failed), ", "is not accepted: "),
    # It was left empty. If it is an amount, asking for "a whole number" would bring one in cents.
    (r"^Input should be a valid integer$", "needs a number"),
    (r"^(Input|String|List|Value|Date|Decimal input) should", "must"),
    (r"a valid integer.*", "a whole number"),
    (r"a valid (number|decimal).*", "a number"),
    (r"a valid string.*", "text"),
    (r"a valid boolean.*", "yes or no"),
    (r"a valid datetime.*", "a date and time, such as 2030-12-31T09:00Z"),
    (r"a valid date.*", "a date, such as 2030-12-31"),
    (r" after validation", ""),
]


def visible(value: Any) -> Any:
    """Everything that a template prints passes through here, before it is escaped."""
    if value is None:
        return ""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], value)


def text(value: Any, indent: int | None = 2) -> str:
    """A string as it is, and anything else as JSON."""
    value = as_json(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def line(value: Any, width: int = 160, with_nulls: bool = False) -> str:
    """The gist of a value, on one line."""
    value = as_json(value)
    if isinstance(value, dict):
        items = [(name, item) for name, item in list(value.items())[:12] if item is not None or with_nulls]
        parts = [f"{name}: {clip(text(item, None), 80) or '(empty)'}" for name, item in items]
        value = " · ".join(parts)
    return "" if value is None else clip(" ".join(text(value, None)[: width * 2].split()), width)


def amounts(request: Request) -> list[str]:
    """Its own amounts; or else those within its lists and records, which its own would usually add up."""
    found = amounts_at(request.args, request.money)
    return [amount for path, amount in found.items() if "." not in path] or list(found.values())


def approval(request: Request) -> str:
    """The words on its button."""
    found = amounts(request)
    if len(found) > 3:
        return f"Approve {len(found)} amounts"
    return f"Approve {' and '.join(found)}".strip()


def money(request: Request) -> str:
    found = amounts(request)
    return " and ".join(found) if len(found) < 3 else f"{len(found)} amounts"


def gist(request: Request) -> str:
    """Its other arguments in a narrow column: numbers first, as one of them may be an amount that is not marked."""
    args = {name: value for name, value in request.shown_args.items() if name not in request.money}
    numbers = [f"{value} {name}" for name, value in args.items() if type(value) in (int, float, Decimal)]
    rest = as_json([value for value in args.values() if type(value) not in (int, float, Decimal)])
    texts = [line(value, 60) for value in values_within(rest) if isinstance(value, str)]
    return clip(" · ".join(filter(None, numbers + texts)), 160)


def arguments(args: Mapping[str, Any]) -> list[tuple[str, str, Any]]:
    """The dotted path, name and value of each. Records and lists are taken apart, unless that makes too many."""
    rows: list[tuple[str, str, Any]] = []
    for name, value in as_json(args).items():
        parts = list(_parts(value, name, name))
        rows += parts if len(parts) <= _MOST_PARTS else [(name, name, value)]
    return rows


def _parts(value: Any, path: str, name: str) -> Iterator[tuple[str, str, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _parts(item, f"{path}.{key}", f"{name}, {key}")
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _parts(item, f"{path}.{index}", f"{name}, row {index + 1}")
    else:
        yield path, name, value


def reason(request: Request) -> str:
    """A write in doubt quotes its error, whose file and line are for whoever reads the trace."""
    words = request.reason
    if request.kind == "in_doubt":
        words = _MOMENT.sub(r"\2 UTC on \1", _PLACE_IN_CODE.sub("", words))
    return sentence(words)


def compact(value: Any) -> str:
    """`text`, on one line if that is short."""
    flat = text(value, None)
    return flat if len(flat) <= 100 else text(value)


def clip(value: str, width: int) -> str:
    return value if len(value) <= width else f"{value[:width]}…"


def label(name: str) -> str:
    return sentence(name.replace("_", " "))


def amount_label(words: str) -> str:
    """A field that is typed in dollars must not be headed "Cents"."""
    return sentence(re.sub(r"(?i)\b(amount )?(in )?(cents|pence|minor units?)\b", "amount", words))


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


def plain(problem: str) -> str:
    """An error for a person at a form. A type's complaints name its fields as the form does, in everyday words."""
    _, is_misfit, faults = problem.partition(" did not validate: ")
    said = [_fault(fault) for fault in faults.split("; ")] if is_misfit else [problem]
    return " ".join(sentence(each) + ("" if each.endswith((".", "?")) else ".") for each in said)


def _fault(fault: str) -> str:
    path, _, message = fault.partition(": ")
    if not message or " " in path:
        path, message = "it", fault
    for pattern, words in _PLAIN:
        message = re.sub(pattern, words, message)
    return f"{place(path)} {message}" if message[:1].islower() else f"{place(path)}: {message}"


def place(path: str) -> str:
    """`lines.0.unit_price` is "lines, row 1, unit price"."""
    return ", ".join(f"row {int(step) + 1}" if step.isdecimal() else label(step).lower() for step in path.split("."))


def heading(request: Request) -> str:
    if request.tool:
        return label(request.tool)
    return {"approval": "Review", "question": "Question", "in_doubt": "A write of an ended run"}[request.kind]


def number(value: float) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= size * 10:
            return f"{value / size:,.1f}".removesuffix(".0") + unit
    return f"{value:,.1f}".removesuffix(".0")


def dollars(usd: float) -> str:
    if 0 < usd < 0.00005:
        return "<$0.0001"
    if not usd:
        return "$0"
    return f"${usd:,.2f}" if usd >= 0.1 else f"${usd:.4f}"


def cost(usage: Usage) -> str:
    """A model with no known price is never shown as free."""
    if usage.unpriced:
        return f"over {dollars(usage.usd)}" if usage.usd else "unpriced"
    return dollars(usage.usd) if usage.steps else ""


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= size:
            return f"{seconds / size:.1f}".removesuffix(".0") + f" {unit}"
    return f"{max(seconds, 0) * 1000:.0f} ms"


def utc(at: float) -> datetime:
    return datetime.fromtimestamp(min(max(at, 0), 2.5e11), UTC)


def since(at: float, now: float) -> str:
    gap = abs(now - at)
    for unit, size, least in (("d", 86400, 23.5 * 3600), ("h", 3600, 59.5 * 60), ("min", 60, 60)):
        if gap >= least:
            amount = f"{round(gap / size)} {unit}"
            return f"{amount} ago" if at < now else f"in {amount}"
    return "just now" if at <= now + 1 else "in under a minute"


FILTERS = {
    function.__name__: function
    for function in (
        text,
        line,
        gist,
        arguments,
        reason,
        money,
        sentence,
        plain,
        approval,
        shown,
        compact,
        clip,
        label,
        heading,
        number,
        dollars,
        cost,
        duration,
        utc,
        since,
    )
}
