"""Running a valid plan. Each step starts as soon as those that it needs have finished."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from corridor.errors import InvalidValue
from corridor.kernel.branches import Branches
from corridor.kernel.run import Run
from corridor.shapes.planner.actions import Action, Spent
from corridor.shapes.planner.plan import Observation, Plan, Step
from corridor.shapes.planner.references import fill, look_up, referable, split_path
from corridor.tools.verifying import agrees
from corridor.values.packing import Json, as_json, as_text

Surprise: TypeAlias = Callable[[Observation], Any]


class Executor:
    """One run's progress, across the revisions of its plan."""

    def __init__(self, actions: Mapping[str, Action], surprise: Surprise | None, input: Any) -> None:
        self.input = input
        self._actions = actions
        self._surprise = surprise
        self._results: dict[str, Json] = {}
        self.finished: dict[str, Observation] = {}
        self.observations: list[Observation] = []
        self.remaining: dict[str, Step] = {}
        self.spent = Spent(actions.values())

    async def execute(self, run: Run, plan: Plan) -> list[str]:
        """Returns what went wrong. From the first setback on, nothing starts; what has started is left to finish."""
        self.remaining = {step.id: step for step in plan.steps}
        waiting = dict(self.remaining)
        setbacks: list[str] = []
        bug: Exception | None = None
        async with run.branches("steps") as group:
            setbacks += self._start_ready(group, waiting)
            while outcome := await group.next():
                if outcome.error:
                    bug = bug or outcome.error
                else:
                    setbacks += self._take(*outcome.unwrap())
                if not (setbacks or bug):
                    setbacks += self._start_ready(group, waiting)
            if bug:
                raise bug
        return setbacks

    def _start_ready(self, group: Branches[Any], waiting: dict[str, Step]) -> list[str]:
        ready = [step for step in waiting.values() if not any(name in self.remaining for name in step.needs)]
        for step in ready:
            action = self._actions[step.tool]
            try:
                args = fill(step.args, self._results)
            except InvalidValue as error:
                return [f"step {step.id} could not start: {error.reason}"]
            # The validator could not know the values of references, so a repeat may show only now.
            if objection := self.spent.objection(action, args):
                return [f"step {step.id} was not run: {objection}"]
            self.spent.begin(action, step.id, args)
            del waiting[step.id]
            group.spawn({step.id: functools.partial(self._perform, step, args)})
        return []

    async def _perform(self, step: Step, args: dict[str, Any], run: Run) -> tuple[Observation, list[str], str | None]:
        seen, within = await self.spent.perform(self._actions[step.tool], step.id, args, run)
        if seen.error:
            return seen, within, None
        surprise = _unmet(step, as_json(seen.result))
        if surprise is None and self._surprise:
            surprise = await run.step("surprise", self._surprise, seen, returns=str | None)
        if surprise is None and seen.edited and self._writes_follow(step) and await run.patched("edit"):
            surprise = "an approver changed it, and the writes after it were planned for the old values"
        return seen, within, surprise

    def _writes_follow(self, step: Step) -> bool:
        after = [step.id]
        for id in after:
            after += [later.id for later in self.remaining.values() if id in later.needs and later.id not in after]
        return any(self._actions[self.remaining[id].tool].changes_things for id in after[1:])

    def _take(self, seen: Observation, within: list[str], surprise: str | None) -> list[str]:
        self.observations.append(seen)
        self.spent.end(self._actions[seen.tool], seen, within)
        if seen.error:
            return [f"step {seen.id} failed: {seen.error.reason}"]
        del self.remaining[seen.id]
        self.finished[seen.id] = seen
        self._results[seen.id] = referable(seen.result)
        return [f"step {seen.id} finished, with a surprise: {surprise}"] if surprise else []


def _unmet(step: Step, result: Json) -> str | None:
    for path, expected in step.expect.items():
        try:
            found = look_up(result, split_path(path), path)
        except InvalidValue as error:
            return error.reason
        if not agrees(expected, found):
            return f"{path or 'the result'} is {as_text(found)[:300]}, and {as_text(expected)} was expected"
    return None
