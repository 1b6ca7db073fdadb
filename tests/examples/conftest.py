import pytest

from tests.examples.world import World


@pytest.fixture
async def world(tmp_path):
    made = World(tmp_path)
    yield made
    await made.close()
