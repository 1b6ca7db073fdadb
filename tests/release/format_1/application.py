"""The application whose runs wait in the format-1 stores. It is frozen: if it stops working, so do users' programs."""

import operator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel

from corridor import Agent, App, Budget, Call, Conversation, Planner, Run, allow, allow_all, ask, flow, tool
from corridor.memory import Memory
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.testing import ScriptedModel, use

MADE_AT = datetime(2026, 1, 5, 9, 30, tzinfo=UTC)
NAP = timedelta(days=30)

# Each model call, tool body, step and node says here that it ran. A replay must add nothing.
happened: list[str] = []


class Invoice(BaseModel):
    amount: Decimal
    issued: datetime
    seal: bytes


class Receipt(BaseModel):
    invoice_id: str
    amount: Decimal
    paid: datetime
    proof: bytes


class Order(BaseModel):
    invoice_id: str
    amount: Decimal


def model(name, *replies):
    def noted(turn, reply):
        def line(prompt):
            happened.append(f"{name} turn {turn}")
            return reply(prompt) if callable(reply) else reply

        return line

    return ScriptedModel([noted(turn, reply) for turn, reply in enumerate(replies, 1)], price=(3, 15))


def transcript(prompt):
    return "\n".join(message.text for message in prompt.messages if message.text)


@tool.read
async def get_invoice(invoice_id: str) -> Invoice:
    """Fetch an invoice."""
    happened.append(f"read {invoice_id}")
    return Invoice(amount=Decimal("20.10"), issued=MADE_AT, seal=b"seal")


async def refund_policy(call: Call, invoice_id: str, amount: Decimal):
    return allow() if amount <= 50 else ask("above the automatic limit")


@tool.write(gates=[refund_policy], key=["invoice_id"])
async def refund(call: Call, invoice_id: str, amount: Decimal) -> Receipt:
    """Refund an invoice."""
    happened.append(f"refund {call.tenant} {invoice_id} {amount}")
    return Receipt(invoice_id=invoice_id, amount=amount, paid=MADE_AT, proof=b"proof")


@tool.write(gates=[allow_all], key=["account"])
async def wire(account: str, amount: Decimal) -> str:
    """Send money over a line that always drops."""
    happened.append(f"wire {account}")
    raise ConnectionError("the line dropped")


support = Agent(
    "support",
    model=model(
        "support",
        use("get_invoice", invoice_id="INV-1"),
        use("refund", invoice_id="INV-1", amount="20.10"),
        use("refund", invoice_id="INV-2", amount="900.50"),
        transcript,
    ),
    instructions="Refund what was paid twice.",
    tools=[get_invoice, refund],
)

digger = Agent(
    "digger",
    model=model("digger", *(use("get_invoice", invoice_id=f"OLD-{n}") for n in (1, 2, 3)), "All three are paid."),
    tools=[get_invoice],
    budget=Budget(steps=2),
)


@flow
async def pay(run: Run, order: Order) -> Receipt:
    return await run.call(refund, invoice_id=order.invoice_id, amount=order.amount)


@flow
async def transfer(run: Run, account: str) -> str:
    return await run.call(wire, account=account, amount=Decimal("75.00"))


def stamp() -> tuple[Decimal, datetime, bytes]:
    happened.append("stamp")
    return Decimal("1.50"), MADE_AT, b"\x00\xff"


@flow
async def survey(run: Run) -> tuple[Decimal, Decimal]:
    async def paid(run: Run) -> Decimal:
        return (await run.call(refund, invoice_id="INV-3", amount=Decimal("3.30"))).amount

    async def asked(run: Run) -> Decimal:
        invoice = await run.call(get_invoice, invoice_id="INV-4")
        return invoice.amount * await run.ask("What share is owed?", returns=Decimal)

    first, second = await run.parallel([paid, asked])
    return first, second


@flow
async def reminder(run: Run) -> tuple[datetime, Decimal, datetime, bytes]:
    began, stamped = await run.now(), await run.step("stamp", stamp)
    await run.sleep(NAP)
    await run.call(refund, invoice_id="INV-5", amount=stamped[0])
    return began, *stamped


class Case(BaseModel):
    text: str
    ids: list[str] = []
    invoices: list[Invoice] = []
    notes: Annotated[list[str], operator.add] = []


async def classify(case: Case):
    happened.append("classify")
    return {"ids": [word for word in case.text.split() if word.startswith("INV-")], "notes": ["classified"]}


async def standing(run: Run, case: Case):
    return {"notes": [await run.ask("How does this customer stand?", returns=str)]}


async def settle(run: Run, case: Case):
    total = sum(invoice.amount for invoice in case.invoices)
    receipt = await run.call(refund, invoice_id=case.ids[0], amount=total)
    return {"notes": [f"refunded {receipt.amount}"]}


async def tally(case: Case):
    happened.append("tally")
    return {"notes": [f"{len(case.invoices)} invoices"]}


async def hand_over(case: Case):
    return {"notes": ["passed to a person"]}


triage = Graph(
    "triage",
    Case,
    nodes=[
        classify,
        Node(get_invoice, each="ids", into="invoices"),
        standing,
        Node(tally, join=True),
        settle,
        hand_over,
    ],
    edges={
        START: "classify",
        "classify": Route(lambda case: bool(case.ids), {True: ["get_invoice", "standing"]}, fallback="hand_over"),
        "get_invoice": "tally",
        "standing": "tally",
        "tally": Route(lambda case: "good" in case.notes, {True: "settle"}, fallback="hand_over"),
        "settle": END,
        "hand_over": END,
    },
    input="text",
    output="notes",
)

PLAN = {
    "steps": [
        {"id": "look", "tool": "get_invoice", "args": {"invoice_id": "INV-8"}},
        {"id": "pay", "tool": "refund", "args": {"invoice_id": "INV-8", "amount": "$look.amount"}},
    ]
}
desk = Planner("desk", model=model("desk", PLAN, "INV-8 is refunded."), tools=[get_invoice, refund], review=True)

memory = Memory(entity="customer", embeddings=None)


@flow
async def profile(run: Run) -> None:
    await memory.remember(run, "Parcels go to the Oslo office", key="address", source="crm")


def converse(prompt):
    happened.append("chat")
    last = prompt.messages[-1].text
    if last.endswith("Refund INV-10"):
        return use("refund", invoice_id="INV-10", amount="100.00")
    return transcript(prompt) if last.endswith("parcel?") else "Noted."


chat = Conversation(
    "chat", Agent("assistant", model=ScriptedModel(converse), tools=[refund]), entity="customer", memory=memory
)


def open_app(store: str, now: datetime) -> App:
    flows = [support, digger, pay, transfer, survey, reminder, triage, desk, profile, chat]
    return App(flows, store=store, multi_tenant=True, clock=now.timestamp)
