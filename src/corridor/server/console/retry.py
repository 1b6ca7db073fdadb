"""Trying a run again, and giving more to one whose budget is spent."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.errors import InvalidValue, UsageError
from corridor.kernel.budget import Budget
from corridor.server.caller import Caller
from corridor.server.console import wording
from corridor.server.console.field import Field, Kind
from corridor.server.console.pages import Form, go, page
from corridor.server.dependencies import Admin, Runner, TheRun
from corridor.server.refusals import Refusal, refusal_for
from corridor.store.protocol import RunRow
from corridor.views.details import summary_of

_NOUNS = {"steps": "model calls", "tokens": "tokens", "usd": "dollars", "seconds": "seconds"}
_MOST = 10**12

router = APIRouter()


@dataclass(frozen=True, slots=True)
class SpentLimit:
    """The limit that a run stopped at, by its name in `Budget`. It may be an inner flow's; `used` is the run's."""

    name: str
    limit: float
    used: float

    @property
    def noun(self) -> str:
        return _NOUNS[self.name]

    @property
    def field(self) -> Field:
        suggested = round(max(self.used, self.limit) + (self.limit or 1), 6)
        if self.name != "usd":
            suggested = math.ceil(suggested)
        kind: Kind = "integer" if self.name in ("steps", "tokens") else "number"
        hint = f"The total for the whole run, which has used {self.show(self.used)}. It is not added to the old limit."
        return Field(self.name, self.name, f"New limit in {self.noun}", kind, _plain(suggested), True, hint)

    def show(self, amount: float) -> str:
        if self.name == "usd":
            return wording.dollars(amount)
        noun = self.noun.removesuffix("s") if amount == 1 else self.noun
        return f"{round(amount, 3):,}".removesuffix(".0") + f" {noun}"

    def raised_by(self, form: Mapping[str, str]) -> Budget:
        """A new limit applies to the whole run as well, so one that the run has passed would stop it again at once."""
        typed = form.get(self.name, "").strip()
        if self.name == "usd":
            typed = typed.removeprefix("$")
        total, least = self.field.parse(typed), max(self.limit, self.used)
        if type(total) not in (int, float) or not least < total < _MOST:
            raise InvalidValue(f"the new limit is a total, so it must be more than {self.show(least)}")
        return Budget(**{self.name: total})


async def spent_limit(caller: Caller, run: RunRow) -> SpentLimit | None:
    """None unless this person can carry the run on by raising a limit. More money does not mend a rejection."""
    if run.status != "gave_up" or not caller.principal.has("admin"):
        return None
    spent = await caller.reader.spent_limit(run)
    if spent is None or spent[0] not in _NOUNS:
        return None
    return SpentLimit(*spent, getattr(summary_of(run).usage, spent[0]))


@router.get("/runs/{id}/retry")
async def more_page(caller: Admin, run: TheRun, request: Request) -> Response:
    spent = await spent_limit(caller, run)
    if spent is None:
        return go(request, "runs", run.id)
    return await page(request, "more.html", run=run, spent=spent, form={})


@router.post("/runs/{id}/retry")
async def retry(caller: Runner, run: TheRun, request: Request, form: Form) -> Response:
    spent = await spent_limit(caller, run)
    try:
        await caller.retry(run, spent.raised_by(form) if spent else None)
    except (UsageError, Refusal) as error:
        if spent is None:
            raise
        refusal = refusal_for(error)
        return await page(request, "more.html", refusal.status, run=run, spent=spent, form=form, problem=refusal.reason)
    return go(request, "runs", run.id)


def _plain(number: float) -> str:
    return f"{number:f}".rstrip("0").rstrip(".")
