"""Memory, split by purpose; and trust, which is the memory of what reviewers decided."""

from corridor.memory.archive import Archive
from corridor.memory.embedding import Embedder
from corridor.memory.embedding_spec import embedder
from corridor.memory.levels import TrustLevel
from corridor.memory.memory import Memory
from corridor.memory.records import Evidence, Fact, Lesson
from corridor.memory.trust import Trust
from corridor.memory.working import Working

__all__ = [
    "Archive",
    "Embedder",
    "Evidence",
    "Fact",
    "Lesson",
    "Memory",
    "Trust",
    "TrustLevel",
    "Working",
    "embedder",
]
