"""What `check` reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from corridor.values.places import Place

Code: TypeAlias = Literal[
    "open-write",
    "no-recovery",
    "no-description",
    "overlapping-descriptions",
    "model-tenant",
    "missing-call",
    "bypassed-gates",
    "no-fallback",
    "no-exit",
    "type-mismatch",
    "refused",
    "blocked-run",
    "retired-key",
    "cap-context",
    "missing-undo",
    "ungated-undo",
    "unused-undo",
    "rate-conflict",
    "open-destination",
    "sourced-amount",
]
_WARNINGS = (
    "open-write",
    "no-recovery",
    "no-description",
    "overlapping-descriptions",
    "retired-key",
    "missing-undo",
    "ungated-undo",
    "unused-undo",
    "open-destination",
    "sourced-amount",
)


@dataclass(frozen=True, slots=True)
class Finding:
    """`path` leads from a flow of the app to the fault."""

    code: Code
    severity: Literal["error", "warning"]
    file: str
    line: int
    message: str
    path: tuple[str, ...]
    fix: str


def finding(code: Code, place: Place, message: str, path: tuple[str, ...], fix: str) -> Finding:
    return Finding(code, "warning" if code in _WARNINGS else "error", *place, message, path, fix)


@dataclass(frozen=True, slots=True)
class Way:
    """One way to a tool. `by` says who makes the last call, and so who supplies the arguments."""

    path: tuple[str, ...]
    by: Literal["model", "code"]


@dataclass(frozen=True, slots=True)
class TakesTurns:
    """A write's calls wait for each other, and for those of the tools `shared_with`, within one tenant.

    `gates` are those of the user's own. With `by`, only calls that agree on those values wait; without it, `narrow`
    says how to have fewer wait.
    """

    gates: tuple[str, ...]
    by: tuple[str, ...]
    shared_with: tuple[str, ...]
    narrow: str


@dataclass(frozen=True, slots=True)
class Access:
    """A write, or a read that holds a secret or has a rate, and every flow that calls it."""

    tool: str
    kind: Literal["read", "write"]
    gates: tuple[str, ...]
    recovery: str
    secrets: tuple[str, ...]
    ways: tuple[Way, ...]
    key: tuple[str, ...] = ()
    repeatable: bool = False
    turns: TakesTurns | None = None
    policy: tuple[str, ...] = ()  # its bounds, caps and shadow gates, in words
    undo: str | None = None
    undoes: tuple[str, ...] = ()
    rate: str | None = None  # in words


@dataclass(frozen=True, slots=True)
class SagaWrites:
    """The writes in a saga's reach: each with its undo, and those that would still stand. Notices are left out."""

    name: str
    undos: dict[str, str]
    without_undo: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Patch:
    """A `run.patched` name. `old_runs` open runs need its old branch, and of `unknown_runs` that could not be told.

    `file` and `line` are None if the name was seen only in runs.
    """

    name: str
    old_runs: int
    unknown_runs: int
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class Scheduled:
    """A flow that workers start at set times."""

    name: str
    tenant: str
    flow: str
    cron: str
    zone: str


@dataclass(frozen=True, slots=True)
class Ceiling:
    """The most that one run of a flow can spend, unless it is resumed with more. None means that nothing limits it."""

    flow: str
    steps: int | None
    tokens: int | None
    usd: float | None
    seconds: float | None


@dataclass(frozen=True, slots=True)
class Unseen:
    """Something that was not checked, because only running the code would tell."""

    file: str
    line: int
    what: str


@dataclass(frozen=True, slots=True)
class Replay:
    """What would become of an unfinished run under this code."""

    run_id: str
    tenant: str
    flow: str
    verdict: Literal["resumes", "blocked", "unknown"]
    reason: str = ""
    patches: dict[str, bool] = field(default_factory=dict)  # what `run.patched` says in it, by name


@dataclass(frozen=True, slots=True)
class CheckReport:
    """`ok` says that there is no error and, if the check was `strict`, no warning."""

    findings: list[Finding]
    access: list[Access] = field(default_factory=list)
    ceilings: list[Ceiling] = field(default_factory=list)
    unseen: list[Unseen] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    strict: bool = False
    schedules: list[Scheduled] = field(default_factory=list)
    sagas: list[SagaWrites] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not any(self.strict or found.severity == "error" for found in self.findings)
