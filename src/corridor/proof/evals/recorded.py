"""A recorded run, as a scenario that expects the same to happen again."""

from __future__ import annotations

from collections import Counter
from typing import Any

import yaml

from corridor.app import App
from corridor.errors import UsageError
from corridor.events import REQUEST_DECIDED, RUN_STARTED, WRITE_DONE, WRITE_FAILED, WRITE_INTENT, WRITE_STARTED
from corridor.proof.evals.grading import facts_of
from corridor.proof.evals.scenario import Scenario
from corridor.values.packing import as_json, unpack


async def scenario_from(app: App, id: str, *, tenant: str | None = None, name: str | None = None) -> Scenario:
    """The run's input and people's decisions; and as expectations, its status and its writes.

    Writes that it tried or could reach, and did not make, are forbidden. Its output is left out, as wording varies.
    """
    events = [event async for event in app.events(id, tenant=tenant)]
    result = await app.result(id, tenant=tenant)
    if any(event.data.get("erased") for event in events):
        raise UsageError(f"run {id!r} was erased, so its input is gone: choose another run")
    if result.status in ("running", "cancelled", "blocked"):
        raise UsageError(
            f"run {id!r} is {result.status}, which no scenario could repeat: choose one that ended or waits"
        )
    started = RUN_STARTED.data(events[0])
    writes = [call for call in facts_of(result, events, ()).calls if call.kind == "write" and call.certain]
    counts = Counter(repr((call.tool, call.args, call.approved)) for call in writes)
    calls: list[dict[str, Any]] = []
    for call in writes:
        if times := counts.pop(repr((call.tool, call.args, call.approved)), 0):
            calls.append({"tool": call.tool, "args": call.args, "approved": call.approved, "times": times})
    known = {event.name for event in events if event.type in (WRITE_STARTED, WRITE_FAILED)}
    known |= {tool.name for tool in app.runtime.registry.tools.values() if tool.write}
    # A repeat under a business key made no write here, but would make one in a trial's fresh store.
    forbid = sorted(known - {event.name for event in events if event.type in (WRITE_DONE, WRITE_INTENT)})
    people: list[Any] = []
    for decision in filter(None, map(REQUEST_DECIDED.of, events)):
        if decision["verdict"] == "answered":
            people.append({"answer": as_json(unpack(decision["value"]))})
        elif decision["verdict"] in ("approved", "rejected"):
            people.append("approve" if decision["verdict"] == "approved" else "reject")
    context = as_json(unpack(started["context"]))
    return Scenario.model_validate(
        {"name": name or id, "flow": started["flow"], "input": as_json(unpack(started["input"]))}
        | _filled(tenant=None if tenant == "default" else tenant, context=context, people=people)
        | {"expect": _filled(status=result.status, calls=calls, forbid=forbid)}
    )


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def as_yaml(scenario: Scenario) -> str:
    """One item of a list, so that it can be appended to a file of scenarios. Control characters are escaped."""
    fields = scenario.model_dump(mode="json", exclude_unset=True)
    return yaml.dump([fields], Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Unless they are escaped, YAML's other line breaks come back as spaces. `nULL` would be read as null."""
        needs_quotes = text.lower() in ("true", "false", "null") or not set(text).isdisjoint("\x85\u2028\u2029")
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_text)
