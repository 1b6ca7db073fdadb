"""no-description and overlapping-descriptions: a model chooses among tools and workers by what they say."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.reading import Unit
from corridor.proof.check.survey import AnyFlow, Survey, part_of
from corridor.shapes.control_loop import ControlLoop
from corridor.shapes.supervisor import Supervisor
from corridor.tools.declare import Tool

_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an the this that these its their s of for on in by with about from to and or is are it up one given "
        "use used tool agent please any some info information detail data record",
    )
)
_SYNONYMS = {
    "get": ("fetch", "retrieve", "look", "lookup", "find", "return", "load", "read", "show"),
    "handle": ("help", "deal", "answer", "assist", "manage"),
    "delete": ("remove", "erase"),
    "question": ("query", "request", "issue", "problem", "inquiry"),
}
_SAME = {word: meaning for meaning, words in _SYNONYMS.items() for word in words}


@dataclass(frozen=True, slots=True)
class _Choice:
    unit: Unit
    name: str
    description: str


def unclear_descriptions(survey: Survey) -> Iterator[Finding]:
    reported: set[frozenset[Unit]] = set()
    for flow in survey.flows:
        for choices in _choices(survey, flow):
            for choice in choices:
                if not choice.description.strip() and frozenset([choice.unit]) not in reported:
                    reported.add(frozenset([choice.unit]))
                    message = f"{choice.name} has no description, so a model must choose it by its name alone"
                    how = "a docstring" if hasattr(choice.unit, "function") else "a description="
                    fix = f"give it {how} that says what it does and what it returns"
                    path = (*survey.paths[flow], choice.name)
                    yield finding("no-description", survey.place(choice.unit), message, path, fix)
            # In a control loop, code chooses among the tools that provide the same thing.
            for one, other in () if isinstance(flow, ControlLoop) else itertools.combinations(choices, 2):
                if frozenset([one.unit, other.unit]) not in reported and _overlap(one, other):
                    reported.add(frozenset([one.unit, other.unit]))
                    message = (
                        f"{one.name} ({one.description!r}) and {other.name} ({other.description!r}) "
                        "say the same, so a model cannot tell which to use"
                    )
                    fix = "say what each does that the other does not, or remove one"
                    path = (*survey.paths[flow], other.name)
                    yield finding("overlapping-descriptions", survey.place(other.unit), message, path, fix)


def _choices(survey: Survey, flow: AnyFlow) -> Iterator[list[_Choice]]:
    """Each set of things that one of this flow's models chooses among."""
    yield [_Choice(part_of(tool), tool.name, tool.description) for tool in survey.offered(flow)]
    if isinstance(flow, Supervisor):
        yield [_Choice(worker.flow, name, worker.does) for name, worker in flow.workers.items()]
        return
    structure = survey.structure(flow)
    parts = {node.name: node.part for node in structure.nodes}
    targets: dict[str, list[_Choice]] = {}
    for edge in structure.edges:
        if edge.kind == "handoff" and edge.label != "returns" and (part := parts.get(edge.target)):
            targets.setdefault(edge.source, []).append(_Choice(part, edge.target, part.description))
    yield from targets.values()


def _overlap(one: _Choice, other: _Choice) -> bool:
    """One word can set two descriptions apart, so they overlap only if one of them has no word of its own."""
    writes = {isinstance(choice.unit, Tool) and choice.unit.write is not None for choice in (one, other)}
    if one.description.strip() and one.description.split() == other.description.split():
        return True
    fewer, more = sorted((_words(choice.description) for choice in (one, other)), key=len)
    if not fewer or len(writes) > 1 or not set(fewer) <= set(more):
        return False
    if fewer != more and all(re.search(r"\b(to|from|into)\b", choice.description) for choice in (one, other)):
        return False  # "euros to dollars" is not "dollars to euros"
    return set(fewer) == set(more) or (len(fewer) >= 5 and not {"not", "no", "never"} & (set(more) - set(fewer)))


def _words(text: str) -> list[str]:
    stems = (re.sub(r"(?<=\w{3})ies$", "y", word) for word in re.findall(r"\w+", text.casefold()))
    stems = (re.sub(r"(?<=ch|sh|ss)es$|(?<=\w\w[^su])s$", "", word) for word in stems if word not in _FILLER)
    return list(dict.fromkeys(_SAME.get(word, word) for word in stems if word not in _FILLER))
