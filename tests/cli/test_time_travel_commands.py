import pytest

APP = """
from pydantic import BaseModel
from corridor import App, allow_all, tool
from corridor.shapes.graph import Graph, Node

class Case(BaseModel):
    invoice: str
    cents: int = 0

@tool.read
def owed(invoice: str) -> int:
    return 700

@tool.write(gates=[allow_all])
def pay(invoice: str, cents: int) -> None:
    with open("ledger.txt", "a") as ledger:
        print(invoice, cents, file=ledger)

app = App([Graph("refunds", Case, [Node(owed, into="cents"), pay])])
"""
CODE = ("--app", "cases:app")


@pytest.fixture(autouse=True)
def first_run(cli, folder):
    (folder / "cases.py").write_text(APP)
    assert cli("run", "cases:app", "refunds", r'{"invoice": "A\u001b[2J"}', "--id", "r").code == 0


def test_history_lists_checkpoints_without_code_and_shows_the_state_with_it(cli):
    listed = cli("history", "r")
    assert "/owed#0/owed#0" in listed.out and "\x1b" not in listed.out
    assert "add --app" in cli("history", "r", "--at", "owed").out
    points = cli("history", "r", "--json", *CODE).json
    assert [point["kind"] for point in points] == ["start", "read", "node", "write", "node", "end"]
    assert cli("history", "r", "--at", points[2]["at"], "--json", *CODE).json["state"]["cents"] == 700
    assert '"cents": 0' in cli("history", "r", "--at", "start", *CODE).out


def test_a_fork_waits_before_it_writes_and_diff_shows_what_changed(cli, ledger):
    forked = cli("fork", "r", "--at", "owed", "--set", "cents=5", "--set", "invoice=123", "--id", "f", *CODE)
    assert "f waiting" in forked.out
    assert len(ledger()) == 1
    assert "state cents\n  - 700\n  + 5\n" in cli(*forked.command("diff")).out
    assert cli("diff", "f", "r", "--json", *CODE).json["state"]["cents"] == [5, 700]
    cli(*forked.command("approve"))
    cli("resume", "f", *CODE)
    assert ledger()[1:] == ["123 5"]
    assert "They do not differ" in cli("diff", "r", "r").out


def test_a_recorded_result_can_be_changed(cli):
    forked = cli("fork", "r", "--change", "/owed#0/owed#0=9", "--repeat-writes", "--json", *CODE).json
    assert (forked["output"]["cents"], forked["parent"]) == (9, "r")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["fork", "r"], "needs its code"),
        (["fork", "r", "--set", "cents", *CODE], "NAME=VALUE"),
        (["fork", "r", "--at", "owed", "--set", "cents=many", *CODE], "valid integer"),
        (["fork", "r", "--at", "owed", "--set", "cents={", *CODE], "not valid JSON"),
        (["fork", "r", "--id", "r", *CODE], "exists already"),
        (["history", "r", "--at", "99"], "has the events 1 to"),
        (["history", "r", "--tenant", "other"], "no tenant 'other'"),
        (["diff", "r"], "is no fork"),
        (["draw", "cases:app", "refund"], "Did you mean 'refunds'?"),
    ],
)
def test_a_mistake_gets_one_clear_error(cli, words, said):
    ran = cli(*words)
    assert ran.code != 0
    assert said in ran.err and "Traceback" not in ran.err
    assert len(cli("runs", "--json").out.split('"flow"')) == 2


def test_draw_prints_mermaid(cli):
    assert cli("draw", "cases:app", "refunds").out.startswith('flowchart TD\n    n0[/"owed"/]\n    n1{{"pay"}}\n')
