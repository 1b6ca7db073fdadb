"""A write with a check is believed only when fresh evidence bears it out, and is still never blindly repeated."""

import asyncio
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from corridor import Agent, App, Call, ToolError, UsageError, allow_all, flow, tool
from corridor.testing import ScriptedModel, use
from corridor.tools.verify import Check, file_check, http_check, read_check
from tests.support import Ledger, events_of, kill_everywhere, store_in, until


def bank(folder, pays=lambda calls: True, reconciles=True, idempotent=False, within=0, **options):
    """`pays` is given the number of calls so far. The check is relative: one more payment than before."""
    ledger, calls = Ledger(folder), []

    def find(call: Call):
        return "paid" if call.key in ledger.lines else None

    check = Check(observe=lambda: len(ledger.lines), expect=lambda before: before + 1, within=within)

    @tool.write(
        gates=[allow_all], reconcile=find if reconciles else None, idempotent=idempotent, verify=check, **options
    )
    def pay(call: Call, cents: int) -> str:
        calls.append(call.key)
        if pays(len(calls)) and not (idempotent and call.key in ledger.lines):
            ledger.add(call.key)
        return "paid"

    @flow
    async def once(run) -> str:
        return await run.call(pay, cents=5)

    @flow
    async def thrice(run) -> list[str]:
        return await run.parallel([lambda run: run.call(pay, cents=5)] * 3)

    clerk = Agent("clerk", model=ScriptedModel([use("pay", cents=5), "done"]), tools=[pay])
    return App([once, thrice, clerk], store=store_in(folder)), ledger, calls


def caller(write, **args):
    @flow
    async def main(run):
        return await run.call(write, **args)

    return main


async def test_the_expectation_is_journaled_before_the_action_and_the_evidence_after(tmp_path):
    app, _, _ = bank(tmp_path)
    async with app:
        result = await app.run("once")
        events = {e.type: e.data for e in await events_of(app, result.id) if e.type.startswith("write.")}
    assert result.output == "paid"
    assert list(events)[2:] == ["write.expected", "write.intent", "write.claimed", "write.evidence", "write.done"]
    assert events["write.evidence"] == {"expected": 1, "evidence": 1, "passed": True}


@pytest.mark.parametrize("name", ["once", "clerk"])
@pytest.mark.parametrize("reconciles", [True, False])
async def test_a_tool_that_reports_success_without_doing_the_work_goes_to_a_person(tmp_path, name, reconciles):
    app, ledger, calls = bank(tmp_path, pays=lambda calls: calls > 1, reconciles=reconciles)
    async with app:
        result = await app.run(name)
        assert (await app.resume(result.id)).status == "waiting"
        [request] = await app.approvals()
        assert (request.kind, len(calls)) == ("in_doubt", 1)
        assert "reported as done, but its check expected 1 and found 0" in request.reason
        await app.resolve(request.id, by="ops", happened=False)
        assert (await app.resume(result.id)).status == "done"
    assert len(ledger.lines) == 1


@pytest.mark.parametrize(("works_on", "status", "made"), [(2, "done", 2), (99, "waiting", 3)])
async def test_only_an_idempotent_write_is_retried_and_with_the_same_key(tmp_path, works_on, status, made):
    app, _, calls = bank(tmp_path, pays=lambda calls: calls >= works_on, idempotent=True)
    async with app:
        assert (await app.run("once")).status == status
    assert (len(calls), len(set(calls))) == (made, 1)


async def test_another_run_with_the_same_key_neither_trusts_nor_repeats_a_disputed_write(tmp_path):
    app, _, calls = bank(tmp_path, pays=lambda _: False, key=["cents"])
    async with app:
        assert [(await app.run("once")).status for _ in range(2)] == ["waiting", "waiting"]
    assert len(calls) == 1


async def test_parallel_writes_do_not_spoil_each_others_evidence(tmp_path):
    app, ledger, _ = bank(tmp_path)
    async with app:
        assert (await app.run("thrice")).status == "done"
    assert len(ledger.lines) == 3


async def test_evidence_may_take_a_while_and_the_check_may_stumble(make_app):
    looks = iter([False, OSError("busy"), False, True])

    def observe():
        if isinstance(seen := next(looks), Exception):
            raise seen
        return seen

    write = tool.write(name="w", gates=[allow_all], verify=Check(observe, lambda: True, within=60))(lambda: None)
    assert (await make_app(main := caller(write)).run(main)).status == "done"


async def test_a_write_whose_expectation_cannot_be_stated_is_not_made(make_app):
    made = []
    write = tool.write(name="w", gates=[allow_all], verify=Check(lambda: 1 / 0, lambda before: before))(
        lambda: made.append(1)
    )
    result = await make_app(main := caller(write)).run(main)
    assert (result.status, made) == ("failed", [])
    assert "was not called" in result.reason


