"""What every pattern of several flows shares: its members, its input, and how a member's failure is told."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Never, NoReturn, TypeAlias, TypeVar

from corridor.agent.attaching import split_files
from corridor.agent.long_results import LARGE_RESULT, fitted
from corridor.errors import Denied, GaveUp, InvalidValue, ToolError, UsageError
from corridor.flows.flow import Flow, reach
from corridor.flows.front import Front
from corridor.kernel.failures import tell_model, trail_of
from corridor.kernel.report import writes_done
from corridor.kernel.run import Run, scope_of
from corridor.models.messages import User
from corridor.tools.declare import Tool
from corridor.values.codec import UNTYPED
from corridor.values.packing import Json, as_json, as_text

Out = TypeVar("Out")
AnyFlow: TypeAlias = Flow[Any, Any]


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a member has no answer. `done` and `remaining` are the journal's account of it, where there is one."""

    kind: Literal["timeout", "gave_up", "denied", "invalid", "error"]
    reason: str
    done: tuple[str, ...] = ()
    remaining: tuple[str, ...] = ()


def failure_of(run: Run, error: Exception) -> Failure:
    """`error` came out of a member that `run` called. Whatever it is, the member may have made writes before it."""
    if isinstance(error, GaveUp):
        late, report = error.code in ("timeout", "seconds"), error.report
        return Failure("timeout" if late else "gave_up", error.reason, tuple(report.done), tuple(report.remaining))
    if isinstance(error, Denied | ToolError):
        return Failure("denied" if isinstance(error, Denied) else "error", error.reason, tuple(error.done))
    kind: Literal["invalid", "error"] = "invalid" if isinstance(error, InvalidValue) else "error"
    return Failure(kind, tell_model(error), _writes_before(run, error))


def _writes_before(run: Run, error: Exception) -> tuple[str, ...]:
    """Those in the outermost scope under `run` that `error` has ended."""
    scope = scope_of(run)
    failed = (path for path in trail_of(error) if path.startswith(f"{scope.path}/"))
    member = min(failed, key=lambda path: path.count("/"), default=None)
    return tuple(writes_done(scope.execution.history, member)) if member else ()


class Team(Front[Any, Out]):
    """A flow of flows."""


def flows_in(given: object, where: str) -> list[AnyFlow]:
    if not isinstance(given, list | tuple) or not given:
        raise UsageError(f"{where} must be a list of one flow or more, after the name; got {given!r}")
    return [a_flow(member, f"each of {where}") for member in given]


def a_flow(given: object, where: str) -> AnyFlow:
    if not isinstance(given, Flow):
        raise UsageError(f"{where} must be an Agent, a @flow function or another shape; got {given!r}")
    return given


def labelled(members: Sequence[AnyFlow]) -> dict[str, AnyFlow]:
    """Each member under its name. A name that comes again gets a number: `draft`, `draft-2`."""
    found: dict[str, AnyFlow] = {}
    for member in members:
        label, number = member.name, 1
        while label in found:
            number += 1
            label = f"{member.name}-{number}"
        found[label] = member
    return found


def check_distinct(members: Sequence[AnyFlow], team: str) -> None:
    names = [member.name for member in members]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"{team!r} has two members named {repeated[0]!r}, so an owner could not be told from its name")


def takes_text(flow: AnyFlow) -> bool:
    """As an `Agent` does by default: any other value reaches it as JSON."""
    return bool(flow.input.annotation == str | User)


def entry_among(members: Sequence[AnyFlow]) -> AnyFlow:
    """The member with the strictest input, so that no member gets less than it asks for."""
    return min(members, key=lambda member: 2 if takes_text(member) else int(member.input.annotation is UNTYPED))


def declared_outputs(members: Sequence[AnyFlow]) -> list[Any]:
    """The different types of answer that `members` promise."""
    found: list[Any] = []
    for member in members:
        if member.output.annotation not in (UNTYPED, Any, type(None), NoReturn, Never, *found):
            found.append(member.output.annotation)
    return found


async def call_member(run: Run, member: AnyFlow, value: Any) -> Any:
    if not getattr(member, "takes_input", True):
        value = None
    elif member.input.annotation is UNTYPED:
        value = as_json(value)
    elif member.input.annotation is str and isinstance(value, User) and not value.files:
        value = value.text
    return await run.call(member, value)


def show_to(run: Run, reader: AnyFlow, task: Any, **findings: Any) -> User | None:
    """A task and what was found about it, for a flow that reads text. None for one with an input type of its own."""
    if not takes_text(reader):
        return None
    text, files = (task.text, task.files) if isinstance(task, User) else (task, ())
    data, attached = split_files(findings)
    shown = {name: _within_bounds(run, found) for name, found in as_json(data).items()}
    return User(as_text({"task": text, **shown}), (*files, *attached))


def _within_bounds(run: Run, found: Json) -> Json:
    """Each member's part is shortened by itself, so that a long one does not hide those after it."""
    if isinstance(found, dict):
        found = dict(zip(found, fitted(run, list(found.values())), strict=True))
    elif isinstance(found, list):
        found = fitted(run, found)
    return fitted(run, [found], 5 * LARGE_RESULT)[0]


def writes_of(member: AnyFlow) -> set[str]:
    """The writes that `member` can reach. A server's tools are not known in advance, so the server counts as one."""
    parts = list(reach([member]))
    servers = {source.name for part in parts for source in getattr(part, "sources", ())}
    return servers | {part.name for part in parts if isinstance(part, Tool) and part.write}


def spent_from_above(run: Run, member: AnyFlow, error: Exception) -> bool:
    """Whether it was the team's budget that stopped `member`.

    Nobody else could do better then, and letting the error through lets a larger budget take the member up again.
    """
    if not isinstance(error, GaveUp) or error.code not in run.budget.limits():
        return False
    return not any(isinstance(part, Flow) and error.code in part.budget.limits() for part in reach([member]))


def type_name(annotation: Any) -> str:
    return annotation.__name__ if isinstance(annotation, type) else repr(annotation)
