"""What `check` and `draw` know of sagas, rates, outside events and patches."""

import contextlib

import pytest
from pydantic import BaseModel

from corridor import Agent, App, Budget, Rate, RetryAfter, Saga, Sequential, ToolError, allow_all, flow, tool
from corridor.proof.check import check, check_deploy
from corridor.shapes.mermaid import draw
from corridor.testing import ScriptedModel
from tests.support import sql


@tool.write(gates=[allow_all], idempotent=True)
async def refund() -> None:
    """Give it back."""


@tool.write(gates=[allow_all], idempotent=True, undo=refund, rate=Rate(25, per=1, name="bank"))
async def charge() -> None:
    """Take money."""


@tool.write(gates=[allow_all], idempotent=True)
async def ship() -> None:
    """Send the parcel."""


@tool.write(gates=[allow_all], idempotent=True, notice=True)
async def tell() -> None:
    """Write to the customer."""


@flow
async def ship_last(run):
    await run.call(tell)
    await run.call(charge)
    await run.call(ship)
    return await run.now()


@flow
async def ship_first(run):
    await run.call(ship)
    await run.call(charge)


@flow
async def either(run):
    if run.id:
        return await run.call(ship)
    return await run.call(charge)


@flow
async def caught(run):
    await run.call(ship)
    with contextlib.suppress(ToolError):
        await run.call(tell)


@flow
async def looping(run):
    for _ in range(2):
        await run.call(ship)


@flow
async def together(run):
    await run.parallel([lambda run: run.call(ship), lambda run: run.call(charge)])


@flow
async def then_waits(run):
    await run.call(ship_last)
    await run.receive("delivered", 1, timeout=5)


clerk = Agent("clerk", model=ScriptedModel([]), tools=[charge, ship], budget=Budget(steps=4))


def findings(*roots, code):
    return [found for found in check(App(list(roots))).findings if found.code == code]


@pytest.mark.parametrize(
    "inner", [ship_first, looping, together, then_waits, clerk, Sequential("line", [ship_last, either])]
)
def test_a_write_with_no_undo_before_something_that_may_fail_is_found(inner):
    [found] = findings(Saga("order", inner), code="missing-undo")
    assert (found.path[0], found.path[-1], found.severity) == ("order", "ship", "warning") and "undo=" in found.fix


@pytest.mark.parametrize("inner", [ship_last, either, caught])
def test_a_last_step_and_a_notice_need_no_undo(inner):
    assert check(App([Saga("order", inner)])).findings == []


def test_an_undo_that_no_saga_covers_is_found():
    assert [found.path for found in findings(ship_last, code="unused-undo")] == [("ship_last", "charge")]


class Receipt(BaseModel):
    id: str


def test_an_undo_with_no_gates_or_with_types_that_cannot_fit_is_found():
    @tool.write(idempotent=True)
    async def void(id: int, cents: list[int], result: str, order: str | None) -> None: ...

    @tool.write(gates=[allow_all], idempotent=True, undo=void)
    async def hold(order: str, cents: int) -> Receipt: ...

    @flow
    async def pay(run):
        await run.call(hold, "a", 1)

    saga = Saga("order", pay)
    assert [found.path for found in findings(saga, code="ungated-undo")] == [("order", "pay", "hold", "void")]
    taken = [found.message.split("it takes ")[1].split()[0] for found in findings(saga, code="type-mismatch")]
    assert taken == ["id", "cents", "result"]


@pytest.mark.parametrize(("rate", "count"), [(Rate(5, name="bank"), 1), (Rate(25, name="bank"), 0), (Rate(5), 0)])
def test_tools_that_share_a_rate_must_agree_on_it(rate, count):
    @tool.read(rate=rate)
    async def balance() -> None: ...

    assert len(findings(ship_last, balance, code="rate-conflict")) == count


def test_the_summary_and_the_drawing_show_undos_rates_and_sagas():
    saga = Saga("order", clerk)
    report = check(App([saga]))
    access = {each.tool: each for each in report.access}
    assert (access["charge"].undo, access["refund"].undoes) == ("refund", ("charge",))
    assert access["charge"].rate == "at most 25 calls in 1 second, shared as bank"
    assert [(s.name, s.undos, s.without_undo) for s in report.sagas] == [("order", {"charge": "refund"}, ("ship",))]
    assert report.ceilings[0].steps == 4
    drawn = draw(saga)
    assert all(part in drawn for part in ('["saga order"]', '-.->|"undo"|', '{{"refund"}}', access["charge"].rate))


