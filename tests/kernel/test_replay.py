"""Replay, retry, and code that changes under a waiting run."""

import asyncio
import dataclasses
import enum
import json
import uuid

import pytest
from pydantic import BaseModel, Field, create_model

from corridor import Agent, App, Failed, ToolError, UsageError, flow, tool
from corridor.testing import ScriptedModel, use
from tests.support import Child, die, events_of, finish, store_in


def counter(log, name):
    async def count() -> str:
        log.append(name)
        return uuid.uuid4().hex

    return count


async def test_finished_work_is_not_done_again(make_app):
    log, seen = [], []

    @flow
    async def child(run):
        log.append("child code")
        return await run.step("inner", counter(log, "inner"))

    @flow
    async def main(run):
        seen.append((await run.call(child), await run.step("outer", counter(log, "outer")), await run.now()))
        run.note("chose", route="billing")
        return await run.ask("Go on?")

    app = make_app(main)
    waiting = await app.run(main)
    await app.answer((await app.approvals())[0].id, {"go": True}, by="lead")
    assert (await make_app(main).resume(waiting.id)).output == {"go": True}
    assert log == ["child code", "inner", "outer"]
    assert seen[0] == seen[1]
    assert len(await events_of(app, waiting.id, "note.done")) == 1


@pytest.mark.parametrize("where", ["top", "child", "branch"])
async def test_a_retry_starts_at_the_step_that_failed(make_app, where):
    log, fixed = [], []

    def work(n):
        log.append(n)
        if n == 0 or (n == 3 and not fixed):
            raise ValueError(f"step {n}")

    @flow
    async def five(run):
        with pytest.raises(ValueError, match="step 0"):  # a failure that was handled is history, and stays
            await run.step("work", work, 0)
        for n in range(1, 6):
            await run.step("work", work, n)

    @flow
    async def main(run):
        await (run.call(five) if where == "child" else run.parallel([lambda r: r.call(five), lambda r: r.now()]))

    target = five if where == "top" else main
    app = make_app(target)
    assert (await app.run(target, id="r")).reason == "ValueError: step 3"
    fixed.append(True)
    assert (await app.run(target, id="r")).status == "failed"
    assert (await app.resume("r")).status == "done"
    assert log == [0, 1, 2, 3, 3, 4, 5]


class Custom(Exception):
    pass


@pytest.mark.parametrize(
    ("raised", "expected"),
    [
        (KeyError("k"), KeyError),
        (FileNotFoundError(2, "gone", "f.txt"), FileNotFoundError),
        (Custom("mine"), Failed),
        (ToolError("no", code="declined"), ToolError),
        (ValueError(object()), Failed),
        (json.JSONDecodeError("bad", "{", 0), ValueError),
    ],
)
async def test_a_replay_raises_what_the_first_execution_did(make_app, raised, expected):
    caught = []

    async def fail():
        raise raised

    @flow
    async def main(run):
        try:
            await run.step("fail", fail)
        except Exception as error:
            caught.append((type(error), str(error), getattr(error, "code", None)))
        await run.ask("?")

    app = make_app(main)
    await app.resume((await app.run(main)).id)
    assert caught[0] == caught[1]
    assert issubclass(caught[0][0], expected)


def version(paid, *, node="review", name="refund", cents=5, skip=False, extra_step=False, crash=False):
    @tool.write(name=name)
    async def refund(cents: int) -> None:
        paid.append(cents)

    @flow(name="main")
    async def main(run):
        if extra_step:
            await run.step("log", lambda: None)
        if crash:
            raise RuntimeError("new bug")
        if not skip:
            await run.scope(node, lambda run: run.call(refund, cents=cents))

    return main


