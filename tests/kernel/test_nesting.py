"""Branches nest as deep as the stated limit, and no deeper."""

import functools

import pytest

from corridor import Run, flow


@flow
async def nested(run: Run, levels: int) -> int:
    async def descend(run: Run, left: int) -> int:
        if left == 0:
            return 0
        [below] = await run.parallel([functools.partial(descend, left=left - 1)])
        return below + 1

    return await descend(run, levels)


@pytest.mark.parametrize("levels", [33, 64])
async def test_parallel_calls_nest_up_to_the_limit(make_app, levels):
    result = await make_app(nested).run(nested, levels)
    assert (result.status, result.output) == ("done", levels), result.reason


async def test_one_level_more_is_refused(make_app):
    result = await make_app(nested).run(nested, 65)
    assert result.status == "failed"
    assert "nested over 64 deep" in result.reason
