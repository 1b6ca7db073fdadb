"""A proxy in this process, between the official client and the billing server on loopback."""

import contextlib
import json
import textwrap

from mcp import Client
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from corridor import App
from corridor.proxy import calls
from corridor.proxy.config import read_config
from corridor.proxy.gateway import Proxy
from corridor.proxy.mcp_server import server_for
from corridor.server.hosting import address_of, listen, serving
from tests.proxy.billing import server_in
from tests.support import Ledger

REFUND = {"invoice": "INV-7", "cents": 7000}
UP_TO = """
writes:
  refund:
    money: {cents: usd}
    gates:
      - up_to: {cents: 5000}
"""


def status(result):
    return (result.meta or {}).get("corridor/status", "error" if result.is_error else "ok")


def message(result):
    return json.loads(result.content[-1].text)["message"]


class Rig:
    def __init__(self, folder, store):
        self.folder, self.store = folder, store
        self.file = folder / "billing.yaml"
        self.operator = App([], store)
        self.is_down = False
        self.headers = ""

    @property
    def paid(self):
        return Ledger(self.folder).lines

    def then(self, what):
        (self.folder / "then").write_text(what)

    def change(self, **tools):
        (self.folder / "changes.json").write_text(json.dumps(tools))

    async def request(self, tenant=None):
        [request] = await self.operator.approvals(tenant=tenant)
        return request

    async def approve(self, by="ana", **options):
        return await self.operator.approve((await self.request()).id, by=by, **options)

    @contextlib.asynccontextmanager
    async def upstream(self):
        manager = StreamableHTTPSessionManager(server_in(self.folder), json_response=True, stateless=True)

        async def answer(scope, receive, send):
            if not self.is_down:
                return await manager.handle_request(scope, receive, send)
            await send({"type": "http.response.start", "status": 503})
            return await send({"type": "http.response.body"})

        with listen("127.0.0.1", 0) as listener:
            async with manager.run(), serving(answer, listener):
                yield address_of(listener)

    @contextlib.asynccontextmanager
    async def proxy(self, rules, name="billing"):
        async with self.upstream() as url:
            head = f"name: {name}\nupstream:\n  url: {url}\n  headers:\n    Authorization: Bearer ${{TOKEN}}\n"
            self.file.write_text(head + self.headers + textwrap.dedent(rules).lstrip("\n"))
            proxy = Proxy(read_config(self.file), self.store)
            async with proxy.running(drain=30):
                yield proxy

    @contextlib.asynccontextmanager
    async def client(self, rules, name="billing"):
        async with self.proxy(rules, name) as proxy:
            caller = calls.Client("agent", proxy.config.context, "default")
            async with Client(server_for(proxy, lambda _: caller)) as client:
                yield client
