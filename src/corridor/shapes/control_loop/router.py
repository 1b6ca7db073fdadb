"""The router: plain code that turns an intent into calls, or says why it will not. It never guesses."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.agent.toolbox import AnyTool, Toolbox
from corridor.errors import InvalidValue, UsageError
from corridor.flows.flow import Flow
from corridor.shapes.control_loop.intent import Intent, Need
from corridor.shapes.planner.actions import Action, Spent
from corridor.shapes.planner.references import NAME, buried_in, fill, types_at
from corridor.values.packing import Json

MAX_NEEDS = 8


@dataclass(frozen=True, slots=True)
class Source:
    """A tool or a flow as a source of one kind of evidence: by default, the kind that has its name.

    `cost` is in any unit. Of the sources that can serve a need, the cheapest is tried first.
    """

    tool: AnyTool | Flow[Any, Any]
    provides: str | None = None
    cost: float = 1.0


@dataclass(frozen=True, slots=True)
class Choice:
    action: Action
    args: dict[str, Any]
    cost: float


class Router:
    def __init__(self, owner: str, given: Sequence[Source | AnyTool | Flow[Any, Any]]) -> None:
        if not isinstance(given, list | tuple) or not given:
            raise UsageError(f"tools= of {owner!r} must be a list of one tool or Source, or more; got {given!r}")
        sources = [source if isinstance(source, Source) else Source(source) for source in given]
        self.toolbox = Toolbox(owner, list(dict.fromkeys(source.tool for source in sources)))
        self.actions = {name: Action(tool) for name, tool in self.toolbox.tools.items()}
        self.kinds: dict[str, list[tuple[float, Action]]] = {}
        for source in sources:
            action = self.actions[source.tool.name]
            _check_source(source, action)
            self.kinds.setdefault(source.provides or action.name, []).append((source.cost, action))
        for kind, priced in self.kinds.items():
            priced.sort(key=lambda pair: pair[0])
            for (cost, one), (same, other) in itertools.combinations(priced, 2):
                if (cost, one.writes, _fields(one).keys()) == (same, other.writes, _fields(other).keys()):
                    raise UsageError(
                        f"{one.name} and {other.name} both provide {kind!r}, from the same arguments and at the same "
                        "cost, so the router could never choose: give one a higher cost="
                    )

    def catalogue(self) -> list[str]:
        """What the planner is told. It is about evidence, and leaves the tools out."""
        entries: dict[tuple[Any, ...], str] = {}
        for kind, sources in self.kinds.items():
            for _, action in sources:
                entry = f"{kind} ({_type_of(action)}): {action.signature()}"
                entries.setdefault((kind, action.writes, *sorted(_fields(action))), entry)
        return list(entries.values())

    def route(self, intent: Intent, gathered: Mapping[str, Json], spent: Spent) -> list[list[Choice]]:
        """For each need, the calls that would serve it, cheapest first. Raises `InvalidValue`."""
        if len(intent.evidence) > MAX_NEEDS:
            raise InvalidValue(f"a subgoal may require at most {MAX_NEEDS} pieces of evidence")
        routed = [self._serve(need, intent.actions, gathered) for need in intent.evidence]
        for first, *_ in routed:
            if first.action.writes and len(routed) > 1:
                raise InvalidValue("a write must be a subgoal of its own: gather what it needs first")
            if objection := spent.objection(first.action, first.args):
                raise InvalidValue(objection)
        sources = {need.kind: choices for need, choices in zip(intent.evidence, routed, strict=True)}
        for condition in intent.success:
            kind, *path = condition.parts
            if kind not in sources:
                raise InvalidValue(f"the path {condition.path!r} must start with one of {list(sources)}")
            if all(types_at(choice.action.result_schema, path) == set() for choice in sources[kind]):
                raise InvalidValue(f"the path {condition.path!r} is not part of what {kind} gives")
        return routed

    def _serve(self, need: Need, allowed: Sequence[str], gathered: Mapping[str, Json]) -> list[Choice]:
        if need.kind not in self.kinds:
            raise InvalidValue(f"there is no evidence of the kind {need.kind!r}. The kinds are: {list(self.kinds)}")
        sources = [(cost, action) for cost, action in self.kinds[need.kind] if _type_of(action) in allowed]
        if not sources:
            needed = _type_of(self.kinds[need.kind][0][1])
            raise InvalidValue(f"{need.kind} takes a {needed}, which is not among this subgoal's actions")
        if buried := buried_in(need.about, list(gathered)):
            raise InvalidValue(f"{buried[0]} is inside other text, but a reference must be a whole value")
        about = fill(need.about, gathered)
        choices, misfits = [], []
        for cost, action in sources:
            try:
                choices.append(Choice(action, action.normalise(_respelled(about, action)), cost))
            except InvalidValue as error:
                misfits.append(error.reason)
        if not choices:
            raise InvalidValue(f"nothing can provide {need.kind} about that: {'; or '.join(dict.fromkeys(misfits))}")
        if len({choice.action.writes for choice in choices}) > 1:
            raise InvalidValue(f"{need.kind} is ambiguous, as it could be a read or a write: allow only one of them")
        if len(choices) > 1 and choices[0].cost == choices[1].cost:
            ways = [list(_fields(choice.action)) for choice in choices[:2]]
            raise InvalidValue(f"{need.kind} is ambiguous: say more, so that it is about {ways[0]} or about {ways[1]}")
        # Trying one write after another could make both.
        return choices[:1] if choices[0].action.writes else choices


def _check_source(source: Source, action: Action) -> None:
    if source.provides is not None and not (isinstance(source.provides, str) and NAME.fullmatch(source.provides)):
        raise UsageError(f"provides= of the source {action.name} must be one word; got {source.provides!r}")
    if not isinstance(source.cost, int | float) or not 0 <= source.cost < math.inf:
        raise UsageError(f"cost= of the source {action.name} must be a number, 0 or more; got {source.cost!r}")
    for tool in action.tools:
        if tool.write and tool.write.verify is None:
            raise UsageError(
                f"the write {tool.name} has no check, so the verifier could only take its word: "
                "declare it with @tool.write(verify=...), from corridor.tools.verify"
            )


def _type_of(action: Action) -> str:
    return "write" if action.writes else "read"


def _fields(action: Action) -> dict[str, Any]:
    return dict(action.schema.get("properties", {}))


def _respelled(about: Mapping[str, Any], action: Action) -> dict[str, Any]:
    """Names and choices as the tool spells them: "Invoice ID" is `invoice_id`. Free text is left as it is."""
    fields = _fields(action)
    args: dict[str, Any] = {}
    for given, value in about.items():
        name = _only_match(given, list(fields))
        field = fields.get(name, {})
        options = [field, *field.get("anyOf", ())]
        options += [action.schema.get("$defs", {}).get(o.get("$ref", "").rpartition("/")[2], {}) for o in options]
        if isinstance(value, str):
            value = _only_match(value, [c for o in options for c in o.get("enum", ()) if isinstance(c, str)])
        if args.setdefault(name, value) != value:
            raise InvalidValue(f"{name} is ambiguous: it is given twice, with different values")
    return args


def _only_match(word: str, known: Sequence[str]) -> str:
    matches = [other for other in known if _bare(other) == _bare(word)]
    return matches[0] if len(matches) == 1 else word


def _bare(word: str) -> str:
    return "".join(word.casefold().replace("_", " ").replace("-", " ").split())
