"""Where Temporal is, and which flows run on which task queue."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from corridor.errors import UsageError
from corridor.extras import how_to_install

DEFAULT_QUEUE = "corridor"


@dataclass(frozen=True, slots=True)
class Temporal:
    """For `App(temporal=...)`. Runs are then carried out by workers, never by the process that starts them.

    Args:
        address: `HOST:PORT`.
        task_queue: The queue that this process serves, when it works.
        routes: A queue for each flow that has its own. The others run on the queue "corridor".
        tls: By default, on if there is an API key or any certificate.
        ca: A PEM file of the authority that signed the server's certificate. By default, the system's.
        cert: With `key`, the PEM files of a client certificate.
    """

    address: str
    namespace: str = "default"
    task_queue: str = DEFAULT_QUEUE
    routes: Mapping[str, str] = field(default_factory=dict)
    api_key: str | None = field(default=None, repr=False)
    tls: bool | None = None
    ca: str | Path | None = None
    cert: str | Path | None = None
    key: str | Path | None = None

    def __post_init__(self) -> None:
        found = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):(\d{1,5})", str(self.address), re.ASCII)
        if not found or not 0 < int(found[1]) < 2**16:
            raise UsageError("Temporal's address must be HOST:PORT, such as localhost:7233, with no scheme or user")
        if not isinstance(self.routes, Mapping):
            raise UsageError('routes must map flows\' names to task queues, as in {"refund": "payments"}')
        for name in (self.namespace, self.task_queue, *self.routes.values()):
            if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]{0,199}", name, re.ASCII):
                raise UsageError(f"{name!r} cannot name a namespace or a task queue: use letters, digits, and . _ -")
        if self.api_key is not None and not re.fullmatch(r"[!-~]+", str(self.api_key)):
            raise UsageError("Temporal's API key must be one word of ASCII: check for a stray space or line break")
        if (self.cert is None) != (self.key is None):
            raise UsageError("a client certificate for Temporal needs both its certificate file and its key file")
        if self.tls is False and (self.ca or self.cert):
            raise UsageError("certificates were given for Temporal, but TLS is turned off: drop one or the other")

    def queue_of(self, flow: str) -> str:
        return self.routes.get(flow, DEFAULT_QUEUE)


def require_sdk() -> None:
    """Only a worker needs it. A process that starts runs talks to PostgreSQL alone."""
    try:
        import temporalio  # noqa: F401
    except ImportError as error:
        raise UsageError(f"a Temporal worker needs temporalio ({error}). {how_to_install('temporal')}") from None
