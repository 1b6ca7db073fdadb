"""Messages to one entity: in order, none lost, and none stuck."""

import asyncio
import time

import pytest

from corridor import App, Budget, GaveUp, ModelError, Run, StoreError, flow, tool
from corridor.memory import Archive
from corridor.memory.tables import entities
from corridor.testing import use
from tests.memory.chats import ANA, BO, approve_all, chat_with, obey, said
from tests.memory.kills import kill_in_every_state
from tests.support import Child, Ledger, die, events_of, store_in, until


async def test_messages_that_arrive_at_once_are_answered_in_order(open_app):
    chat = chat_with()
    app = open_app(chat)
    await asyncio.gather(*(app.run(chat, f"m{n}", context=ANA, id=f"r{n}") for n in range(6)))
    await app.work(until_idle=True)
    accepted = [f"m{run.id[1:]}" for run in reversed(await app.runs())]
    assert await said(Archive(app)) == accepted
    for position, message in enumerate(accepted):
        assert (await app.result(f"r{message[1:]}")).output == "heard " + ", ".join(accepted[: position + 1])


async def test_a_queued_message_is_unloaded_and_holds_up_no_other_entity(open_app):
    chat = chat_with()
    app = open_app(chat)
    await app.run(chat, "pay 5", context=ANA, id="first")
    second = await app.run(chat, "and?", context=ANA)
    assert second.status == "waiting"
    assert second.reason == "waiting for its turn in the conversation 'chat', behind the run 'first'"
    assert not app.runtime.dispatcher._jobs
    assert (await app.run(chat, "hi", context=BO)).output == "heard hi"
    assert (await app.run(chat, "hi", context=ANA, tenant="other")).output == "heard hi"
    assert (await app.resume(second.id)).status == "waiting"

    await approve_all(app)
    await open_app(chat).work(until_idle=True)
    assert (await app.result(second.id)).output == "heard pay 5, and?"


async def test_a_run_that_has_reached_its_turn_no_longer_says_that_it_queues(make_app):
    chat = chat_with()

    @flow
    async def outer(run: Run) -> str:
        return await run.call(chat, "pay 7")

    app = make_app(outer)
    await app.run(chat, "pay 5", context=ANA, id="first")
    assert "behind the run 'first'" in (await app.run(outer, context=ANA, id="second")).reason
    await app.cancel("first")
    [awaited] = (await app.resume("second")).report.remaining
    assert awaited.startswith("approval of pay(cents=7)")


async def test_a_turn_that_calls_its_own_conversation_fails_and_frees_the_line(make_app):
    @flow
    async def again(run: Run, message: str) -> str:
        return await run.call(chat, message)

    chat = chat_with(lambda prompt: use("again", input="hi") if prompt.messages[-1].text == "loop" else "fine", [again])
    app = make_app(chat)
    result = await app.run(chat, "loop", context=ANA)
    assert (result.status, "within one of its own turns" in result.reason) == ("failed", True)
    assert (await app.run(chat, "hi", context=ANA)).output == "fine"


@pytest.mark.parametrize("cancelled", ["first", "second"])
async def test_a_cancelled_run_holds_nobody_up_even_if_cancelled_without_the_code(open_app, cancelled):
    chat = chat_with()
    app = open_app(chat)
    for id, message in [("first", "pay 5"), ("second", "two"), ("third", "three")]:
        assert (await app.run(chat, message, context=ANA, id=id)).status == "waiting"
    await open_app().cancel(cancelled)
    await approve_all(app)
    await app.work(until_idle=True)
    assert (await app.result("third")).status == "done"
    assert await said(Archive(app)) == (["pay 5", "two", "three"] if cancelled == "first" else ["pay 5", "three"])


async def test_the_turn_after_a_failed_one_is_told_what_was_paid_and_a_retry_waits_its_turn(open_app):
    broken, prompts = [True], []

    def script(prompt):
        return ModelError("down") if prompt.messages[-1].text == "paid 5" and broken else obey(prompt)

    chat = chat_with(script, prompts=prompts)
    app = open_app(chat)
    await app.run(chat, "pay 5", context=ANA, id="first")
    await app.run(chat, "well?", context=ANA, id="second")
    await approve_all(app)
    await app.work(until_idle=True)
    assert (await app.result("first")).status == "failed"
    assert "done: pay(cents=5)" in (await app.result("second")).output

    broken.clear()
    await app.run(chat, "pay 7", context=ANA, id="third")
    assert "behind the run 'third'" in (await app.resume("first")).reason
    await approve_all(app)
    await app.work(until_idle=True)
    assert (await app.result("first")).output == "paid 5"
    assert await said(Archive(app)) == ["well?", "pay 7", "pay 5"]
    assert len(await events_of(app, "first", "write.intent")) == 1


async def test_a_turn_that_gives_up_lets_the_next_go(make_app):
    chat = chat_with(agent={"budget": Budget(steps=1)})
    app = make_app(chat)
    await app.run(chat, "pay 5", context=ANA, id="first")
    await app.run(chat, "two", context=ANA, id="second")
    await approve_all(app)
    await app.work(until_idle=True)
    assert [(await app.result(id)).status for id in ("first", "second")] == ["gave_up", "done"]


