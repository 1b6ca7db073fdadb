"""Graduated trust."""

import asyncio
import json

import pytest

from corridor import Agent, App, Run, UsageError, allow, ask, deny, flow, tool
from corridor.memory import Archive, Trust
from corridor.testing import ScriptedModel
from tests.memory.chats import approve_all
from tests.memory.kills import kill_in_every_state
from tests.support import finish, store_in


def policy(cents: int):
    return deny("too much") if cents > 1000 else ask("large") if cents > 100 else allow()


def paying(**options):
    trust = Trust("refunds", **{"ceiling": "automatic", "promote_after": (2, 2), "sample": 1} | options)

    @tool.write(gates=[trust.gate, policy], idempotent=True)
    async def refund(cents: int) -> int:
        return cents

    @flow
    async def pay(run: Run, cents: int) -> int:
        return await run.call(refund, cents=cents)

    return pay


async def earn(app, approvals, tenant=None):
    for _ in range(approvals):
        waiting = await app.run("pay", 5, tenant=tenant)
        assert waiting.status == "waiting"
        assert (await finish(app, waiting, tenant)).status == "done"


async def standing(app):
    [level] = await Archive(app).trust()
    return level.level, level.streak


async def test_approvals_promote_one_tenant_and_a_rejection_demotes_it(open_app):
    app = open_app(paying())
    await earn(app, 2)
    assert await standing(app) == ("sampled", 0)
    await earn(app, 2)
    assert (await app.run("pay", 5)).status == "done"
    assert (await app.run("pay", 5, tenant="other")).status == "waiting"
    assert (await app.run("pay", 5000)).reason == "too much"

    large = await app.run("pay", 500)
    [request] = await app.approvals()
    assert request.reason == "large"
    await app.reject(request.id, by="finance", reason="a customer's private matter")
    assert (await app.run("pay", 5)).status == "waiting"  # before the rejected run has even resumed
    history = await Archive(app).trust_history("refunds")
    assert [(entry.event, entry.level) for entry in reversed(history)] == [
        ("created", "review"),
        ("approved", "review"),
        ("approved", "sampled"),
        ("approved", "sampled"),
        ("approved", "automatic"),
        ("rejected", "review"),
    ]
    assert (history[0].by, history[0].run_id, history[0].request_id) == ("finance", large.id, request.id)
    assert "private" not in str(history)


async def test_it_stops_at_the_ceiling_and_a_lower_one_applies_at_once(make_app):
    app = make_app(paying(ceiling="sampled"))
    await earn(app, 6)
    assert await standing(app) == ("sampled", 4)
    with pytest.raises(UsageError, match="code's ceiling"):
        await Archive(app).set_trust("refunds", by="ops", ceiling="automatic")
    with pytest.raises(UsageError, match="above 'sampled'"):
        await Archive(app).set_trust("refunds", by="ops", level="automatic")

    app = make_app(paying())
    await earn(app, 1)
    assert await standing(app) == ("automatic", 0)
    assert (await make_app(paying(ceiling="review")).run("pay", 5)).status == "waiting"
    await Archive(app).set_trust("refunds", by="ops", ceiling="review")
    await earn(app, 3)
    assert (await standing(app))[0] == "review"


async def test_an_edit_costs_one_level_and_a_cancelled_run_or_a_fork_counts_for_nothing(open_app):
    app = open_app(paying())
    await earn(app, 4)
    await app.run("pay", 500, id="edited")
    await approve_all(app, args={"cents": 200})
    assert await standing(app) == ("sampled", 0)
    await app.run("pay", 5)
    await approve_all(app, args={"cents": 5})
    assert await standing(app) == ("sampled", 1)
    await finish(app, await app.fork("edited"))
    await app.cancel((await app.run("pay", 5)).id)
    assert await standing(app) == ("sampled", 1)


