"""The start of a write: its first event, or else holding the code to what the journal has of it."""

from __future__ import annotations

from corridor.events import ATTEMPTS, WRITE_APPROVED, WRITE_STARTED
from corridor.kernel.history import Record
from corridor.kernel.run import is_for_a_model
from corridor.tools import other_turns
from corridor.tools.key_forms import business_key
from corridor.tools.keys import digest_of, own_key
from corridor.tools.proposed import Proposed
from corridor.tools.repeats import RunWrites
from corridor.values.packing import Json


def start(write: Proposed) -> None:
    effect, execution = write.effect, write.effect.execution
    started: dict[str, Json] = {**write.shown(), "version": write.rules.version}
    if retry := execution.history.retries[effect.path]:
        started["retry"] = retry
    if write.rules.notice:
        started["notice"] = True
    if write.rules.undo:
        started["undo"] = write.rules.undo.tool.name
    if not write.rules.key and is_for_a_model(write.run):
        started["chosen"] = True
    others = RunWrites.of(execution)
    if rejection := others.rejection_of(write) or other_turns.rejection_of(write):
        started["rejected"] = rejection
    if not write.rules.repeatable:
        repeat = others.repeated(write)
        if repeat and repeat.by_model:
            # With the first one's key it is the same write, whatever has become of that one so far.
            started |= {"repeats": repeat.first.path, "key": _key_of(repeat.first, write)}
        elif repeat and not write.rules.key:
            started["again"] = repeat.first.path
        elif not repeat:
            started |= other_turns.repeated_by(write)
    started |= execution.history.root.first.data.get("write", {})  # `app.call` knows which write its run is
    effect.note("started", started)


def take_up(write: Proposed) -> None:
    """Blocks the run if the code no longer makes the write that was recorded."""
    effect, name = write.effect, write.tool.name
    for started in effect.marks(WRITE_STARTED):
        if not write.tool.parameters.same(started.data["args"], write.args):
            effect.scope.changed(effect.path, f"{name} is now called with other arguments")
        if effect.outcome is None and started.data["version"] != write.rules.version:
            versions = f"{started.data['version']!r} to {write.rules.version!r}"
            effect.scope.changed(effect.path, f"{name} went from version {versions}")
    for approved in effect.marks(WRITE_APPROVED):
        write.args = approved.data["args"]
    if attempt := write.record.open_attempt():
        write.args, fields = attempt.data["args"], list(write.rules.key or ())
        if attempt.data.get("fields", fields) != fields:
            effect.scope.changed(effect.path, f"the key= of {name} is not the one that it was sent with")


def set_key(write: Proposed) -> None:
    """From its arguments, which an approver may have edited; or from the attempt that is outstanding."""
    write.digest = digest_of(write.args)
    form, run = write.tool.key_form, write.effect.execution.row
    if attempt := write.record.open_attempt():
        write.key = attempt.data["key"]
    elif form and not write.repeats:
        write.key = business_key(run.tenant, form, write.args)
    else:
        write.key = own_key(run, write.record)


def _key_of(first: Record, write: Proposed) -> str:
    run, form = write.effect.execution.row, write.tool.key_form
    if first.outcome:
        return str(first.outcome.data["key"])
    if form and not any(mark.type in ATTEMPTS for mark in first.marks):
        return business_key(run.tenant, form, write.args)
    return own_key(run, first)
