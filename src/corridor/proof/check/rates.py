"""rate-conflict: tools that share a rate by its name, and disagree about its figures."""

from __future__ import annotations

from collections.abc import Iterator

from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.survey import Survey


def conflicting_rates(survey: Survey) -> Iterator[Finding]:
    named = [(tool, tool.rate) for tool in survey.tools if tool.rate and tool.rate.name]
    for tool, rate in named:
        first, shared = next((other, its) for other, its in named if its.name == rate.name)
        if rate != shared:
            message = f"the rate {rate.name!r} is {shared} on {first.name}, but {rate} on {tool.name}"
            fix = "make one Rate and give it to both; or, if the limits are separate, give them different names"
            yield finding("rate-conflict", survey.place(tool), message, survey.paths[tool], fix)
