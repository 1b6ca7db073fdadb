"""`corridor advise`."""

import sys
from typing import Annotated, Any

import typer

from corridor.cli import options, output
from corridor.cli.output import Styled
from corridor.errors import UsageError
from corridor.files import decode_text
from corridor.proof.advise import QUESTIONS, Advice, advise_by_asking

_WORDS = {"y": True, "yes": True, "n": False, "no": False}


def register(cli: typer.Typer) -> None:
    cli.command()(advise)


def _option(name: str) -> str:
    return name.replace("_", "-")


def _flag(name: str) -> Any:
    return typer.Option(f"--{_option(name)}/--no-{_option(name)}", help=QUESTIONS[name], show_default=False)


def advise(
    context: typer.Context,
    steps_known: Annotated[bool | None, _flag("steps_known")] = None,
    parallel: Annotated[bool | None, _flag("parallel")] = None,
    same_input: Annotated[bool | None, _flag("same_input")] = None,
    dissent: Annotated[bool | None, _flag("dissent")] = None,
    branches: Annotated[bool | None, _flag("branches")] = None,
    stages: Annotated[bool | None, _flag("stages")] = None,
    open_step: Annotated[bool | None, _flag("open_step")] = None,
    few_tools: Annotated[bool | None, _flag("few_tools")] = None,
    plan: Annotated[bool | None, _flag("plan")] = None,
    plan_checkable: Annotated[bool | None, _flag("plan_checkable")] = None,
    evidence: Annotated[bool | None, _flag("evidence")] = None,
    isolation: Annotated[bool | None, _flag("isolation")] = None,
    one_specialist: Annotated[bool | None, _flag("one_specialist")] = None,
    coordinator: Annotated[bool | None, _flag("coordinator")] = None,
    writes: Annotated[bool | None, _flag("writes")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Recommend the lightest shape that fits your task.

    It asks what the flags leave open. With flags and no terminal, it takes those questions as no, and says so.
    """
    given = {name: context.params[name] for name in QUESTIONS if context.params[name] is not None}
    can_ask = sys.stdin is not None and (sys.stdin.isatty() or not given)
    advice = advise_by_asking(given, _ask if can_ask else None)
    command = output.command_line("new", "my-project", "--shape", advice.shape)
    if as_json:
        output.print_json(output.fields_of(advice) | {"next": command})
    else:
        _print(advice, command)


def _ask(name: str) -> bool:
    while True:
        typer.echo(f"{QUESTIONS[name]} [y/n] ", nl=False, err=True)
        line = decode_text(sys.stdin.buffer.readline(200), "the answer")
        if not (line and sys.stdin.isatty()):
            output.say(line.strip(), err=True)
        if not line:
            raise UsageError(
                f"that question has no answer: type one, or give --{_option(name)} or --no-{_option(name)}"
            )
        if (word := line.strip().lower()) in _WORDS:
            return _WORDS[word]
        if not sys.stdin.isatty():
            raise UsageError(f"{line.strip()!r} is not an answer: give y or n, one on each line")


def _print(advice: Advice, command: str) -> None:
    output.say("Use ", Styled(advice.uses, "bold"), ".")
    assumed = [f"{QUESTIONS[name]} (--{_option(name)})" for name in advice.assumed]
    sections = {"Why": advice.why, "Add": advice.add, "Watch for": [advice.watch_for], "Taken as no": assumed}
    for heading, lines in (sections | {"To start": [command]}).items():
        if lines:
            output.say()
            output.say(Styled(heading, "bold"))
        for line in lines:
            output.say(f"  {line}")
