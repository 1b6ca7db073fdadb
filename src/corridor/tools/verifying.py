"""Holding a write to its check."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corridor.errors import UsageError
from corridor.tools.binding import Bound
from corridor.tools.claim import Subject
from corridor.tools.secrets import scrub, what_went_wrong
from corridor.tools.verify import Check, wants_before
from corridor.values.durations import seconds_in
from corridor.values.packing import Json, Packer, as_json, as_text, unpack

_SHOWN = 300


@dataclass(frozen=True, slots=True)
class Finding:
    """`problem` is empty if the evidence bears the write out."""

    evidence: Json
    problem: str


class Verifier:
    """A `Check`, fitted to its tool."""

    def __init__(self, check: Check, tool: str, arguments: Sequence[str]) -> None:
        role = f"verify= of {tool!r}"
        if not isinstance(check, Check) or not callable(check.expect):
            raise UsageError(
                f"{role} must be a Check(observe, expect), or one made by file_check, http_check or read_check, "
                f"from corridor.tools.verify; got {check!r}"
            )
        check.fit(arguments, role)
        self._before = wants_before(check, arguments)
        self._observe = Bound(check.observe, arguments, role)
        self._expect = Bound(check.expect, [*arguments, "before"], role)
        self.within = seconds_in(check.within, f"within= in {role}")

    async def expected(self, write: Subject) -> Json:
        arguments = write.arguments()
        if self._before:
            arguments["before"] = await self._look(write)
        async with asyncio.timeout(_patience(write)):
            return _plain(await self._expect(write.call, arguments), write)

    async def examine(self, write: Subject, expected: Json) -> Finding:
        """Look until the evidence is as expected, or the check's time is up."""
        waited, pause = 0.0, 0.02
        while True:
            finding = await self._compare(write, expected)
            if not finding.problem or waited >= self.within:
                return finding
            await asyncio.sleep(min(pause, self.within - waited))
            waited, pause = waited + pause, min(pause * 2, 5.0)

    async def _compare(self, write: Subject, expected: Json) -> Finding:
        try:
            evidence = _narrowed(_plain(await self._look(write), write), expected)
        except Exception as error:
            return Finding(None, f"its check could not look ({what_went_wrong(error, write.secrets)})")
        if agrees(expected, evidence):
            return Finding(evidence, "")
        return Finding(evidence, f"its check expected {_shown(expected)} and found {_shown(evidence)}")

    async def _look(self, write: Subject) -> Any:
        async with asyncio.timeout(_patience(write)):
            return await self._observe(write.call, write.arguments())


def agrees(expected: Json, evidence: Json) -> bool:
    """Equality, except that a dict may have more fields than are expected of it, and that True is not 1."""
    if isinstance(expected, dict) and isinstance(evidence, dict):
        return all(name in evidence and agrees(value, evidence[name]) for name, value in expected.items())
    if isinstance(expected, list) and isinstance(evidence, list):
        return len(expected) == len(evidence) and all(map(agrees, expected, evidence))
    return bool(expected == evidence) and isinstance(expected, bool) == isinstance(evidence, bool)


def _narrowed(evidence: Json, expected: Json) -> Json:
    """Only the fields that were asked about go into the journal. The rest may be large, or private."""
    if isinstance(expected, dict) and isinstance(evidence, dict):
        return {name: _narrowed(evidence[name], value) for name, value in expected.items() if name in evidence}
    return evidence


def _plain(value: Any, write: Subject) -> Json:
    return Packer("the evidence").pack(scrub(as_json(value), write.secrets))


def _shown(data: Json) -> str:
    text = as_text(unpack(data))
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"


def _patience(write: Subject) -> float:
    return max(write.timeout, 5.0)
