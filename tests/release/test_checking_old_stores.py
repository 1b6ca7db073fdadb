"""`check --store` is run before a deploy, so it must leave the store to the code that is deployed."""

import time

import pytest

from corridor.proof.check import check_deploy
from corridor.store import Location
from corridor.store.keys import format_of
from tests.release.format_1.application import MADE_AT, open_app


@pytest.mark.parametrize("folder", ["format_1"])
async def test_it_replays_a_store_of_format_1_and_does_not_migrate_it(store):
    report = await check_deploy(open_app(store, MADE_AT))
    assert len(report.replays) == 9
    assert "blocked" not in {replay.verdict for replay in report.replays}
    opened = Location(store).open(time.time, as_it_is=True)
    assert await format_of(opened.sql) == 1
    await opened.close()
