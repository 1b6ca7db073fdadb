"""What only a real process shows: signals, pipes, encodings and a full disk."""

import asyncio
import os
import resource
import signal

from tests.support import until

APP = "shop:app"


def until_holding(folder):
    asyncio.run(until((folder / "holding").exists, 200))


def test_ctrl_c_leaves_a_run_that_resumes_as_it_says(cli, spawn, folder, ledger):
    process = spawn("run", APP, "slow", "1")
    until_holding(folder)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, "Traceback" in err, ledger()) == (130, False, ["default 1 none"])
    (folder / "release").touch()
    resumed = cli(*out.splitlines()[-1].partition("-m corridor ")[2].split())
    assert (resumed.code, ledger()) == (0, ["default 1 none", "default 2 none"])


def draining_worker(cli, spawn, folder, seconds):
    first, second = (cli("run", APP, "slow", 5, "--id", id, "--json").json["requests"][0]["id"] for id in "ab")
    cli("approve", first)
    worker = spawn("worker", APP, "--drain", seconds)
    until_holding(folder)
    worker.send_signal(signal.SIGTERM)
    assert any("stopping" in line for line in worker.stderr)
    cli("approve", second)
    return worker


def statuses(cli):
    return {run["id"]: run["status"] for run in cli("runs", "--json").json}


def test_a_worker_finishes_its_runs_on_sigterm_and_takes_no_more(cli, spawn, folder):
    worker = draining_worker(cli, spawn, folder, "200")
    (folder / "release").touch()
    assert (worker.wait(), statuses(cli)) == (0, {"a": "done", "b": "waiting"})


def test_a_run_that_outlasts_the_drain_goes_to_the_next_worker(cli, spawn, folder, ledger):
    assert (draining_worker(cli, spawn, folder, "0").wait(), statuses(cli)["a"]) == (0, "running")
    (folder / "release").touch()
    assert cli("worker", APP, "--until-idle").code == 0
    assert (statuses(cli), len(ledger())) == ({"a": "done", "b": "done"}, 4)


def test_a_closed_pipe_does_not_stop_a_run(spawn, ledger):
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn("run", APP, "pay", "1", stdout=writer, stderr=writer)
    os.close(writer)
    assert (process.wait(), ledger()) == (0, ["default 1 none"])


def test_an_ascii_terminal(cli, spawn):
    cli("run", APP, "echo", "größe 😀", "--id", "r")
    process = spawn("show", "r", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    out, err = process.communicate()
    assert (process.returncode, err, r"gr\xf6\xdfe" in out) == (0, "", True)


def test_a_store_that_fills_up_loses_nothing(cli, spawn, ledger):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    process = spawn("run", APP, "long", "200", "--id", "r", "-q", preexec_fn=limit)
    _, err = process.communicate()
    assert (process.returncode, "full" in err, "Traceback" in err) == (4, True, False)
    assert (cli("resume", "r", "--app", APP, "--json").json["status"], ledger()) == ("waiting", ["default 3 midway"])
