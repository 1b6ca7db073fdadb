"""Each mistake gets one message that names its cause, and no traceback."""

import socket

import pytest

from tests.support import sql

APP = "shop:app"


def refused(cli, words, code, cause):
    ran = cli(*words)
    message = ran.err.replace("shop is loading\n", "")
    assert (ran.code, ran.out, message.count("\n")) == (code, "", 1)
    assert cause in message
    assert cause in cli(words[0], "--json", *words[1:]).json["error"]["message"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "nowhere:app", "pay"], "there is no module 'nowhere'"),
        (["run", "nowhere.py:app", "pay"], "there is no file"),
        (["run", ":app", "pay"], "names no module"),
        (["run", "shop:ap", "pay"], "Try shop:app"),
        (["run", "shop:pay", "pay"], "App([pay])"),
        (["run", APP, "pya"], "Did you mean 'pay'?"),
        (["run", APP, "pay"], "needs an INPUT, of type int"),
        (["run", APP, "clerk"], "needs an INPUT"),
        (["run", APP, "survey", "x"], "takes no INPUT"),
        (["run", APP, "pay", "five"], "valid integer"),
        (["run", APP, "pay", "-5"], "Put -- before"),
        (["run", APP, "order", '{"day": 1'], "not valid JSON"),
        (["run", APP, "order", "[" * 100_000], "nested over"),
        (["run", APP, "pay", "1", "--context", "me"], "--context is not valid JSON"),
        (["run", APP, "pay", "1", "--usd", "nan"], "0 or more"),
        (["run", APP, "pay", "1", "--steps", "many"], "--steps"),
        (["run", APP, "pay", "1", "--tenant", ""], "tenant must be"),
        (["run", APP, "pay", "1", "--id", "a\nb"], "run id must be"),
        (["run", APP, "pay", "1", "--store", "mysql://db"], "'mysql'"),
        (["runs", "--status", "late"], "Choose from"),
        (["runs", "--demo", "nowhere"], "there is no demo"),
        (["runs", "--demo", ".", "--app", APP], "leave out --app"),
        (["verify", "--heads", "nowhere.jsonl"], "nowhere.jsonl"),
        (["verify", "--heads", "shop.py"], "line 1"),
        (["prune", "--older-than", "0d", "--store", ""], "--store is empty"),
        (["check", APP, "--demo", "."], "brings its own app"),
        (["simulate", APP, "pay", "1", "--world", "shop:polcy"], "Did you mean 'policy'?"),
        (["simulate", APP, "pay", "1", "--world", "shop:"], "--world takes MODULE:NAME"),
        (["simulate", APP, "pay", "1", "--fakes", "shop:policy"], "fakes must be a dict"),
        (["worker"], "MODULE:APP"),
        (["show"], "RUN"),
        (["rnu"], "Did you mean 'run'"),
    ],
)
def test_a_mistake_in_the_command(cli, folder, words, cause):
    refused(cli, words, 2, cause)
    assert not (folder / "corridor.db").exists()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\nimport missing_library", "broken.py:2: ModuleNotFoundError: No module named 'missing_library'"),
        ("\n\ndef f(:", "broken.py:3: SyntaxError"),
        ("import sys\nsys.exit(0)", "broken.py:2: SystemExit"),
        ("from corridor import tool\ntool.write(gates=[])(lambda: 1)", "broken.py:2: "),
    ],
)
def test_a_module_that_fails_to_import(cli, folder, source, cause):
    (folder / "broken.py").write_text(source)
    refused(cli, ["run", "broken:app", "pay"], 2, cause)


def test_a_multi_tenant_app_names_the_option(cli, folder):
    (folder / "many.py").write_text("from shop import App, pay\napp = App([pay], multi_tenant=True)")
    refused(cli, ["run", "many:app", "pay", "1"], 2, "--tenant")


@pytest.mark.parametrize(
    "words", ["runs", "approvals", "verify", "show r", "cancel r", "approve q", f"runs --app {APP}"]
)
def test_only_running_makes_a_store(cli, folder, words):
    refused(cli, [*words.split(), "--store", "typo/runs.db"], 4, "there is no store at")
    assert not (folder / "typo").exists()


@pytest.mark.parametrize("words", [["runs"], ["show", "r"], ["run", APP, "pay", "1"], ["worker", APP]])
def test_a_damaged_store_and_a_newer_one_are_left_alone(cli, folder, words):
    cli("run", APP, "echo", "hi", "--store", "newer.db")
    sql("newer.db", "PRAGMA user_version = 99")
    (folder / "damaged.db").write_bytes(b"not a database" * 100)
    for name, cause in (("damaged.db", "is damaged"), ("newer.db", "newer version"), (".", "must be a file")):
        refused(cli, [*words, "--store", name], 4, cause)
    assert (folder / "damaged.db").read_bytes() == b"not a database" * 100


def test_a_journal_that_is_not_json(cli):
    cli("run", APP, "echo", "hi", "--id", "r")
    sql("corridor.db", "UPDATE events SET payload = '{'")
    shown = cli("show", "r")
    assert (shown.code, "is damaged" in shown.err, cli("verify").code) == (4, True, 1)


def agent_on(folder, arguments):
    agent = f"Agent('helper', model=model({arguments}))"
    (folder / "hosted.py").write_text(f"from corridor import Agent, App, model\napp = App([{agent}])")


def test_a_missing_key(cli, folder, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    agent_on(folder, "'openai:gpt-5'")
    ran = cli("run", "hosted:app", "helper", "hi", "-q")
    assert ran.code in (1, 2)
    assert "OPENAI_API_KEY" in ran.out + ran.err
    assert "Traceback" not in ran.out + ran.err


def test_an_unreachable_model_leaves_a_run_to_retry(cli, folder):
    with socket.socket() as bound:  # ours, and not listening
        bound.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound.getsockname()[1]}"
        agent_on(folder, f"'openai-chat:any', base_url='http://{address}/v1', retries=0")
        ran = cli("run", "hosted:app", "helper", "hi", "-q")
    assert (ran.code, ran.err, address in ran.out, ran.command("resume")[0]) == (1, "", True, "resume")
