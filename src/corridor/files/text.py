"""Reads a text file as editors and spreadsheets save it, words what is wrong with it, and replaces one whole."""

from __future__ import annotations

import codecs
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
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF", b"SQLite format")):
        raise UsageError(f"the {what} file {path} is a workbook, an archive or the like. Save it as plain text")
    try:
        text = _decode(data)
    except UnicodeDecodeError as error:
        raise UsageError(f"the {what} file {path} is not text (byte {error.start}). Save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # What Excel writes on Windows. A file that is UTF-8 but for a stray byte keeps its other characters.
        mostly = data.decode("utf-8-sig", "replace")
        return data.decode("cp1252") if mostly.replace("\ufffd", "").isascii() else mostly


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
