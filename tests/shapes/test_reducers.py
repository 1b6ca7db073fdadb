"""Reducers as people write them, subgraphs that share their fields, and state whose validators convert."""

import dataclasses
import operator
from collections.abc import Sequence
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel, Field, create_model, field_validator, model_validator

from corridor import Timeline, UsageError
from corridor.shapes.graph import END, START, Graph, Node, Replace
from tests.support import finish


class Message(BaseModel):
    id: str
    text: str = ""


def add_messages(old, new):
    new = new if isinstance(new, list) else [new]
    messages = [Message(id=each) if isinstance(each, str) else each for each in new]
    return list({message.id: message for message in [*old, *messages]}.values())


def extend_each(old, new):
    for key, items in new.items():
        old.setdefault(key, []).extend(items)
    return old


def count(old, new):
    return {key: old.get(key, 0) + new.get(key, 0) for key in old | new}


def giving(name, update, **options):
    return Node(lambda state: update, name=name, **options)


A, B, C = (Message(id=id) for id in "abc")
CASES = [
    (Annotated[list[str], operator.add], [], [["a"], ["a"], ["b"]], ["a", "a", "b"]),
    (Annotated[Sequence[str], operator.add], [], [["a"], ["b"], ["c"]], ["a", "b", "c"]),
    (Annotated[list[str], operator.iadd], [], [["a"], ["b"], ["c"]], ["a", "b", "c"]),
    (Annotated[list[str], lambda old, new: new + old], [], [["a"], ["b"], ["c"]], ["c", "b", "a"]),
    (Annotated[list[str], lambda old, new: [*old, new]], [], ["a", "b", "c"], ["a", "b", "c"]),
    (Annotated[list[str], lambda old, new: (old + new)[-2:]], ["z"], [["a"], ["b"], ["c"]], ["b", "c"]),
    (Annotated[list[str] | None, operator.add], None, [None, ["b"], ["c"]], ["b", "c"]),
    (Annotated[list[str], operator.add] | None, None, [["a"], ["b"], ["c"]], ["a", "b", "c"]),
    (Annotated[list[str] | None, lambda old, new: old + new], None, [["a"], ["b"], ["c"]], ["a", "b", "c"]),
    (Annotated[int | None, max], None, [-5, -2, -3], -2),
    (Annotated[int, operator.add], 0, [1, 1, 1], 3),
    (Annotated[float, operator.add], 0.0, [0.5, 0.25, 2.0], 2.75),
    (Annotated[str, operator.add], "", ["a", "b", "c"], "abc"),
    (Annotated[str, lambda old, new: new], "", ["a", "ab", "ac"], "ac"),
    (Annotated[bool, operator.or_], False, [False, True, False], True),
    (Annotated[set[int], set.union], set(), [{1}, {2}, {3}], {1, 2, 3}),
    (Annotated[dict[str, int], operator.or_], {}, [{"a": 1}, {"a": 2}, {"b": 3}], {"a": 2, "b": 3}),
    (Annotated[dict[str, int], count], {}, [{"a": 1}, {"a": 2}, {"a": 3}], {"a": 6}),
    (Annotated[dict[str, list[int]], extend_each], {}, [{"a": [1]}, {"a": [2]}, {"a": [3]}], {"a": [1, 2, 3]}),
    (Annotated[list[Message], add_messages], [], [A, "b", [{"id": "c"}]], [A, B, C]),
    (Annotated[list[Message], add_messages], [A], [B, {"id": "a", "text": "!"}, C], [Message(id="a", text="!"), B, C]),
]


@pytest.mark.parametrize(("kind", "default", "updates", "reduced"), CASES, ids=range(len(CASES)))
@pytest.mark.parametrize("arms", ["nodes", "subgraphs", "one field", "own state"])
async def test_parallel_updates_each_reach_the_reducer_once(make_app, kind, default, updates, reduced, arms):
    state = create_model("State", it=(kind, default), title=(str, ""))
    own = create_model("Own", it=(kind, default), scratch=(int, 0))

    def arm(name, update):
        node = giving(name, {"it": update})
        return {
            "nodes": node,
            "subgraphs": Graph(name, state, [node]),
            "one field": Node(Graph(name, state, [node], output="it"), into="it"),
            "own state": Graph(name, own, [giving("note", {"scratch": 1}), node]),
        }[arms]

    nodes = [giving("first", {"it": updates[0]}), arm("left", updates[1]), arm("right", updates[2])]
    nodes.append(giving("last", None, join=True, review="Go ahead?"))
    edges = {START: "first", "first": ["left", "right"], "left": "last", "right": "last", "last": END}
    graph = Graph("outer", state, nodes, edges, output="it")
    waiting = await make_app(graph).run(graph, state())
    assert waiting.status == "waiting", waiting.reason
    assert (await finish(make_app(graph), waiting)).output == reduced


