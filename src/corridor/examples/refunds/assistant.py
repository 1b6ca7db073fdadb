"""The application: one `App` over a folder that holds its journal and the outside systems."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path

from corridor import App, Event, NotFound
from corridor.examples.refunds.billing import Billing
from corridor.examples.refunds.database import Database
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.ledger import Ledger, credential_for
from corridor.examples.refunds.outbox import Outbox
from corridor.examples.refunds.stripe import StripeLedger, stripe_key
from corridor.examples.refunds.tickets import Ticket
from corridor.examples.refunds.tools import PAYMENTS_KEY, Session, Systems, check_refund, refund
from corridor.models import Model

SAMPLES = Path(__file__).with_name("samples")


@dataclass(frozen=True, slots=True)
class Standing:
    """Where a ticket stands. `reply` is the last thing that the customer was told, if anything."""

    id: str
    run_id: str
    status: str
    refunded_cents: int
    escalated: bool
    reply: str | None


class Assistant:
    """With `stripe`, the address of Stripe's API, it pays there and not into the folder's own ledger."""

    def __init__(
        self,
        folder: Path,
        billing: Billing,
        model: Model,
        clock: Callable[[], float] = time.time,
        *,
        stripe: str | None = None,
    ) -> None:
        database = Database(folder / "payments.db")
        ledger = Ledger(database) if stripe is None else StripeLedger(database, stripe)

        def credential(tenant: str) -> str:
            if stripe is None:
                return credential_for(database, tenant)
            return stripe_key(tenant, [known.id for known in billing.tenants])

        self.systems = Systems(billing, ledger, Outbox(database, "replies"), Outbox(database, "escalations"))
        self.app = App(
            [build(model) for build in DESIGNS.values()],
            store=folder / "corridor.db",
            deps=self.systems,
            multi_tenant=True,
            context=Session,
            secrets=lambda tenant, name: credential(tenant) if name == PAYMENTS_KEY else None,
            clock=clock,
        )

    async def handle(
        self, ticket: Ticket, design: str = "hybrid", on_event: Callable[[Event], None] = lambda _: None
    ) -> Standing:
        """Work a ticket as far as it can go. Its id is its run's id, so a repeat carries on and repeats nothing."""
        failed_before = await self.status(ticket) == "failed"
        session = Session(ticket.customer, ticket.id)
        events = self.app.stream(design, ticket.text, tenant=ticket.tenant, context=session, id=ticket.id)
        async with aclosing(events):
            history = []
            async for event in events:
                history.append(event)
                if not failed_before:
                    on_event(event)
        if failed_before:  # only now: `stream` has checked that this is the same ticket
            await self.app.resume(ticket.id, tenant=ticket.tenant)
            await self._catch_up(ticket, history, on_event)
        while _awaits_a_timeout(history):
            await asyncio.sleep(1)
            await self.app.run(design, ticket.text, tenant=ticket.tenant, context=session, id=ticket.id)
            await self._catch_up(ticket, history, on_event)
        return await self._standing(ticket, history)

    async def _catch_up(self, ticket: Ticket, history: list[Event], on_event: Callable[[Event], None]) -> None:
        async for event in self.app.events(ticket.id, tenant=ticket.tenant, after=history[-1].seq):
            history.append(event)
            on_event(event)

    async def status(self, ticket: Ticket) -> str | None:
        """The status of the ticket's run, or None if it has none yet."""
        with suppress(NotFound):
            return (await self.app.result(ticket.id, tenant=ticket.tenant)).status
        return None

    async def _standing(self, ticket: Ticket, history: list[Event]) -> Standing:
        result = await self.app.result(ticket.id, tenant=ticket.tenant)
        payments = {("write.done", refund.name), ("read.done", check_refund.name)}
        refunds = [event.data.get("value") for event in history if (event.type, event.name) in payments]
        paid = max((made["cents"] for made in refunds if made), default=0)
        replies = self.systems.replies.about(ticket.tenant, ticket.id)
        escalated = bool(self.systems.escalations.about(ticket.tenant, ticket.id))
        return Standing(ticket.id, result.id, result.status, paid, escalated, replies[-1] if replies else None)


def _awaits_a_timeout(history: list[Event]) -> bool:
    """Whether the run waits, and for no person, on a write that may still land. That ends with the tool's timeout."""
    counts = Counter(event.type for event in history)
    if history[-1].type != "run.waiting" or counts["request.opened"] > counts["request.decided"]:
        return False
    steps = ("write.intent", "write.missed", "write.done", "write.failed")
    latest = {event.path: event.type for event in history if event.type in steps}
    return "write.intent" in latest.values()
