import os
import socket
from pathlib import Path

import pytest

from tests.names import names_in

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_UPDATE_CHECK="1", DO_NOT_TRACK="1")
# A developer's own store, Temporal, model or proxy must not lead a test to a server that it did not start.
for name in ("APP", "STORE", "MODEL", "ROUTES", "TASK_QUEUE", "TEMPORAL", "VERIFY_KEY", "WEBHOOK_SECRET"):
    for variable in [each for each in os.environ if each.startswith(f"CORRIDOR_{name}")]:
        del os.environ[variable]
exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
if exempt != "*":
    os.environ["no_proxy"] = f"{exempt},127.0.0.1" if exempt else "127.0.0.1"
ROOT = Path(__file__).parent.parent
pytest_plugins = ["tests.servers"]
QUICK_PLACES = {"agent", "kernel", "runtime", "store", "tools", "values"}
SLOW_NAMES = {"Child", "kill_everywhere", "subprocess", "postgres", "postgres_url", "temporal", "McpServer"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Leaves to `make quick` the tests of the core that start no process or server."""
    for item in items:
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        names = {*item.fixturenames, *names_in(item.function.__code__), parameters.get("store_url")}
        if names & SLOW_NAMES or item.path.parent.name not in QUICK_PLACES:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared():
    """The outside data that lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the outside data in ../shared")
    return folder


@pytest.fixture
def closed_port():
    """It refuses connections, and is held so that no other program can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CORRIDOR_NO_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"no test may skip here: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def app_class(request, monkeypatch):
    """With CORRIDOR_TEST_ON=postgres or =temporal, the apps of `make_app` and of the test's own module run there."""
    from corridor import App

    on = os.environ.get("CORRIDOR_TEST_ON")
    if not on:
        return App
    from tests.scale.stand_in import replace_app

    return replace_app(on, request, monkeypatch)


@pytest.fixture
async def make_app(app_class, tmp_path):
    """Makes apps that share one store, as processes would, and closes them."""
    apps = []

    def make(*flows, **options):
        apps.append(app_class(list(flows), store=f"sqlite:///{tmp_path}/corridor.db", **options))
        return apps[-1]

    yield make
    for app in apps:
        await app.aclose()


@pytest.fixture
async def app_on(store_url):
    """`make_app`, for a test that runs once on each kind of store."""
    from corridor import App

    apps = []

    def make(*flows, **options):
        apps.append(App(list(flows), store=store_url, **options))
        return apps[-1]

    yield make
    for app in apps:
        await app.aclose()


@pytest.fixture
def clock():
    """A wall clock that a test moves, for `make_app(clock=clock)`."""

    class Clock:
        now = 1_800_000_000.0

        def __call__(self):
            return self.now

    return Clock()


@pytest.fixture(autouse=True)
def events_fit_their_types(monkeypatch):
    """Every event that any test journals must be declared in `corridor.events`, with just the declared fields."""
    from corridor.events import TYPES
    from corridor.kernel.journal import Journal

    add, misfits = Journal.add, set()

    def checked(self, at, type, path, data):
        shape = TYPES[type].shape if type in TYPES else None
        if shape is None:
            misfits.add(f"{type} is not declared")
        elif hasattr(shape, "__required_keys__"):
            wrong = (shape.__required_keys__ - data.keys()) | (data.keys() - shape.__annotations__.keys())
            misfits.update(f"{type} lacks, or should not have, {field}" for field in wrong)
        add(self, at, type, path, data)

    monkeypatch.setattr(Journal, "add", checked)
    yield
    assert not misfits
