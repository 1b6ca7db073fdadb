import asyncio
import json
from functools import partial
from typing import Literal

import pytest
from pydantic import BaseModel

from corridor import Budget, Concurrent, Saga, ToolError, UsageError, allow_all, flow, majority, tool
from corridor.shapes.concurrent import best_of, weighted
from tests.shapes.teams import agent, hangs, payer, says, seen, throws
from tests.support import Ledger


class Label(BaseModel):
    label: str
    why: str = ""


def voters(*answers):
    return [says(f"v{number}", answer) for number, answer in enumerate(answers)]


async def test_one_of_five_throws_and_four_results_are_kept(make_app):
    team = Concurrent("five", [*voters(1, 2), throws, says("d", 3), says("e", None)])
    result = await make_app(team).run(team, "x")
    assert [(branch.ok, branch.value) for branch in result.output] == [
        *[(True, 1), (True, 2)],
        (False, None),
        *[(True, 3), (True, None)],
    ]
    failure = result.output[2].failure
    assert (failure.kind, failure.reason) == ("error", "an unexpected error (RuntimeError)")


async def test_one_of_five_hangs_and_the_merge_says_that_it_is_partial(make_app):
    team = Concurrent("five", [hangs, *voters("yes", "no", "yes", "yes")], merge=majority, timeout=2, detailed=True)
    app = make_app(team)
    result = await app.run(team, "x")
    assert (result.output.value, result.output.partial) == ("yes", True)
    assert [branch.failure and branch.failure.kind for branch in result.output.branches] == ["timeout", *[None] * 4]
    assert "4 of 5" in result.reason and result.report.remaining == ["get an answer from hangs"]


@pytest.mark.parametrize(
    ("merge", "answers", "expected"),
    [
        (majority, ["a", "b", "b"], "b"),
        (majority, [{"x": [1]}, {"x": [2]}, {"x": [2]}], {"x": [2]}),
        (majority, [0, 0, 1], 0),
        (weighted({"v0": 2.5}), ["a", "b", "b"], "a"),
        (best_of(len), ["ab", "abc", "abc", "a"], "abc"),
        (sum, [1, 2, 3], 6),
        (sorted, [2, 1], [1, 2]),
        (lambda answers: dict(zip(answers.names, answers, strict=True)), [1, 2], {"v0": 1, "v1": 2}),
    ],
)
async def test_merges_use_the_usable_answers(make_app, merge, answers, expected):
    team = Concurrent("team", [throws, *voters(*answers)], merge=merge)
    assert (await make_app(team).run(team, "x")).output == expected


@pytest.mark.parametrize(
    ("merge", "answers"),
    [(majority, "ab"), (weighted({"v0": 0.3, "v1": 0.1, "v2": 0.2}), "abb"), (best_of(len), "ab")],
)
async def test_a_tie_is_reported_and_not_settled_by_order(make_app, merge, answers):
    team = Concurrent("team", voters(*answers), merge=merge)
    result = await make_app(team).run(team, "x")
    assert (result.status, result.reason) == ("gave_up", "a tie between a and b")
    assert [branch["value"] for branch in result.report.partial] == list(answers)


async def test_a_broken_tie_is_still_reported(make_app):
    team = Concurrent("team", voters("b", "a"), merge=majority, tie_break=min, detailed=True)
    output = (await make_app(team).run(team, "x")).output
    assert (output.value, output.tie, output.partial) == ("a", True, False)


async def test_typed_answers_are_voted_on_by_a_field_and_a_misfit_is_a_failure(make_app):
    judges = [agent(f"j{n}", {"label": label, "why": str(n)}, output=Label) for n, label in enumerate("abb")]
    merge = lambda answers: majority(answers, by=lambda answer: answer.label)  # noqa: E731
    team = Concurrent("team", [*judges, says("odd", 7)], merge=merge, detailed=True)
    output = (await make_app(team).run(team, "x")).output
    assert output.value == Label(label="b", why="1")
    assert output.branches[3].failure.kind == "invalid"


async def test_a_synthesis_is_told_the_task_the_answers_and_who_is_missing(make_app):
    writer, editor = agent("writer", "a draft"), agent("editor", "the best of both")
    team = Concurrent("team", [writer, writer, throws], merge=editor)
    assert (await make_app(team).run(team, "a slogan")).output == "the best of both"
    assert (
        seen(editor) == '{"task":"a slogan","answers":{"writer":"a draft","writer-2":"a draft"},"missing":["throws"]}'
    )


async def test_a_typed_merge_flow_gets_the_list_of_answers(make_app):
    @flow
    async def total(run, numbers: list[int]) -> int:
        return sum(numbers)

    @flow
    async def constant(run) -> int:
        return 5

    @flow
    async def length(run, label: Label) -> int:
        return len(label.label)

    team = Concurrent("team", [constant, length], merge=total)
    assert (await make_app(team).run(team, Label(label="abc"))).output == 8


@pytest.mark.parametrize(("members", "quorum"), [([throws, throws], 1), ([throws, says("a", 1)], 2)])
async def test_without_a_quorum_it_gives_up(make_app, members, quorum):
    team = Concurrent("team", members, merge=majority, quorum=quorum)
    app = make_app(team)
    result = await app.run(team, "x")
    assert result.status == "gave_up"
    assert "an unexpected error (RuntimeError)" in result.reason and len(result.report.partial) == 2
    assert "the index is down" in str([event.data async for event in app.events(result.id)])


