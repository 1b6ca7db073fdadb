"""The write state machine, with no store and no event loop, against a ledger that commits late and keeps repeats."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from corridor.tools import machine
from corridor.tools.machine import Attempt, Proposal, Rule, State, Step, rule_for

TIMEOUT, KEYS_KEPT = 10.0, 50.0


class World:
    """One business key, the other system, and up to three calls that want the same write."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.now = 0.0
        self.reconciles, self.idempotent, self.asks = (dice.random() < 0.5 for _ in range(3))
        self.payments = []  # when each shows in the ledger
        self.row = {"key": "free", "version": 0}
        self.calls = [Call(self) for _ in range(dice.randint(1, 3))]
        self.unapproved = 0

    def receive(self):
        """It commits within the timeout. Only a system that is declared idempotent drops a repeat, while it can."""
        if not (self.idempotent and any(self.now < shows + KEYS_KEPT - TIMEOUT for shows in self.payments)):
            self.payments.append(self.now + self.dice.uniform(0, TIMEOUT))

    def play(self):
        for _ in range(2000):
            calls = [call for call in self.calls if call.state not in machine.ENDS]
            if not calls:
                return
            self.now += self.dice.choice([0, 0, 0, 0.5, 3, 11, 70])
            self.dice.choice(calls).move()
        raise AssertionError("it never ended")

    def check(self):
        assert len(self.payments) <= 1, "paid twice"
        assert not self.unapproved, "sent unapproved"
        for call in self.calls:
            assert call.state is not State.DONE or self.payments, "done, with nobody paid"
            assert call.state is State.DONE or not call.may_have_paid, "not done, though it paid"


class Call:
    def __init__(self, world):
        self.world, self.state = world, State.PROPOSED
        self.approved = self.may_have_paid = self.open_attempt = False
        self.failures = self.errors = 0

    def move(self):
        if self.world.dice.random() < 0.1:  # its process dies, and another takes it up
            held = self.state is State.HELD
            self.state = machine.first_state(may_have_happened=self.open_attempt, approval_open=held)
        self.state = machine.TRANSITIONS[self.state][getattr(self, self.state.name.lower())()]

    def proposed(self):
        world = self.world
        self.seen = dict(world.row)
        verdict = "ask" if world.asks and not self.approved else "allow"
        verdict = "deny" if world.dice.random() < 0.1 else verdict
        return rule_for(Proposal(verdict, world.row["key"]), machine.WHEN_PROPOSED).step

    def held(self):
        self.approved = self.world.dice.random() < 0.9
        return Step.APPROVED if self.approved else Step.REJECTED

    def sending(self):
        world, repeat = self.world, self.seen["key"] == "pending"
        if world.row["version"] != self.seen["version"]:
            return Step.NOT_SENT
        world.unapproved += world.asks and not (self.approved or repeat)
        since = self.seen["since"] if repeat else world.now
        self.set(key="pending", deadline=world.now + TIMEOUT, by=self, since=since)
        self.open_attempt = True
        fate = world.dice.choice(["answers", "declines", "dropped", "answer lost", "answer lost"])
        if fate in ("answers", "answer lost"):
            world.receive()
            self.may_have_paid = True
        if fate == "answers":
            self.set(key="done")
            return Step.ANSWERED
        if fate == "declines" and Step.DECLINED in machine.TRANSITIONS[self.state]:
            self.set(key="free")
            return Step.DECLINED
        self.failures += 1
        return Step.NO_ANSWER

    def resending(self):
        return self.sending() if self.facts.now == self.world.now else Step.NOT_SENT

    def unknown(self):
        world, row = self.world, self.world.row
        self.seen = dict(row)
        self.facts = Attempt(
            now=world.now,
            deadline=row["deadline"],
            over=True,
            key=row["key"],
            own=row["by"] is self,
            failures=self.failures,
            resend_until=row["since"] + KEYS_KEPT - TIMEOUT if world.idempotent else None,
            reconciles=world.reconciles,
        )
        step = rule_for(self.facts, machine.WHEN_UNKNOWN).step
        self.open_attempt &= step is not Step.KEY_FREED
        return step

    def reconciling(self):
        world = self.world
        self.errors = self.errors + 1 if world.dice.random() < 0.3 else 0
        found = not self.errors and any(shows <= world.now for shows in world.payments)
        facts = replace(self.facts, reconcile_errors=self.errors)
        step = rule_for(facts, machine.WHEN_FOUND if found else machine.WHEN_NOT_FOUND).step
        if step is Step.FOUND:
            self.set(key="done")
        elif step is Step.ABSENT:
            self.free()
        return step

    def in_doubt(self):
        """The person can ask the other system what it has accepted."""
        if self.world.row["version"] != self.seen["version"]:
            return Step.NEWS
        self.failures = 0
        if self.world.payments:
            self.set(key="done")
            return Step.HAPPENED
        self.free()
        return Step.DID_NOT_HAPPEN

    def free(self):
        if self.world.row["version"] == self.seen["version"]:
            self.set(key="free")
            self.open_attempt = False

    def set(self, **fields):
        self.world.row |= {"version": self.world.row["version"] + 1, **fields}


