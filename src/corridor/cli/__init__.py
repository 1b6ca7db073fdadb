"""The `corridor` command. Each module here that has `register(cli)` adds its commands."""

from __future__ import annotations

import importlib
import itertools
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from corridor.cli import exits, output


def main(argv: Sequence[str] | None = None) -> NoReturn:
    arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    as_json = "--json" in itertools.takewhile(lambda word: word != "--", arguments)
    output.prepare()
    try:
        command = typer.main.get_command(_build(arguments[0]))
        code = command.main(arguments, prog_name="corridor", standalone_mode=False)
    except (KeyboardInterrupt, typer.Abort):
        code = exits.INTERRUPTED
    except Exception as error:
        code = exits.explain(error, as_json)
    output.finish()
    sys.exit(code if isinstance(code, int) else exits.OK)


def _build(wanted: str) -> typer.Typer:
    # No markup: help and usage errors quote what the user typed.
    cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    cli.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})(_root)
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    # A command that has a file of its own name starts without loading the others.
    for name in sorted(names, key=lambda name: name != wanted):
        module = importlib.import_module(f"{__name__}.{name}")
        if hasattr(module, "register"):
            module.register(cli)
        if name == wanted and (cli.registered_commands or cli.registered_groups):
            break
    cli.registered_commands.sort(key=lambda info: info.name or getattr(info.callback, "__name__", ""))
    return cli


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        output.say(f"corridor {version('corridor')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Run, inspect and check LLM agents that touch money and customer data. To see one work: corridor demo"""
