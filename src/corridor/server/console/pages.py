"""Rendering a page, and reading a form that one of our pages posted."""

import functools
import hmac
import re
import secrets
from hashlib import sha256
from importlib.resources import files
from typing import Annotated, Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import jinja2
from fastapi import Depends, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from corridor.server.caller import Caller
from corridor.server.console import wording
from corridor.server.guard import SESSION_COOKIE, local_path
from corridor.server.refusals import Refusal

_VISITOR_COOKIE = "corridor_visitor"
_MOST_COUNTED = 1000
_PAGE = re.compile(r"/(?!v1\b|sign-|static\b)([a-z][a-z.-]*(/[^/\\?]+){0,2})?(\?.*)?")
_ACTION = re.compile(r"^(/(?:approvals|runs)/[^/]+)/.*")


@functools.cache
def static_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in files(__package__).joinpath("static").iterdir()}


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=wording.visible,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(wording.FILTERS)
    environment.globals["edition"] = sha256(b"".join(static_files().values())).hexdigest()[:10]
    return environment


def link(request: Request, *segments: object, **query: object) -> str:
    """A URL of the console, wherever it is mounted. No segment can pass for two, and empty parameters are left out."""
    path = "/".join(quote(str(segment), safe="", errors="replace") for segment in segments)
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, errors="replace")
    return f"{quote(request.scope.get('root_path', ''))}/{path}{'?' if given else ''}{given}"


def go(request: Request, *segments: object, **query: object) -> Response:
    return RedirectResponse(link(request, *segments, **query), 303)


async def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    caller: Caller | None = request.state.caller
    waiting = ""
    pauses = await caller.reader.pauses() if caller and not caller.reader.scope else []
    if caller:
        count = await caller.reader.count_open_requests(_MOST_COUNTED)
        waiting = f"{count - 1}+" if count == _MOST_COUNTED else str(count or "")
    return _render(request, template, status, waiting=waiting, pauses=pauses, **values)


def refusal_page(request: Request, refusal: Refusal) -> Response:
    # A stranger's body is refused for its size before anything asks who they are.
    is_signed_out = request.state.uses_keys and not request.state.caller and refusal.status in (401, 413)
    if is_signed_out and request.method == "GET":
        wanted = quote(local_path(request), safe="/%", errors="replace")
        wanted += f"?{request.url.query}" if request.url.query else ""
        return go(request, "sign-in", then=None if wanted == "/" else wanted)
    values: dict[str, Any] = {"waiting": "", "pauses": []}
    if is_signed_out and local_path(request) != "/sign-in":
        problem = "your sign-in has ended, so nothing was done. Sign in, and you will go back to try again"
        response = _render(request, "sign_in.html", 401, then=_came_from(request), problem=problem, **values)
    else:
        response = _render(request, "refused.html", refusal.status, refusal=refusal, back=_came_from(request), **values)
    response.headers.update(refusal.headers)
    return response


def own_page(address: str) -> str:
    """`address`, if it is a page of the console, from the console's root. So no crafted link can lead elsewhere."""
    return quote(address, safe="/%?&=+~:,", errors="replace") if _PAGE.fullmatch(address) else ""


def _came_from(request: Request) -> str:
    """The page that a form or a link was on. One that came back with a problem has its action's address."""
    try:
        referrer = urlsplit(request.headers.get("referer", ""))
    except ValueError:
        return ""
    root = link(request)
    if referrer.netloc != request.headers.get("host") or not referrer.path.startswith(root):
        return ""
    path = _ACTION.sub(r"\1", f"/{referrer.path.removeprefix(root)}")
    return own_page(f"{path}?{referrer.query}".removesuffix("?"))


def _render(request: Request, template: str, status: int, **values: Any) -> Response:
    visitor = request.cookies.get(_VISITOR_COOKIE) or secrets.token_hex(24)
    html = _templates().get_template(template)
    shared = {
        "link": functools.partial(link, request),
        "me": request.state.caller,
        "uses_keys": request.state.uses_keys,
        "now": request.state.service.clock(),
        "csrf": _csrf_token(request, visitor),
        "theme": request.cookies.get("corridor_theme"),
        "problem": "",
    }
    response = HTMLResponse(html.render(shared | values), status)
    if visitor != request.cookies.get(_VISITOR_COOKIE):
        set_cookie(request, response, _VISITOR_COOKIE, visitor, None)
    return response


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int | None) -> None:
    path, secure = link(request).rstrip("/") or "/", request.scope["scheme"] == "https"
    response.set_cookie(name, value, seconds, path=path, secure=secure, httponly=True, samesite="lax")


def _csrf_token(request: Request, visitor: str) -> str:
    """Bound to the session, where there is one, so that a neighbouring site gains nothing by planting a cookie."""
    return sha256(f"csrf:{visitor}:{request.cookies.get(SESSION_COOKIE, '')}".encode(errors="replace")).hexdigest()


async def _form(request: Request) -> dict[str, str]:
    try:
        pairs = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True, max_num_fields=5000)
    except ValueError:
        raise Refusal(400, "malformed", "this form has too many fields") from None
    form = {name: value.replace("\r\n", "\n") for name, value in pairs}
    visitor = request.cookies.get(_VISITOR_COOKIE)
    if not visitor or not hmac.compare_digest(form.pop("csrf", "").encode(), _csrf_token(request, visitor).encode()):
        raise Refusal(403, "csrf", "nothing was done. Load the page again, and try again")
    return form


Form = Annotated[dict[str, str], Depends(_form)]
