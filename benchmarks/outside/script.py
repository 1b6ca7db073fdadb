"""The user's message is the model's script, so a model in any process can carry a conversation on."""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any


@dataclass
class User:
    """The run context, in every framework."""

    conversation: str = "chat-1"
    tenant: str = "acme"
    customer: str = "cus_1"


@dataclass
class Stop:
    """Where an agent stopped: the calls that it is paused on, or else every tool result that its model was shown."""

    paused: list[Any] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    errors: list[bool] = field(default_factory=list)  # for each of `told`, where the framework marks them


def use(tool: str, /, *, call_id: str | None = None, **args: Any) -> dict[str, Any]:
    return {"name": tool, "args": args, "id": call_id}


def prompt_for(*replies: Any) -> str:
    """Each reply is one call, or a list of calls that are made at once."""
    return json.dumps([reply if isinstance(reply, list) else [reply] for reply in replies])


def next_calls(prompt: str, answered: int) -> list[dict[str, Any]]:
    """The reply that follows that many tool results. As with a hosted model, ids are new each time it is asked."""
    for calls in json.loads(prompt):
        if answered <= 0:
            return [call | {"id": call["id"] or f"call_{uuid.uuid4().hex}"} for call in calls]
        answered -= len(calls)
    return []