def dump(tmp_path):
    tables = sql(tmp_path / "corridor.db", "SELECT name FROM sqlite_master WHERE type = 'table'")
    return [sql(tmp_path / "corridor.db", f"SELECT * FROM {name}") for (name,) in tables]


async def deploy(tmp_path, *roots):
    before = dump(tmp_path)
    report = await check_deploy(App(list(roots)), tmp_path / "corridor.db")
    assert dump(tmp_path) == before
    return report


def waiting_in_every_way(calls, key=1):
    def declare(kind, name, busy, **options):
        async def body() -> None:
            calls.append(name)
            if busy:
                raise RetryAfter(3600)

        return kind(name=name, **options)(body)

    slow = {"rate": Rate(1, per=3600)}
    tools = [declare(tool.read, "read_a", False, **slow), declare(tool.read, "read_b", True)]
    tools += [declare(tool.write, "write_a", False, gates=[allow_all], **slow)]
    tools += [declare(tool.write, "write_b", True, gates=[allow_all])]

    async def repeat(run, each):
        await run.call(each)
        await run.call(each)

    @flow
    async def waits(run):
        branches = [lambda run, each=each: repeat(run, each) for each in tools]
        await run.parallel([*branches, lambda run: run.receive("packed", key), lambda run: run.ask("Sure?")])

    return waits


@pytest.mark.parametrize(("key", "verdict"), [(1, "resumes"), (2, "blocked")])
async def test_runs_that_receive_or_are_throttled_or_postponed_are_replayed(make_app, tmp_path, key, verdict):
    calls = []
    app = make_app(waiting_in_every_way(calls))
    assert (await app.run("waits")).status == "waiting"
    await app.send("packed", 1)
    await app.aclose()
    report = await deploy(tmp_path, waiting_in_every_way(calls, key))
    assert [each.verdict for each in report.replays] == [verdict] and len(calls) == 4


def being_undone(calls, *, nested, gates, has_undo=True):
    @tool.write(gates=gates)
    async def void() -> None:
        calls.append("void")
        raise ToolError("down")

    @tool.write(gates=[allow_all], undo=void if has_undo else None)
    async def hold() -> None: ...

    @flow
    async def pay(run):
        await run.call(hold)
        raise ToolError("out of stock")

    saga = Saga("inner" if nested else "order", pay)

    @flow
    async def order(run):
        await run.call(saga)

    return order if nested else saga


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("gates", [None, [allow_all]])
async def test_a_run_that_is_being_undone_resumes_unless_its_undo_is_gone(make_app, tmp_path, nested, gates):
    calls = []
    app = make_app(being_undone(calls, nested=nested, gates=gates))
    assert (await app.run("order")).status == "waiting"
    await app.aclose()
    for has_undo, verdict in [(True, "resumes"), (False, "blocked")]:
        report = await deploy(tmp_path, being_undone(calls, nested=nested, gates=gates, has_undo=has_undo))
        assert [each.verdict for each in report.replays] == [verdict]
    assert len(calls) == len(gates or ())


async def test_each_patch_says_how_many_open_runs_need_its_old_branch(make_app, tmp_path):
    @flow(name="order")
    async def old(run):
        await run.receive("packed", run.id)

    @flow(name="order")
    async def new(run):
        if await run.patched("notice"):
            await run.call(tell)
        await run.receive("packed", run.id)
        await run.patched("later")

    @flow(name="order")
    async def with_a_step(run):
        await run.step("first", int)
        await run.patched("other")

    async def needs(code):
        await app.aclose()
        return [(p.name, p.old_runs, p.unknown_runs, bool(p.file)) for p in (await deploy(tmp_path, code)).patches]

    await make_app(old).run("order", id="before")
    app = make_app(new)
    await app.run("order", id="after")
    assert await needs(new) == [("later", 0, 0, True), ("notice", 1, 0, True)]
    assert await needs(with_a_step) == [("notice", 0, 1, False), ("other", 0, 2, True)]
    app = make_app(new)
    await app.cancel("before")
    assert await needs(new) == [("later", 0, 0, True), ("notice", 0, 0, True)]
