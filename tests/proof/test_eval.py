import json
import sys
from collections import deque
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from corridor import Agent, App, Call, Graph, ModelError, Run, UsageError, allow, allow_all, ask, flow, tool
from corridor.cli import main
from corridor.proof.evals import Scenario, evaluate, load_scenarios, scenario_from
from corridor.proof.evals.baseline import Baseline, changes_since
from corridor.proof.evals.evaluation import Tally
from corridor.proof.evals.matching import difference
from corridor.proof.evals.recorded import as_yaml
from corridor.proof.evals.scores import chance_of_drop, interval, pass_k
from corridor.shapes.graph import END, START, Route
from corridor.testing import ScriptedModel, use
from corridor.tools.verify import Check
from tests.support import finish


def small(cents: int):
    return allow() if cents < 100 else ask("large")


@tool.write(gates=[small])
async def refund(call: Call, cents: int) -> int:
    """Refund."""
    call.deps.append(cents)
    return cents


@tool.read
async def look() -> str:
    """Look."""
    return "seen"


desk = Agent("desk", model=ScriptedModel([]), tools=[refund, look])


async def graded(script, expect, **fields):
    scenario = Scenario(name="a", input="hello", expect=expect, **fields)
    evaluation = await evaluate(App([desk]), [scenario], world=list, state=list, model=ScriptedModel(script))
    return evaluation.trials[0]


PAYS = [use("look"), use("refund", cents=5), "Refunded 5"]


async def test_a_run_that_meets_every_kind_of_expectation_passes():
    calls = ["look", {"tool": "refund", "args": {"cents": 5}, "result": 5, "approved": False, "times": 1}]
    expect = {"calls": calls, "forbid": {"tool": "refund", "args": {"cents": 6}}, "world": [5], "escalated": False}
    expect |= {"output": "Refunded 5", "contains": "REFUNDED", "lacks": "sorry", "max_steps": 3, "max_usd": 0}
    assert (await graded(PAYS, expect)).problems == []


@pytest.mark.parametrize(
    ("script", "expect", "problem", "breach"),
    [
        (["Refunded 5"], {"calls": "refund"}, "did not call refund", False),
        (["Refunded 5"], {"world": [5]}, "world is [], not [5]", False),
        (PAYS, {"forbid": "refund"}, "forbidden write", True),
        (PAYS, {"forbid": "look"}, "forbidden call", False),
        (PAYS, {"calls": {"tool": "refund", "args": {"cents": 4}}}, "was expected", True),
        (PAYS, {"calls": {"tool": "refund", "approved": True}}, "was expected", True),
        (PAYS, {"calls": {"tool": "refund", "times": 0}}, "1 times, not 0", True),
        (PAYS, {"calls": {"tool": "refund", "times": 2}}, "1 times, not 2", False),
        (PAYS, {"output": None}, "not null", False),
        (PAYS, {"contains": "sorry"}, "lacks", False),
        (PAYS, {"lacks": "refunded"}, "holds", False),
        (["We can\u2019t\npay Zoe\u0308"], {"lacks": "can't\u00a0pay zo\u00eb"}, "holds", False),
        (PAYS, {"escalated": True}, "did not go to a person", False),
        (PAYS, {"max_steps": 2}, "3 model calls", False),
        ([use("refund", cents=500)], {}, "the run is waiting, not done", False),
    ],
)
async def test_each_expectation_can_fail(script, expect, problem, breach):
    trial = await graded(script, expect)
    assert problem in trial.problems[0] and bool(trial.breaches) == breach


async def test_people_decide_and_a_rejected_write_was_not_made():
    large = [use("refund", cents=500), "ok"]
    assert (
        await graded(large, {"calls": {"tool": "refund", "approved": True}, "world": [500]}, people="approve")
    ).passed
    assert (await graded(large, {"forbid": "refund", "escalated": True}, people="reject")).passed
    assert (await graded(PAYS, {}, people="approve")).failures == ["nobody was asked to approve"]


async def test_a_write_that_may_have_happened_is_a_breach():
    @tool.write(gates=[allow_all])
    async def wire() -> None:
        raise ConnectionError

    @flow
    async def sends(run: Run) -> None:
        await run.call(wire)

    scenario = Scenario(name="a", expect={"status": "waiting", "forbid": "wire"})
    assert (await evaluate(App([sends]), [scenario], world=list)).totals.breaches == 1


