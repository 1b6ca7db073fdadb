import pytest

import benchmarks.outside  # noqa: F401 - turns the frameworks' tracing and version checks off
from tests.adapters.shop import app_in
from tests.support import Ledger


@pytest.fixture
async def app(tmp_path):
    async with app_in(tmp_path) as app:
        yield app


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path)
