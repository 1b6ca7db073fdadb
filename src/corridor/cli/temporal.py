"""The options of the commands that can work through Temporal. Declare them all, then call `configure`."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from corridor.app import App
from corridor.errors import UsageError
from corridor.runtime.temporal.settings import Temporal, require_sdk

API_KEY = "CORRIDOR_TEMPORAL_API_KEY"  # never an option, which any user of the host could read


def _option(flag: str, metavar: str, help: str) -> Any:
    variable = "CORRIDOR_" + flag.removeprefix("--").replace("-", "_").upper()
    return typer.Option(flag, envvar=variable, metavar=metavar, help=help)


AddressOption = Annotated[
    str | None, _option("--temporal", "HOST:PORT", f"Let Temporal dispatch runs. An API key is read from ${API_KEY}.")
]
NamespaceOption = Annotated[str | None, _option("--temporal-namespace", "NAME", "By default, 'default'.")]
TaskQueueOption = Annotated[str | None, _option("--task-queue", "NAME", "The queue to serve. By default, 'corridor'.")]
RoutesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--route",
        envvar="CORRIDOR_ROUTES",
        metavar="FLOW=QUEUE",
        help="Run this flow on that task queue. Repeat it, and give every process the same routes.",
    ),
]
TlsOption = Annotated[
    bool | None,
    typer.Option(
        "--temporal-tls/--no-temporal-tls",
        envvar="CORRIDOR_TEMPORAL_TLS",
        help="By default, on if there is an API key or a certificate.",
    ),
]
CaOption = Annotated[Path | None, _option("--temporal-ca", "FILE", "The authority that signed Temporal's certificate.")]
CertOption = Annotated[Path | None, _option("--temporal-cert", "FILE", "A client certificate, as PEM.")]
KeyOption = Annotated[Path | None, _option("--temporal-key", "FILE", "That certificate's private key.")]


def configure(
    app: App,
    address: str | None,
    namespace: str | None,
    task_queue: str | None,
    routes: list[str] | None,
    tls: bool | None,
    ca: Path | None,
    cert: Path | None,
    key: Path | None,
) -> None:
    """Call it before the app is used. What is given replaces the app's own settings, and adds to its routes."""
    options = {"address": address, "namespace": namespace, "task_queue": task_queue, "tls": tls}
    options_and_files: dict[str, Any] = options | {"ca": ca, "cert": cert, "key": key}
    given = {name: value for name, value in options_and_files.items() if value is not None}
    settings = app.runtime.temporal if address is None or app.runtime.temporal else Temporal(address)
    if settings is None:
        # Ignoring them would run a routed flow, with no warning, where it was meant not to run.
        if given or routes:
            raise UsageError("task queues, routes and Temporal's other options need --temporal HOST:PORT")
        return
    require_sdk()
    api_key = os.environ.get(API_KEY, "").strip() or settings.api_key
    app.runtime.temporal = replace(
        settings, **given, api_key=api_key, routes={**settings.routes, **_routes(routes or [])}
    )


def describe(app: App) -> str:
    """The flows that this process works on."""
    settings, flows = app.runtime.temporal, list(app.runtime.registry.flows)
    if settings is None:
        return ", ".join(flows)
    served = ", ".join(flow for flow in flows if settings.queue_of(flow) == settings.task_queue) or "no flow"
    return f"{served}, from the task queue {settings.task_queue} at {settings.address}"


def _routes(pairs: list[str]) -> dict[str, str]:
    routes: dict[str, str] = {}
    for pair in pairs:
        flow, _, queue = pair.rpartition("=")
        if not flow or not queue:
            raise UsageError(f"--route takes FLOW=QUEUE, such as refund=payments; got {pair!r}")
        if routes.setdefault(flow, queue) != queue:
            raise UsageError(f"the flow {flow!r} is routed to both {routes[flow]!r} and {queue!r}: choose one")
    return routes
