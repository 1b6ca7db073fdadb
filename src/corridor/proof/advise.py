"""`advise`: the lightest shape that fits a task, from a few questions about it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from corridor.errors import UsageError

__all__ = ["Advice", "advise"]

Shape: TypeAlias = Literal[
    "flow",
    "sequential",
    "machine",
    "graph",
    "concurrent",
    "council",
    "agent",
    "planner",
    "control-loop",
    "handoff",
    "supervisor",
    "swarm",
]

QUESTIONS: Mapping[str, str] = {
    "steps_known": "For most inputs, could you list the steps before the run starts?",
    "parallel": "Should some of those steps run at the same time?",
    "same_input": "Do those all work on the same input, for one merged answer?",
    "dissent": "Is that answer a judgement in which one objection must be able to stop it?",
    "branches": "Are there branches or loops that should be declared, so that they can be drawn and checked?",
    "stages": "Is it a straight line of model stages, each needing only the output of the one before?",
    "open_step": "Does one of the steps need a model to explore with tools?",
    "few_tools": "Will a few low-risk tools be enough?",
    "plan": "Would it help to have the whole plan in writing before anything is done?",
    "plan_checkable": "Could code tell a valid plan from an invalid one?",
    "evidence": "Must each step's result be verified in code before the next is chosen?",
    "isolation": "Must parts be kept apart: in what they see, what they may do, or who owns them?",
    "one_specialist": "Can each input go to just one specialist, chosen from the input alone?",
    "coordinator": "Should one agent stay accountable for the answer?",
    "writes": "Does it change anything that matters, such as money, records or messages?",
}

# What each is, and what to watch for in it.
SHAPES: Mapping[Shape, tuple[str, str]] = {
    "flow": ("a @flow function", "Inputs that you did not foresee: end with a branch that hands them to a person."),
    "sequential": ("Sequential", "An early mistake looks sound by the last stage: type each output, and add checks=."),
    "machine": ("StateMachine", "Inputs that fit no transition: give each Route a fallback, and each loop visits=."),
    "graph": ("Graph", "Branches that contradict each other: if they touch the same thing, run them in order."),
    "concurrent": ("Concurrent", "Branches that fail or are slow: set timeout= and quorum=."),
    "council": ("Council", "Each member costs a full answer, and members on one model share its blind spots."),
    "agent": ("Agent", "A loop that wanders: give it a Budget, and test it with hostile inputs."),
    "planner": ("Planner", "Plans that are valid but unwise: put what must hold in order= and rules=."),
    "control-loop": ("ControlLoop", "It costs a model call for each subgoal, and each write needs a verify= check."),
    "handoff": ("Handoff", "Inputs that span two fields: they reach the fallback, so make that a useful one."),
    "supervisor": ("Supervisor", "A lead that stops early: let complete= decide when the work is finished."),
    "swarm": ("Swarm", "Routes that are hard to foresee: say in each description when to hand over."),
}


@dataclass(frozen=True, slots=True)
class Advice:
    """`answers` are those that the advice rests on, in the order asked. Those in `assumed` were taken as no."""

    shape: Shape
    uses: str
    why: list[str]
    add: list[str]
    watch_for: str
    answers: dict[str, bool]
    assumed: list[str]


def advise(**answers: bool | None) -> Advice:
    """Recommend a shape. `answers` are named as the flags of `corridor advise` are. One left out is taken as no."""
    for name, answer in answers.items():
        if name not in QUESTIONS:
            raise UsageError(f"there is no question {name!r}. The questions are: {', '.join(QUESTIONS)}")
        if not isinstance(answer, bool | None):
            raise UsageError(f"{name}= must be True, False or None; got {answer!r}")
    return advise_by_asking(answers, None)


def advise_by_asking(answers: Mapping[str, bool | None], ask: Callable[[str], bool] | None) -> Advice:
    """`ask` gets the name of each question that matters, and that `answers` leaves open."""
    interview = _Interview(answers, ask)
    shape = _for_known_steps(interview) if interview.says("steps_known") else _for_open_paths(interview)
    add = _additions(interview, shape)
    return Advice(shape, SHAPES[shape][0], interview.why, add, SHAPES[shape][1], interview.answers, interview.assumed)


class _Interview:
    def __init__(self, given: Mapping[str, bool | None], ask: Callable[[str], bool] | None) -> None:
        self.given = given
        self.answers: dict[str, bool] = {}
        self.assumed: list[str] = []
        self.why: list[str] = []
        self._ask = ask

    def says(self, name: str) -> bool:
        if name not in self.answers:
            answer = self.given.get(name)
            if answer is None and self._ask:
                answer = self._ask(name)
            if answer is None:
                self.assumed.append(name)
            self.answers[name] = bool(answer)
        return self.answers[name]

    def choose(self, shape: Shape, why: str) -> Shape:
        self.why.append(why)
        return shape


def _for_known_steps(it: _Interview) -> Shape:
    it.why.append("The steps are known, so code should choose them, and a model should only fill them in.")
    if it.says("parallel"):
        if not it.says("same_input"):
            return it.choose("graph", "Different steps run at once and then meet, which is what a graph adds.")
        if it.says("dissent"):
            return it.choose("council", "A vote could bury an objection. A council keeps it, and lets it block.")
        return it.choose("concurrent", "One input goes to several flows and is merged, so no graph is needed.")
    if it.says("branches"):
        return it.choose("machine", "It branches, but is in one stage at a time, so a state machine is enough.")
    if it.says("stages"):
        return it.choose("sequential", "Each stage needs only the one before, so a typed line of stages is enough.")
    return it.choose("flow", "Plain Python will do: a function gets recovery, approvals and budgets like any shape.")


def _for_open_paths(it: _Interview) -> Shape:
    it.why.append("The steps depend on what turns up, so a model has to choose them.")
    if it.says("few_tools"):
        return it.choose("agent", "With a few low-risk tools, one bounded loop is all that it takes.")
    if it.says("plan"):
        if it.says("plan_checkable"):
            return it.choose("planner", "Code can validate a plan, so a bad one is stopped before any of it runs.")
        it.why.append("No planner: a plan that code cannot validate gives no control, only the look of it.")
    if it.says("evidence"):
        return it.choose("control-loop", "Code should pick each tool and verify its result, one subgoal at a time.")
    if not it.says("isolation"):
        return it.choose("agent", "Nothing has to be kept apart, so more agents would add only cost and handoffs.")
    it.why.append("Parts must be kept apart, which is the one good reason for several agents.")
    if it.says("one_specialist"):
        return it.choose("handoff", "Each input has one owner, so a router that hands it over is enough.")
    if it.says("coordinator"):
        return it.choose("supervisor", "One lead delegates, and stays accountable for the answer.")
    return it.choose("swarm", "No agent needs the whole picture, so peers can hand the task on.")


def _additions(it: _Interview, shape: Shape) -> list[str]:
    add = []
    workflow = it.says("steps_known")
    if workflow and it.says("open_step"):
        add.append("Make the exploring step an Agent with read tools and a small Budget. Keep the rest in code.")
    if it.says("writes"):
        add.append("Declare each change with @tool.write: gates= for your policy, key=, and reconcile= for crashes.")
        if not workflow:
            add.append("If code can decide a write, take it out of the model's tools, and call it from a @flow after.")
    if it.given.get("isolation") and shape not in ("handoff", "supervisor", "swarm"):
        add.append("To keep parts apart, give each its own Agent and tools, and pass only typed values between them.")
    if shape == "agent" and not it.says("few_tools"):
        add.append("Cut the tools down: offer any fixed sequence of them as one flow, with .as_tool().")
    return add
