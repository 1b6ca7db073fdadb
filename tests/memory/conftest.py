import pytest

from corridor import App


@pytest.fixture
async def open_app(store_url):
    """As `make_app`, once on each kind of store."""
    apps = []

    def make(*flows, **options):
        apps.append(App(list(flows), store=store_url, **options))
        return apps[-1]

    yield make
    for app in apps:
        await app.aclose()
