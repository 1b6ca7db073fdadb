"""Features make their tables on first use, so a store may have all of them or none."""

import pytest

from corridor.cli.migrate import feature_tables
from corridor.records import backup, erase, prune, restore, verify_store
from corridor.store.tables import FeatureSql


@pytest.fixture(params=["sqlite", "postgres"])
def new_store(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database
    names = iter(["first.db", "second.db"])
    return lambda: str(tmp_path / next(names))


@pytest.fixture(params=["with no feature", "with every feature"])
async def app(request, new_store, open_app):
    async with open_app(new_store()) as app:
        if request.param == "with every feature":
            await FeatureSql(app.runtime.store.sql, *feature_tables()).prepare()
        await app.run("pay", ["small"], id="paid", context={"customer": "cus_1"})
        yield app


async def test_a_backup_is_restored_and_verifies_and_every_feature_can_be_used_in_it(
    app, new_store, open_app, tmp_path
):
    assert await verify_store(app) == []
    await backup(app, tmp_path / "backup")
    async with open_app(new_store()) as copy:
        assert len((await restore(copy, tmp_path / "backup")).periods) == 1
        assert (await copy.result("paid")).output == ["paid small"]
        await FeatureSql(copy.runtime.store.sql, *feature_tables()).prepare()
        assert await verify_store(copy) == []


@pytest.mark.parametrize("what", [{"run": "paid"}, {"entity": "cus_1"}, {"whole_tenant": True}], ids=str)
async def test_erasure_leaves_a_store_that_verifies(app, what):
    assert (await erase(app, tenant="default", by="privacy", **what)).runs == ["paid"]
    assert "cus_1" not in str([event async for event in app.events("paid")])
    assert await verify_store(app) == []


async def test_pruning_leaves_a_store_that_verifies(app, clock):
    clock.now += 100
    assert (await prune(app, 10, by="operator")).runs == ["paid"]
    assert await verify_store(app) == []
