"""Reads a text file, words what is wrong with it, and replaces one whole."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from corridor.errors import UsageError

MAX_FILE_BYTES = 64 * 2**20


def read_text(path: Path, what: str) -> str:
    """The text of `path`, with `\\n` for every line ending. `what` names the file in errors."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the {what} file {path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"the {what} file {path} is over {MAX_FILE_BYTES // 2**20} MB. Split it")
    return decode_text(data, f"the {what} file {path}").replace("\r\n", "\n").replace("\r", "\n")


def decode_text(data: bytes, source: str) -> str:
    """UTF-8, with or without a byte order mark. `source` names the bytes in errors."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{source} is not UTF-8 text: see line {line}. Save it as UTF-8, or from a workbook as CSV UTF-8"
        ) from None


def json_record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object with its names in lower case. Of two values for one name, neither is picked."""
    record: dict[str, Any] = {}
    for written, value in pairs:
        name = written.strip().lower()
        if record.setdefault(name, value) is not value and record[name] != value:
            raise ValueError(f"one record gives {name!r} twice")
    return record


def first_problem(error: ValidationError) -> str:
    """The first of pydantic's complaints, as `invoices[3].cents: ...`, and how many follow it."""
    problem = error.errors()[0]
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    message = "is missing" if problem["type"] == "missing" else problem["msg"].removeprefix("Value error, ")
    if problem["type"] != "missing" and not isinstance(problem["input"], dict | list):
        message += f" (found {problem['input']!r:.60})"
    more = f", and {error.error_count() - 1} more" if error.error_count() > 1 else ""
    return f"{where}: {message}{more}" if where else f"{message}{more}"


def replace_file(path: Path, content: bytes) -> None:
    """A reader, or a crash, sees the old file or the new one."""
    if path.is_file() and path.read_bytes() == content:
        return
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
