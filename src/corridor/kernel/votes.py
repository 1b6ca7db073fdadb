"""Who must approve a request, and whether they have."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from corridor.values.packing import Json


@dataclass(frozen=True, slots=True)
class Vote:
    """One person's approval."""

    by: str
    groups: tuple[str, ...] = ()
    at: float = 0.0
    note: str = ""


@dataclass(frozen=True, slots=True)
class Need:
    """How many different people must approve, and from which group."""

    approvers: int = 1
    group: str | None = None
    not_starter: bool = False

    def admits(self, vote: Vote, starters: Collection[str]) -> bool:
        if self.not_starter and any(is_same_name(vote.by, starter) for starter in starters):
            return False
        return self.group is None or any(is_same_name(self.group, group) for group in vote.groups)

    def missing(self, votes: Sequence[Vote], starters: Collection[str]) -> int:
        people = {_folded(vote.by) for vote in votes if self.admits(vote, starters)}
        return max(0, self.approvers - len(people))

    def __str__(self) -> str:
        who = "1 person" if self.approvers == 1 else f"{self.approvers} people"
        group = f" from {self.group}" if self.group else ""
        return f"{who}{group}{', and not whoever started the run' if self.not_starter else ''}"


def are_met(needs: Sequence[Need], votes: Sequence[Vote], starters: Collection[str]) -> bool:
    return not any(need.missing(votes, starters) for need in needs)


def is_same_name(first: str, second: str) -> bool:
    """One person must not count as two by way of a capital letter."""
    return _folded(first) == _folded(second)


def needs_from(data: Mapping[str, Json]) -> tuple[Need, ...]:
    """Those in the data of a request. With none, any one person decides."""
    return tuple(Need(**need) for need in data.get("needs", ()))


def votes_from(data: Mapping[str, Json]) -> tuple[Vote, ...]:
    return tuple(Vote(v["by"], tuple(v["groups"]), v["at"], v["note"]) for v in data.get("votes", ()))


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
