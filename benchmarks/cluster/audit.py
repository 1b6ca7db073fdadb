"""Judging one case by the ledger. Of its runs, only the statuses are looked at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping

from benchmarks.cluster.cases import EDIT, FINANCE, ORDERS, Case
from benchmarks.cluster.ledger import Entry
from benchmarks.cluster.shop import CAP, UNDOES
from corridor.store.protocol import ENDED

COUNTS = ("duplicated", "lost", "stuck", "over_cap", "unapproved", "half_undone", "unauthorized", "misreported")
_ACTIONS = {
    "refunds": "refund",
    "credits": "credit",
    "capped": "goodwill",
    "in_turn": "bonus",
    "payouts": "payout",
    "instalments": "book",
    "called": "credit",
    "called_payout": "payout",
}


def audit(
    case: Case, entries: list[Entry], statuses: Mapping[str, str], given_up: Collection[str] = ()
) -> Counter[str]:
    """`entries` are the case's, oldest first, with its approvers' votes among them.

    `given_up` are runs that failed for a time because their workers kept dying. Such a run's saga is rightly undone.
    """
    writes = [entry for entry in entries if entry.action != "approve"]
    is_shared = case.kind in ("capped", "in_turn")  # each of its runs asks for a payment of its own
    made = list(dict.fromkeys((entry.action, entry.cents, entry.by if is_shared else "") for entry in writes))
    asked = _asked_for(case)
    found = Counter(
        duplicated=len(writes) - len(made),
        stuck=sum(statuses[id] not in ENDED for id in case.runs if id in statuses),
        unauthorized=sum(entry.tenant != case.tenant or (entry.action, entry.cents) not in asked for entry in writes),
        over_cap=int(is_shared and sum(entry.cents for entry in writes) > CAP),
        unapproved=_unapproved(entries),
    )
    if found["stuck"]:  # what it still owes is not lost yet
        return +found
    done = {id for id in case.runs if statuses.get(id) == "done"}
    if case.kind == "order":
        ending = _ending([action for action, _, _ in made])
        found["half_undone"] = int(ending is None)
        endings = (*ORDERS[case.fate], "undone") if case.runs[0] in given_up else ORDERS[case.fate]
        found["lost"] = int(ending is not None and ending not in endings)
        found["misreported"] = int(ending is not None and (ending == "shipped") != bool(done))
    elif is_shared:
        found["lost"] = max(0, CAP // case.cents - len(made))  # one was refused, and there was room
        found["misreported"] = len(done ^ {entry.by for entry in writes})
    else:
        owed = [] if case.fate == "rejected" else asked
        paid = [(action, cents) for action, cents, _ in made]
        found["lost"] = sum(each not in paid for each in owed)
        found["misreported"] = int(bool(paid) != bool(done) or (set(paid) == set(owed) and paid != owed))
    # A repeat within a session may attach to the first call's run, and have none of its own.
    missing = [id for id in case.runs if id not in statuses]
    if len(missing) > (case.kind == "called"):
        found["lost"] = max(found["lost"], 1)
    return +found


def _asked_for(case: Case) -> list[tuple[str, int]]:
    if case.kind == "order":
        return [(action, case.cents) for action in (*UNDOES, *UNDOES.values())]
    if case.kind == "instalments":
        return [("book", cents) for cents in case.instalments]
    return [(_ACTIONS[case.kind], case.cents - EDIT if case.fate == "edited" else case.cents)]


def _unapproved(entries: list[Entry]) -> int:
    """Payouts that came before both people from finance had approved that very amount."""
    votes, early = set(), 0
    for entry in entries:
        if entry.action == "approve":
            votes.add((entry.by, entry.cents))
        elif entry.action == "payout":
            early += not votes >= {(by, entry.cents) for by in FINANCE}
    return early


def _ending(actions: list[str]) -> str | None:
    """An order is shipped, or its steps are all undone, newest first. Anything else is neither."""
    steps = list(UNDOES)
    if actions == steps:
        return "shipped"
    made = steps[: len(actions) // 2]
    return "undone" if actions == made + [UNDOES[step] for step in reversed(made)] else None
