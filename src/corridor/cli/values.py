"""Reading values from the command line: JSON, or else plain text."""

from __future__ import annotations

import getpass
import json
import re
import shlex
import sys
from decimal import Decimal
from typing import Any, NoReturn

from corridor.errors import InvalidValue, UsageError
from corridor.files import decode_text
from corridor.flows.flow import Flow
from corridor.kernel.budget import Budget
from corridor.runtime.starting import new_run_id
from corridor.values.money import Amounts, Unit, read_amounts
from corridor.values.packing import MAX_BYTES, MAX_DEPTH, too_large
from corridor.views import slips


def read_input(flow: Flow[Any, Any], text: str | None) -> Any:
    """INPUT as the flow's type. `-` reads stdin. What fits only as text is text, as `123` is for a text flow."""
    kind = getattr(flow, "tool_input", flow.input.annotation)
    if text is None:
        if kind is str or not _fits(flow, None):
            raise UsageError(f"the flow {flow.name!r} needs an INPUT, of type {getattr(kind, '__name__', kind)}")
        return None
    if not getattr(flow, "takes_input", True):
        raise UsageError(f"the flow {flow.name!r} takes no INPUT: leave it out")
    text = _read_stdin() if text == "-" else text
    if (amounts := Amounts.within(kind)).places:
        text = json.dumps(_read_with_amounts(text, amounts, "INPUT"))
    if kind is str or kind is Decimal:  # a float in between would change 1.50
        return as_string(text)
    try:
        value = parse_json(text, "INPUT")
    except InvalidValue as error:
        if error.code == "too_deep":
            raise
        if _fits(flow, text) or not text.lstrip().startswith(("{", "[")):
            return text
        raise
    slips.check_input(flow, value)
    if _fits(flow, value):
        return value
    if _fits(flow, text):
        return text
    try:
        return flow.input.adapter.validate_json(text)  # a strict model takes dates and tuples only from JSON itself
    except ValueError:
        return value  # starting the run says what is wrong with it


def read_amount(text: str, unit: Unit, name: str) -> int | None:
    """An amount as a person types it. Bare digits may count the currency or its smallest unit, so they are refused."""
    text = as_string(text.strip())
    if text == "null":
        return None
    if unit.digits and re.fullmatch(r"-?[0-9]{1,30}", text):
        readings = unit.show(unit.read(text)), unit.show(int(text))
        raise InvalidValue(
            f"{name} is {text}, which could be {readings[0]} or {readings[1]}: type the one that you mean, "
            f"in single quotes, as in {shlex.quote(readings[0])}",
            code="not_money",
        )
    return unit.read(text)


def read_value(text: str, schema: dict[str, Any] | None) -> Any:
    """A value that only a JSON schema describes, such as the answer to a question."""
    text = _read_stdin() if text == "-" else text
    if (amounts := Amounts.in_schema(schema or {})).places:
        return _read_with_amounts(text, amounts, "the value")
    kinds = {option.get("type") for option in (schema or {}).get("anyOf", [schema or {}])}
    if kinds == {"boolean"} and text.lower() in ("yes", "y", "true", "no", "n", "false"):
        return text.lower() in ("yes", "y", "true")
    if "string" in kinds and kinds <= {"string", "null", "number"} and not ("null" in kinds and text == "null"):
        return as_string(text)
    try:
        return parse_json(text, "the value")
    except InvalidValue:
        if kinds <= {"object", "array"}:
            raise
        return text


def read_event(text: str) -> Any:
    """JSON, or else text. What opens like an object or a list is a slip if it is not JSON."""
    text = _read_stdin() if text == "-" else text
    try:
        return parse_json(text, "VALUE")
    except InvalidValue:
        if text.lstrip().startswith(("{", "[")):
            raise
        return text


def _read_with_amounts(text: str, amounts: Amounts, what: str) -> Any:
    """One amount, or JSON that has some."""
    if unit := amounts.units({"value": 0}).get("value"):
        return read_amount(text, unit, what)
    return read_amounts(parse_json(text, what), amounts)


def as_string(text: str) -> str:
    """`text`, less its quotes if it is a JSON string."""
    try:
        return str(parse_json(text, "")) if text.startswith('"') else text
    except InvalidValue:
        return text


def parse_json(text: str, what: str) -> Any:
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except RecursionError:
        raise InvalidValue(f"{what} is nested over {MAX_DEPTH} levels deep: flatten it", code="too_deep") from None
    except ValueError as error:
        raise InvalidValue(f"{what} is not valid JSON ({error}). In a shell, put it in single quotes") from None


def parse_object(text: str | None, option: str) -> dict[str, Any] | None:
    value = None if text is None else parse_json(text, option)
    if value is not None and not isinstance(value, dict):
        raise UsageError(f"""{option} must be a JSON object, as in {option} '{{"name": "value"}}'""")
    return value


def parse_pairs(given: list[str] | None, option: str) -> dict[str, str]:
    pairs = {}
    for pair in given or ():
        name, equals, text = pair.partition("=")
        if not (name and equals) or name in pairs:
            raise UsageError(f"{option} takes NAME=VALUE, once for each name; got {pair!r}")
        pairs[name] = text
    return pairs


def run_id(given: str | None) -> str:
    """A new run's id. It is known before the run starts, so that an interruption can name it."""
    return new_run_id() if given is None else given


def budget_from(steps: int | None, tokens: int | None, usd: float | None, seconds: float | None) -> Budget | None:
    budget = Budget(steps, tokens, usd, seconds)
    return budget if budget.limits() else None


def who(by: str | None) -> str:
    """The name for the audit trail."""
    name = _login() if by is None else by
    if not name or not name.strip():
        raise UsageError("say who you are with --by NAME: it goes on the audit trail")
    return name


def starter(by: str | None) -> str | None:
    """As `who`, but a run can be started under an account that has no name, as in a container."""
    return _login() if by is None else who(by)


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return None


def _fits(flow: Flow[Any, Any], value: Any) -> bool:
    try:
        flow.encode_input(value)
    except InvalidValue:
        return False
    return True


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"JSON has no {word}")


def _read_stdin() -> str:
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise too_large("the input")
    return decode_text(data, "the input").removesuffix("\n").removesuffix("\r")
