import os
import subprocess
import sys

USERS_TESTS = """
import datetime, sys, pytest
from corridor import Agent, Run, flow
from corridor.testing import ScriptedModel

support = Agent("support", model=ScriptedModel([]))

@flow
async def later(run: Run, text: str) -> str:
    await run.sleep(datetime.timedelta(days=3))
    return await run.call(support, text)

@pytest.fixture
def app():
    return "their own"

@pytest.fixture
def clock():
    return "their own"

def test_nothing_heavy_was_loaded():
    assert not {"openai", "yaml", "typer", "corridor.proof"} & set(sys.modules)

def test_sync(corridor_app, corridor_model, app, clock):
    assert corridor_app(support, model=corridor_model(["hi"])).run_sync(support, "x").output == "hi"
    assert app == clock == "their own"

APPS = []

@pytest.mark.asyncio
async def test_async(corridor_app, corridor_clock, corridor_model):
    APPS.append(corridor_app(later))
    waiting = await APPS[0].run(later, "x")
    assert (await APPS[0].resume(waiting.id)).status == "waiting"
    corridor_clock.advance(datetime.timedelta(days=4))
    assert (await corridor_app(later, model=corridor_model(["hi"])).resume(waiting.id)).output == "hi"

def test_it_was_closed():
    assert not APPS[0].runtime.dispatchers
"""


def pytest_in(folder, *words):
    (folder / "test_theirs.py").write_text(USERS_TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "corridor.testing.plugin", *words]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return ran.stdout + ran.stderr


def test_a_user_gets_an_app_a_clock_and_a_model(tmp_path):
    out = pytest_in(
        tmp_path, "-p", "pytest_asyncio.plugin", "-W", "error", "-o", "asyncio_default_fixture_loop_scope=function"
    )
    assert "4 passed" in out, out
    assert not (tmp_path / "corridor.db").exists()


def test_it_needs_no_other_plugin(tmp_path):
    out = pytest_in(tmp_path, "test_theirs.py::test_sync")
    assert "1 passed" in out, out


def test_until_a_fixture_is_used_it_loads_nothing_more_of_corridor():
    script = (
        "import sys, pytest, corridor; before = set(sys.modules); import corridor.testing.plugin; "
        "print(*sorted(set(sys.modules) - before))"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["corridor.testing", "corridor.testing.plugin"]
