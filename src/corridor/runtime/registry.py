"""The flows and tools of one app, by name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from corridor.errors import NotFound, UsageError
from corridor.flows.call import CallFlow
from corridor.flows.flow import Flow, Part, reach
from corridor.kernel.drive import Program
from corridor.store.keys import KeyForm
from corridor.tools.caps import caps_of, check_shared
from corridor.tools.declare import Tool, check_name


class Registry:
    def __init__(self, roots: Sequence[Part]) -> None:
        if not isinstance(roots, list | tuple):
            raise UsageError(f"App takes a list of flows, as in App([support]); got {roots!r}")
        for root in roots:
            if not isinstance(root, Flow | Tool):
                raise UsageError(f"{root!r} is not a flow: declare it with @flow, or pass an Agent or another shape")
        self.roots = tuple(roots)
        self.flows: dict[str, Flow[Any, Any]] = {}
        self.tools: dict[str, Tool[Any, Any]] = {}
        for part in reach(roots):
            if isinstance(part, Flow):
                if self.flows.setdefault(part.name, part) is not part and part in roots:
                    raise UsageError(f"two flows are named {part.name!r}, so a run could resume as the wrong one")
                continue
            first = self.tools.setdefault(part.name, part)
            if not first.write and part.write:  # a request names a write, never a read that shares its name
                self.tools[part.name] = part
            elif part.write and first.function is not part.function:
                raise UsageError(f"two write tools are named {part.name!r}, so they would share business keys")
        self.calls = {root.name: CallFlow(root, root.name) for root in roots if isinstance(root, Tool)}
        for root in roots:
            if isinstance(root, Tool) and self.calls[root.name].tool is not root:
                raise UsageError(f"two tools are named {root.name!r}, so a call could go to the wrong one")
        renamed = [CallFlow(each.tool, old) for each in self.calls.values() for old in each.tool.names[1:]]
        self.flows |= {flow.name: flow for flow in (*renamed, *self.calls.values())}
        check_shared((tool, cap) for tool in self.write_tools() for cap in caps_of(tool))

    def key_forms(self) -> set[KeyForm]:
        """Those of its write tools, with the tools of its agents' servers."""
        forms = {tool.key_form for tool in self.tools.values() if tool.key_form}
        for source in (source for flow in self.flows.values() for source in getattr(flow, "sources", ())):
            forms |= getattr(source, "key_forms", set)()
        return forms

    def write_tools(self) -> list[Tool[Any, Any]]:
        return [tool for tool in self.tools.values() if tool.write]

    def renames(self) -> set[frozenset[str]]:
        writes = [(tool.name, tool.write) for tool in self.tools.values() if tool.write]
        return {frozenset([name, old]) for name, rules in writes for old in rules.formerly if old != name}

    def write_named(self, tool: Tool[Any, Any] | str) -> str:
        """The name of a write tool. An app with no code, or with servers whose tools it cannot list, takes any."""
        name = check_name(tool.name if isinstance(tool, Tool) else tool, "tool")
        found = tool if isinstance(tool, Tool) else self.tools.get(name)
        writes = self.write_tools()
        is_former = any(each.write and name in each.write.formerly for each in writes)
        may_have_more = not self.roots or any(getattr(flow, "sources", ()) for flow in self.flows.values())
        if (found.write is None) if found else not (is_former or may_have_more):
            raise NotFound(f"this app has no write tool {name!r}. It has {sorted(each.name for each in writes)}")
        return name

    def flow(self, flow: Flow[Any, Any] | str) -> Flow[Any, Any]:
        name = flow if isinstance(flow, str) else getattr(flow, "name", repr(flow))
        found = self.flows.get(name)
        if isinstance(flow, Tool):
            raise UsageError(f"{name} is a tool, not a flow: use app.call({name}, {{...}})")
        if found is None or not (isinstance(flow, str) or found is flow):
            raise UsageError(
                f"the flow {name!r} is not in this app, so no other process could resume it: add it to App([...]). "
                f"The app has {sorted(self.flows)}"
            )
        return found

    def call_to(self, tool: Tool[Any, Any] | str) -> CallFlow:
        """A tool that is only reached through a flow is not offered: to call it would skip that flow's checks."""
        name = tool if isinstance(tool, str) else getattr(tool, "name", repr(tool))
        found = self.calls.get(name)
        if found is None or not (isinstance(tool, str) or found.tool is tool):
            reason = f"the tool {name[:200]!r} is not listed in App([...]): add it. The app lists {sorted(self.calls)}"
            raise UsageError(reason, code="unknown_tool")
        return found

    def program(self, name: str) -> Program | None:
        flow = self.flows.get(name)
        return Program(flow.main, flow.budget.limits()) if flow else None
