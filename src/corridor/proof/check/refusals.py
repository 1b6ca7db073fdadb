"""Faults that a shape or a tool refuses when it is built, as findings."""

from __future__ import annotations

import re
import traceback
from pathlib import Path

from corridor.errors import UsageError
from corridor.proof.check.findings import Code, Finding
from corridor.values.places import is_ours

# Not models or the store: a missing key is no fault of design.
_BUILDERS = {"shapes", "tools", "kernel", "flows", "agent", "values", "runtime"}
_CODES: dict[str, Code] = {
    "no_fallback": "no-fallback",
    "no_exit": "no-exit",
    "missing_call": "missing-call",
    "type_mismatch": "type-mismatch",
}


def refusal(error: BaseException, file: str, line: int) -> Finding | None:
    """None if `error` is not a refusal."""
    frames = traceback.extract_tb(error.__traceback__)
    raised_in = frames[-1].filename if frames else ""
    if not (isinstance(error, UsageError) and is_ours(raised_in) and _BUILDERS & {*Path(raised_in).parts[-3:-1]}):
        return None
    code = _CODES.get(error.code, "refused")
    split = re.fullmatch(r"(.+)(?:: |\. )([^:→]+)", error.reason)
    message, fix = split.groups() if split and code != "no-fallback" else (error.reason, "")
    names = re.findall(r"'([^']+)'", message)
    if "→" in message:
        names = [*names[:1], *message.rpartition(": ")[2].split(" → ")]
    fix = fix or ("add fallback=" if code == "no-fallback" else "change the declaration as the message says")
    return Finding(code, "error", file, line, message, tuple(dict.fromkeys(names)), fix)
