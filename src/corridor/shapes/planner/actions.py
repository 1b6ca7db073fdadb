"""What a planner can have done: a tool or a flow, and the record that keeps a write from being made again."""

from __future__ import annotations

import contextlib
import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

from pydantic import ValidationError

from corridor.agent.toolbox import AnyTool
from corridor.errors import Denied, GaveUp, InvalidValue, ToolError
from corridor.flows.as_tool import FlowTool
from corridor.flows.flow import Part, reach
from corridor.kernel.run import Choosing, Run
from corridor.shapes.planner.plan import Observation
from corridor.shapes.planner.references import fill, references_in
from corridor.tools.call import Call
from corridor.tools.declare import Tool
from corridor.tools.gates import UpTo
from corridor.tools.policy import Opinion, Snapshot, weigh
from corridor.values.packing import Json, as_json, as_text, dumps


class Action:
    def __init__(self, tool: AnyTool) -> None:
        self.tool = tool
        self.name = tool.name
        self.part: Part = tool.flow if isinstance(tool, FlowTool) else tool

    @functools.cached_property
    def tools(self) -> list[Tool[Any, Any]]:
        """Every tool that it may call."""
        return [part for part in reach([self.part]) if isinstance(part, Tool)]

    @property
    def writes(self) -> bool:
        """Whether it makes a write that must not be repeated."""
        return any(tool.write and not tool.write.repeatable for tool in self.tools)

    @property
    def changes_things(self) -> bool:
        return any(tool.write for tool in self.tools)

    @property
    def schema(self) -> dict[str, Any]:
        return self.tool.schema if isinstance(self.tool, FlowTool) else self.tool.parameters.schema

    @functools.cached_property
    def result_schema(self) -> dict[str, Any]:
        codec = self.tool.flow.output if isinstance(self.tool, FlowTool) else self.tool.result
        return codec.adapter.json_schema(mode="serialization")

    def signature(self) -> str:
        takes, gives = as_text(_brief(self.schema)), as_text(_brief(self.result_schema))
        return f"{self.tool.description}\n  takes: {takes}\n  gives: {gives}"

    def normalise(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """Validated arguments, in one spelling and with their defaults. Raises `InvalidValue`."""
        if isinstance(self.tool, FlowTool):
            return self.tool.normalise(dict(args))
        parameters = self.tool.parameters
        return parameters.decode(parameters.encode(parameters.mend(dict(args))))

    def check(self, args: dict[str, Any]) -> None:
        """Validate all that can be validated while references still stand in for some values."""
        pending = {name for name, value in args.items() if references_in(value)}
        if not pending:
            self.normalise(args)
            return
        fields = self.schema.get("properties", {})
        if missing := [name for name in self.schema.get("required", ()) if name not in args]:
            raise InvalidValue(f"the arguments {missing} are missing")
        if not self.schema.get("additionalProperties") and (unknown := [name for name in args if name not in fields]):
            raise InvalidValue(f"there are no arguments {unknown}. It takes {list(fields)}")
        codec = self.tool.codec if isinstance(self.tool, FlowTool) else self.tool.parameters.codec
        known = fill({name: args[name] for name in args if name not in pending}, {})
        if problem := codec.unclear(known):
            raise InvalidValue(problem)
        try:
            codec.adapter.validate_python(known, strict=False)
        except ValidationError as error:
            for fault in error.errors(include_url=False):
                if fault["loc"] and fault["loc"][0] in known:
                    raise InvalidValue(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None

    def misspelling(self, args: Mapping[str, Any]) -> str | None:
        """In what the model wrote out. A result that is passed on may have more fields than the tool takes."""
        written = {name: value for name, value in args.items() if not references_in(value)}
        return (self.tool.parameters if isinstance(self.tool, Tool) else self.tool).misspelling(fill(written, {}))

    def objection(self, args: Mapping[str, Any]) -> str | None:
        """Why its gates are sure to deny these arguments, going by those that need nothing else to say so."""
        rules = self.tool.write if isinstance(self.tool, Tool) else None
        gates = [gate.function for gate in rules.gates if isinstance(gate.function, UpTo)] if rules else []
        opinions = [Opinion(gate.__name__, gate.judge(args)) for gate in gates]
        decision = weigh(opinions, Snapshot(())).decision
        return decision.reason if decision.verdict == "deny" else None

    def identity(self, args: Mapping[str, Any]) -> str:
        """Equal for two calls that would be the same write: by its business key, if it has one."""
        with contextlib.suppress(InvalidValue):
            args = self.normalise(args)
        key = self.tool.write.key if isinstance(self.tool, Tool) and self.tool.write else None
        values = as_json({name: args.get(name) for name in key or args})
        return sha256(dumps([self.name, values], sort=True)).hexdigest()

    async def perform(self, id: str, args: dict[str, Any], run: Run) -> Observation:
        """A failure that a planner can work round is returned. Any other is a bug, and fails the run."""
        given = self.tool.parameters.mend(args) if isinstance(self.tool, Tool) else args
        with Choosing(run, "model") as choice:
            try:
                result = await run.call(self.tool, **given)
            except (ToolError, Denied, GaveUp) as error:
                return Observation(id, self.name, args, error=error, edited=choice.edited())
        return Observation(id, self.name, args, result, not_sent=choice.not_sent(), edited=choice.edited())


class Spent:
    """The writes that may not be asked for again, each with the reason."""

    def __init__(self, actions: Iterable[Action] = ()) -> None:
        self._reasons: dict[str, str] = {}
        self._direct = [(a, a.tool) for a in actions if isinstance(a.tool, Tool) and a.writes]

    async def perform(self, action: Action, id: str, args: dict[str, Any], run: Run) -> tuple[Observation, list[str]]:
        """Also returns, for `end`, the writes that a flow made with tools which the planner can call itself."""
        if isinstance(action.tool, Tool) or not self._direct:
            return await action.perform(id, args, run), []
        before = await run.step("writes", self._made, Call(run))
        seen = await action.perform(id, args, run)
        return seen, list(Counter(await run.step("writes", self._made, Call(run))) - Counter(before))

    async def _made(self, call: Call) -> list[str]:
        return [action.identity(made.args) for action, tool in self._direct for made in call.earlier(tool)]

    def objection(self, action: Action, args: Mapping[str, Any]) -> str | None:
        return self._reasons.get(action.identity(args)) if self._reasons else None

    def begin(self, action: Action, id: str, args: Mapping[str, Any]) -> None:
        if action.writes:
            self._reasons[action.identity(args)] = f"{id} makes this same write"

    def end(self, action: Action, seen: Observation, within: Sequence[str] = ()) -> None:
        for identity in within:
            self._reasons[identity] = f"this write is already done, within {seen.id}, and must not be planned again"
        if not (action.writes or left_writes(seen)):
            return
        identity, error = action.identity(seen.args), seen.error
        if error is None:
            self._reasons[identity] = f"this write is already done, as {seen.id}, and must not be planned again"
        elif isinstance(error, GaveUp) or error.done:
            self._reasons[identity] = f"{seen.id} failed part way, so running it again could repeat its writes"
        elif isinstance(error, Denied) and error.code != "denied":
            self._reasons[identity] = f"a person was asked about this write, as {seen.id}, and did not approve it"
        else:
            self._reasons.pop(identity, None)


def left_writes(seen: Observation) -> bool:
    """Whether it failed after a write. The journal knows that even of a flow that declares none."""
    return isinstance(seen.error, ToolError | Denied) and bool(seen.error.done)


def _brief(schema: Json) -> Json:
    """A schema without its titles, which cost tokens and say nothing."""
    if isinstance(schema, list):
        return [_brief(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {key: _brief(item) for key, item in schema.items() if not (key == "title" and isinstance(item, str))}
