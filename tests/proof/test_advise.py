import itertools

import pytest

from corridor import UsageError
from corridor.proof.advise import QUESTIONS, SHAPES, advise, advise_by_asking


@pytest.mark.parametrize(
    ("yes", "shape"),
    [
        ("steps_known", "flow"),
        ("steps_known stages", "sequential"),
        ("steps_known branches", "machine"),
        ("steps_known branches parallel", "graph"),
        ("steps_known parallel same_input", "concurrent"),
        ("steps_known parallel same_input dissent", "council"),
        ("steps_known few_tools plan plan_checkable isolation", "flow"),
        ("few_tools plan plan_checkable isolation", "agent"),
        ("plan plan_checkable isolation", "planner"),
        ("plan", "agent"),
        ("evidence", "control-loop"),
        ("one_specialist coordinator", "agent"),
        ("isolation one_specialist coordinator", "handoff"),
        ("isolation coordinator", "supervisor"),
        ("isolation", "swarm"),
    ],
)
def test_the_first_clear_answer_decides(yes, shape):
    assert advise(**dict.fromkeys(yes.split(), True)).shape == shape


def test_it_says_why_not_and_what_to_add():
    assert any(line.startswith("No planner") for line in advise(plan=True, plan_checkable=False).why)
    hybrid = advise(steps_known=True, open_step=True, writes=True, isolation=True)
    assert [word in line for word, line in zip(("Agent", "gates=", "apart"), hybrid.add, strict=True)] == [True] * 3
    assert advise(steps_known=True, open_step=False, writes=False).add == []


def test_every_interview_is_short_and_every_shape_and_question_has_its_turn():
    def interview(replies):
        left = list(replies)
        return advise_by_asking({}, lambda name: left.pop())  # running out would mean a tenth question

    advice = [interview(replies) for replies in itertools.product([True, False], repeat=9)]
    assert {each.shape for each in advice} == set(SHAPES)
    assert {name for each in advice for name in each.answers} == set(QUESTIONS)


def test_what_was_assumed_is_listed():
    assert advise(steps_known=False, few_tools=True).assumed == ["writes"]


@pytest.mark.parametrize("answers", [{"step_known": True}, {"writes": "no"}])
def test_a_mistaken_answer(answers):
    with pytest.raises(UsageError, match=next(iter(answers))):
        advise(**answers)
