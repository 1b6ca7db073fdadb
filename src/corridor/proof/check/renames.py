"""Business keys in a store that were made under a tool name, or key fields, that the app no longer has."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.survey import Survey
from corridor.proof.check.turns import Rules
from corridor.proof.check.writes import declared_writes
from corridor.store.keys import UNLISTED, KeyForm, format_of, key_forms
from corridor.store.protocol import Store
from corridor.tools.key_forms import forms_in_journals
from corridor.tools.mcp import McpServer, McpWrite


async def stored_forms(store: Store) -> set[KeyForm]:
    forms = {UNLISTED} if await format_of(store.sql) == 1 else await key_forms(store.sql)
    if UNLISTED in forms:
        forms |= await forms_in_journals(store)
    return {form for form in forms if form.fields}


def retired_keys(survey: Survey, stored: set[KeyForm]) -> Iterator[Finding]:
    writes, places = {}, {}
    for unit, name, rules in declared_writes(survey):
        called = unit.name_of(name.partition(":")[2]) if isinstance(unit, McpServer) else name
        writes[called], places[called] = rules, survey.place(unit)
    for form in sorted(stored):
        if any(_finds(name, rules, form) for name, rules in writes.items()):
            continue
        message = (
            f"the store has keys of {form.tool} by {', '.join(form.fields)}, which this app no longer has. "
            "A write that may repeat one of those will wait for a person"
        )
        fix = "if the tool or a field of its key was renamed, give the old names in formerly=[...]"
        yield finding("retired-key", places.get(form.tool) or survey.app_place(), message, (), fix)


def _finds(name: str, rules: Rules, form: KeyForm) -> bool:
    """Whether this tool's key is `form`, as it is or by way of `formerly=`."""
    formerly = _old_names(rules)
    if form.tool not in (name, *formerly) or len(form.fields) != len(rules.key or ()):
        return False
    return all(field in formerly or field in (rules.key or ()) for field in form.fields)


def _old_names(rules: Rules) -> set[str | None]:
    if isinstance(rules.formerly, str):
        return {rules.formerly}
    if isinstance(rules, McpWrite) and isinstance(rules.formerly, Mapping):  # it may pair them either way round
        return {*rules.formerly, *rules.formerly.values()}
    return set(rules.formerly)
