"""The HTTP API and the console. `corridor serve` runs them, and `Server` mounts them in an app of your own."""

from typing import TYPE_CHECKING

from corridor import lazy
from corridor.errors import UsageError
from corridor.extras import how_to_install

__all__ = ["Principal", "Quota", "Server", "Webhook"]

# Loaded on first use, so that the server's tables can be read and moved without the server extra.
_load = lazy.loader(__name__, {"Principal": "settings", "Quota": "settings", "Server": "site", "Webhook": "settings"})
__dir__ = lazy.lister(__all__, globals())

if TYPE_CHECKING:
    from corridor.server.settings import Principal, Quota, Webhook
    from corridor.server.site import Server
else:

    def __getattr__(name: str) -> object:
        try:
            return _load(name)
        except ModuleNotFoundError as error:
            if (error.name or "").startswith("corridor"):
                raise
            raise UsageError(f"the server needs {error.name}. {how_to_install('server')}") from None
