"""The life of a write, as data: its states, what can happen in each, and the rules that say which has.

Nothing here touches a store, a clock or an event loop. `write.py` gathers the facts and acts on the answers.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal, TypeVar

F = TypeVar("F")

MAX_ATTEMPTS = 3  # that end unknown while we watch; crashes are capped for the run as a whole
MAX_RECONCILE_ERRORS = 4
PATIENCE = 60.0  # with an attempt that is past its deadline, in a process on this host that still lives


class State(Enum):
    PROPOSED = "proposed"  # it has not happened. It takes its turn, and its gates are consulted
    HELD = "held"  # for a person's approval
    SENDING = "sending"
    RESENDING = "resending"  # under the same key, while an earlier attempt may have landed
    UNKNOWN = "unknown"  # an attempt at its key may have landed
    RECONCILING = "reconciling"
    VERIFYING = "verifying"  # success was reported, and the tool's check looks for the evidence
    IN_DOUBT = "in doubt"  # only a person can say
    DONE = "done"
    NOT_DONE = "not done"


class Step(Enum):
    """What happened in a state."""

    DENIED = "denied"
    ASKED = "a gate asks"
    ALLOWED = "allowed"
    APPROVED = "approved"
    REJECTED = "rejected or expired"
    KEY_DONE = "its key is done"
    KEY_PENDING = "its key is pending"
    KEY_FREED = "its key was freed"
    CONFLICT = "other arguments have its key"
    RESTORED = "the store is a backup"
    NOT_SENT = "refused, or put off"
    ANSWERED = "answered"
    DECLINED = "ToolError"
    NO_ANSWER = "no answer"
    CLAIMED = "reported, with a check"
    LOOK = "it has reconcile"
    FOUND = "found"
    ABSENT = "not found in time"
    TOO_EARLY = "too early to say"
    RESEND = "safe to resend"
    NO_WAY = "no way to tell"
    HAPPENED = "it happened"
    DID_NOT_HAPPEN = "it did not"
    NEWS = "news of its key"


TRANSITIONS: dict[State, dict[Step, State]] = {
    State.PROPOSED: {
        Step.DENIED: State.NOT_DONE,
        Step.KEY_DONE: State.DONE,
        Step.CONFLICT: State.NOT_DONE,
        Step.KEY_PENDING: State.UNKNOWN,
        Step.RESTORED: State.UNKNOWN,
        Step.ASKED: State.HELD,
        Step.ALLOWED: State.SENDING,
        Step.NEWS: State.PROPOSED,
    },
    State.HELD: {
        Step.APPROVED: State.PROPOSED,
        Step.REJECTED: State.NOT_DONE,
        Step.RESTORED: State.PROPOSED,
    },
    State.SENDING: {
        Step.NOT_SENT: State.PROPOSED,
        Step.ANSWERED: State.DONE,
        Step.CLAIMED: State.VERIFYING,
        Step.DECLINED: State.NOT_DONE,
        Step.NO_ANSWER: State.UNKNOWN,
    },
    State.RESENDING: {  # it has no DECLINED: turning this attempt down says nothing of the one before
        Step.NOT_SENT: State.UNKNOWN,
        Step.ANSWERED: State.DONE,
        Step.CLAIMED: State.VERIFYING,
        Step.NO_ANSWER: State.UNKNOWN,
    },
    State.UNKNOWN: {
        Step.KEY_DONE: State.DONE,
        Step.KEY_FREED: State.PROPOSED,
        Step.CONFLICT: State.NOT_DONE,
        Step.TOO_EARLY: State.UNKNOWN,
        Step.CLAIMED: State.VERIFYING,
        Step.LOOK: State.RECONCILING,
        Step.RESEND: State.RESENDING,
        Step.NO_WAY: State.IN_DOUBT,
    },
    State.RECONCILING: {
        Step.FOUND: State.DONE,
        Step.CLAIMED: State.VERIFYING,
        Step.RESEND: State.RESENDING,
        Step.TOO_EARLY: State.UNKNOWN,
        Step.ABSENT: State.PROPOSED,
        Step.NO_WAY: State.IN_DOUBT,
    },
    State.VERIFYING: {
        Step.FOUND: State.DONE,
        Step.RESEND: State.RESENDING,
        Step.NO_WAY: State.IN_DOUBT,
    },
    State.IN_DOUBT: {
        Step.HAPPENED: State.DONE,
        Step.DID_NOT_HAPPEN: State.PROPOSED,
        Step.NEWS: State.UNKNOWN,
    },
}
ENDS = (State.DONE, State.NOT_DONE)


@dataclass(frozen=True, slots=True)
class Proposal:
    """What is known of a write that has not been sent."""

    verdict: Literal["allow", "deny", "ask"]
    key: Literal["free", "pending", "done"]
    same_arguments: bool = True  # as those that the key was used with
    has_turn: bool = True
    restored: bool = False  # it may have been sent in the time that a restored backup has lost
    asked: bool = False  # a person has been, and only they can let it through


@dataclass(frozen=True, slots=True)
class Attempt:
    """What is known of the last attempt at a key. `now` and `over` are from before any look at the other system."""

    now: float
    deadline: float  # until then, the other system may still be working on it
    over: bool  # its code can send nothing more
    key: Literal["free", "pending", "done"] = "pending"
    own: bool = True
    same_arguments: bool = True
    asked: bool = False  # a person has been asked about it
    claimed: bool = False  # success was reported, and awaits its check
    failures: int = 0  # of this write's attempts, since a person last spoke
    resend_until: float | None = None  # while the other system drops repeats of the key. None if it never does
    reconciles: bool = False
    reconcile_errors: int = 0  # in a row
    blind: bool = False  # reconcile might not recognise it
    never_allowed: bool = False  # by its gates
    has_check: bool = False

    @property
    def spent(self) -> bool:
        """Whether it has had its attempts, or the other system has forgotten its key."""
        return self.failures >= MAX_ATTEMPTS or (self.resend_until is not None and self.now > self.resend_until)

    @property
    def can_resend(self) -> bool:
        return self.resend_until is not None and not self.spent


@dataclass(frozen=True, slots=True)
class Rule:
    step: Step
    why: str = ""  # for the person who is asked


# In each table, the first rule that applies says what happens.
Rules = Sequence[tuple[Callable[[F], bool], Rule]]

WHEN_PROPOSED: Rules[Proposal] = (
    # What a backup has lost is looked for even if a gate denies: it might do so because the write has landed.
    (lambda p: p.restored and p.key == "free" and p.has_turn, Rule(Step.RESTORED)),
    # Otherwise a denial comes first, so that a caller whom the gates turn away learns nothing from the key.
    (lambda p: p.verdict == "deny", Rule(Step.DENIED)),
    (lambda p: p.key == "done" and p.same_arguments, Rule(Step.KEY_DONE)),
    (lambda p: p.key == "done", Rule(Step.CONFLICT)),
    (lambda p: p.key == "pending", Rule(Step.KEY_PENDING)),
    (lambda p: not p.has_turn, Rule(Step.NEWS)),
    (lambda p: p.verdict == "ask" or p.asked, Rule(Step.ASKED)),
    (lambda p: True, Rule(Step.ALLOWED)),
)
WHEN_UNKNOWN: Rules[Attempt] = (
    (lambda a: a.key == "free", Rule(Step.KEY_FREED)),
    (lambda a: a.key == "done" and a.same_arguments, Rule(Step.KEY_DONE)),
    (lambda a: a.key == "done", Rule(Step.CONFLICT)),
    (lambda a: a.asked, Rule(Step.NO_WAY)),
    (lambda a: not (a.own or a.over) and a.now < a.deadline, Rule(Step.TOO_EARLY)),  # another call is making it
    (lambda a: not a.same_arguments, Rule(Step.CONFLICT)),
    (lambda a: a.claimed, Rule(Step.CLAIMED)),
    (lambda a: a.reconciles, Rule(Step.LOOK)),
    (lambda a: a.can_resend, Rule(Step.RESEND)),
    (lambda a: a.failures >= MAX_ATTEMPTS, Rule(Step.NO_WAY, "it has had all its attempts")),
    (lambda a: a.spent, Rule(Step.NO_WAY, "the other system will have forgotten its key by now")),
    (lambda a: True, Rule(Step.NO_WAY)),
)
WHEN_FOUND: Rules[Attempt] = (
    (lambda a: a.never_allowed, Rule(Step.NO_WAY, "reconcile finds it, but its gates deny it: it may be another's")),
    (lambda a: a.has_check, Rule(Step.CLAIMED)),
    (lambda a: True, Rule(Step.FOUND)),
)
WHEN_NOT_FOUND: Rules[Attempt] = (
    (lambda a: a.reconcile_errors >= MAX_RECONCILE_ERRORS, Rule(Step.NO_WAY, "reconcile keeps failing")),
    (lambda a: a.reconcile_errors > 0, Rule(Step.TOO_EARLY)),
    (lambda a: a.can_resend, Rule(Step.RESEND)),
    (lambda a: a.now < a.deadline, Rule(Step.TOO_EARLY)),
    (lambda a: not a.over and a.now < a.deadline + PATIENCE, Rule(Step.TOO_EARLY)),
    (lambda a: not a.over, Rule(Step.NO_WAY, "reconcile does not find it, but the attempt is still running")),
    (lambda a: a.spent, Rule(Step.NO_WAY, "reconcile does not find it, and it cannot be tried again unasked")),
    (lambda a: a.blind, Rule(Step.NO_WAY, "reconcile does not find it, but it may have had another key")),
    (lambda a: True, Rule(Step.ABSENT)),
)
WHEN_DISPUTED: Rules[Attempt] = (
    # The tool may be right and the evidence late, so not even reconcile's "not found" makes a repeat safe.
    (lambda a: a.can_resend, Rule(Step.RESEND)),
    (lambda a: True, Rule(Step.NO_WAY)),
)


def rule_for(facts: F, rules: Rules[F]) -> Rule:
    return next(rule for applies, rule in rules if applies(facts))


def first_state(*, may_have_happened: bool, approval_open: bool) -> State:
    """Where a write goes on from, by its journal. Gates have no say over one that may have landed."""
    if may_have_happened:
        return State.UNKNOWN
    return State.HELD if approval_open else State.PROPOSED


def diagram() -> str:
    """The machine in Mermaid, for the manual."""
    lines = ["stateDiagram-v2", f"    [*] --> {State.PROPOSED.name}"]
    for state, steps in TRANSITIONS.items():
        for target in dict.fromkeys(steps.values()):
            labels = ", ".join(step.value for step, to in steps.items() if to is target)
            lines.append(f"    {state.name} --> {target.name}: {labels}")
    return "\n".join(lines)
