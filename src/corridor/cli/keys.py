"""`corridor keys`."""

from __future__ import annotations

import dataclasses
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from corridor.cli import options, output, wording
from corridor.cli.target import Target, open_target
from corridor.cli.values import parse_object
from corridor.errors import NotFound, UsageError
from corridor.store.protocol import Sql
from corridor.values.labels import check_label

# The server's package is imported only by the command that needs it, so that `--help` does not load it.
if TYPE_CHECKING:
    from corridor.server.tables.access import Key

T = TypeVar("T")
Role = Literal["viewer", "runner", "approver", "sender", "admin"]


def register(cli: typer.Typer) -> None:
    keys = typer.Typer(help="Make, list and revoke the keys of the API and the console.", rich_markup_mode=None)
    keys.command()(create)
    keys.command("list")(list_keys)
    keys.command()(revoke)
    cli.add_typer(keys, name="keys")


def create(
    role: Annotated[
        Role,
        typer.Option(
            help="A viewer reads, a runner also starts runs, an approver also decides. A sender only sends events."
        ),
    ],
    tenant: Annotated[str, typer.Option(metavar="NAME", help="The only tenant that the key reaches.")] = "default",
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Who holds it, for the audit trail. By default, its id."),
    ] = None,
    context: Annotated[
        str | None,
        typer.Option(metavar="JSON", help="The context of every run that the key starts, and of all that it sees."),
    ] = None,
    groups: Annotated[
        list[str] | None, typer.Option("--group", metavar="NAME", help="A group that the key approves as part of.")
    ] = None,
    vouch: Annotated[
        bool, typer.Option("--vouch", help="Let requests set a run's context. For your own back end only.")
    ] = False,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    from corridor.server.tables import access

    check_label(tenant, "tenant")
    if name is not None:
        check_label(name, "key's name")
    for group in groups or ():
        check_label(group, "group")
    if role == "sender" and (context is not None or vouch or groups):
        raise UsageError("a sender only sends events, for its whole tenant: leave out --context, --vouch and --group")
    fixed, target = parse_object(context, "--context"), open_target(app, store, demo, create=True)

    async def make(sql: Sql, now: float) -> tuple[Key, str]:
        return await access.create_key(sql, now, tenant, role, name, fixed, vouch, groups=groups or ())

    key, secret = _on(target, make)
    if as_json:
        output.print_json(dataclasses.asdict(key) | {"key": secret})
        return
    output.say(secret)
    where = target.app.runtime.location.path or "the store"
    output.say(f"That is {key.id}, {role} of {tenant}, in {where}. It is shown only this once.", err=True)


def list_keys(
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List keys, without their secrets."""
    from corridor.server.tables import access

    whose = None if tenant is None else check_label(tenant, "tenant")
    keys = _on(open_target(app, store, demo), lambda sql, _: access.list_keys(sql, whose))
    if as_json:
        output.print_json(keys)
    elif keys:
        rows = [(k.id, k.tenant, k.role, k.name, wording.moment(k.created_at), _remarks(k)) for k in keys]
        output.table(("id", "tenant", "role", "name", "created", ""), rows)
    else:
        output.say("There are no keys. `corridor keys create` makes one.")


def revoke(
    id: Annotated[str, typer.Argument(metavar="KEY", help="The key's id, or the key itself.")],
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """End a key and its console sessions, at once, on every server."""
    from corridor.server.tables import access

    whose = None if tenant is None else check_label(tenant, "tenant")
    wanted = f"key_{id.split('_')[1]}" if id.startswith("cor_") else id  # a secret is never printed back

    async def end(sql: Sql, now: float) -> None:
        if not any(key.id == wanted for key in await access.list_keys(sql, whose)):
            raise NotFound(f"there is no key {wanted!r}. `corridor keys list` shows their ids")
        await access.revoke_key(sql, now, wanted)

    _on(open_target(app, store, demo), end)
    if as_json:
        output.print_json({"id": wanted, "revoked": True})
    else:
        output.say(f"{wanted} is revoked.")


def _on(target: Target, work: Callable[[Sql, float], Awaitable[T]]) -> T:
    from corridor.server.tables import server_sql

    app = target.app
    return target.perform(lambda: work(server_sql(app.runtime.store), app.runtime.now()))


def _remarks(key: Key) -> str:
    if key.revoked_at is not None:
        return f"revoked {wording.moment(key.revoked_at)}"
    remarks = [f"{name}={value}" for name, value in key.context.items()]
    remarks += [f"in {group}" for group in key.groups]
    if key.vouches:
        remarks.append("vouches")
    return ", ".join(remarks)
