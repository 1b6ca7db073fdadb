"""Saying no: every error as a status, a code and one message."""

from __future__ import annotations

import json
import logging
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from corridor.errors import CorridorError, NotFound, StoreError

log = logging.getLogger("corridor")
_CODES = {400: "malformed", 401: "unauthenticated", 403: "forbidden", 404: "not_found", 405: "method_not_allowed"}


class Refusal(CorridorError):
    def __init__(self, status: int, code: str, reason: str, *, retry_after: int | None = None) -> None:
        super().__init__(reason, code=code)
        self.status = status
        self.headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        if status == 401:
            self.headers["WWW-Authenticate"] = "Bearer"

    def body(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": self.reason}}

    def as_json(self) -> Response:
        return AsciiJson(self.body(), self.status, self.headers)


class AsciiJson(JSONResponse):
    """A ticket may hold a lone surrogate, which UTF-8 cannot carry, or a control character, which a terminal obeys."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def refusal_for(error: Exception, run_id: str | None = None) -> Refusal:
    """`run_id` is for the log: the run that the request was about, if it got as far as finding one."""
    about = {} if run_id is None else {"run_id": run_id}
    match error:
        case Refusal():
            return error
        case NotFound():
            return Refusal(404, error.code, error.reason)
        case StoreError(code="damaged" | "erased"):  # about one run, and trying again would not help
            return Refusal(409, error.code, error.reason)
        case StoreError():  # its message names the store's path or host, which is not a tenant's business
            log.error("a request failed: %s", error, extra=about)
            return Refusal(503, "store_unavailable", "the store cannot be reached; try again", retry_after=5)
        case CorridorError():
            return Refusal(422, error.code, error.reason)
        case RequestValidationError():
            return Refusal(422, "invalid", _problems(error))
        case HTTPException():
            refusal = Refusal(error.status_code, _CODES.get(error.status_code, "refused"), str(error.detail))
            refusal.headers.update(error.headers or {})
            return refusal
    log.error("a request failed", exc_info=error, extra=about)
    return Refusal(500, "internal", "the server failed; its log says why")


def _problems(error: RequestValidationError) -> str:
    """Values are left out, as they may be private."""
    if isinstance(error.body, bytes):
        return "the body must be JSON, sent with Content-Type: application/json"
    return "; ".join(f"{'.'.join(map(str, item['loc']))[:200]}: {item['msg']}" for item in error.errors()[:10])
