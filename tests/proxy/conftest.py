import asyncio

import pytest

from corridor.cli import main
from tests.proxy.rig import Rig
from tests.support import store_in


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("TOKEN", "sk_test_51Hq8")
    return "sk_test_51Hq8"


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("corridor.kernel.execution.CALLERS_PATIENCE", 0.25)
    monkeypatch.setattr("corridor.proxy.forwarding.TRY_AGAIN_IN", 1.0)


@pytest.fixture
async def rig(tmp_path):
    made = Rig(tmp_path, store_in(tmp_path))
    async with made.operator:
        yield made


@pytest.fixture
def cli(capsys, monkeypatch):
    """An operator's command, with none of the upstream's secrets."""

    def run(words):
        with monkeypatch.context() as patched, pytest.raises(SystemExit) as stopped:
            patched.delenv("TOKEN")
            main(words)
        return stopped.value.code, "".join(capsys.readouterr())

    return lambda *words: asyncio.to_thread(run, words)
