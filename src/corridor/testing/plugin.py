"""The pytest plugin. Its fixtures have a prefix, since `app` and `clock` are taken in many projects.

Every pytest run loads this file, in any project, so it imports the rest of Corridor only when a fixture is used.
"""

from __future__ import annotations

import datetime
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from corridor.app import App
    from corridor.flows.flow import Part
    from corridor.models.base import Model
    from corridor.testing.scripted import ScriptedModel

_CLOSING = "corridor-closing"


class Clock:
    """Seconds since the epoch, which pass only when a test says so."""

    def __init__(self) -> None:
        self.now = datetime.datetime(2030, 1, 1, tzinfo=datetime.UTC).timestamp()

    def __call__(self) -> float:
        return self.now

    def advance(self, by: float | datetime.timedelta) -> None:
        from corridor.values.durations import seconds_in

        self.now += seconds_in(by, "the time to advance by")


@pytest.fixture
def corridor_clock() -> Clock:
    """The clock of every `corridor_app`. After `advance(...)`, resume a run to wake it or to expire its request."""
    return Clock()


@pytest.fixture
def corridor_model() -> type[ScriptedModel]:
    """`corridor_model(replies)` makes a scripted model."""
    from corridor.testing.scripted import ScriptedModel

    return ScriptedModel


@pytest.fixture
def corridor_app(request: pytest.FixtureRequest, tmp_path: Path, corridor_clock: Clock) -> Callable[..., App]:
    """`corridor_app(*flows, model=None, **options)` makes an `App`. Those of one test share a scratch store.

    `model` answers in place of every model in the flows, so they need not be built for testing.
    """
    from corridor.app import App
    from corridor.models.base import Model
    from corridor.providers.spec import model as build_model

    closes = request.config.pluginmanager.hasplugin(_CLOSING)
    apps: list[App] = request.getfixturevalue("_corridor_apps") if closes else []

    def make(*flows: Part, model: Model | str | None = None, **options: Any) -> App:
        defaults: dict[str, Any] = {"store": tmp_path / "corridor.db", "clock": corridor_clock}
        app = App(list(flows), **defaults | options)
        if model is not None:
            stand_in = build_model(model)
            app.runtime.services.stand_in = lambda part: stand_in if isinstance(part, Model) else part
        apps.append(app)
        return app

    return make


def pytest_configure(config: pytest.Config) -> None:
    """An app is closed on the test's own event loop, which only pytest-asyncio can lend to a fixture."""
    if not any(map(config.pluginmanager.hasplugin, ("asyncio", "pytest_asyncio.plugin"))):
        return
    import pytest_asyncio

    class Closing:
        @pytest_asyncio.fixture(loop_scope="function")
        async def _corridor_apps(self) -> AsyncIterator[list[App]]:
            apps: list[App] = []
            yield apps
            for app in apps:
                await app.aclose()

    config.pluginmanager.register(Closing(), _CLOSING)
