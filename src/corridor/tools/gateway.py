"""The gateway: every tool call is validated, made and recorded here. Writes go on through `write`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from corridor.errors import InvalidValue, ToolError
from corridor.events import READ_STARTED, WRITE_STARTED
from corridor.kernel.history import Record
from corridor.kernel.run import Run, scope_of
from corridor.kernel.scope import Effect, Scope, as_given, fingerprint
from corridor.tools.body import call_body, encode_result, tool_error
from corridor.tools.call import Call
from corridor.tools.declared import Declared
from corridor.tools.keys import Since
from corridor.tools.pacing import postpone, wait_to_read
from corridor.tools.proposed import Proposed
from corridor.tools.rates import RetryAfter
from corridor.tools.read_gates import clear
from corridor.tools.secrets import resolve_secrets
from corridor.tools.signature import unclear_in
from corridor.tools.write import carry_out
from corridor.values.packing import Json

R = TypeVar("R")


async def call_tool(tool: Declared[R], run: Run, arguments: Mapping[str, Any], undoes: Since | None = None) -> R:
    scope = scope_of(run)
    if tool.write:
        scope.execution.tools_called[tool.name] = tool
    if stand_in := scope.execution.services.stand_in:
        tool = stand_in(tool)
    kind = "write" if tool.write else "read"
    name = scope.recorded_name(kind, tool.names) if tool.write and tool.write.formerly else tool.name
    try:
        args = _encode(tool, arguments, scope, name)
    except InvalidValue as invalid:
        error = ToolError(f"{tool.name} was not called, as {invalid.reason}", code="invalid_arguments")
        with scope.effect(kind, tool.name) as effect:
            if effect.record and not tool.write:
                _check_for_drift(effect, effect.record, None)
            if effect.record is None or not (tool.write or effect.outcome):
                await effect.fail(error)
            if effect.marks(WRITE_STARTED):
                scope.changed(effect.path, f"the recorded call no longer fits its tool ({invalid.reason})")
            return effect.replay_value(tool.result)
    if tool.write is None:
        # A read's outcome has its arguments, unless an approver may have edited them.
        with scope.effect(kind, name, fingerprint(args) if tool.read and tool.read.gates else None) as effect:
            if effect.record:
                _check_for_drift(effect, effect.record, args)
            return effect.replay_value(tool.result) if effect.outcome else await _read(tool, run, effect, args)
    given = as_given(arguments)
    with scope.effect(kind, name, given or fingerprint(args)) as effect:
        for started in effect.marks(WRITE_STARTED) if given else ():
            if started.data.get("digest") == given and tool.parameters.fits(started.data["args"]):
                args = started.data["args"]
        await carry_out(Proposed(tool, tool.write, run, effect, args, undoes=undoes))
        return effect.replay_value(tool.result)


def _check_for_drift(effect: Effect, read: Record, args: dict[str, Json] | None) -> None:
    """`args` is None if they are not valid."""
    recorded = read.first.data.get("digest")
    if recorded is None and (read.outcome is None or read.outcome.data.get("args") == args):
        return
    digest = None if args is None else fingerprint(args)
    if recorded is None or recorded != digest:
        effect.scope.note_drift(read, digest)


def _encode(tool: Declared[Any], arguments: Mapping[str, Any], scope: Scope, name: str) -> dict[str, Json]:
    try:
        return tool.parameters.encode(arguments)
    except InvalidValue:
        # A write that has started keeps the reading that it was given, which is the one that gates and approvers saw.
        record = scope.upcoming("write", name) if unclear_in(arguments) else None
        for started in record.marked(WRITE_STARTED) if record else ():
            if tool.parameters.fits(started.data["args"]):
                return started.data["args"]  # type: ignore[no-any-return]
        raise


async def _read(tool: Declared[R], run: Run, effect: Effect, args: dict[str, Json]) -> R:
    rules = tool.read
    if rules and (rules.gates or rules.shadows):
        args = await clear(tool, rules, run, effect, args)
    try:
        secrets = await resolve_secrets(run, tool.secrets) if tool.secrets else {}
    except Exception as error:
        await effect.fail(error, args=args)
    call = Call(run, f"{run.id}{effect.path}", secrets) if tool.takes_call else None
    if effect.execution.listeners:
        effect.execution.announce(READ_STARTED, effect.path, {"args": args})
    while True:
        if effect.record or tool.rate:
            await wait_to_read(effect, tool)
        limit = effect.scope.fiber.time_limit(tool.timeout)
        try:
            with limit:
                returned = await call_body(tool, call, args)
            break
        except Exception as error:
            late = ToolError(f"{tool.name} did not answer within {tool.timeout:g} seconds", code="timeout")
            failure = late if limit.expired else tool_error(tool.name, error, secrets)
            if not (isinstance(error, RetryAfter) and postpone(effect, error, failure.reason)):
                failure.__cause__ = None if secrets else error
                await effect.fail(failure, args=args)
    try:
        data, value = encode_result(tool, returned, secrets)
    except Exception as error:
        await effect.fail(tool_error(tool.name, error, secrets, "invalid_result"), args=args)
    done: dict[str, Json] = {"args": args, "value": data}
    if rules and rules.trusted:
        done["trusted"] = True if rules.trusted is True else list(rules.trusted)
    await effect.done(done)
    return value  # type: ignore[no-any-return]
