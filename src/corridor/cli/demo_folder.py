"""The demo's folder. It holds all that another process needs to carry the demo's runs on, days later."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from corridor import StoreError, UsageError
from corridor.files import first_problem, json_record, read_text, replace_file

B = TypeVar("B", bound=BaseModel)  # the example's model of the billing records

# Not `billing.json`: the folder may be the one where the user keeps that.
_SETTINGS, _BILLING = "demo-settings.json", "demo-billing.json"


class Settings(BaseModel):
    """The model, and Stripe's address if it pays. A key is never saved: it comes from the environment."""

    model: str
    base_url: str | None = None
    stripe: str | None = None


def save(folder: Path, settings: Settings, billing: BaseModel) -> None:
    _check_same_payer(folder, settings)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(folder / _BILLING, billing.model_dump_json(indent=1).encode())
        replace_file(folder / _SETTINGS, settings.model_dump_json(indent=1).encode())
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise StoreError(f"cannot write to the folder {folder}: {cause}. Choose another with --dir") from error


def _check_same_payer(folder: Path, settings: Settings) -> None:
    """Otherwise a refund that waits for Stripe could be "paid" into the local ledger, and the customer told so."""
    try:
        before = Settings.model_validate_json((folder / _SETTINGS).read_bytes()).stripe
    except (OSError, ValidationError):
        return
    if before != settings.stripe:
        how = f"through Stripe at {before}" if before else "into its own ledger"
        raise UsageError(f"the demo in {folder} pays {how}. Give the same --stripe options, or another --dir")


def load(kind: type[B], folder: Path) -> tuple[Settings, B]:
    if not (folder / _SETTINGS).is_file():
        raise UsageError(f"there is no demo in {folder}. Give the folder that `corridor demo` used")
    try:
        settings = Settings.model_validate_json(read_text(folder / _SETTINGS, "settings"))
    except ValidationError as error:
        problem = first_problem(error)
        raise UsageError(f"{folder / _SETTINGS} is damaged: {problem}. Run the demo again to rewrite it") from None
    return settings, read_billing(kind, folder / _BILLING)


def read_billing(kind: type[B], path: Path) -> B:
    """Money is decided from this file, so one bad record refuses all of it."""
    text = read_text(path, "billing")
    try:
        return kind.model_validate(json.loads(text, object_pairs_hook=json_record))
    except ValidationError as error:
        problem = first_problem(error)
    except json.JSONDecodeError as error:
        problem = f"it is not JSON at line {error.lineno}, column {error.colno} ({error.msg})"
    except ValueError as error:
        problem = str(error)
    except RecursionError:
        problem = "it is nested too deeply"
    raise UsageError(f"cannot use the billing file {path}: {problem}. docs/refund-assistant.md gives the format")
