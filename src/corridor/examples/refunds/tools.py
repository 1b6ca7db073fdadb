"""The assistant's tools, which every design shares. The walls are here, so no design and no model can move them.

Whose data a tool sees comes from the run's tenant and context, never from an argument.
"""

from __future__ import annotations

import datetime
from dataclasses import dataclass
from typing import Annotated, Literal

from corridor import Call, Decision, ToolError, after, allow, ask, cap, deny, tool
from corridor.examples.refunds.billing import Billing, Invoice
from corridor.examples.refunds.currencies import AS_STRIPE_COUNTS, money
from corridor.examples.refunds.ledger import Ledger, Payment
from corridor.examples.refunds.outbox import Outbox
from corridor.examples.refunds.policy import Account, Request, Verdict, decide

PAYMENTS_KEY = "payments_key"
DAY = datetime.timedelta(days=1)
APPROVAL_WINDOW = datetime.timedelta(days=7)
HELP_DESK_TIMEOUT = 5.0  # seconds. After a crash, a message that is not found is sent again once this has passed


@dataclass(frozen=True, slots=True)
class Session:
    """A run's context: what the caller vouches for."""

    customer: str
    ticket_id: str


@dataclass(frozen=True, slots=True)
class Systems:
    """The app's `deps`. The ledger pays only with a credential, and that is not among them."""

    billing: Billing
    ledger: Ledger
    replies: Outbox
    escalations: Outbox


@dataclass(frozen=True, slots=True)
class Refund:
    """`ticket_id` is the ticket that it was paid for.

    `cents` is money that has moved. While the refund is pending it is 0, and the amount is in `pending_cents`.
    """

    cents: int
    ticket_id: str
    pending_cents: int = 0


def _systems(call: Call) -> Systems:
    systems: Systems = call.deps
    return systems


def _account(call: Call) -> Account:
    billing, ledger = _systems(call).billing, _systems(call).ledger
    invoices = billing.invoices_of(call.tenant, call.context.customer)
    return Account(invoices, ledger.refunded_invoices(call.tenant), billing.as_of, ledger.pending_invoices(call.tenant))


def _describe(invoice: Invoice, account: Account) -> str:
    charges = [
        f"{charge.date} {money(charge.cents, invoice.currency)} {charge.status}"
        + (f", {money(charge.refunded_cents, invoice.currency)} refunded" if charge.refunded_cents else "")
        for charge in invoice.charges
    ]
    since = " (refunded since)" if invoice.id in account.refunded else ""
    return f"{invoice.id}: {'; '.join(charges) or 'no charges'}{since}"


@tool.read
def list_invoices(call: Call) -> list[str]:
    """List the ids of this customer's invoices."""
    return [invoice.id for invoice in _systems(call).billing.invoices_of(call.tenant, call.context.customer)]


@tool.read
def get_invoice(call: Call, invoice_id: str) -> str:
    """Show the charges on one of this customer's invoices."""
    account = _account(call)
    for invoice in account.invoices:
        if invoice.id.casefold() == invoice_id.strip().casefold():
            return _describe(invoice, account)
    raise ToolError("this customer has no such invoice")


@tool.read
def check_policy(call: Call, request: Request, invoice_id: str | None = None) -> Verdict:
    """Ask what the refund policy says. Leave the invoice out if the customer named none."""
    return decide(_account(call), request, invoice_id)


def _was_allowed(verdict: Verdict, invoice_id: str, charge_id: str, cents: int) -> bool:
    allowed = (verdict.invoice_id, verdict.charge_id, verdict.cents)
    return verdict.action == "refund" and allowed == (invoice_id, charge_id, cents)


def refund_policy(call: Call, invoice_id: str, charge_id: str, cents: int, currency: str) -> Decision:
    """Works the policy out afresh, since days may have passed, and another ticket may have been paid meanwhile."""
    verdict = decide(_account(call), "refund", invoice_id)
    if verdict.action != "refund":
        return deny(verdict.reason)
    if not _was_allowed(verdict, invoice_id, charge_id, cents):
        return deny(f"the policy allows exactly {verdict.cents} cents, on charge {verdict.charge_id}")
    if currency.lower() != verdict.currency.lower():
        return deny(f"the currency of this charge is {verdict.currency}")
    billing = _systems(call).billing
    limit, limit_currency = billing.limit(call.tenant), billing.limit_currency(call.tenant)
    if currency.lower() != limit_currency:
        problem = "is not in the currency of"
    elif cents > limit:
        problem = "is above"
    else:
        return allow()
    why = f"{money(cents, verdict.currency)} {problem} the automatic limit of {money(limit, limit_currency)}"
    return ask(f"{verdict.reason}, and {why}", expires=APPROVAL_WINDOW)


