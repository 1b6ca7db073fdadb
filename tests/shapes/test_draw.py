import re

import pytest
from pydantic import BaseModel

from corridor import Agent, UsageError, flow, tool
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.shapes.mermaid import draw
from corridor.testing import ScriptedModel


class State(BaseModel):
    text: str = ""


@tool.read
def lookup() -> None: ...
@tool.write
def pay() -> None: ...


async def settle(run, state):
    await run.call(pay)


def sorry(state): ...


AGENT = Agent("reader", model=ScriptedModel([]), tools=[lookup])
GRAPH = Graph(
    "g",
    State,
    [Node(AGENT, into="text", on_error="sorry"), settle, sorry],
    {START: "reader", "reader": Route("text", {"yes": "settle"}, fallback=END), "settle": END, "sorry": END},
)


def test_a_graph_is_drawn_with_the_flows_and_tools_inside_it():
    assert draw(GRAPH).splitlines() == [
        "flowchart TD",
        '    subgraph n0 ["reader"]',
        '        n1["reader"]',
        '        n2[/"lookup"/]',
        '        n3(["start"])',
        "        n3 --> n1",
        "        n1 -.-> n2",
        '        n4(["end"])',
        "        n1 --> n4",
        "    end",
        '    n5["settle"]',
        '    n6{{"pay"}}',
        "    n5 -.-> n6",
        '    n7["sorry"]',
        '    n8(["start"])',
        "    n8 --> n0",
        '    n0 -->|"yes"| n5',
        '    n9(["end"])',
        '    n0 -.->|"fallback"| n9',
        "    n5 --> n9",
        "    n7 --> n9",
        '    n0 -.->|"error"| n7',
    ]


def test_depth_leaves_nested_flows_shut():
    assert 'n0[["reader"]]' in draw(GRAPH, depth=0)
    assert "lookup" not in draw(GRAPH, depth=0)
    with pytest.raises(UsageError, match="depth"):
        draw(GRAPH, depth=-1)


def test_flows_that_call_each_other_are_opened_once():
    @flow
    async def ping(run):
        await run.call(pong)

    @flow
    async def pong(run):
        await run.call(ping)

    assert draw(ping).count("subgraph") == 1


@pytest.mark.parametrize(
    "name",
    ['a"] --> x["b', "<img src=x onerror=f()>", "`**b**`", "%%{init: {}}%%", "#quot;", "end", "a|b", "fa:fa-x", "日本"],
)
def test_a_name_stays_text(name):
    edges = {START: Route("text", {name: name, "two\nlines\x1b": END}), name: END}
    lines = draw(Graph("g", State, [Node(sorry, name=name)], edges)).splitlines()
    labels = re.findall(r'"(.*?)"', "\n".join(lines))
    assert len(lines) == 7
    assert not re.search(r'["<>`%|:*&]', "".join(labels))
    read = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    assert read == [name, "start", name, "end", r"two\nlines\x1b"]
