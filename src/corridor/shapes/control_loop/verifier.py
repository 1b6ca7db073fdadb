"""Acting on a routed intent, and judging the result by what was expected beforehand."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from corridor.errors import Denied, InvalidValue, ToolError
from corridor.kernel.run import Run
from corridor.shapes.control_loop.intent import Condition, Intent
from corridor.shapes.control_loop.router import Choice
from corridor.shapes.planner.actions import Action, Spent, left_writes
from corridor.shapes.planner.plan import Observation
from corridor.values.packing import Json, as_json

_READ_ATTEMPTS = 2
_PASSING = ("failed", "timeout")  # the failures that another try may not meet


@dataclass(frozen=True, slots=True)
class Setback:
    """`grave` means that the world has changed, and not as intended. Trying again could only make that worse."""

    reason: str
    grave: bool = False


class Gathered:
    """What one run has verified so far. It is kept apart from the planner's context, which gets only extracts."""

    def __init__(self, actions: Iterable[Action]) -> None:
        self.observations: list[Observation] = []
        self.values: dict[str, Json] = {}
        self.kinds: set[str] = set()
        self.spent = Spent(actions)

    async def gather(self, run: Run, intent: Intent, routed: list[list[Choice]]) -> Setback | None:
        kinds = [need.kind for need in intent.evidence]
        if intent.approval:
            try:
                routed = [[await self._approved(run, intent, choices[0])] for choices in routed]
            except (Denied, InvalidValue) as refusal:
                return Setback(refusal.reason)
        run.note("expected", subgoal=intent.subgoal, success=[condition.model_dump() for condition in intent.success])
        attempts = [
            functools.partial(_attempt, self.spent, kind, choices, [c for c in intent.success if c.parts[0] == kind])
            for kind, choices in zip(kinds, routed, strict=True)
        ]
        setbacks = []
        for action, seen, within, problem in await run.parallel(attempts):
            self.spent.end(action, seen, within)
            # A write that passed its own check has happened, whatever the planner hoped of it: the answer must know.
            if problem is None or (action.writes and not seen.error):
                self._keep(seen)
            if problem is not None:
                refused = isinstance(seen.error, ToolError | Denied)
                setbacks.append(Setback(f"{seen.id}: {problem}", left_writes(seen) or (action.writes and not refused)))
        run.note("verified", subgoal=intent.subgoal, passed=not setbacks, problems=[s.reason for s in setbacks])
        return Setback("; ".join(s.reason for s in setbacks), any(s.grave for s in setbacks)) if setbacks else None

    async def _approved(self, run: Run, intent: Intent, choice: Choice) -> Choice:
        """The planner can call for an approval. It cannot waive one: the tool's gates still have their say."""
        action, shown = choice.action, as_json(choice.args)
        try:
            edited = await run.review(f"{intent.subgoal}: may {action.name} be called?", shown, returns=dict)
        except Denied as denial:
            self.spent.end(action, Observation(action.name, action.name, choice.args, error=denial))
            raise
        args = choice.args if edited == shown else edited
        if objection := self.spent.objection(action, args):
            raise InvalidValue(objection)
        return replace(choice, args=args)

    def _keep(self, seen: Observation) -> None:
        """Evidence is named after its kind; more of one kind is numbered, as in `sales_2`."""
        label, count = seen.id, 1
        while label in self.values:
            count += 1
            label = f"{seen.id}_{count}"
        self.kinds.add(seen.id)
        self.values[label] = as_json(seen.result)
        self.observations.append(replace(seen, id=label))


async def _attempt(
    spent: Spent, kind: str, choices: Sequence[Choice], success: Sequence[Condition], run: Run
) -> tuple[Action, Observation, list[str], str | None]:
    """A read is harmless, so it is tried again, and then a dearer source is. A write has one choice and one try."""
    for choice in choices:
        for _ in range(1 if choice.action.writes else _READ_ATTEMPTS):
            seen, within = await spent.perform(choice.action, kind, choice.args, run)
            if left_writes(seen) or not (isinstance(seen.error, ToolError) and seen.error.code in _PASSING):
                break
        problem = seen.error.reason if seen.error else _unmet(success, as_json(seen.result))
        if problem is None or isinstance(seen.error, Denied) or left_writes(seen):
            break
    return choice.action, seen, within, problem


def _unmet(success: Sequence[Condition], evidence: Json) -> str | None:
    return next(filter(None, (condition.unmet_by(evidence) for condition in success)), None)
