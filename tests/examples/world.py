"""The assistant on the sample billing records, with a model that says what a test tells it to."""

import sqlite3
import time
from contextlib import closing

from corridor.examples.refunds.assistant import SAMPLES, Assistant
from corridor.examples.refunds.billing import load_billing
from corridor.examples.refunds.tickets import Ticket
from corridor.testing import ScriptedModel

READS_A_REFUND = {
    "facts": "They want their money back.",
    "todo": "Refund them.",
    "clue": "id",
    "invoice_id": None,
    "need": "money_back",
    "second_request": "no",
}
FIX_DOUBLE = "Fix the double charge."
DOUBLE = Ticket(id="T-1", tenant="harbor", customer="cus_11", text="I paid INV-3101 twice")
LARGE = Ticket(id="T-2", tenant="summit", customer="cus_21", text="Refund INV-7201")


def says(**answers):
    """A model that gives these answers to the assistant's questions, and otherwise reads a plain refund request.

    An answer that is a function gives the whole reply.
    """
    answers = READS_A_REFUND | answers

    def reply(prompt):
        given = {field: answers[field] for field in prompt.output["properties"]}
        return next((answer(prompt) for answer in given.values() if callable(answer)), given)

    return ScriptedModel(reply)


def rows(folder, table, columns):
    with closing(sqlite3.connect(folder / "payments.db")) as db:
        return db.execute(f"SELECT {columns} FROM {table} ORDER BY rowid").fetchall()


class World:
    def __init__(self, folder):
        self.folder = folder
        self.skew = 0
        self._opened = []

    def open(self, model=None):
        billing = load_billing(SAMPLES / "billing.json")
        self._opened.append(Assistant(self.folder, billing, model or says(), lambda: time.time() + self.skew))
        return self._opened[-1]

    async def close(self):
        for assistant in self._opened:
            await assistant.app.aclose()

    @property
    def refunds(self):
        return rows(self.folder, "refunds", "tenant, invoice_id, cents")

    @property
    def replies(self):
        return [text for (text,) in rows(self.folder, "replies", "text")]

    @property
    def escalations(self):
        return [text for (text,) in rows(self.folder, "escalations", "text")]
