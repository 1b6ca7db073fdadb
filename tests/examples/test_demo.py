"""`corridor demo` in real processes, against a model server on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from corridor import UsageError
from corridor.cli.demo import open_demo
from tests.examples.world import DOUBLE, LARGE, READS_A_REFUND, rows

MAIN = "from corridor.cli import main; main()"
# Dies just before or just after the outside system's write, where the journal cannot know which it was.
DIES = """
import os, signal, time
now = time.time
time.time = lambda: now() - 120  # so the next process finds that the write's timeout has passed
from corridor.examples.refunds.ledger import Ledger
from corridor.examples.refunds.outbox import Outbox
write = {write}
def dying(*args):
    if {after}:
        write(*args)
    os.kill(os.getpid(), signal.SIGKILL)
{write} = dying
"""


class Reader(BaseHTTPRequestHandler):
    """A Chat Completions server that reads every ticket as a request for a refund."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.set()
        self.server.may_answer.wait()
        message = {"role": "assistant", "content": json.dumps(READS_A_REFUND)}
        choice = {"index": 0, "finish_reason": "stop", "delta" if request.get("stream") else "message": message}
        body = json.dumps({"choices": [choice]})
        self.send_response_only(200)
        self.send_header("content-type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if request.get("stream") else body).encode())


class Demo:
    def __init__(self, root, server):
        self.root, self.server = root, server
        self.dir = root / "the demo's folder"
        self.model = ["--model", "openai-chat:x", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]

    def tickets(self, *tickets, name="tickets.jsonl"):
        (self.root / name).write_text("".join(f"{ticket.model_dump_json()}\n" for ticket in tickets))
        return ["--tickets", name]

    def start(self, *options, prelude=""):
        command = [sys.executable, "-c", prelude + MAIN, "demo", "--dir", self.dir.name, *self.model, *options]
        return subprocess.Popen(command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def run(self, *options, prelude=""):
        process = self.start(*options, prelude=prelude)
        out, err = process.communicate()
        assert "Traceback" not in err
        return process.returncode, out, err

    def counts(self):
        return [len(rows(self.dir, table, "key")) for table in ("refunds", "replies", "escalations")]


@pytest.fixture
def demo(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Reader) as server:
        server.asked, server.may_answer = threading.Event(), threading.Event()
        server.may_answer.set()
        server.handle_error = lambda *_: None  # clients are killed on purpose
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield Demo(tmp_path, server)
        server.may_answer.set()
        server.shutdown()


def test_the_printed_command_pays_the_waiting_refund_and_a_second_run_repeats_nothing(demo):
    code, out, _ = demo.run()
    assert code == 0 and "We have refunded $24.00" in out
    before = rows(demo.dir, "refunds", "tenant, invoice_id, cents")

    command = out.splitlines()[-1]
    bare = {**os.environ, "PATH": os.defpath}
    approval = subprocess.run(command, shell=True, cwd="/", env=bare, capture_output=True, text=True)
    assert approval.returncode == 0, approval.stderr
    assert rows(demo.dir, "refunds", "tenant, invoice_id, cents") == [*before, ("summit", "INV-7201", 48000)]

    counts = demo.counts()
    code, out, _ = demo.run("--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert (code, demo.counts(), len(lines)) == (0, counts, 5)
    assert lines[-1] == {
        "id": "S-5",
        "run_id": "S-5",
        "status": "done",
        "refunded_cents": 48000,
        "escalated": False,
        "reply": "We have refunded $480.00 for invoice INV-7201.",
    }


@pytest.mark.parametrize("write", ["Ledger.pay", "Outbox.send"])
@pytest.mark.parametrize("after", [False, True])
def test_a_kill_at_a_write_leaves_one_payment_and_one_reply(demo, write, after):
    options = [*demo.tickets(DOUBLE), "--json"]
    assert demo.run(*options, prelude=DIES.format(write=write, after=after))[0] == -signal.SIGKILL
    code, out, _ = demo.run(*options)
    assert (code, json.loads(out)["refunded_cents"], demo.counts()) == (0, 2400, [1, 1, 0])


def test_racing_processes_pay_an_invoice_once(demo):
    other = DOUBLE.model_copy(update={"id": "T-9"})
    files = [demo.tickets(DOUBLE, other), demo.tickets(other, DOUBLE, name="reversed.jsonl")]
    racers = [demo.start(*tickets, "--json") for tickets in files]
    outputs = [sorted(racer.communicate()[0].splitlines()) for racer in racers]
    assert outputs[0] == outputs[1]
    assert sorted(json.loads(line)["refunded_cents"] for line in outputs[0]) == [0, 2400]
    assert demo.counts() == [1, 2, 0]


def test_ctrl_c_leaves_a_run_that_resumes(demo):
    demo.server.may_answer.clear()
    process = demo.start(*demo.tickets(DOUBLE))
    demo.server.asked.wait()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, demo.counts()) == (130, [0, 0, 0])
    demo.server.may_answer.set()
    assert (demo.run(*demo.tickets(DOUBLE))[0], demo.counts()) == (0, [1, 1, 0])


def test_an_unreachable_model_is_named_once_and_loses_no_ticket(demo):
    tickets = demo.tickets(DOUBLE, LARGE)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        code, _, err = demo.run(*tickets, "--json", "--base-url", f"http://{address}/v1")
    assert (code, err.count(address), demo.counts()) == (1, 1, [0, 2, 2])
    code, out, _ = demo.run(*tickets, "--json")
    assert (code, [json.loads(line)["status"] for line in out.splitlines()]) == (0, ["done", "waiting"])


def test_bad_rows_are_named_and_a_ticket_cannot_drive_the_terminal(demo):
    tickets = demo.tickets(DOUBLE.model_copy(update={"text": "INV-3101 twice \x1b]0;x\x07\nforged [bold]"}))
    with (demo.root / "tickets.jsonl").open("a") as file:
        file.write("{oops\n")
    code, out, err = demo.run(*tickets)
    assert (code, demo.counts()) == (1, [1, 1, 0])
    assert "tickets.jsonl, line 2" in err
    assert r"\x1b]0;x\x07\nforged [bold]" in out


def test_a_help_desks_export_runs_by_the_options_that_its_error_names(demo):
    export = f'Ticket ID,Requester,Description\r\n4711,{DOUBLE.customer},"{DOUBLE.text}"\r\n'
    (demo.root / "export.csv").write_bytes(export.encode("utf-8-sig"))
    columns = {"--id-column": "Ticket ID", "--customer-column": "Requester", "--text-column": "Description"}
    code, _, err = demo.run("--tickets", "export.csv")
    assert code == 2 and all(word in err for word in (*columns, *columns.values(), "--tenant NAME"))

    options = ["--tickets", "export.csv", "--json", *(word for pair in columns.items() for word in pair)]
    code, _, err = demo.run(*options, "--tenant", "harbour")
    assert code == 3 and "Did you mean 'harbor'?" in err and not demo.dir.exists()
    code, out, _ = demo.run(*options, "--tenant", "harbor")
    assert (code, json.loads(out)["id"], json.loads(out)["refunded_cents"]) == (0, "4711", 2400)


def test_a_ticket_of_a_misspelt_tenant_is_named_and_gets_no_reply(demo):
    code, _, err = demo.run(*demo.tickets(DOUBLE.model_copy(update={"id": "T-9", "tenant": "harbour"}), DOUBLE))
    assert (code, demo.counts()) == (1, [1, 1, 0])
    assert "ticket T-9: the billing records have no tenant 'harbour'" in err


def test_an_embedded_model_that_cannot_load_stops_the_demo_before_any_reply(demo):
    demo.model = ["--model", "local:absent.gguf"]
    code, _, err = demo.run()
    assert code != 0 and "no model file" in err
    assert demo.counts() == [0, 0, 0]


def test_a_damaged_ledger_is_named_and_left_alone(demo):
    demo.dir.mkdir()
    (demo.dir / "payments.db").write_text("not a database, but somebody's notes")
    code, _, err = demo.run()
    assert code != 0 and "payments.db" in err
    assert (demo.dir / "payments.db").read_text().endswith("notes")


def test_a_folder_without_a_demo_is_not_turned_into_one(tmp_path):
    with pytest.raises(UsageError, match="no demo in"):
        open_demo(tmp_path)
    assert not list(tmp_path.iterdir())
