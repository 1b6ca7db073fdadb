"""Checking a plan before any of it runs. Each problem is worded for the model that has to mend it."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from corridor.errors import InvalidValue
from corridor.shapes.planner.actions import Action, Spent
from corridor.shapes.planner.placeholders import Placeholders
from corridor.shapes.planner.plan import Observation, Plan, Step
from corridor.shapes.planner.references import (
    NAME,
    as_reference,
    buried_in,
    fill,
    referable,
    references_in,
    split_path,
    types_at,
)
from corridor.tools.declare import Tool
from corridor.tools.gates import After

_HOW_TO_REFER = (
    'For a result, write "$id.field" as the whole value. For text that is meant as it stands, write {"$text": "..."}'
)
_CONTAINERS = {"object", "array"}


@dataclass(frozen=True, slots=True)
class Order:
    """`then` may run only after `first`. `match` maps arguments of `then` to those of `first` that must equal them."""

    first: str
    then: str
    match: Mapping[str, str] = field(default_factory=dict)


def orders_from_gates(actions: Mapping[str, Action]) -> list[Order]:
    """A write's ordering gates would deny it in the end. Held against the plan, they stop it before it starts."""
    writes = [(a.name, a.tool.write) for a in actions.values() if isinstance(a.tool, Tool) and a.tool.write]
    gates = [(name, gate.function) for name, rules in writes for gate in rules.gates]
    return [Order(gate.tool.name, name, gate.match) for name, gate in gates if isinstance(gate, After)]


def with_order(plan: Plan, actions: Mapping[str, Action], orders: Sequence[Order]) -> Plan:
    """Where steps are listed in the order that a rule wants, make the later one wait, or the two would run at once."""
    steps = []
    for position, step in enumerate(plan.steps):
        firsts = [order.first for order in orders if _binds(order, actions.get(step.tool))]
        earlier = [s.id for s in plan.steps[:position] if any(_calls(actions.get(s.tool), name) for name in firsts)]
        steps.append(step.model_copy(update={"after": list(dict.fromkeys([*step.after, *earlier]))}))
    return Plan(steps=steps, final=plan.final)


def _binds(order: Order, action: Action | None) -> bool:
    """A flow that calls `then` is held to the order too, unless it calls `first` itself."""
    if action is None or action.name == order.then:
        return action is not None
    return _calls(action, order.then) and not _calls(action, order.first)


def _calls(action: Action | None, name: str) -> bool:
    return action is not None and (action.name == name or any(tool.name == name for tool in action.tools))


