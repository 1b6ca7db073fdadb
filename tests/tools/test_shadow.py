"""A shadow gate's verdict is journaled, and changes nothing."""

import pytest

from corridor import allow_all, ask, cap, deny, shadow, up_to
from tests.support import events_of
from tests.tools.bank import calling, payer


def broken():
    raise RuntimeError("a secret")


async def shadows_of(app, cents, status="done"):
    result = await app.run("pay", {"invoice": "a", "cents": cents})
    assert result.status == status
    [gates] = await events_of(app, result.id, "write.gates")
    assert "a secret" not in str(gates.data)
    return [each["verdict"] for each in gates.data["shadow"]]


@pytest.mark.parametrize(
    ("gate", "verdict"),
    [(up_to(cents=50), "ask"), (lambda: deny("no"), "deny"), (lambda: ask("why"), "ask"), (broken, "deny")],
)
async def test_whatever_it_says_the_write_is_made(make_app, gate, verdict):
    assert await shadows_of(make_app(calling(payer([], allow_all, shadow(gate)))), 100) == [verdict]


async def test_it_is_heard_on_a_call_that_is_denied(make_app):
    app = make_app(calling(payer([], lambda: deny("no"), shadow(allow_all))))
    assert await shadows_of(app, 100, "gave_up") == ["allow"]


async def test_a_shadow_alone_does_not_open_a_write_that_would_ask_a_person(make_app):
    assert await shadows_of(make_app(calling(payer([], shadow(allow_all)))), 100, "waiting") == ["allow"]


async def test_a_cap_in_shadow_keeps_its_total_for_the_day_that_it_is_enforced(app_on):
    daily = cap("daily", at_most=250, sum="cents", over="deny")
    app = app_on(calling(payer([], allow_all, shadow(daily))))
    assert [await shadows_of(app, 100) for _ in range(3)] == [["allow"], ["allow"], ["deny"]]
    enforced = app_on(calling(payer([], daily)))
    assert (await enforced.run("pay", {"invoice": "a", "cents": 1})).status == "gave_up"
    assert (await enforced.caps())[0].used == 300
