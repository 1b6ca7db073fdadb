"""Language models: one interface, one form of message, and a file for each provider."""

from corridor.models.base import Model
from corridor.models.messages import File, Message, Prompt, Reply, Tokens, ToolCall, ToolResult, ToolSpec, User
from corridor.models.parsing import read_json
from corridor.models.prices import Price
from corridor.models.recording import RecordedModel
from corridor.models.spec import model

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
