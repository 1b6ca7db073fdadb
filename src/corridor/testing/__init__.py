"""For testing your own flows."""

from typing import TYPE_CHECKING

from corridor.lazy import lister, loader

__all__ = ["ScriptedModel", "simulate", "use"]

# Loaded on first use, since pytest imports this package in every project, for the plugin.
_HOMES = {"ScriptedModel": "scripted", "simulate": ".proof.simulate", "use": "scripted"}

if TYPE_CHECKING:
    from corridor.proof.simulate import simulate
    from corridor.testing.scripted import ScriptedModel, use
else:
    __getattr__, __dir__ = loader(__name__, _HOMES), lister(__all__, globals())
