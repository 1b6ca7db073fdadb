"""Burr, with its SQLite persister: the quickest peer for sequential steps."""

from __future__ import annotations

from burr.core import ApplicationBuilder, Condition, Result, State, action, default
from burr.core.persistence import SQLitePersister

from benchmarks.speed.work import Bench, Job


@action(reads=["count"], writes=["count"])
def add(state: State) -> State:
    return state.update(count=state["count"] + 1)


async def steps(bench: Bench) -> Job:
    persister = SQLitePersister(str(bench.file), "state", connection=bench.connect())
    persister.initialize()

    async def job(run: str, size: int) -> int:
        unfinished = Condition.lmda(lambda state: state["count"] < size, ["count"])
        builder = ApplicationBuilder().with_actions(add=add, end=Result("count")).with_entrypoint("add")
        builder = builder.with_transitions(("add", "add", unfinished), ("add", "end", default)).with_state(count=0)
        machine = builder.with_identifiers(app_id=run).with_state_persister(persister).build()
        return machine.run(halt_after=["end"])[2]["count"]

    return job


nodes = steps