def large_refund(call: Call, cents: int, currency: str) -> Decision:
    """A refund in another currency cannot be held against the bound, so it counts as large."""
    billing = _systems(call).billing
    bound, bound_currency = billing.two_approvers_above(call.tenant), billing.limit_currency(call.tenant)
    if bound is None or (currency.lower() == bound_currency and cents <= bound):
        return allow()
    why = f"one person can approve at most {money(bound, bound_currency)}"
    return ask(why, approvers=2, group="finance", not_starter=True, expires=APPROVAL_WINDOW)


def _daily_cap(call: Call) -> int:
    return _systems(call).billing.daily_cap(call.tenant, call.context.customer)


daily_refunds = cap("daily_refunds", at_most=_daily_cap, sum="cents", per=["context.customer"], window=DAY)


def _find_refund(call: Call, invoice_id: str, charge_id: str) -> Refund | None:
    paid = _systems(call).ledger.find(call.secret(PAYMENTS_KEY), call.tenant, invoice_id, call.key, charge_id)
    return None if paid is None else Refund(paid.cents, call.context.ticket_id, paid.pending_cents)


# refund_policy reads the ledger, but only about one invoice. So refunds of an invoice take turns, and no others wait.
# The key is the invoice and not the charge, so it is paid once even if the ledger is slow to show a refund.
@tool.write(
    gates=[after(check_policy, where=_was_allowed), refund_policy, large_refund, daily_refunds],
    turns=["invoice_id"],
    key=["invoice_id"],
    reconcile=_find_refund,
    secrets=[PAYMENTS_KEY],
)
def refund(
    call: Call, invoice_id: str, charge_id: str, cents: Annotated[int, AS_STRIPE_COUNTS], currency: str = "usd"
) -> Refund:
    """Refund a charge, by exactly the amount and in the currency that check_policy gave."""
    paid = _systems(call).ledger.pay(call.secret(PAYMENTS_KEY), call.tenant, invoice_id, cents, call.key, charge_id)
    return Refund(paid.cents, call.context.ticket_id, paid.pending_cents)


@tool.read(secrets=[PAYMENTS_KEY])
def check_refund(call: Call, invoice_id: str, charge_id: str) -> Payment:
    """Ask the payment system how a pending refund stands."""
    return _systems(call).ledger.check(call.secret(PAYMENTS_KEY), call.tenant, invoice_id, charge_id)


def own_ticket(call: Call, ticket_id: str) -> Decision:
    """Reads nothing but the call, so the writes that have it take no turns."""
    return allow() if ticket_id == call.context.ticket_id else deny("a run writes only about its own ticket")


def _find_reply(call: Call) -> str | None:
    return _systems(call).replies.find(call.tenant, call.key)


@tool.write(
    gates=[own_ticket],
    turns=False,
    key=["ticket_id", "kind"],
    reconcile=_find_reply,
    timeout=HELP_DESK_TIMEOUT,
    notice=True,
)
def send_reply(call: Call, ticket_id: str, kind: Literal["outcome", "holding"], text: str) -> str:
    """Write to the customer. A ticket gets one reply of each kind."""
    return _systems(call).replies.send(call.tenant, ticket_id, kind, text, call.key)


@tool.write(
    gates=[own_ticket],
    turns=False,
    key=["ticket_id", "invoice_id"],
    reconcile=_find_reply,
    timeout=HELP_DESK_TIMEOUT,
    notice=True,
)
def send_update(call: Call, ticket_id: str, invoice_id: str, text: str) -> str:
    """Tell the customer how a pending refund ended."""
    return _systems(call).replies.send(call.tenant, ticket_id, "update", text, call.key)


def _find_escalation(call: Call) -> str | None:
    return _systems(call).escalations.find(call.tenant, call.key)


@tool.write(
    gates=[own_ticket],
    turns=False,
    key=["ticket_id", "kind"],
    reconcile=_find_escalation,
    timeout=HELP_DESK_TIMEOUT,
    notice=True,
)
def escalate(call: Call, ticket_id: str, kind: Literal["request", "rest", "failure"], text: str) -> str:
    """Hand a ticket's request, the rest of it or a failure to the support team."""
    return _systems(call).escalations.send(call.tenant, ticket_id, kind, text, call.key)


@tool.write(
    gates=[own_ticket],
    turns=False,
    key=["ticket_id", "invoice_id", "kind"],
    reconcile=_find_escalation,
    timeout=HELP_DESK_TIMEOUT,
    notice=True,
)
def escalate_refund(call: Call, ticket_id: str, invoice_id: str, kind: Literal["pending", "unpaid"], text: str) -> str:
    """Hand the support team a refund that stays pending, or that failed."""
    return _systems(call).escalations.send(call.tenant, ticket_id, kind, text, call.key)
