"""`corridor approve`, `reject`, `answer` and `resolve`. With the app's code at hand, each also carries the run on."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import typer

from corridor.cli import exits, options, output, values
from corridor.cli.progress import drive
from corridor.cli.standing import Standing, subject_of, ways_to_decide
from corridor.cli.target import Target, open_target
from corridor.errors import Denied, InvalidValue, NotFound, UsageError
from corridor.runtime.requests import Request, request_from
from corridor.store.protocol import RequestRow, Verdict
from corridor.values.packing import loads, unpack
from corridor.views import slips

RequestArgument = Annotated[str, typer.Argument(metavar="REQUEST", help="An id that `corridor approvals` lists.")]
NoteOption = Annotated[str, typer.Option(metavar="TEXT", help="Goes on the audit trail.")]
_STILL_OPEN = "Nothing was decided, and the request is still open."


def register(cli: typer.Typer) -> None:
    for command in (approve, reject, answer, resolve):
        cli.command()(command)


def approve(
    id: RequestArgument,
    edits: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Edit an argument, if its gates allow.")
    ] = None,
    args: Annotated[str | None, typer.Option(metavar="JSON", help="Edit several arguments, as an object.")] = None,
    note: NoteOption = "",
    by: options.ByOption = None,
    groups: options.GroupsOption = None,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Approve a request, as it is or with edits."""
    target, name = open_target(app, store, demo), values.who(by)

    async def decide(request: Request) -> Verdict:
        edited = values.parse_object(args, "--args") or {}
        for argument, text in values.parse_pairs(edits, "--set").items():
            edited[argument] = _read_edit(request, argument, text)
        slips.check_edits(request, target.app.runtime.registry.tools.get(request.tool or ""), edited)
        return await target.app.approve(
            id, tenant=request.tenant, by=name, groups=groups or (), args=edited or None, note=note, check=True
        )

    _Decision(target, id, tenant, "Approved", decide, as_json).make()


