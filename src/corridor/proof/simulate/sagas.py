"""Holding sagas to their promise: one that stops short leaves each write undone exactly once, newest first.

The journal says which calls belong together. What took effect is taken from the simulation's own record.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from corridor.events import SAGA_ENDED, SAGA_UNDOING, WRITE_DONE, WRITE_INTENT, Event, name_in
from corridor.kernel import sagas
from corridor.kernel.choices import is_within
from corridor.kernel.history import UNDO, History, Record
from corridor.proof.simulate.stage import Breach, Delivery, Stage
from corridor.proof.simulate.tools import is_real

_INTERRUPTIONS = ("cancel", "spent", "event-cancel")
_LONG = ("write", "receive", "ask", "sleep")


class SagaJudge:
    """Judges the sagas of one run, from its `events`."""

    def __init__(self, stage: Stage, events: Sequence[Event], *, ended: bool) -> None:
        self._stage = stage
        self._run_id = events[0].run_id
        self._ended = ended
        history = History(events[0])
        for event in events[1:]:
            history.apply(event)
        self._stopped = [s for s in history.sagas if s.marked(SAGA_UNDOING) or (ended and not s.marked(SAGA_ENDED))]

    def mark_deliveries(self) -> None:
        """Say of each which is an undo, and which has been undone."""
        for write in (write for saga in self._stopped for write in sagas.writes_of(saga)):
            for delivery in self._undos(write):
                delivery.is_undo = True
            if (ended := sagas.undo_of(write)) and sagas.is_undone(write):
                for delivery in self._sent(write):
                    delivery.undone_at = ended.at

    def breaches(self) -> Iterator[Breach]:
        for saga in self._stopped:
            made = [write for write in sagas.writes_of(saga) if self._was_made(write)]
            undos = {write.first.data.get("undo") for write in made}
            for write in made:
                if "undo" in write.first.data:
                    yield from self._undone_once(write)
                elif name_in(write.path) in undos or write.first.data.get("notice"):
                    continue
                elif self._was_followed(write, saga):
                    yield Breach(
                        "missing_undo",
                        name_in(write.path),
                        f"{self._sent(write)[0].call} still stands after its saga stopped short, as it has no undo. "
                        "Give it an undo=; or make it the saga's last step; or, if it only tells someone, notice=True",
                    )
            yield from self._in_order(saga, made)

    def _sent(self, write: Record) -> list[Delivery]:
        keys = {WRITE_INTENT.data(intent)["key"] for intent in write.marked(WRITE_INTENT)}
        return [each for each in self._stage.deliveries if each.key in keys and each.run_id == self._run_id]

    def _undos(self, write: Record) -> list[Delivery]:
        """Tries with one business key have the same deliveries."""
        return list(dict.fromkeys(delivery for call in _undo_calls(write) for delivery in self._sent(call)))

    def _was_made(self, write: Record) -> bool:
        if write.outcome and not sagas.was_made(write):  # what landed under its key was another call's
            return False
        return any(delivery.landed for delivery in self._sent(write))

    def _was_followed(self, write: Record, saga: Record) -> bool:
        """A cancel can come just after the last step of any saga, and no order of steps can help that."""
        if write.outcome is None:
            return False
        later = (each for each in saga.walk() if each.first.seq > write.outcome.seq and UNDO not in each.path)
        if any(each.kind in _LONG and not each.first.data.get("notice") for each in later):
            return True
        fired = self._stage.dealer.fired
        return not any(fault.kind in _INTERRUPTIONS or fault.tool == name_in(write.path) for fault in fired)

    def _undone_once(self, write: Record) -> Iterator[Breach]:
        undo, made, sent = write.first.data["undo"], self._sent(write), self._undos(write)
        landed = [each for each in sent if each.landed and not each.absorbed]
        call = made[0].call
        if (ended := sagas.undo_of(write)) and UNDO not in ended.data.get("by", UNDO):
            return  # the run's own code had made that very undo
        if len(landed) > 1:
            yield Breach(
                "undone_twice",
                undo,
                f"{call} was undone {len(landed)} times by {undo}. An undo must recover as any write does: pass "
                "call.key on to the other system, or give it a reconcile= that finds it",
            )
        elif not landed and (why := self._why_not(write, undo, sent)):
            yield Breach("not_undone", undo, f"{call} still stands after its saga stopped short: {why}")
        elif landed and self._did_nothing(made, sent):
            message = f"{call} changed the world's state, and its undo, {landed[0].call}, changed nothing in it"
            yield Breach("not_undone", undo, message)

    def _did_nothing(self, made: list[Delivery], undos: list[Delivery]) -> bool:
        is_seen = is_real(self._stage.tools[undos[0].tool], self._stage.setup) and any(each.changed for each in made)
        return is_seen and all(each.changed is False for each in undos)

    def _why_not(self, write: Record, undo: str, sent: list[Delivery]) -> str:
        """Empty if that is no fault of the undo's."""
        stage, path = self._stage, f"{write.path}{UNDO}"
        if any(run == self._run_id and is_within(at, path) for run, at in stage.turned_down):
            return ""
        outcomes = [call.outcome for call in _undo_calls(write) if call.outcome]
        if sent and sent[-1].error:
            return f"its undo, {undo}, keeps raising an error: {sent[-1].error}"
        if outcomes and (done := WRITE_DONE.of(outcomes[-1])):
            if done["how"] != "repeat":
                return f"its undo, {undo}, was taken as done, and had not taken effect"
            return (
                f"its undo, {undo}, was not sent, as another call had used its key. Give {undo} a key= that tells "
                "apart the writes which it undoes, or none"
            )
        if ended := sagas.undo_of(write):
            problem = outcomes[-1].data["error"] if outcomes else {}
            if problem.get("type") == "Denied":
                return f"its undo, {undo}, is always denied by its own gates: {ended.data['reason']}"
            return f"{undo} fails each time that it is tried: {ended.data['reason']}"
        return f"the run ended, and its undo, {undo}, had not been made" if self._ended else ""

    def _in_order(self, saga: Record, made: list[Record]) -> Iterator[Breach]:
        """Of those undone for this saga. One inside it may have been undone long before."""
        landings: list[tuple[int, int]] = []
        for undoing in saga.marked(SAGA_UNDOING):
            for write in made:
                first = next((each for each in self._undos(write) if each.landed), None)
                if first and write.outcome and write.children[0].first.seq > undoing.seq:
                    landings.append((self._stage.deliveries.index(first), write.outcome.seq))
        order = [seq for _, seq in sorted(landings)]
        if order != sorted(order, reverse=True):
            yield Breach("undo_order", saga.path, "a saga's writes were not undone newest first")


def _undo_calls(write: Record) -> list[Record]:
    return [call for undo in write.children for call in undo.children if call.kind == "write"]
