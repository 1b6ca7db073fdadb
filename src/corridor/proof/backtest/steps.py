"""What is kept of each recorded call until all of them can be put in order of time. There may be very many."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from corridor.proof.backtest.report import Verdict
from corridor.tools.caps import Cap, Claim
from corridor.tools.decisions import Decision
from corridor.tools.policy import Opinion


@dataclass(slots=True, eq=False)
class Case:
    """One call. `now` and `reason` are filled in as it is replayed."""

    run_id: str
    path: str
    at: float
    args: bytes
    was: Verdict
    reason: str
    is_repeat: bool
    missed: bool  # it was sent, and did not happen
    now: Verdict = "allow"
    problem: str = ""  # why nothing can be said of it
    diverged: bool = False  # the rest of its journal would not have happened
    reserved: Hearing | None = None


class Wanted(NamedTuple):
    """What a call asks of a cap. `said` is its answer at the time, if it had just these terms."""

    cap: Cap
    claim: Claim
    limit: Decimal
    said: Decision | None


class Share(NamedTuple):
    bucket: str
    amount: Decimal


@dataclass(slots=True)
class Hearing:
    """A pass through the new gates. `answers` are in their order, and end with the first denial or failure."""

    case: Case
    key: str  # its business key, if it has one
    answers: tuple[Decision | Wanted | str, ...]  # a string says why a gate gave no verdict
    doubts: tuple[Opinion, ...]
    finite: bool
    shares: tuple[Share, ...]
    was: Verdict
    sent: bool


@dataclass(slots=True)
class Resend:
    case: Case


@dataclass(slots=True)
class Hold:
    """Room that a write took whatever the new gates say: it was too early to be judged, or is another tool's."""

    write: object
    shares: tuple[Share, ...]


@dataclass(slots=True)
class Release:
    write: object
    shares: tuple[Share, ...]


Action: TypeAlias = Hearing | Resend | Hold | Release


class Step(NamedTuple):
    """Steps sort by time, and then by the order in which their runs began."""

    at: float
    run: int
    seq: int
    action: Action
