"""All that a conversation needs of the store and the kernel: its queue, its history, and its large results."""

from corridor.memory.conversations.history import History, Past, PastTurn, take_turn
from corridor.memory.conversations.results import READER, READERS, keep_result, reader

__all__ = ["READER", "READERS", "History", "Past", "PastTurn", "keep_result", "reader", "take_turn"]
