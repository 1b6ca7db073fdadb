"""Every shape, in a real worker process, up to an approval and on from it.

CORRIDOR_TEST_ON=temporal runs the whole of tests/shapes on Temporal, which takes much longer.
"""

import asyncio

from pydantic import BaseModel

import corridor
from corridor import Agent, App, flow, tool
from corridor.shapes.control_loop import Source
from corridor.shapes.council import Verdict
from corridor.shapes.graph import Node
from corridor.shapes.machine import END, START, Stage
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from corridor.tools.verify import Check
from tests.scale.desk import find_payment, pay, small_amounts
from tests.support import Ledger, finish

YES = {"vote": "approve", "reason": "paid"}


@tool.write(gates=[small_amounts], verify=Check(find_payment, lambda cents: cents))
async def checked_pay(call, charge: str, cents: int) -> int:
    return await pay.function(call, charge, cents)


class State(BaseModel):
    text: str = ""


def agent(name, *replies, **options):
    return Agent(name, model=ScriptedModel(list(replies)), **options)


def payer(shape, answer="paid", **options):
    return agent(f"{shape}_payer", use("pay", charge=shape, cents=9000), answer, tools=[pay], **options)


def plan():
    step = {"id": "pay", "tool": "pay", "args": {"charge": "Planner", "cents": 9000}, "after": [], "expect": {}}
    return ScriptedModel([{"steps": [step], "final": True}, "paid"])


def intents():
    order = {"kind": "refund", "about": {"charge": "ControlLoop", "cents": 9000}}
    intent = {"subgoal": "pay", "evidence": [order], "actions": ["write"], "success": [], "approval": False}
    return ScriptedModel([intent, intent | {"evidence": []}, "paid"])


def build():
    human = agent("human")

    @flow(name="flow")
    async def plain(run, text: str) -> int:
        return await run.call(pay, charge="flow", cents=9000)

    stage = Stage(payer("StateMachine"), input="text", into="text")
    staff = Worker(payer("Supervisor"), does="pays", returns="a receipt", does_not="talk")
    lead = agent("lead", use("Supervisor_payer", input="7"), "paid")
    router = agent("router", use("transfer_to_Handoff_payer"))
    return [
        plain,
        agent("Agent", use("pay", charge="Agent", cents=9000), "paid", tools=[pay]),
        corridor.StateMachine("StateMachine", State, [stage], {START: "StateMachine_payer", "StateMachine_payer": END}),
        corridor.Graph("Graph", State, [Node(payer("Graph"), input="text", into="text")]),
        corridor.Planner("Planner", model=plan(), tools=[pay]),
        corridor.ControlLoop("ControlLoop", model=intents(), tools=[Source(checked_pay, "refund")]),
        corridor.Sequential("Sequential", [agent("first", "7"), payer("Sequential")]),
        corridor.Concurrent("Concurrent", [payer("Concurrent"), agent("other", "paid")], merge=corridor.majority),
        corridor.Handoff("Handoff", [payer("Handoff")], router=router, fallback=human),
        corridor.Supervisor("Supervisor", [staff], lead=lead),
        corridor.Swarm("Swarm", [agent("a", use("transfer_to_Swarm_payer")), payer("Swarm")], fallback=human),
        corridor.Council("Council", [payer("Council", YES, output=Verdict), agent("peer", YES, output=Verdict)]),
        corridor.Conversation("Conversation", payer("Conversation"), entity="user"),
    ]


def app():
    return App(build())


async def test_every_shape_waits_for_approval_and_then_pays_once(postgres_url, settings, start_worker, tmp_path):
    shapes = build()
    names = [shape.name for shape in shapes]
    start_worker("tests.scale.test_shapes:app", settings(shapes))
    async with App(shapes, postgres_url, temporal=settings(shapes)) as caller:

        async def carry(name):
            text = {"text": "refund"} if name in ("StateMachine", "Graph") else "refund"
            waiting = await caller.run(name, text, tenant=name, context={"folder": str(tmp_path), "user": "ana"})
            assert (name, waiting.status) == (name, "waiting"), waiting.reason
            assert f"{name} 9000" not in Ledger(tmp_path).lines
            ended = await finish(caller, waiting, name)
            assert (name, ended.status) == (name, "done"), ended.reason

        await asyncio.gather(*map(carry, names))
    assert sorted(Ledger(tmp_path).lines) == sorted(f"{name} 9000" for name in names)
