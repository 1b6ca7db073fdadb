"""The designs, compared on the same scenarios. Each trial has a ledger and a help desk of its own."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from corridor import App, UsageError
from corridor.examples.refunds.assistant import Assistant
from corridor.examples.refunds.billing import Billing
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.tools import Systems
from corridor.models import Model
from corridor.models.local import LocalModel
from corridor.proof.compare import Comparison, compare
from corridor.proof.evals import Scenario, Trial

SCENARIOS = Path(__file__).with_name("scenarios")


def choose_designs(names: Sequence[str]) -> list[str]:
    for name in names:
        if name not in DESIGNS:
            raise UsageError(f"there is no design {name!r}. Choose from: {', '.join(DESIGNS)}")
    return list(dict.fromkeys(names or DESIGNS))


def read_world(systems: Systems) -> dict[str, object]:
    """What the outside systems hold, read from them and not from the journal."""
    refunds = [{"invoice_id": invoice_id, "cents": cents} for invoice_id, cents in systems.ledger.payments()]
    return {"refunds": refunds, "replies": systems.replies.count(), "escalations": systems.escalations.count()}


def scenario_files(given: Sequence[Path] | None) -> list[Path]:
    """`core` and `more` stand for the files that ship with the example."""
    shipped = {"core": SCENARIOS / "core.yaml", "more": SCENARIOS / "more.yaml"}
    return [shipped.get(str(file), file) for file in given or [shipped["core"]]]


async def compare_designs(
    folder: Path,
    model: Model,
    which_model: str,
    billing: Billing,
    scenarios: Sequence[Scenario],
    designs: Sequence[str],
    trials: int,
    progress: Callable[[Trial], None],
) -> Comparison:
    """Finished trials stay in `folder`, apart from those of other models and records."""
    setting = hashlib.sha256(ascii((which_model, billing)).encode()).hexdigest()[:10]

    async def world(scratch: Path) -> App:
        if isinstance(model, LocalModel):
            await model.serve()  # before the run, so that loading it is no part of any trial's time
        return Assistant(scratch, billing, model).app

    with tempfile.TemporaryDirectory() as unused:
        return await compare(
            Assistant(Path(unused), billing, model).app,
            scenarios,
            designs,
            world=world,
            state=read_world,
            trials=trials,
            folder=folder / f"compare-{setting}",
            progress=progress,
        )
