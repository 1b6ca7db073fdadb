"""The load: what is asked for in each case, and what befalls it."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.cluster.ledger import DECLINED, OVERSIZED
from benchmarks.cluster.shop import CAP, LIMIT

TENANTS = ("north", "south", "west")
STARTER, OUTSIDER, FINANCE = "starter", "outsider", ("finance-1", "finance-2")
EDIT = 100  # an approver who edits a payout takes off this much

# Each kind's share of the cases, and its number of runs.
KINDS = {
    "refunds": (10, 2),  # two agents that repeat themselves race for one business key
    "credits": (12, 1),  # one such agent, whose tool has no key
    "capped": (4, 5),  # five race for a cap that has room for three
    "in_turn": (2, 5),  # the same, with a gate that reads the ledger
    "payouts": (12, 1),
    "order": (24, 1),
    "instalments": (8, 1),
    "called": (8, 2),  # an outside agent repeats an `app.call` within a session
    "called_payout": (4, 1),
}
VOTES = ("approved", "approved at once", "edited", "rejected")
# The endings that are right for an order.
ORDERS = {
    "packed": ("shipped",),
    "packed early": ("shipped",),
    "declined": ("undone",),
    "not packed": ("undone",),
    "silent warehouse": ("undone",),
    "carrier refuses": ("undone",),
    "cancelled": ("undone",),
    "cancel races shipping": ("shipped", "undone"),
    "packing races timeout": ("shipped", "undone"),
}


@dataclass(frozen=True)
class Case:
    id: str
    tenant: str
    kind: str
    cents: int
    fate: str = ""

    @property
    def runs(self) -> list[str]:
        return [f"{self.id}.{number}" for number in range(KINDS[self.kind][1])]

    @property
    def instalments(self) -> list[int]:
        return [self.cents, self.cents + 1]


def plan(runs: int, seed: int, kinds: Sequence[str]) -> list[Case]:
    """Cases with this many runs in all, or as near as the kinds allow. A small load too has one of each kind."""
    pick, cases, first = random.Random(seed), [], list(kinds)
    while runs > 0:
        fitting = [kind for kind in kinds if KINDS[kind][1] <= runs] or kinds
        [kind] = pick.choices(fitting, [KINDS[kind][0] for kind in fitting])
        if first and first[-1] in fitting:
            kind = first.pop()
        cases.append(_case(f"case-{len(cases)}", kind, pick))
        runs -= len(cases[-1].runs)
    return cases


def _case(id: str, kind: str, pick: random.Random) -> Case:
    tenant, cents = pick.choice(TENANTS), pick.randint(500, LIMIT)
    if kind in ("capped", "in_turn"):
        return Case(id, tenant, kind, pick.randint(CAP // 4 + 1, CAP // 3))
    if kind in ("payouts", "called_payout"):
        return Case(id, tenant, kind, LIMIT + cents, pick.choice(VOTES))
    if kind == "order":
        fate = pick.choice([*ORDERS, "packed", "packed"])
        return Case(id, tenant, kind, {"declined": DECLINED, "carrier refuses": OVERSIZED}.get(fate, cents), fate)
    if kind == "called":
        return Case(id, tenant, kind, cents, pick.choice(["one by one", "at once"]))
    return Case(id, tenant, kind, cents)
