"""The payment system. It lies outside the journal and does not deduplicate: asked twice, it pays twice."""

from __future__ import annotations

import secrets
from dataclasses import dataclass

from corridor import ToolError
from corridor.examples.refunds.database import Database


@dataclass(frozen=True, slots=True)
class Payment:
    """A refund that the payment system took on: what it has paid, what it has yet to, or why it never will."""

    cents: int
    pending_cents: int = 0
    failure: str = ""


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pay(self, credential: str, tenant: str, invoice_id: str, cents: int, key: str, charge_id: str = "") -> Payment:
        """Refund `cents`. One tenant's credential moves no other tenant's money."""
        with self._database.transaction() as db:
            known = db.execute("SELECT secret FROM credentials WHERE tenant = ?", (tenant,)).fetchone()
            if known is None or not secrets.compare_digest(known[0].encode(), credential.encode()):
                raise ToolError(f"the payment system refused the credential for {tenant}")
            db.execute("INSERT INTO refunds VALUES (?, ?, ?, ?)", (tenant, invoice_id, cents, key))
        return Payment(cents)

    def find(self, credential: str, tenant: str, invoice_id: str, key: str, charge_id: str = "") -> Payment | None:
        """The refund that was made under `key`, if any was. `StripeLedger` needs the other arguments."""
        with self._database.transaction() as db:
            row = db.execute("SELECT cents FROM refunds WHERE tenant = ? AND key = ?", (tenant, key)).fetchone()
        return Payment(row[0]) if row else None

    def check(self, credential: str, tenant: str, invoice_id: str, charge_id: str) -> Payment:
        """How the invoice's refund stands now."""
        with self._database.transaction() as db:
            query = "SELECT cents FROM refunds WHERE tenant = ? AND invoice_id = ?"
            row = db.execute(query, (tenant, invoice_id)).fetchone()
        if row is None:
            raise ToolError(f"the payment system has no refund of {invoice_id}")
        return Payment(row[0])

    def payments(self) -> list[tuple[str, int]]:
        """Every refund's invoice and amount, oldest first."""
        with self._database.transaction() as db:
            return db.execute("SELECT invoice_id, cents FROM refunds ORDER BY rowid").fetchall()

    def refunded_invoices(self, tenant: str) -> frozenset[str]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT invoice_id FROM refunds WHERE tenant = ?", (tenant,))
            return frozenset(invoice_id for (invoice_id,) in rows)

    def pending_invoices(self, tenant: str) -> frozenset[str]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT invoice_id FROM pending_refunds WHERE tenant = ?", (tenant,))
            return frozenset(invoice_id for (invoice_id,) in rows)


def credential_for(database: Database, tenant: str) -> str:
    """The tenant's key to the payment system, made on first use. It stands in for a secret manager."""
    with database.transaction() as db:
        db.execute("INSERT OR IGNORE INTO credentials VALUES (?, ?)", (tenant, secrets.token_urlsafe(24)))
        return str(db.execute("SELECT secret FROM credentials WHERE tenant = ?", (tenant,)).fetchone()[0])
