import asyncio
import operator
import re
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel

from corridor import Agent, App, UsageError, allow, allow_all, ask, deny, tool
from corridor.shapes.graph import Graph
from corridor.shapes.machine import END, START, Route, Stage, StateMachine, goto
from corridor.testing import ScriptedModel
from corridor.views.timeline import Timeline
from tests.support import Ledger, events_of, finish, kill_everywhere, store_in


class Work(BaseModel):
    needs: int = 1
    cents: int = 0
    choice: str = ""
    log: Annotated[list[str], operator.add] = []


def draft(work):
    return {"log": ["draft"]}


def check(work):
    return goto("publish" if work.log.count("draft") >= work.needs else "draft", log=["check"])


def publish(work):
    return {"log": ["publish"]}


LOOP = {START: "draft", "draft": "check", "check": ["draft", "publish"], "publish": END}


def machine(draft=draft, check=check, publish=publish, transitions=LOOP):
    return StateMachine("m", Work, [draft, check, publish], transitions)


async def test_it_loops_back_and_notes_every_transition(make_app):
    app = make_app(machine(publish=Stage(publish, after=["check"])))
    result = await app.run("m", {"needs": 2})
    assert result.output.log == ["draft", "check", "draft", "check", "publish"]
    notes = [event.data["value"] for event in await events_of(app, result.id, "note.done")]
    assert [(note["source"], note["target"]) for note in notes] == list(
        zip(result.output.log, [*result.output.log[1:], END], strict=True)
    )


async def test_a_loop_back_is_bounded(make_app):
    result = await make_app(machine(draft=Stage(draft, visits=3))).run("m", {"needs": 9})
    assert (result.status, result.reason) == ("gave_up", "the stage 'draft' has had its 3 visits")
    assert result.report.partial["log"] == ["draft", "check"] * 3


@pytest.mark.parametrize(
    ("stage", "returned", "words"),
    [
        ("draft", goto("publish"), "illegal transition from 'draft' to 'publish': it may go only to ['check']"),
        ("check", goto(END), "illegal transition from 'check' to '(end)'"),
        ("check", goto("nowhere"), "illegal transition from 'check' to 'nowhere'"),
        ("check", None, "must choose one of ['draft', 'publish']"),
    ],
)
async def test_an_illegal_transition_fails_the_run_which_resumes_once_mended(make_app, stage, returned, words):
    result = await make_app(machine(**{stage: Stage(lambda _: returned, name=stage)})).run("m", {})
    assert result.status == "failed"
    assert words in result.reason
    assert (await make_app(machine()).resume(result.id)).output.log == ["draft", "check", "publish"]


async def test_a_model_chooses_among_the_declared_transitions(make_app):
    judge = Agent("check", model=ScriptedModel(["skip", "publish"]), output=Literal["draft", "publish"])
    transitions = LOOP | {"check": Route("choice", ["draft", "publish"])}
    result = await make_app(machine(check=Stage(judge, into="choice"), transitions=transitions)).run("m", {})
    assert result.output.log == ["draft", "publish"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"transitions": LOOP | {"draft": ["check", "publish"]}}, "(start) → draft → publish"),
        ({"draft": Stage(draft, on_error="publish")}, "(start) → draft → publish"),
        ({"check": Stage(check, on_error="publish")}, "(start) → draft → check → publish"),
        ({"transitions": LOOP | {"draft": Route("choice", ["check"], fallback="publish")}}, "draft → publish"),
        ({"publish": Stage(publish, after=["chekc"])}, "'chekc', which is not another stage"),
        ({"publish": Stage(publish, after="check")}, "must be a list"),
        ({"publish": Stage(publish, gates=allow)}, "must be a list"),
        ({"check": Stage(check, into="choice")}, "cannot return goto()"),
        ({"transitions": LOOP | {START: ["draft", "check"]}}, "one stage at a time"),
        ({"transitions": LOOP | {"check": ["draft"]}}, "'publish' is unreachable"),
    ],
)
def test_a_machine_that_could_skip_a_gate_or_cannot_work_is_refused(changes, words):
    with pytest.raises(UsageError, match=re.escape(words)):
        machine(**{"publish": Stage(publish, after=["check"])} | changes)


