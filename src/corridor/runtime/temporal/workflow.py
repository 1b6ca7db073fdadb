"""The one workflow: advance the run, wait for a signal or a timer, and repeat.

It holds no user code and sees only numbers, so changing an application never breaks a workflow's replay. Workflows
in progress do replay this file, though: a change to the commands that it issues needs `workflow.patched`.
"""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, replace
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

WORKFLOW = "CorridorRun"
ACTIVITY = "advance"
SIGNAL = "wake"
ROUNDS = 25  # after which the workflow continues as new, so that its history stays short
SLICE = 300.0  # the longest that one activity follows a run. The run goes on, and the next activity follows it
_RETRY = RetryPolicy(initial_interval=timedelta(seconds=0.5), maximum_interval=timedelta(seconds=10))


@dataclass(frozen=True)
class Resume:
    """A caller's order to resume, for the run at this epoch. Once the run has been claimed, it means nothing."""

    epoch: int
    budget: dict[str, float] | None = None


@dataclass(frozen=True)
class Ticket:
    store: str
    run: int
    heartbeat: float
    resume: Resume | None = None


@dataclass(frozen=True)
class Standing:
    """How an activity left the run."""

    ended: bool = False
    wait: float | None = None  # seconds until it is due; None if only a signal can move it
    move_to: str | None = None  # the task queue that it belongs on


@workflow.defn(name=WORKFLOW, sandboxed=False)
class RunWorkflow:
    def __init__(self) -> None:
        self._woken = False
        self._resume: Resume | None = None

    @workflow.signal(name=SIGNAL)
    def wake(self, resume: Resume | None) -> None:
        self._woken = True
        if resume and (self._resume is None or resume.epoch >= self._resume.epoch):
            self._resume = resume

    @workflow.run
    async def run(self, ticket: Ticket) -> None:
        self._resume = self._resume or ticket.resume
        queue = None
        for _ in range(ROUNDS):
            # Cleared before the activity looks at the run, so a signal that it misses causes another round.
            self._woken = False
            standing: Standing = await workflow.execute_activity(
                ACTIVITY,
                replace(ticket, resume=self._resume),
                result_type=Standing,
                start_to_close_timeout=timedelta(seconds=SLICE * 2),
                heartbeat_timeout=timedelta(seconds=ticket.heartbeat),
                retry_policy=_RETRY,
            )
            if standing.ended and not self._woken:
                return
            if standing.wait != 0:
                with contextlib.suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._woken, timeout=standing.wait)
            if (queue := standing.move_to) or workflow.info().is_continue_as_new_suggested():
                break
        workflow.continue_as_new(replace(ticket, resume=self._resume), task_queue=queue)
