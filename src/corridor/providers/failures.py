"""Turns whatever went wrong in a call into one `ModelError`, and decides whether trying again could help."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from corridor.errors import ModelError
from corridor.providers.credentials import without_credentials
from corridor.providers.endpoint import NO_KEY, Endpoint

_TRANSPORTS = {"openai", "anthropic", "google", "httpx", "httpx2", "httpcore", "httpcore2", "aiohttp", "anyio"}
# These are searched for in an error's codes, and never in its message.
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|billing|credit_balance|(spend|usage)_limit|budget_exceeded")
_BUSY = re.compile(r"rate_limit|overloaded", re.IGNORECASE)
_BAD_REQUEST = re.compile(
    r"invalid|validation|bad_?request|unsupported|authenticat|permission|not_?found|precondition|mismatch"
    r"|too_(large|long)|context_(length|window)|exceed_con|max_output_tokens|policy|content_filter|image",
    re.IGNORECASE,
)
_HINTS = {401: "Check the API key.", 404: "Check the model's name and the base URL."}
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')
_DETAIL_LENGTH = 600


def explain(error: Exception, name: str, endpoint: Endpoint) -> ModelError:
    """One line that names the model, the cause and, where there is one, the fix. It never holds the key."""
    found = error if isinstance(error, ModelError) else _classify(error, endpoint)
    reason = without_credentials(found.reason, endpoint)
    if found.status in (401, 403) and endpoint.key == NO_KEY:
        reason += " None was sent: pass api_key= to model(), as the environment's key is not sent to other hosts."
    # A server's text reaches terminals and logs, so it may not carry control characters.
    reason = " ".join("".join(letter if letter.isprintable() else " " for letter in reason).split())
    return ModelError(
        f"{name}: {reason}", status=found.status, retryable=found.retryable, retry_after=found.retry_after
    )


def reported(body: Any) -> ModelError:
    """The error that a server put inside a successful response."""
    codes = _codes(body)
    status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), None)
    named = " ".join(codes)
    if _OUT_OF_CREDIT.search(named):
        retryable = False
    elif _BUSY.search(named):
        retryable = True
    else:
        retryable = not _BAD_REQUEST.search(named) and (status is None or _transient(status))
    return ModelError(f"the server reported an error: {_detail(body)}", status=status, retryable=retryable)


def cut_off() -> ModelError:
    return ModelError("the response ended before the reply was complete", retryable=True)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that the server asks for, in seconds. It may be given in milliseconds, in seconds or as a date."""
    for header, unit in (("retry-after-ms", 1000), ("x-ms-retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[header]) / unit
            if math.isfinite(seconds):
                return max(0.0, seconds)
    until = _date(headers.get("retry-after"))
    if until is None:
        return None
    # Measured against the server's clock, so that a wrong clock here neither shortens nor stretches the wait.
    return max(0.0, (until - (_date(headers.get("date")) or datetime.now(UTC))).total_seconds())


def _date(text: str | None) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text or "")
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _classify(error: Exception, endpoint: Endpoint) -> ModelError:
    response = getattr(error, "response", None)
    body = getattr(error, "body", None) or getattr(error, "details", None)
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    if response is not None and isinstance(status, int):
        return _refused(status, response.headers, body)
    if body:
        return reported(body)
    from_transport = type(error).__module__.partition(".")[0] in _TRANSPORTS and not isinstance(error, ValueError)
    if from_transport or isinstance(error, OSError):
        cause = error.__cause__ or error
        why = str(cause) or type(cause).__name__
        hint = "Check that the server is running and that the base URL is right."
        return ModelError(f"cannot reach {endpoint.shown}, or the connection broke ({why}). {hint}", retryable=True)
    why = str(error) if isinstance(error, ValueError) else repr(error)
    return ModelError(f"cannot use the response from {endpoint.shown}: {why[:_DETAIL_LENGTH]}. Check the base URL.")


def _refused(status: int, headers: Mapping[str, str], body: Any) -> ModelError:
    text = json.dumps(body, default=str)
    wait = retry_after(headers)
    if wait is None and (delay := _RETRY_DELAY.search(text)):
        wait = float(delay[1])
    out_of_credit = _OUT_OF_CREDIT.search(" ".join(_codes(body)))
    retryable = _transient(status) and not out_of_credit and headers.get("x-should-retry") != "false"
    hint = f"It redirects to {headers.get('location')}; use that base URL." if status < 400 else _HINTS.get(status, "")
    reason = f"HTTP {status}: {_detail(body).rstrip('.')}. {hint}"
    return ModelError(reason, status=status, retryable=retryable, retry_after=wait)


def _transient(status: int) -> bool:
    return status in (408, 409, 425, 429) or (status >= 500 and status != 501)


def _inner(body: Any) -> Any:
    if isinstance(body, list) and body:
        body = body[0]
    return body.get("error") or body if isinstance(body, dict) else body


def _codes(body: Any) -> list[str]:
    error = _inner(body)
    fields = error if isinstance(error, dict) else {}
    return [str(fields.get(key)) for key in ("status_code", "code", "status", "type")]


def _detail(body: Any) -> str:
    error = _inner(body)
    if not isinstance(error, dict):
        return str(error or "no detail was given")[:_DETAIL_LENGTH]
    text = str(error.get("message") or error.get("detail") or error)[:_DETAIL_LENGTH]
    param = error.get("param")
    return f"{text} (parameter {param})" if param and str(param) not in text else text