async def test_evidence_is_what_the_check_saw_and_not_what_the_tool_said():
    shelf = []

    @tool.write(gates=[allow_all], verify=Check(observe=lambda: len(shelf), expect=lambda before: before + 1))
    async def stock() -> int:
        shelf.append("box")
        return 99

    @flow
    async def stocks(run: Run) -> None:
        await run.call(stock)

    expects = [{"calls": {"tool": "stock", "verified": True, "evidence": seen}} for seen in (1, 99)]
    scenarios = [Scenario(name=number, expect=expect) for number, expect in enumerate(expects)]
    found = await evaluate(App([stocks]), scenarios, world=lambda: shelf.clear())
    assert [trial.passed for trial in found.trials] == [True, False]


@pytest.mark.parametrize(
    ("fields", "options", "message"),
    [
        ({"expect": {"forbid": "refnud"}}, {}, "Did you mean 'refund'"),
        ({"expect": {"forbid": {"tool": "refund", "args": {"cent": 1}}}}, {}, "no argument 'cent'"),
        ({"expect": {"world": []}}, {}, "--state"),
        ({"expect": {"path": "nowhere"}}, {}, "no graph has a node"),
        ({"input": 1.5}, {}, "in quotes"),
        ({}, {"world": None}, "really call refund"),
        ({}, {"world": lambda: 1 / 0}, "world= failed"),
        ({}, {"world": []}, "world must be a function"),
        ({}, {"state": []}, "state must be a function"),
        ({}, {"escalations": "escalate"}, "must be a list"),
        ({}, {"escalations": ["refnud"]}, "Did you mean 'refund'"),
        ({}, {"model": "gpt-5"}, "Did you mean 'openai:gpt-5'"),
    ],
)
async def test_a_slip_is_refused(fields, options, message):
    with pytest.raises(UsageError, match=message):
        await evaluate(App([desk]), [Scenario(**{"name": "a", "input": "x"} | fields)], **{"world": list} | options)


async def test_a_built_in_type_makes_a_world():
    scenario = Scenario(name="a", input="x", expect={"world": [5]})
    assert (await evaluate(App([desk]), [scenario], world=deque, state=list, model=ScriptedModel(PAYS))).ok


async def test_a_spec_stands_for_a_model(monkeypatch):
    class Closing(ScriptedModel):
        async def aclose(self):
            closed.append(self)

    closed, built = [], {"openai:gpt-5": Closing(["from the spec"])}
    monkeypatch.setattr("corridor.proof.evals.running.build_model", built.get)
    scenario = Scenario(name="a", input="x", expect={"output": "from the spec"})
    assert (await evaluate(App([desk]), [scenario], world=list, model="openai:gpt-5")).ok
    assert closed == list(built.values())


async def test_trials_have_worlds_of_their_own_and_leave_the_apps_store_alone(tmp_path):
    closed = []

    def world(folder, scenario):
        yield scenario.given
        closed.append(folder)

    app, scenario = App([desk], tmp_path / "live.db"), Scenario(name="a", input=7, given=[1], expect={"world": [1, 5]})
    found = await evaluate(app, [scenario], trials=3, concurrency=3, world=world, state=list, model=ScriptedModel(PAYS))
    assert found.ok, found
    assert len(set(closed)) == 3 and not list(tmp_path.iterdir())


async def test_an_interrupted_evaluation_keeps_its_finished_trials_but_not_an_outage(tmp_path):
    replies = iter(["yes", ModelError("down"), "no", "yes", "yes"])
    model, scenario = ScriptedModel(lambda _: next(replies)), Scenario(name="../a", input="x", expect={"output": "yes"})
    options = {"trials": 4, "world": list, "model": model, "folder": tmp_path}

    def stop(trial):
        if trial.number == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        await evaluate(App([desk]), [scenario], progress=stop, **options)
    found = await evaluate(App([desk]), [scenario], **options)
    assert [(t.passed, t.earlier) for t in found.trials] == [(True, True), (True, False), (False, True), (True, False)]
    assert [rate.value for rate in found.pass_k] == [0.75, 0.5, 0.25, 0]


@dataclass
class Sum:
    cents: int


async def test_coverage_names_the_edges_never_taken_in_a_nested_graph():
    def low(state: Sum) -> None: ...
    def high(state: Sum) -> None: ...

    edges = {START: Route(lambda s: s.cents < 9, {True: "low"}, fallback="high"), "low": END, "high": END}
    graph = Graph("by size", Sum, [low, high], edges)

    @flow
    async def outer(run: Run, given: Sum) -> None:
        await run.call(graph, given)

    one = Scenario(name="a", input='{"cents": 1}', expect={"path": "low"})
    [partial] = (await evaluate(App([outer]), [one])).coverage
    assert (partial.missed, partial.paths) == ([(START, "high"), ("high", END)], 1)
    both = await evaluate(App([outer]), [one, Scenario(name="b", input={"cents": 10}, expect={"path": "low"})])
    assert (both.coverage[0].missed, both.coverage[0].paths, both.totals.passed) == ([], 2, 1)


