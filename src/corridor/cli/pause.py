"""`corridor pause`, `unpause` and `pauses`: the stop switch."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output, values, wording
from corridor.cli.output import Styled
from corridor.cli.target import Target, open_target
from corridor.events import WRITE_STARTED, name_in
from corridor.store.pauses import Pause

_RECENT_EVENTS = 100_000

ToolArgument = Annotated[str, typer.Argument(metavar="TOOL", help="The name of a write tool.")]
ReasonOption = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Goes on the audit trail.")]


def register(cli: typer.Typer) -> None:
    for command in (pause, unpause, pauses):
        cli.command()(command)


def pause(
    tool: ToolArgument,
    reason: ReasonOption = "",
    by: options.ByOption = None,
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Send no more calls to a write tool, in any worker. Their runs wait, and none is lost."""
    target, name = open_target(app, store, demo), values.who(by)

    async def main() -> bool:
        await target.app.pause(tool, tenant=tenant, by=name, reason=reason)
        return target.has_code or await _was_called_lately(target, tool)

    if not target.perform(main):
        output.warn(f"no recent run has called a write tool named {tool!r}. To check the name, add --app MODULE:APP")
    if as_json:
        output.print_json({"tool": tool, "tenant": tenant, "paused": True})
        return
    output.say(f"{tool} is paused for {_whom(tenant)}. Calls that were already sent will finish. To end the pause:")
    output.say("  ", Styled(_unpause_command(target, tool, tenant), "bold"))


def unpause(
    tool: ToolArgument,
    reason: ReasonOption = "",
    by: options.ByOption = None,
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """End the pause that has this tool and tenant. A worker, or `resume`, then carries its runs on."""
    target, name = open_target(app, store, demo), values.who(by)

    async def main() -> tuple[list[Pause], list[Pause]]:
        before = await target.app.pauses(tenant=tenant)
        await target.app.unpause(tool, tenant=tenant, by=name, reason=reason)
        return before, await target.app.pauses(tenant=tenant)

    before, after = target.perform(main)
    ended = any(each not in after for each in before)
    still = [each for each in after if each.tool == tool]
    if as_json:
        output.print_json({"tool": tool, "tenant": tenant, "paused": False, "changed": ended, "still": still})
        return
    if not ended:
        output.say(f"Nothing was changed: {tool} is not paused for {_whom(tenant)}.")
        output.say(f"To list what is: {output.command_line('pauses', *target.flags)}")
        return
    output.say(f"The pause of {tool} for {_whom(tenant)} has ended. A worker will carry its runs on.")
    for each in still:
        output.say(f"It is still paused for {_whom(each.tenant)}: {_unpause_command(target, tool, each.tenant)}")


def pauses(
    history: Annotated[bool, typer.Option("--history", help="List every pause and unpause.")] = False,
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List the paused tools, with who paused them and why, newest first."""
    target = open_target(app, store, demo)
    found = target.perform(lambda: target.app.pauses(tenant=tenant, history=history))
    if as_json:
        output.print_json(found)
    elif found:
        output.table(["at", "tool", "tenant", "action", "by", "reason"], [_row(each) for each in found])
    else:
        output.say("No tool has ever been paused." if history else "No tool is paused.")


async def _was_called_lately(target: Target, tool: str) -> bool:
    """With no code to check the name against, a slip would otherwise pass for a stop."""
    recent = f"SELECT type, path FROM events ORDER BY position DESC LIMIT {_RECENT_EVENTS}"
    query = f"SELECT DISTINCT path FROM ({recent}) recent WHERE type = ?"
    rows = await target.app.runtime.store.sql.read(query, (WRITE_STARTED,))
    return any(name_in(path) == tool for (path,) in rows)


def _row(switch: Pause) -> list[str | Styled]:
    action = Styled("paused", "red") if switch.paused else Styled("unpaused", "green")
    return [wording.moment(switch.at), switch.tool, switch.tenant or "(all)", action, switch.by, switch.reason]


def _whom(tenant: str | None) -> str:
    return "every tenant" if tenant is None else f"the tenant {tenant}"


def _unpause_command(target: Target, tool: str, tenant: str | None) -> str:
    whose = [] if tenant is None else ["--tenant", tenant]
    return output.command_line("unpause", tool, *whose, *target.flags)
