"""B23: a schema is converted for strict mode only if that keeps its meaning."""

import json
from copy import deepcopy
from typing import Any, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from corridor.models import Prompt, ToolSpec, User
from corridor.providers.schemas import ANTHROPIC, OPENAI, strict_form
from tests.providers.replies import says


class Line(BaseModel):
    cents: int


class Tree(BaseModel):
    children: list["Tree"]


def schema(kind, default=...):
    return create_model("Answer", value=(kind, default)).model_json_schema()


@pytest.mark.parametrize(
    ("given", "openai", "anthropic"),
    [
        (schema(str), True, True),
        (schema(list[Line] | None), True, True),
        (schema(Literal["a", "b"]), True, True),
        (schema(Line, Field(description="the line")), True, True),
        (schema(str, Field(examples=["Refund them."])), True, True),
        (schema(int, 3), False, True),
        (schema(int, Field(ge=0)), True, False),
        (schema(Tree), True, False),
        (schema(dict[str, int]), False, False),
        (schema(dict), False, False),
        (schema(Any), False, False),
        (schema(list), False, False),
        (schema(tuple[int, str]), False, False),
        (schema(set[int]), False, False),
        (schema(str, Field(max_length=3)), False, False),
        (schema(int | str, Field(json_schema_extra={"type": "string"})), False, False),
        (schema(str, Field(json_schema_extra={"enum": [["a"]]})), False, False),
        ({"anyOf": [schema(str), schema(int)]}, False, False),
    ],
)
def test_what_each_strict_mode_can_say(given, openai, anthropic):
    before = deepcopy(given)
    assert [strict_form(given, dialect) is not None for dialect in (OPENAI, ANTHROPIC)] == [openai, anthropic]
    assert given == before


def test_conversion_closes_objects_and_moves_a_reference_away_from_its_siblings():
    converted = strict_form(schema(Line, Field(description="the line")), OPENAI)
    assert converted["additionalProperties"] is converted["$defs"]["Line"]["additionalProperties"] is False
    assert converted["properties"]["value"] == {"description": "the line", "anyOf": [{"$ref": "#/$defs/Line"}]}


async def test_a_schema_that_strict_mode_cannot_say_is_sent_as_it_is(server, connect):
    loose = schema(dict[str, int])
    prompt = Prompt([User("hi")], tools=[ToolSpec("a", "", loose), ToolSpec("b", "", schema(str))], output=loose)
    server.say(says("openai", "ok"), says("anthropic", "ok"))
    await connect("openai:gpt-5").complete(prompt)
    assert [tool["strict"] for tool in server.sent["tools"]] == [False, True]
    assert server.sent["tools"][0]["parameters"] == server.sent["text"]["format"]["schema"] == loose
    assert server.sent["text"]["format"]["strict"] is False
    await connect("anthropic:claude-sonnet-4-5").complete(prompt)
    assert "output_config" not in server.sent
    assert json.dumps(loose) in server.sent["system"][0]["text"]


def test_examples_are_told_in_words():
    given = schema(str, Field(description="An id.", examples=["INV-1"]))
    assert strict_form(given, OPENAI)["properties"]["value"] == {
        "type": "string",
        "title": "Value",
        "description": 'An id. Examples: ["INV-1"]',
    }
