"""The commands, as a user types them."""

import json

import pytest

from tests.support import sql

APP = "shop:app"


def waiting(cli, *more):
    return cli("run", APP, "pay", 5, "--json", *more).json["requests"][0]["id"]


def test_a_waiting_run_prints_the_command_that_finishes_it(cli, ledger):
    ran = cli("run", APP, "pay", 5, "--tenant", "acme co", "--store", "my runs.db")
    assert (ran.code, ledger()) == (0, [])
    assert "gate policy: ask" in ran.err
    approved = cli(*ran.command("approve"))
    assert (approved.code, ledger()) == (0, ["acme co 5 none"])
    assert approved.out.endswith("sent 5\n")
    again = cli(*ran.command("approve"))
    assert (again.code, ledger()) == (1, ["acme co 5 none"])
    assert "already approved by" in again.out


def test_json_is_alone_on_stdout_whatever_the_app_prints(cli):
    ran = cli("run", APP, "pay", 1, "--json", "--id", "first")
    assert (ran.json["id"], ran.json["status"], ran.json["output"]) == ("first", "done", "sent 1")
    assert ran.err == "shop is loading\npaying\n"


def test_reading_and_deciding_need_no_module(cli, folder, ledger):
    request = waiting(cli, "--id", "r", "--tenant", "acme")
    (folder / "shop.py").rename(folder / "moved.py")
    assert [(r["id"], r["args"]["cents"]) for r in cli("approvals", "--json").json] == [(request, 5)]
    decided = cli("approve", request, "--by", "finance", "--set", "cents=6", "--set", "memo=007", "--note", "checked")
    assert (decided.code, ledger()) == (0, [])
    assert "resume r --tenant acme --app MODULE:APP" in decided.out
    assert "approved by finance" in cli("show", "r").out
    assert "--app MODULE:APP" in cli("resume", "r").err
    assert cli("worker", "moved:app", "--until-idle", "--json").json["status"] == "done"
    assert ledger() == ["acme 6 007"]
    shown = cli("show", "r").out
    assert "gate policy: ask (above the automatic limit)" in shown
    assert 'with cents=6, memo="007" (checked)' in shown


def test_an_edit_that_a_gate_denies_leaves_the_request_open(cli, ledger):
    request = waiting(cli)
    ran = cli("approve", request, "--args", '{"cents": 5000}', "--app", APP)
    assert (ran.code, ledger()) == (1, []) and "a gate denies this edit: too much" in ran.err
    assert [each["id"] for each in cli("approvals", "--json").json] == [request]


def test_an_edit_that_was_stored_without_the_app_goes_through_the_gates_later(cli, ledger):
    assert cli("approve", waiting(cli, "--id", "r"), "--args", '{"cents": 5000}').code == 0
    ran = cli("resume", "r", "--app", APP, "--json")
    assert (ran.code, ran.json["reason"], ledger()) == (1, "too much", [])


def test_a_request_warns_of_what_its_fork_has_paid(cli, ledger):
    waiting(cli, "--id", "r")
    fork = cli("fork", "r", "--app", APP, "--json").json
    assert "Take care" not in cli("approvals").out
    cli("approve", fork["requests"][0]["id"], "--app", APP)
    assert len(ledger()) == 1 and f"Take care: {fork['id']}" in cli("approvals").out


def test_an_answer_keeps_its_note(cli):
    request = cli("run", APP, "survey", "--id", "r", "--json").json["requests"][0]["id"]
    cli("answer", request, "E1", "--note", "as agreed", "--app", APP)
    assert "as agreed" in cli("show", "r").out


def test_a_misspelt_field_starts_no_run(cli):
    ran = cli("run", APP, "order", '{"day": "2030-01-02", "count": 1, "cuont": 2}')
    assert ran.code == 2 and "Did you mean 'count'?" in ran.err


@pytest.mark.parametrize(
    "edit", [("--set", "cents=lots"), ("--set", "cents=7.00"), ("--set", "sense=1"), ("--set", "1"), ("--args", "[1]")]
)
def test_a_bad_edit_leaves_the_request_open(cli, edit):
    request = waiting(cli)
    assert cli("approve", request, "--app", APP, *edit).code == 2
    assert len(cli("approvals", "--json").json) == 1