async def test_a_rejection_outlasts_the_erasure_of_its_run_but_not_of_its_tenant(open_app):
    app = open_app(paying())
    await earn(app, 2)
    await app.run("pay", 5, id="r")
    await app.reject((await app.approvals())[0].id, by="finance")
    await Archive(app).erase_run("r")
    await app.runtime.store.sql.transact(("DELETE FROM requests", ()))
    assert await standing(app) == ("review", 0)
    await Archive(app).erase_tenant("default")
    assert await Archive(app).trust() == []


async def test_sampling_reviews_about_its_share(make_app, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda _: "seed")
    app = make_app(paying(sample=0.25))
    await earn(app, 2)
    results = await asyncio.gather(*(app.run("pay", 5) for _ in range(200)))
    assert 30 <= sum(result.status == "waiting" for result in results) <= 70
    assert {result.status for result in results} == {"waiting", "done"}


async def test_racing_processes_count_each_decision_once(open_app):
    pay = paying(promote_after=(100, 100))
    apps = [open_app(pay) for _ in range(3)]
    waiting = await asyncio.gather(*(apps[n % 3].run("pay", 5) for n in range(9)))
    await approve_all(apps[0])
    await asyncio.gather(*(apps[n % 3].resume(result.id) for n, result in enumerate(waiting)))
    assert await standing(apps[0]) == ("review", 9)


async def earn_once(folder):
    async with App([paying()], store_in(folder)) as app:
        await finish(app, await app.run("pay", 5, id="r"))
        return await standing(app)


async def test_a_kill_at_any_boundary_counts_an_approval_once(tmp_path):
    async for folder in kill_in_every_state(earn_once, tmp_path):
        assert await earn_once(folder) == ("review", 1)


async def test_an_agents_answer_earns_trust_and_loses_it(make_app):
    trust = Trust("replies", ceiling="automatic", promote_after=(1, 1), sample=1)
    model = ScriptedModel(lambda prompt: "a promise" if prompt.messages[-1].text == "risky" else "fine")
    agent = Agent(
        "writer",
        model=model,
        output_checks=[trust.check, lambda text: ask("promise") if "promise" in text else allow()],
    )
    app = make_app(agent)
    for _ in range(2):
        await finish(app, await app.run(agent, "hi"))
    assert (await app.run(agent, "hi")).status == "done"

    await app.run(agent, "risky", id="risky")
    await app.reject((await app.approvals())[0].id, by="legal")
    second_draft = await app.resume("risky")
    assert (second_draft.status, await standing(app)) == ("waiting", ("review", 0))
    assert (await finish(app, second_draft)).output == "fine"
    assert await standing(app) == ("sampled", 0)


@pytest.mark.parametrize(
    "options", [{"ceiling": "auto"}, {"sample": 0}, {"promote_after": 5}, {"promote_after": (0, 1)}]
)
def test_bad_options_are_refused_when_declared(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        Trust("refunds", **options)


def test_the_command_shows_and_overrides(store_url, capsys):
    from corridor.cli import main  # here, as every killed child imports this module

    def cli(*words):
        with pytest.raises(SystemExit) as stopped:
            main(["trust", *words, "--store", store_url])
        return stopped.value.code, "".join(capsys.readouterr())

    app = App([paying()], store_url)
    app.run_sync("pay", 5, tenant="acme")
    assert "acme refunds review 0 of 2 automatic" in " ".join(cli()[1].split())
    assert cli("refunds", "--level", "automatic", "--by", "ops", "--reason", "audited")[0] == 0
    assert app.run_sync("pay", 5, tenant="acme").status == "done"
    latest = json.loads(cli("refunds", "--json")[1])[0]
    assert (latest["event"], latest["by"], latest["reason"]) == ("override", "ops", "audited")
    assert "audited" in cli("refunds")[1]

    app.run_sync("pay", 5, tenant="other")
    assert "--tenant" in cli("refunds", "--level", "review")[1]
    assert "review, sampled, automatic" in cli("refunds", "--level", "high", "--tenant", "acme")[1]
    assert [cli("nothing")[0], cli("refunds", "--tenant", "nobody")[0], cli("--level", "review")[0]] == [3, 3, 2]