def reject(
    id: RequestArgument,
    reason: Annotated[str, typer.Option("--reason", metavar="TEXT", help="The run is told this.")] = "",
    by: options.ByOption = None,
    groups: options.GroupsOption = None,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Turn down an approval or a question."""
    target, name = open_target(app, store, demo), values.who(by)

    async def decide(request: Request) -> Verdict:
        return await target.app.reject(id, tenant=request.tenant, by=name, groups=groups or (), reason=reason)

    _Decision(target, id, tenant, "Rejected", decide, as_json).make()


def answer(
    id: RequestArgument,
    value: Annotated[str, typer.Argument(metavar="ANSWER", help="JSON, or else text. - reads stdin.")],
    note: NoteOption = "",
    by: options.ByOption = None,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Answer a question that a run has asked."""
    target, name = open_target(app, store, demo), values.who(by)

    async def decide(request: Request) -> Verdict:
        given = values.read_value(value, request.schema)
        slips.check_value(request, given)
        return await target.app.answer(id, given, tenant=request.tenant, by=name, note=note, check=True)

    _Decision(target, id, tenant, "Answered", decide, as_json).make()


def resolve(
    id: RequestArgument,
    happened: Annotated[bool, typer.Option("--happened", help="The write is in the other system.")] = False,
    not_happened: Annotated[bool, typer.Option("--not-happened", help="It is not, so it is made again.")] = False,
    result: Annotated[str | None, typer.Option(metavar="JSON", help="What the write would have returned.")] = None,
    note: NoteOption = "",
    by: options.ByOption = None,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Say whether a write in doubt happened."""
    if happened == not_happened:
        raise UsageError("look for the write in the other system, then give either --happened or --not-happened")
    if not_happened and result is not None:
        raise UsageError("a write that did not happen has no --result: leave it out")
    target, name = open_target(app, store, demo), values.who(by)

    async def decide(request: Request) -> Verdict:
        value = None if result is None else values.read_value(result, request.schema)
        slips.check_value(request, value)
        return await target.app.resolve(id, tenant=request.tenant, by=name, happened=happened, result=value, note=note)

    _Decision(target, id, tenant, "Resolved", decide, as_json).make()


def _read_edit(request: Request, argument: str, text: str) -> Any:
    if unit := request.money.get(argument):
        # It goes on as text, to be read in the currency that the edits leave it in.
        is_bare = text.strip().removeprefix("-").isdecimal()
        if is_bare and unit.digits:
            return values.read_amount(text, unit, argument)
        return None if text == "null" else values.as_string(text)
    current = request.args.get(argument)
    is_json = current is None or isinstance(current, int | float | list | dict | tuple | set)
    return values.read_value(text, None if is_json else {"type": "string"})


@dataclass(frozen=True, slots=True)
class _Decision:
    target: Target
    id: str
    tenant: str | None
    past_tense: str
    decide: Callable[[Request], Awaitable[Verdict]]
    as_json: bool

    def make(self) -> None:
        raise typer.Exit(asyncio.run(self._make()))

    async def _make(self) -> int:
        target = self.target
        async with target.app:
            tenant = await target.tenant_of("request", self.id, self.tenant)
            request = request_from(await self._row(tenant))
            if target.has_code:
                target.require_flow(await target.find_run(request.run_id, tenant))
            try:
                verdict = await self.decide(request)
            except Denied as denial:
                raise Denied(f"a gate denies this edit: {denial.reason}\n{_STILL_OPEN}") from None
            except InvalidValue as misfit:
                raise InvalidValue(f"{misfit.reason}\n{_STILL_OPEN}", code=misfit.code) from None
            if verdict in ("counted", "not_allowed"):
                self._print_open(verdict, await self._still_open(request))
                return exits.OK if verdict == "counted" else exits.FINDINGS
            if not self.as_json:
                output.say(_outcome(self.past_tense, verdict, await self._row(tenant)))
            standing = await self._carry_on(request)
        self._print(request, verdict, standing)
        if verdict != "accepted":
            return exits.FINDINGS
        # A run that gives up because it was turned down has done as it was told.
        if standing is None or (self.past_tense == "Rejected" and standing.result.status == "gave_up"):
            return exits.OK
        return standing.exit_code

    async def _row(self, tenant: str) -> RequestRow:
        row = await self.target.app.runtime.store.request(tenant, self.id) if self.id.isprintable() else None
        if row is None:
            raise NotFound(f"tenant {tenant!r} has no request {self.id!r}")
        return row

    async def _still_open(self, request: Request) -> Request:
        """The request as it now stands. After an edit, that is the one which took its place."""
        runtime = self.target.app.runtime
        run = await runtime.find(request.run_id, request.tenant)
        rows = await runtime.store.requests(request.tenant, run=run.number, limit=None)
        return next((request_from(row) for row in rows if row.path == request.path), request)

    def _print_open(self, verdict: Verdict, request: Request) -> None:
        if self.as_json:
            output.print_json(
                {"id": self.id, "verdict": verdict, "run_id": request.run_id, "run": None, "request": request}
            )
            return
        if verdict == "not_allowed":
            output.say(
                f"Nothing was decided: {self.id} is not yours to approve. Say who you are with --by and --group."
            )
        elif request.id == self.id:
            output.say("Your approval is counted, and more are needed.")
        else:
            output.say(f"Your edit starts the count again, as {request.id}. Your approval is counted there.")
        for purpose, line in ways_to_decide(self.target, request):
            if purpose:
                output.say(purpose)
            output.say("  ", output.Styled(line, "bold"))

    async def _carry_on(self, request: Request) -> Standing | None:
        """Also after a repeated decision, so that typing the command again finishes what a crash cut short."""
        if not self.target.carries_runs_on:
            return None
        run = await self.target.find_run(request.run_id, request.tenant)
        return await drive(self.target, run.tenant, run.id, lambda: self.target.carry_on(run), self.as_json)

    def _print(self, request: Request, verdict: Verdict, standing: Standing | None) -> None:
        if self.as_json:
            run = standing and standing.as_object()
            output.print_json({"id": self.id, "verdict": verdict, "run_id": request.run_id, "run": run})
        elif standing:
            standing.print()
        elif verdict == "accepted":
            output.say("A worker will carry the run on. With no worker:")
            output.say("  ", self.target.command("resume", request.run_id, request.tenant))


def _outcome(past_tense: str, verdict: Verdict, row: RequestRow) -> str:
    request = request_from(row)
    if verdict == "expired":
        return f"Nothing was decided: {row.id} has expired."
    if verdict == "stale":
        return f"Nothing was decided: {row.id} is stale, as its run was stopped or what it asks has changed."
    decision = loads(row.decision or b"{}")
    if verdict == "already_decided":
        return f"Nothing was changed: {row.id} was already {decision.get('verdict')} by {decision.get('by')}."
    decided = replace(request, args=request.args | unpack(decision.get("args") or {}))
    return f"{past_tense} {subject_of(decided) or repr(request.reason)} for tenant {row.tenant}."
