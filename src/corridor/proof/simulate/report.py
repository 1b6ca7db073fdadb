"""What a simulation hands to invariants, and what it returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from corridor.errors import CorridorError
from corridor.events import Event
from corridor.runtime.results import Result


@dataclass(frozen=True, slots=True)
class Written:
    """A write that reached the world, or its fake. `approved` says that a person let it through.

    `undone` says that a saga has undone it since. The undo is a write of its own.
    """

    tool: str
    args: dict[str, Any]
    result: Any
    approved: bool
    undone: bool = False


@dataclass(frozen=True, slots=True)
class Aftermath:
    """How one schedule ended. `world` is the run's `deps`. A write that was repeated is in `writes` twice.

    Where runs raced, each has an aftermath, and `writes` holds the writes of them all.
    """

    result: Result[Any]
    writes: list[Written]
    world: Any
    events: list[Event]


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that went wrong. Giving `seed` and `schedule` to `simulate` makes it go wrong again."""

    code: str
    message: str
    seed: int
    schedule: str
    faults: list[str]
    trace: list[str]


def lines_of(finding: Finding) -> list[str]:
    faults = [f"  when: {fault}" for fault in finding.faults] or ["  when: nothing else goes wrong"]
    return [f"{finding.code}: {finding.message}", *faults, *(f"    {line}" for line in finding.trace)]


@dataclass(frozen=True, slots=True)
class Simulation:
    """`faults` and `outcomes` count schedules. `notes` say what was not covered, and what deserves a look."""

    flow: str
    seed: int
    schedules: int
    findings: list[Finding]
    faults: dict[str, int]
    outcomes: dict[str, int]
    writes_reached: list[str]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not self.findings

    @property
    def summary(self) -> str:
        found = f"{len(self.findings)} finding{'s' * (len(self.findings) != 1)}" if self.findings else "no findings"
        return f"{self.flow}: {found} in {self.schedules} schedule{'s' * (self.schedules != 1)} (seed {self.seed})"

    def __str__(self) -> str:
        lines = [self.summary]
        for finding in self.findings:
            lines += [
                "",
                *lines_of(finding),
                f"  again: simulate(..., seed={finding.seed}, schedule={finding.schedule!r})",
            ]
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes)])


class SimulationFailed(CorridorError, AssertionError):
    """A simulation has findings."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(str(simulation))
        self.simulation = simulation
