"""Checks on a value: an agent's input or answer, or a stage's state. The policy engine judges them as gates."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeAlias

from corridor.errors import Denied, UsageError
from corridor.kernel.run import Run, scope_of
from corridor.threads import call_off_loop
from corridor.tools import policy
from corridor.tools.binding import name_of
from corridor.tools.call import Call
from corridor.tools.consulting import stop_for
from corridor.tools.decisions import Decision
from corridor.tools.gates import Shadow
from corridor.tools.policy import NoVerdict, Opinion, Question, Snapshot, Verdict

Check: TypeAlias = Callable[..., Decision | Awaitable[Decision]]


class Checks:
    """Functions of the value, or of a `Call` and the value, that return `allow()`, `deny(why)` or `ask(why)`.

    Each one's decision is a step named `role`. With `afresh`, they speak again after every approval, as the world may
    have moved; without it, only after an edit.
    """

    def __init__(self, checks: Sequence[Check], role: str, *, afresh: bool = False) -> None:
        if not isinstance(checks, list | tuple) or not all(map(callable, checks)):
            raise UsageError(f"{role} must be a list of functions; got {checks!r}")
        self.checks = tuple(checks)
        self._role = role
        self._afresh = afresh

    async def apply(self, run: Run, value: Any, annotation: Any, *, refusal: str = "") -> Any:
        """Returns the value, with a reviewer's edits. Raises `Denied`, with `refusal` before a check's own reason."""
        approved: set[str] = set()
        while self.checks:
            verdict = await self._judge(run, value, approved)
            decision = verdict.decision
            if decision.verdict == "deny":
                raise Denied(refusal + decision.reason)
            if decision.verdict == "allow":
                break
            reviewed = await run.review(
                decision.reason, value, returns=annotation, expires=decision.expires, needs=decision.needs
            )
            edited, value = reviewed != value, reviewed
            approved = verdict.topics if edited else approved | verdict.topics
            if not (edited or self._afresh):
                break
        return value

    async def _judge(self, run: Run, value: Any, approved: set[str]) -> Verdict:
        opinions = []
        for check in self.checks:
            if isinstance(check, Shadow):
                question = Question(name_of(check.gate), functools.partial(call_check, check.gate, run, value))
                await run.step(f"{self._role} (shadow)", policy.overhear, question, returns=Decision)
                continue
            decision = await run.step(self._role, consult_check, check, run, value, returns=Decision)
            opinions.append(Opinion(name_of(check), decision))
            if decision.verdict == "deny":
                break
        return policy.weigh(opinions, Snapshot((), approved=approved))


async def consult_check(check: Check, run: Run, value: Any) -> Decision:
    try:
        return await policy.hear(Question(name_of(check), functools.partial(call_check, check, run, value)))
    except NoVerdict as failure:
        stop_for(failure, scope_of(run).execution, "nothing was decided")


async def call_check(check: Callable[..., Any], run: Run, value: Any) -> Any:
    return await call_off_loop(check, *([Call(run)] if takes_two(check) else []), value)


def takes_two(function: Callable[..., Any]) -> bool:
    """Whether it needs a second argument by position."""
    parameters = inspect.signature(function).parameters.values()
    return sum(p.default is p.empty and p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD) for p in parameters) > 1
