"""What is public, read from the code. Run it to record additions in `api.txt` and `docs/api.md`; it refuses a break.

python -m tests.release.surface

For a break that users gain from, edit its line in `api.txt`, and give the upgrade step in `CHANGELOG.md`.
"""

import ast
import dataclasses
import functools
import importlib
import inspect
import re
import sys
from pathlib import Path

import ag_ui.core
import typer
from pydantic import BaseModel

from corridor import App, CorridorError, Flow
from corridor.cli import _build
from corridor.kernel.branches import Branches
from corridor.server import Server

SNAPSHOT = Path(__file__).with_name("api.txt")
REFERENCE = Path(__file__).parents[2] / "docs/api.md"

# Each public module, and the page that explains it.
MODULES = {
    "corridor": "tutorial",
    "corridor.testing": "agents",
    "corridor.models": "models",
    "corridor.models.local": "local-model",
    "corridor.tools.mcp": "mcp",
    "corridor.tools.verify": "control-loop",
    "corridor.shapes.graph": "graph",
    "corridor.shapes.machine": "state-machine",
    "corridor.shapes.mermaid": "graph",
    "corridor.shapes.planner": "planner",
    "corridor.shapes.control_loop": "control-loop",
    "corridor.shapes.sequential": "sequential",
    "corridor.shapes.concurrent": "concurrent",
    "corridor.shapes.handoff": "handoff",
    "corridor.shapes.supervisor": "supervisor",
    "corridor.shapes.council": "council",
    "corridor.shapes.swarm": "swarm",
    "corridor.shapes.conversation": "conversations",
    "corridor.memory": "memory",
    "corridor.proof.check": "check",
    "corridor.proof.simulate": "simulate",
    "corridor.proof.backtest": "backtest",
    "corridor.proof.evals": "evals",
    "corridor.proof.compare": "evals",
    "corridor.proof.advise": "choosing-a-shape",
    "corridor.proof.new": "choosing-a-shape",
    "corridor.records": "records",
    "corridor.server": "server",
    "corridor.adapters.langchain": "keep-your-agent",
    "corridor.adapters.pydantic_ai": "keep-your-agent",
    "corridor.adapters.openai_agents": "keep-your-agent",
}
# Corridor's own packages share these, which is why they have no underscore.
INTERNAL = set(
    """Flow.describe Flow.encode_input Flow.invoke Flow.main Agent.converse Graph.traversal Graph.input_for
    App.made_at
    Flow.made_at
    StateMachine.traversal StateMachine.input_for Budget.limits Event.from_row Temporal.queue_of Model.invoke Check.fit
    Tool.takes_call Tool.parameters Tool.result Tool.docstring Tool.write Tool.invoke Node.work Principal.has
    Principal.vouches Worker.description Flow.input Flow.output Price.of Trial.transitions After BestOf Weighted
    Graph.first_state Handoff.front Handoff.work_in Supervisor.front Supervisor.work_in Swarm.front Swarm.work_in
    McpServer.discover McpServer.name_of McpServer.prefix Cap Shadow Money.for_a_model Need.admits Need.missing
    Tool.names Tool.shown Tool.approved Tool.rate Tool.read
    Tool.key_form McpServer.key_forms Access.key Access.repeatable Access.turns KeyForm TakesTurns UpTo""".split()  # noqa: SIM905
)
# Corridor makes these. Their constructors are not public.
MADE = set(
    """Call Run Tool Event Request Result Outcome Decision Usage Timeline Evidence Fact Lesson TrustLevel Advice
    CheckReport Comparison Evaluation Trial Aftermath Simulation SimulationFailed Removal Merged Answers Hearing Ruling
    Backtest Progress Restoration""".split()  # noqa: SIM905
)


@dataclasses.dataclass
class Entry:
    name: str
    parameters: str | None  # None for what is not called
    summary: str = ""
    is_async: bool = False
    members: list["Entry"] = dataclasses.field(default_factory=list)

    @property
    def call(self):
        return self.name if self.parameters is None else f"{self.name}({self.parameters})"

    def line(self, home):
        return f"{'async ' * self.is_async}{home}{self.call}"


