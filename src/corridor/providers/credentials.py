"""Keeps keys and passwords out of error text. Servers and SDKs quote what they were sent."""

from __future__ import annotations

import base64
import re
from urllib.parse import quote, unquote, urlsplit

from corridor.providers.endpoint import Endpoint

_SHORTEST = 8  # anything shorter is a placeholder, such as "ollama", and would be found in ordinary words
_SHORTEST_PASSWORD = 4  # a shorter one is removed only where it stands in a URL
_URL_LOGIN = re.compile(r"(?<=://)[^\s/]*@")
_URL_QUERY = re.compile(r"""(://[^\s?]*)\?[^\s'"]*""")
_SECRET_PARAMETER = re.compile(r"key|token|secret|sig|password|code", re.IGNORECASE)


def without_credentials(text: str, endpoint: Endpoint) -> str:
    for secret in sorted(_secrets(endpoint), key=len, reverse=True):
        text = text.replace(secret, "[key]")
        if len(secret) > 2 * _SHORTEST:  # a long message may have been cut in the middle of it
            text = re.sub(rf"{re.escape(secret[: 2 * _SHORTEST])}\S*", "[key]", text)
    return _URL_QUERY.sub(r"\1", _URL_LOGIN.sub("", text))


def _secrets(endpoint: Endpoint) -> set[str]:
    found = {endpoint.key}
    found.update(value for name, value in endpoint.query.items() if _SECRET_PARAMETER.search(name))
    found = {secret for secret in found if len(secret) >= _SHORTEST}
    address = urlsplit(endpoint.url)
    if address.password:
        password = unquote(address.password)
        login = f"{unquote(address.username or '')}:{password}"
        found.add(base64.b64encode(login.encode(errors="replace")).decode())
        if len(password) >= _SHORTEST_PASSWORD:
            found.add(password)
    return found | {quote(secret, safe="", errors="replace") for secret in found}
