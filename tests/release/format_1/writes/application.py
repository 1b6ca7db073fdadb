"""The application whose runs stopped around a write. It is frozen: if it stops working, so do users' programs."""

import asyncio
import os
import signal
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from corridor import Agent, App, Call, Handoff, Run, Supervisor, ToolError, allow, allow_all, ask, flow, tool
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.shapes.machine import Stage, StateMachine
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from corridor.tools.verify import Check

MADE_AT = datetime(2026, 1, 5, 9, 30, tzinfo=UTC)


class Bank:
    """The other system. It pays as often as it is told to. `trouble` says what goes wrong, by invoice."""

    def __init__(self, file: Path, trouble: dict[str, str] | None = None) -> None:
        self.file = file
        self.trouble = trouble or {}
        file.touch()

    @property
    def lines(self) -> list[str]:
        """`invoice cents key`, for each payment."""
        return self.file.read_text().splitlines()

    def paid(self, invoice: str) -> list[int]:
        return [int(cents) for name, cents, _ in map(str.split, self.lines) if name == invoice]

    def has(self, key: str) -> bool:
        return any(line.endswith(f" {key}") for line in self.lines)

    def pay(self, invoice: str, cents: int, key: str) -> str:
        trouble = self.trouble.get(invoice)
        if trouble == "declined":
            raise ToolError("the card was declined")
        if trouble not in ("killed before", "dropped before"):
            with self.file.open("a") as lines:
                lines.write(f"{invoice} {cents} {key}\n")
        if trouble in ("killed before", "killed after"):
            os.kill(os.getpid(), signal.SIGKILL)
        if trouble in ("dropped before", "dropped after"):
            raise ConnectionError("the line dropped")
        return receipt(invoice, cents)

    async def statement(self, invoice: str) -> None:
        if self.trouble.get(invoice) == "no statement":
            raise ConnectionError("statements are down")
        if self.trouble.get(invoice) == "slow statement":
            await asyncio.Event().wait()


def receipt(invoice: str, cents: int) -> str:
    return f"paid {cents} on {invoice}"


def small(cents: int):
    return allow() if cents <= 100 else ask("above the limit")


def look_up(call: Call, invoice: str, cents: int) -> str | None:
    return receipt(invoice, cents) if call.deps.has(call.key) else None


def balance(call: Call, invoice: str) -> int:
    return sum(call.deps.paid(invoice))


def grown(before: int, cents: int) -> int:
    return before + cents


def payment(name: str, **options):
    async def pay(call: Call, invoice: str, cents: int) -> str:
        """Pay an invoice."""
        if options.get("idempotent") and call.deps.has(call.key):
            return receipt(invoice, cents)
        return call.deps.pay(invoice, cents, call.key)

    return tool.write(name=name, **options)(pay)


plain = payment("plain", gates=[allow_all])
reviewed = payment("reviewed")
gated = payment("gated", gates=[small])
keyed = payment("keyed", gates=[allow_all], key=["invoice"])
reconciled = payment("reconciled", gates=[allow_all], reconcile=look_up)
idempotent = payment("idempotent", gates=[allow_all], idempotent=True)
verified = payment("verified", gates=[allow_all], reconcile=look_up, verify=Check(balance, grown, within=0.1))
TOOLS = {each.name: each for each in (plain, reviewed, gated, keyed, reconciled, idempotent, verified)}


class Order(BaseModel):
    tool: str
    invoice: str
    cents: int


@flow
async def pay(run: Run, order: Order) -> str:
    return await run.call(TOOLS[order.tool], invoice=order.invoice, cents=order.cents)


@flow
async def instalments(run: Run, invoice: str) -> str:
    await run.call(plain, invoice=invoice, cents=10)
    await run.step("statement", run.deps.statement, invoice)
    return await run.call(plain, invoice=invoice, cents=20)


