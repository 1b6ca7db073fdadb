"""What a simulation touches, what it reports, and that sound flows of every kind pass."""

import asyncio
import json
import random
import re
import socket
import subprocess
import sys
import time
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, App, Budget, Call, ToolError, UsageError, allow, allow_all, ask, flow, tool
from corridor.proof.simulate import SimulationFailed
from corridor.proof.simulate.schedule import Fault, parse, spell
from corridor.testing import ScriptedModel, simulate, use


class Receipt(BaseModel):
    charge: str
    amount: Decimal = Field(gt=0)
    state: Literal["paid"]


def shop(tmp_path):
    made = []

    def limit(cents):
        return allow() if cents < 100 else ask("large", expires=3600)

    @tool.write(gates=[limit], reconcile=lambda: made.append("reconcile"), secrets=["key"])
    def refund(call: Call, charge: str, cents: Annotated[int, Field(gt=0)]) -> Receipt:
        made.append(call.tenant)
        return Receipt(charge=charge, amount=1, state="paid")

    @flow
    async def pay(run, cents: int) -> str:
        return (await run.call(refund, "ch_1", cents)).charge

    return App([pay], store=tmp_path / "real.db"), made


def test_by_default_nothing_real_is_written_and_every_kind_of_fault_is_tried(tmp_path):
    app, made = shop(tmp_path)
    outputs = set()
    simulation = simulate(app, "pay", 500, invariants=[lambda end: outputs.add(end.result.output)], mixtures=0)
    assert (made, list(tmp_path.iterdir()), outputs) == ([], [], {"ch_1", None})
    kinds = "crash-before crash-after cancel spent fail drop lose stall late slow orphan blind reject expire race rival"
    assert set(simulation.faults) == {*kinds.split(), "retry"}
    assert "faked" in simulation.notes[0]


def test_real_writes_are_opted_into_and_each_schedule_has_its_own_tenant(tmp_path):
    app, made = shop(tmp_path)
    for _ in range(2):
        simulate(app, "pay", 5, real_writes=True, schedule="none")
    assert len(set(made)) == 2


def test_a_fake_of_your_own_gives_the_result(tmp_path):
    fakes = {"refund": lambda cents: {"charge": f"own {cents}", "amount": 1, "state": "paid"}}
    invariants = [lambda end: end.result.output == "own 5"]
    assert simulate(shop(tmp_path)[0], "pay", 5, fakes=fakes, invariants=invariants, schedule="lose:refund@1").ok


async def test_findings_fail_the_test_with_a_way_to_reproduce_them(tmp_path):
    def always_pays(aftermath):
        assert aftermath.writes, "nothing was paid"

    with pytest.raises(AssertionError, match="always_pays does not hold: nothing was paid") as raised:
        simulate(shop(tmp_path)[0], "pay", 500, invariants=[always_pays], mixtures=0)
    assert isinstance(raised.value, SimulationFailed)
    assert "schedule='cancel@2'" in str(raised.value)


def test_the_same_seed_does_the_same_and_another_does_not():
    @tool.read
    def look(item: str) -> float:
        return random.random()

    clerk = Agent("clerk", model=ScriptedModel([[use("look", item=i) for i in "abc"], "ok"]), tools=[look])

    def history(seed):
        seen = []

        def record(end):
            reads = [e.data for e in end.events if e.type == "read.done"]
            seen.append(([(e.type, e.path) for e in end.events], [(r["args"], r["value"]) for r in reads]))

        for schedule in ("none", "shuffle@1", "unruly@2,crash-after@3", "rival,shuffle@3,hang:look@2"):
            simulate(App([clerk]), clerk, "go", invariants=[record], seed=seed, schedule=schedule)
        return seen

    assert history(1) == history(1) != history(2)


def test_the_clock_and_randomness_are_given_back(tmp_path):
    state, offset = random.getstate(), time.time() - time.monotonic()
    simulate(shop(tmp_path)[0], "pay", 5, schedule="none")
    assert random.getstate() == state
    assert abs(time.time() - time.monotonic() - offset) < 3600


@pytest.mark.parametrize("style", ["sync", "async"])
def test_connections_are_refused_unless_allowed(style):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()

        def blocking() -> None:
            socket.create_connection(address).close()

        async def streaming() -> None:
            writer = (await asyncio.open_connection(*address))[1]
            writer.close()
            await writer.wait_closed()

        @flow
        async def main(run) -> None:
            await run.step("connect", blocking if style == "sync" else streaming)

        [finding] = simulate(App([main]), main, raises=False).findings
        assert (finding.code, "127.0.0.1" in finding.message) == ("fails_unprovoked", True)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        assert simulate(App([main]), main, allow_network=["127.0.0.1"], schedule="none").outcomes == {"done": 1}
        blocking()


def test_a_hosted_model_is_never_called_and_gaps_are_named(hosted):
    send = tool.write(name="send", gates=[allow_all])(lambda text: None)
    unused = tool.write(name="unused")(lambda: None)
    clerk = Agent("clerk", model=hosted, tools=[send], budget=Budget(usd=1))

    @flow(uses=[unused])
    async def main(run) -> str:
        return await run.call(clerk, "go")

    simulation = simulate(App([main]), main, mixtures=0)
    assert simulation.writes_reached == ["send"]
    assert "was not called" in simulation.notes[0]
    assert "no schedule reached the write unused" in simulation.notes


