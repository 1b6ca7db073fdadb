"""Whether a streamed reply can still be tried again."""

from __future__ import annotations

from corridor.models.base import OnText, discard


class Shown:
    """Notes whether text has reached the caller. After that, a second attempt would show two replies as one."""

    def __init__(self, on_text: OnText | None) -> None:
        self.anything = False
        self._target = on_text or discard
        self.on_text = on_text if self._target is discard else self._pass_on

    def _pass_on(self, text: str) -> None:
        self.anything = True
        self._target(text)
