import asyncio
import contextlib
import json

import httpx2
import pytest

from corridor import App
from corridor.cli import main
from corridor.server import Server
from corridor.server.hosting import address_of, hosting, listen
from corridor.server.tables import access, server_sql
from tests.server.browser import PATIENCE, Browser, chromium_process, find_chromium
from tests.server.shop import FLOWS
from tests.support import Ledger, until


class Client(httpx2.AsyncClient):
    async def start(self, flow, input=None, **more):
        response = await self.post("/v1/runs", json={"flow": flow, "input": input, **more})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    async def reaches(self, id, status):
        async def there():
            run = (await self.get(f"/v1/runs/{id}")).json()
            return run if run["status"] == status else None

        return await until(there)

    async def waiting(self, flow="pay", input=None):
        """Start a run, and return the request that it stops at."""
        input = {"invoice": "INV-1", "cents": 9000} if flow == "pay" and input is None else input
        return (await self.reaches(await self.start(flow, input), "waiting"))["requests"][0]


class Site:
    """A real server on loopback."""

    def __init__(self, app, server, url, stack):
        self.app, self.server, self.url, self._stack = app, server, url, stack

    @property
    def sql(self):
        return server_sql(self.app.runtime.store)

    async def key(self, role="admin", tenant="acme", **options):
        return (await access.create_key(self.sql, 0.0, tenant, role, **options))[1]

    async def client(self, role="admin", tenant="acme", **options):
        headers = {"Authorization": f"Bearer {await self.key(role, tenant, **options)}"} if role else {}
        client = Client(base_url=self.url, headers=headers, timeout=100, verify=False, trust_env=False)
        return await self._stack.enter_async_context(client)


async def erase(store):
    """All of the tenant acme, by the real command."""
    words = ["erase", "--everything", "--tenant", "acme", "--by", "dpo", "--store", str(store)]
    with pytest.raises(SystemExit, match="0"):
        await asyncio.to_thread(main, words)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "corridor.db"


@pytest.fixture(params=["sqlite", "postgres"])
def anywhere(request, store):
    return store if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def serve(tmp_path, store):
    @contextlib.asynccontextmanager
    async def start(app=None, clock=None, **options):
        app = app or App(FLOWS, store=store, deps=tmp_path, **({"clock": clock} if clock else {}))
        server, listener = Server(app, **{"drain": 0} | options), listen("127.0.0.1", 0)
        async with hosting(server, listener), contextlib.AsyncExitStack() as stack:
            yield Site(app, server, address_of(listener), stack)

    return start


@pytest.fixture
async def site(serve):
    async with serve() as started:
        yield started


@pytest.fixture
async def admin(site):
    return await site.client(name="finance")


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path)


@pytest.fixture(scope="session")
def chromium_address(tmp_path_factory):
    pytest.importorskip("playwright", reason="needs playwright: pip install playwright")
    if not find_chromium():
        pytest.skip("needs chromium on PATH")
    with chromium_process(tmp_path_factory.mktemp("chromium")) as address:
        yield address


@pytest.fixture
async def browser(chromium_address):
    """A test fails if a script on any of its pages raised."""
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=PATIENCE)
    async with async_playwright() as playwright:
        connection = await playwright.chromium.connect_over_cdp(chromium_address, timeout=PATIENCE)
        browser = Browser(connection)
        try:
            yield browser
        finally:
            await connection.close()
    assert browser.errors == []


class Receiver:
    def __init__(self):
        self.status = 200
        self.posts = []

    async def answer(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        body, status = await reader.readexactly(int(headers["content-length"])), self.status
        writer.write(
            f"HTTP/1.1 {status} X\r\nLocation: /moved\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()
        )
        writer.close()
        self.posts.append({"path": first.split()[1], "headers": headers, "body": body, "status": status})

    def news(self, path="/all"):
        return [json.loads(post["body"]) for post in self.posts if (post["path"], post["status"]) == (path, 200)]


@pytest.fixture
async def receiver():
    receiver = Receiver()
    async with await asyncio.start_server(receiver.answer, "127.0.0.1", 0) as server:
        receiver.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield receiver