def test_a_flow_that_writes_nothing_for_the_made_up_tenant_points_to_the_tenant():
    send = tool.write(name="send", gates=[allow_all])(lambda: None)

    @flow
    async def main(run) -> None:
        if run.tenant == "acme":
            await run.call(send)

    for tenant, points in ((None, True), ("acme", False), ("other", False)):
        notes = simulate(App([main]), main, tenant=tenant, mixtures=0).notes
        assert any("--tenant" in note for note in notes) == points


def test_waits_races_timeouts_retries_and_threads_raise_no_alarm():
    @tool.read(timeout=0.01)
    async def quote(source: str) -> int:
        return await asyncio.to_thread(len, source)

    @tool.write(gates=[lambda: ask("always")], idempotent=True)
    async def book(cents: int) -> None: ...

    async def first_quote(run) -> int:
        async with run.branches(timeout=5) as group:
            group.spawn({name: lambda run, name=name: run.call(quote, name) for name in ("a", "bb")})
            return (await group.next()).unwrap()

    @flow(budget=Budget(seconds=600))
    async def main(run) -> str:
        cents = await run.scope("quote", first_quote, retries=1)
        await run.sleep(400 * 86_400)
        await run.parallel([lambda run: run.call(book, cents), lambda run: run.ask("Why?", returns=Receipt)])
        return str(await run.now())

    simulation = simulate(App([main]), main, mixtures=8)
    assert simulation.outcomes["done"] > simulation.schedules / 2


def test_a_flow_that_waits_for_ever_by_design_is_a_note_and_one_that_spins_is_a_finding(monkeypatch):
    monkeypatch.setattr("corridor.proof.simulate.trial.MAX_WAITS", 3)
    monkeypatch.setattr("corridor.proof.simulate.loop.MAX_TURNS", 2000)

    @flow
    async def nightly(run) -> None:
        while True:
            await run.sleep(86_400)

    @flow
    async def spin(run) -> None:
        while True:
            await asyncio.sleep(0)

    app = App([nightly, spin])
    assert "still waiting" in simulate(app, nightly, schedule="none").notes[0]
    assert [finding.code for finding in simulate(app, spin, raises=False).findings] == ["never_ends"]


def test_a_python_error_under_a_fault_is_noted():
    look = tool.read(name="look")(lambda: "x")

    @flow
    async def main(run) -> str:
        try:
            return await run.call(look)
        except ToolError:
            return {}["fallback"]

    [note] = simulate(App([main]), main, mixtures=0).notes
    assert re.fullmatch(r"it fails with KeyError: 'fallback' \(at .*test_simulate.py:\d+\), under fail:look@1", note)


def test_a_world_that_yields_is_closed_after_each_schedule(tmp_path):
    story = []

    async def world(folder):
        story.append(folder.is_dir())
        yield shop(folder)[0]
        story.append("closed")

    simulate(shop(tmp_path)[0], "pay", 5, world=world, schedule="crash-after@1")
    assert story == [True, "closed"]


def test_a_schedule_can_be_written_down_and_read_back():
    schedule = (Fault("lose", "pay-2", 3), Fault("rival"), Fault("blind", "pay"), Fault("crash-after", n=12))
    assert (parse(spell(schedule)), parse(spell(()))) == (schedule, ())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"input": "many"}, "the input of 'pay'"),
        ({"flow": "ghost"}, "not in this app"),
        ({"schedule": "lose@1"}, "is not a fault"),
        ({"world": {"bank": []}}, "each run needs fresh ones"),
        ({"world": lambda: 1 / 0}, "world= failed: ZeroDivisionError"),
        ({"invariants": print}, "must be a list"),
        ({"fakes": {"refnd": print}}, "not among the app's tools"),
        ({"fakes": [print]}, "fakes must be a dict"),
        ({"allow_network": "127.0.0.1"}, "a list of hosts"),
        ({"mixtures": -1}, "0 or more"),
    ],
)
def test_mistakes_get_one_clear_error(tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        simulate(shop(tmp_path)[0], **{"flow": "pay", "input": 5} | options)


APP = """
from corridor import App, allow_all, flow, tool

@tool.write(gates=[allow_all], idempotent=True)
def pay(call, cents: int) -> None:
    print("paying")
    call.deps.append(cents)

@flow
async def main(run, cents: int) -> None:
    await run.call(pay, cents)

app, bank, payments = App([main]), lambda: [], lambda bank: bank
"""


def test_the_command(tmp_path):
    (tmp_path / "shop.py").write_text(APP)

    def command(*more):
        words = [sys.executable, "-m", "corridor", "simulate", "shop:app", "main", "5", "--mixtures", "0", *more]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)

    clean = command()
    assert (clean.returncode, "no findings" in clean.stdout, clean.stderr) == (0, True, "")
    real = ["--world", "shop:bank", "--state", "shop:payments"]
    found = command(*real, "--json")
    [finding] = json.loads(found.stdout)["findings"]
    assert (found.returncode, finding["code"]) == (1, "not_idempotent")
    again = command(*real, "--schedule", finding["schedule"])
    assert (again.returncode, "takes effect AGAIN" in again.stdout) == (1, True)
    assert not (tmp_path / "corridor.db").exists()
