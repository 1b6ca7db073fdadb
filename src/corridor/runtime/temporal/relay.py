"""Carrying wake-ups from the store's outbox to Temporal, at least once each."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from temporalio.client import Client
from temporalio.service import RPCError

from corridor.runtime.temporal.workflow import SIGNAL, WORKFLOW, Resume, Ticket
from corridor.store.postgres.outbox import HOLD, Outbox, WakeUp

MAX_BATCH = 64
SLOW = 1.0  # seconds for a batch
log = logging.getLogger("corridor")


def workflow_id(store: str, run: int) -> str:
    """Not the run's id or its tenant, which may hold a customer's name."""
    return f"corridor-{store}-{run}"


@dataclass(slots=True)
class Relay:
    client: Client
    outbox: Outbox
    store: str
    queue: str
    flows: Sequence[str]
    heartbeat: float
    batch: int = 4

    async def send_some(self) -> bool:
        """Returns whether there may be more. What was not sent stays in the outbox."""
        taken = await self.outbox.take(self.flows, self.batch)
        full, began = len(taken) == self.batch, time.monotonic()
        errors = await asyncio.gather(*map(self._send, taken))
        # Send less at once to a slow Temporal. Otherwise every call times out, is sent again, and slows it further.
        if time.monotonic() - began > SLOW:
            self.batch = max(self.batch // 2, 2)
        elif full:
            self.batch = min(self.batch * 2, MAX_BATCH)
        await self.outbox.mark_sent([wake_up for wake_up, error in zip(taken, errors, strict=True) if error is None])
        if failures := [error for error in errors if error is not None]:
            log.warning("Temporal did not take %d wake-ups, which will be sent again: %s", len(failures), failures[0])
        return full and not failures

    async def _send(self, wake_up: WakeUp) -> RPCError | None:
        """Starts the run's workflow, or signals the one that is running."""
        resume = None if wake_up.resume_epoch is None else Resume(wake_up.resume_epoch, wake_up.resume_budget)
        try:
            await self.client.start_workflow(
                WORKFLOW,
                Ticket(self.store, wake_up.run, self.heartbeat),
                id=workflow_id(self.store, wake_up.run),
                task_queue=self.queue,
                start_signal=SIGNAL,
                start_signal_args=[resume],
                rpc_timeout=timedelta(seconds=HOLD),
            )
        except RPCError as error:
            return error
        return None