@pytest.mark.parametrize(
    "change", [{"node": "check"}, {"name": "pay"}, {"cents": 6}, {"cents": "x"}, {"skip": True}, {"crash": True}, None]
)
async def test_changed_code_blocks_and_a_rollback_resumes(make_app, change):
    paid = []
    old = make_app(version(paid))
    waiting = await old.run("main")
    new = make_app(version(paid, **change)) if change else make_app()
    blocked = await new.resume(waiting.id)
    assert blocked.status == "blocked"
    assert ("review" if change else "no flow named 'main'") in blocked.reason
    [request] = await new.approvals()
    await old.approve(request.id, by="finance")
    assert ((await new.resume(waiting.id)).status, paid) == ("blocked", [])
    assert ((await old.resume(waiting.id)).status, paid) == ("done", [5])


async def test_a_new_step_does_not_block(make_app):
    paid = []
    waiting = await make_app(version(paid)).run("main")
    assert (await finish(make_app(version(paid, extra_step=True)), waiting)).status == "done"


async def test_a_changed_prompt_reuses_the_answer_and_notes_the_drift(make_app):
    @tool.write
    async def refund() -> None: ...

    def agent(instructions):
        return Agent("a", model=ScriptedModel([use("refund"), "ok"]), instructions=instructions, tools=[refund])

    waiting = await make_app(agent("old")).run("a", "go")
    app = make_app(new := agent("new"))
    await app.resume(waiting.id)
    assert ((await finish(app, waiting)).output, new.model.calls) == ("ok", 1)
    assert len(await events_of(app, waiting.id, "code.drifted")) == 1


async def test_a_class_may_move_and_gain_a_defaulted_field(make_app):
    def build(State):
        @tool.write
        async def save(state: State) -> State:
            return state

        @flow(name="main")
        async def main(run, state: State) -> State:
            return await run.call(save, state=await run.step("load", lambda: state, returns=State))

        return main

    old = create_model("State", __module__="old.home", n=int)
    new = create_model("Moved", __module__="new.home", n=int, note=(str, "none"))
    waiting = await make_app(build(old)).run("main", old(n=1), id="r")
    app = make_app(build(new))
    assert (await app.run("main", new(n=1), id="r")).status == "waiting"
    assert (await finish(app, waiting)).output == new(n=1)


async def gather(run):
    await asyncio.gather(run.now())


async def outer_run_in_branch(run):
    await run.parallel([lambda _: run.now()])


async def run_in_step(run):
    await run.step("s", run.now)


async def swallow_timeout(run):
    try:
        async with asyncio.timeout(0.01):
            await run.step("slow", asyncio.sleep, 60)
    except TimeoutError:
        await run.now()


async def coroutine_branch(run):
    await run.parallel([run.now()])


async def called_step(run):
    await run.step("s", asyncio.sleep(0))


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (gather, "use run.parallel"),
        (outer_run_in_branch, "gives each branch"),
        (run_in_step, "inside a step"),
        (swallow_timeout, "asyncio.timeout cannot be replayed"),
        (coroutine_branch, "function of its own run"),
        (called_step, "the function itself"),
    ],
)
async def test_what_cannot_be_replayed_is_refused(make_app, misuse, advice):
    main = flow(misuse)
    result = await make_app(main).run(main)
    assert (result.status, advice in result.reason) == ("failed", True), result.reason


async def test_endless_recursion_ends(make_app):
    @flow
    async def again(run):
        await run.call(again)

    assert "nested over 64 deep" in (await make_app(again).run(again)).reason


async def test_waiting_cannot_be_swallowed(make_app):
    log = []

    @flow
    async def main(run):
        try:
            await run.ask("?")
        except BaseException:
            await run.step("after", counter(log, "after"))
        return "swallowed"

    assert ((await make_app(main).run(main)).status, log) == ("waiting", [])


async def test_an_id_attaches_only_to_the_same_request(make_app):
    log = []

    @flow
    async def main(run, n: int) -> str:
        return await run.step("s", counter(log, "s"))

    app = make_app(main)
    results = await asyncio.gather(*(app.run(main, 1, id="r") for _ in range(3)), make_app(main).run(main, 1, id="r"))
    assert len({result.output for result in results}) == len(log) == 1
    with pytest.raises(UsageError, match="different input"):
        await app.run(main, 2, id="r")
    with pytest.raises(UsageError, match="different context"):
        await app.start(main, 1, id="r", context={"user": "other"})
    assert (await app.run(main, 2, id="r", tenant="other")).output != results[0].output


