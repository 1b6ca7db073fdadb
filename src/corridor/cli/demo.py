"""`corridor demo`: the refund assistant, from tickets to a ledger."""

from __future__ import annotations

import asyncio
import dataclasses
import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corridor import App, Event, NotFound, UsageError, model
from corridor.cli import demo_folder, exits, output
from corridor.cli import trials as shared
from corridor.cli.compare import report
from corridor.cli.hosting import HostOption, PortOption, host_until_stopped, sign_in_links
from corridor.cli.output import Styled
from corridor.cli.tenants import tenant_hint
from corridor.cli.tickets import TicketFile, load_tickets
from corridor.extras import how_to_install
from corridor.models import Model

if TYPE_CHECKING:
    from corridor.examples.refunds.assistant import Assistant, Standing
    from corridor.examples.refunds.billing import Billing
    from corridor.examples.refunds.tickets import Ticket

_COLOURS = {"refund": "green", "wait": "yellow", "escalate": "magenta", "refused": "red", "reply": "cyan"}
_MOST_LINKS = 10


def register(cli: typer.Typer) -> None:
    cli.command()(demo)


def _column(field: str) -> Any:
    return typer.Option(metavar="HEADING", help=f"The column of --tickets that holds the {field}.")


def demo(
    design: Annotated[str, typer.Option(metavar="NAME", help="How the assistant is built.")] = "hybrid",
    spec: Annotated[
        str, typer.Option("--model", envvar="CORRIDOR_MODEL", metavar="SPEC", help="The model that reads the tickets.")
    ] = "local:",
    base_url: shared.BaseUrlOption = None,
    billing: Annotated[Path | None, typer.Option(metavar="FILE", help="Billing records, as JSON.")] = None,
    tickets: Annotated[Path | None, typer.Option(metavar="FILE", help="Tickets, as JSON Lines or CSV.")] = None,
    id_column: Annotated[str | None, _column("ticket's id")] = None,
    customer_column: Annotated[str | None, _column("customer, as --billing names them")] = None,
    text_column: Annotated[str | None, _column("customer's words")] = None,
    tenant_column: Annotated[str | None, _column("tenant")] = None,
    tenant: Annotated[str | None, typer.Option(metavar="NAME", help="The tenant of all of --tickets.")] = None,
    dir: Annotated[Path, typer.Option(metavar="DIR", help="Holds the journal and the ledger.")] = Path("corridor-demo"),
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line for each ticket.")] = False,
    serve: Annotated[bool, typer.Option("--serve", help="Open the console too, until Ctrl-C.")] = False,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    stripe: Annotated[bool, typer.Option("--stripe", help="Pay through Stripe, with STRIPE_API_KEY_<TENANT>.")] = False,
    stripe_url: Annotated[str | None, typer.Option(metavar="URL", help="Pay through a stand-in for Stripe.")] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Compare the designs on scenarios instead.")] = False,
    scenarios: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Compare on these scenarios.")] = None,
    designs: shared.DesignsOption = None,
    only: shared.OnlyOption = None,
    trials: shared.TrialsOption = 1,
) -> None:
    """Run the refund assistant on sample tickets, or on yours. Running it again pays and sends nothing twice."""
    # Imported here, so that no other command pays for loading the example.
    from corridor.examples.refunds.assistant import SAMPLES, Assistant
    from corridor.examples.refunds.billing import Billing
    from corridor.examples.refunds.designs import DESIGNS
    from corridor.examples.refunds.stripe import chosen_url
    from corridor.examples.refunds.tickets import Ticket

    if design not in DESIGNS:
        raise UsageError(f"there is no design {design!r}. Choose from: {', '.join(DESIGNS)}")
    if compare and (tickets or serve or stripe or stripe_url or design != "hybrid"):
        raise UsageError("--compare takes --designs and --scenarios, and no --design, --tickets, --serve or --stripe")
    if not compare and (scenarios or designs or only or trials != 1):
        raise UsageError("--scenarios, --designs, --only and --trials belong to --compare: add it")
    columns = {"id": id_column, "tenant": tenant_column, "customer": customer_column, "text": text_column}
    if not tickets and any(given is not None for given in (tenant, *columns.values())):
        raise UsageError("--tenant and the options that name columns describe a file of --tickets: add it")
    if tickets and not billing:
        output.warn("no --billing was given, so these tickets are checked against the sample invoices")
    reader = model(spec, base_url=base_url)
    records = demo_folder.read_billing(Billing, (billing or SAMPLES / "billing.json").expanduser())
    dir = dir.expanduser().absolute()
    if compare:
        from corridor.examples.refunds.comparison import choose_designs, compare_designs, scenario_files

        chosen = choose_designs(shared.names_in(designs))
        cases = shared.read_scenarios(scenario_files(scenarios), only)
        shared.check_outputs([dir / "compare.html"], [])
        progress = shared.Progress(len(chosen) * len(cases) * trials)
        comparing = compare_designs(dir, reader, f"{spec} {base_url}", records, cases, chosen, trials, progress)
        report(shared.finish(comparing, reader), dir / "compare.html", as_json, f"The refund designs on {reader.name}")
    tenants = [known.id for known in records.tenants]
    if tenant is not None and tenant not in tenants:
        raise NotFound(f"the billing records have no tenant {tenant!r}. {tenant_hint(tenant, tenants)}")
    loaded = load_tickets(Ticket, (tickets or SAMPLES / "tickets.jsonl").expanduser(), columns, tenant)
    _hold_against_billing(loaded, records)
    for problem in loaded.problems:
        output.warn(f"skipped {problem}")
    payer = None
    if stripe or stripe_url is not None:
        _require_stripe()
        payer = chosen_url(stripe_url, records, loaded.tickets)
    demo_folder.save(dir, demo_folder.Settings(model=_portable(spec), base_url=base_url, stripe=payer), records)
    session = _Demo(Assistant(dir, records, reader, stripe=payer), reader, design, dir, as_json)
    if serve:
        asyncio.run(session.serve(loaded.tickets, host, port))
    elif not asyncio.run(session.work(loaded.tickets)) or loaded.problems:
        raise typer.Exit(exits.FINDINGS)