def test_reject(cli, ledger):
    ran = cli("reject", waiting(cli), "--by", "finance", "--reason", "no receipt", "--app", APP)
    assert (ran.code, ledger()) == (0, [])
    assert "rejected by finance: no receipt" in ran.out


def test_answers_take_the_questions_type(cli):
    ran = cli("run", APP, "survey")
    for answer in ("10115", "yes"):
        ran = cli(*[answer if word == "ANSWER" else word for word in ran.command("answer")])
    assert json.loads(ran.out[ran.out.index("[") :]) == ["10115", True]


@pytest.mark.parametrize(("words", "payments"), [(["--happened", "--result", "sent"], 1), (["--not-happened"], 2)])
def test_resolve(cli, folder, ledger, words, payments):
    (folder / "drop").touch()
    ran = cli("run", APP, "pay", 1, "--id", "r")
    assert "unknown" in cli("show", "r").out
    (folder / "drop").unlink()
    request = ran.command("resolve")[1]
    assert cli("resolve", request).code == cli("resolve", request, "--happened").code == 2
    assert cli("approve", request).code == 2
    assert cli("resolve", request, *words, "--app", APP, "--json").json["run"]["status"] == "done"
    assert len(ledger()) == payments


def test_resume_retries_a_failed_run_from_what_failed(cli, folder, ledger):
    ran = cli("run", APP, "fragile")
    assert (ran.code, "needed.txt" in ran.out) == (1, True)
    (folder / "needed.txt").write_text("here")
    resumed = cli(*ran.command("resume"), "--json")
    assert (resumed.code, resumed.json["output"], len(ledger())) == (0, "here", 1)
    tries = cli("show", resumed.json["id"], "--json").json["trace"]["children"]
    assert [(span["name"], span["status"]) for span in tries] == [
        ("send", "done"),
        ("load", "failed"),
        ("load", "done"),
    ]


def test_a_run_that_gave_up_goes_on_with_the_budget_that_it_suggests(cli):
    ran = cli("run", APP, "clerk", "hello", "--steps", 2)
    assert (ran.code, "look(n=2)" in ran.out) == (1, True)
    assert cli(*ran.command("resume"), "--json").json["output"] == "all done"


@pytest.mark.parametrize(
    ("name", "limit", "flags"),
    [
        ("tokens", 1e6, ["--tokens", "2000000"]),
        ("usd", 5e-5, ["--usd", "0.0001"]),
        ("steps", 3, ["--steps", "6"]),
    ],
)
def test_a_larger_budget_is_suggested_however_the_spent_one_is_written(cli, folder, name, limit, flags):
    code = f"""
from corridor import App, GaveUp, flow
@flow
async def inner(run) -> None:
    raise GaveUp("in any words", code={name!r}, limit={limit})
@flow
async def spend(run) -> None:
    await run.call(inner)
app = App([spend])
"""
    (folder / "spender.py").write_text(code)
    assert cli("run", "spender:app", "spend").command("resume")[2:4] == flags


def test_cancel_works_from_the_store_alone(cli):
    request = waiting(cli, "--id", "r")
    assert cli("cancel", "r", "--by", "ops", "--json").json["reason"] == "cancelled by ops"
    assert cli("approve", request, "--json").json["verdict"] == "stale"
    cli("run", APP, "pay", 1, "--id", "finished")
    late = cli("cancel", "finished")
    assert (late.code, "already ended" in late.out) == (1, True)


def test_the_wrong_app_cannot_block_a_run(cli, folder):
    request = waiting(cli, "--id", "r")
    (folder / "other.py").write_text("from corridor import App\napp = App([])")
    assert cli("resume", "r", "--app", "other:app").code == cli("approve", request, "--app", "other:app").code == 2
    assert [run["status"] for run in cli("runs", "--json").json] == ["waiting"]
    assert len(cli("approvals", "--json").json) == 1


def test_an_id_finds_its_tenant_but_a_given_tenant_is_never_corrected(cli, ledger):
    request = waiting(cli, "--id", "r", "--tenant", "acme")
    cli("keys", "create", "--tenant", "globex", "--role", "admin")
    assert cli("show", "r", "--json").json["tenant"] == "acme"
    for words in (["show", "r"], ["cancel", "r"], ["verify", "r"], ["resume", "r"], ["approve", request]):
        ran = cli(*words, "--tenant", "globex", "--app", APP, "--json")
        assert (ran.code, ran.json["error"]["type"]) == (3, "NotFound")
    assert (
        cli("approvals", "--tenant", "globex", "--json").json == cli("runs", "--tenant", "globex", "--json").json == []
    )
    waiting(cli, "--id", "r", "--tenant", "globex")
    both = cli("cancel", "r")
    assert (both.code, "acme, globex" in both.err, ledger()) == (2, True, [])
    assert "That is the id of a run" in cli("approve", "r").err


