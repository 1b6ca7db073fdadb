"""For testing your own flows."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["ScriptedModel", "simulate", "use"]

# Loaded on first use, since pytest imports this package in every project, for the plugin.
_HOMES = {"ScriptedModel": "testing.scripted", "simulate": "proof.simulate", "use": "testing.scripted"}

if TYPE_CHECKING:
    from corridor.proof.simulate import simulate
    from corridor.testing.scripted import ScriptedModel, use
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'corridor.testing' has no attribute {name!r}")
        return getattr(importlib.import_module(f"corridor.{_HOMES[name]}"), name)
