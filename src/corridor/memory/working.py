"""Working state: a typed value that lives as long as one run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from corridor.kernel.run import Run, scope_of
from corridor.kernel.scope import Effect
from corridor.memory.place import label
from corridor.values.codec import Codec, codec_for
from corridor.values.packing import Json

T = TypeVar("T")


class Working(Generic[T]):
    """A value that a run's flows and branches share, and no other run sees. The journal is its only store.

    Declare it once, beside the flows. Each `get` returns a copy of its own.
    """

    def __init__(self, name: str, type: type[T], default: T) -> None:
        self.name = label(name, "the name of a working value")
        self._codec: Codec[T] = codec_for(type)
        self._default = self._codec.encode(default, f"the default of {name!r}")[0]

    async def get(self, run: Run) -> T:
        """The value last set anywhere in the run. It is recorded, as another branch could change it before a replay."""
        with scope_of(run).effect("step", f"get {self.name}") as effect:
            if effect.outcome is None:
                await effect.done({"value": self._latest(effect)})
            return effect.replay_value(self._codec)

    async def set(self, run: Run, value: T) -> None:
        """Replace the value, for the whole run."""
        data, _ = self._codec.encode(value, f"the working value {self.name!r}")
        with scope_of(run).effect("step", f"set {self.name}") as effect:
            if effect.outcome is None:
                await effect.done({"value": data, "working": self.name})

    async def update(self, run: Run, change: Callable[[T], T]) -> T:
        """Replace the value with `change(value)`, and return that. No other branch can come in between."""
        what = f"the working value {self.name!r}"
        with scope_of(run).effect("step", f"update {self.name}") as effect:
            if effect.outcome is None:
                try:
                    data, _ = self._codec.encode(change(self._codec.decode(self._latest(effect), what)), what)
                except Exception as error:
                    await effect.fail(error)
                await effect.done({"value": data, "working": self.name})
            return effect.replay_value(self._codec)

    def _latest(self, effect: Effect) -> Json:
        outcomes = (record.outcome for record in reversed(effect.execution.history.records.values()))
        values = (done.data["value"] for done in outcomes if done and done.data.get("working") == self.name)
        return next(values, self._default)
