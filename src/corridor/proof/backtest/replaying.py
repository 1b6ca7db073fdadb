"""The second half of a backtest: all calls in the order of their times, so that caps fill and empty as they would have.

People are taken to decide as they did, and to approve what they were never asked.
"""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from corridor.proof.backtest.candidate import Candidate
from corridor.proof.backtest.report import VERDICTS
from corridor.proof.backtest.steps import Case, Hearing, Hold, Release, Resend, Step, Wanted
from corridor.proof.backtest.totals import Total
from corridor.store.caps import window_start
from corridor.tools.decisions import Decision, allow
from corridor.tools.policy import NoVerdict, Question, Snapshot, judge


class Replay:
    def __init__(self, candidate: Candidate) -> None:
        self._gates = [gate.name for gate in candidate.gates]
        self._totals: dict[str, Total] = defaultdict(Total)
        self._taken: set[str] = set()  # the business keys of writes that would have been made
        self._withheld: set[str] = set()  # those of writes that were made, and would not have been
        self._added: set[str] = set()  # and the other way round

    async def take(self, step: Step) -> None:
        action = step.action
        if isinstance(action, Hearing):
            await self._hear(action, step.at)
        elif isinstance(action, Resend):
            if action.case.reserved and not action.case.diverged:
                self._reserve(action.case.reserved, step.at)
        elif isinstance(action, Hold):
            for bucket, amount in action.shares:
                self._totals[bucket].reserve(action.write, step.at, amount)
        elif isinstance(action, Release):
            self._release(action)

    async def _hear(self, hearing: Hearing, at: float) -> None:
        case = hearing.case
        if case.diverged:
            self._leave_unsent(hearing, at)
            return
        is_new = hearing.key not in self._taken and (not case.is_repeat or hearing.key in self._withheld)
        decision = None if case.problem else await self._judge(hearing, at, is_new)
        if decision is None:  # it is taken to have done what it did
            if hearing.sent:
                self._reserve(hearing, at)
            return
        if VERDICTS.index(decision.verdict) > VERDICTS.index(case.now):
            case.now = decision.verdict
            if VERDICTS.index(case.now) > VERDICTS.index(case.was):
                case.reason = decision.reason
        if decision.verdict == "deny":
            case.diverged = True
            self._leave_unsent(hearing, at)
            return
        # It was stopped then, for good or until a person had decided, and now it would go ahead.
        case.diverged = not hearing.sent and VERDICTS.index(decision.verdict) < VERDICTS.index(hearing.was)
        goes_ahead = case.is_repeat or (case.diverged and not case.missed)
        if hearing.key in self._added:  # another call would have made this write already
            self._leave_unsent(hearing, at)
        elif hearing.sent or (is_new and goes_ahead):
            self._reserve(hearing, at)

    async def _judge(self, hearing: Hearing, at: float, is_new: bool) -> Decision | None:
        async def put(answer: Decision | Wanted | str) -> Decision | None:
            if isinstance(answer, str):
                hearing.case.problem = answer
                return None
            if isinstance(answer, Decision):
                return answer
            return self._judge_cap(answer, at, hearing.key, is_new)

        answers = zip(self._gates, hearing.answers, strict=False)
        questions = [Question(gate, partial(put, answer), timed=False) for gate, answer in answers]
        try:
            return (await judge(Snapshot(questions, hearing.doubts, finite=hearing.finite))).decision
        except NoVerdict:
            return None

    def _judge_cap(self, wanted: Wanted, at: float, key: str, is_new: bool) -> Decision:
        """Clocks cannot say who won a race. So what this very cap said stands, until its total differs."""
        cap, claim, limit, said = wanted
        total, since = self._totals[claim.bucket], window_start(at, cap.window)
        if said and key not in self._added:
            moved_at = total.added_at if said.verdict == "allow" else total.removed_at
            if moved_at <= since:
                return said
        if not is_new:
            return allow()
        return cap.judge(claim, limit, total.used(since), total.oldest())

    def _reserve(self, hearing: Hearing, at: float) -> None:
        hearing.case.reserved = hearing
        for bucket, amount in hearing.shares:
            self._totals[bucket].reserve(hearing.case, at, amount)
            if not hearing.sent:
                self._totals[bucket].added_at = at
        if hearing.key:
            self._taken.add(hearing.key)
            if not hearing.sent:
                self._added.add(hearing.key)

    def _leave_unsent(self, hearing: Hearing, at: float) -> None:
        if not hearing.sent:
            return
        for bucket, _ in hearing.shares:
            self._totals[bucket].removed_at = at
        if hearing.key and not hearing.case.missed:
            self._withheld.add(hearing.key)

    def _release(self, release: Release) -> None:
        write, shares = release.write, release.shares
        if isinstance(write, Case) and write.reserved:
            if write.diverged and not write.missed:  # it was sent again, in a pass that is no longer replayed
                return
            shares = write.reserved.shares
            self._taken.discard(write.reserved.key)
            write.reserved = None
        for bucket, _ in shares:
            self._totals[bucket].release(write)
