"""Signing in and out, and the files that every page loads."""

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from corridor.errors import NotFound
from corridor.server.console.pages import Form, go, link, own_page, page, set_cookie, static_files
from corridor.server.guard import ONLY_SENDS, SESSION_COOKIE
from corridor.server.tables import access, server_sql

SESSION_SECONDS = 12 * 3600
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

router = APIRouter()


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in static_files():
        raise NotFound("there is no such file")
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}  # pages ask for them by a digest
    return Response(static_files()[name], media_type=_TYPES[name.rpartition(".")[2]], headers=headers)


@router.get("/sign-in")
async def sign_in_page(request: Request, token: str = "", then: str = "") -> Response:
    service = request.state.service
    if not request.state.uses_keys:
        return go(request)
    if not token:
        return await page(request, "sign_in.html", then=then)
    key = await access.key_for_session(server_sql(service.store), service.clock(), token, "link")
    return await _enter(request, key, then, "This link has expired. Sign in with a key.")


@router.post("/sign-in")
async def sign_in(request: Request, form: Form) -> Response:
    if not request.state.uses_keys:
        return go(request)
    key = await access.key_for_secret(server_sql(request.state.service.store), form.get("key", "").strip())
    return await _enter(request, key, form.get("then", ""), "That key is not valid, or has been revoked.")


@router.post("/sign-out")
async def sign_out(request: Request, form: Form) -> Response:
    await access.close_session(server_sql(request.state.service.store), request.cookies.get(SESSION_COOKIE, ""))
    response = go(request, "sign-in")
    set_cookie(request, response, SESSION_COOKIE, "", 0)
    return response


async def _enter(request: Request, key: access.Key | None, then: str, problem: str) -> Response:
    if key is None:
        return await page(request, "sign_in.html", 401, then=then, problem=problem)
    if key.role == "sender":
        return await page(request, "sign_in.html", 403, then=then, problem=f"That key cannot sign in: {ONLY_SENDS}.")
    service = request.state.service
    token = await access.open_session(server_sql(service.store), service.clock(), key, "cookie", SESSION_SECONDS)
    response = RedirectResponse(link(request) + own_page(then)[1:], 303)
    set_cookie(request, response, SESSION_COOKIE, token, SESSION_SECONDS)
    return response
