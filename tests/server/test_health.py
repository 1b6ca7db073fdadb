"""Health, when the store answers reads and takes no writes. test_process.py has a store whose files cannot grow."""

import asyncio
from types import SimpleNamespace

from corridor import App
from corridor.server.tables import probes
from tests.server.shop import FLOWS


async def test_a_full_store_is_unhealthy_before_any_request_has_failed(site):
    stranger = await site.client(None)
    await site.sql.read("PRAGMA max_page_count = 1")  # which SQLite raises to the pages that it has
    response = await stranger.get("/v1/health")
    assert (response.status_code, "corridor.db" in response.text) == (503, False)
    await site.sql.read("PRAGMA max_page_count = 100000")
    assert (await stranger.get("/v1/health")).status_code == 200
    assert await site.sql.read("SELECT * FROM health_probes") == []


async def test_a_full_disk_is_unhealthy_while_the_log_still_has_room(site, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=0))
    assert (await (await site.client(None)).get("/v1/health")).status_code == 503


async def test_postgres_is_unhealthy_while_it_refuses_writes(serve, postgres_url):
    async with serve(App(FLOWS, store=postgres_url)) as site:
        stranger = await site.client(None)
        assert (await stranger.get("/v1/health")).status_code == 200
        await site.sql.transact(("ALTER TABLE health_probes ADD CHECK (false)", ()))
        assert (await stranger.get("/v1/health")).status_code == 503


async def test_a_crowd_of_probes_shares_its_writes(site, monkeypatch):
    writes, try_writing = [], probes.try_writing

    async def counted(sql, size):
        writes.append(size)
        await try_writing(sql, size)

    monkeypatch.setattr(probes, "try_writing", counted)
    assert all(await asyncio.gather(*(site.server.service.is_writable() for _ in range(50))))
    assert len(writes) <= 2
