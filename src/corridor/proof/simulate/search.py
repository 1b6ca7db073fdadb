"""Choosing schedules: every single fault first, then seeded mixtures; and making a failing one as small as it goes."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable

from corridor.proof.simulate.caps import MAX_CROWD
from corridor.proof.simulate.report import Finding
from corridor.proof.simulate.schedule import Fault, Schedule, is_race, spell
from corridor.proof.simulate.stage import Breach
from corridor.proof.simulate.trial import Outcome

MAX_SINGLES = 600
_CRASHES = ("crash-before", "crash-after")
_FAILURES = ("fail", "model-fail")
_CROWDS = (2, 6)  # a limit may have room for two runs
_TICKS = 3
_TRACE = 25


class Search:
    def __init__(self, play: Callable[[Schedule], Outcome], seed: int) -> None:
        self._play = play
        self._seed = seed
        self._rng = random.Random(seed)
        self._outcomes: dict[frozenset[Fault], Outcome] = {}
        self._failing: dict[tuple[str, str], Outcome] = {}
        self._covered: set[tuple[str, str]] = set()
        self.notes: dict[str, None] = {}

    @property
    def outcomes(self) -> list[Outcome]:
        return list(self._outcomes.values())

    def attempt(self, schedule: Schedule) -> Outcome:
        if (key := frozenset(schedule)) not in self._outcomes:
            outcome = self._outcomes[key] = self._play(schedule)
            for breach in outcome.breaches:
                known = self._failing.setdefault((breach.code, breach.subject), outcome)
                if _size(outcome) < _size(known):
                    self._failing[breach.code, breach.subject] = outcome
        return self._outcomes[key]

    @property
    def _hopeless(self) -> bool:
        """Runs that never end are slow to find out, and a faulty setup spoils every schedule."""
        return any(code in ("never_ends", "setup") for code, _ in self._failing)

    def explore(self, mixtures: int, *, has_world: bool, is_scheduled: bool) -> None:
        calm = self.attempt(())
        singles = [*dict.fromkeys(calm.possible), Fault("rival")]
        if Fault("shuffle", n=1) in singles:
            singles += [Fault("shuffle", n=n) for n in range(2, 9)]
        if len(singles) > MAX_SINGLES:
            self.notes[f"the run is long, so {MAX_SINGLES} of its {len(singles)} single faults were tried"] = None
            singles = self._rng.sample(singles, MAX_SINGLES)
        self._covered = {_place(fault) for fault in calm.possible}
        for fault in singles:
            self._follow((fault,))
        for fault in singles:
            if fault.kind == "fail":
                self._fail_after_fallback(fault, calm)
        self._interrupt_the_undoing()
        for runs in self._crowds(calm, has_world):
            self.attempt((Fault("twins", n=runs),))
        has_model = any(fault.kind == "model-fail" for fault in calm.possible)
        for number in range(1, mixtures + 1):
            if has_model:
                self._follow((Fault("unruly", n=number),))
            self._follow(self._mixture(number))
        if is_scheduled and not self._hopeless:
            self.attempt((Fault("ticks", n=_TICKS),))
        for fault in () if self._hopeless else calm.plantings[:MAX_SINGLES]:
            self.attempt((fault,))

    def _crowds(self, calm: Outcome, has_world: bool) -> list[int]:
        """How many runs to race. A cap's total is in the store, so it needs no world, but enough runs to fill it."""
        if self._hopeless or not calm.written or not (has_world or calm.runs_to_fill):
            return []
        crowds = set(_CROWDS)
        for name, runs in calm.runs_to_fill.items():
            if runs <= MAX_CROWD:
                crowds.add(runs)
            else:
                self.notes[
                    f"it would take {runs:,} such runs to fill the cap {name!r}: to race that, give a larger input"
                ] = None
        return sorted(crowds)

    def _fail_after_fallback(self, first: Fault, calm: Outcome) -> None:
        """If a failure leads to other writes, fail each call after it, so that the run is retried with those made."""
        outcome = self._outcomes.get(frozenset([first]))
        if outcome is None or outcome.retried or first not in outcome.possible or outcome.written == calm.written:
            return
        for later in outcome.possible[outcome.possible.index(first) + 1 :] if outcome.written else ():
            if later.kind in _FAILURES:
                self._follow((first, later))

    def _interrupt_the_undoing(self) -> None:
        """Take the failure, and the cancel, that leave most to undo. Strike the run at each commit of that undoing."""
        undoing = [outcome for outcome in self.outcomes if len(outcome.schedule) == 1 and outcome.while_undoing]
        cancelled = [outcome for outcome in undoing if outcome.status == "cancelled"]
        failed = [outcome for outcome in undoing if outcome.status != "cancelled"]
        for outcomes, kinds in ((failed, (*_CRASHES, "cancel")), (cancelled, _CRASHES)):
            if not outcomes:
                continue
            base = max(outcomes, key=_undos_sent)
            for fault in [each for each in base.while_undoing if each.kind in kinds][:MAX_SINGLES]:
                self._follow((*base.schedule, fault))

    def _follow(self, schedule: Schedule) -> None:
        """Try a schedule. If it leads somewhere new, such as to another write, try the faults there as well."""
        if self._hopeless:
            return
        outcome = self.attempt(schedule)
        places = {_place(fault) for fault in outcome.possible} - self._covered
        self._covered |= places
        further: dict[Fault, None] = {}
        for position, fault in enumerate(outcome.possible):
            if _place(fault) in places and fault.n <= 1:
                further[fault] = None
                if fault.kind == "lose":  # a write: crash just before it is sent, and before its outcome is on disk
                    further |= dict.fromkeys([f for f in outcome.possible[:position] if f.kind in _CRASHES][-1:])
                    further |= dict.fromkeys([f for f in outcome.possible[position:] if f.kind in _CRASHES][:1])
        for fault in further:
            self._follow((*outcome.schedule, fault))

    def _mixture(self, number: int) -> Schedule:
        """An earlier schedule with more faults that can strike in it, so that faults meet each other's recovery."""
        base = self._rng.choice([o for o in self.outcomes if len(o.schedule) <= 3 and not is_race(o.schedule)])
        by_kind: dict[str, list[Fault]] = {"shuffle": [Fault("shuffle", n=number)], "rival": [Fault("rival")]}
        for fault in base.possible:
            if fault.kind != "shuffle":
                by_kind.setdefault(fault.kind, []).append(fault)
        crashes = [kind for kind in _CRASHES if kind in by_kind]
        kinds = [*by_kind, *crashes, *crashes]  # a crash is three times as likely as another kind
        added = [self._rng.choice(by_kind[self._rng.choice(kinds)]) for _ in range(self._rng.choice([1, 1, 2, 3]))]
        return tuple(dict.fromkeys([*base.schedule, *added]))

    def findings(self, *, shrink: bool) -> list[Finding]:
        shrunk: set[tuple[str, str]] = set()
        while shrink and (unshrunk := [key for key in self._failing if key not in shrunk]):
            self._shrink(unshrunk[0])
            shrunk.add(unshrunk[0])
        return [self._finding(key, outcome) for key, outcome in self._failing.items()]

    def _shrink(self, key: tuple[str, str]) -> None:
        """Drop faults until no one of them can go. `attempt` keeps the smallest schedule that still fails."""
        before = None
        while before is not self._failing[key]:
            before = self._failing[key]
            for fault in before.schedule:
                self.attempt(tuple(other for other in before.schedule if other != fault))
                if len(before.schedule) > 2:
                    self.attempt((fault,))

    def _finding(self, key: tuple[str, str], outcome: Outcome) -> Finding:
        breach: Breach = next(b for b in outcome.breaches if (b.code, b.subject) == key)
        return finding(breach, outcome, self._seed)

    def fault_counts(self) -> dict[str, int]:
        kinds = [kind for o in self.outcomes for kind in sorted({fault.kind for fault in o.schedule})]
        return dict(Counter(kinds + ["retry" for outcome in self.outcomes if outcome.retried]))


def finding(breach: Breach, outcome: Outcome, seed: int) -> Finding:
    trace = outcome.trace
    if len(trace) > _TRACE:
        trace = [*trace[:5], f"({len(trace) - _TRACE + 1} more)", *trace[6 - _TRACE :]]
    faults = [fault.meaning for fault in outcome.schedule]
    return Finding(breach.code, breach.message, seed, spell(outcome.schedule), faults, trace)


def _size(outcome: Outcome) -> tuple[int, int]:
    return len(outcome.schedule), len(outcome.trace)


def _undos_sent(outcome: Outcome) -> int:
    return sum(fault.kind == "lose" for fault in outcome.while_undoing)


def _place(fault: Fault) -> tuple[str, str]:
    return fault.kind, fault.tool
