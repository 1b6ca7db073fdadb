"""`Run`: all that flow code, and every shape, can do."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Literal, ParamSpec, Protocol, Self, TypeVar, overload

from corridor.errors import Denied, UsageError
from corridor.events import REQUEST_OPENED, SCOPE_STARTED
from corridor.kernel import receiving, waits
from corridor.kernel.branches import Branches
from corridor.kernel.budget import Budget, limits_of
from corridor.kernel.choices import Choice
from corridor.kernel.nesting import run_child, run_leaf
from corridor.kernel.patches import is_patched
from corridor.kernel.report import edits_under, writes_edited, writes_not_sent
from corridor.kernel.scope import Scope, fingerprint
from corridor.kernel.votes import Need
from corridor.threads import call_off_loop
from corridor.values.codec import UNTYPED, Codec, codec_for, result_codec
from corridor.values.context import decode_context
from corridor.values.counts import check_count
from corridor.values.durations import Duration, seconds_in
from corridor.values.entered import check_typed
from corridor.values.labels import check_label
from corridor.values.money import Amounts, fields_of
from corridor.values.packing import Json, flat_copy, unpack

P = ParamSpec("P")
T = TypeVar("T")
R_co = TypeVar("R_co", covariant=True)


class Callee(Protocol[P, R_co]):
    """What `run.call` takes: a flow, a tool or a model."""

    def invoke(self, run: Run, /, *args: P.args, **kwargs: P.kwargs) -> Awaitable[R_co]: ...


class Run:
    """A flow's handle on its run. Whatever goes through it is journaled, and is not done again on resuming.

    Code between these calls does run again, so it must depend on nothing but its input and their results.
    """

    __slots__ = ("_scope",)

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @property
    def id(self) -> str:
        return self._scope.execution.row.id

    @property
    def tenant(self) -> str:
        return self._scope.execution.row.tenant

    @property
    def context(self) -> Any:
        """What the caller vouched for. No model sees it, and nothing can change it."""
        execution = self._scope.execution
        return decode_context(execution.history.root.first.data["context"], execution.services.context_type)

    @property
    def deps(self) -> Any:
        """The app's live clients. Use them inside steps and tools."""
        return self._scope.execution.services.deps

    @property
    def budget(self) -> Budget:
        """The tightest limits on steps, tokens and money that hold here. These are totals, not what is left."""
        meter = self._scope.meter
        names = [name for name in ("steps", "tokens", "usd") if meter.limits(name)]
        return Budget(**{name: min(getattr(m.limit, name) for m in meter.chain) for name in names})

    async def call(self, target: Callee[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a flow with its input, a tool with its arguments, or a model with a prompt."""
        if not hasattr(target, "invoke"):
            raise UsageError(
                f"run.call takes a flow, a tool or a model, not {target!r}. Declare it with @flow, @tool.read or "
                "@tool.write; or, for a plain function, use run.step(name, function, *args)"
            )
        return await target.invoke(self, *args, **kwargs)

    @overload
    async def step(self, name: str, function: Callable[..., Awaitable[T]], /, *args: Any, returns: Any = ...) -> T: ...
    @overload
    async def step(self, name: str, function: Callable[..., T], /, *args: Any, returns: Any = ...) -> T: ...
    async def step(self, name: str, function: Callable[..., Any], /, *args: Any, returns: Any = UNTYPED) -> Any:
        """Call a function and record its result. A crash can repeat it, so anything that must not repeat is a write."""
        _check_function(name, function, "run.step(name, function, *args)")
        codec = result_codec(function, returns)
        with self._scope.effect("step", name) as effect:
            if effect.outcome:
                return effect.replay_value(codec)
            try:
                data, value = codec.encode(await call_off_loop(function, *args), f"the result of step {name!r}")
            except Exception as error:
                await effect.fail(error)
            await effect.done({"value": data})
            return value

    async def scope(
        self,
        name: str,
        function: Callable[[Run], Awaitable[T]],
        /,
        *,
        returns: Any = UNTYPED,
        budget: Budget | None = None,
        retries: int = 0,
        backoff: Duration = 0.0,
    ) -> T:
        """Run `function` with a `Run` and a budget of its own, and record its result.

        A retry repeats only the effect that failed. It gets the budget's `seconds` afresh, after a pause of `backoff`
        seconds that doubles each time. A denial or a spent budget is not retried.
        """
        _check_function(name, function, "run.scope(name, function)")
        rules: ScopeRules[T] = ScopeRules.of(result_codec(function, returns), budget, retries, backoff)
        return await rules.run(self, name, function)

    @overload
    async def parallel(
        self,
        branches: Mapping[str, Callable[[Run], Awaitable[T]]],
        /,
        *,
        limit: int | None = ...,
        timeout: Duration | None = ...,
    ) -> dict[str, T]: ...
    @overload
    async def parallel(
        self,
        branches: Iterable[Callable[[Run], Awaitable[T]]],
        /,
        *,
        limit: int | None = ...,
        timeout: Duration | None = ...,
    ) -> list[T]: ...
    async def parallel(self, branches: Any, /, *, limit: int | None = None, timeout: Duration | None = None) -> Any:
        """Run functions at once, each with its own `Run`. A list gives a list and a dict a dict, in the order given.

        A failure does not stop the other branches: it is raised when all have ended. To keep their results too, use
        `branches` and `join`.
        """
        keyed = branches if isinstance(branches, Mapping) else {str(i): branch for i, branch in enumerate(branches)}
        async with self.branches("parallel", limit=limit, timeout=timeout) as group:
            group.spawn(keyed)
            values = [outcome.unwrap() for outcome in await group.join()]
        return dict(zip(keyed, values, strict=True)) if keyed is branches else values

    def branches(
        self, name: str = "branches", *, limit: int | None = None, timeout: Duration | None = None
    ) -> Branches[Any]:
        """A group to `spawn` branches in, and to take them from with `next` or `join`. Use it with `async with`.

        At most `limit` work at once. `timeout` is for the whole group, and leaves out the time when all of it waits.
        """
        return Branches(self._scope, Run, name, limit, None if timeout is None else seconds_in(timeout, "timeout"))

    @overload
    async def ask(self, question: str, /, *, expires: Duration | None = ...) -> Any: ...
    @overload
    async def ask(self, question: str, /, *, returns: type[T], expires: Duration | None = ...) -> T: ...
    async def ask(self, question: str, /, *, returns: Any = UNTYPED, expires: Duration | None = None) -> Any:
        """Wait for a person to answer. Raises `Denied` if they decline, or if the question expires."""
        codec = codec_for(returns)
        subject = {"reason": question, "schema": Amounts.within(returns).mark(codec.adapter.json_schema())}

        def accept(decision: dict[str, Json]) -> Json:
            if decision.get("validated"):  # it was given as an instance
                return codec.store(codec.decode(decision["value"], "the answer"), "the answer")[0]
            return codec.encode(unpack(decision["value"]), "the answer")[0]

        return codec.decode(await self._request("question", subject, accept, lambda _: True, expires), "the answer")

    async def review(
        self,
        reason: str,
        subject: T,
        /,
        *,
        returns: Any = None,
        expires: Duration | None = None,
        needs: Sequence[Need] = (),
    ) -> T:
        """Wait for a person to approve `subject`, and return it with their edits. Raises `Denied` otherwise.

        The request's `args` are the subject's fields, or else `{"value": subject}`. `needs` are those of a
        decision, as in `ask("why", approvers=2).needs`.
        """
        codec = codec_for(returns or type(subject))
        data, _ = codec.encode(subject, "the subject of the review")
        has_fields = isinstance(unpack(data), dict) and not any(key.startswith("$") for key in data)
        args = data if has_fields else {"value": data}

        def accept(decision: dict[str, Json]) -> Json:
            edited = unpack(args) | unpack(decision.get("args") or {})
            edited = edited if has_fields else edited["value"]
            if decision.get("args"):
                check_typed(edited, codec, "the edit", unpack(data))
            return codec.edit(data, edited, "the edit")

        def same(asked: Json) -> bool:
            return codec.same(asked if has_fields else asked.get("value"), data)

        shown: dict[str, Json] = {"reason": reason, "args": args}
        fields = fields_of(codec.annotation) if has_fields else {"value": codec.annotation}
        if units := Amounts.of(fields, "the subject of a review").units(args):
            shown["money"] = {path: list(unit) for path, unit in units.items()}
        approved = await self._request("approval", shown, accept, same, expires, needs)
        return codec.decode(approved, "the subject of the review")  # type: ignore[no-any-return]

    async def _request(
        self,
        kind: str,
        subject: dict[str, Json],
        accept: Callable[[dict[str, Json]], Json],
        same: Callable[[Json], bool],
        expires: Duration | None,
        needs: Sequence[Need] = (),
    ) -> Json:
        if not isinstance(subject["reason"], str):
            raise UsageError(f"what a person is asked must be a string; got {type(subject['reason']).__name__}")
        seconds = None if expires is None else seconds_in(expires, "expires")
        with self._scope.effect("ask", kind, fingerprint([subject["reason"], subject.get("args")])) as effect:
            if effect.record is None:
                effect.note("started", {})
            for opened in effect.marks(REQUEST_OPENED)[:1]:
                if opened.data["reason"] != subject["reason"] or not same(opened.data.get("args")):
                    self._scope.changed(effect.path, f"the {kind} is not the one that a person was asked")
            if effect.outcome is None:
                subject = subject | waits.policy_of(effect, needs)
                try:
                    answer = await waits.ask_person(effect, kind, subject, accept, expires=seconds)
                except Denied as denial:
                    await effect.fail(denial)
                await effect.done({"value": answer})
            return effect.replay()["value"]

    async def sleep(self, duration: Duration, /) -> None:
        """Wait, holding no memory. A worker, or `app.resume`, carries the run on when the time has come."""
        seconds = seconds_in(duration, "a sleep")
        with self._scope.effect("sleep", "sleep") as effect:
            if effect.outcome is None:
                await waits.sleep(effect, seconds)

    @overload
    async def receive(self, name: str, key: str | int, *, timeout: Duration | None = ...) -> Any: ...
    @overload
    async def receive(self, name: str, key: str | int, *, returns: type[T], timeout: Duration | None = ...) -> T: ...
    async def receive(
        self, name: str, key: str | int, *, returns: Any = UNTYPED, timeout: Duration | None = None
    ) -> Any:
        """Wait, holding no memory, for the next event that `app.send` has for this name and key.

        One whose value is not a `returns` is set aside. Raises `TimeoutError` if none has come after `timeout`.
        """
        address, codec = receiving.address_of(self.tenant, name, key), codec_for(returns)
        seconds = None if timeout is None else seconds_in(timeout, "timeout")
        with self._scope.effect("receive", name) as effect:
            if effect.outcome is None:
                await receiving.receive(effect, address, codec, seconds)
            return effect.replay_value(codec)

    async def patched(self, name: str, /) -> bool:
        """False in a run that had passed this point before this call was added to the code. Otherwise True."""
        with self._scope.effect("patch", f"patch:{check_label(name, 'name of a patch')}") as effect:
            if effect.outcome is None:
                effect.finish("done", {"value": is_patched(effect)})
            return bool(effect.replay()["value"])

    async def now(self) -> datetime:
        """The time, in UTC. A replay gets the time that the first execution got."""
        with self._scope.effect("now", "now") as effect:
            if effect.outcome is None:
                await effect.done({"value": effect.execution.clock()})
            return datetime.fromtimestamp(effect.replay()["value"], UTC)

    def note(self, name: str, /, **data: Any) -> None:
        """Put a decision of your code on the audit trail, as a `note.done` event. The values are plain JSON."""
        packed = flat_copy(data) or codec_for(UNTYPED).encode(data, f"the note {name!r}")[0]
        self._scope.note(name, packed)


@dataclass(frozen=True, slots=True)
class ScopeRules(Generic[T]):
    """The options of `run.scope`, checked once, for a shape that opens many scopes alike."""

    codec: Codec[T]
    limits: dict[str, float]
    retries: int
    backoff: float

    @classmethod
    def of(cls, codec: Codec[T], budget: Budget | None = None, retries: int = 0, backoff: Duration = 0.0) -> Self:
        check_count(retries, 0, "retries=")
        return cls(codec, limits_of(budget), retries, seconds_in(backoff, "backoff="))

    async def run(self, run: Run, name: str, function: Callable[[Run], Awaitable[T]], leaf: bool = False) -> T:
        """A `leaf` has no limits or retries, and does not use its `Run`."""
        with scope_of(run).effect("scope", name) as effect:
            if effect.outcome:
                return effect.replay_value(self.codec)
            if effect.record is None:
                effect.note(SCOPE_STARTED, {})
                if leaf:  # a recorded one may have effects of older code under it, which only a scope would notice
                    return await run_leaf(effect, function(run), self.codec)
            return await run_child(
                effect, lambda scope: function(Run(scope)), self.codec, self.limits, self.retries, self.backoff
            )


def scope_of(run: Run) -> Scope:
    """The way in for flows, tools and models, which implement `Callee`."""
    return run._scope  # noqa: SLF001 - a method would be offered to flow code


def edited_arguments(run: Run) -> dict[str, Any]:
    """The values that approvers gave to arguments of the writes in this scope, as plain data."""
    scope = scope_of(run)
    return {name: new for _, name, _, new in edits_under(scope.execution.history, [scope.path])}


def is_for_a_model(run: Run) -> bool:
    """Whether a model's call led here."""
    return any(choice.by == "model" for choice in scope_of(run).fiber.choices)


class Choosing:
    """A block in which a model, or a graph's edges, and not the code, chose what is called.

    A write in it that the run has made before is a repeat. Afterwards, `not_sent` lists those that were.
    """

    __slots__ = ("_choice", "_outer", "_scope")

    def __init__(self, run: Run, by: Literal["model", "graph"], within: Run | None = None) -> None:
        self._scope = scope_of(run)
        self._choice = Choice(by, self._scope.path, scope_of(within).path if within else "")
        self._outer = self._scope.fiber.choices

    def __enter__(self) -> Choosing:
        self._scope.fiber.choices = (*self._outer, self._choice)
        return self

    def __exit__(self, *error: object) -> None:
        self._scope.fiber.choices = self._outer

    def not_sent(self) -> list[str]:
        return writes_not_sent(self._scope.execution.history, self._choice.paths)

    def edited(self) -> list[str]:
        """What approvers changed in its writes. Whoever chose the arguments still believes in the old ones."""
        return writes_edited(self._scope.execution.history, self._choice.paths)


def _check_function(name: object, function: object, form: str) -> None:
    if isinstance(name, str) and callable(function) and not hasattr(function, "invoke"):
        return
    getattr(function, "close", lambda: None)()  # a coroutine that will never be awaited
    raise UsageError(
        f"expected {form}, with the function itself and not the result of calling it; got {name!r} and {function!r}. "
        "For a tool or a flow, use run.call"
    )
