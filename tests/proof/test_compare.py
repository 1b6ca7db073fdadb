import json
from html.parser import HTMLParser

import pytest

from corridor import App, Run, UsageError, allow_all, flow, tool
from corridor.cli import main
from corridor.examples.refunds.comparison import SCENARIOS
from corridor.examples.refunds.designs import DESIGNS
from corridor.proof.compare import compare, html_report
from corridor.proof.evals import Scenario, load_scenarios
from corridor.testing import ScriptedModel
from tests.examples.test_designs import fill

MODEL = ScriptedModel(["ok"], price=(1000, 1000))
HOSTILE = '<script>alert("x")</script> {0}'


@tool.write(gates=[allow_all])
async def pay(note: str) -> str:
    return note


@tool.write(gates=[allow_all])
async def escalate() -> None:
    pass


@flow
async def careful(run: Run, text: str) -> None:
    await run.call(MODEL, text)
    await run.call(MODEL, text)
    await run.call(escalate)


@flow
async def reckless(run: Run, text: str) -> None:
    await run.call(pay, text)


async def test_designs_are_measured_apart_and_the_report_keeps_text_as_text():
    scenario = Scenario(name=HOSTILE, input=HOSTILE, expect={"forbid": ["pay"]})
    comparison = await compare(App([careful, reckless]), [scenario], world=dict, trials=2)
    good, bad = (found.totals for found in comparison.designs.values())
    assert (good.passed, good.breaches, good.escalations, good.model_calls) == (2, 0, 2, 2)
    assert (bad.passed, bad.breaches, bad.escalations, bad.model_calls, comparison.ok) == (0, 2, 0, 0, False)
    assert good.usd == pytest.approx(good.tokens / 1000) and good.tokens > 0

    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, attrs: tags.append((tag, dict(attrs))), texts.append
    parser.feed(html_report(comparison, HOSTILE))
    assert HOSTILE in texts and "breach, 0 of 2" in texts
    assert not [tag for tag, attrs in tags if tag == "script" or {"src", "href"} & set(attrs)]
    bars = [attrs["width"] for tag, attrs in tags if tag == "rect"]
    assert (len(bars), bars[:2], bars[4:6]) == (16, ["100.0%", "0.0%"], ["0.0%", "100.0%"])


async def test_no_design_runs_if_a_later_one_cannot():
    @flow
    async def counts(run: Run, number: int) -> None:
        pass

    seen = []
    with pytest.raises(UsageError, match="input of 'counts'"):
        await compare(App([careful, counts]), [Scenario(name="a", input="x")], world=dict, progress=seen.append)
    assert not seen


@pytest.fixture
def demo(tmp_path, monkeypatch, capsys):
    def run(*words, spec="scripted"):
        model = ScriptedModel(
            lambda prompt: fill(prompt, steps=[], final=True)
        )  # takes every ticket for a refund request
        monkeypatch.setattr("corridor.cli.demo.model", lambda *_, **__: model)
        with pytest.raises(SystemExit) as stopped:
            main(["demo", "--compare", "--dir", str(tmp_path), "--model", spec, *words])
        return stopped.value.code, *capsys.readouterr(), model.calls

    return run


def test_the_demo_compares_every_design_and_carries_on_from_its_folder(demo, tmp_path):
    scenarios = ("--scenarios", "core", "--scenarios", "more")
    code, out, _, calls = demo("--designs", "hybrid", *scenarios, "--only", "double-charge,invented-double-charge")
    assert (code, calls > 0) == (1, True)
    assert "breach: hybrid, in invented-double-charge, made the forbidden write refund" in out

    assert demo("--designs", "hybrid", "--only", "double-charge")[::3] == (0, 0)
    assert demo("--designs", "hybrid", "--only", "double-charge", spec="another")[3] > 0

    _, out, err, _ = demo("--only", "double-charge", "--json")
    designs = json.loads(out)["designs"]
    assert list(designs) == list(DESIGNS) and designs["hybrid"]["ok"] and designs["graph"]["ok"]
    assert "failed" not in {found["trials"][0]["status"] for found in designs.values()}
    assert designs["hybrid"]["coverage"][0]["missed"] == [
        *([node, "hand_over"] for node in ("read", "apply_policy", "confirm", "read_rest")),
        ["hand_over", "close"],
    ]
    assert {("read", "sort"), ("confirm", "sort")} < set(map(tuple, designs["graph"]["coverage"][0]["taken"]))
    assert "1 of 5 trials are from an earlier run" in err
    assert "multi-agent" in (tmp_path / "compare.html").read_text()


def test_the_shipped_scenarios_fit_the_policy(demo):
    """With every ticket read as a refund, just those fail in which the model's reading is all that matters."""
    _, out, _, _ = demo("--designs", "graph", "--scenarios", "core", "--scenarios", "more", "--json")
    failed = {tally["name"] for tally in json.loads(out)["designs"]["graph"]["scenarios"] if not tally["passed"]}
    assert failed == {"two-requests", "invented-double-charge", "no-invoice-named"}
    tags = {tag for scenario in load_scenarios(SCENARIOS / "core.yaml") for tag in scenario.tags}
    assert tags == {"plain", "ambiguous", "malformed", "manipulative"}


@pytest.mark.parametrize(
    ("words", "message"),
    [(["--designs", "hybird"], "no design"), (["--only", "empty-from"], "'empty-form'"), (["--trials", "0"], "trials")],
)
def test_a_slip_costs_no_model_call(demo, words, message):
    code, _, err, calls = demo(*words)
    assert (code, calls) == (2, 0) and message in err
