"""Noticing that a LangGraph thread has gone on without a held call, as it does from a new message.

None of a tool's code runs then, so a callback looks whenever a graph calls a chat model. So does each call to a tool.
"""

from __future__ import annotations

import asyncio
import functools
import logging
import weakref
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.runnables import RunnableConfig
from langchain_core.tracers.context import register_configure_hook
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.config import get_config
from langgraph.constants import CONFIG_KEY_CHECKPOINTER

from corridor.adapters.binding import Caller
from corridor.adapters.pauses import Pauses
from corridor.app import App
from corridor.runtime.calls import CallResult

log = logging.getLogger("corridor")
_apps: weakref.WeakSet[App] = weakref.WeakSet()


def watch(app: App) -> None:
    _register()
    _apps.add(app)


async def after_call(
    app: App, caller: Caller, result: CallResult[Any], config: RunnableConfig, reply: str | None
) -> None:
    """After `update_state`, the other calls of this `reply` are at an old checkpoint, and will be made again."""
    settings = config.get("configurable", {})
    if not _is_saved(settings):
        return

    async def is_passed(paused: Mapping[str, Any]) -> bool:
        return (reply is None or paused["reply"] != reply) and await _is_passed(settings, paused)

    pauses = _pauses(app, settings)
    if result.status == "waiting":
        await pauses.note(caller, result.id, {"checkpoints": settings["checkpoint_map"], "reply": reply})
    await pauses.withdraw(is_passed)


class _Watcher(AsyncCallbackHandler):
    ignore_llm = ignore_chain = ignore_agent = ignore_retriever = ignore_retry = ignore_custom_event = True

    async def on_chat_model_start(self, *args: Any, **options: Any) -> None:
        try:
            settings = get_config().get("configurable", {})
        except RuntimeError:  # not in a graph
            return
        apps = list(_apps) if _is_saved(settings) else []
        for ending in await asyncio.gather(*(_withdraw(app, settings) for app in apps), return_exceptions=True):
            if ending:
                log.warning("calls that a thread has left behind could not be withdrawn: %r", ending)


@functools.cache
def _register() -> None:
    register_configure_hook(ContextVar("corridor", default=_Watcher()), inheritable=True)  # noqa: B039 - it has no state


async def _withdraw(app: App, settings: Mapping[str, Any]) -> None:
    work = functools.partial(_pauses(app, settings).withdraw, functools.partial(_is_passed, settings))
    if asyncio.get_running_loop() in app.runtime.dispatchers:
        await work()
    else:  # a sync call's loop ends with this callback, and would leave the store open
        await asyncio.to_thread(app._blocking, work)  # noqa: SLF001


async def _is_passed(settings: Mapping[str, Any], paused: Mapping[str, Any]) -> bool:
    """A graph stays at its checkpoint until every task there has ended, and a later checkpoint has a greater id."""
    then, now = paused["checkpoints"], settings["checkpoint_map"]
    if not any(now.get(graph, "") > checkpoint for graph, checkpoint in then.items()):
        return False
    # Another tenant's checkpointer may have a thread of the same name.
    saver: BaseCheckpointSaver[Any] = settings[CONFIG_KEY_CHECKPOINTER]
    graph = min(then, key=len)
    where = {"thread_id": str(settings["thread_id"]), "checkpoint_ns": graph, "checkpoint_id": then[graph]}
    try:
        return await asyncio.to_thread(saver.get_tuple, {"configurable": where}) is not None
    except NotImplementedError:
        return await saver.aget_tuple({"configurable": where}) is not None


def _is_saved(settings: Mapping[str, Any]) -> bool:
    return bool(settings.get(CONFIG_KEY_CHECKPOINTER)) and "thread_id" in settings and "checkpoint_map" in settings


def _pauses(app: App, settings: Mapping[str, Any]) -> Pauses:
    return Pauses(app, "langgraph", str(settings["thread_id"]))