@flow
async def checked_first(run: Run, invoice: str) -> str:
    await run.step("statement", run.deps.statement, invoice)
    return await run.call(plain, invoice=invoice, cents=10)


@flow
async def card_or_wire(run: Run, invoice: str) -> str:
    try:
        paid = await run.call(plain, invoice=f"{invoice}-card", cents=10)
    except ToolError:
        paid = await run.call(plain, invoice=f"{invoice}-wire", cents=10)
    await run.step("statement", run.deps.statement, invoice)
    return paid


@flow
async def wire_and_complain(run: Run, invoice: str) -> str:
    try:
        return await run.call(plain, invoice=f"{invoice}-card", cents=10)
    except ToolError:
        await run.call(plain, invoice=f"{invoice}-wire", cents=10)
        raise


@flow
async def deposit_and_rest(run: Run, invoice: str) -> str:
    await run.call(plain, invoice=invoice, cents=10)
    return await run.call(reviewed, invoice=invoice, cents=500)


@flow
async def batch(run: Run, invoice: str) -> list[str]:
    def branch(write, cents):
        return lambda run: run.call(write, invoice=invoice, cents=cents)

    branches = [branch(plain, 1), branch(reviewed, 2), branch(reviewed, 3), branch(plain, 4), branch(plain, 5)]
    return await run.parallel(branches, limit=2)


class Account(BaseModel):
    invoice: str
    cents: int = 10
    rounds: int = 0


def count(account: Account):
    return {"rounds": account.rounds + 1}


def close(account: Account):
    return None


cycle = Graph(
    "cycle",
    Account,
    nodes=[plain, count, Node(close, review="close the account?")],
    edges={
        START: "plain",
        "plain": "count",
        "count": Route(lambda account: account.rounds < 2, {True: "plain"}, fallback="close"),
        "close": END,
    },
    input="invoice",
    output="rounds",
)


def finance_agrees(value):
    return ask("finance must agree")


def legal_agrees(value):
    return ask("legal must agree")


BOTH = [finance_agrees, legal_agrees]

stages = StateMachine(
    "stages",
    Account,
    stages=[count, Stage(plain, gates=BOTH)],
    transitions={START: "count", "count": "plain", "plain": END},
    input="invoice",
    output="rounds",
)


def clerk(name: str, *writes: tuple[str, int], **options) -> Agent:
    """An agent that makes these writes, one a turn, on the invoice that has its own name."""
    replies = [use(write, invoice=name, cents=cents) for write, cents in writes]
    return Agent(name, model=ScriptedModel([*replies, f"{name} is paid"]), tools=[plain, reviewed], **options)


screened = clerk("screened", ("plain", 10), input_checks=BOTH)
censored = clerk("censored", ("plain", 10), output_checks=BOTH)
repeater = clerk("repeater", ("plain", 10), ("plain", 10), ("reviewed", 500))
worker = clerk("worker", ("plain", 10), ("reviewed", 500))
specialist = clerk("specialist", ("plain", 10), ("reviewed", 500), description="Pays invoices.")

supervisor = Supervisor(
    "supervisor",
    [Worker(worker, does="pays invoices", returns="what it paid", does_not="talk to customers")],
    lead=Agent("lead", model=ScriptedModel([use("worker", input="Pay it"), "The worker has paid"])),
)
handoff = Handoff(
    "handoff",
    [specialist],
    router=Agent("router", model=ScriptedModel([use("transfer_to_specialist", reason="a payment")])),
    fallback=Agent("general", model=ScriptedModel([])),
)


def open_app(store: str, bank: Bank, now: datetime) -> App:
    flows = [pay, instalments, checked_first, card_or_wire, wire_and_complain, deposit_and_rest, batch]
    shapes = [cycle, stages, screened, censored, repeater, supervisor, handoff]
    return App([*flows, *shapes, *TOOLS.values()], store=store, deps=bank, multi_tenant=True, clock=now.timestamp)
