"""A resumed agent takes its plain turns straight from the journal. Nothing may tell that from replaying them."""

import random
from typing import Annotated

import pytest
from pydantic import BaseModel, TypeAdapter

from corridor import Agent, App, Budget, Call, Limits, ToolError, ask, tool
from corridor.agent import agent as loop
from corridor.models.messages import File, Reply, ToolCall
from corridor.testing import ScriptedModel, use
from tests.support import events_of


class Order(BaseModel):
    id: int


class WiderOrder(Order):
    note: str = "none"


def build(script, prompts, *, instructions="Help.", order_type=Order, limits=None, steps=500):
    @tool.read
    async def page(n: int) -> str:
        if n == 3:
            raise ToolError("no such page")
        return {4: "long " * 200, 5: "[Kept as nothing]"}.get(n, f"page {n}")

    @tool.read
    async def order(id: int, full: bool = False) -> order_type:
        return order_type(id=id)

    @tool.read
    async def scan(n: int) -> File:
        return File(b"\x89PNG", "image/png")

    def after_reads(call: Call):
        return ask(f"{len(call.earlier(page, order))} reads")

    @tool.write(gates=[after_reads])
    async def pay(cents: int) -> str:
        return "paid"

    def watched(line):
        def reply(prompt):
            prompts.append((list(prompt.messages), [spec.name for spec in prompt.tools]))
            return line

        return reply

    model = ScriptedModel([watched(line) for line in script])
    options = {
        "instructions": instructions,
        "limits": limits or Limits(errors=50),
        "budget": steps and Budget(steps=steps),
    }
    return Agent("a", model=model, tools=[page, order, scan, pay], large_result=100, **options)


def some_turn(draw):
    n = draw.randrange(8)
    rare = [
        use("page", n=str(n)),
        use("scan", n=n),
        use("missing"),
        ToolCall("page", malformed="{"),
        ToolCall("page", {"n": n}, "same id"),
        Reply(tool_calls=[use("page", n=n)], stop="length"),
        [use("page", n=n), use("order", id=n)],
    ]
    return draw.choice([*rare, *[use("page", n=n), use("order", id=n, full=True), use("order", id=n)] * 5])


async def resumed(file, agent):
    async with App([agent], store=file) as app:
        [request] = await app.approvals()
        await app.approve(request.id, by="approver")
        result = await app.resume("r")
        journal = [(event.type, event.path) for event in await events_of(app, "r")]
    return result.status, result.reason, result.report, result.usage.steps, journal


CHANGES = [{}, {"instructions": "Help more."}, {"order_type": WiderOrder}, {"limits": Limits(repeats=1, errors=50)}]


@pytest.mark.parametrize("seed", range(16))
async def test_the_model_the_gates_and_the_report_see_what_a_replay_gives(seed, tmp_path, monkeypatch):
    draw = random.Random(seed)
    script = [*(some_turn(draw) for _ in range(40)), use("pay", cents=1), *(some_turn(draw) for _ in range(9)), "done"]
    first, change = build(script, []), CHANGES[seed % len(CHANGES)]
    for file in ("a.db", "b.db"):
        async with App([first], store=tmp_path / file) as app:
            assert (await app.run(first, "go", id="r")).status == "waiting"

    taken, recorded_turns, quick, slow = [], loop.recorded_turns, [], []
    monkeypatch.setattr(loop, "recorded_turns", lambda *given: (taken.append(t) or t for t in recorded_turns(*given)))
    caught_up = await resumed(tmp_path / "a.db", build(script, quick, **change))
    monkeypatch.setattr(loop, "recorded_turns", lambda *_: ())
    assert caught_up == await resumed(tmp_path / "b.db", build(script, slow, **change))
    assert quick == slow
    assert taken
    assert change or (caught_up[0], len(quick)) == ("done", 10)


async def test_turns_that_were_caught_up_count_as_steps(tmp_path):
    script = [*(use("order", id=n, full=True) for n in range(20)), use("pay", cents=1)]
    script += [use("order", id=n) for n in range(20)]
    agent = build(script, prompts := [], steps=None)
    async with App([agent], store=tmp_path / "a.db") as app:
        await app.run(agent, "go", id="r")
    status, reason, *_ = await resumed(tmp_path / "a.db", agent)
    assert (status, "25 steps" in reason, len(prompts)) == ("gave_up", True, 25)


def test_a_plain_tool_has_the_schema_that_pydantic_gives():
    @tool.read
    def find(text: str, limit: int, exact: Annotated[bool, "Whole words."]) -> str: ...

    @tool.read
    def plain(text: str, limit: int, exact: bool) -> str: ...

    theirs = TypeAdapter(plain.parameters.codec.annotation).json_schema()
    for described in (theirs, *theirs["properties"].values()):
        del described["title"]
    assert plain.parameters.codec.plain and not find.parameters.codec.plain
    assert list(plain.parameters.schema.items()) == list(theirs.items())
