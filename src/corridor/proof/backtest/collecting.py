"""The first half of a backtest: each run in turn, down to the steps that the second half puts in order of time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from sys import intern

from corridor import events
from corridor.errors import InvalidValue
from corridor.events import Event, GateVerdict
from corridor.proof.backtest.candidate import Asked, Candidate, Source, shares_of
from corridor.proof.backtest.recorded import Pass, RecordedCall, calls_in
from corridor.proof.backtest.report import VERDICTS, Verdict
from corridor.proof.backtest.rewind import Rewinder
from corridor.proof.backtest.steps import Action, Case, Hearing, Hold, Release, Resend, Step, Wanted
from corridor.store.protocol import RunRow
from corridor.tools.call import Call
from corridor.tools.key_forms import business_key
from corridor.values.canonical import is_finite
from corridor.values.packing import Json, dumps

_ERASED = "the run was erased or pruned"
_MISFIT = "the arguments do not fit the tool as it is declared today"


class Collector:
    def __init__(self, candidate: Candidate, sources: Mapping[str, Source], rewinder: Rewinder, since: float) -> None:
        self.cases: list[Case] = []
        self.steps: list[Step] = []
        self._candidate = candidate
        self._sources = sources
        self._rewinder = rewinder
        self._since = since

    async def add(self, run: RunRow, journal: Sequence[Event]) -> None:
        calls = calls_in(journal, self._sources)
        started = events.RUN_STARTED.of(journal[0])
        if started is None or journal[-1].type == events.RUN_ERASED:
            self._add_erased(run, calls)
            return
        cases: dict[int, Case] = {}
        passes: list[tuple[Pass, Case]] = []
        for call in calls:
            if self._is_judged(call):
                case = cases[call.started.seq] = self._case_of(run, call)
                if not case.problem:
                    passes += [(each, case) for each in call.passes]
                    continue
            self._add_held(run, call, started["context"])
        hearings = await self._hear_all(run, journal, passes)
        for call in calls:
            if (judged := cases.get(call.started.seq)) and not judged.problem:
                self._add_heard(run, call, judged, hearings)

    def _is_judged(self, call: RecordedCall) -> bool:
        is_own = self._sources[call.started.name].tool is self._candidate.tool
        return is_own and call.passes[0].event.at >= self._since

    def _add_erased(self, run: RunRow, calls: Sequence[RecordedCall]) -> None:
        for call in calls:
            if self._is_judged(call):
                at = call.passes[0].event.at
                self.cases.append(Case(run.id, call.started.path, at, b"", "allow", "", False, False, problem=_ERASED))

    def _case_of(self, run: RunRow, call: RecordedCall) -> Case:
        first, path = call.passes[0], intern(call.started.path)
        was, reason = _strictest([said for each in call.passes for said in _verdicts(each)])
        missed = bool(call.attempts) and not call.holds_room
        case = Case(run.id, path, first.event.at, dumps(first.args), was, intern(reason), call.is_repeat, missed)
        try:
            for each in call.passes:
                self._candidate.tool.parameters.decode(each.args)
        except InvalidValue:
            case.problem = _MISFIT
        self.cases.append(case)
        return case

    def _add_held(self, run: RunRow, call: RecordedCall, context: Json) -> None:
        source, write = self._sources[call.started.name], object()
        shares = source.shares(run.tenant, context, call.args) if call.attempts else ()
        if not shares:
            return
        for attempt in call.attempts:
            self._step(run, attempt, Hold(write, shares))
        for event in call.releases:
            self._step(run, event, Release(write, shares))

    async def _hear_all(
        self, run: RunRow, journal: Sequence[Event], passes: list[tuple[Pass, Case]]
    ) -> dict[int, Hearing]:
        """In the order of the journal, as the calls of parallel branches overlap."""
        candidate, hearings = self._candidate, {}
        rewound = await self._rewinder.open(run, journal) if passes and candidate.needs_call else None
        context = events.RUN_STARTED.data(journal[0])["context"]
        for each, case in sorted(passes, key=lambda pair: pair[0].event.seq):
            call = await rewound.call_at(each.event, candidate.tool, each.args) if rewound else None
            hearings[each.event.seq] = await self._hear(run.tenant, context, each, case, call)
        return hearings

    async def _hear(self, tenant: str, context: Json, recorded: Pass, case: Case, call: Call | None) -> Hearing:
        candidate, args, verdicts = self._candidate, recorded.args, _verdicts(recorded)
        answers = await candidate.answers(Asked(tenant, context, args, verdicts, call))
        claims = [answer.claim for answer in answers if isinstance(answer, Wanted)]
        shares = shares_of(claims)
        if len(claims) < len(candidate.caps):
            shares = Source(candidate.tool, candidate.caps).shares(tenant, context, args)
        form = candidate.tool.key_form
        return Hearing(
            case=case,
            key=business_key(tenant, form, args) if form and candidate.caps else "",
            answers=answers,
            doubts=candidate.doubts(verdicts),
            finite=candidate.is_unchecked or is_finite(args),
            shares=shares,
            was=_strictest(verdicts)[0],
            sent=recorded.sent,
        )

    def _add_heard(self, run: RunRow, call: RecordedCall, case: Case, hearings: Mapping[int, Hearing]) -> None:
        for each in call.passes:
            self._step(run, each.event, hearings[each.event.seq])
        for attempt in call.attempts[1:]:
            self._step(run, attempt, Resend(case))
        for event in call.releases:
            self._step(run, event, Release(case, ()))

    def _step(self, run: RunRow, event: Event, action: Action) -> None:
        self.steps.append(Step(event.at, run.number, event.seq, action))


def _verdicts(recorded: Pass) -> list[GateVerdict]:
    return events.WRITE_GATES.data(recorded.event)["verdicts"]


def _strictest(verdicts: Sequence[GateVerdict]) -> tuple[Verdict, str]:
    for verdict in reversed(VERDICTS[1:]):
        if reasons := [said["reason"] for said in verdicts if said["verdict"] == verdict]:
            return verdict, "; ".join(dict.fromkeys(reasons))
    return "allow", ""
