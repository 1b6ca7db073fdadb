"""For testing your own flows."""

from corridor.testing.scripted import ScriptedModel, use

__all__ = ["ScriptedModel", "use"]
