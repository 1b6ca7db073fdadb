"""`check`: faults that show in an app's structure, found without calling a model or a tool."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from corridor.app import App
from corridor.errors import StoreError, UsageError
from corridor.flows.flow import Flow
from corridor.models.base import Model
from corridor.models.messages import Tokens
from corridor.proof.check import (
    caps,
    contracts,
    descriptions,
    ordering,
    patches,
    rates,
    renames,
    replay,
    routes,
    sagas,
    spending,
    tenants,
    untrusted,
    writes,
)
from corridor.proof.check.findings import CheckReport, Scheduled, Unseen, finding
from corridor.proof.check.reading import GivenModel
from corridor.proof.check.survey import Survey, name_of
from corridor.store import Location

__all__ = ["CheckReport", "check", "check_deploy"]

_RULES = (
    tenants.model_tenants,
    ordering.missing_calls,
    writes.bypassed_gates,
    routes.missing_fallbacks,
    routes.cycles_without_exit,
    contracts.type_mismatches,
    caps.missing_context_fields,
    sagas.mistyped_undos,
    rates.conflicting_rates,
    sagas.missing_undos,
    sagas.ungated_undos,
    sagas.unused_undos,
    writes.open_writes,
    untrusted.open_destinations,
    untrusted.sourced_amounts,
    writes.unrecoverable_writes,
    descriptions.unclear_descriptions,
)


def check(app: App, *, strict: bool = False) -> CheckReport:
    """Apply every rule to `app`, and say who can reach what, what a run can spend, and what could not be seen."""
    if not isinstance(app, App):
        raise UsageError(f"check takes an App, as in check(App([support])); got {app!r}")
    survey = Survey(app)
    findings = list(dict.fromkeys(found for rule in _RULES for found in rule(survey)))
    unseen = list(dict.fromkeys(_unseen(survey)))
    access, ceilings = list(writes.access(survey)), list(spending.ceilings(survey))
    schedules, covered = list(_schedules(app)), list(sagas.summaries(survey))
    return CheckReport(findings, access, ceilings, unseen, strict=strict, schedules=schedules, sagas=covered)


async def check_deploy(app: App, store: str | Path | None = None, *, strict: bool = False) -> CheckReport:
    """`check`, and a replay of each unfinished run in `store` (by default the app's own) against this code.

    It also finds business keys there that this code would not recognise.
    The store is only read, and no step, tool, gate or model is called.
    """
    report, survey = check(app, strict=strict), Survey(app)
    location = app.runtime.location if store is None else Location(store)
    if location.path is not None and not location.path.exists():
        raise StoreError(f"there is no store at {location.path}: name the one that holds your waiting runs")
    opened = location.open(time.time, as_it_is=True)  # the code that is deployed now must still be able to open it
    try:
        replays = [each async for each in replay.replays(app, opened)]
        retired = list(renames.retired_keys(survey, await renames.stored_forms(opened)))
    finally:
        await opened.close()
    flows = app.runtime.registry.flows
    places = {n: survey.place(flows[n]) if n in flows else survey.app_place() for n in {each.flow for each in replays}}
    fix = "let it finish on the code that started it, or cancel it; or keep that code and add the new as another flow"
    blocked = [
        finding(
            "blocked-run",
            places[each.flow],
            f"this code would block run {each.run_id} of tenant {each.tenant}: {each.reason}",
            (each.flow,),
            fix,
        )
        for each in replays
        if each.verdict == "blocked"
    ]
    findings = [*blocked, *retired, *report.findings]
    return replace(report, findings=findings, replays=replays, patches=list(patches.patches(survey, replays)))


def _schedules(app: App) -> Iterator[Scheduled]:
    for each in app.runtime.schedules:
        yield Scheduled(each.schedule.name, each.tenant, each.flow, each.schedule.cron, each.schedule.zone)


def _unseen(survey: Survey) -> Iterator[Unseen]:
    for unit, code in survey.readings():
        for mention in code.mentions:
            if mention.target is None and mention.text:
                yield Unseen(*mention.place, f"what {name_of(unit)} calls as `{mention.text}` is chosen at run time")
            elif mention.target is None:
                yield Unseen(*mention.place, f"the source of {name_of(unit)} is not available")
    for flow in survey.flows:
        if survey.code_of(flow) is None and survey.structure(flow).opaque:
            yield Unseen(*survey.place(flow), f"{flow.name} may call more than it declares")
        for source in getattr(flow, "sources", ()):
            if source not in survey.servers:
                what = f"the tools that {flow.name} gets from {source.name} are listed at run time"
                yield Unseen(*survey.place(flow), what)
        if flow.budget.usd is not None:
            yield from _unpriced(survey, flow)
    for server in survey.servers:
        what = f"the tools of the MCP server {server.name} are listed at run time; a person approves any unlisted write"
        yield Unseen(*survey.place(server), what)


def _unpriced(survey: Survey, flow: Flow[object, object]) -> Iterator[Unseen]:
    for model in survey.reach(flow):
        if isinstance(model, Model) and not isinstance(model, GivenModel) and model.cost(Tokens(1, 1)) is None:
            what = f"the price of {model.name} is not known, so under the usd budget of {flow.name} its calls will fail"
            yield Unseen(*survey.place(flow), what)