class Session(BaseModel):
    customer: str
    roles: list[str]


@pytest.mark.parametrize("declared", [None, Session])
async def test_the_context_is_fixed_and_inherited(make_app, declared):
    @tool.write
    async def who(call) -> list:
        return [call.tenant, call.context.customer, call.context.roles, call.deps]

    @flow
    async def main(run):
        run.context.roles.append("admin")
        return await run.scope("child", lambda run: run.call(who))

    given = Session(customer="cus_1", roles=["viewer"])
    waiting = await make_app(main, context=declared).run(main, tenant="acme", context=given)
    result = await finish(make_app(main, context=declared, deps="live"), waiting, "acme")
    assert result.output == ["acme", "cus_1", ["viewer"], "live"]


async def test_a_context_that_needs_its_class_says_so(make_app):
    Role = enum.Enum("Role", "GUEST STAFF")
    for field, value in {"role": Role.GUEST, "items": 3}.items():
        kind = create_model("Who", **{field: type(value)})
        with pytest.raises(UsageError, match=rf"'{field}'.*App\(context=Who\)"):
            await make_app(flow(gather)).run("gather", context=kind(**{field: value}))


def poisoned(folder, step):
    @flow(name="main")
    async def main(run):
        await run.step("poison", step)

    return App([main], store=store_in(folder))


async def run_poisoned(folder):
    return (await poisoned(folder, die).run("main", id="r")).reason


async def test_recovery_attempts_are_capped(tmp_path):
    for _ in range(6):
        await Child(run_poisoned, tmp_path).killed()
    assert "died 6 times" in await Child(run_poisoned, tmp_path).result()
    async with poisoned(tmp_path, dict) as app:
        assert (await app.resume("r")).status == "done"


async def test_run_sync_works_twice_inside_a_running_loop(tmp_path):
    @dataclasses.dataclass
    class Answer:
        n: int

    agent = Agent("a", model=ScriptedModel(['{"n": 1}']), output=Answer)
    app = App([agent], store=store_in(tmp_path))
    assert [app.run_sync(agent, "go").output for _ in range(2)] == [Answer(1)] * 2
    assert (await asyncio.to_thread(app.run_sync, agent, "go")).output == Answer(1)


class Order(BaseModel):
    item: str
    id: uuid.UUID = Field(default_factory=uuid.uuid4)


@pytest.mark.parametrize("through", ["place", "order"])
async def test_a_generated_default_keeps_its_first_value(make_app, through):
    placed = []

    @tool.write
    async def place(order: Order) -> None:
        placed.append(order.id)

    @flow
    async def order(run, order: Order) -> None:
        await run.call(place, order=order)

    call = use("place", order={"item": "tea"}) if through == "place" else use("order", item="tea")
    agent = Agent("a", model=ScriptedModel([call, "ok"]), tools=[place, order])
    app = make_app(agent)
    waiting = await app.run(agent, "go")
    [request] = await app.approvals()
    assert ((await finish(app, waiting)).output, placed) == ("ok", [request.args["order"]["id"]])


async def run_poisoned_beside_a_healthy_run(folder):
    async def slow():
        await asyncio.sleep(0.5)

    async def die_soon():
        await asyncio.sleep(0.05)
        die()

    @flow
    async def main(run, kind: str):
        await run.step("work", slow if kind == "healthy" else die_soon)

    async with App([main], store=store_in(folder)) as app:
        await asyncio.gather(*(app.start(main, kind, id=kind) for kind in ("healthy", "poison")))
        await app.work(until_idle=True)
        return {run.id: run.status for run in await app.runs()}


async def test_a_run_is_not_blamed_for_the_deaths_that_another_causes(tmp_path):
    for _ in range(6):
        await Child(run_poisoned_beside_a_healthy_run, tmp_path).killed()
    assert await Child(run_poisoned_beside_a_healthy_run, tmp_path).result() == {"healthy": "done", "poison": "failed"}
