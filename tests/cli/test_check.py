import pytest

PRELUDE = """\
from pydantic import BaseModel
from corridor import *
from corridor import Graph, Handoff, Sequential, StateMachine, Swarm
from corridor.shapes.machine import END, START, Route, Stage
from corridor.testing import ScriptedModel
class State(BaseModel):
    n: int = 0
def a(state): ...
def b(state): ...
one, two = (Agent(name, model=ScriptedModel([]), input=State) for name in ("one", "two"))
"""


def test_warnings_fail_only_with_strict(cli, folder):
    ran = cli("check", "shop:app")
    assert (ran.code, cli("check", "shop:app", "--strict").code) == (0, 1)
    assert all(text in ran.out for text in ("shop.py:27: warning no-recovery", "by a model  clerk -> send", "Not seen"))
    assert cli("check", "shop:app", "--json").json["findings"][0]["line"] == 27
    assert not (folder / "corridor.db").exists()


@pytest.mark.parametrize(
    ("built", "code"),
    [
        ("Swarm('s', [one, two])", "no-fallback"),
        ("Handoff('s', [one], router=two)", "no-fallback"),
        ("Graph('s', State, [a, b], {START: 'a', 'a': 'b', 'b': 'a'})", "no-exit"),
        ("Sequential('s', [one, two])", "type-mismatch"),
        ("StateMachine('s', State, [a, Stage(b, after=['a'])], {START: 'b', 'b': 'a', 'a': END})", "missing-call"),
        ("tool.write(gates=[])(a)", "refused"),
    ],
)
def test_what_a_shape_refuses_is_a_finding_too(cli, folder, built, code):
    (folder / "faulty.py").write_text(f"{PRELUDE}built = {built}\napp = App([built])")
    ran = cli("check", "faulty:app", "--json")
    [found] = ran.json["findings"]
    assert (ran.code, found["code"], found["file"], found["line"]) == (1, code, str(folder / "faulty.py"), 11)
    assert all((found["path"], found["fix"], f"faulty.py:11: error {code}" in cli("check", "faulty:app").out))


def test_a_module_that_is_just_broken_is_no_finding(cli, folder):
    (folder / "broken.py").write_text("from corridor import App\napp = App([], store='mysql://db')")
    assert cli("check", "broken:app").code == cli("check").code == 2


def test_store_lists_the_runs_that_a_deploy_would_block(cli, folder):
    cli("run", "shop:app", "pay", 5, "--id", "r")
    assert "1 would resume" in cli("check", "shop:app", "--store", "corridor.db").out
    (folder / "shop.py").write_text((folder / "shop.py").read_text().replace("gates=[policy]", "version='2'"))
    ran = cli("check", "shop:app", "--store", "corridor.db")
    assert (ran.code, "would block run r of tenant default" in ran.out) == (1, True)
    assert cli("runs", "--json").json[0]["status"] == "waiting"


TURNS = """
def balance(call): return allow()
pay = tool.write(name="pay", gates=[balance], key=["account"])(lambda account: None)
hold = tool.write(name="hold", gates=[balance], turns=["account"], repeatable=True)(lambda account: None)
app = App([Agent("desk", model=ScriptedModel([]), tools=[pay, hold])])
"""


def test_it_prints_which_writes_take_turns(cli, folder):
    (folder / "turning.py").write_text(PRELUDE + TURNS)
    out = cli("check", "turning:app").out
    assert "pay  one at a time for each tenant, together with hold, because of balance" in out
    assert "hold  one at a time for each account" in out
    assert (out.count('to narrow that: turns=["account"]'), out.count("repeatable")) == (1, 1)
    turns = cli("check", "turning:app", "--json").json["access"][1]["turns"]
    assert turns == {"gates": ["balance"], "by": ["account"], "shared_with": ["pay"], "narrow": ""}