class _Shown(str):
    __repr__ = str.__str__


def parameters_of(function, bound=False):
    """Without annotations, and with `...` for a default that is no literal."""
    # A default of "untyped" is the very object by which `inspect` says that there is none.
    optional = getattr(function.__init__ if inspect.isclass(function) else function, "__kwdefaults__", None) or {}
    kept = []
    for parameter in list(inspect.signature(function).parameters.values())[bound:]:
        default = parameter.default
        literal = default is None or default == () or type(default) in (str, int, float, bool)
        if not literal and (default is not parameter.empty or parameter.name in optional):
            default = _Shown("...")
        kept.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(kept))[1:-1]


def summary_of(thing):
    text = " ".join(inspect.cleandoc(thing.__doc__ or "").partition("\n\n")[0].split())
    return "" if re.match(r"\w+\(.*\)$", text) else text  # a dataclass makes up a docstring


def members_of(cls):
    """Those of its own and of its internal bases. A public base lists the rest."""
    own = [base for base in cls.__mro__ if base.__module__.startswith("corridor")]
    shared = [base for base in own[1:] if base in exported().values()]
    found = {}
    for base in (base for base in own if not any(issubclass(public, base) for public in shared)):
        names = [*inspect.get_annotations(base), *vars(base)]
        if (base is Flow or issubclass(base, CorridorError)) and "__init__" in vars(base):
            names += re.findall(r"self\.(\w+) =", inspect.getsource(base.__init__))
        for name in names:
            hidden = name.startswith("_") or any(f"{each.__name__}.{name}" in INTERNAL for each in own)
            inherited = any(hasattr(public, name) for public in shared)
            if not (hidden or inherited or (issubclass(cls, BaseModel) and name == "model_config")):
                found.setdefault(name, vars(base).get(name))
    return found


def _function_entry(name, function, bound=False):
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    return Entry(name, parameters_of(function, bound), summary_of(function), is_async)


def entry_of(name, thing, made=False):
    if inspect.isfunction(thing):
        return _function_entry(name, thing)
    cls = thing if inspect.isclass(thing) else type(thing)
    if not cls.__module__.startswith("corridor"):
        return Entry(name, None)
    made = made or name in MADE or cls is not thing
    try:
        entry = Entry(name, None if made else parameters_of(cls), summary_of(cls))
    except ValueError:  # the constructor is a built-in's
        entry = Entry(name, None, summary_of(cls))
    for member, value in members_of(cls).items():
        function = getattr(value, "__func__", value)
        if inspect.isfunction(function):
            entry.members.append(_function_entry(member, function, not isinstance(value, staticmethod)))
        else:
            entry.members.append(Entry(member, None))
    return entry


@functools.cache
def exported():
    modules = [importlib.import_module(name) for name in MODULES]
    return {(module.__name__, name): getattr(module, name) for module in modules for name in module.__all__}


def returned():
    """The records that public calls and fields give out, and that no module exports."""
    queue, found = list(exported().values()), {"Branches": Branches}
    for thing in queue:
        for holder, annotation in _annotations_of(thing):
            for word in re.findall(r"\w+", str(annotation)):
                other = vars(sys.modules[holder.__module__]).get(word)
                is_record = inspect.isclass(other) and (dataclasses.is_dataclass(other) or issubclass(other, tuple))
                ours = is_record and other.__module__.startswith("corridor") and word not in INTERNAL
                if ours and not any(other is seen for seen in queue):
                    found[f"{getattr(thing, '__name__', '')}.{word}" if word in found else word] = other
                    queue.append(other)
    return dict(sorted(found.items()))


def _annotations_of(thing):
    if inspect.isfunction(thing):
        yield thing, thing.__annotations__.get("return")
    elif inspect.isclass(thing):
        for name, value in members_of(thing).items():
            yield from _annotations_of(getattr(value, "fget", None) or getattr(value, "__func__", value))
            yield from ((base, inspect.get_annotations(base).get(name)) for base in thing.__mro__)


