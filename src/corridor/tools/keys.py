"""A write's key: what makes two calls the same write, within a run, across runs, and across renames."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from corridor.events import ATTEMPTS
from corridor.kernel.execution import Execution
from corridor.kernel.history import Record
from corridor.store.keys import KeyForm
from corridor.store.protocol import RunRow, WriteRow
from corridor.tools.declared import Declared, WriteRules
from corridor.tools.key_forms import business_key, forms_in_store
from corridor.values.canonical import canonical
from corridor.values.packing import Json, dumps, loads, unpack

MAX_RENAMED_FIELDS = 4
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


@dataclass(frozen=True, slots=True)
class Lookup:
    """What the store knows of a call's key. `digest` is of its arguments, under the names that they had for `row`."""

    key: str
    digest: str
    row: WriteRow | None
    unused: tuple[str, ...] = ()  # what its key would have been under names that the app no longer has
    used_as: tuple[KeyForm, ...] = ()  # those of the old names under which it was made
    respelled: bool = False  # it was made with a field of another type, as 7 for "7"


class Since(NamedTuple):
    """When the write that an undo is for was made. What was done under the undo's key before that did not undo it."""

    at: float
    inclusive: bool

    def is_after(self, row: WriteRow) -> bool:
        return row.state == "done" and (row.since < self.at or (self.inclusive and row.since == self.at))


def digest_of(data: Json) -> str:
    return sha256(dumps(canonical(data), sort=True)).hexdigest()


def own_key(run: RunRow, record: Record) -> str:
    """The key of a write that has no business key. It is the same in a store that was restored from before it.

    There a model may choose another write at the same place, which `reconcile` must not take for this one.
    """
    started = record.first.data
    used = [event.data["key"] for event in record.marks if event.type in ATTEMPTS]
    if key := (used[-1] if used else started.get("key")):
        return str(key)
    place = [run.tenant, run.id, run.created_at, record.path, started.get("retry", 0)]
    return sha256(dumps([*place, started["digest"]] if "chosen" in started else place)).hexdigest()[:32]


async def _in_use(execution: Execution, key: str, since: Since | None) -> tuple[str, WriteRow | None]:
    """A write that is made again after an undo needs a new key, or the other system would drop it as a repeat."""
    while True:
        row = await execution.store.write(execution.row.tenant, key)
        if row is None or not (row.state == "undone" or (since and since.is_after(row))):
            return key, row
        key = digest_of([key, "again"])[:32]


async def look_up(
    execution: Execution, tool: Declared[Any], rules: WriteRules, key: str, args: Json, since: Since | None
) -> Lookup:
    tenant, digest = execution.row.tenant, digest_of(args)
    key, row = await _in_use(execution, key, since)
    if row and row.state != "free":
        return Lookup(key, digest, row)
    unused, used_as = [], []
    for form in await _retired_forms(execution, tool, rules):
        for renamed in _readings(form, tool.name, rules, args):
            old_args = {renamed.get(name, name): value for name, value in args.items()}
            old_key, old = await _in_use(execution, business_key(tenant, form, old_args), since)
            if old is None or old.state == "free":
                unused.append(old_key)
            elif _is_declared(form, renamed, tool.name, rules):
                return Lookup(old_key, digest_of(old_args), old)
            else:
                used_as.append(form)
    respelled = False
    for other in _respellings(tenant, tool.key_form, args):
        _, old = await _in_use(execution, other, since)
        respelled |= old is not None and old.state != "free"
    return Lookup(key, digest, row, tuple(unused), tuple(dict.fromkeys(used_as)), respelled)


def _respellings(tenant: str, form: KeyForm | None, args: Json) -> Iterator[str]:
    """The keys that this call had, if one of its ids has since changed between text and a number or a UUID."""
    for name in form.fields if form else ():
        value = other = args.get(name)
        if type(value) is int or (isinstance(value, dict) and "$uuid" in value):
            other = str(unpack(value))
        elif isinstance(value, str) and _INTEGER.fullmatch(value):
            other = int(value)
        elif isinstance(value, str) and _UUID.fullmatch(value):
            other = {"$uuid": value.lower()}
        if form and other is not value:
            yield business_key(tenant, form, args | {name: other})


async def _retired_forms(execution: Execution, tool: Declared[Any], rules: WriteRules) -> list[KeyForm]:
    stored = await forms_in_store(execution, tool.key_form)
    # While the app has a tool under both its old and its new name, each must see the other's keys.
    renames = execution.services.renames
    current = {f for f in execution.services.key_forms if frozenset([f.tool, tool.name]) not in renames}
    # Of a key whose runs were pruned under format 1, only the tool's name is known.
    names = {form.tool for form in current}
    guessed = {KeyForm(form.tool, rules.key or ()) for form in stored if not form.fields and form.tool not in names}
    # A name that another tool has declared as its own former one is no more this tool's than that tool's new name is.
    anothers = {name for pair in renames if tool.name not in pair for name in pair} - {tool.name, *rules.formerly}
    return sorted(form for form in (stored | guessed) - current if form.fields and form.tool not in anothers)


def _readings(form: KeyForm, name: str, rules: WriteRules, args: Json) -> Iterator[dict[str, str]]:
    """Each way that this call could have had a key of `form`, as a map from arguments' names to their old ones."""
    same_tool = form.tool == name or form.tool in rules.formerly
    key = rules.key or ()
    if not same_tool and len(form.fields) != len(key):
        return
    known = args if same_tool else key
    gone = [field for field in form.fields if field not in known]
    spare = [field for field in key if field not in form.fields]
    if len(gone) <= MAX_RENAMED_FIELDS:
        for chosen in itertools.permutations(spare, len(gone)):
            yield dict(zip(chosen, gone, strict=True))


def _is_declared(form: KeyForm, renamed: Mapping[str, str], name: str, rules: WriteRules) -> bool:
    """Whether `formerly=` says that this is the same key under other names."""
    if (form.tool != name and form.tool not in rules.formerly) or len(form.fields) != len(rules.key or ()):
        return False
    if not all(old in rules.formerly and rules.formerly[old] in (new, None) for new, old in renamed.items()):
        return False
    return {renamed.get(field, field) for field in rules.key or ()} == set(form.fields)


def context_of(execution: Execution) -> str:
    return context_digest(execution.row.tenant, execution.history.context)


def context_digest(tenant: str, context: Json) -> str:
    return digest_of([tenant, context])[:32]


async def is_own_context(execution: Execution, row: WriteRow) -> bool:
    """Whether the run that used this key had a context equal to this run's, so that this run may see the result."""
    if row.run_id == execution.row.id:
        return True
    if row.context is not None:
        return row.context == context_of(execution)
    # A row of format 1 does not say. Its run does, unless it was pruned: then it passes for one with no context.
    theirs: Json = {}
    run = await execution.store.run(row.tenant, row.run_id)
    for started in await execution.store.events(run.number, 0, 1) if run else ():
        theirs = loads(started.payload or b"{}").get("context", {})
    return bool(canonical(theirs) == canonical(execution.history.context))
