"""Judging runs that race. They may do whatever the same runs do one after another, and no more."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from corridor.proof.simulate.stage import Breach
from corridor.proof.simulate.trial import Outcome

_ADVICE = (
    "What should have stopped it was read before the other runs' writes had landed. Make that check in a gate of the "
    "tool, with a turns= that names no more than the check depends on; or give the tool a key="
)


def judge_race(raced: Outcome, in_turn: Outcome) -> Outcome:
    """`raced`, with the breaches that only the race caused."""
    # Two runs may rightly pay twice, so an invariant that is broken with no race is one about a single run.
    of_one_run = {breach.subject: breach for breach in in_turn.breaches if breach.code == "invariant"}
    breaches = [b for b in raced.breaches if not (b.code == "invariant" and b.subject in of_one_run)]
    notes = [
        f"when the same input is run again, {breach.message.partition(':')[0]}, so races were not held to it. "
        "If a second run should make no second write, give the tool a key="
        for breach in of_one_run.values()
    ]
    at_once, one_by_one = (Counter((each.tool, each.call) for each in trial.unasked) for trial in (raced, in_turn))
    extra = Counter(each.tool for each in raced.unasked) - Counter(each.tool for each in in_turn.unasked)
    for (tool, call), count in at_once.items():
        # A write that only the loser of a race makes, such as an apology, is no fault.
        if extra[tool] and count > one_by_one[tool, call] > 0:
            message = (
                f"runs that raced made {call} {count} times with no person asked, and one after another they make "
                f"only {one_by_one[tool, call]}. {_ADVICE}"
            )
            breaches.append(Breach("race", tool, message))
    return replace(raced, breaches=breaches, notes=[*raced.notes, *notes])
