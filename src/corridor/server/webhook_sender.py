"""Delivering the webhook outbox, signed as Standard Webhooks describes. A notice arrives at least once."""

from __future__ import annotations

import asyncio
import base64
import hmac
import json
import logging
import random
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256
from urllib.parse import urlsplit

import httpx2

from corridor.errors import StoreError
from corridor.server.settings import Webhook, signing_keys
from corridor.server.tables import webhooks
from corridor.server.tables.webhooks import Delivery
from corridor.store.protocol import Clock, Sql

TIMEOUT = 10.0
PATIENCE = 3 * 86400.0  # with a receiver that fails, and with a webhook that no server has any more
MAX_PAUSE = 3600.0
POLL = 0.2
_BATCH = 16
log = logging.getLogger("corridor")


class WebhookSender:
    def __init__(self, sql: Sql, hooks: Sequence[Webhook], clock: Clock) -> None:
        self._sql = sql
        self._hooks = {sha256(json.dumps([hook.url, hook.tenant]).encode()).hexdigest(): hook for hook in hooks}
        self._clock = clock

    async def subscribe(self) -> None:
        tenants = {id: hook.tenant for id, hook in self._hooks.items()}
        await webhooks.subscribe(self._sql, tenants, self._clock(), PATIENCE)

    async def work(self) -> None:
        """Each webhook has a loop of its own, so that a slow receiver delays no other."""
        async with asyncio.TaskGroup() as loops:
            for id, hook in self._hooks.items():
                loops.create_task(self._serve(id, hook))
            while True:
                await asyncio.sleep(MAX_PAUSE)
                try:
                    await self.subscribe()
                except StoreError as error:
                    log.warning("webhooks were not renewed: %s", error)

    async def _serve(self, id: str, hook: Webhook) -> None:
        async with httpx2.AsyncClient(timeout=None, follow_redirects=False) as client:
            while True:
                try:
                    due = await webhooks.claim(self._sql, id, self._clock(), TIMEOUT + 5, _BATCH)
                    await asyncio.gather(*(self._deliver(client, hook, delivery) for delivery in due))
                except StoreError as error:
                    log.warning("webhooks could not be sent: %s", error)
                    due = []
                await asyncio.sleep(0 if due else POLL)

    async def _deliver(self, client: httpx2.AsyncClient, hook: Webhook, delivery: Delivery) -> None:
        problem = await self._post(client, hook, delivery)
        now, host = self._clock(), urlsplit(hook.url).hostname  # the rest of a URL often holds a token
        about = {"run_id": delivery.run_id}
        if problem is None:
            await webhooks.remove(self._sql, delivery)
        elif now - delivery.created_at > PATIENCE:
            message = "webhook %s to %s was dropped after %d tries: %s"
            log.error(message, delivery.id, host, delivery.attempts, problem, extra=about)
            await webhooks.remove(self._sql, delivery)
        else:
            pause = min(2 ** min(delivery.attempts - 1, 20), MAX_PAUSE) * random.uniform(0.8, 1)
            message = "webhook %s to %s will be sent again in %.0f s: %s"
            log.warning(message, delivery.id, host, pause, problem, extra=about)
            await webhooks.postpone(self._sql, delivery, now + pause)

    async def _post(self, client: httpx2.AsyncClient, hook: Webhook, delivery: Delivery) -> str | None:
        """Returns what went wrong, if anything did."""
        body, sent_at = _body(delivery), str(int(self._clock()))
        signed = f"{delivery.id}.{sent_at}.{body}".encode()
        signatures = [hmac.digest(key, signed, "sha256") for key in signing_keys(hook.secret)]
        headers = {
            "content-type": "application/json",
            "webhook-id": delivery.id,
            "webhook-timestamp": sent_at,
            "webhook-signature": " ".join(f"v1,{base64.b64encode(each).decode()}" for each in signatures),
        }
        try:
            # Streamed and never read, so that an endless answer costs nothing.
            async with (
                asyncio.timeout(TIMEOUT),
                client.stream("POST", hook.url, content=body, headers=headers) as reply,
            ):
                return None if reply.is_success else f"it answered {reply.status_code}"
        except Exception as error:  # no receiver may stop the loop, however it fails
            return type(error).__name__


def _body(delivery: Delivery) -> str:
    data = {"tenant": delivery.tenant, "run_id": delivery.run_id}
    if delivery.request_id:
        data["request_id"] = delivery.request_id
    at = datetime.fromtimestamp(delivery.created_at, UTC).isoformat()
    return json.dumps({"type": delivery.type, "timestamp": at, "data": data})
