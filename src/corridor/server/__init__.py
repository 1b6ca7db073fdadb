"""The HTTP API and the console. `corridor serve` runs them, and `Server` mounts them in an app of your own."""

from corridor.errors import UsageError
from corridor.extras import how_to_install

try:
    from corridor.server.settings import Principal, Quota, Webhook
    from corridor.server.site import Server
except ModuleNotFoundError as error:
    if (error.name or "").startswith("corridor"):
        raise
    raise UsageError(f"the server needs {error.name}. {how_to_install('server')}") from None

__all__ = ["Principal", "Quota", "Server", "Webhook"]
