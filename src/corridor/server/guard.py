"""What every request passes first: who it is from, whether it is forged, and its tenant's limits.

All of that is settled before its body is read, so a refusal is quick however large the request.
"""

from __future__ import annotations

import asyncio
import inspect
import re
import time
from collections.abc import Awaitable, Callable
from typing import TypeAlias
from urllib.parse import unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from corridor.server.caller import Caller
from corridor.server.refusals import Refusal, refusal_for
from corridor.server.service import Service
from corridor.server.settings import Principal
from corridor.server.tables import access, server_sql

Authenticate: TypeAlias = Callable[[Request], Principal | Awaitable[Principal | None] | None]

SESSION_COOKIE = "corridor_session"
MCP_PATH = "/v1/mcp"
ONLY_SENDS = "a sender can only send events, with POST /v1/events"
BODY_SECONDS = 30.0
_STRANGER_BYTES = 4096  # room to sign in
_OPEN = ("/health", "/v1/health", "/openapi.json", "/v1/openapi.json")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(
        self,
        inner: ASGIApp,
        service: Service,
        authenticate: Authenticate | None,
        refuse: Callable[[Request, Refusal], Response],
    ) -> None:
        self._inner = inner
        self._service = service
        self._authenticate = authenticate
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        uses_keys = self._authenticate is None
        state = {"service": self._service, "guard": self, "caller": None, "run_id": None, "uses_keys": uses_keys}
        scope = {**scope, "path": _with_slashes_kept(scope), "state": {**scope.get("state", {}), **state}}
        request, began, answered = Request(scope, receive), time.perf_counter(), False

        async def answer(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered, headers = True, MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if message["status"] == 503 and self._service.started:
                    self._service.health.suspect()
                if caller := request.state.caller:
                    route = getattr(scope.get("route"), "name", None) or "none"
                    seconds = time.perf_counter() - began
                    self._service.metrics.count_request(caller.tenant, route, message["status"], seconds)
            await send(message)

        try:
            body = await self._admit(request)
            if is_api(request) and bearer(request):  # no page of another site can send a key
                _label_json(scope, body)
            await self._inner(scope, replaying(body, receive), answer)
        except ClientDisconnect:
            pass
        except Exception as error:
            if answered:
                raise
            await self._refuse(request, refusal_for(error, request.state.run_id))(scope, receive, answer)

    async def _admit(self, request: Request) -> bytes:
        """Returns the body."""
        path, service = local_path(request), self._service
        if not service.started:
            raise Refusal(503, "not_started", "the server is not running. If it is mounted, enter its `lifespan`")
        if path in _OPEN or path.startswith("/static/"):
            return b""
        if path == MCP_PATH and _has_foreign_origin(request):
            raise Refusal(403, "cross_site", "MCP does not take requests from the pages of another site")
        principal = await self.identify(request)
        if principal is None and is_api(request):
            how = "send a valid key, as `Authorization: Bearer KEY`" if request.state.uses_keys else "sign in first"
            raise Refusal(401, "unauthenticated", how)
        if principal and principal.role == "sender" and (request.method, path) != ("POST", "/v1/events"):
            raise Refusal(403, "forbidden", ONLY_SENDS)
        if principal:
            request.state.caller = Caller.of(service, principal)
            service.quotas.count_request(principal.tenant)
        if request.method in ("GET", "HEAD"):
            return b""
        if not bearer(request) and _is_cross_site(request):  # a browser adds cookies by itself, but never a key
            raise Refusal(403, "cross_site", "this request came from another site")
        return await _read(request, service.quotas.of(principal.tenant).body_bytes if principal else _STRANGER_BYTES)

    async def identify(self, request: Request) -> Principal | None:
        if self._authenticate:
            answer = self._authenticate(request)
            found = await answer if inspect.isawaitable(answer) else answer
            if found is not None and not isinstance(found, Principal):
                raise TypeError(f"authenticate must return a Principal or None; got {type(found).__name__}")
            return found
        sql, key = server_sql(self._service.store), None
        if secret := bearer(request):
            key = await access.key_for_secret(sql, secret)
        elif (token := request.cookies.get(SESSION_COOKIE)) and not is_api(request):
            key = await access.key_for_session(sql, self._service.clock(), token, "cookie")
        if key is None:
            return None
        return Principal(key.tenant, key.role, key.name, context=key.context, vouches=key.vouches, groups=key.groups)


def local_path(request: Request) -> str:
    """The path below wherever the server is mounted."""
    return str(request.scope["path"].removeprefix(request.scope.get("root_path", "")))


def is_api(request: Request) -> bool:
    path = local_path(request)
    return path.startswith("/v1/") or path in ("/v1", "/metrics", *_OPEN)


def bearer(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _is_cross_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    try:
        return "origin" in request.headers and urlsplit(request.headers["origin"]).netloc != request.headers.get("host")
    except ValueError:
        return True


def _has_foreign_origin(request: Request) -> bool:
    """MCP asks for this on every request, with a key or without.

    A site that points its own name at this server sends a matching `Host`. It has no certificate here, though, so
    over plain HTTP an origin must also name this machine.
    """
    if "origin" not in request.headers:
        return False
    try:
        origin = urlsplit(request.headers["origin"].lower())
    except ValueError:
        return True
    if origin.netloc != request.headers.get("host", "").lower():
        return True
    address, _ = request.scope.get("server") or ("localhost", None)
    return origin.scheme != "https" and origin.hostname not in ("localhost", "127.0.0.1", "::1", address)


def _with_slashes_kept(scope: Scope) -> str:
    """A run's id may hold a slash. It stays escaped, as does the escape itself, until the route has been chosen."""
    raw = (scope.get("raw_path") or b"").decode("latin-1")
    if unquote(raw) != scope["path"]:  # something in front of us has rewritten the path
        return str(scope["path"].replace("%", "%25"))
    return unquote(re.sub("%(2[5fF])", r"%25\1", raw))


async def _read(request: Request, limit: int) -> bytes:
    too_large = Refusal(413, "too_large", f"the body may have up to {limit} bytes")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and (len(declared) > 18 or int(declared) > limit):
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except TimeoutError:
        raise Refusal(408, "too_slow", f"the body did not arrive within {BODY_SECONDS:g} seconds") from None
    return bytes(body)


def _label_json(scope: Scope, body: bytes) -> None:
    """`curl -d '{}'` calls its JSON a form."""
    headers = MutableHeaders(scope=scope)
    if body.lstrip().startswith(b"{") and headers.get("content-type") in (None, "application/x-www-form-urlencoded"):
        headers["content-type"] = "application/json"


def replaying(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
