"""Paying through Stripe.

A refund carries the call's key twice. As the idempotency key, it stops a repeat that overtakes the first request. As
metadata, it is how the refund is found again, since Stripe may forget an idempotency key after 24 hours.
"""

from __future__ import annotations

import os
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from corridor import ToolError, UsageError
from corridor.examples.refunds.billing import Billing
from corridor.examples.refunds.database import Database
from corridor.examples.refunds.ledger import Ledger, Payment
from corridor.examples.refunds.tickets import Ticket

if TYPE_CHECKING:
    from stripe import Refund, StripeClient

T = TypeVar("T")

LIVE_URL = "https://api.stripe.com"
_TIMEOUT = 20
FIRST_PAUSE = 0.5
PATIENCE = 10.0  # with the rate limiter, in seconds: well within the refund tool's timeout
_KEY = "corridor_key"
_NO_MONEY_MOVED = ("failed", "canceled")
# Not 409, which says that another request with this key is under way, and not 5xx, after which it may have been made.
_REFUSALS = (400, 401, 402, 403, 404, 429)


class Undecided(Exception):
    """Stripe cannot say yet whether it will make a refund."""


class StripeLedger(Ledger):
    """Stripe moves the money. The local table notes what it paid, for the gates and reads, which get no credential."""

    def __init__(self, database: Database, url: str) -> None:
        super().__init__(database)
        import stripe

        stripe.enable_telemetry = False  # the SDK has this switch only for the whole process
        self._url = checked_url(url)

    def pay(self, credential: str, tenant: str, invoice_id: str, cents: int, key: str, charge_id: str = "") -> Payment:
        import stripe

        try:  # the key is the invoice's, so this holds even if the journal was lost or restored from a backup
            made = self._look_up(credential, charge_id, {_KEY: key})
        except stripe.StripeError as error:
            raise ToolError(f"Stripe did not list the refunds of {charge_id}, so none was sent: {error}") from None
        if made is None:
            metadata = {_KEY: key, "tenant": tenant, "invoice_id": invoice_id}
            made = self._create(credential, key, {**_payment(charge_id), "amount": cents, "metadata": metadata})
        if made.status in _NO_MONEY_MOVED:
            raise ToolError(f"Stripe reports the refund {made.id} as {made.status}")
        return self._note(tenant, invoice_id, key, made)

    def find(self, credential: str, tenant: str, invoice_id: str, key: str, charge_id: str = "") -> Payment | None:
        """None says that the refund may be sent again. After a server error, Stripe's list cannot show that."""
        made = self._look_up(credential, charge_id, {_KEY: key})
        if made is None and self._met_server_error(key):
            raise Undecided("Stripe answered with a server error. It lists no such refund, but may still make it")
        if made is None or made.status in _NO_MONEY_MOVED:
            return None
        return self._note(tenant, invoice_id, key, made)

    def check(self, credential: str, tenant: str, invoice_id: str, charge_id: str) -> Payment:
        """One that failed stays noted as pending, so that later tickets about its invoice go to a person too."""
        made = self._look_up(credential, charge_id, {"tenant": tenant, "invoice_id": invoice_id})
        if made is None:
            raise ToolError(f"Stripe lists no refund of {invoice_id}")
        if made.status in _NO_MONEY_MOVED:
            reason = made.to_dict().get("failure_reason") or "no reason given"
            return Payment(0, failure=f"Stripe reports the refund {made.id} as {made.status} ({reason})")
        return self._note(tenant, invoice_id, _metadata(made).get(_KEY, made.id), made)

    def _look_up(self, credential: str, charge_id: str, marks: dict[str, str]) -> Refund | None:
        """The refund whose metadata has `marks`. One that stands comes before one that failed."""
        params: Any = {**_payment(charge_id), "limit": 100}
        with self._client(credential) as client:
            listed = _within_rate_limit(lambda: list(client.v1.refunds.list(params).auto_paging_iter()))
        ours = [made for made in listed if marks.items() <= _metadata(made).items()]
        return min(ours, key=lambda made: made.status in _NO_MONEY_MOVED, default=None)

    def _create(self, credential: str, key: str, params: Any) -> Refund:
        import stripe

        try:
            with self._client(credential) as client:
                return _within_rate_limit(lambda: client.v1.refunds.create(params, {"idempotency_key": key}))
        except stripe.StripeError as error:
            if error.http_status in _REFUSALS and not isinstance(error, stripe.IdempotencyError):
                raise ToolError(f"Stripe refused the refund: {error}") from None
            if error.http_status is not None and error.http_status >= 500:
                with self._database.transaction() as db:
                    db.execute("INSERT INTO server_errors VALUES (?)", (key,))
            raise  # the outcome is unknown, so the runtime calls `find` before anything else

    def _met_server_error(self, key: str) -> bool:
        with self._database.transaction() as db:
            return db.execute("SELECT 1 FROM server_errors WHERE key = ?", (key,)).fetchone() is not None

    def _note(self, tenant: str, invoice_id: str, key: str, made: Refund) -> Payment:
        once = "INSERT INTO refunds SELECT ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM refunds WHERE key = ?)"
        with self._database.transaction() as db:
            db.execute("DELETE FROM pending_refunds WHERE key = ?", (key,))
            if made.status != "succeeded":
                db.execute("INSERT INTO pending_refunds VALUES (?, ?, ?)", (tenant, invoice_id, key))
                return Payment(0, pending_cents=made.amount)
            db.execute(once, (tenant, invoice_id, made.amount, key, key))
        return Payment(made.amount)

    @contextmanager
    def _client(self, credential: str) -> Iterator[StripeClient]:
        """With no retries of its own: only the runtime knows whether a write may be sent again."""
        import stripe

        with closing(stripe.RequestsClient(timeout=_TIMEOUT)) as http:
            yield stripe.StripeClient(
                credential, base_addresses={"api": self._url}, max_network_retries=0, http_client=http
            )


