"""The same commands on a demo's folder and on PostgreSQL."""

import asyncio

from corridor.cli import demo_folder
from tests.examples.world import LARGE, World


def test_approving_with_demo_finishes_the_refund(cli, folder, monkeypatch):
    world = World(folder / "demo")
    world.folder.mkdir()

    async def leave_one_waiting():
        assistant = world.open()
        demo_folder.save(world.folder, demo_folder.Settings(model="local:"), assistant.systems.billing)
        await assistant.handle(LARGE)
        await world.close()

    asyncio.run(leave_one_waiting())
    monkeypatch.setenv("CORRIDOR_STORE", "elsewhere.db")
    listed = cli("approvals", "--demo", "demo")
    assert (cli(*listed.command("approve")).code, world.refunds) == (0, [("summit", "INV-7201", 48000)])
    assert cli("check", "--demo", "demo", "--strict").code == 0


def test_on_postgresql(cli, postgres_url, monkeypatch, ledger):
    monkeypatch.setenv("CORRIDOR_STORE", postgres_url)
    request = cli("run", "shop:app", "pay", 5, "--id", "r", "--tenant", "acme", "--json").json["requests"][0]["id"]
    assert "1 would resume" in cli("check", "shop:app", "--store", postgres_url).out
    assert cli("approve", request, "--by", "finance").code == cli("worker", "shop:app", "--until-idle").code == 0
    assert ("approved by finance" in cli("show", "r").out, cli("verify").code, ledger()) == (True, 0, ["acme 5 none"])