def first_fault():
    for seed in range(3000):
        world = World(seed)
        try:
            world.play()
            world.check()
        except AssertionError as fault:
            return str(fault)
    return None


def test_nothing_is_paid_twice_lost_or_sent_unapproved():
    assert first_fault() is None


def first(table, applies, step):
    return table, [(applies, Rule(step)), *getattr(machine, table)]


def rerouted(state, step, to):
    return "TRANSITIONS", machine.TRANSITIONS | {state: machine.TRANSITIONS[state] | {step: to}}


PLANTED = {
    "believes not-found early": (first("WHEN_NOT_FOUND", lambda a: not a.reconcile_errors, Step.ABSENT), "twice"),
    "takes an error for not-found": (first("WHEN_NOT_FOUND", lambda a: a.reconcile_errors, Step.ABSENT), "twice"),
    "resends any write": (first("WHEN_UNKNOWN", lambda a: a.key == "pending" and not a.failures, Step.RESEND), "twice"),
    "resends a forgotten key": (
        first("WHEN_UNKNOWN", lambda a: a.key == "pending" and a.resend_until and a.failures < 3, Step.RESEND),
        "twice",
    ),
    "ignores a pending key": (first("WHEN_PROPOSED", lambda p: p.key == "pending", Step.ALLOWED), "twice"),
    "skips the approval": (rerouted(State.PROPOSED, Step.ASKED, State.SENDING), "unapproved"),
    "gives up on the unknown": (rerouted(State.UNKNOWN, Step.NO_WAY, State.NOT_DONE), "though it paid"),
    "trusts a declined resend": (rerouted(State.RESENDING, Step.DECLINED, State.NOT_DONE), "paid"),
    "takes silence for success": (rerouted(State.SENDING, Step.NO_ANSWER, State.DONE), "nobody paid"),
}


@pytest.mark.parametrize("bug", PLANTED)
def test_the_property_catches_a_planted_bug(monkeypatch, bug):
    planted, symptom = PLANTED[bug]
    monkeypatch.setattr(machine, *planted)
    assert symptom in first_fault()


def test_every_rule_leads_somewhere_from_its_state():
    tables = {
        State.PROPOSED: machine.WHEN_PROPOSED,
        State.UNKNOWN: machine.WHEN_UNKNOWN,
        State.RECONCILING: [*machine.WHEN_FOUND, *machine.WHEN_NOT_FOUND],
        State.VERIFYING: machine.WHEN_DISPUTED,
    }
    for state, rules in tables.items():
        assert {rule.step for _, rule in rules} <= set(machine.TRANSITIONS[state])


def test_the_manual_has_the_diagram():
    assert machine.diagram() in (Path(__file__).parents[2] / "docs/writes.md").read_text(encoding="utf-8")
