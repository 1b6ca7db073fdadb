"""For each `run.patched` name, how many open runs still need the code's old branch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from corridor.proof.check.findings import Patch, Replay
from corridor.proof.check.survey import Survey


def patches(survey: Survey, replays: Sequence[Replay]) -> Iterator[Patch]:
    asked = [(name, place, unit) for unit, code in survey.readings() for name, place in code.patches]
    flows = survey.app.runtime.registry.flows
    for name in sorted({name for name, _, _ in asked} | {name for each in replays for name in each.patches}):
        places = {unit: place for other, place, unit in asked if other == name}
        askers = {called for called, flow in flows.items() if places.keys() & survey.reach(flow).keys()}
        old = sum(each.patches.get(name) is False for each in replays)
        # A replay that stopped early may not have come to the call.
        cut_short = (each for each in replays if each.verdict != "resumes" and name not in each.patches)
        unknown = sum(each.flow in askers or not places for each in cut_short)
        file, line = next(iter(places.values()), (None, None))
        yield Patch(name, old, unknown, file, line)
