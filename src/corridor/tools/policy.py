"""The policy engine: a snapshot in, a verdict out. Every gate and check, in every shape, is judged here.

It keeps nothing and reads no store. Whoever asks it supplies the snapshot, and journals the verdict.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from corridor.tools.decisions import Decision, allow, deny

GATE_TIMEOUT = 60.0


class Question(NamedTuple):
    """One gate, ready to be put to one call."""

    gate: str
    put: Callable[[], Awaitable[object]]
    timed: bool = True  # False if it cannot hang


class Opinion(NamedTuple):
    gate: str
    decision: Decision


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A call as its gates see it, what the runtime itself has against it, and what people have approved."""

    questions: Sequence[Question]
    doubts: Sequence[Opinion] = ()
    approved: Collection[str] = ()  # the topics of the reasons that approvers were shown
    finite: bool = True  # whether every number in the call is
    shadows: Sequence[Question] = ()  # heard, and not heeded


@dataclass(frozen=True, slots=True)
class Verdict:
    """`decision` is for the call as a whole. If it asks, it gives every reason, and `topics` has one for each."""

    decision: Decision
    opinions: Sequence[Opinion]
    shadows: Sequence[Opinion] = ()

    @property
    def topics(self) -> set[str]:
        return {topic_of(said) for _, said in self.opinions if said.verdict == "ask"}


class NoVerdict(Exception):
    """A gate raised, took too long or returned something else. That is neither a yes nor a no."""

    def __init__(self, gate: str, problem: str) -> None:
        super().__init__(f"the gate {gate} {problem}")


async def judge(snapshot: Snapshot) -> Verdict:
    """Put the call to its gates, in order, until one denies it. Raises `NoVerdict`."""
    opinions = []
    for question in snapshot.questions:
        opinions.append(Opinion(question.gate, await hear(question)))
        if opinions[-1].decision.verdict == "deny":
            break
    verdict = weigh(opinions, snapshot)
    if not snapshot.shadows:
        return verdict
    return replace(verdict, shadows=[Opinion(each.gate, await overhear(each)) for each in snapshot.shadows])


async def overhear(question: Question) -> Decision:
    """A shadow gate that fails stops nothing. Enforced, it would have let nothing through."""
    try:
        return await hear(question)
    except NoVerdict as failure:
        cause = f" ({type(failure.__cause__).__name__})" if failure.__cause__ else ""
        return deny(f"no verdict, as {failure}{cause}")


async def hear(question: Question) -> Decision:
    limit = asyncio.timeout(GATE_TIMEOUT) if question.timed else None
    try:
        if limit is None:
            said = await question.put()
        else:
            async with limit:
                said = await question.put()
    except Exception as error:
        if limit and limit.expired():
            raise NoVerdict(question.gate, f"did not answer within {GATE_TIMEOUT:g} seconds") from None
        raise NoVerdict(question.gate, "raised an error") from error
    if not isinstance(said, Decision) or said.verdict not in ("allow", "deny", "ask"):
        raise NoVerdict(question.gate, f"returned {said!r}, and not allow(), deny() or ask()")
    return said


def weigh(heard: Sequence[Opinion], snapshot: Snapshot) -> Verdict:
    """Any deny beats any ask. An ask stands unless a person has approved the call for that same reason."""
    opinions = list(heard)
    if not snapshot.finite and all(said.verdict == "allow" for _, said in heard):
        # A NaN passes any test of the form `amount > limit`.
        opinions.append(Opinion("finite", deny("every number must be finite, or no gate can judge it")))
    opinions += snapshot.doubts
    for _, said in opinions:
        if said.verdict == "deny":
            return Verdict(said, opinions)
    asks = [said for _, said in opinions if said.verdict == "ask"]
    if all(_is_approved(said, snapshot.approved) for said in asks):
        return Verdict(allow(), opinions)
    reasons = "; ".join(said.reason for said in asks)
    expires = min((said.expires for said in asks if said.expires is not None), default=None)
    needs = tuple(dict.fromkeys(need for said in asks for need in said.needs))
    return Verdict(Decision("ask", reasons, expires, needs=needs), opinions)


def topic_of(said: Decision) -> str:
    """What an approval of this is an approval of. One given under a laxer policy is not."""
    return "\n".join([said.topic or said.reason, *map(str, said.needs)])


def _is_approved(said: Decision, approved: Collection[str]) -> bool:
    return topic_of(said) in approved or (not said.needs and said.reason in approved)