@dataclass(frozen=True, slots=True)
class Validator:
    """`finished` are the steps that have succeeded; `called`, the tools that the run has used anywhere."""

    actions: Mapping[str, Action]
    orders: Sequence[Order]
    max_steps: int
    finished: Mapping[str, Observation]
    called: frozenset[str]
    spent: Spent
    task: str

    def problems(self, plan: Plan) -> list[str]:
        if len(plan.steps) > self.max_steps:
            return [f"the plan has {len(plan.steps)} steps, and the limit is {self.max_steps}"]
        # The later checks follow names from step to step, so those must be sound first.
        if problems := list(self._names(plan)):
            return problems
        steps = {step.id: step for step in plan.steps}
        try:
            graphlib.TopologicalSorter({id: step.needs for id, step in steps.items()}).prepare()
        except graphlib.CycleError as cycle:
            return [f"these steps wait for each other, so none could start: {' -> '.join(cycle.args[1])}"]
        writes = Spent()
        return [
            f"step {step.id}: {problem}"
            for step in plan.steps
            for problem in (
                *self._arguments(step, steps),
                *self._order(step, steps),
                *self._repeats(step, steps, writes),
            )
        ]

    def _names(self, plan: Plan) -> Iterator[str]:
        ids = [step.id for step in plan.steps]
        known = list(dict.fromkeys([*self.finished, *ids]))
        tools = {id: seen.tool for id, seen in self.finished.items()} | {step.id: step.tool for step in plan.steps}

        def gives(id: str, path: Sequence[str]) -> bool:
            return tools[id] in self.actions and types_at(self.actions[tools[id]].result_schema, path) != set()

        placeholders = Placeholders(known, gives, self.task)
        for step in plan.steps:
            if not NAME.fullmatch(step.id):
                yield f"{step.id[:80]!r} cannot be a step's id: use one short word, such as step1"
            elif ids.count(step.id) > 1:
                yield f"two steps have the id {step.id}"
            elif step.id in self.finished and self.actions[self.finished[step.id].tool].changes_things:
                yield f"step {step.id} is a write that is already done, and must not be planned again"
            if step.tool not in self.actions:
                yield f"step {step.id}: there is no tool named {step.tool!r}. The tools are: {list(self.actions)}"
            for name in step.needs:
                if name not in known:
                    yield f"step {step.id}: there is no step {name!r} to wait for or refer to. The steps are: {known}"
            for buried in buried_in(step.args, known):
                yield f"step {step.id}: {buried} is inside other text, but a reference must be a whole value"
            for found in dict.fromkeys(placeholders.found_in(list(step.args.values()))):
                yield f"step {step.id}: {found} is a placeholder, which nothing would fill in. {_HOW_TO_REFER}"

    def _arguments(self, step: Step, steps: Mapping[str, Step]) -> Iterator[str]:
        action = self.actions[step.tool]
        try:
            if misspelt := action.misspelling(step.args):
                yield misspelt
            elif (args := self._known_args(step, steps)) is None:
                action.check(step.args)
            elif objection := action.objection(action.normalise(args)):
                yield f"it would be denied: {objection}"
        except InvalidValue as error:
            yield error.reason
        for reference in references_in(step.args):
            if reference.source in steps and self._gives(steps[reference.source], reference.path) == set():
                yield f"{reference} is not part of what {steps[reference.source].tool} gives"
        for name, value in step.args.items():
            if (whole := as_reference(value)) and whole.source in steps:
                given, wanted = self._gives(steps[whole.source], whole.path), types_at(action.schema, [name])
                # Lax validation turns some scalars into others, so only a difference in shape is certain to fail.
                if given and wanted and not given & wanted and (given <= _CONTAINERS or wanted <= _CONTAINERS):
                    yield f"{whole} is of type {' or '.join(sorted(given))}, but {name} takes {sorted(wanted)[0]}"
        for path in step.expect:
            if self._gives(step, split_path(path)) == set():
                yield f"expect names {path!r}, which is not part of what {step.tool} gives"

    def _gives(self, step: Step, path: Sequence[str]) -> set[str] | None:
        return types_at(self.actions[step.tool].result_schema, path)

    def _known_args(self, step: Step, steps: Mapping[str, Step]) -> dict[str, Any] | None:
        """The step's arguments, unless they depend on a step that is still to run."""
        sources = [reference.source for reference in references_in(step.args)]
        if any(source in steps for source in sources):
            return None
        return dict(fill(step.args, {source: referable(self.finished[source].result) for source in sources}))

    def _order(self, step: Step, steps: Mapping[str, Step]) -> Iterator[str]:
        before = _ancestors(step, steps)
        for order in self.orders:
            if not _binds(order, self.actions[step.tool]):
                continue
            firsts = [other for other in before if _calls(self.actions[other.tool], order.first)]
            if order.first not in self.called and not any(_may_match(order, other, step) for other in firsts):
                same = f" with the same {', '.join(order.match.values())}" if order.match else ""
                yield f"{step.tool} must come after a step that calls {order.first}{same}"

    def _repeats(self, step: Step, steps: Mapping[str, Step], planned: Spent) -> Iterator[str]:
        action = self.actions[step.tool]
        try:
            known = self._known_args(step, steps)
        except InvalidValue:
            return  # it is among the problems already
        args = step.args if known is None else known
        if objection := self.spent.objection(action, args) or planned.objection(action, args):
            yield objection
        planned.begin(action, step.id, args)


def _ancestors(step: Step, steps: Mapping[str, Step]) -> list[Step]:
    found = [name for name in step.needs if name in steps]
    for name in found:
        found += [other for other in steps[name].needs if other in steps and other not in found]
    return [steps[name] for name in found]


def _may_match(order: Order, first: Step, then: Step) -> bool:
    """False only if the two are sure to differ. The gate has the last word, on the real values."""
    pairs = [(then.args.get(ours), first.args.get(theirs)) for ours, theirs in order.match.items()]
    return (first.tool, then.tool) != (order.first, order.then) or all(
        None in pair or references_in(list(pair)) or str(pair[0]) == str(pair[1]) for pair in pairs
    )
