"""Counting an approval towards a request that needs several, or needs particular people."""

from __future__ import annotations

from dataclasses import asdict, replace

from corridor import events
from corridor.kernel.votes import Vote, are_met, is_same_name, needs_from, votes_from
from corridor.kernel.waits import new_request, opened_data
from corridor.store.protocol import RequestRow, Ruling
from corridor.values.packing import Json, dumps, loads

_EDIT = ("args", "validated")


def count(row: RequestRow, vote: Vote, decision: dict[str, Json], money: Json) -> Ruling | None:
    """What the store must do for this approval, given the votes in `row`. None if the person may not give one.

    `money` is the units of the edited arguments' amounts.
    """
    subject, tally = loads(row.subject), loads(row.votes or b"{}")
    needs, starters = needs_from(subject), subject.get("starters", ())
    if not any(need.admits(vote, starters) for need in needs):
        return None
    shown = subject.get("args", {})
    edited = shown | decision.get("args", {})
    edit, votes = tally.get("edit", {}), votes_from(tally)
    was_edited = bool(edit)
    if edited != shown:  # nobody else has seen these arguments, so the count starts again
        edit = {name: decision[name] for name in _EDIT if name in decision}
        edit["args"], votes = tally.get("edit", {}).get("args", {}) | decision["args"], ()
    votes = (*(other for other in votes if not is_same_name(other.by, vote.by)), vote)
    tally = {"votes": [asdict(each) | {"groups": list(each.groups)} for each in votes], "edit": edit}
    decided = {name: value for name, value in decision.items() if name not in _EDIT} | edit
    if are_met(needs, votes, starters):
        return Ruling.of("decided", decided | {"votes": tally["votes"]}, votes=dumps(tally))
    if edited == shown:
        return Ruling("open", [(events.REQUEST_VOTED, dumps({"id": row.id, **tally["votes"][-1]}))], dumps(tally))
    # Under a new id, so that someone who still has the old arguments on their screen cannot approve these.
    subject |= {"args": edited} | ({"money": money} if money else {})
    if not was_edited:
        subject["reason"] = f"an approver has edited the arguments. Before that edit: {subject['reason']}"
    successor = replace(new_request(row, dumps(subject)), votes=dumps(tally))
    signals = [
        (events.REQUEST_DECIDED, dumps(decided | {"verdict": "revised"})),
        (events.REQUEST_OPENED, dumps(opened_data(successor, subject) | {"replaces": row.id})),
        (events.REQUEST_VOTED, dumps({"id": successor.id, **tally["votes"][-1]})),
    ]
    return Ruling("stale", signals, row.votes, successor)
