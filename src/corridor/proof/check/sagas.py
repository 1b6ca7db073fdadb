"""The rules about sagas and undos."""

from __future__ import annotations

import typing
from collections.abc import Iterator
from typing import Any

from corridor.flows.saga import Saga
from corridor.proof.check.contracts import cannot_fit
from corridor.proof.check.findings import Finding, SagaWrites, finding
from corridor.proof.check.following import Following, lacks_undo
from corridor.proof.check.survey import Survey, undo_of
from corridor.proof.check.turns import gates_of
from corridor.shapes.team import type_name
from corridor.tools.declare import Tool
from corridor.tools.gates import ask_always
from corridor.values.money import fields_of

_Tool = Tool[Any, Any]


def summaries(survey: Survey) -> Iterator[SagaWrites]:
    for saga in _sagas(survey):
        tools = [unit for unit in survey.reach(saga) if isinstance(unit, Tool)]
        undos = {tool.name: undo.name for tool in tools if (undo := undo_of(tool))}
        yield SagaWrites(saga.name, undos, tuple(tool.name for tool in tools if lacks_undo(tool)))


def missing_undos(survey: Survey) -> Iterator[Finding]:
    following = Following(survey)
    passed = {undo for _, undo in _pairs(survey)}  # an undo needs none, even where a flow calls it
    for saga in _sagas(survey):
        for write, sequel in following.within(saga).items():
            if write in passed:
                continue
            passed.add(write)
            message = f"{write.name} has no undo, so it would stand if {sequel} then stopped the saga {saga.name!r}"
            fix = "give it an undo=; or make it the saga's last step; or, if it only tells someone, set notice=True"
            path = (*survey.paths[saga], *survey.reach(saga)[write][1:])
            yield finding("missing-undo", survey.place(write), message, path, fix)


def ungated_undos(survey: Survey) -> Iterator[Finding]:
    for write, undo in _pairs(survey):
        if undo.write and all(gate is ask_always for gate in gates_of(undo.write)):
            message = f"{undo.name}, the undo of {write.name}, has no gates, so each undoing waits for a person"
            fix = f"give {undo.name} gates=, such as [allow_all] if only sagas call it, or a limit with up_to"
            yield finding("ungated-undo", survey.place(undo), message, (*survey.paths[write], undo.name), fix)


def unused_undos(survey: Survey) -> Iterator[Finding]:
    covered = {unit for saga in _sagas(survey) for unit in survey.reach(saga)}
    if any(map(survey.is_blind, covered)):
        return
    # A call that is chosen at run time may be to a saga that is built there.
    covered |= {unit for caller in survey.paths if survey.is_blind(caller) for unit in survey.reach(caller)}
    called = {unit for root in survey.roots for unit in survey.reach(root)}
    for write, undo in _pairs(survey):
        if write in called and write not in covered:
            message = f"no saga covers {write.name}, so its undo, {undo.name}, is never called"
            fix = "put a Saga around the flow that calls it, as in App([Saga('order', place_order)]); or remove undo="
            yield finding("unused-undo", survey.place(write), message, survey.paths[write], fix)


def mistyped_undos(survey: Survey) -> Iterator[Finding]:
    for write, undo in _pairs(survey):
        assert write.write and write.write.undo
        takes = _parameter_types(undo)
        for name, source in write.write.undo.sources.items():
            giver, gives = _filled_by(write, name, source)
            if cannot_fit(gives, takes.get(name, Any)):
                message = (
                    f"{undo.name} cannot undo {write.name}: it takes {name} as {type_name(takes[name])}, "
                    f"but that is filled by {giver}, which is {type_name(gives)}"
                )
                fix = "make the types agree, or rename the parameter so that something else fills it"
                yield finding("type-mismatch", survey.place(undo), message, (*survey.paths[write], undo.name), fix)


def _filled_by(write: _Tool, name: str, source: str) -> tuple[str, Any]:
    if source == "argument":
        return f"the argument of {write.name}", _parameter_types(write).get(name, Any)
    if source == "result":
        return f"the result of {write.name}", write.result.annotation
    return f"a field of the result of {write.name}", fields_of(write.result.annotation).get(name, Any)


def _parameter_types(tool: _Tool) -> dict[str, Any]:
    return typing.get_type_hints(tool.parameters.codec.annotation)


def _sagas(survey: Survey) -> list[Saga[Any, Any]]:
    return [flow for flow in survey.flows if isinstance(flow, Saga)]


def _pairs(survey: Survey) -> list[tuple[_Tool, _Tool]]:
    return [(tool, undo) for tool in survey.tools if (undo := undo_of(tool))]