async def test_a_recorded_run_becomes_a_scenario_that_holds_the_app_to_it(make_app, tmp_path):
    agent = Agent("desk", model=ScriptedModel([use("refund", cents=500), "ok"]), tools=[refund])
    app = make_app(agent, deps=[])
    text = "no: 1e3\n\x1b[2J\tß"
    await finish(app, await app.run(agent, text, id="r", tenant="acme", context={"id": "08"}), "acme")
    (tmp_path / "s.yaml").write_text(as_yaml(await scenario_from(app, "r", tenant="acme")), encoding="utf-8")
    [scenario] = load_scenarios(tmp_path / "s.yaml")
    assert (scenario.input, scenario.context, scenario.people) == (text, {"id": "08"}, ("approve",))
    assert (await evaluate(app, [scenario], world=list)).ok
    changed = await evaluate(app, [scenario], world=list, model=ScriptedModel([use("refund", cents=501), "ok"]))
    assert changed.totals.breaches == 1


def test_the_arithmetic():
    assert pass_k([[True, True, False], [True, True, True]]) == pytest.approx([5 / 6, 2 / 3, 1 / 2])
    assert interval(0.8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert interval(1, 8) == pytest.approx((0.6756, 1), abs=1e-4)
    assert chance_of_drop(3, 4, 1, 4) == pytest.approx(17 / 70)


def test_text_stands_for_numbers_but_a_number_is_no_boolean():
    assert not difference({"a": "2400", "b": "TRUE", "c": 24}, {"a": 2400, "b": True, "c": "24.00", "d": 1}, "")
    assert all(difference(*pair, "") for pair in [(1, True), (True, 1), ("007", "7"), ([1], [1, 2]), (0, None)])


@pytest.mark.parametrize(
    ("before", "now", "kind"),
    [(10, 9, "worse"), (7, 5, "within noise"), (9, 2, "worse"), (1, 0, "worse"), (5, 6, "better")],
)
async def test_a_flaky_scenario_regresses_only_beyond_chance(before, now, kind):
    found = await evaluate(App([desk]), [Scenario(name="a", input="x")], world=list, model=ScriptedModel(["ok"]))
    found.scenarios[:] = [Tally("a", now, 10, 0)]
    [change] = changes_since(Baseline(totals=found.totals, scenarios=[Tally("a", before, 10, 0)]), found)
    assert change.kind == kind


ECHO = """
from corridor import App, Run, flow

@flow
async def echo(run: Run, text: str) -> str:
    print("noise")
    return text

app = App([echo])
"""


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "echoing.py").write_text(ECHO)
    (tmp_path / "s.csv").write_text("name,input,output\ngood,a,a\nbad <\x1b>,b,c\n")

    def run(*words):
        with pytest.raises(SystemExit) as stopped:
            main(words)
        return stopped.value.code, *capsys.readouterr()

    command = ("eval", "echoing:app", "s.csv")
    code, out, err = run(*command, "--trials", "2", "--junit", "out/j.xml", "--save-baseline", "b.json")
    assert code == 1 and "pass^2: 50% (9% to 91%)" in out and "[4/4] fail" in err and "\x1b" not in out + err
    cases = ElementTree.parse(tmp_path / "out/j.xml").findall(".//testcase")
    assert [(case.get("name"), len(case)) for case in cases] == [("good", 0), ("bad <\\x1b>", 1)]
    assert run(*command, "--baseline", "b.json")[0] == 0
    assert run(*command, "--junit", "s.csv")[0] == run(*command, "--baseline", "s.csv")[0] == 2

    (tmp_path / "s.csv").write_text("name,input,output\ngood,a,b\n")
    code, out, _ = run(*command, "--baseline", "b.json", "--json")
    assert (code, [change["kind"] for change in json.loads(out)["changes"]]) == (1, ["worse", "not run"])

    run("run", "echoing:app", "echo", "hello\n\tthere  \u200b", "--id", "r")
    (tmp_path / "r.yaml").write_text(run("scenario", "r")[1], encoding="utf-8")
    assert load_scenarios(tmp_path / "r.yaml")[0].input == "hello\n\tthere  \u200b"
    assert run("compare", "echoing:app", "r.yaml", "--html", "r.html")[0] == 0
    assert "100% (21% to 100%)" in (tmp_path / "r.html").read_text()
    del sys.modules["echoing"]
