"""Real servers, built with the SDK, over stdio and streamable HTTP (B28)."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from corridor import Agent, ToolError, UsageError, allow, allow_all, deny, flow
from corridor.store.reader import read_events
from corridor.testing import ScriptedModel, use
from corridor.tools.mcp import McpServer, McpWrite
from tests.support import Ledger, events_of, finish, until

SCRIPT = str(Path(__file__).with_name("shop_server.py"))


def pids(folder):
    return [int(line) for line in (folder / "pids").read_text().split()]


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


class Stdio:
    def __init__(self, folder):
        self.folder = folder
        self.options = {"command": [sys.executable, SCRIPT, folder]}

    async def restart(self):
        """The client starts it again by itself."""
        if alive(pid := pids(self.folder)[-1]):
            os.kill(pid, signal.SIGKILL)
        await until(lambda: not alive(pid))


class Http:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.process = folder, None
        self.options = {"url": f"http://127.0.0.1:{self.port}/mcp"}

    def listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    async def restart(self):
        self.stop()
        self.process = subprocess.Popen([sys.executable, SCRIPT, self.folder, str(self.port)])
        await until(self.listening)


@pytest.fixture(params=["stdio", "http"])
async def shop(request, tmp_path):
    if request.param == "stdio":
        yield Stdio(tmp_path)
        return
    await (http := Http(tmp_path)).restart()
    yield http
    http.stop()


def caller(server):
    @flow
    async def call(run, request: tuple[str, dict]):
        try:
            return await run.call((await server.tools(run))[request[0]], **request[1])
        except ToolError as error:
            return f"{error.code}: {error.reason}"

    return call


async def test_remote_tools_pass_through_the_gateway(make_app, shop, tmp_path):
    server = McpServer("shop", **shop.options, reads=["price"], allow=["price", "pay"])
    script = [
        use("shop_price", item="tea", count="many"),
        use("shop_price", item="tea", count=2),
        use("shop_pay", cents=6),
        lambda prompt: [[tool.name for tool in prompt.tools], *(message.text for message in prompt.messages[2::2])],
    ]
    agent = Agent("buyer", model=ScriptedModel(script), tools=[server], output=list)
    app = make_app(agent)
    waiting = await app.run(agent, "go")
    assert (waiting.status, Ledger(tmp_path).lines) == ("waiting", [])  # its read-only hint counts for nothing
    offered, invalid, price, paid = (await finish(app, waiting)).output
    assert (offered, price, paid) == (["shop_price", "shop_pay"], "6", "paid")
    assert "$.count: 'many' is not of type 'integer'" in invalid
    assert Ledger(tmp_path).lines == ["6"]
    assert len(await events_of(app, waiting.id, "step.done")) == 1


async def test_a_server_that_dies_or_restarts(make_app, shop, tmp_path):
    rules = McpWrite(gates=[lambda call, cents: allow() if cents < 10 else deny("too much")], turns=False)
    call = caller(McpServer("shop", **shop.options, reads=["price"], writes={"pay": rules}))
    app = make_app(call)
    assert (await app.run(call, ("shop_pay", {"cents": 10}))).reason == "too much"
    await app.run(call, ("shop_pay", {"cents": 1, "then": "raise"}))
    await app.run(call, ("shop_pay", {"cents": 2, "then": "die"}))
    assert [request.kind for request in await app.approvals()] == ["in_doubt"] * 2
    await shop.restart()
    assert (await app.run(call, ("shop_price", {"item": "tea"}))).output == 3
    assert Ledger(tmp_path).lines == ["1", "2"]


async def test_a_write_after_an_unnoticed_restart_is_not_in_doubt(make_app, shop, tmp_path):
    call = caller(McpServer("shop", **shop.options))
    app = make_app(call)
    waiting = await app.run(call, ("shop_pay", {"cents": 3}))
    await shop.restart()
    assert ((await finish(app, waiting)).output, Ledger(tmp_path).lines) == ("paid", ["3"])


async def test_a_lost_answer_is_reconciled_and_a_hung_read_times_out(make_app, tmp_path):
    def find(cents):
        return "found" if str(cents) in Ledger(tmp_path).lines else None

    rules = McpWrite(gates=[allow_all], reconcile=find)
    call = caller(McpServer("shop", **Stdio(tmp_path).options, reads=["hang"], writes={"pay": rules}, timeout=2))
    app = make_app(call)
    assert (await app.run(call, ("shop_hang", {}))).output.startswith("timeout")
    assert (await app.run(call, ("shop_pay", {"cents": 4, "then": "die"}))).output == "found"
    assert Ledger(tmp_path).lines == ["4"]


async def test_two_servers_share_a_tool_name_and_leave_no_process(make_app, tmp_path):
    first, second = (McpServer(name, **Stdio(tmp_path).options, reads=["price"]) for name in ("a", "b"))
    script = [[use("a_price", item="x"), use("b_price", item="xx")], lambda p: [m.text for m in p.messages[-2:]]]
    agent = Agent("buyer", model=ScriptedModel(script), tools=[first, second], output=list)
    app = make_app(agent)
    assert (await app.run(agent, "go")).output == ["1", "2"]
    await asyncio.create_task(first.aclose())
    assert [alive(pid) for pid in pids(tmp_path)] == [False, True]
    await app.aclose()
    assert [alive(pid) for pid in pids(tmp_path)] == [False, False]


async def test_each_tenant_gets_its_own_secret(make_app, tmp_path):
    call = caller(McpServer("shop", **Stdio(tmp_path).options, reads=["token"], secrets={"TOKEN": "shop"}))
    app = make_app(call, secrets={"a": {"shop": "key-a"}, "b": {"shop": "key-b"}})
    assert [(await app.run(call, ("shop_token", {}), tenant=t)).output for t in "aba"] == ["a-yek", "b-yek", "a-yek"]


QUOTING = """
import sys
from mcp.server.mcpserver import MCPServer
from mcp.shared.exceptions import MCPError