@pytest.mark.parametrize("merge", [majority, partial(majority, by=str.lower), weighted({"v0": 2})])
@pytest.mark.parametrize(
    ("answered", "failed", "quorum", "status"),
    [(1, 4, None, "gave_up"), (2, 2, None, "gave_up"), (3, 2, None, "done"), (1, 0, None, "done"), (1, 4, 1, "done")],
)
async def test_a_vote_needs_more_than_half_of_its_branches(make_app, merge, answered, failed, quorum, status):
    team = Concurrent("team", [*voters(*["refund"] * answered), *[throws] * failed], merge=merge, quorum=quorum)
    assert (await make_app(team).run(team, "x")).status == status


@pytest.mark.parametrize("merge", [best_of(len), "".join])
async def test_a_merge_that_is_no_vote_needs_one_answer(make_app, merge):
    team = Concurrent("team", [*voters("a draft"), throws, throws], merge=merge)
    assert (await make_app(team).run(team, "x")).output == "a draft"


async def test_a_larger_budget_takes_up_only_the_branches_that_ran_out(make_app):
    members = [agent(name, "yes") for name in "abc"]
    team = Concurrent("team", members, merge=majority, quorum=3, budget=Budget(steps=2))
    app = make_app(team)
    result = await app.run(team, "x")
    assert result.status == "gave_up"
    assert (await app.resume(result.id, budget=Budget(steps=3))).output == "yes"
    assert [member.model.calls for member in members] == [1, 1, 1]


async def test_exactly_limit_branches_run_at_once(make_app):
    running, counts, pair = set(), [], asyncio.Barrier(2)

    @flow
    async def member(run, _):
        running.add(run)
        await pair.wait()
        counts.append(len(running))
        await run.now()
        running.remove(run)

    team = Concurrent("team", [member] * 6, limit=2)
    assert (await make_app(team).run(team)).status == "done"
    assert max(counts) == 2


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Concurrent("t", [agent("a"), agent("b", output=Label)]), "str and Label"),
        (lambda: Concurrent("t", voters(1), quorum=2), "never be met"),
        (lambda: Concurrent("t", voters(1), merge="majority"), "merge="),
        (lambda: Concurrent("t", voters(1), merge=best_of), "best_of.score"),
        (lambda: Concurrent("t", voters(1), merge=weighted({"typo": 2})), "'typo'"),
        (lambda: Concurrent("t", voters(1), timeout=0), "more than 0"),
        (lambda: Concurrent("t", voters(1), limit=0), "limit="),
        (lambda: weighted({"a": float("nan")}), "above 0"),
    ],
)
def test_mistakes_are_named(build, message):
    with pytest.raises(UsageError, match=message):
        build()


@pytest.mark.parametrize(("schema", "answer"), [(dict, {"a": 1}), (list[str] | None, ["a"]), (Literal["a", "b"], "a")])
async def test_a_lambda_may_make_any_json_of_plain_answers(make_app, schema, answer):
    team = Concurrent("tally", voters(answer, answer), merge=lambda answers: [len(answers), *answers], schema=schema)
    assert (await make_app(team).run(team, "x")).output == [2, answer, answer]


async def test_a_lambda_that_makes_something_else_of_records_is_told_to_say_its_type(make_app):
    team = Concurrent("tally", voters({"label": "a"}), merge=lambda answers: len(answers), schema=Label)
    assert "must return Label, or be annotated" in (await make_app(team).run(team, "x")).reason


def pays_and_then(pay, ending):
    @flow
    async def billing(run, _):
        await run.call(pay, "INV-7")
        if isinstance(ending, Exception):
            raise ending
        return await asyncio.Event().wait() if ending == "hang" else ending

    return billing


@pytest.mark.parametrize("ending", [RuntimeError("secret"), ToolError("no receipt"), "hang", 7])
async def test_a_synthesis_is_told_what_a_failed_branch_paid(make_app, tmp_path, ending):
    editor, billing = agent("editor", "It is paid."), pays_and_then(payer(Ledger(tmp_path)), ending)
    team = Concurrent("team", [billing, says("a", "ok"), throws], editor, 1, schema=str, detailed=True)
    result = await make_app(team).run(team, "x")
    assert json.loads(seen(editor))["done_by_the_missing"] == {"billing": ["pay(invoice=INV-7)"]}
    assert "secret" not in seen(editor)
    assert result.output.branches[0].failure.done[0] == "pay(invoice=INV-7)"
    assert "pay(invoice=INV-7)" in result.reason


@pytest.mark.parametrize("ending", [RuntimeError(), "hang"])
async def test_a_payment_that_was_undone_is_not_told_as_made(make_app, ending):
    @tool.write(gates=[allow_all])
    async def refund(invoice: str) -> None: ...

    @tool.write(gates=[allow_all], undo=refund)
    async def pay(invoice: str) -> None: ...

    team = Concurrent("team", [Saga("safely", pays_and_then(pay, ending)), says("a", "ok")], timeout=1)
    assert (await make_app(team).run(team, "x")).output[0].failure.done == ()
