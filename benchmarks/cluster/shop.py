"""The app under test, in two releases. The second renames four of its write tools."""

from __future__ import annotations

import asyncio
import time
from typing import Any

from benchmarks.cluster.ledger import Entry, entries_of
from corridor import (
    Agent,
    Call,
    Decision,
    GaveUp,
    RetryAfter,
    Run,
    Saga,
    ToolError,
    allow,
    allow_all,
    ask,
    cap,
    deny,
    flow,
    tool,
    up_to,
)
from corridor.models import Prompt, Reply
from corridor.testing import ScriptedModel, use
from corridor.tools.attempt import START_WINDOW

TIMEOUT = 3.0
LEASE = 3.0
LIMIT = 5000  # above it, a payout needs two people from finance
CAP = 3000  # for one customer
RENAMED = ("refund", "goodwill", "payout", "charge")
UNDOES = {"reserve": "release", "charge": "reimburse", "ship": "recall"}


def name_in(release: int, action: str) -> str:
    return f"{action}_v2" if release == 2 and action in RENAMED else action


def write(release: int, action: str, *, reconciles: bool = True, **options: Any) -> Any:
    """A tool that posts `action` to the ledger."""

    async def post(call: Call, case: str, cents: int) -> str:
        entry, began = Entry(call.tenant, case, action, cents, call.run_id, call.key), time.time()
        await asyncio.sleep(0.002)  # connecting
        answer = await call.deps.ask("post", entry=entry, began=began, deadline=began + START_WINDOW + TIMEOUT)
        if answer == "refused":
            raise ToolError(f"the {action} was refused")
        if answer == "busy":
            raise RetryAfter(0.3)
        if answer == "no_answer":
            raise ConnectionResetError
        return "posted"

    async def find(call: Call, case: str) -> str | None:
        entries = await entries_of(call.deps, case)
        return "posted" if any(entry.key == call.key for entry in entries) else None

    name = name_in(release, action)
    options = {"gates": [allow_all], "reconcile": find if reconciles else None} | options
    return tool.write(post, name=name, formerly=[] if name == action else [action], timeout=TIMEOUT, **options)


@tool.read
async def get_invoice(case: str) -> str:
    """Fetch the customer's latest invoice."""
    return "paid twice"


async def two_from_finance(cents: int) -> Decision:
    if cents > LIMIT:
        return ask("it is a large payout", approvers=2, group="finance", not_starter=True)
    return allow()


async def within_total(call: Call, case: str, cents: int) -> Decision:
    """A limit that is read from the other system, and so holds only if its callers take turns."""
    paid = sum(entry.cents for entry in await entries_of(call.deps, case))
    return allow() if paid + cents <= CAP else deny("the customer has had enough")


def repeating_agent(name: str, pay: Any) -> Agent[Any, Any]:
    """Its model reads, asks for one payment twice in a turn, and then asks again."""

    def reply(prompt: Prompt) -> Any:
        case, cents = next(message.text for message in prompt.messages if message.text.startswith("case-")).split()
        again = use(pay, case=case, cents=int(cents))
        turn = sum(isinstance(message, Reply) for message in prompt.messages)
        return [use(get_invoice, case=case), [again, again], again, "It is paid."][turn]

    return Agent(name, model=ScriptedModel(reply, latency=0.01), tools=[get_invoice, pay])


def paying_flow(name: str, pay: Any) -> Any:
    @flow(name=name, uses=[pay])
    async def pays(run: Run, asked: tuple[str, int]) -> str:
        return await run.call(pay, *asked)

    return pays


def order_saga(release: int) -> Saga[Any, Any]:
    reserve, charge, ship = (
        write(release, action, key=["case"], undo=write(release, undo)) for action, undo in UNDOES.items()
    )

    @flow(uses=[reserve, charge, ship])
    async def fulfil(run: Run, order: tuple[str, int, float]) -> str:
        case, cents, patience = order
        await run.call(reserve, case, cents)
        await run.call(charge, case, cents)
        if not await run.receive("packed", case, returns=bool, timeout=patience):
            raise GaveUp("the warehouse could not pack it")
        return await run.call(ship, case, cents)

    return Saga("order", fulfil)


def instalments_flow(release: int) -> Any:
    book = write(release, "book", reconciles=False)  # so a person settles each one that is in doubt

    @flow(uses=[book])
    async def instalments(run: Run, case: str) -> None:
        while cents := await run.receive("paid", case, returns=int):
            await run.call(book, case, cents)

    return instalments


def parts_of(release: int) -> list[Any]:
    daily = cap("daily", at_most=CAP, sum="cents", per=["case"], window=86_400, over="deny")
    credit = write(release, "credit", gates=[up_to(cents=LIMIT)])
    payout = write(release, "payout", gates=[two_from_finance], turns=False)
    return [
        repeating_agent("refunds", write(release, "refund", gates=[up_to(cents=LIMIT)], key=["case"])),
        repeating_agent("credits", credit),
        paying_flow("capped", write(release, "goodwill", gates=[daily])),
        paying_flow("in_turn", write(release, "bonus", gates=[within_total], turns=["case"])),
        paying_flow("payouts", payout),
        order_saga(release),
        instalments_flow(release),
        credit,
        payout,
    ]


RELEASES = {release: parts_of(release) for release in (1, 2)}
