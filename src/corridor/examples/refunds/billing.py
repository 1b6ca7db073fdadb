"""The tenants' billing records."""

from __future__ import annotations

import datetime
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from corridor.examples.refunds.currencies import AS_STRIPE_COUNTS, checked_currency


def _no_guessing(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, str) and not value.strip().isdecimal()):
        raise ValueError("must be a whole number of cents")  # "29.00" may well mean dollars
    return value


def _day(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return value
    try:
        return datetime.datetime.fromisoformat(value.strip()).date()
    except (AttributeError, ValueError):
        raise ValueError("must be a date written as YYYY-MM-DD") from None


Cents = Annotated[int, BeforeValidator(_no_guessing), Field(ge=0, le=10**15)]
Day = Annotated[datetime.date, BeforeValidator(_day)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Currency = Annotated[str, AfterValidator(checked_currency)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)


class Charge(_Record):
    """One attempt to collect an invoice. Only the status `succeeded` means that money moved."""

    id: Name
    cents: Cents
    date: Day
    status: Name
    refunded_cents: Cents  # never defaulted: a misspelt name would refund the charge a second time

    @field_validator("status")
    @classmethod
    def _lower(cls, status: str) -> str:
        return status.lower()

    @model_validator(mode="after")
    def _refunded_at_most_all(self) -> Self:
        if self.refunded_cents > self.cents:
            raise ValueError(f"charge {self.id} has more refunded than was charged")
        return self

    @property
    def left(self) -> int:
        return self.cents - self.refunded_cents


class Invoice(_Record):
    id: Name
    tenant: Name
    customer: Name
    cents: Annotated[Cents, AS_STRIPE_COUNTS]
    currency: Currency = "usd"
    charges: tuple[Charge, ...]

    @model_validator(mode="after")
    def _charges_are_distinct(self) -> Self:
        # A charge that is listed twice would look exactly like a double payment.
        if len({charge.id for charge in self.charges}) < len(self.charges):
            raise ValueError(f"invoice {self.id} lists a charge twice")
        return self


class Tenant(_Record):
    id: Name
    auto_refund_limit_cents: Cents
    daily_cap_cents: Cents | None = None  # for each customer
    two_approvers_above_cents: Cents | None = None
    currency: Currency | None = None  # of these three


class Billing(_Record):
    """Every tenant's records. `as_of` is the policy's today."""

    as_of: Day
    tenants: tuple[Tenant, ...]
    invoices: tuple[Invoice, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        tenants = Counter(tenant.id for tenant in self.tenants)
        invoices = Counter(f"{invoice.id} of {invoice.tenant}" for invoice in self.invoices)
        for kind, counts in [("tenant", tenants), ("invoice", invoices)]:
            if repeated := [name for name, count in counts.items() if count > 1]:
                raise ValueError(f"{kind} {repeated[0]} is listed twice")
        for invoice in self.invoices:
            if invoice.tenant not in tenants:
                raise ValueError(f"invoice {invoice.id} belongs to {invoice.tenant!r}, which is not among the tenants")
        return self

    def invoices_of(self, tenant: str, customer: str) -> list[Invoice]:
        """The only way to an invoice, so nothing can be looked up without saying whose it is."""
        return [invoice for invoice in self.invoices if (invoice.tenant, invoice.customer) == (tenant, customer)]

    def limit(self, tenant: str) -> int:
        """The most that may be refunded without a person, in `limit_currency`."""
        return next((known.auto_refund_limit_cents for known in self.tenants if known.id == tenant), 0)

    def daily_cap(self, tenant: str, customer: str) -> int:
        """The most that a customer gets back in a day without a person. If no cap is set, all they were charged."""
        for known in self.tenants:
            if known.id == tenant and known.daily_cap_cents is not None:
                return known.daily_cap_cents
        return sum(charge.cents for invoice in self.invoices_of(tenant, customer) for charge in invoice.charges)

    def two_approvers_above(self, tenant: str) -> int | None:
        return next((known.two_approvers_above_cents for known in self.tenants if known.id == tenant), None)

    def limit_currency(self, tenant: str) -> str:
        """The currency that the tenant states, or else the only one that it bills in, or else dollars."""
        for known in self.tenants:
            if known.id == tenant and known.currency:
                return known.currency.lower()
        billed = {invoice.currency.lower() for invoice in self.invoices if invoice.tenant == tenant}
        return billed.pop() if len(billed) == 1 else "usd"


def load_billing(path: Path) -> Billing:
    return Billing.model_validate_json(path.read_bytes())