def _within_rate_limit(request: Callable[[], T]) -> T:
    """Stripe has not taken up a request that it answers with 429, so the same one may be sent after a pause."""
    import stripe

    pause, give_up = FIRST_PAUSE, time.monotonic() + PATIENCE
    while True:
        try:
            return request()
        except stripe.RateLimitError:
            if time.monotonic() + pause > give_up:
                raise
        time.sleep(pause * random.uniform(0.5, 1.0))
        pause *= 2


def chosen_url(url: str | None, billing: Billing, tickets: Sequence[Ticket]) -> str:
    """Where to pay. A missing key stops the demo here, before any customer hears of it."""
    tenants = [tenant.id for tenant in billing.tenants]
    for tenant in sorted({ticket.tenant for ticket in tickets}.intersection(tenants)):
        stripe_key(tenant, tenants)
    return checked_url(LIVE_URL if url is None else url)


def stripe_key(tenant: str, tenants: Sequence[str]) -> str:
    """The tenant's key, from the environment. No key ever serves two tenants by default."""
    variable = _variable(tenant)
    if alike := [other for other in tenants if other != tenant and _variable(other) == variable]:
        raise UsageError(f"the tenants {tenant!r} and {alike[0]!r} would share the key in {variable}: rename one")
    fallback = os.environ.get("STRIPE_API_KEY", "") if list(tenants) == [tenant] else ""
    if key := (os.environ.get(variable) or fallback).strip():
        return key
    raise UsageError(f"the tenant {tenant!r} has no Stripe key: set {variable}")


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_private = parts.scheme == "https" or (
            parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost")
        )
        if is_private and parts.hostname and parts.port != 0 and not parts.username:
            return url.rstrip("/").removesuffix("/v1")
    except ValueError:
        pass
    raise UsageError("Stripe's address is sent the keys, so it must be https://HOST, or http://127.0.0.1:PORT")


def _variable(tenant: str) -> str:
    return f"STRIPE_API_KEY_{re.sub('[^A-Z0-9]', '_', tenant.upper())}"


def _metadata(made: Refund) -> dict[str, str]:
    return made.to_dict().get("metadata") or {}


def _payment(charge_id: str) -> dict[str, str]:
    return {"payment_intent" if charge_id.startswith("pi_") else "charge": charge_id}
