"""Only a `ToolError`'s text goes to a model. The rest goes to the journal, with its place and without credentials."""

import base64
import json
from urllib.parse import quote, quote_plus

import pytest
from pydantic import BaseModel

from corridor import Agent, Call, Planner, Supervisor, ToolError, flow, tool
from corridor.shapes.graph import END, START, Graph, Node
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from corridor.tools.secrets import scrub
from corridor.values.passwords import without_passwords
from tests.support import events_of

SECRET = 'sk live/+"é9f3c71d2'


@tool.read
async def balance() -> int:
    """The balance."""
    raise RuntimeError("row 7 of table salaries")


@flow
async def broken(run, text: str) -> str:
    """Fails."""
    raise RuntimeError("row 7 of table salaries")


class Case(BaseModel):
    text: str
    error: str = ""
    answer: str = ""


def everything(prompt):
    return repr(prompt)


def shapes():
    plan = {"steps": [{"id": "a", "tool": "balance"}]}
    worker = Worker(broken, does="fails", returns="nothing", does_not="work")
    helper = Node(Agent("helper", model=ScriptedModel([everything])), into="answer")
    nodes = [Node(broken, input="text", into="answer", on_error="helper", error_into="error"), helper]
    edges = {START: "broken", "broken": END, "helper": END}
    return [
        Graph("desk", Case, nodes, edges, input="text", output="answer"),
        Agent("desk", model=ScriptedModel([use("balance"), everything]), tools=[balance]),
        Planner("desk", model=ScriptedModel([plan, {"steps": []}, everything]), tools=[balance]),
        Supervisor("desk", [worker], lead=Agent("lead", model=ScriptedModel([use("broken", input="x"), everything]))),
    ]


@pytest.mark.parametrize("desk", shapes(), ids=lambda shape: type(shape).__name__)
async def test_an_exception_goes_to_the_journal_with_its_line_and_not_to_the_model(make_app, desk):
    app = make_app(desk)
    result = await app.run(desk, "go")
    assert (result.status, "salaries" in result.output) == ("done", False)
    error = next(event.data["error"] for event in await events_of(app, result.id) if "error" in event.data)
    assert "salaries" in repr(error) and "test_leaks.py:" in error["detail"]


async def test_a_tool_errors_text_is_told_without_secrets(make_app):
    @tool.read(secrets=["api"])
    async def look(call: Call) -> int:
        raise ToolError(f"no such invoice at https://app:hunter2@host/?k={quote(call.secret('api'))}")

    agent = Agent("desk", model=ScriptedModel([use("look"), everything]), tools=[look])
    output = (await make_app(agent, secrets={"default": {"api": SECRET}}).run(agent, "go")).output
    assert "no such invoice at https://app:[password]@host/?k=[secret api]" in output


@pytest.mark.parametrize(
    "spell",
    [
        str,
        repr,
        quote,
        quote_plus,
        json.dumps,
        lambda text: repr(text.encode()),
        lambda text: text.encode().hex(),
        *(lambda text, user=user: base64.b64encode(f"{user}{text}:".encode()).decode() for user in ("", "a", "ab")),
    ],
)
def test_a_secret_is_withheld_in_any_common_spelling(spell):
    kept = scrub(spell(SECRET), {"api": SECRET + "\n"})
    assert "[secret api]" in kept and len(kept) < len("[secret api]") + 9


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("redis://:p@ss/w@db:6379/0 is down", "redis://:[password]@db:6379/0 is down"),
        ("host=db password='a b' user=x", "host=db password=[password] user=x"),
        ("https://host:8443/users/ada@example.com", "https://host:8443/users/ada@example.com"),
    ],
)
def test_a_password_is_withheld_and_nothing_else(text, kept):
    assert without_passwords(text) == kept
