"""`corridor proxy` as a process, with the official client in front and a real server behind."""

import asyncio
import contextlib
import json
import os
import re
import signal
import sys
from asyncio.subprocess import PIPE
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from tests.proxy.rig import REFUND, UP_TO, status
from tests.support import until

SMALL = REFUND | {"cents": 100}
PROXY = [sys.executable, "-m", "corridor", "proxy"]


@pytest.fixture
def file(rig):
    """Its server is a program."""
    command = json.dumps([sys.executable, str(Path(__file__).with_name("billing.py"))])
    upstream = f"upstream:\n  command: {command}\n  env:\n    TOKEN: ${{TOKEN}}\n"
    rig.file.write_text(f"name: billing\n{upstream}reads: [whoami]{UP_TO}")
    return str(rig.file)


@contextlib.asynccontextmanager
async def file_with_url(rig):
    async with rig.upstream() as url:
        rig.file.write_text(f"name: billing\nupstream: {{url: '{url}'}}\nreads: [invoice]{UP_TO}")
        yield str(rig.file)


def over_stdio(file, **options):
    """From another folder than the file's, as clients start it."""
    return Client(StdioServerParameters(command=PROXY[0], args=[*PROXY[1:], file], env=dict(os.environ)), **options)


@contextlib.asynccontextmanager
async def listening(*commands):
    """Their addresses. They start and stop side by side, as that is most of a test's time."""
    processes = [await asyncio.create_subprocess_exec(*words, "--port", "0", stderr=PIPE) for words in commands]
    try:
        lines = [(await process.stderr.readline()).decode() for process in processes]
        assert all(line.startswith("Serving on http://127.0.0.1:") for line in lines), lines
        yield [line.split()[-1] for line in lines]
    finally:
        for process in processes:
            if process.returncode is None:
                process.terminate()
        await asyncio.gather(*(process.communicate() for process in processes))
    assert [process.returncode for process in processes] == [0] * len(commands)


@contextlib.asynccontextmanager
async def over_http(url, key, headers=None, **options):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}", **(headers or {})}, timeout=120) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


async def new_key(cli, file, *options):
    code, said = await cli("keys", "create", "--app", file, *options)
    assert code == 0, said
    return re.search(r"cor_\w+", said)[0]


async def test_over_stdio_an_operator_decides_with_the_usual_commands(rig, cli):
    heard = []

    async def hear(notice):
        heard.append(type(notice))

    async with file_with_url(rig) as file:
        _, checked = await cli("proxy", file, "--check")
        assert checked.splitlines()[:3] == [
            "read   invoice",
            "write  refund  up_to(cents=5000)",
            "write  invoice_text  ask_always",
        ]
        async with over_stdio(file) as client:
            assert status(await client.call_tool("refund", REFUND)) == "pending"

        _, listed = await cli("approvals", "--app", file)
        assert 'billing_refund(currency="usd", invoice="INV-7", cents=$70.00)' in listed
        code, said = await cli("approve", re.search(r"req_\w+", listed)[0], "--app", file, "--by", "ana")
        assert (code, rig.paid) == (0, []) and f"corridor proxy {file}" in said
        assert "a proxy works its own runs" in (await cli("worker", file))[1]

        async with over_stdio(file, mode="legacy", message_handler=hear) as client:
            assert [status(await client.call_tool("refund", REFUND)) for _ in range(2)] == ["ok", "already_done"]
            rig.change(refund={"description": "Pays more."})
            assert status(await client.call_tool("refund", SMALL)) == "held"
            _, listed = await cli("approvals", "--store", rig.store)
            assert "Pay money back." in listed and "Pays more." in listed and not heard
            await cli("approve", re.search(r"req_\w+", listed)[0], "--store", rig.store, "--by", "ana")
            await until(lambda: types.ToolListChangedNotification in heard)
    assert rig.paid == ["refund INV-7 7000"]
    assert (await cli("verify", "--app", file))[0] == 0


