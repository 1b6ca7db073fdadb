"""Putting a read to its gates. A URL or a query can carry data out, though it changes nothing."""

from __future__ import annotations

from typing import Any

from corridor.errors import Denied
from corridor.events import READ_APPROVED, REQUEST_OPENED
from corridor.kernel.run import Run
from corridor.kernel.scope import Effect
from corridor.kernel.votes import needs_from
from corridor.kernel.waits import ask_person, latest_request, policy_of
from corridor.tools.call import Call
from corridor.tools.consulting import approved_in, hear, question_for
from corridor.tools.decisions import Decision
from corridor.tools.declared import Declared, ReadRules
from corridor.tools.policy import Snapshot
from corridor.tools.sessions import Session
from corridor.values.canonical import is_finite
from corridor.values.packing import Json


async def clear(
    tool: Declared[Any], rules: ReadRules, run: Run, effect: Effect, args: dict[str, Json]
) -> dict[str, Json]:
    """Returns the arguments to call it with, which an approver may have edited. Raises `Denied`."""
    for opened in effect.marks(REQUEST_OPENED)[:1]:
        if not tool.parameters.same(opened.data["args"], args):
            effect.scope.changed(effect.path, f"{tool.name} is now called with other arguments")
    call = Call(run, f"{run.id}{effect.path}")
    while True:
        approvals = effect.marks(READ_APPROVED)
        args, topic = approvals[-1].data["args"] if approvals else args, str(len(approvals) or "")
        if asked := latest_request(effect, topic):
            decision = Decision("ask", asked.data["reason"], needs=needs_from(asked.data))
        else:
            if session := Session.of(effect.execution):
                await session.before_gates()
            snapshot = Snapshot(
                questions=[question_for(gate, tool, call, args) for gate in rules.gates],
                approved=approved_in(effect.record) if effect.record else (),
                finite=not rules.gates or is_finite(args),
                shadows=[question_for(gate, tool, call, args) for gate in rules.shadows],
            )
            decision = await hear(snapshot, effect, f"{tool.name} was not called")
        try:
            if decision.verdict == "allow":
                return args
            if decision.verdict == "deny":
                raise Denied(decision.reason)
            effect.note("approved", await _ask(tool, effect, args, decision, topic))
        except Denied as denial:
            await effect.fail(denial, args=args)


async def _ask(
    tool: Declared[Any], effect: Effect, args: dict[str, Json], decision: Decision, topic: str
) -> dict[str, Json]:
    subject = {"tool": tool.name, "reason": decision.reason, **tool.shown(args), **policy_of(effect, decision.needs)}
    return await ask_person(
        effect, "approval", subject, lambda given: tool.approved(args, given), topic=topic, expires=decision.expires
    )
