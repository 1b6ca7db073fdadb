"""What a user's type checker knows."""

import re
import subprocess
import sys

PROGRAM = """
from dataclasses import dataclass
from typing import Annotated, Literal, assert_type

from pydantic import BaseModel

from corridor import Agent, App, Call, ControlLoop, Graph, Planner, Run, StateMachine, flow, tool

class Order(BaseModel):
    cents: int

@dataclass
class Line:
    cents: int

@flow
async def refund(run: Run, order: Order) -> int:
    return order.cents

@flow
async def price(run: Run, line: Line) -> int:
    return line.cents

@flow
async def total(run: Run, amounts: list[float]) -> float:
    return sum(amounts)

@flow
async def greet(run: Run, name: str | None) -> str:
    return name or ""

@flow
async def tick(run: Run) -> bool:
    return True

class Bank:
    @tool.read
    async def balance(self, account: str) -> int:
        return 0

    @tool.write
    def pay(self, call: Call, cents: int) -> str:
        return ""

async def main(app: App, run: Run, agent: Agent[Order]) -> None:
    assert_type((await app.run(refund, Order(cents=1), tenant="a")).output, int)
    assert_type((await app.run(refund, {"cents": 1})).output, int)
    assert_type(app.run_sync(price, {"cents": 1}).output, int)
    assert_type((await app.run(tick)).output, bool)
    assert_type((await app.run(agent, "Hello")).output, Order)
    await app.run(total, [1, 2])
    await app.run(greet)
    await app.run(greet, "Ines")
    await app.run(agent)
    await app.run("refund", 5)
    await app.run(refund, "five")  # wrong
    await app.run(refund, Line(1))  # wrong
    await app.run(refund)  # wrong
    await app.run(total, {"a": 1})  # wrong
    await app.run(greet, 5)  # wrong
    await app.run(tick, 5)  # wrong
    await app.run(tick, tennant="a")  # wrong
    app.run_sync(refund, 5)  # wrong
    await app.start(refund, 5)  # wrong
    app.stream(refund, 5)  # wrong
    assert_type(await run.call(Bank().balance, "A-1"), int)
    assert_type(await run.call(Bank().pay, cents=1), str)

def cents_in(order: Order) -> int:
    return order.cents

async def patterns(app: App) -> None:
    clerk = Agent("clerk", model="", input=Order, output=Line)
    known_by_its_output: Agent[Line] = clerk
    assert_type((await app.run(clerk, Order(cents=1))).output, Line)
    assert_type((await app.run(clerk, {"cents": 1})).output, Line)
    assert_type((await app.run(Agent("any", model=""), Line(1))).output, str)
    await app.run(Agent("maybe", model="", input=Order | None), None)
    either = Agent("either", model="", input=Order | Line)
    await app.run(either, Line(1))
    await app.run(Agent("one", model="", input=Literal["a"]), "a")
    await app.run(Agent("noted", model="", input=Annotated[int, "cents"]), 1)
    await app.run(Agent("many", model="", input=list[Order]), [Order(cents=1)])
    await app.run(clerk, "five")  # wrong

    planner = Planner("planner", model="", tools=[], input=Order)
    assert_type((await app.run(planner, Order(cents=1))).output, str)
    await app.run(Planner("text", model="", tools=[]), "Hello")
    await app.run(planner, Line(1))  # wrong
    loop = ControlLoop("loop", model="", tools=[], input=Order)
    await app.run(loop, Order(cents=1))
    await app.run(loop, 5)  # wrong

    graph = Graph("graph", Order, [])
    known_by_its_state: Graph[Order, Order] = graph
    assert_type((await app.run(graph, {"cents": 1})).output, Order)
    assert_type((await app.run(Graph("field", Order, [], input="cents"), 5)).output, Order)
    await app.run(graph, 5)  # wrong
    picked = Graph("picked", Order, [], output=cents_in)
    assert_type((await app.run(picked, Order(cents=1))).output, int)
    await app.run(picked, Line(1))  # wrong
    machine = StateMachine("machine", Order, [], {})
    assert_type((await app.run(machine, Order(cents=1))).output, Order)
    await app.run(machine, 5)  # wrong
"""


def test_mypy_finds_each_wrong_input_and_nothing_else(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert {int(number) for number in re.findall(r"program.py:(\d+): error", report)} == wrong, report
