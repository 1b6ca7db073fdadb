"""The refund policy. It is plain code: a model says what is asked, and has no say in what is owed."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from corridor.examples.refunds.billing import Charge, Invoice
from corridor.examples.refunds.currencies import AS_STRIPE_COUNTS

WINDOW_DAYS = 30

Request: TypeAlias = Literal["refund", "charged_twice"]
Case: TypeAlias = Literal[
    "duplicate",
    "recent",
    "already_refunded",
    "refund_pending",
    "never_paid",
    "too_old",
    "records_disagree",
    "not_their_invoice",
    "no_single_invoice",
    "unclear",
]

_REASONS: dict[Case, str] = {
    "duplicate": "the invoice was charged twice",
    "recent": f"the charge is at most {WINDOW_DAYS} days old",
    "already_refunded": "the charge has already been refunded",
    "refund_pending": "an earlier refund of the invoice is not complete",
    "never_paid": "the invoice was never paid",
    "too_old": f"the charge is more than {WINDOW_DAYS} days old",
    "records_disagree": "the billing records do not bear out the request",
    "not_their_invoice": "the ticket names an invoice that is not this customer's",
    "no_single_invoice": "no single invoice fits the request",
    "unclear": "the ticket is no clear request for a refund",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the policy says. The invoice's fields are filled only for an invoice of the customer's own."""

    case: Case
    invoice_id: str = ""
    charge_id: str = ""
    cents: Annotated[int, AS_STRIPE_COUNTS] = 0
    currency: str = ""

    @property
    def action(self) -> Literal["refund", "deny", "escalate"]:
        if self.case in ("duplicate", "recent"):
            return "refund"
        return "deny" if self.case in ("already_refunded", "never_paid") else "escalate"

    @property
    def reason(self) -> str:
        return _REASONS[self.case]


@dataclass(frozen=True, slots=True)
class Account:
    """One customer's invoices, and the ids of those that the ledger has a paid or a pending refund for."""

    invoices: Sequence[Invoice]
    refunded: frozenset[str]
    today: datetime.date
    pending: frozenset[str] = frozenset()


def decide(account: Account, request: Request, invoice_id: str | None) -> Verdict:
    """Apply the policy to a request about `invoice_id`, or about no invoice in particular."""
    if invoice_id is not None:
        named = [invoice for invoice in account.invoices if invoice.id == invoice_id]
        return _judge(account, request, named[0]) if named else Verdict("not_their_invoice")
    # An invoice that was refunded here still counts as fitting. If it did not, a customer who wrote twice could be
    # refunded a second, different invoice.
    untouched = Account(account.invoices, frozenset(), account.today)
    fitting = [invoice for invoice in account.invoices if _judge(untouched, request, invoice).action == "refund"]
    return _judge(account, request, fitting[0]) if len(fitting) == 1 else Verdict("no_single_invoice")


def _judge(account: Account, request: Request, invoice: Invoice) -> Verdict:
    # An invoice is refunded here once. Otherwise a second ticket about a double charge would get the other charge too.
    if invoice.id in account.refunded:
        return Verdict("already_refunded", invoice.id)
    if invoice.id in account.pending:
        return Verdict("refund_pending", invoice.id)
    paid = [charge for charge in invoice.charges if charge.status == "succeeded"]
    paid.sort(key=lambda charge: charge.date)  # stable: of two on one day, the one listed last is the later
    if len(paid) == 2:
        case = _two_charges(request, invoice, *paid)
    elif request == "charged_twice" or len(paid) > 2:
        case = "records_disagree"
    elif paid:
        case = _one_charge(paid[0], account.today)
    else:
        failed = all(charge.status == "failed" for charge in invoice.charges)
        case = "never_paid" if failed else "records_disagree"  # a pending charge may yet succeed
    if case in ("duplicate", "recent"):
        return Verdict(case, invoice.id, paid[-1].id, paid[-1].left, invoice.currency)
    return Verdict(case, invoice.id)


def _two_charges(request: Request, invoice: Invoice, earlier: Charge, later: Charge) -> Case:
    if not later.left:
        return "already_refunded" if request == "charged_twice" or not earlier.left else "records_disagree"
    # Two instalments are no double charge, and neither is a pair whose first half was given back.
    return "duplicate" if earlier.left + later.left > invoice.cents else "records_disagree"


def _one_charge(charge: Charge, today: datetime.date) -> Case:
    if not charge.left:
        return "already_refunded"
    if charge.date > today:
        return "records_disagree"
    return "recent" if (today - charge.date).days <= WINDOW_DAYS else "too_old"
