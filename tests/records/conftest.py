import pytest

from corridor import App
from tests.records.bank import Bank, flows_of


@pytest.fixture
def bank():
    return Bank()


@pytest.fixture
def open_app(bank, clock):
    def make(url, **options):
        return App(flows_of(bank, **options), url, clock=clock)

    return make