@pytest.mark.parametrize(
    ("flow", "given", "output"),
    [
        ("echo", "123", "123"),
        ("echo", "1.50", "1.50"),
        ("echo", "null", "null"),
        ("echo", '{"a": 1', '{"a": 1'),
        ("echo", '"quoted"', "quoted"),
        ("echo", '"a" and "b"', '"a" and "b"'),
        ("echo", "", ""),
        ("echo", "caf\udce9", "caf\udce9"),
        ("price", "1.10", "1.10"),
        ("order", '{"day": "2026-01-02", "count": 3}', {"day": "2026-01-02", "count": 3}),
    ],
)
def test_input_is_json_or_else_text(cli, flow, given, output):
    assert cli("run", APP, flow, given, "--json").json["output"] == output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_input_from_stdin(cli, encoding):
    assert cli("run", APP, "echo", "-", "--json", stdin="größe\r\n".encode(encoding)).json["output"] == "größe"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_bytes_that_are_not_utf8_are_refused_wherever_they_come_in(cli, folder, encoding):
    data = "größe\n".encode(encoding)
    (folder / "heads").write_bytes(data)
    for words in (["run", APP, "echo", "-"], ["verify", "--heads", "heads"], ["eval", APP, "heads"], ["advise"]):
        ran = cli(*words, stdin=data)
        assert ran.code == 2 and "is not UTF-8 text: see line 1" in ran.err, words


def test_context_and_tenant_reach_the_flow(cli):
    assert cli("run", APP, "whoami", "--context", '{"user": "u1"}', "--tenant", "t", "--json").json["output"] == "t u1"


def test_the_same_id_attaches(cli, ledger):
    assert cli("run", APP, "pay", 1, "--id", "r").code == cli("run", APP, "pay", 1, "--id", "r").code == 0
    assert (cli("run", APP, "pay", 2, "--id", "r").code, len(ledger())) == (2, 1)


def test_ways_to_name_the_app_and_the_store(cli, folder, monkeypatch):
    (folder / "pkg").mkdir()
    (folder / "pkg/__init__.py").touch()
    (folder / "pkg/web.py").write_text("from . import flows\ndef make():\n    return flows.app")
    for name in ("pkg/flows.py", "json.py", "my-app.py"):
        (folder / name).write_text((folder / "shop.py").read_text())
    specs = ["shop", "shop.py:app", f"{folder}/shop.py", "pkg.web:make", "pkg/web.py:make", "json:app", "my-app.py:app"]
    monkeypatch.setenv("CORRIDOR_STORE", "sqlite:///env.db")
    assert [cli("run", spec, "echo", "hi").code for spec in specs] == [0] * len(specs)
    monkeypatch.setenv("CORRIDOR_APP", APP)
    newest, *others = cli("runs", "--json").json
    assert (len(others), cli("resume", newest["id"]).code) == (len(specs) - 1, 0)
    assert not (folder / "corridor.db").exists()


def test_runs_filters_and_pages(cli):
    for cents in (1, 5, 2):
        cli("run", APP, "pay", cents, "--id", f"r{cents}")
    assert [run["id"] for run in cli("runs", "--status", "done", "--json").json] == ["r2", "r1"]
    page = cli("runs", "--limit", 2)
    assert [line.split()[0] for line in page.out.splitlines()] == ["RUN", "r2", "r5"]
    before = page.err.split("--before ")[1].split(",")[0]
    assert [run["id"] for run in cli("runs", "--before", before, "--json").json] == ["r1"]


def test_a_long_run_is_folded_around_what_matters(cli):
    cli("run", APP, "long", 300, "--id", "r", "-q", "--store", "long.db")
    shown = cli("show", "r", "--store", "long.db").out
    assert len(shown.splitlines()) < 40
    assert all(text in shown for text in ('memo="midway"', "147 read look", "cents=7", "corridor approve"))
    assert cli("show", "r", "--all", "--store", "long.db").out.count("read look(") == 300


