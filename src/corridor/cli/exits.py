"""Exit codes, and the one message that an error becomes. A command just raises; `main` calls `explain`."""

from __future__ import annotations

import os
import re
import traceback

import typer

from corridor.cli import output
from corridor.errors import CorridorError, ModelError, NotFound, StoreError, UsageError
from corridor.kernel.failures import describe

OK = 0
FINDINGS = 1  # the command worked, and the news is bad: a run failed, a check found something
USAGE = 2
NOT_FOUND = 3
STORE = 4
MODEL = 5
CRASH = 70
INTERRUPTED = 130

_CODES = {UsageError: USAGE, NotFound: NOT_FOUND, StoreError: STORE, ModelError: MODEL, CorridorError: FINDINGS}


def explain(error: Exception, as_json: bool) -> int:
    """Print the error, and return the exit code."""
    if os.environ.get("CORRIDOR_DEBUG"):
        for line in "".join(traceback.format_exception(error)).splitlines():
            output.say(line, err=True)
    kind, message, code = _classify(error)
    first, *rest = message.splitlines() or [""]
    output.warn(first)
    for line in rest:
        output.say(f"  {line}", err=True)
    if as_json:
        output.print_json({"error": {"type": kind, "message": message, "exit_code": code}})
    return code


def _classify(error: Exception) -> tuple[str, str, int]:
    for kind, code in _CODES.items():
        if isinstance(error, kind):
            return kind.__name__, str(error), code
    if isinstance(error, typer.TyperException):
        return "UsageError", _misuse(error), USAGE
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return "OSError", f"{where}{error.strerror or error}", USAGE if error.filename else CRASH
    return type(error).__name__, f"unexpected {describe(error)}. Set CORRIDOR_DEBUG=1 to see where", CRASH


def _misuse(error: typer.TyperException) -> str:
    message = error.format_message()
    message += "" if message.endswith((".", "?")) else "."
    if re.match(r"No such option:? '?-[\d.]", message):
        return f"{message} Put -- before a value that starts with a dash, and after every option"
    command = getattr(getattr(error, "ctx", None), "command_path", "corridor")
    return f"{message} See `{command} --help`"
