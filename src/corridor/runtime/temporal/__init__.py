"""Dispatch through Temporal. It decides which worker advances a run, and when; PostgreSQL holds everything else."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from corridor.errors import UsageError
from corridor.runtime.dispatcher import LocalDispatcher
from corridor.runtime.ownership import Site

if TYPE_CHECKING:
    from corridor.runtime.temporal.settings import Temporal


def settings_of(given: Temporal | str | None) -> Temporal | None:
    if given is None:
        return None
    from corridor.runtime.temporal.settings import Temporal

    return given if isinstance(given, Temporal) else Temporal(given)


def dispatcher_for(site: Site, settings: Temporal | None, flows: Collection[str]) -> LocalDispatcher:
    if settings is None:
        return LocalDispatcher(site)
    if site.store.sql.dialect != "postgres":
        raise UsageError(
            "Temporal's workers share a PostgreSQL store, and this one is SQLite: give a postgresql:// URL as the "
            "store. `corridor migrate --to URL` moves the runs that you have"
        )
    from corridor.runtime.temporal.dispatcher import TemporalDispatcher

    return TemporalDispatcher(site, settings, flows)
