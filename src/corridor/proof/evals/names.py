"""Holds what a scenario names against the app. Under `forbid`, a slip would match nothing, and so pass every time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import PydanticUserError

from corridor.agent.toolbox import ToolSource
from corridor.app import App
from corridor.errors import UsageError
from corridor.flows.flow import Flow
from corridor.proof.check.survey import Survey
from corridor.proof.evals.coverage import graphs_in
from corridor.proof.evals.scenario import CallPattern, Expect, says, suggestion
from corridor.proof.evals.schemas import misfit
from corridor.tools.declare import Tool
from corridor.values.codec import Codec

DEFAULT_ESCALATION = "escalate"


class Names:
    """Until `remote` gives the tools of the app's MCP servers, a name that may be one of those is let through."""

    def __init__(self, app: App, remote: Mapping[str, Tool[Any, Any]] | None = None) -> None:
        survey = Survey(app)
        self._tools = {tool.name: tool for tool in survey.tools} | app.runtime.registry.tools | dict(remote or {})
        self._flows = {flow.name: flow for flow in survey.flows} | app.runtime.registry.flows
        offered = [source for flow in survey.flows for source in getattr(flow, "sources", ())]
        self.sources: list[ToolSource] = list(dict.fromkeys([*survey.servers, *offered]))
        self._survey = survey
        self._is_complete = remote is not None or not self.sources

    def needs_sources(self, expect: Expect, escalations: Sequence[str]) -> bool:
        named = {pattern.tool for pattern in (*expect.calls, *expect.forbid)} | set(escalations) - {DEFAULT_ESCALATION}
        return not self._is_complete and not named <= {*self._tools, *self._flows}

    def check(self, expect: Expect, flow: Flow[Any, Any]) -> None:
        for pattern in (*expect.calls, *expect.forbid):
            self._check_callable(pattern.tool)
            self._check_arguments(pattern)
        if any(says(pattern, "times") for pattern in expect.forbid):
            raise UsageError("`times` belongs under `calls`: a call under `forbid` may not happen at all")
        for pattern in (*expect.forbid, *(pattern for pattern in expect.calls if pattern.times == 0)):
            if why := self._never_matches(pattern, flow):
                raise UsageError(f"it forbids a call to {pattern.tool} that no run could make, as {why}")
        nodes = {name for graph in graphs_in(list(self._flows.values())) for name in graph.runners}
        for node in expect.path:
            if node not in nodes:
                raise UsageError(f"no graph has a node {node!r}. {suggestion(node, nodes)}")

    def check_escalations(self, escalations: Sequence[str]) -> None:
        """A misspelt name would count no escalation, and so pass `escalated: false`. An app may lack the default."""
        for name in escalations:
            if name != DEFAULT_ESCALATION:
                self._check_callable(name)

    def _check_callable(self, name: str) -> None:
        known = [*self._tools, *self._flows]
        if name not in known and self._is_complete:
            raise UsageError(f"the app has no tool {name!r}. {suggestion(name, known)}")

    def _check_arguments(self, pattern: CallPattern) -> None:
        if tool := self._tools.get(pattern.tool):
            for name in pattern.args:
                if name not in tool.parameters.names:
                    raise UsageError(f"{tool.name} has no argument {name!r}. {suggestion(name, tool.parameters.names)}")

    def _never_matches(self, pattern: CallPattern, root: Flow[Any, Any]) -> str | None:
        tool, flow = self._tools.get(pattern.tool), self._flows.get(pattern.tool)
        if tool:
            arguments, results = [tool.parameters.schema], _schemas(tool.result)
        elif flow:
            arguments, results = _schemas(flow.input), _schemas(flow.output)
        else:
            return None
        if not tool and pattern.tool == root.name and not self._calls_itself(root):
            return "that is the flow which the scenario runs"
        if (pattern.verified or pattern.evidence is not None) and not (tool and tool.write and tool.write.verify):
            return "it has no verify="
        if says(pattern, "args") and not pattern.args and (not tool or tool.parameters.names):
            return "args is empty. To forbid every call, leave args out"
        for field, schemas in (("args", arguments), ("result", results)):
            if says(pattern, field):
                problems = [misfit(getattr(pattern, field), schema, field) for schema in schemas]
                if all(problems):
                    return problems[0]
        return None

    def _calls_itself(self, flow: Flow[Any, Any]) -> bool:
        survey = self._survey
        return any(flow in survey.callees(unit) or survey.is_blind(unit) for unit in survey.reach(flow))


def _schemas(codec: Codec[Any]) -> list[dict[str, Any]]:
    """A field may be journaled under its name or its alias."""
    try:
        return [codec.adapter.json_schema(mode="serialization", by_alias=by_alias) for by_alias in (False, True)]
    except PydanticUserError:
        return [{}]
