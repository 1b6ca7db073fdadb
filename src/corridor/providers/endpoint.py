"""Where a hosted model lives, and which key may be sent there."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from corridor.errors import ModelError, UsageError

NO_KEY = "no-key"  # The SDKs insist on a key, and given none they would send the environment's to any host.


@dataclass(frozen=True, slots=True)
class Provider:
    """A provider's own address, and the environment variables that its SDK documents."""

    url: str
    url_variable: str
    key_variables: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Endpoint:
    """`ambient` is true where the environment's credentials belong: the provider, or the URL set beside them."""

    url: str
    key: str = field(default=NO_KEY, repr=False)
    ambient: bool = False

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def shown(self) -> str:
        """The URL without a password or query, for messages."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    def withheld(self, variable: str) -> list[str]:
        """The names of the headers in `variable` that must not come here. The SDKs would add them for any host."""
        lines = [] if self.ambient else os.environ.get(variable, "").split("\n")
        return [line.partition(":")[0].strip() for line in lines if ":" in line]

    def root(self, *suffixes: str) -> str:
        """The URL without its query, and without any of `suffixes`, which the SDK adds itself."""
        url = self.url.partition("?")[0].rstrip("/")
        for suffix in suffixes:
            url = url.removesuffix(suffix)
        return url


def locate(provider: Provider, base_url: str | None, api_key: str | None) -> Endpoint:
    """The environment's key goes to the provider or to the environment's own URL, and never to another host."""
    configured = os.environ.get(provider.url_variable, "").strip()
    url = base_url or configured or provider.url
    ambient = _origin(url) in (_origin(provider.url), _origin(configured))
    keys = [api_key or ""]
    if ambient:
        keys += [os.environ.get(variable, "") for variable in provider.key_variables]
    return Endpoint(url, next((key.strip() for key in keys if key.strip()), NO_KEY), ambient)


def check_ready(name: str, provider: Provider, endpoint: Endpoint) -> None:
    """Raise unless a call can be made. This waits for the first call, so that a module imports without keys."""
    if not _origin(endpoint.url):
        raise ModelError(f"{name}: {provider.url_variable} must be a URL that starts with http:// or https://")
    if endpoint.key == NO_KEY and provider.key_variables and _origin(endpoint.url) == _origin(provider.url):
        raise ModelError(f"{name} needs an API key: set {provider.key_variables[0]}, or pass api_key= to model()")
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise ModelError(f"{name}: the API key holds a line break or a character outside ASCII; copy it again")


def check_url(base_url: object) -> None:
    if not isinstance(base_url, str) or not _origin(base_url):
        raise UsageError(f"base_url must be a URL such as 'http://localhost:8000/v1', not {_quotable(base_url)}")


def _quotable(base_url: object) -> str:
    """A URL that cannot be parsed may still hold a password or a key."""
    return repr(str(base_url).rpartition("@")[2].partition("?")[0])


def _origin(url: str) -> tuple[str, str, int | None] | None:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and url.isprintable():
            return parts.scheme, parts.hostname, parts.port
    except ValueError:
        pass
    return None
