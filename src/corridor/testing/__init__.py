"""For testing your own flows."""

from typing import TYPE_CHECKING

from corridor.testing.scripted import ScriptedModel, use

if TYPE_CHECKING:
    from corridor.proof.simulate import simulate
else:

    def __getattr__(name: str) -> object:
        """The simulator is loaded on first use."""
        if name != "simulate":
            raise AttributeError(f"module 'corridor.testing' has no attribute {name!r}")
        from corridor.proof.simulate import simulate

        return simulate


__all__ = ["ScriptedModel", "simulate", "use"]
