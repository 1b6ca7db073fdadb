"""docs/cli.md says what `--help` says, and no page shows a command line that the program would refuse."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.release.surface import commands

ROOT = Path(__file__).parents[2]
ROWS = [line.split(" | ") for line in (ROOT / "docs/cli.md").read_text().splitlines() if line.startswith("| `")]


COMMANDS = commands()


def options_of(command):
    return [parameter for parameter in command.params if parameter.param_type_name == "option"]


def spellings_of(command):
    return {flag for option in options_of(command) for flag in (*option.opts, *option.secondary_opts)}


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def test_every_command_is_listed_with_its_arguments():
    def synopsis(name, command):
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        return " ".join([name, *(each.metavar if each.required else f"[{each.metavar}]" for each in arguments)])

    listed = [quoted(row[0])[0] for row in ROWS if not row[0].startswith("| `-")]
    assert sorted(listed) == sorted(synopsis(*entry) for entry in COMMANDS.items())


def test_every_option_is_listed_with_exactly_the_commands_that_have_it():
    listed = set()
    for options, which, _ in (row for row in ROWS if row[0].startswith("| `-")):
        names = set(quoted(which))
        assert names <= set(COMMANDS)
        for name in set(COMMANDS) - names if which.startswith("all but") else names:
            listed |= {(name, option.split()[0]) for option in quoted(options)}
    needed = {(name, flag) for name, command in COMMANDS.items() for each in options_of(command) for flag in each.opts}
    possible = {(name, flag) for name, command in COMMANDS.items() for flag in spellings_of(command)}
    assert (needed - listed, listed - possible) == (set(), set())


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_the_command_lines_on_a_page_are_real(page):
    text = page.read_text().replace("\\\n", " ")
    for name, rest in re.findall(r"(?m)(?:^ *|\$ |`)corridor ((?:keys (?=\w))?[a-z]+)([^`\n#|&;]*)", text):
        if name != "keys":
            assert name in COMMANDS
            assert set(re.findall(r"(?<![\w-])--[a-z-]+", rest)) <= spellings_of(COMMANDS[name]) | {"--help"}, name


def test_help_loads_no_extra():
    words = [sys.executable, "-X", "importtime", "-m", "corridor", "--help"]
    ran = subprocess.run(words, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    heavy = {"openai", "anthropic", "google.genai", "xllamacpp", "numpy", "onnxruntime", "mcp", "fastapi", "uvicorn"}
    heavy |= {"jinja2", "psycopg", "temporalio", "stripe", "yaml", "time_machine", "genai_prices", "corridor.examples"}
    assert "typer" in loaded and not loaded & heavy
