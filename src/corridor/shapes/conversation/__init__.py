"""Conversations: multi-turn history, for agents scoped to a stable entity."""

from corridor.shapes.conversation.conversation import Conversation

__all__ = ["Conversation"]
