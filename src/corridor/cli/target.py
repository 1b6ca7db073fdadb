"""What a command works on: a store, perhaps the app whose runs are in it, and the tenant that an id belongs to."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from corridor.app import App
from corridor.cli import output
from corridor.cli.loading import load_app
from corridor.cli.tenants import given_tenant, require_tenant
from corridor.errors import NotFound, StoreError, UsageError
from corridor.runtime.runtime import DEFAULT_TENANT
from corridor.store.protocol import RunRow
from corridor.values.labels import check_label, is_label

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Target:
    """Without code, `app` has no flows: it can read and decide, but not carry a run on."""

    app: App
    has_code: bool
    flags: tuple[str, ...]  # that lead the next command to the same place
    is_proxy: bool = False  # the app is a proxy's file, and `corridor proxy` carries its runs on

    def perform(self, work: Callable[[], Awaitable[T]]) -> T:
        """Open the app, do `work` on a new event loop, and close the app."""

        async def main() -> T:
            async with self.app:
                return await work()

        return asyncio.run(main())

    async def tenant_of(self, kind: Literal["run", "request"], id: str, tenant: str | None) -> str:
        """The tenant that was given; or else the one that has this id. A given tenant is never corrected."""
        if tenant is not None:
            return check_label(tenant, "tenant")
        owners = await self._owners(kind, id)
        if not owners:
            raise NotFound(await self._unknown(kind, id))
        if len(owners) == 1:
            return owners[0]
        if DEFAULT_TENANT in owners:
            return DEFAULT_TENANT
        raise UsageError(f"several tenants have a {kind} {id!r}: add --tenant with one of {', '.join(owners[:10])}")

    async def find_run(self, id: str, tenant: str | None) -> RunRow:
        return await self.app.runtime.find(id, await self.tenant_of("run", id, tenant))

    def require_flow(self, run: RunRow) -> None:
        """Resuming under an app that lacks the flow would leave the run blocked."""
        if self.is_proxy:
            raise UsageError(f"only the proxy carries its runs on: {self.command('resume', run.id, run.tenant)}")
        if not self.has_code:
            raise UsageError(f"carrying a run on needs its code: add --app MODULE:APP, for the app with {run.flow!r}")
        if run.flow not in self.app.runtime.registry.flows:
            raise UsageError(
                f"run {run.id} is of the flow {run.flow!r}, which this app lacks: give the app that has it"
            )

    @property
    def carries_runs_on(self) -> bool:
        """Where Temporal's workers carry runs on, a routed flow must not run on the host of whoever wakes it."""
        return self.has_code and not (os.environ.get("CORRIDOR_TEMPORAL") and self.app.runtime.temporal is None)

    async def carry_on(self, run: RunRow) -> None:
        if (await self.app.result(run.id, tenant=run.tenant)).status != "failed":  # a retry is for `resume` to ask for
            await self.app.resume(run.id, tenant=run.tenant)

    def command(self, verb: str, id: str, tenant: str, *more: str) -> str:
        """The command line that does `verb` to `id`, in this same place."""
        if verb == "resume" and self.is_proxy:
            return output.command_line("proxy", *self.flags[1:])
        options = list(more)
        if tenant != DEFAULT_TENANT:
            options += ["--tenant", tenant]
        options += self.flags
        if verb == "resume" and not self.has_code:
            options += ["--app", "MODULE:APP"]
        if id.startswith("-"):
            return output.command_line(verb, *options, "--", id)
        return output.command_line(verb, id, *options)

    async def _owners(self, kind: str, id: str) -> list[str]:
        query = f"SELECT tenant FROM {kind}s WHERE id = ? ORDER BY tenant"
        return [row[0] for row in await self.app.runtime.store.sql.read(query, (id,))] if is_label(id) else []

    async def _unknown(self, kind: str, id: str) -> str:
        other, listing = ("request", "runs") if kind == "run" else ("run", "approvals")
        mix_up = f" That is the id of a {other}." if await self._owners(other, id) else ""
        return f"there is no {kind} {id!r}.{mix_up} To list them: {output.command_line(listing, *self.flags)}"


def open_target(
    app: str | None, store: str | None, demo: Path | None = None, *, create: bool = False, tenants: Collection[str] = ()
) -> Target:
    """From `--app`, `--store` and `--demo`.

    Unless `create`, a store that does not exist is an error, and so is a `--tenant` that is neither in it nor among
    `tenants`.
    """
    target = _locate(app, store, demo, create)
    tenant = given_tenant.get()
    if tenant is not None and not create and tenant not in tenants:
        target.perform(lambda: require_tenant(target.app.runtime.store.sql, check_label(tenant, "tenant")))
    return target


def _locate(app: str | None, store: str | None, demo: Path | None, create: bool) -> Target:
    if store is not None and not store.strip():  # an unset variable in a script must not lead to another store
        raise UsageError("--store is empty: give a store's URL or a SQLite file, or leave it out")
    flags: list[str] = []
    if demo is not None:
        from corridor.cli.demo import open_demo

        # The variables give way, so that the command which the demo printed works in any shell.
        if app not in (None, os.environ.get("CORRIDOR_APP")) or store not in (None, os.environ.get("CORRIDOR_STORE")):
            raise UsageError("--demo brings its own app and store: leave out --app and --store")
        return Target(open_demo(demo), True, ("--demo", str(demo)))
    if app is not None:
        flags += ["--app", app]
    if store is not None and store != os.environ.get("CORRIDOR_STORE"):
        # A URL that may hold a password is not printed back.
        flags += ["--store", "URL" if "://" in store and ("@" in store or "password" in store) else store]
    if app is not None and app.lower().endswith((".yaml", ".yml")):
        from corridor.proxy.config import read_store

        # Only the proxy talks to its server, so an operator needs none of that server's secrets.
        target = Target(App([], store or read_store(Path(app))), False, tuple(flags), is_proxy=True)
    else:
        opened = App([], store or "corridor.db") if app is None else load_app(app, store)
        target = Target(opened, app is not None, tuple(flags))
    if not create:
        _require_store(target.app)
    return target


def _require_store(app: App) -> None:
    """Opening a SQLite store creates it, which would hide a mistyped path behind an empty list."""
    path = app.runtime.location.path
    if path is not None and not os.path.exists(path):
        raise StoreError(
            f"there is no store at {path}. Name yours with --store, --app MODULE:APP or --demo DIR; "
            "`corridor run` makes a new one"
        )
