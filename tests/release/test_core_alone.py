"""The core is complete without anything above it."""

import json
import subprocess
import sys

ABOVE = {"providers", "files", "memory", "shapes", "views", "proof", "testing", "records", "server", "cli", "examples"}
PROGRAM = """
import asyncio, json, sys
from corridor import Agent, App, Budget, tool, up_to
from corridor.models import Model, Reply, ToolCall, ToolResult

paid = []

@tool.write(gates=[up_to(cents=5000)], key=["invoice"])
def refund(invoice: str, cents: int) -> str:
    paid.append(cents)
    return f"refunded {invoice}"

class Clerk(Model):
    async def generate(self, prompt, on_text=None):
        if isinstance(prompt.messages[-1], ToolResult):
            return Reply("It is refunded.")
        return Reply(tool_calls=[ToolCall("refund", {"invoice": "INV-1", "cents": 9000})])

async def main():
    agent = Agent("support", model=Clerk(), tools=[refund], budget=Budget(steps=3))
    async with App([agent], store="core.db") as app:
        waiting = await app.run(agent, "Refund INV-1")
        before = [waiting.status, list(paid)]
        [request] = await app.approvals()
        await app.approve(request.id, by="finance")
        after = [(await app.resume(waiting.id)).output, paid]
    print(json.dumps([before, after, list(sys.modules)]))

asyncio.run(main())
"""


def test_an_agent_with_a_gated_write_runs_with_only_the_core_loaded(tmp_path):
    ran = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    before, after, modules = json.loads(ran.stdout)
    assert (before, after) == (["waiting", []], ["It is refunded.", [9000]])
    loaded = {name.split(".")[1] for name in modules if name.startswith("corridor.")}
    assert {"agent", "tools", "kernel", "store"} <= loaded
    assert loaded & ABOVE == set()