@pytest.mark.parametrize(
    ("gate", "status", "reason"),
    [
        (lambda _: deny("no"), "gave_up", "the stage 'publish' was not entered"),
        (lambda _: 1 / 0, "failed", "raised an error: ZeroDivisionError"),
        (lambda _: True, "failed", "returned True"),
    ],
)
async def test_anything_but_a_clear_verdict_keeps_a_stage_shut_and_beats_an_ask(make_app, gate, status, reason):
    app = make_app(machine(publish=Stage(publish, gates=[lambda _: ask("sure?"), gate], retries=2)))
    result = await app.run("m", {})
    assert result.status == status
    assert reason in result.reason
    assert await app.approvals() == []


@pytest.mark.parametrize(("edit", "status"), [(60, "done"), (500, "gave_up")])
async def test_a_gate_runs_again_on_a_reviewers_edit(make_app, edit, status):
    def limit(call, work):
        return deny("too much") if work.cents > 100 else ask(f"check it for {call.tenant}")

    app = make_app(machine(publish=Stage(publish, gates=[limit])))
    waiting = await app.run("m", {"cents": 80})
    [request] = await app.approvals()
    assert request.reason == "check it for default"
    await app.approve(request.id, by="finance", args={"cents": edit})
    result = await app.resume(waiting.id)
    assert result.status == status
    assert status == "gave_up" or result.output.cents == edit


async def publishing(folder):
    ledger = Ledger(folder)

    @tool.write(gates=[allow_all], name="publish", reconcile=lambda: "sent" if ledger.lines else None)
    async def send(log: list[str]) -> str:
        ledger.add(*log)
        return "sent"

    stage = Stage(send, into="choice", after=["check"], gates=[lambda _: ask("sure?")])
    async with App([machine(publish=stage)], store_in(folder)) as app:
        return (await finish(app, await app.run("m", {"needs": 2}, id="r"))).output


async def test_a_machine_survives_a_kill_at_every_boundary(tmp_path):
    async for folder in kill_everywhere(publishing, tmp_path):
        assert (await publishing(folder)).choice == "sent"
        assert Ledger(folder).lines == ["draft check draft check"]


@pytest.mark.parametrize("guard", [{"gates": [lambda _: deny("no")]}, {"after": ["draft"]}])
def test_a_graph_refuses_a_stage_whose_guard_it_would_skip(guard):
    with pytest.raises(UsageError, match="use a StateMachine"):
        Graph("g", Work, [draft, Stage(publish, **guard)])


async def test_a_gate_that_never_answers_fails_the_run(make_app, monkeypatch):
    async def silent(work):
        await asyncio.Event().wait()

    monkeypatch.setattr("corridor.tools.policy.GATE_TIMEOUT", 0.01)
    result = await make_app(machine(publish=Stage(publish, gates=[silent]))).run("m", {})
    assert (result.status, "silent did not answer within 0.01 seconds" in result.reason) == ("failed", True)


async def test_a_fork_is_no_way_round_a_gate(make_app):
    app = make_app(machine(publish=Stage(publish, gates=[lambda work: deny("too much") if work.cents else allow()])))
    past = await Timeline.of(app, (await app.run("m", {})).id)
    more = {"check": goto("publish", cents=900)}
    with pytest.raises(UsageError, match="judged the state before this change"):
        await past.fork("(gate)", changes=more)
    denied = await past.fork(changes=more)
    assert denied.reason == "the stage 'publish' was not entered: too much"
    with pytest.raises(UsageError, match="is a fact"):
        await (await Timeline.of(app, denied.id)).fork(changes={"(gate)": allow()})


async def test_an_approval_does_not_answer_a_gate_that_began_to_ask_later(make_app):
    flagged = []
    gates = [lambda work: ask("routine"), lambda work: ask("flagged for fraud") if flagged else allow()]
    guarded = StateMachine("m", Work, [Stage(publish, gates=gates)], {START: "publish", "publish": END})
    app = make_app(guarded)
    waiting = await app.run(guarded, Work())
    [first] = await app.approvals()
    flagged.append(True)
    await app.approve(first.id, by="finance")
    assert (await app.resume(waiting.id)).status == "waiting"
    [second] = await app.approvals()
    assert second.reason == "routine; flagged for fraud"
    await app.approve(second.id, by="finance")
    assert (await app.resume(waiting.id)).output.log == ["publish"]


async def test_a_gate_with_keyword_options_still_takes_the_state_alone(make_app):
    def small(work, **options):
        return allow() if work.cents < 10 else deny("too much")

    guarded = StateMachine("m", Work, [Stage(publish, gates=[small])], {START: "publish", "publish": END})
    assert (await make_app(guarded).run(guarded, Work())).status == "done"