@pytest.mark.parametrize(("works", "status"), [(True, "done"), (False, "waiting")])
async def test_an_answer_that_comes_late_must_pass_the_check_too(make_app, works, status):
    world, release = [], threading.Event()

    @tool.write(gates=[allow_all], timeout=0.01, verify=Check(lambda: len(world), lambda: 1, within=0))
    def slow() -> None:
        release.wait(60)
        world.extend([1] * works)

    app = make_app(main := caller(slow))
    result = await app.run(main)
    release.set()
    await until(lambda: not app.runtime.services.background)
    [request] = await app.approvals()
    row = await app.runtime.store.write("default", request.key)
    assert (result.status, row.state) == ("waiting", "done" if status == "done" else "pending")


async def pay_once(folder, honest, idempotent):
    app, ledger, calls = bank(folder, pays=lambda _: honest, idempotent=idempotent, reconciles=not idempotent)
    async with app:
        return (await app.run("once", id="r")).status, ledger.lines, calls


@pytest.mark.parametrize(("honest", "idempotent"), [(True, False), (True, True), (False, False)])
async def test_a_kill_at_any_boundary_neither_repeats_a_write_nor_skips_its_check(tmp_path, honest, idempotent):
    async for folder in kill_everywhere(pay_once, tmp_path, honest, idempotent):
        status, lines, _ = await pay_once(folder, honest, idempotent)
        assert (status, len(lines)) == (("done", 1) if honest else ("waiting", 0))


@pytest.mark.parametrize(
    ("options", "written", "status"),
    [
        ({"content": lambda text: text}, "héllo", "done"),
        ({"content": lambda text: text}, "hél", "waiting"),
        ({"contains": "éll"}, "oh héllo", "done"),
        ({"contains": "éll"}, "oh", "waiting"),
        ({}, None, "waiting"),
        ({"exists": False}, None, "done"),
        ({"exists": False}, "", "waiting"),
    ],
)
async def test_file_check(make_app, tmp_path, options, written, status):
    @tool.write(gates=[allow_all], verify=file_check(lambda name: tmp_path / name, within=0, **options))
    def save(name: str, text: str) -> None:
        if written is not None:
            (tmp_path / name).write_text(written, encoding="utf-8")

    app = make_app(main := caller(save, name="a.txt", text="héllo"))
    result = await app.run(main)
    assert result.status == status
    if "content" in options:
        [evidence] = await events_of(app, result.id, "write.evidence")
        assert evidence.data["evidence"]["sha256"] == hashlib.sha256(written.encode()).hexdigest()


@pytest.fixture
async def service():
    answers, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            status, body = answers.get(self.path, (404, "no"))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", answers, asked
        await asyncio.to_thread(server.shutdown)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ((200, {"state": "shut", "email": "private"}), "done"),
        ((200, {"state": "open", "email": "private"}), "waiting"),
        ((404, {}), "waiting"),
        ((302, {}), "waiting"),
    ],
)
async def test_http_check(make_app, service, answer, status):
    base, answers, asked = service
    check = http_check(
        base + "/tickets/{id}",
        json=lambda state: {"state": state},
        headers=lambda call: {"Authorization": call.secret("token")},
        within=0,
    )

    @tool.write(gates=[allow_all], verify=check, secrets=["token"])
    def move(id: str, state: str) -> None:
        answers["/tickets/a%2Fb%3Fc"] = answer

    app = make_app(main := caller(move, id="a/b?c", state="shut"), secrets={"default": {"token": "s3cret"}})
    result = await app.run(main)
    assert (result.status, asked) == (status, [("/tickets/a%2Fb%3Fc", "s3cret")])
    journal = str(await events_of(app, result.id))
    assert "private" not in journal
    assert "s3cret" not in journal


@pytest.mark.parametrize(("code", "status"), [("not_found", "done"), ("failed", "waiting")])
async def test_read_check_tells_a_missing_record_from_a_failed_read(make_app, code, status):
    @tool.read
    def get_user(call: Call, user_id: str) -> dict:
        raise ToolError(f"no {user_id}", code=code)

    @tool.write(gates=[allow_all], verify=read_check(get_user, expect=lambda: None, match={"id": "user_id"}, within=0))
    def delete_user(id: str) -> None: ...

    assert (await make_app(main := caller(delete_user, id="u")).run(main)).status == status


@tool.read
def get_item(item: str) -> int:
    return 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lambda: True, "must be a Check"),
        (lambda: Check(lambda name: 1, lambda: 1, within=-1), "within="),
        (lambda: Check(lambda call, nmae: 1, lambda: 1), "'nmae'"),
        (lambda: file_check(lambda call, nmae: ""), "'nmae'"),
        (lambda: file_check("a", exists=False, content=""), "expects no file"),
        (lambda: http_check("http://127.0.0.1/{nmae}"), "'nmae'"),
        (lambda: http_check("http://{name}/"), "whose host"),
        (lambda: http_check("http://127.0.0.1/{}"), "must name"),
        (lambda: http_check("http://127.0.0.1/{name"), "cannot read the address"),
        (lambda: read_check(get_item, expect=lambda: 1), "'item'"),
        (lambda: read_check(print, expect=lambda: 1), "@tool.read"),
    ],
)
def test_a_check_that_cannot_work_is_refused_when_the_tool_is_declared(make, message):
    with pytest.raises(UsageError, match=message):
        tool.write(name="w", verify=make())(lambda name: None)
