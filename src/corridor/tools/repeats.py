"""Noticing that a write is one which its run has made before, and that no code asked for twice."""

from __future__ import annotations

from typing import NamedTuple

from corridor.events import WRITE_DONE
from corridor.kernel.choices import is_within
from corridor.kernel.execution import Execution
from corridor.kernel.history import Record
from corridor.kernel.scope import Effect
from corridor.tools.earlier import rejection_in
from corridor.tools.keys import digest_of
from corridor.tools.proposed import Proposed


class Repeat(NamedTuple):
    first: Record
    by_model: bool  # or else a graph has come round to it


class RunWrites:
    """One loaded run's writes, by tool and arguments."""

    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._seen: dict[str, int] = {}
        self._equal: dict[tuple[str, str], dict[str, None]] = {}
        self._under_way: dict[str, dict[str, None]] = {}  # their paths, by key, in the order that they began

    @classmethod
    def of(cls, execution: Execution) -> RunWrites:
        writes: RunWrites = execution.indexes.get(cls) or execution.indexes.setdefault(cls, cls(execution))
        return writes

    def repeated(self, write: Proposed, *, edited: bool = False) -> Repeat | None:
        """The earlier write, under any of its tool's names, that this one would repeat, given what chose it."""
        choices = write.effect.scope.fiber.choices
        if not choices:
            return None
        equal = [r for r in self._equal_to(write, edited) if r.outcome is None or r.outcome.type == WRITE_DONE]
        for choice in [choice for choice in choices if choice.by == "model"][-1:]:
            # A flow that makes one write twice, and is called again, repeats each of the two in turn.
            others = [record for record in equal if not choice.covers(record.path) and not _is_echo(record)]
            position = sum(choice.covers(record.path) for record in equal)
            if position < len(others):
                return Repeat(others[position], by_model=True)
        for choice in choices:
            for record in equal if choice.by == "graph" else ():
                if is_within(record.path, choice.area) and not choice.covers(record.path):
                    return Repeat(record, by_model=False)
        return None

    def rejection_of(self, write: Proposed) -> str | None:
        """What a person last said in rejecting this same write, if a model or a graph now proposes it again."""
        equal = self._equal_to(write, edited=False) if write.effect.scope.fiber.choices else []
        return next(filter(None, map(rejection_in, reversed(equal))), None)

    def begin(self, key: str, path: str) -> None:
        self._under_way.setdefault(key, {})[path] = None

    async def wait_for_others(self, key: str, effect: Effect) -> None:
        """Calls with one key go one by one, so that a person is asked about the write once."""
        while next(iter(self._under_way[key])) != effect.path:
            await self._execution.wait(effect.scope.fiber, effect.path, None)

    def end(self, key: str, path: str) -> None:
        paths = self._under_way[key]
        del paths[path]
        if paths:
            self._execution.wake(next(iter(paths)))
        else:
            del self._under_way[key]

    def _equal_to(self, write: Proposed, edited: bool) -> list[Record]:
        history, effect = self._execution.history, write.effect
        # What was given counts too: a default such as a new id makes the arguments differ each time.
        digests = [digest_of(write.args), *([] if edited or not effect.digest else [effect.digest])]
        paths: dict[str, None] = {}
        for tool in write.names:
            self._catch_up(tool)
            for digest in digests:
                paths |= self._equal.get((tool, digest), {})
        return [history.records[path] for path in paths if path in history.records and path != effect.path]

    def _catch_up(self, tool: str) -> None:
        proposals = self._execution.history.proposals.get(tool, [])
        for event in proposals[self._seen.get(tool, 0) :]:
            for digest in filter(None, [digest_of(event.data["args"]), event.data.get("digest")]):
                self._equal.setdefault((tool, digest), {})[event.path] = None
        self._seen[tool] = len(proposals)


def _is_echo(record: Record) -> bool:
    """Whether it stands for an earlier write, and is no write of its own."""
    return "repeats" in (record.outcome or record.first).data
