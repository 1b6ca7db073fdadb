"""`corridor send` and `unclaimed`, and sagas at the command line."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from corridor.cli.standing import ways_to_decide
from corridor.cli.target import Target
from tests import orders

APP = "orders:app"


@pytest.fixture
def start(cli, folder):
    (folder / "orders.py").write_text(Path(orders.__file__).read_text())
    return lambda order="a", *more: cli("run", APP, "order", order, "--id", "r", *more)


def test_sending_carries_the_run_on_and_drops_a_repeat(cli, start):
    start("a", "--tenant", "acme")
    words = "send", "packed", "a", 2, "--id", "e1", "--tenant", "acme", "--by", "ana", "--app", APP
    ran = cli(*words, "--json")
    assert (ran.code, ran.json["repeat"], ran.json["runs"][0]["output"]) == (0, False, 2)
    assert "Nothing was sent" in cli(*words).out
    shown = cli("show", "r").out
    assert 'receive packed(key="a") -> 2' in shown and "sent by ana at" in shown


def test_without_the_app_it_says_how_to_carry_the_run_on(cli, start):
    start()
    assert cli("send", "packed", "a", "-", stdin=b"3").command("resume")[:2] == ["resume", "r"]
    assert cli("resume", "r", "--app", APP, "--json").json["output"] == 3


def test_early_and_set_aside_events_are_listed_and_erased(cli, start):
    start()
    assert "No run is waiting" in cli("send", "packed", "b").out
    assert cli("send", "packed", "a", "{oops").code == 2
    ran = cli("send", "packed", "a", "many", "--app", APP)
    assert ran.code == 1 and "It was set aside" in ran.out and "r waiting" in ran.out
    assert "set aside: " in cli("unclaimed").out
    assert [event["key"] for event in cli("unclaimed", "--json").json] == ["a", "b"]
    assert "0 runs and 1 unclaimed event erased" in cli("erase", "--entity", "b", "--tenant", "default").out


def test_a_cancel_lists_what_was_undone_and_what_stands(cli, start):
    start()
    ran = cli("cancel", "r", "--app", APP)
    assert ran.code == 0 and "Undone:\n  charge(order=a): undone by refund" in ran.out
    shown = cli("show", "r").out
    assert 'charge(order="a")  undone' in shown and 'email(order="a")  still stands' in shown
    assert "└─ undo refund" in shown and "!undo" not in shown
    undos = [point for point in cli("history", "r", "--json").json if point["kind"] == "undo"]
    assert [(point["name"], point["error"]) for point in undos] == [("undo charge", None), ("undo reserve", None)]


def test_a_cancel_without_the_app_leaves_the_undoing_to_a_worker(cli, start):
    start()
    ran = cli("cancel", "r")
    assert ran.code == 0 and "not undone yet" in ran.out and "a worker will do it" in ran.out
    assert len(cli("resume", "r", "--app", APP, "--json").json["report"]["undone"]) == 2


def test_a_cancel_whose_undo_fails_says_who_is_needed(cli, start):
    start("stuck")
    ran = cli("cancel", "r", "--app", APP)
    assert "not undone yet" in ran.out and "already ended" not in ran.out
    shown = cli("show", "r").out
    assert "undo refund  waiting" in shown and 'packed(key="stuck")  stopped' in shown
    cli(*ran.command("reject"))
    assert 'charge(order="stuck")  still stands' in cli("show", "r").out


def test_an_undone_saga_is_not_offered_a_retry(cli, start):
    start()
    ran = cli("send", "packed", "a", 0, "--app", APP)
    assert "r failed" in ran.out and "corridor resume" not in ran.out


def test_a_blocked_run_says_why_though_a_request_is_open(cli, folder):
    source = "from corridor import App, flow\n@flow\nasync def quiz(run):\n    await {}\napp = App([quiz])\n"
    (folder / "quiz.py").write_text(source.format("run.ask('How many?')"))
    cli("run", "quiz:app", "quiz", "--id", "r")
    (folder / "quiz.py").write_text(source.format("run.sleep(0)"))
    ran = cli("resume", "r", "--app", "quiz:app")
    assert "r blocked: " in ran.out, ran.out


def test_a_write_in_doubt_of_a_run_that_has_ended_is_asked_about_in_whole_sentences():
    reason = "the run 'x' ended without learning whether a write of its own happened"
    request = SimpleNamespace(
        id="req_1", tenant="default", kind="in_doubt", tool=None, args={}, schema=None, key="K", reason=reason
    )
    (purpose, _), _ = ways_to_decide(Target(orders.app, True, ()), request)
    assert purpose == f"Look in the other system, under the key K. It needs a person, as {reason}"


def test_a_senders_key_takes_no_context(cli):
    assert cli("keys", "create", "--role", "sender", "--json").json["role"] == "sender"
    assert cli("keys", "create", "--role", "sender", "--context", '{"user": "a"}').code == 2


def test_keys_and_migrate_need_no_server_extra(folder):
    script = """
import sys
sys.modules.update(dict.fromkeys(["fastapi", "starlette", "uvicorn", "jinja2", "prometheus_client", "mcp"]))
from corridor.cli import main, migrate
migrate.feature_tables()
main(sys.argv[1:])
"""

    def run(*words):
        return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=False)

    assert run("keys", "create", "--role", "viewer").stdout.startswith("cor_")
    assert "the server needs fastapi. Install the server extra" in run("serve", "shop:app").stderr