def _require_stripe() -> None:
    if find_spec("stripe") is None:
        raise UsageError(f"paying through Stripe needs its SDK. {how_to_install('stripe')}")


def _hold_against_billing(loaded: TicketFile[Ticket], records: Billing) -> None:
    """A ticket of a misspelt tenant becomes a bad row, so its customer is not answered in another's name."""
    tenants = [known.id for known in records.tenants]
    for ticket in loaded.tickets:
        if ticket.tenant not in tenants:
            why = f"the billing records have no tenant {ticket.tenant!r}. {tenant_hint(ticket.tenant, tenants)}"
            loaded.problems.append(f"ticket {ticket.id}: {why}")
    loaded.tickets = [ticket for ticket in loaded.tickets if ticket.tenant in tenants]
    customers = {(invoice.tenant, invoice.customer) for invoice in records.invoices}
    if loaded.tickets and customers.isdisjoint((ticket.tenant, ticket.customer) for ticket in loaded.tickets):
        output.warn(
            f"no ticket's customer, such as {loaded.tickets[0].customer!r}, has an invoice in the billing records, "
            "so nothing can be refunded. Check --customer-column and --billing"
        )


def open_demo(dir: Path) -> App:
    """The app that `corridor demo` ran in `dir`. Its model is loaded only if a run calls it."""
    from corridor.examples.refunds.assistant import Assistant
    from corridor.examples.refunds.billing import Billing

    dir = dir.expanduser().absolute()
    settings, records = demo_folder.load(Billing, dir)
    if settings.stripe:
        _require_stripe()
    return Assistant(dir, records, model(settings.model, base_url=settings.base_url), stripe=settings.stripe).app