async def test_a_turn_cut_off_inside_a_run_that_goes_on_lets_the_next_go(open_app):
    hung = asyncio.Event()

    @tool.read
    async def hang() -> str:
        hung.set()
        await asyncio.Event().wait()

    chat = chat_with(lambda prompt: use("hang") if prompt.messages[-1].text == "slow" else "fine", [hang])

    @flow
    async def outer(run: Run) -> None:
        async with run.branches() as group:
            group.spawn({"turn": lambda run: run.call(chat, "slow"), "quick": lambda run: run.step("wait", hung.wait)})
            await group.next()
        await run.ask("anything else?")

    app = open_app(outer)
    assert (await app.run(outer, context=ANA)).status == "waiting"
    assert (await app.run(chat, "next", context=ANA)).output == "fine"


async def test_branches_of_one_run_take_turns_and_a_caught_failure_frees_the_line(open_app):
    chat = chat_with(lambda prompt: GaveUp("no") if prompt.messages[-1].text == "bad" else obey(prompt))

    @flow
    async def outer(run: Run) -> list[str]:
        with pytest.raises(GaveUp):
            await run.call(chat, "bad")
        return await run.parallel([lambda run: run.call(chat, "a"), lambda run: run.call(chat, "b")])

    app = open_app(outer)
    await app.run(outer, context=ANA, id="outer")
    await app.work(until_idle=True)
    assert sorted(answer[-4:] for answer in (await app.result("outer")).output)[-1] in ("a, b", "b, a")
    assert sorted(await said(Archive(app))) == ["a", "b", "bad"]


async def test_a_store_fault_while_lining_up_is_not_the_runs_result(make_app, monkeypatch):
    chat = chat_with()
    app = make_app(chat)
    await app.run(chat, "pay 5", context=ANA, id="r")
    await approve_all(app)

    async def fault(*args):
        raise StoreError("the disk is full")

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(entities, "take", fault)
        await app.resume("r")
    assert (await app.resume("r")).output == "paid 5"


async def die_before_lining_up(url):
    async def fatal(*args):
        die()

    entities.line_up = fatal
    chat = chat_with()
    await App([chat], url).run(chat, "one", context=ANA)


async def test_a_message_accepted_just_before_a_crash_still_goes_first(open_app, store_url):
    await Child(die_before_lining_up, store_url).killed()
    chat = chat_with()
    app = open_app(chat)
    assert (await app.run(chat, "hi", context=BO)).status == "done"
    assert (await app.run(chat, "two", context=ANA, id="second")).status == "waiting"
    await app.work(until_idle=True)
    assert (await app.result("second")).output == "heard one, two"


async def send_several(url, who):
    chat = chat_with(lambda prompt: str(len(prompt.messages) // 2))
    async with App([chat], url) as app:
        for n in range(5):
            await app.start(chat, f"{who}{n}", context=ANA, id=f"{who}{n}")
        await app.work(until_idle=True)


async def test_processes_share_one_line(open_app, store_url):
    for child in [Child(send_several, store_url, who) for who in "abc"]:
        await child.result()
    app = open_app(chat_with(lambda prompt: str(len(prompt.messages) // 2)))
    await app.work(until_idle=True)
    order = await said(Archive(app))
    # Each answer counts the turns before it, so two that overlapped would give the same number.
    assert [(await app.result(id)).output for id in order] == [str(n) for n in range(15)]
    for who in "abc":
        assert [id for id in order if id[0] == who] == [f"{who}{n}" for n in range(5)]


async def two_messages(folder):
    ledger = Ledger(folder)

    @tool.write(reconcile=lambda cents: "paid" if ledger.lines else None)
    async def pay(cents: int) -> str:
        ledger.add(cents)
        return "paid"

    def script(prompt):
        if prompt.messages[-1].text == "one":
            return use("pay", cents=5)
        return f"after {[m.text for m in prompt.messages if m.text in ('one', 'two', 'paid')]}"

    chat = chat_with(script, [pay])
    async with App([chat], store_in(folder)) as app:
        await app.run(chat, "one", context=ANA, id="one")
        await app.run(chat, "two", context=ANA, id="two")
        await approve_all(app)
        await app.work(until_idle=True)
    # After a kill, "not found" is believed only once the write's timeout has passed.
    async with App([chat], store_in(folder), clock=lambda: time.time() + 3600) as app:
        await app.work(until_idle=True)
        return (await app.result("two")).output, await said(Archive(app)), ledger.lines


async def test_a_kill_at_any_boundary_loses_and_repeats_nothing(tmp_path):
    async for folder in kill_in_every_state(two_messages, tmp_path):
        assert await two_messages(folder) == ("after ['one', 'paid', 'two']", ["one", "two"], ["5"])


async def test_a_worker_is_woken_when_the_turn_ahead_ends_elsewhere(open_app):
    chat = chat_with()
    app = open_app(chat)
    await app.run(chat, "pay 5", context=ANA, id="first")
    await app.run(chat, "two", context=ANA, id="second")
    worker = asyncio.create_task(open_app(chat).work())
    await app.cancel("first")

    async def answered():
        return (await app.result("second")).status == "done"

    await until(answered)
    worker.cancel()
    await asyncio.wait([worker])
