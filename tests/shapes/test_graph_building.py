import re

import pytest
from pydantic import BaseModel

from corridor import Agent, App, UsageError, tool
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.testing import ScriptedModel


class State(BaseModel):
    text: str
    count: int = 0


def first(state): ...
def second(state): ...
def third(state): ...
async def later(state): ...
def needs_run(run, state): ...


@tool.read
def lookup(invoice_id: str) -> str:
    return invoice_id


TWO = [first, second]
ERRORS = [
    (TWO, {START: "first", "first": "secnod", "second": END}, "'secnod', which is not a node. Did you mean 'second'?"),
    (TWO, {START: "first", "first": END, "second": END}, "'second' is unreachable"),
    (TWO, {START: "first", "first": "second"}, "'second' is a dead end"),
    (TWO, {START: "first", "first": "second", "second": "first"}, "no path leads from ['first', 'second'] to END"),
    (TWO, {"first": "second", "second": END}, "has no first node"),
    ([first], {START: "first", "first": END, END: "first"}, "an edge starts at '(end)'"),
    ([first], {START: "first", "first": START}, "leads to '(start)'"),
    ([first], {START: "first", "first": []}, "one node or more"),
    ([first], {START: ["first", "first"], "first": END}, "each once"),
    ([first], {START: "first", "first": lambda s: END}, "write Route(function, cases)"),
    ([first], {START: Route("text", ["first"], fallback="x"), "first": END}, "the fallback of the route"),
    ([first], {START: Route("text", {"a": "nowhere"}), "first": END}, "'nowhere', which is not a node"),
    ([first], {START: Route("txet", ["first"]), "first": END}, "names 'txet'"),
    ([first], {START: Route(later, ["first"]), "first": END}, "a plain function of the state"),
    ([first], {START: Route("text", "first"), "first": END}, "needs cases"),
    ([first], [(START, "first")], "must be a dict"),
    ([*TWO, third], {START: ["first", "second"], "first": "third", "second": "third", "third": END}, "join=True"),
    ([], None, "one node or more"),
    ([first, first], None, "two nodes named 'first'"),
    ([lambda s: None], None, "needs a name"),
    (["first"], None, "a function, a tool or a flow"),
    ([Node(lambda: None, name="n")], None, "must take (state)"),
    ([needs_run], None, "must be an `async def`"),
    ([lookup], None, "has no input=, and its tool names 'invoice_id'"),
    ([Agent("writer", model=ScriptedModel([]))], None, "Node(writer, into='field')"),
    ([Node(first, into="nope")], None, "into= of the node 'first' names 'nope'"),
    ([Node(first, each="text", into="count")], None, "must be a list field"),
    ([Node(first, each="text", input="text")], None, "both input= and each="),
    ([Node(first, on_error="nowhere")], None, "on_error= of 'first' is 'nowhere'"),
    ([Node(first, error_into="text")], None, "does nothing without on_error="),
    ([Node(first, on_error=END, error_into="count")], None, "a field for text"),
    ([Node(first, retries=-1)], None, "retries="),
    ([Node(first, visits=0)], None, "visits="),
    ([Node(first, timeout="soon")], None, "number of seconds"),
    ([Node(first, review=True)], None, "the reason to show"),
]


@pytest.mark.parametrize(("nodes", "edges", "words"), ERRORS, ids=[words for *_, words in ERRORS])
def test_a_faulty_graph_is_refused_when_it_is_built(nodes, edges, words):
    with pytest.raises(UsageError, match=re.escape(words)):
        Graph("g", State, nodes, edges)


@pytest.mark.parametrize(
    ("state", "options", "words"),
    [
        (dict, {}, "pydantic model class or a dataclass"),
        (State(text=""), {}, "pydantic model class or a dataclass"),
        (State, {"input": "count"}, "leaves ['text'] unset"),
        (State, {"output": "nope"}, "output= of 'g' names 'nope'"),
        (State, {"max_transitions": None}, "whole number"),
    ],
)
def test_faulty_options_are_refused(state, options, words):
    with pytest.raises(UsageError, match=re.escape(words)):
        Graph("g", state, [first], **options)


def test_the_tools_that_a_function_names_are_described_and_registered():
    async def calls(run, state):
        await run.call(lookup, "INV-1")

    graph = Graph("g", State, [calls])
    assert [(node.name, node.calls) for node in graph.describe().nodes] == [("calls", (lookup,))]
    assert App([graph]).runtime.registry.tools == {"lookup": lookup}
