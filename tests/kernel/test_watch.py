"""Reads share a timer, and each still has its own time limit."""

import asyncio
import gc
import weakref

import pytest

from corridor import Run, ToolError, flow, tool
from corridor.kernel.watch import Watch

LONG = 3600


def read_with(timeout, body):
    @tool.read(timeout=timeout)
    async def look() -> str:
        await body()
        return "answered"

    return look


async def at_once():
    pass


async def never():
    await asyncio.Event().wait()


async def after_a_while():
    await asyncio.sleep(0.05)


async def times_out_itself():
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.01):
            await never()


async def ignores_its_limit():
    with pytest.raises(asyncio.CancelledError):
        await never()


@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        ([(0.01, at_once), (LONG, after_a_while)], ["answered", "answered"]),
        ([(LONG, at_once), (0.01, never)], ["answered", "timeout"]),
        ([(0.01, at_once), (0.05, never)], ["answered", "timeout"]),
        ([(0.01, never), (0.01, never), (LONG, after_a_while)], ["timeout", "timeout", "answered"]),
        ([(LONG, times_out_itself), (0.01, never)], ["answered", "timeout"]),
        ([(0.01, ignores_its_limit), (0.01, never)], ["answered", "timeout"]),
    ],
)
@pytest.mark.parametrize("branches", [1, 3])
async def test_each_read_has_its_own_limit(app_on, reads, expected, branches):
    async def in_turn(run):
        outcomes = []
        for timeout, body in reads:
            try:
                outcomes.append(await run.call(read_with(timeout, body)))
            except ToolError as error:
                outcomes.append(error.code)
        await run.step("goes on", after_a_while)
        return outcomes

    @flow
    async def reading(run: Run, _: None) -> list[list[str]]:
        return await run.parallel([in_turn] * branches) if branches > 1 else [await in_turn(run)]

    assert (await app_on(reading).run(reading, None)).output == [expected] * branches


async def test_a_cancel_that_comes_with_the_limit_stays_a_cancel():
    async def work():
        task = asyncio.current_task()
        with Watch(task).limit(0.01):
            try:
                await never()
            finally:
                task.cancel()

    task = asyncio.create_task(work())
    await asyncio.wait([task])
    assert task.cancelled()


async def test_the_timer_does_not_keep_a_finished_task():
    async def work():
        with Watch(asyncio.current_task()).limit(LONG):
            pass

    task = asyncio.create_task(work())
    await task
    held = weakref.ref(task)
    del task
    await asyncio.sleep(0)
    gc.collect()
    assert held() is None
