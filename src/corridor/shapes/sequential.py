"""`Sequential`: fixed stages, each of which sees only the output of the one before."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import AsyncIterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from corridor.agent.agent import Agent
from corridor.agent.attaching import as_message
from corridor.agent.long_results import reference_to
from corridor.agent.streaming import withholding
from corridor.errors import Denied, GaveUp, InvalidValue, Report, UsageError
from corridor.events import FLOW_DONE, NOTE_DONE, Event
from corridor.flows.flow import Part
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.models.estimate import text_tokens
from corridor.models.messages import User
from corridor.shapes.team import AnyFlow, Team, call_member, flows_in, labelled, takes_text, type_name
from corridor.tools.checks import Check, Checks
from corridor.values.codec import UNTYPED

__all__ = ["Sequential"]

LARGEST_OUTPUT = 100_000  # tokens. It is all that the next stage has to work on, so far more is shown than of a tool's


class Sequential(Team[Any]):
    """Runs `stages` in order. Each output is validated as the next stage's input.

    Args:
        checks: By stage name, a function of its output. `deny` stops there, and `ask` lets a person edit it.
    """

    def __init__(
        self,
        name: str,
        stages: Sequence[AnyFlow],
        *,
        checks: Mapping[str, Check] | None = None,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        members = flows_in(stages, f"the stages of {name!r}")
        super().__init__(name, members[0], members[-1].output.annotation, description, budget)
        self._stages = labelled(members)
        for source, target in itertools.pairwise(members):
            _check_contract(source, target)
        if not isinstance(checks, Mapping | None) or not set(checks or ()) <= set(self._stages):
            raise UsageError(f"checks= of {name!r} must be a dict by stage, among {list(self._stages)}; got {checks!r}")
        self._checks = {stage: Checks([check], "checks") for stage, check in (checks or {}).items()}

    def parts(self) -> Sequence[Part]:
        return list(dict.fromkeys(self._stages.values()))

    def describe(self) -> Structure:
        pairs = itertools.pairwise([START, *self._stages, END])
        edges = (Edge(source, target, pipes=source != START and target != END) for source, target in pairs)
        return Structure(tuple(Node(label, stage) for label, stage in self._stages.items()), tuple(edges))

    async def run(self, run: Run, input: Any, /) -> Any:
        outputs: dict[str, Any] = {}
        value = input
        for label, stage in self._stages.items():
            run.note("owner", owner=label, team=self.name)
            given = _passed_to(run, stage, value) if outputs else value
            try:
                with withholding(run, when=label in self._checks) as draft:
                    value = outputs[label] = await self._stage(run, label, stage, given)
                    draft.accept(value)
            except GaveUp as limit:
                later = [f"run the stage {name}" for name in self._stages if name not in outputs]
                so_far = outputs if limit.report.partial is None else outputs | {label: limit.report.partial}
                limit.report = Report([], [*limit.report.remaining, *later], so_far or None)
                raise
        return value

    async def _stage(self, run: Run, label: str, stage: AnyFlow, value: Any) -> Any:
        try:
            output = await call_member(run, stage, value)
        except InvalidValue as error:
            raise InvalidValue(f"{self.name!r} stopped at the stage {label!r}: {error.reason}") from error
        if label not in self._checks:
            return output
        kind = stage.output.annotation
        try:
            return await self._checks[label].apply(run, output, None if kind is UNTYPED else kind)
        except Denied as denial:
            reason = f"the output of the stage {label!r} was not accepted: {denial.reason}"
            raise GaveUp(reason, code=denial.code, report=Report(partial=output)) from denial

    async def outputs(self, events: AsyncIterable[Event]) -> dict[str, Any]:
        """What each finished stage returned, from `app.events(run_id)`. If it ran several times, the latest."""
        outputs: dict[str, Any] = {}
        owners: dict[str, str] = {}  # by the path of each call of this flow
        async for event in events:
            within, value = event.path.rpartition("/")[0], event.data.get("value")
            if (event.type, event.name) == (NOTE_DONE, "owner") and value and value.get("team") == self.name:
                owners[within] = value["owner"]
            elif event.type == FLOW_DONE and owners.get(within) in self._stages and "value" in event.data:
                label = owners[within]
                outputs[label] = self._stages[label].output.decode(value, f"the output of {label!r}")
        return outputs


def _passed_to(run: Run, stage: AnyFlow, output: Any) -> Any:
    """An agent gets a very long output by reference, unless it has input checks, which must see all of it."""
    if not isinstance(stage, Agent) or not takes_text(stage) or stage.input_checks.checks:
        return output
    message = as_message(output)
    if text_tokens(message.text) <= LARGEST_OUTPUT:
        return output
    return User(reference_to(run, message.text, stage.large_result), message.files)


def _check_contract(source: AnyFlow, target: AnyFlow) -> None:
    """Refuses types that no value could bridge. Whatever is in doubt is checked on the value itself."""
    gives, takes = source.output.annotation, target.input.annotation
    if not all(isinstance(kind, type) and kind not in (UNTYPED, Any, object) for kind in (gives, takes)):
        return
    if (_is_record(gives) or _is_record(takes)) and gives is not dict and takes not in gives.__mro__:
        raise UsageError(
            f"the stage {source.name!r} returns {type_name(gives)}, but {target.name!r} takes {type_name(takes)}: "
            "make the types agree, or put a @flow between them that converts",
            code="type_mismatch",
        )


def _is_record(kind: type) -> bool:
    return issubclass(kind, BaseModel) or dataclasses.is_dataclass(kind)
