"""`Server`: the API, the console and a worker, as one ASGI app."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from importlib.metadata import version
from urllib.parse import quote

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from corridor.app import App
from corridor.errors import CorridorError, UsageError
from corridor.server import agui, api, calls
from corridor.server.console import inbox, insights, ledger, memories, policy, retry, run_page, runs, sign_in, start
from corridor.server.console.pages import refusal_page
from corridor.server.guard import MCP_PATH, Authenticate, Guard, is_api
from corridor.server.mcp import McpEndpoint
from corridor.server.refusals import AsciiJson, Refusal, refusal_for
from corridor.server.service import Service
from corridor.server.settings import Quota, Webhook
from corridor.values.durations import seconds_in


class Server:
    """Run it with any ASGI server. To mount it in your own app, enter `lifespan` in that app's lifespan.

    Args:
        authenticate: Takes the request, without its body, and returns a `Principal` or None. It replaces keys.
        quota: Every tenant's limits, or a function that gives one tenant's.
        drain: On shutdown, the seconds that runs in progress get. Slower ones are left for the next server.
    """

    def __init__(
        self,
        app: App,
        *,
        authenticate: Authenticate | None = None,
        quota: Quota | Callable[[str], Quota] | None = None,
        webhooks: Sequence[Webhook] = (),
        drain: float = 20.0,
    ) -> None:
        if not isinstance(app, App):
            raise UsageError(f"Server takes an App, as in Server(App([support])); got {app!r}")
        if not isinstance(webhooks, list | tuple) or not all(isinstance(hook, Webhook) for hook in webhooks):
            raise UsageError("webhooks= takes a list, as in webhooks=[Webhook(url, secret)]")
        if not (quota is None or isinstance(quota, Quota) or callable(quota)):
            raise UsageError(f"quota= takes a Quota, or a function of the tenant that returns one; got {quota!r}")
        if not (authenticate is None or callable(authenticate)):
            raise UsageError("authenticate= takes a function of the request, which returns a Principal or None")
        self.service = Service(app, quota or Quota(), webhooks, seconds_in(drain, "drain"))
        self._mcp = McpEndpoint(self.service.flows.values())
        self._routes = self._build()
        self._guard = Guard(self._routes, self.service, authenticate, _refuse)

    @contextlib.asynccontextmanager
    async def lifespan(self, _app: object = None, /) -> AsyncIterator[None]:
        """Work runs and send webhooks; at the end, drain and close the app."""
        async with self.service.running():
            await self._mcp.start(self.service)
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._guard if scope["type"] == "http" else self._routes)(scope, receive, send)

    def _build(self) -> FastAPI:
        site = FastAPI(
            title="Corridor",
            version=version("corridor"),
            lifespan=self.lifespan,
            openapi_url=None,  # FastAPI's own pages load scripts from a CDN
            redirect_slashes=False,
            generate_unique_id_function=lambda route: route.name,
            exception_handlers=dict.fromkeys(
                (CorridorError, HTTPException, RequestValidationError, Exception), _handle
            ),
            telemetry={"auto_configure": False, "logs": False},  # a log of a refused body would hold customers' text
        )
        for router in (api.router, calls.router, agui.router):
            site.include_router(router, prefix="/v1", dependencies=[api.DECLARES_KEY], responses=api.REFUSED)
        site.include_router(api.open_router, prefix="/v1")
        site.router.add_route(MCP_PATH, self._mcp, name="mcp", include_in_schema=False)  # type: ignore[arg-type]
        for pages in (sign_in, inbox, start, retry, runs, run_page, ledger, insights, policy, memories):
            site.include_router(pages.router, include_in_schema=False)

        async def openapi(request: Request) -> Response:
            return AsciiJson(site.openapi() | {"servers": [{"url": quote(request.scope.get("root_path", "")) or "/"}]})

        # Probes, scrapers and generators look at the root by default.
        site.add_api_route("/health", api.health, methods=["GET", "HEAD"], include_in_schema=False)
        site.add_api_route("/v1/health", api.health, methods=["HEAD"], include_in_schema=False)
        site.add_api_route("/metrics", api.metrics, include_in_schema=False)
        for path in ("/v1/openapi.json", "/openapi.json"):
            site.router.add_route(path, openapi, include_in_schema=False)
        return site


async def _handle(request: Request, error: Exception) -> Response:
    return _refuse(request, refusal_for(error, request.state.run_id))


def _refuse(request: Request, refusal: Refusal) -> Response:
    return refusal.as_json() if is_api(request) else refusal_page(request, refusal)
