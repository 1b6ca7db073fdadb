"""The demo's folder. It holds all that another process needs to carry the demo's runs on, days later."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, ValidationError

from corridor import StoreError, UsageError
from corridor.examples.refunds.billing import Billing, load_billing
from corridor.files import first_problem, read_text, replace_file

# Not `billing.json`: the folder may be the one where the user keeps that.
_SETTINGS, _BILLING = "demo-settings.json", "demo-billing.json"


class Settings(BaseModel):
    """The model, and Stripe's address if it pays. A key is never saved: it comes from the environment."""

    model: str
    base_url: str | None = None
    stripe: str | None = None


def save(folder: Path, settings: Settings, billing: Billing) -> None:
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


def load(folder: Path) -> tuple[Settings, Billing]:
    if not (folder / _SETTINGS).is_file():
        raise UsageError(f"there is no demo in {folder}. Give the folder that `corridor demo` used")
    try:
        settings = Settings.model_validate_json(read_text(folder / _SETTINGS, "settings"))
    except ValidationError as error:
        problem = first_problem(error)
        raise UsageError(f"{folder / _SETTINGS} is damaged: {problem}. Run the demo again to rewrite it") from None
    return settings, load_billing(folder / _BILLING)