async def test_a_kill_of_the_proxy_or_of_the_server_leaves_the_write_in_doubt(rig, file, cli, token):
    other = SMALL | {"invoice": "INV-8"}
    rig.then("kill the proxy")
    async with over_stdio(file) as client:
        assert (await client.call_tool("whoami")).content[0].text == f"[secret TOKEN], or backwards {token[::-1]}"
        with pytest.raises(MCPError):
            await client.call_tool("refund", SMALL)
    rig.then("die")
    async with over_stdio(file) as client:
        for arguments in (SMALL, other, other, SMALL):
            assert status(await client.call_tool("refund", arguments)) == "in_doubt"
        for request in await rig.operator.approvals():
            await cli("resolve", request.id, "--happened", "--result", '{"id": "re_9"}', "--app", file, "--by", "ana")
        for arguments in (SMALL, other):
            assert (await client.call_tool("refund", arguments)).structured_content == {"id": "re_9"}
    assert rig.paid == ["refund INV-7 100", "refund INV-8 100"]


async def test_sigterm_lets_a_write_finish_though_stdin_stays_open(rig):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "refund", "arguments": SMALL}},
    ]
    rig.then("hang")
    async with file_with_url(rig) as file:
        process = await asyncio.create_subprocess_exec(*PROXY, file, stdin=PIPE, stdout=PIPE)
        try:
            for message in messages:
                process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            await until(lambda: rig.paid)
            process.send_signal(signal.SIGTERM)
            rig.then("")
            assert await process.wait() == 0
        finally:
            process.stdin.close()
            await process.communicate()
    assert [run.status for run in await rig.operator.runs(flow="call:billing_refund")] == ["done"]


async def test_over_http_only_a_runners_key_gets_in_and_the_console_decides(rig, file, cli):
    ours = await new_key(cli, file, "--role", "runner", "--name", "agent")
    theirs = await new_key(cli, file, "--role", "runner", "--context", '{"customer": "cus_2"}')
    approver = await new_key(cli, file, "--role", "approver", "--name", "ana")
    stranger = await new_key(cli, file, "--role", "runner", "--tenant", "acme")
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "refund", "arguments": SMALL}}
    async with (
        listening([*PROXY, file, "--http"], [*PROXY[:-1], "serve", file]) as (url, console),
        httpx2.AsyncClient(timeout=120) as http,
    ):
        for key, origin, code in [("", "", 401), (stranger, "", 401), (approver, "", 403), (ours, "null", 403)]:
            headers = {"Authorization": key and f"Bearer {key}", "Origin": origin}
            answer = await http.post(url, json=call, headers={name: value for name, value in headers.items() if value})
            assert answer.status_code == code
        assert rig.paid == []

        async with over_http(url, ours) as client:
            [id] = (await client.call_tool("refund", REFUND)).meta["corridor/requests"]
        attempt = await http.post(
            f"{console}/v1/approvals/{id}/approve", json={}, headers={"Authorization": f"Bearer {ours}"}
        )
        assert attempt.status_code == 403
        signed_in = {"Authorization": f"Bearer {approver}"}
        page = (await http.get(f"{console}/approvals/{id}", headers=signed_in)).text
        form = {"csrf": re.search(r'name="csrf" value="(\w+)"', page)[1]}
        decided = await http.post(f"{console}/approvals/{id}/approve", data=form, headers=signed_in)
        assert "$70.00" in page and decided.status_code == 303

        async with over_http(url, ours, mode="legacy") as client:
            assert status(await client.call_tool("refund", REFUND)) == "ok"
        for key, headers in ((theirs, {}), (ours, {"Corridor-Session": "another"})):
            async with over_http(url, key, headers) as client:
                assert status(await client.call_tool("refund", REFUND)) == "pending"
    assert rig.paid == ["refund INV-7 7000"]
    assert len(await rig.operator.approvals()) == 2
