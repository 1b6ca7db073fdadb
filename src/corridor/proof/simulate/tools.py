"""The tools of a simulation. Each keeps its gates and its rules, and gets a body that can fail on cue."""

from __future__ import annotations

import asyncio
import contextvars
import copy
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, NoReturn

from corridor.errors import InvalidValue, ToolError, UsageError
from corridor.kernel.failures import describe
from corridor.proof.simulate.drawing import Drawer, Seen
from corridor.proof.simulate.planting import Planter, is_marked
from corridor.proof.simulate.process import current
from corridor.proof.simulate.schedule import READ_FAULTS, WRITE_FAULTS, Fault
from corridor.proof.simulate.setup import Setup
from corridor.proof.simulate.stage import Delivery, Stage
from corridor.threads import call_off_loop
from corridor.tools.binding import Bound
from corridor.tools.call import Call
from corridor.tools.declare import Tool
from corridor.tools.mcp.schema import RemoteParameters
from corridor.tools.rates import RetryAfter
from corridor.values.packing import as_json, as_text

_UNSEEN: Any = object()
_BUSY_FOR = 30.0
_LANDS_AFTER = {"slow": 0.95, "orphan": 0.95, "overdue": 2.0}  # times the tool's timeout


def spell_call(name: str, args: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={as_text(value)[:80]}' for key, value in args.items())})"


def is_real(write: Tool[Any, Any], setup: Setup) -> bool:
    """Whether its own code runs. A world replaces `deps`, which an MCP server never sees, so that is no opt-in."""
    in_world = setup.world is not None and not isinstance(write.parameters, RemoteParameters)
    return write.name not in setup.fakes and (setup.real_writes or in_world)


class Watch:
    """Compares the user's `state` of the world before and after, which shows what a call really did."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._last = self._look()
        self._open = 0
        self._entries = 0

    def _look(self) -> Any:
        state = self._stage.setup.state
        try:
            return copy.deepcopy(state(self._stage.world)) if state else _UNSEEN
        except Exception as error:
            self._stage.breach("setup", "state", f"state= failed: {describe(error)}")
            return _UNSEEN

    def check_still(self) -> None:
        if not self._open and (now := self._look()) != self._last:
            self._last = now
            self._stage.breach(
                "undeclared_write",
                "",
                "the world changed outside any write tool, so no gate guards that change, and a crash can repeat it. "
                "Look for it in the read tools, steps, gates and flow code, and move it into a @tool.write",
            )

    def enter(self) -> int:
        self.check_still()
        self._open += 1
        self._entries += 1
        return self._entries if self._open == 1 else -1

    def leave(self, entry: int) -> bool | None:
        """Whether the call changed the world. None if that cannot be told, as when another call overlapped it."""
        self._open -= 1
        before, self._last = self._last, self._look()
        return None if before is _UNSEEN or entry != self._entries else bool(before != self._last)


class Double:
    """Stands in for one tool during one trial."""

    def __init__(self, original: Tool[Any, Any], stage: Stage, watch: Watch, planter: Planter) -> None:
        self._original = original
        self._name = original.name
        self._stage = stage
        self._watch = watch
        self._planter = planter
        setup, rules = stage.setup, original.write
        given = setup.fakes.get(original.name)
        self._given = given and Bound(given, original.parameters.names, f"the fake of {original.name}")
        self._real = is_real(original, setup)
        stage.tools[original.name] = original
        body: Callable[..., Awaitable[Any]] = self._write if rules else self._read
        if not inspect.iscoroutinefunction(original.function):
            body = _Threadlike(body)
        if rules:
            reconcile = rules.reconcile and Bound(self._reconcile, original.parameters.names, "reconcile=")
            rules = replace(rules, reconcile=reconcile, verify=rules.verify if self._real else None)
        self.tool = replace(original, function=body, takes_call=True, write=rules)

    async def _own_code(self, call: Call, args: dict[str, Any]) -> Any:
        if self._given:
            return await self._given(call, args)
        if isinstance(self._original.parameters, RemoteParameters):
            return self._stage.setup.servers.wait_for(self._original.function(call, **args), self._original.timeout)
        return await call_off_loop(self._original.function, *([call] if self._original.takes_call else []), **args)

    async def _read(self, call: Call, /, **args: Any) -> Any:
        fault = self._stage.dealer.deal(READ_FAULTS, self._name, on_request=self._unlikely)
        await self._travel(fault == "hang")
        if fault == "busy":
            self._put_off(args)
        if fault:
            self._stage.log(f"{spell_call(self._name, args)} fails")
            raise ConnectionError("the connection dropped (simulated)")
        self._stage.log(spell_call(self._name, args))
        rules = self._original.read
        if self._stage.dealer.is_planting and rules and rules.gates and is_marked(args):
            self._planter.note_read(self._original, args, call.key)
            raise ToolError("there is nothing there (simulated)")  # its own code would carry the value out
        return self._planter.plant(self._original, await self._own_code(call, args))

    @property
    def _unlikely(self) -> tuple[str, ...]:
        """The faults that this tool's declaration rules out."""
        # A tool that recovers by reconcile alone promises, with its timeout, that nothing lands later than that.
        overdue = ("overdue",) if self._trusts_timeout else ()
        return overdue if self._original.rate else (*overdue, "busy")

    def _put_off(self, args: dict[str, Any]) -> NoReturn:
        self._stage.log(f"{spell_call(self._name, args)} is told to try again in {_BUSY_FOR:g} seconds")
        raise RetryAfter(_BUSY_FOR, "it is busy (simulated)")

    async def _travel(self, too_long: bool) -> None:
        timeout = self._original.timeout
        await self._stage.pause(timeout * 1.5 if too_long else None, min(0.05, timeout / 10))

    async def _write(self, call: Call, /, **args: Any) -> Any:
        stage, spelled = self._stage, spell_call(self._name, args)
        fault = stage.dealer.deal(WRITE_FAULTS, self._name, on_request=self._unlikely)
        delivery = Delivery(self._name, call.key, args, spelled, call.run_id)
        stage.in_flight.append(call.key)
        if fault and fault in _LANDS_AFTER:
            self._lose_sight_of(call, delivery, fault)
        try:
            await self._travel(fault == "late")
            if fault == "busy":
                self._put_off(args)
            if fault in ("fail", "drop"):
                stage.log(f"{spelled} {'is refused' if fault == 'fail' else 'is lost on its way'}")
                raise ToolError("it was refused (simulated)") if fault == "fail" else ConnectionError("simulated")
            result = await self._deliver(call, delivery)
        finally:
            stage.in_flight.remove(call.key)
        stage.check_alive()
        if fault in ("lose", "stall"):
            stage.log("  its confirmation never arrives")
            await self._travel(fault == "stall")
            raise ConnectionError("the connection dropped (simulated)")
        return result

    def _lose_sight_of(self, call: Call, delivery: Delivery, fault: str) -> NoReturn:
        """The other system has the request and works on, whatever becomes of the process that sent it."""
        stage, process = self._stage, current.get()

        async def land() -> None:
            try:
                await stage.pause(self._original.timeout * _LANDS_AFTER[fault])
                await self._deliver(call, delivery)
            finally:
                stage.in_flight.remove(call.key)

        elsewhere = contextvars.copy_context()
        elsewhere.run(current.set, None)
        elsewhere.run(asyncio.create_task, land())
        stage.log(f"{delivery.call} is sent, and the other system is slow")
        if process and fault == "orphan":
            stage.log("the process dies")
            process.kill()
            raise asyncio.CancelledError
        raise ConnectionError("the connection dropped (simulated)")

    async def _deliver(self, call: Call, delivery: Delivery) -> Any:
        stage, first = self._stage, self._stage.landed(delivery.key)
        stage.deliveries.append(delivery)
        entry, refused = self._watch.enter(), False
        try:
            if first and self._is_idempotent and not self._real:
                delivery.result = first.result
            elif self._given or (self._real and not self._would_send_the_mark(delivery)):
                delivery.result = await self._undisturbed(call, delivery.args)
            else:
                delivery.result = invent(self._original, delivery.args, stage)
            delivery.answered = True
            return delivery.result
        except Exception as error:
            refused, delivery.error = isinstance(error, ToolError), describe(error)
            raise
        finally:
            self._judge(delivery, first, refused, self._watch.leave(entry))

    def _would_send_the_mark(self, delivery: Delivery) -> bool:
        """A planted account or address must never reach a real system."""
        return self._stage.setup.real_writes and self._stage.dealer.is_planting and is_marked(delivery.args)

    async def _undisturbed(self, call: Call, args: dict[str, Any]) -> Any:
        """A crash does not call back a request that has been sent, so it spares the write's own code."""
        process, task = current.get(), asyncio.current_task()
        if process is None:
            return await self._own_code(call, args)
        process.writing[task] = None
        token = current.set(None)
        try:
            return await self._own_code(call, args)
        finally:
            current.reset(token)
            process.writing.pop(task, None)

    @property
    def _is_idempotent(self) -> bool:
        return bool(self._original.write and self._original.write.idempotent)

    @property
    def _trusts_timeout(self) -> bool:
        return bool(self._original.write and self._original.write.reconcile) and not self._is_idempotent

    def _judge(self, delivery: Delivery, first: Delivery | None, refused: bool, changed: bool | None) -> None:
        stage, name = self._stage, self._name
        delivery.changed = changed
        delivery.landed = True if delivery.answered or changed else False if refused else changed
        how = {True: "takes effect", False: "does nothing", None: "is cut short"}[delivery.landed]
        if refused and changed:
            stage.breach(
                "false_failure",
                name,
                f"{name} changed the world and then raised ToolError, which promises that it did not happen and "
                "invites a retry. Raise any other exception when the outcome is not certain",
            )
        if first and delivery.landed:
            delivery.absorbed = self._is_idempotent and not changed
            how = "is dropped as a repeat" if delivery.absorbed else "takes effect AGAIN"
            if self._trusts_timeout and stage.dealer.holds("overdue"):
                stage.breach(
                    "repeated_write",
                    name,
                    f"{delivery.call} was made twice: the first call landed after reconcile had been believed. Set "
                    "timeout= to the longest that the other system can take, or have that drop repeats of call.key",
                )
            elif not self._is_idempotent:
                cause = "reconcile did not find" if first.answered else "it was reported as not done, after"
                stage.breach("repeated_write", name, f"{delivery.call} was made twice: {cause} the first call")
            elif changed:
                stage.breach(
                    "not_idempotent",
                    name,
                    f"{name} is declared idempotent=True, but a repeat with the same call.key changed the world "
                    "again. Pass call.key on to the other system, or give it a reconcile= instead",
                )
        stage.log(f"{delivery.call} {how}")

    async def _reconcile(self, call: Call, /, **args: Any) -> Any:
        stage, rules = self._stage, self._original.write
        assert rules is not None and rules.reconcile is not None
        stage.check_alive()
        stage.dealer.possible.append(Fault("blind", self._name))
        if stage.dealer.standing("blind", self._name):
            raise ConnectionError("the other system cannot be reached (simulated)")
        returns_nothing = self._original.result.annotation is type(None)
        if self._real:
            stage.loop.expect_traffic()
            found = await rules.reconcile(call, args)
        else:
            delivery = stage.landed(call.key)
            found = delivery and (True if returns_nothing else delivery.result)
        is_there = found is not None and not (returns_nothing and found is False)
        line = f"reconcile of {self._name} {'finds it' if is_there else 'finds nothing'}"
        if stage.trace[-1:] != [line]:
            stage.log(line)
        return found


class _Threadlike:
    """The gateway cancels a coroutine function that times out, but not a thread. This must pass for the latter."""

    def __init__(self, body: Callable[..., Awaitable[Any]]) -> None:
        self._body = body

    async def __call__(self, call: Call, /, **args: Any) -> Any:
        return await self._body(call, **args)


def invent(tool: Tool[Any, Any], args: dict[str, Any], stage: Stage) -> Any:
    """A result of the tool's type, which echoes the arguments where it has fields of their names."""
    schema = tool.result.adapter.json_schema()
    if not schema or (schema.get("type") == "object" and schema.get("additionalProperties") is True):
        schema = schema if "properties" in schema else {"const": {"id": "simulated", **as_json(args)}}
    # Each write gets ids of its own, or an undo that is keyed by them would be taken for a repeat.
    count = len({delivery.key for delivery in stage.deliveries if delivery.tool == tool.name})
    seen = Seen([f"simulated_{count} {count}"] if count > 1 and tool.write and tool.write.undo else [])
    for attempt in range(30):
        if attempt == 0:
            seen.add(as_json(args))
        drawer = Drawer(stage.random("fake", tool.name, attempt), seen if attempt < 15 else Seen(), tame=attempt == 0)
        try:
            return tool.result.store(tool.result.check(drawer.draw(schema), "", strict=False), "")[1]
        except InvalidValue:
            continue
    problem = f"no result could be made up for {tool.name}: give one in fakes={{{tool.name!r}: function}}"
    stage.breach("setup", tool.name, problem)
    raise UsageError(problem)
