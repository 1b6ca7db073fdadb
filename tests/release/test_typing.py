"""What a user's type checker knows."""

import re
import subprocess
import sys

PROGRAM = """
from dataclasses import dataclass
from typing import assert_type

from pydantic import BaseModel

from corridor import Agent, App, Call, Run, flow, tool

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
"""


def test_mypy_finds_each_wrong_input_and_nothing_else(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert {int(number) for number in re.findall(r"program.py:(\d+): error", report)} == wrong, report
