"""What `eval` and `compare` share: their options, their progress and the files that they write."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from corridor.cli import output
from corridor.cli.output import Styled
from corridor.errors import UsageError
from corridor.files import replace_file
from corridor.models.base import Model
from corridor.providers.spec import model

if TYPE_CHECKING:
    from corridor.proof.evals.evaluation import Trial
    from corridor.proof.evals.scenario import Scenario

T = TypeVar("T")

FilesArgument = Annotated[list[Path], typer.Argument(metavar="SCENARIOS...", help="Files of YAML, JSON Lines or CSV.")]
OnlyOption = Annotated[
    list[str] | None, typer.Option("--only", metavar="NAMES", help="Just the scenarios with these names or tags.")
]
DesignsOption = Annotated[
    list[str] | None,
    typer.Option("--designs", metavar="NAMES", help="The flows to compare, as in a,b. By default, all."),
]
TrialsOption = Annotated[int, typer.Option("--trials", metavar="N", help="How often to run each scenario.")]
ModelOption = Annotated[str | None, typer.Option("--model", metavar="SPEC", help="Answers in place of every model.")]
BaseUrlOption = Annotated[str | None, typer.Option("--base-url", metavar="URL", help="The server of that model.")]
EscalationOption = Annotated[
    list[str] | None,
    typer.Option("--escalation", metavar="TOOL", help="A tool that hands work to a person. By default, escalate."),
]
ConcurrencyOption = Annotated[int, typer.Option("--concurrency", metavar="N", help="How many trials run at once.")]
DirOption = Annotated[
    Path | None, typer.Option("--dir", metavar="DIR", help="Keep each trial here, and run none that is here already.")
]


def read_scenarios(files: Sequence[Path], only: Sequence[str] | None) -> list[Scenario]:
    from corridor.proof.evals.reading import load_scenarios
    from corridor.proof.evals.scenario import choose

    return choose([scenario for file in files for scenario in load_scenarios(file, output.warn)], only or ())


def names_in(given: Sequence[str] | None) -> list[str]:
    return [name.strip() for names in given or () for name in names.split(",") if name.strip()]


def stand_in(spec: str | None, base_url: str | None) -> Model | None:
    if base_url and not spec:
        raise UsageError("--base-url is the server of --model: give that too")
    return model(spec, base_url=base_url) if spec else None


def finish(work: Awaitable[T], reader: Model | None) -> T:
    """Run `work` to its end, and then close the model that was opened for it."""

    async def closing() -> T:
        try:
            return await work
        finally:
            if reader:
                await reader.aclose()

    with output.prints_aside():
        return asyncio.run(closing())


class Progress:
    """A line on stderr for each finished trial."""

    def __init__(self, total: int, quiet: bool = False) -> None:
        self._total, self._done, self._quiet = total, 0, quiet

    def __call__(self, trial: Trial) -> None:
        self._done += 1
        if self._quiet:
            return
        if trial.breaches:
            word, colour = "BREACH", "red"
        elif trial.passed:
            word, colour = "pass", "green"
        else:
            word, colour = "fail", "yellow"
        count = f"[{self._done:>{len(str(self._total))}}/{self._total}] "
        took = Styled("  from an earlier run" if trial.earlier else f"  {trial.usage.seconds:.1f} s", "dim")
        output.say(count, Styled(f"{word:<7}", colour), f"{trial.flow}: {trial.scenario}", took, err=True)


def note_earlier(trials: Sequence[Trial]) -> None:
    if earlier := [trial for trial in trials if trial.earlier]:
        folder = Path(earlier[0].store or "").parent.parent
        output.warn(
            f"{len(earlier)} of {len(trials)} trials are from an earlier run. To run them again, delete {folder}"
        )


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path]) -> None:
    """Before any trial runs: an hour's results must not be lost to a mistyped path."""
    taken = {path.expanduser().resolve() for path in inputs}
    for path in [path.expanduser().resolve() for path in outputs if path]:
        if path in taken:
            raise UsageError(f"{path} is given twice, and would be overwritten: choose another file")
        taken.add(path)
        above = next(parent for parent in path.parents if parent.exists())
        if (path.exists() and not path.is_file()) or not above.is_dir() or not os.access(above, os.W_OK):
            raise UsageError(f"cannot write the file {path}: choose a file's name in a folder that is writable")


def write(path: Path, text: str) -> None:
    path = path.expanduser().resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, text.encode(errors="backslashreplace"))
