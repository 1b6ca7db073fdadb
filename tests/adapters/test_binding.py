"""Setting an adapter up wrongly gives an error that names the fix, before anything is paid."""

import importlib

import pytest

from benchmarks.outside.script import User, prompt_for, use
from corridor import App, StoreError, UsageError, tool
from tests.adapters.shop import FRAMEWORKS, SECRET, look_up, refund

SMALL = prompt_for(use("refund", charge="ch_1", cents=900))


@pytest.fixture(params=FRAMEWORKS)
def side(request):
    return importlib.import_module(f"benchmarks.outside.on_{request.param}")


def cause_of(error):
    """The OpenAI Agents SDK wraps what a tool raises."""
    while not isinstance(error, UsageError | StoreError):
        error = error.__cause__
    return error


def test_only_the_listed_tools_are_offered_and_not_their_undos(side):
    @tool.write(undo=refund)
    def bill(charge: str, cents: int) -> None: ...

    app = App([bill, look_up], store="sqlite://")
    assert [each.name for each in side.corridor_tools(app, session="s")] == ["bill", "look_up"]
    [offered] = side.corridor_tools(app, [look_up], session="s")
    assert (offered.name, offered.description) == ("look_up", "Look a charge up.")


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (([refund],), "takes an App first"),
        ((App([], store="sqlite://"),), "needs a list of tools"),
        ((App([refund], store="sqlite://"), refund), "needs a list of tools"),
        ((App([refund], store="sqlite://"), [print]), "declare it with @tool.read"),
        ((App([refund], store="sqlite://"), [look_up]), "add it to App"),
    ],
)
def test_what_is_not_a_tool_of_the_app_is_refused(side, arguments, fix):
    with pytest.raises(UsageError, match=fix):
        side.corridor_tools(*arguments, session="s")


def fails(run):
    raise KeyError(SECRET)


@pytest.mark.parametrize("name", ["tenant", "context", "session"])
@pytest.mark.parametrize("function", [lambda run: None, fails], ids=["nothing", "raises"])
async def test_a_run_whose_caller_is_unknown_is_stopped(side, name, function, app, ledger, tmp_path):
    options = {"tenant": "acme", "context": {"customer": "cus_1"}, "session": "s", name: function}
    with pytest.raises(Exception, match=f"{name}=") as raised:
        await side.Desk(side.corridor_tools(app, **options), tmp_path).start(User(), SMALL)
    assert isinstance(cause_of(raised.value), UsageError) and SECRET not in str(raised.value)
    assert ledger.lines == []


async def test_a_broken_store_stops_the_run_and_its_place_is_not_in_the_message(side, tmp_path):
    (tmp_path / "broken.db").write_text("not a database" * 100)
    async with App([refund], store=tmp_path / "broken.db") as app:
        with pytest.raises(Exception, match="store failed") as raised:
            await side.Desk(side.gated(app), tmp_path).start(User(), SMALL)
    assert "broken.db" not in str(raised.value) and "broken.db" in str(cause_of(raised.value).__cause__)