@dataclasses.dataclass(frozen=True, slots=True)
class _Demo:
    """One pass over the tickets, and what it prints."""

    assistant: Assistant
    reader: Model
    design: str
    dir: Path
    as_json: bool

    async def work(self, tickets: list[Ticket]) -> bool:
        """Returns whether every ticket could be handled."""
        try:
            async with self.assistant.app:
                return await self._work_through(tickets)
        finally:
            await self.reader.aclose()

    async def serve(self, tickets: list[Ticket], host: str, port: int) -> None:
        """The console opens first, so that the tickets can be watched as they are worked."""
        from corridor.server import Server
        from corridor.server.hosting import listen

        app, billing = self.assistant.app, self.assistant.systems.billing
        server = Server(app)
        server.service.samples = self._samples
        server.service.flows = {self.design: server.service.flows[self.design]} | server.service.flows
        # The first link is for a tenant that has something to approve.
        large = [invoice.tenant for invoice in billing.invoices if invoice.cents > billing.limit(invoice.tenant)]
        tenants = list(dict.fromkeys([*large, *(t.id for t in billing.tenants), *(t.tenant for t in tickets)]))

        async def alongside(url: str) -> None:
            async with sign_in_links(app, url, tenants[:_MOST_LINKS], "demo") as links:
                self._show_links(links)
                await self._work_through(tickets)
                self._show_links(links)  # by now the first ones have scrolled away
                await asyncio.Event().wait()

        try:
            await host_until_stopped(server, listen(host, port), alongside)
        finally:
            await self.reader.aclose()

    def _show_links(self, links: dict[str, str]) -> None:
        output.say(err=self.as_json)
        output.say(Styled("The console is open until Ctrl-C. Sign in as an admin of:", "bold"), err=self.as_json)
        for tenant, link in links.items():
            output.say(f"  {tenant}  {link}", err=self.as_json)

    def _samples(self, tenant: str) -> dict[str, dict[str, str]]:
        invoices = [invoice for invoice in self.assistant.systems.billing.invoices if invoice.tenant == tenant]
        return {
            f"Refund {invoice.id}": {
                "input": f"Please refund {invoice.id}.",
                "context.customer": invoice.customer,
                "context.ticket_id": f"T-{secrets.token_hex(3)}",
            }
            for invoice in invoices[:6]
        }

    async def _work_through(self, tickets: list[Ticket]) -> bool:
        await self._load_model(tickets)
        standings = [(ticket, await self._handle(ticket)) for ticket in tickets]
        handled = [(ticket, standing) for ticket, standing in standings if standing]
        self._summarise([standing for _, standing in handled])
        await self._show_approvals(tickets)
        stuck = [ticket for ticket, standing in handled if standing.status in ("failed", "blocked")]
        if stuck:
            first = await self.assistant.app.result(stuck[0].id, tenant=stuck[0].tenant)
            which = stuck[0].id + (f" and {len(stuck) - 1} more" if stuck[1:] else "")
            output.warn(f"{which} {first.status}: {first.reason.rstrip('.')}. Fix that, and run the demo again")
        return not stuck and len(handled) == len(tickets)

    async def _load_model(self, tickets: list[Ticket]) -> None:
        """Load an embedded model first: one that cannot load should stop the demo before any customer hears of it."""
        from corridor.models.local import LocalModel

        if not isinstance(self.reader, LocalModel):
            return
        for ticket in tickets:
            if await self.assistant.status(ticket) in (None, "running", "failed"):
                output.say("Loading the embedded model. The first ticket is the slowest.", err=True)
                await self.reader.serve()
                return

    async def _handle(self, ticket: Ticket) -> Standing | None:
        known = await self.assistant.status(ticket)
        earlier = " [from an earlier run]" if known not in (None, "running", "failed") else ""
        self._say()
        self._say(Styled(f"{ticket.id}  {ticket.customer} at {ticket.tenant}", "bold"), Styled(earlier, "dim"))
        self._say(f'  "{output.tame(ticket.text, 400)}"')
        try:
            standing = await self.assistant.handle(ticket, self.design, self._show)
        except UsageError as error:
            output.warn(
                f"skipped ticket {ticket.id}: {error.reason.rstrip('.')}. To start afresh, choose another --dir"
            )
            return None
        if self.as_json:
            output.print_json(standing)
        self._say(Styled(f"  {standing.status}", "bold"))
        return standing

    def _show(self, event: Event) -> None:
        from corridor.examples.refunds.narration import narrate

        if step := narrate(event):
            heading, detail = step
            self._say(Styled(f"  {heading:<9}", _COLOURS.get(heading, "dim")), output.tame(detail, 400))

    def _summarise(self, standings: list[Standing]) -> None:
        refunded = sum(standing.refunded_cents > 0 for standing in standings)
        escalated = sum(standing.escalated for standing in standings)
        waiting = sum(standing.status == "waiting" for standing in standings)
        self._say()
        self._say(f"Tickets: {len(standings)}. Refunded: {refunded}. Escalated: {escalated}. Waiting: {waiting}.")
        self._say(f"The ledger is {self.dir / 'payments.db'}")

    async def _show_approvals(self, tickets: list[Ticket]) -> None:
        ours = {(ticket.tenant, ticket.id) for ticket in tickets}
        for request in await self.assistant.app.approvals(all_tenants=True):
            if (request.tenant, request.run_id) in ours and request.kind == "approval":
                groups = [word for need in request.needs if need.group for word in ("--group", need.group)]
                place = ["--tenant", request.tenant, "--demo", str(self.dir)]
                command = output.command_line("approve", request.id, *groups, *place)
                why = ". It needs ".join([request.reason, *map(str, request.needs)])
                for line in ("", f"{request.run_id} waits: {why}. To pay it:", f"  {command}"):
                    output.say(line, err=self.as_json)

    def _say(self, *pieces: str | Styled) -> None:
        if not self.as_json:
            output.say(*pieces)


def _portable(spec: str) -> str:
    """`spec` as it must be written to mean the same from another working directory."""
    scheme, _, name = spec.partition(":")
    return f"local:{Path(name).absolute()}" if scheme == "local" and name and os.path.exists(name) else spec
