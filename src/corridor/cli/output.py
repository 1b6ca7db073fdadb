"""Printing. All text is taken to be a stranger's: it cannot move the cursor, forge a line or act as markup."""

from __future__ import annotations

import contextlib
import dataclasses
import io
import json
import logging
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TextIO, cast

import typer

from corridor.values.packing import as_json

_JOINERS = "\u200c\u200d\u00a0\u3000"  # not printable to Python, but part of ordinary writing


class Styled(NamedTuple):
    """Text in a colour, such as "green", or else "bold" or "dim". Colour reaches a terminal only."""

    text: str
    style: str = ""


def tame(text: str, width: int | None = None) -> str:
    """`text` as one line that a terminal will only display, cut to `width`."""
    line = text if width is None else text[: width + 1]
    if not line.isprintable():
        line = "".join(char if char.isprintable() or char in _JOINERS else ascii(char)[1:-1] for char in line)
    return line if width is None or len(line) <= width else f"{line[: max(width - 3, 0)]}..."


def say(*pieces: str | Styled, err: bool = False) -> None:
    """Print one line."""
    stream = sys.stderr if err else _stdout()
    colour = stream is not None and stream.isatty() and not os.environ.get("NO_COLOR")
    _write(stream, "".join(_render(piece, colour) for piece in pieces) + "\n")


def say_text(text: str, indent: str = "") -> None:
    """Print text that has lines of its own."""
    for line in text.replace("\r\n", "\n").split("\n"):
        say(indent + line.expandtabs(4))


def warn(message: str) -> None:
    say(f"corridor: {message}", err=True)


def show_logged_warnings() -> None:
    """For the commands that work runs for a long time."""
    logging.basicConfig(handlers=[_Warnings(logging.WARNING)], format="%(message)s")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(self.format(record))


def fields_of(record: Any) -> dict[str, Any]:
    """A dataclass's fields, as they are."""
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def print_json(value: Any) -> None:
    """One line of strict, ASCII JSON. Dataclasses become objects."""
    _write(_stdout(), json.dumps(_jsonable(value), allow_nan=False) + "\n")


def table(headings: Sequence[str], rows: Sequence[Sequence[str | Styled]]) -> None:
    """Columns that are never wrapped or cut, so that an id can be copied."""
    lines = [[Styled(heading.upper(), "dim") for heading in headings]]
    lines += [[cell if isinstance(cell, Styled) else Styled(cell) for cell in row] for row in rows]
    widths = [max(len(tame(line[column].text)) for line in lines) for column in range(len(headings))]
    for line in lines:
        while len(line) > 1 and not line[-1].text:
            line.pop()
        padded = [
            Styled(tame(text).ljust(width + 2), style) for (text, style), width in zip(line, widths, strict=False)
        ]
        say(*padded[:-1], line[-1])


def command_line(*words: str) -> str:
    """A command to paste into a shell, which starts this same installation."""
    started_as, on_path = sys.argv[0], shutil.which("corridor")
    if os.path.basename(started_as) != "corridor":
        program = [sys.executable, "-m", "corridor"]
    else:
        program = ["corridor" if on_path and os.path.realpath(on_path) == os.path.realpath(started_as) else started_as]
    return shlex.join([*program, *words])


@contextlib.contextmanager
def prints_aside() -> Iterator[None]:
    """While the user's code runs, what it prints goes to stderr, so that stdout holds the result alone."""
    with contextlib.redirect_stdout(cast(TextIO, _Aside(_stdout()))):
        yield


class _Aside:
    """Stands in for stdout. A closed pipe is hidden from the user's code, or a `print` could fail a payment."""

    def __init__(self, stdout: TextIO) -> None:
        self.stdout = stdout

    def write(self, text: str) -> int:
        _write(sys.stderr, text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


def _stdout() -> TextIO:
    return sys.stdout.stdout if isinstance(sys.stdout, _Aside) else sys.stdout


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def finish() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            _write(stream, "")


def _render(piece: str | Styled, colour: bool) -> str:
    text, style = piece if isinstance(piece, Styled) else (piece, "")
    if not (colour and style):
        return tame(text)
    if style in ("bold", "dim"):
        return typer.style(tame(text), bold=style == "bold" or None, dim=style == "dim" or None)
    return typer.style(tame(text), fg=style)


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # What is still buffered goes nowhere, or the interpreter would fail again as it exits.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, stream.fileno())
        os.close(nowhere)
        # A reader that has left, as `head` does, must not stop a run halfway.
        if not isinstance(error, BrokenPipeError):
            raise


def _jsonable(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _jsonable(fields_of(value))
    if isinstance(value, dict):
        return {str(as_json(key)): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return as_json(value)
