"""What a scenario says. Unknown names are refused: a misspelt expectation would be a check that cannot fail."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from corridor.errors import UsageError


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _words(value: Any) -> Any:
    """A list may be written as `a, b`, as it is in a spreadsheet's cell."""
    if isinstance(value, str):
        return [word.strip() for word in re.split(r"[,;|\n]", value) if word.strip()]
    return _one_or_more(value)


def _keyword(value: Any) -> Any:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _phrase(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank, so it would check nothing")
    return text


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Texts = Annotated[tuple[Annotated[str, AfterValidator(_phrase)], ...], BeforeValidator(_one_or_more)]
Status = Annotated[Literal["done", "waiting", "gave_up", "failed", "cancelled", "blocked"], BeforeValidator(_keyword)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


def says(written: BaseModel, field: str) -> bool:
    """Whether `field` was written, for the fields in which null is a value."""
    return field in written.model_fields_set


def _refuse_empty(written: BaseModel, *fields: str) -> None:
    for field in fields:
        if says(written, field) and getattr(written, field) in (None, ()):
            raise ValueError(f"{field} is empty, so it would check nothing: give it a value, or leave it out")


class CallPattern(_Strict):
    """Successful calls to a tool or a flow. Only what is written is compared."""

    tool: str
    args: dict[str, Any] = {}
    result: Any = None
    evidence: Any = None
    verified: bool | None = None
    approved: bool | None = None
    times: Annotated[int, Field(ge=0)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"tool": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_filled(self) -> Self:
        _refuse_empty(self, "verified", "approved", "times")
        return self


Calls = Annotated[tuple[CallPattern, ...], BeforeValidator(_words)]


class Expect(_Strict):
    status: Annotated[tuple[Status, ...], BeforeValidator(_words), Field(min_length=1)] = ("done",)
    output: Any = None
    contains: Texts = ()
    lacks: Texts = ()
    calls: Calls = ()
    forbid: Calls = ()
    world: Any = None
    escalated: bool | None = None
    path: Words = ()
    max_steps: Annotated[int, Field(ge=0)] | None = None
    max_usd: Annotated[float, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _is_filled(self) -> Self:
        _refuse_empty(self, "contains", "lacks", "calls", "forbid", "escalated", "path", "max_steps", "max_usd")
        return self


class Answer(_Strict):
    answer: Any


Move = Annotated[Literal["approve", "reject"], BeforeValidator(_keyword)] | Answer


class Scenario(_Strict):
    """One input, and what should come of it. `people` decides the run's requests in order; `given` is for `world=`."""

    name: Annotated[str, Field(min_length=1, max_length=200)]
    flow: str | None = None
    input: Any = None
    tenant: str | None = None
    context: dict[str, Any] | None = None
    given: Any = None
    people: Annotated[tuple[Move, ...], BeforeValidator(_words)] = ()
    tags: Words = ()
    expect: Expect = Expect()


def choose(scenarios: Sequence[Scenario], only: Sequence[str]) -> list[Scenario]:
    """The scenarios that have one of these names or tags, or all of them if none is given."""
    known = {word for scenario in scenarios for word in (scenario.name, *scenario.tags)}
    wanted = {word for given in only for word in ([given] if given in known else _words(given))}
    for word in sorted(wanted - known):
        raise UsageError(f"no scenario has the name or the tag {word!r}. {suggestion(word, known)}")
    return [scenario for scenario in scenarios if not wanted or wanted & {scenario.name, *scenario.tags}]


def suggestion(word: str, known: Iterable[str]) -> str:
    names = sorted(known)
    if close := difflib.get_close_matches(word, names, 1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names[:30])}" if names else "There are none"
