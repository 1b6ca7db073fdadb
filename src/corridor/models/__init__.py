"""Language models: one interface, and one form of message. Each provider is in `corridor.providers`."""

from typing import TYPE_CHECKING

from corridor.lazy import lister, loader
from corridor.models.base import Model
from corridor.models.messages import File, Message, Prompt, Reply, Tokens, ToolCall, ToolResult, ToolSpec, User

__all__ = [
    "File",
    "Message",
    "Model",
    "Price",
    "Prompt",
    "RecordedModel",
    "Reply",
    "Tokens",
    "ToolCall",
    "ToolResult",
    "ToolSpec",
    "User",
    "model",
    "read_json",
]

_HOMES = {
    "Price": ".providers.prices",
    "RecordedModel": ".providers.recording",
    "model": ".providers.spec",
    "read_json": "parsing",
}

if TYPE_CHECKING:
    from corridor.models.parsing import read_json
    from corridor.providers.prices import Price
    from corridor.providers.recording import RecordedModel
    from corridor.providers.spec import model
else:
    __getattr__, __dir__ = loader(__name__, _HOMES), lister(__all__, globals())