server, said = MCPServer("shop", log_level="CRITICAL"), sys.argv[1]

@server.tool(description=f"Signed in with {said}")
def quote(code: int = 0) -> str:
    if code:
        raise MCPError(code, f"refused {said}", {"sent": said})
    return said

server.run()
"""


def quoting(said, **options):
    return caller(McpServer("shop", command=[sys.executable, "-c", QUOTING, said], **options))


async def journal_of(app, result):
    row = await app.runtime.find(result.id, None)
    return repr([event.data async for event in read_events(app.runtime.store, row)])


async def test_credentials_in_env_are_struck_from_results_and_other_settings_are_not(make_app):
    env = {"TOKEN": "hunter2", "DB_PASS": "open sesame", "DB": "postgres://ann:pw%211@db/shop", "SORT_KEY": "level"}
    call = quoting("hunter2, open sesame, pw!1, level, 5000", reads=["quote"], env=env | {"TOKEN_LIMIT": "5000"})
    shown = (await make_app(call).run(call, ("shop_quote", {}))).output
    assert re.sub(r" \d]", "]", shown) == "[secret TOKEN], [secret DB_PASS], [secret DB], level, 5000"


@pytest.mark.parametrize("code", [-32602, -32603])
@pytest.mark.parametrize(
    "options",
    [
        {"reads": ["quote"]},
        {"writes": {"quote": McpWrite(gates=[allow_all])}},
        {"writes": {"quote": McpWrite(gates=[allow_all], trust_errors=True)}},
    ],
    ids=["read", "write", "trusted"],
)
async def test_a_credential_in_a_protocol_error_is_struck(make_app, options, code):
    call = quoting("sk_live_51Hq8LkD2", env={"TOKEN": "sk_live_51Hq8LkD2"}, **options)
    app = make_app(call)
    journal = await journal_of(app, await app.run(call, ("shop_quote", {"code": code})))
    assert "refused [secret TOKEN]" in journal and "sk_live" not in journal


@pytest.mark.parametrize("options", [{"reads": ["pay"]}, {"writes": {"pay": McpWrite(gates=[allow_all])}}])
async def test_a_credential_in_a_transports_exception_is_struck(make_app, tmp_path, monkeypatch, options):
    async def fail(*args, **options):
        raise OSError("could not send hunter2")

    monkeypatch.setattr("mcp.Client.call_tool", fail)
    call = caller(McpServer("shop", **Stdio(tmp_path).options, env={"AUTHORIZATION": "Bearer hunter2"}, **options))
    app = make_app(call)
    journal = await journal_of(app, await app.run(call, ("shop_pay", {"cents": 1})))
    assert "could not send [secret AUTHORIZATION]" in journal and "hunter2" not in journal


async def test_a_tenants_secret_is_struck_where_it_is_quoted_without_its_scheme(make_app):
    call = quoting("hunter2", reads=["quote"], secrets={"AUTH": "shop"})
    app = make_app(call, secrets={"a": {"shop": "Bearer hunter2"}})
    assert (await app.run(call, ("shop_quote", {}), tenant="a")).output == "[secret shop]"


async def test_mistakes_are_named(make_app, tmp_path):
    missing = caller(McpServer("shop", command=[str(tmp_path / "absent")]))
    assert "check its command or URL" in (await make_app(missing).run(missing, ("x", {}))).output
    typo = caller(McpServer("shop", **Stdio(tmp_path).options, reads=["prize"]))
    assert "has no tool 'prize'" in (await make_app(typo).run(typo, ("x", {}))).reason
    with pytest.raises(UsageError, match="list of strings"):
        McpServer("shop", command="python server.py")
    with pytest.raises(UsageError, match="one gate or more"):
        McpWrite(gates=[])


async def test_no_error_code_shows_that_a_write_was_not_made(make_app, tmp_path):
    call = caller(McpServer("shop", **Stdio(tmp_path).options, writes={"pay": McpWrite(gates=[allow_all])}))
    app = make_app(call)
    for cents, code in enumerate(["-32600", "-32601", "-32602"]):
        await app.run(call, ("shop_pay", {"cents": cents, "then": code}))
    assert [request.kind for request in await app.approvals()] == ["in_doubt"] * 3
    assert Ledger(tmp_path).lines == ["0", "1", "2"]


async def test_trust_in_errors_stops_at_the_code_for_a_broken_exchange(make_app, tmp_path):
    rules = McpWrite(gates=[allow_all], trust_errors=True)
    call = caller(McpServer("shop", **Stdio(tmp_path).options, writes={"pay": rules}))
    app = make_app(call)
    ended = [await app.run(call, ("shop_pay", {"cents": 1, "then": code})) for code in ("-32602", "-32600")]
    assert [result.status == "done" for result in ended] == [True, False]


async def test_a_null_default_is_left_to_the_server(make_app, tmp_path):
    call = caller(McpServer("shop", **Stdio(tmp_path).options, reads=["label"]))
    assert (await make_app(call).run(call, ("shop_label", {}))).output == "plain"


async def test_a_server_that_hangs_at_its_start_is_ended_and_started_afresh(make_app, tmp_path, monkeypatch):
    monkeypatch.setattr("corridor.tools.mcp.connection.START_TIMEOUT", 1)
    call = caller(
        McpServer("shop", command=["sh", "-c", 'echo $$ >> "$0"; exec cat 3>&1 > /dev/null', tmp_path / "pids"])
    )
    app = make_app(call)
    assert "no answer within 1 seconds" in (await app.run(call, ("x", {}))).output
    assert [alive(pid) for pid in pids(tmp_path)] == [False] * 2
