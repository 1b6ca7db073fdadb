"""Replaying waiting runs against new code: the verdict is what resuming then does, and nothing is touched."""

import pytest

from corridor import Agent, Run, StoreError, allow_all, ask, flow, tool
from corridor.proof.check import check_deploy
from corridor.testing import ScriptedModel, use
from tests.support import sql


def build(calls, *, name="pay", cents=5, version="1", extra=False, flow_name="desk", question="Sure?"):
    def gate():
        calls.append("gate")
        return ask("always")

    @tool.write(gates=[gate], name=name, version=version, idempotent=True, secrets=["key"])
    def pay(cents: int):
        """Pay."""
        calls.append("pay")

    @tool.write(gates=[allow_all])
    def dropped():
        calls.append("dropped")
        raise ConnectionError

    def reply(prompt):
        calls.append("model")
        return use(name, cents=1)

    clerk = Agent("clerk", model=ScriptedModel(reply), tools=[pay])

    @flow(name=flow_name)
    async def desk(run: Run):
        await run.step("first", calls.append, "step")
        if extra:
            await run.step("added", calls.append, "added")
        await run.parallel(
            [
                lambda run: run.call(dropped),
                lambda run: run.sleep(100),
                lambda run: run.call(clerk, "go"),
                lambda run: run.ask(question),
                lambda run: run.call(pay, cents=cents),
            ]
        )

    return desk


def dump(tmp_path):
    return [
        sql(tmp_path / "corridor.db", f"SELECT * FROM {t}") for t in ("runs", "events", "inbox", "requests", "writes")
    ]


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "resumes"),
        ({"extra": True}, "unknown"),
        ({"name": "send"}, "blocked"),
        ({"cents": 6}, "blocked"),
        ({"version": "2"}, "blocked"),
        ({"question": "Really?"}, "blocked"),
        ({"flow_name": "renamed"}, "blocked"),
    ],
)
async def test_the_verdict_is_what_resuming_does(make_app, tmp_path, clock, change, verdict):
    calls = []

    def secrets(tenant, name):
        calls.append("secret")
        return "s3cret"

    old = make_app(build(calls), clock=clock, secrets=secrets)
    assert (await old.run("desk", id="r", tenant="acme")).status == "waiting"
    # All is set for effects to happen: approvals lie in the inbox, and the sleep is over.
    for request in await old.approvals(tenant="acme"):
        if request.kind == "approval":
            await old.approve(request.id, tenant="acme", by="finance")
    clock.now += 1000
    calls.clear()
    before, new = dump(tmp_path), make_app(build(calls, **change), clock=clock, secrets=secrets)

    report = await check_deploy(new)

    assert (calls, dump(tmp_path)) == ([], before)
    assert [(each.run_id, each.tenant, each.verdict) for each in report.replays] == [("r", "acme", verdict)]
    assert report.ok == (verdict != "blocked")
    assert ((await new.resume("r", tenant="acme")).status == "blocked") == (verdict == "blocked")


async def test_a_write_in_doubt_is_neither_gated_nor_reconciled(make_app):
    calls = []

    def desk_with(**options):
        @tool.write(**options)
        def pay():
            calls.append("pay")
            raise ConnectionError

        @flow
        async def desk(run: Run):
            await run.call(pay)

        return desk

    await make_app(desk_with(gates=[allow_all])).run("desk")
    for gates in ([allow_all], [lambda: calls.append("gate")]):
        new = make_app(desk_with(gates=gates, idempotent=True, reconcile=lambda: calls.append("reconcile")))
        assert ([each.verdict for each in (await check_deploy(new)).replays], calls) == (["resumes"], ["pay"])


def desk_that_pays(name="pay", key=("invoice",), **options):
    pay = tool.write(name=name, gates=[allow_all], key=key, **options)(lambda invoice, bill: None)

    @flow
    async def desk(run: Run):
        await run.call(pay, "A", "A")

    return desk


@pytest.mark.parametrize(
    ("change", "warns"),
    [
        ({}, False),
        ({"name": "send"}, True),
        ({"name": "send", "formerly": "pay"}, False),
        ({"key": ["bill"]}, True),
        ({"key": ["bill", "invoice"]}, True),
        ({"key": None}, True),
        ({"name": "send", "key": ["bill"], "formerly": ["pay"]}, True),
        ({"name": "send", "key": ["bill"], "formerly": ["pay", "invoice"]}, False),
    ],
)
async def test_keys_of_a_form_that_the_app_no_longer_has_are_a_warning(make_app, change, warns):
    await make_app(desk_that_pays()).run("desk")
    report = await check_deploy(make_app(desk_that_pays(**change)))
    retired = [found for found in report.findings if found.code == "retired-key"]
    assert (report.ok, len(retired)) == (True, warns)
    assert all("pay by invoice" in found.message and "formerly=" in found.fix for found in retired)


async def test_a_missing_store_is_not_created(make_app, tmp_path):
    with pytest.raises(StoreError, match="there is no store"):
        await check_deploy(make_app(), tmp_path / "typo.db")
    assert not (tmp_path / "typo.db").exists()