class Case(BaseModel):
    topic: str = ""
    notes: Annotated[list[str], operator.add] = []


async def test_a_subgraph_that_starts_empty_adds_all_that_it_has(make_app):
    inner = Graph("inner", Case, [giving("note", {"notes": ["a", "b"]})], input="topic", output="notes")
    graph = Graph("outer", Case, [Node(inner, input="topic", into="notes")], output="notes")
    assert (await make_app(graph).run(graph, Case(notes=["a"]))).output == ["a", "a", "b"]


async def test_a_subgraph_that_takes_something_away_replaces_the_field(make_app):
    graph = Graph("outer", Case, [Graph("inner", Case, [giving("clear", {"notes": Replace(["b"])})])], output="notes")
    assert (await make_app(graph).run(graph, Case(notes=["a"]))).output == ["b"]


async def test_what_a_reducer_cannot_use_is_not_recorded(make_app):
    state = create_model("State", it=(Annotated[list[int], lambda old, new: [*old, new]], []))
    broken, mended = (Graph("count", state, [giving("add", {"it": it})], output="it") for it in ("many", 2))
    failed = await make_app(broken).run(broken, state())
    assert "the reducer of 'it'" in failed.reason
    assert (await make_app(mended).resume(failed.id)).output == [2]


def test_a_reducer_must_take_two_arguments():
    with pytest.raises(UsageError, match=r"State\.it must take two"):
        Graph("g", create_model("State", it=(Annotated[int, lambda new: new], 0)), [giving("a", None)])


Cents = Annotated[int, AfterValidator(lambda dollars: dollars * 100)]


class Annotating(BaseModel):
    paid: Cents
    refund: Cents = 0
    note: str = Field("", max_length=10)

    @model_validator(mode="after")
    def within_what_was_paid(self):
        if self.refund > self.paid:
            raise ValueError("more than was paid")
        return self


class Decorating(Annotating):
    paid: int
    refund: int = 0

    @field_validator("paid", "refund", mode="before")
    @classmethod
    def to_cents(cls, dollars):
        return round(dollars * 100)


class Both(Annotating):
    @field_validator("refund")
    @classmethod
    def at_most(cls, cents):
        if cents > 5000:
            raise ValueError("too much")
        return cents


@dataclasses.dataclass
class Plain:
    paid: Cents
    refund: Cents = 0
    note: str = ""


@pytest.mark.parametrize("kind", [Annotating, Decorating, Both, Plain])
@pytest.mark.parametrize("nested", [False, True])
async def test_a_field_is_converted_once_however_many_updates_follow(make_app, kind, nested):
    seen = []

    async def look(run, state):
        await run.review("Go ahead?", "yes")
        seen.append((state.paid, state.refund))

    decide = giving("decide", {"refund": 12})
    nodes = [
        giving("open", {"note": "open"}),
        Graph("inner", kind, [decide]) if nested else decide,
        Node(look),
        giving("close", {"note": "closed"}),
    ]
    graph = Graph("refund", kind, nodes, input="paid", output="refund")
    result = await finish(make_app(graph), await make_app(graph).run(graph, 20))
    assert (result.output, seen) == (1200, [(2000, 1200)]), result.reason


@pytest.mark.parametrize(
    ("kind", "update", "message"),
    [
        (Annotating, {"refund": 101}, "more than was paid"),
        (Decorating, {"refund": 100.5}, "more than was paid"),
        (Both, {"refund": 51}, "too much"),
        (Decorating, {"note": "x" * 11}, "at most 10"),
    ],
)
async def test_checks_see_the_converted_values(make_app, kind, update, message):
    graph = Graph("refund", kind, [giving("decide", update)])
    assert message in (await make_app(graph).run(graph, {"paid": 100})).reason


@pytest.mark.parametrize("kind", [Annotating, Decorating])
async def test_a_changed_copy_holds_converted_values_and_is_still_checked(make_app, kind):
    def graph_with(**update):
        return Graph("refund", kind, [Node(lambda state: state.model_copy(update=update), name="decide")])

    good, bad = graph_with(refund=1200), graph_with(note="x" * 11)
    output = (await make_app(good).run(good, {"paid": 20})).output
    assert (output.paid, output.refund) == (2000, 1200)
    assert "at most 10" in (await make_app(bad).run(bad, {"paid": 20})).reason


@pytest.mark.parametrize("kind", [Annotating, Decorating])
async def test_a_fork_converts_only_the_fields_that_it_changes(make_app, kind):
    graph = Graph("refund", kind, [giving("decide", {"refund": 12}), giving("close", None)], output="refund")
    app = make_app(graph)
    done = await app.run(graph, {"paid": 20})
    past = await Timeline.of(app, done.id)
    assert (await past.fork("decide", state={"note": "again"})).output == 1200
    assert (await past.fork("decide", state={"refund": 5})).output == 500
