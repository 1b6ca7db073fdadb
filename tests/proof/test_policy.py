"""`check`, `draw` and `simulate` know a tool's bounds, caps, approvers and shadow gates."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

import pytest
from pydantic import BaseModel

from corridor import App, Money, Run, ask, cap, flow, shadow, tool, up_to
from corridor.proof.check import check
from corridor.shapes.mermaid import draw
from corridor.testing import simulate
from corridor.tools.room import Room


def paying(*gates):
    @tool.write(gates=list(gates), idempotent=True)
    async def refund(cents: Annotated[int, Money("usd")]) -> None: ...

    @flow(uses=[refund])
    async def pay(run: Run, cents: int) -> None:
        await run.call(refund, cents=cents)

    return pay


def finance(cents: int):
    return ask("it is large", approvers=2, group="finance", not_starter=True)


def legal(cents: int):
    return ask("it is odd", group="legal", not_starter=True)


POLICY = (
    up_to(cents=5000),
    cap("daily", at_most=20_000, sum="cents", per=["context.customer"], window=timedelta(days=1)),
    shadow(cap("count", at_most=3, over="deny")),
    shadow(finance),
)


def test_check_shows_bounds_caps_and_shadow_gates():
    [access] = check(App([paying(*POLICY)])).access
    assert access.gates == ("up_to(cents=5000)", "cap(daily)")
    assert access.policy == (
        "asks if cents is above $50.00",
        "cap daily: at most $200.00 of cents for each context.customer in 1 day, then asks",
        "in shadow, cap count: at most 3 calls ever, then denies",
        "in shadow, finance",
    )


def test_a_drawing_shows_them_beside_the_write():
    [note] = [line for line in draw(paying(*POLICY)).splitlines() if "p>" in line]
    assert note.count("<br>") == 3
    assert "asks if cents is above #36;50.00<br>cap daily#58; at most #36;200.00" in note


@dataclass
class Account:
    id: str


class Context(BaseModel):
    customer: str
    account: Account | None = None
    more: dict[str, str] = {}


@pytest.mark.parametrize(
    ("field", "context", "found"),
    [
        ("customer", Context, []),
        ("account.id", Context, []),
        ("more.anything", Context, []),
        ("customer_id", None, []),
        ("customer_id", Context, ["cap-context"]),
        ("account.number", Context, ["cap-context"]),
        ("customer.id", Context, ["cap-context"]),
    ],
)
def test_check_finds_a_cap_per_a_field_that_the_context_lacks(field, context, found):
    report = check(App([paying(cap("daily", at_most=3, per=[f"context.{field}"]))], context=context))
    assert ([each.code for each in report.findings], report.ok) == (found, not found)


def test_simulated_people_meet_every_approval_policy():
    simulation = simulate(App([paying(finance, legal)]), "pay", 900, mixtures=0)
    assert (simulation.writes_reached, "waiting" in simulation.outcomes) == (["refund"], False)
    assert simulation.faults["race"] == simulation.faults["reject"] == 1


@pytest.mark.parametrize("over", ["ask", "deny"])
def test_enough_runs_race_to_fill_a_cap(over):
    unasked = []

    def count(aftermath):
        unasked.append(sum(not write.approved for write in aftermath.writes))

    app = App([paying(cap("daily", at_most=lambda call: 850, sum="cents", over=over))])
    assert simulate(app, "pay", 100, invariants=[count], mixtures=0).faults["twins"] == 3
    assert max(unasked) == 8


def test_a_cap_that_does_not_hold_is_a_finding(monkeypatch):
    monkeypatch.setattr(Room, "reservations", lambda self, approved: [])
    app = App([paying(cap("daily", at_most=250, sum="cents", over="deny"))])
    found = {each.code: each.message for each in simulate(app, "pay", 100, schedule="twins@4", raises=False).findings}
    assert "landed under the cap 'daily' of $2.50" in found["cap_passed"]