def test_users_text_is_only_displayed(cli):
    text = "\x1b[2J\x9b1m[red]x[/nope]\r\nFORGED\u202e\udcff"
    first = cli("run", APP, "hostile", text, "--id", "r")
    everything = [first, cli("approvals"), cli("runs"), cli(*first.command("approve"), "--note", text, "--by", text)]
    everything += [cli("show", "r"), cli("show", "r", "--all"), cli("show", text), cli("run", text, text)]
    for ran in everything:
        lines = (ran.out + ran.err).split("\n")
        assert ran.code < 4
        assert all(line.isprintable() and not line.startswith("FORGED") for line in lines)
    assert "[red]x[/nope]" in everything[4].out
    assert cli("show", "r", "--json").json["trace"]["input"] == text


def test_verify_finds_an_edit_a_removal_and_a_wrong_key(cli, folder, monkeypatch):
    request = waiting(cli, "--id", "a")
    cli("run", APP, "pay", 1, "--id", "b", "--tenant", "acme")
    assert cli("verify", "--tenant", "acme").code == 0 != cli("verify", "--tenant", "acne").code
    monkeypatch.setenv("CORRIDOR_VERIFY_KEY", "secret")
    assert cli("verify", "--save-heads", "heads.jsonl").code == 0
    head = cli("verify", "a", "--json").json["runs"][0]["head"]
    cli("approve", request, "--app", APP)
    assert cli("verify", "--heads", "heads.jsonl").code == cli("verify", "a", "--head", head).code == 0
    monkeypatch.setenv("CORRIDOR_VERIFY_KEY", "another")
    assert cli("verify", "a", "--head", head).code == 1
    monkeypatch.setenv("CORRIDOR_VERIFY_KEY", "secret")
    sql("corridor.db", "DELETE FROM runs WHERE id = 'b'")
    assert cli("verify").code == 1
    sql("corridor.db", "DELETE FROM events WHERE position >> 32 NOT IN (SELECT number FROM runs)")
    sql("corridor.db", "DELETE FROM writes WHERE run_id = 'b'")
    assert cli("verify").code == 0  # only the heads show a run that was removed whole
    assert "no longer in the store" in cli("verify", "--heads", "heads.jsonl").out
    sql("corridor.db", "UPDATE events SET payload = replace(payload, '\"cents\":5', '\"cents\":9')")
    before = (folder / "heads.jsonl").read_text()
    ran = cli("verify", "--save-heads", "heads.jsonl")
    assert (ran.code, "was changed" in ran.out, (folder / "heads.jsonl").read_text()) == (1, True, before)
    assert "cannot be trusted" in cli("show", "a").err


def test_export_replaces_no_other_file(cli, folder):
    waiting(cli)
    before = (folder / "shop.py").read_text()
    assert (cli("verify", "--save-heads", "shop.py").code, (folder / "shop.py").read_text()) == (2, before)


def test_help_and_version(cli):
    listed = {line.split()[0] for line in cli().out.partition("Commands:\n")[2].splitlines()}
    assert listed >= {"demo", "run", "runs", "show", "approvals", "approve", "reject", "answer", "resolve", "worker"}
    assert [name for name in sorted(listed) if cli(name, "--help").code] == []
    assert cli("--version").out.startswith("corridor 0.")


def test_an_export_that_is_cut_short_is_not_counted_as_a_run(cli, folder):
    waiting(cli)
    cli("export", "audit.jsonl")
    (folder / "cut.jsonl").write_text((folder / "audit.jsonl").read_text().splitlines()[0])
    assert cli("verify", "--file", "audit.jsonl").out.endswith(", 0 broken.\n")
    ran = cli("verify", "--file", "cut.jsonl")
    assert (ran.code, ran.out.endswith(", 0 broken. The file as a whole is broken.\n")) == (1, True)


KEYED = """
from corridor import App, allow_all, flow, tool

@tool.write(gates=[allow_all], key=["charge"])
async def refund(charge: str) -> int:
    return 900

@flow
async def pay(run, charge: str) -> int:
    return await run.call(refund, charge)

app = App([pay])
"""


def test_progress_says_that_a_repeat_was_not_sent(cli, folder):
    (folder / "keyed.py").write_text(KEYED)
    shown = [cli("run", "keyed:app", "pay", "ch_7").err for _ in range(2)]
    assert ["refund: already done before, so nothing was sent" in text for text in shown] == [False, True]
