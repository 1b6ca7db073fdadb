"""How a run stands, and what to type next."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, NoReturn

import typer

from corridor.cli import exits, output, wording
from corridor.cli.output import Styled
from corridor.cli.target import Target
from corridor.runtime.ownership import ending_of
from corridor.runtime.requests import Request, request_from
from corridor.runtime.results import Result
from corridor.store import retention
from corridor.store.protocol import RunRow
from corridor.values.money import Amounts
from corridor.values.packing import as_json
from corridor.views.amounts import AppAmounts, shown
from corridor.views.details import ends_undone

_MAX_REQUESTS = 10


@dataclass(frozen=True, slots=True)
class Standing:
    """A run's result, with its open requests and the commands that would move it on."""

    result: Result[Any]
    tenant: str
    requests: list[Request]
    next: list[tuple[str, str]]  # what for, and the command
    amounts: Amounts  # in its output

    @property
    def exit_code(self) -> int:
        codes = {"done": exits.OK, "waiting": exits.OK, "running": exits.INTERRUPTED}
        return codes.get(self.result.status, exits.FINDINGS)

    def as_object(self) -> dict[str, Any]:
        commands = [line for _, line in self.next]
        return output.fields_of(self.result) | {"tenant": self.tenant, "requests": self.requests, "next": commands}

    def exit(self, as_json: bool) -> NoReturn:
        """Print it, and end the command."""
        if as_json:
            output.print_json(self.as_object())
        else:
            self.print()
        raise typer.Exit(self.exit_code)

    def print(self) -> None:
        result = self.result
        costs = ", ".join([wording.duration(result.usage.seconds), *wording.spend(result.usage)])
        if result.status == "running":
            output.say(f"{result.id} was interrupted. What it had done is saved.")
        else:
            reason = ""
            if result.reason and not (self.requests and result.status == "waiting"):  # the requests say it better
                reason = f": {output.tame(result.reason, 2000)}"
            output.say(f"{result.id} ", wording.coloured(result.status), reason, Styled(f"  ({costs})", "dim"))
        if result.output is not None:
            value = shown(result.output, self.amounts)
            output.say_text(value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False))
        if result.status in ("gave_up", "failed", "cancelled"):
            _print_list("Done", result.report.done)
            _print_list("Undone", result.report.undone)
            _print_list("Remaining", result.report.remaining)
        else:
            _print_list("Undone", result.report.undone)
        self.print_next()

    def print_next(self) -> None:
        for purpose, line in self.next:
            if purpose:
                output.say(purpose)
            output.say("  ", Styled(line, "bold"))
        if len(self.requests) > _MAX_REQUESTS:
            output.say(f"{len(self.requests) - _MAX_REQUESTS} more requests are open: see `corridor approvals`.")


async def standing_of(target: Target, run: RunRow) -> Standing:
    result = await target.app.result(run.id, tenant=run.tenant)
    rows = await target.app.runtime.store.requests(run.tenant, run=run.number, limit=None)
    requests = [request_from(row) for row in rows]
    steps = [step for request in requests[:_MAX_REQUESTS] for step in ways_to_decide(target, request)]
    amounts = AppAmounts(target.app.runtime.registry).of_output("flow", run.flow)
    return Standing(result, run.tenant, requests, steps or await _ways_on(target, run), amounts)


def ways_to_decide(target: Target, request: Request) -> list[tuple[str, str]]:
    def command(verb: str, *more: str) -> str:
        return target.command(verb, request.id, request.tenant, *more)

    about = f"{subject_of(request)}: {request.reason}" if request.tool or request.args else request.reason
    if request.kind == "question":
        return [(f"It asks: {about}", command("answer", "ANSWER"))]
    if request.kind == "approval":
        purpose = " ".join([f"It needs approval of {about}", *(f"[{line}]" for line in tally_of(request))])
        return [(purpose, command("approve", *_who_may_approve(request))), ("", command("reject"))]
    result = ["--result", "RESULT"] if request.schema and request.schema.get("type") != "null" else []
    look = f"Look in the other system, under the key {request.key}"
    purpose = f"{look}, for {about}" if request.tool else f"{look}. It needs a person, as {about}"
    return [
        (purpose, command("resolve", "--not-happened")),
        ("", command("resolve", "--happened", *result)),
    ]


def subject_of(request: Request) -> str:
    """Never cut: a person must see all that they approve."""
    args = wording.arguments(as_json(request.args), None, request.money)
    return f"{request.tool}({args})" if request.tool else args


def tally_of(request: Request) -> list[str]:
    """Who must approve, and who has. Nothing, for a request that any one person decides."""
    lines = []
    for need in request.needs:
        given = need.approvers - need.missing(request.votes, request.starters)
        lines.append(f"needs {need}: {given} of {need.approvers} so far")
    if request.starters and any(need.not_starter for need in request.needs):
        lines.append(f"started by {', '.join(request.starters)}")
    if request.votes:
        lines.append(f"approved by {', '.join(vote.by for vote in request.votes)}")
    return lines


def _who_may_approve(request: Request) -> list[str]:
    """The flags that name a group which is still needed."""
    for need in request.needs:
        if need.group and need.missing(request.votes, request.starters):
            return ["--group", need.group]
    return []


async def _ways_on(target: Target, run: RunRow) -> list[tuple[str, str]]:
    purposes = {
        "running": "To carry it on:",
        "waiting": "To carry it on, if no worker does:",
        "failed": "Once the cause is fixed, to retry from what failed:",
        "blocked": "With the code that started it, to carry it on:",
    }
    if run.reason == retention.REASON:
        return []
    if run.status in ("failed", "gave_up") and await ends_undone(target.app.runtime.store, run):
        return []
    if run.status in purposes:
        return [(purposes[run.status], target.command("resume", run.id, run.tenant))]
    ending = (await ending_of(target.app.runtime.store, run)).data
    name = ending.get("code")
    if name in ("steps", "tokens", "usd", "seconds") and "limit" in ending:
        amount = 2 * ending["limit"] or 1
        larger = f"{amount:.0f}" if name in ("steps", "tokens") else f"{amount:.10g}"
        return [("To go on with a larger budget:", target.command("resume", run.id, run.tenant, f"--{name}", larger))]
    return []


def _print_list(heading: str, lines: list[str], limit: int = 20) -> None:
    if lines:
        output.say(f"{heading}:")
    if len(lines) > limit:
        output.say(f"  ({len(lines) - limit} earlier lines are left out; --json has them)")
    for line in lines[-limit:]:
        output.say(f"  {line}")
