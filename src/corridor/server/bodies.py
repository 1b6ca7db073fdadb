"""The API's requests and answers, as OpenAPI describes them."""

from __future__ import annotations

import dataclasses
import json
from typing import Any, Generic, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from corridor.events import Event
from corridor.kernel.budget import Budget
from corridor.runtime.cap_use import CapUse
from corridor.server.refusals import AsciiJson
from corridor.store.pauses import Pause
from corridor.values.packing import Json, as_json, unpack
from corridor.views.details import Request as RequestDetail

T = TypeVar("T")


class Body(BaseModel):
    # A misspelt `args` must not approve the unedited amount.
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _ignore_identity(cls, data: Any) -> Any:
        """Who is acting, and for whom, comes from the credential alone."""
        if not isinstance(data, dict):
            return data
        return {name: value for name, value in data.items() if name not in ("tenant", "by", "approver")}


class BudgetLimits(Body):
    steps: int | None = Field(None, ge=0, le=10**9)
    tokens: int | None = Field(None, ge=0, le=10**15)
    usd: float | None = Field(None, ge=0, le=10**9)
    seconds: float | None = Field(None, ge=0, le=10**9)

    def budget(self) -> Budget | None:
        budget = Budget(self.steps, self.tokens, self.usd, self.seconds)
        return budget if budget.limits() else None


class NewRun(Body):
    flow: str
    input: Any = None
    context: dict[str, Any] | None = Field(None, description="Only from a credential that may vouch for it.")
    budget: BudgetLimits = Field(
        default_factory=lambda: BudgetLimits.model_validate({}), description="It can only tighten."
    )


class Retry(Body):
    budget: BudgetLimits | None = Field(None, description="New totals, for a run that gave up. Needs the admin role.")


class Fork(Body):
    at: int | None = Field(None, ge=0, description="The last event to keep. By default, the fork starts afresh.")
    changes: dict[str, Any] = Field(default_factory=dict, description="Other results for finished effects, by path.")
    state: dict[str, Any] | None = Field(None, description="Fields of a graph's state to set there.")
    writes: Literal["ask", "gates"] = Field("ask", description="`gates` needs the admin role.")


class Approval(Body):
    args: dict[str, Any] | None = Field(None, description="Arguments to change. Their types and gates must pass them.")
    note: str = Field("", validation_alias=AliasChoices("note", "reason"))


class Rejection(Body):
    reason: str = Field("", validation_alias=AliasChoices("reason", "note"))


class Switch(Body):
    reason: str = Field("", max_length=2000, description="For the audit trail.")


class NewEvent(Body):
    name: str = Field(description="As in `run.receive`.")
    key: str | int = Field(description="What it is about, such as an order's id.")
    value: Any = None
    id: str | None = Field(None, description="An event whose name and key have had this id is dropped.")


class Answer(Body):
    value: Any = None
    note: str = ""


class Resolution(Body):
    happened: bool | None = Field(None, description="Without it, the decision is not accepted.")
    result: Any = Field(None, description="What the tool would have returned, if the write happened.")
    note: str = ""


@dataclasses.dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    """Pass `next` as `cursor` to get the next page. It is null on the last."""

    items: list[T]
    next: str | None


@dataclasses.dataclass(frozen=True, slots=True)
class FlowInfo:
    name: str
    description: str
    input: dict[str, Any]
    output: dict[str, Any]


@dataclasses.dataclass(frozen=True, slots=True)
class Decided:
    """If the verdict is `counted`, more people must approve `request`. After an edit, that has a new id."""

    id: str
    run_id: str
    verdict: Literal["accepted", "counted"] = "accepted"
    request: RequestDetail | None = None


@dataclasses.dataclass(frozen=True, slots=True)
class EventSent:
    """With `repeat`, its id had been sent before, and this one was dropped."""

    name: str
    key: str
    id: str | None
    repeat: bool


@dataclasses.dataclass(frozen=True, slots=True)
class ToolState:
    """`pauses` are those in force: the tenant's own, and one for every tenant."""

    tool: str
    paused: bool
    pauses: list[Pause]


@dataclasses.dataclass(frozen=True, slots=True)
class CapTotal(CapUse):
    """`shown` has `used`, `at_most` and `left` as people read them. A total with a fraction is a string."""

    shown: dict[str, str]

    @classmethod
    def of(cls, use: CapUse) -> CapTotal:
        own = {field.name: getattr(use, field.name) for field in dataclasses.fields(use)}
        shown = {name: use.show(own[name]) for name in ("used", "at_most", "left") if own[name] is not None}
        return cls(**own, shown=shown)


@dataclasses.dataclass(frozen=True, slots=True)
class Problem:
    code: str
    message: str


@dataclasses.dataclass(frozen=True, slots=True)
class Refused:
    error: Problem


def jsonable(value: Any) -> Json:
    """As ordinary JSON. Pydantic's own serialiser stops at a lone surrogate, which any ticket may hold."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: jsonable(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return [jsonable(item) for item in value] if isinstance(value, list | tuple) else as_json(value)


def respond(value: Any, status: int = 200) -> AsciiJson:
    return AsciiJson(jsonable(value), status)


def event_json(event: Event) -> str:
    data = {name: unpack(value) for name, value in event.data.items()}
    return json.dumps(jsonable(dataclasses.replace(event, data=data)), separators=(",", ":"))