def commands_in(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_in(command, f"{name} ")
        else:
            yield prefix + name, command


def commands():
    return dict(commands_in(typer.main.get_command(_build("--help"))))


def _command_lines():
    for name, command in commands().items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each.param_type_name == "option"]
        positions = [each.name + "=None" * (not each.required) for each in arguments]
        required = [each.name for each in options if each.required]
        yield f"command {name}({', '.join([*positions, *['*'] * bool(required), *required])})"
        yield from (f"command {name} {flag}" for each in options for flag in (*each.opts, *each.secondary_opts))


def _route_lines():
    described = Server(App([], store="sqlite://"))._routes.openapi()
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            yield (route := f"route {method.upper()} {path}")
            yield from (f"{route} ?{each['name']}" for each in operation.get("parameters", []) if each["in"] == "query")
    for name, schema in described["components"]["schemas"].items():
        if not hasattr(ag_ui.core, name):  # that protocol keeps its own
            yield from (f"body {name}.{field}" for field in schema.get("properties", {}))


def lines():
    found = [*_command_lines(), *_route_lines()]
    entries = [(module, entry_of(name, thing)) for (module, name), thing in exported().items()]
    entries += [("returned", entry_of(name, thing, made=True)) for name, thing in returned().items()]
    homes = {}
    for module, entry in entries:
        thing = exported().get((module, entry.name))
        if thing is not None and homes.setdefault((entry.name, id(thing)), module) != module:
            found.append(f"{module}.{entry.name}")
        else:
            found += [entry.line(f"{module}."), *(each.line(f"{module}.{entry.name}.") for each in entry.members)]
    return sorted(found, key=lambda line: line.removeprefix("async "))


def breaks(released, current):
    """What a program written against `released` could trip on."""
    now = {name: rest for name, _, rest in (line.partition("(") for line in current)}
    for name, _, rest in (line.partition("(") for line in released):
        if name not in now or (rest and not now[name]):
            yield f"{name} is gone"
        elif rest:
            yield from (f"{name}: {problem}" for problem in _differences(_read(rest), _read(now[name])))


def _read(rest):
    """The names that can be given by position, those that can be given by keyword, and each one's default."""
    given = ast.parse(f"def f({rest}: ...").body[0].args
    ordered = [each.arg for each in (*given.posonlyargs, *given.args)]
    keywords = [each.arg for each in (*given.args, *given.kwonlyargs)]
    pairs = [*zip(ordered[::-1], given.defaults[::-1], strict=False)]
    pairs += zip((each.arg for each in given.kwonlyargs), given.kw_defaults, strict=True)
    defaults = dict.fromkeys([*ordered, *keywords]) | {name: value and ast.unparse(value) for name, value in pairs}
    defaults |= {stars: "any" for stars, each in (("*", given.vararg), ("**", given.kwarg)) if each}
    return ordered, keywords, defaults


def _differences(old, new):
    (ordered, keywords, defaults), (new_ordered, new_keywords, new_defaults) = old, new
    if new_ordered[: len(ordered)] != ordered:
        yield f"its arguments no longer begin with {', '.join(ordered)}"
    yield from (f"{name} is no longer a keyword" for name in keywords if name not in new_keywords)
    for name, default in defaults.items():
        if default is not None and new_defaults.get(name) != default:
            yield f"the default of {name} is no longer {default}"
    yield from (
        f"{name} is new and required" for name in new_defaults if name not in defaults and not new_defaults[name]
    )


def main():
    from tests.release.reference import reference

    current = lines()
    if SNAPSHOT.exists() and (found := list(breaks(SNAPSHOT.read_text().splitlines(), current))):
        sys.exit("\n".join(["These would break programs written against a release:", *found]))
    SNAPSHOT.write_text("\n".join(current) + "\n")
    REFERENCE.write_text(reference(), encoding="utf-8")


if __name__ == "__main__":
    main()
