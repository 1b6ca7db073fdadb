"""The demo's folder. It holds all that another process needs to carry the demo's runs on, days later."""

from __future__ import annotations

import os
from pathlib import Path

from pydantic import BaseModel, ValidationError

from corridor import StoreError, UsageError
from corridor.examples.refunds.billing import Billing, load_billing
from corridor.examples.refunds.files import first_problem, read_text

# Not `billing.json`: the folder may be the one where the user keeps that.
_SETTINGS, _BILLING = "demo-settings.json", "demo-billing.json"


class Settings(BaseModel):
    """Which model reads the tickets. A key is never saved: it comes from the environment."""

    model: str
    base_url: str | None = None


def save(folder: Path, settings: Settings, billing: Billing) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _replace(folder / _BILLING, billing.model_dump_json(indent=1).encode())
        _replace(folder / _SETTINGS, settings.model_dump_json(indent=1).encode())
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise StoreError(f"cannot write to the folder {folder}: {cause}. Choose another with --dir") from error


def load(folder: Path) -> tuple[Settings, Billing]:
    if not (folder / _SETTINGS).is_file():
        raise UsageError(f"there is no demo in {folder}. Give the folder that `corridor demo` used")
    try:
        settings = Settings.model_validate_json(read_text(folder / _SETTINGS, "settings"))
    except ValidationError as error:
        problem = first_problem(error)
        raise UsageError(f"{folder / _SETTINGS} is damaged: {problem}. Run the demo again to rewrite it") from None
    return settings, load_billing(folder / _BILLING)


def _replace(path: Path, content: bytes) -> None:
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
