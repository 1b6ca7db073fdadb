"""Lessons are drawn by code from a run's journal. No model writes one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from corridor.events import REQUEST_DECIDED, REQUEST_OPENED, name_in
from corridor.kernel.history import Record
from corridor.kernel.report import describe_call
from corridor.memory.records import Lesson, LessonKind
from corridor.memory.words import words_of
from corridor.values.packing import Json, as_text, unpack

_MAX_QUOTE = 300


class Observation(NamedTuple):
    """`pattern` is what two runs must have in common to have met the same lesson."""

    kind: LessonKind
    pattern: str
    text: str


def observe(root: Record) -> Iterator[Observation]:
    for record in root.walk():
        yield from _corrections(record)
        if record.kind in ("read", "write") and record.outcome and "error" in record.outcome.data:
            error, tool = record.outcome.data["error"], name_in(record.path)
            if error["code"] not in ("rejected", "expired"):  # the first is a correction; the second, nobody's fault
                how = "was denied" if error["type"] == "Denied" else "failed"
                text = f"{tool} {how}: {error['reason'][:_MAX_QUOTE]}"
                # Ids and amounts differ from run to run, while the mistake stays the same.
                yield Observation("failure", re.sub(r"\S*\d\S*", "#", text), text)


def edits_in(subject: Mapping[str, Json], decision: Mapping[str, Json]) -> dict[str, tuple[Json, Json]]:
    """The arguments that a reviewer changed, each as it was asked and as it was approved."""
    asked, given = unpack(subject.get("args") or {}), unpack(decision.get("args") or {})
    return {name: (asked.get(name), value) for name, value in given.items() if asked.get(name) != value}


def _corrections(record: Record) -> Iterator[Observation]:
    opened = [REQUEST_OPENED.data(mark) for mark in record.marked(REQUEST_OPENED)]
    asked = {request["id"]: request for request in opened if request["kind"] == "approval"}
    for mark in record.marked(REQUEST_DECIDED):
        decision = REQUEST_DECIDED.data(mark)
        subject = asked.get(decision["id"])
        if subject is None:
            continue
        what = describe_call(subject.get("tool", "answer"), subject)
        why = f" They said: {decision['note'][:_MAX_QUOTE]}" if decision.get("note") else ""
        if decision["verdict"] == "rejected":
            text = f"A reviewer rejected {what}.{why}"
        elif decision["verdict"] == "approved" and (edits := edits_in(subject, decision)):
            changes = ", ".join(f"{name} to {as_text(new)[:_MAX_QUOTE]}" for name, (_, new) in edits.items())
            text = f"A reviewer corrected {what}, changing {changes}.{why}"
        else:
            continue
        yield Observation("correction", text, text)


def rank(lessons: list[Lesson], query: str) -> list[Lesson]:
    """Those that share most words with the query; then corrections; then the most often met; then as given."""
    wanted = set(words_of(query))
    return sorted(lessons, key=lambda it: (-len(wanted & set(words_of(it.text))), it.kind != "correction", -it.runs))
