"""`corridor verify`."""

from __future__ import annotations

import asyncio
import dataclasses
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from corridor.app import App
from corridor.cli import exits, options, output, wording
from corridor.cli.output import Styled
from corridor.cli.target import Target, open_target
from corridor.errors import NotFound, StoreError, UsageError
from corridor.files import decode_text, replace_file

KEY_VARIABLE = "CORRIDOR_VERIFY_KEY"
_Heads = dict[tuple[str, str], str]  # by tenant and run


@dataclass(frozen=True, slots=True)
class _Checked:
    tenant: str
    id: str
    ok: bool
    problem: str | None
    events: int
    head: str


def register(cli: typer.Typer) -> None:
    cli.command()(verify)


def verify(
    id: Annotated[str | None, typer.Argument(metavar="RUN", help="By default, every run.")] = None,
    head: Annotated[
        str | None, typer.Option("--head", metavar="HEAD", help="A head that this run must extend.")
    ] = None,
    heads: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check against heads that were saved earlier.")
    ] = None,
    save_heads: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the heads, if all is intact.")] = None,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="Check an export, with no store.")] = None,
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Check that journals have not been altered and, unless a run is named, the database and the key index too.

    Whoever can write to the store could rebuild a chain or remove a run, so save the heads and keep them elsewhere.
    With CORRIDOR_VERIFY_KEY set, heads cannot be forged without that key.
    """
    if head is not None and id is None:
        raise UsageError("--head is one run's: give that run's id too, or use --heads FILE")
    verify_key()
    if file is None and id is not None and head is None and _is_export(id):
        file, id = Path(id), None
    if file and (id or tenant):
        raise UsageError("--file checks the whole of an export: leave out the run and --tenant")
    saved: _Heads = {}  # of runs that are not checked now, the heads stay in the file
    if save_heads and save_heads.is_file() and save_heads.stat().st_size:
        saved = _read_heads(save_heads)  # only a file of heads is ever replaced
    known = _read_heads(heads) if heads else {}
    problems: list[str] = []  # of the store, beyond its chains
    if file:
        checked = _check_file(file, known)
    else:
        # A tenant that has heads and nothing left in the store is a finding, and no slip.
        target = open_target(app, store, demo, tenants=[whose for whose, _ in known])
        checked, problems = asyncio.run(_check(target, id, tenant, head, known))
    broken = [run for run in checked if not run.ok]
    ok = not broken and not problems
    if save_heads and ok:
        _write_heads(save_heads, saved | {(run.tenant, run.id): run.head for run in checked})
    if as_json:
        output.print_json({"ok": ok, "runs": checked, "problems": problems})
    else:
        _print(checked, broken, one=id is not None)
        for problem in problems:
            output.say(Styled("Damaged", "red"), f": {problem}")
    if save_heads:
        output.warn(f"the heads are in {save_heads}: keep it off this machine" if ok else "the heads were not saved")
    raise typer.Exit(exits.OK if ok else exits.FINDINGS)


async def _check(
    target: Target, id: str | None, tenant: str | None, head: str | None, known: _Heads
) -> tuple[list[_Checked], list[str]]:
    from corridor.records import verify_store

    async with target.app as app:
        problems = await verify_store(app, tenant=tenant) if id is None else []
        try:
            return await _check_runs(target, id, tenant, head, known), problems
        except StoreError as error:
            if not problems:
                raise
            return [], [*problems, f"the journals could not all be read: {error.reason}"]


async def _check_runs(
    target: Target, id: str | None, tenant: str | None, head: str | None, known: _Heads
) -> list[_Checked]:
    from corridor.records.retention import every_run

    app = target.app
    wanted = [run for run in known if tenant in (None, run[0]) and id in (None, run[1])]
    if id is None:
        wanted += [(run.tenant, run.id) async for run in every_run(app, tenant)]
        if tenant is not None and not wanted:  # nothing checked must not pass for an intact trail
            raise NotFound(f"tenant {tenant!r} has no runs to verify: check its name, and the store")
    elif not wanted:
        if known:
            raise UsageError(f"the file of heads has none for run {id!r}: leave out --heads, or use a later file")
        wanted = [((await target.find_run(id, tenant)).tenant, id)]
    return [await _check_one(app, *run, head or known.get(run)) for run in dict.fromkeys(wanted)]


def _check_file(path: Path, known: _Heads) -> list[_Checked]:
    from corridor.records import verify_export

    found = verify_export(path, key=verify_key(), heads=known)
    return [_Checked(tenant, id or str(path), **dataclasses.asdict(run)) for (tenant, id), run in found.items()]


def _is_export(name: str) -> bool:
    """Whether what stands in the place of a run's id is a file."""
    return ("." in name or os.sep in name) and os.path.isfile(name)


def verify_key() -> bytes | None:
    key = os.environ.get(KEY_VARIABLE)
    if key == "":
        raise UsageError(f"{KEY_VARIABLE} is empty: set it to your key, or unset it")
    return None if key is None else os.fsencode(key)


async def _check_one(app: App, tenant: str, id: str, head: str | None) -> _Checked:
    try:
        found = await app.verify(id, tenant=tenant, head=head, key=verify_key())
    except NotFound:
        return _Checked(tenant, id, False, "it has a head, but is no longer in the store", 0, "")
    return _Checked(tenant, id, **dataclasses.asdict(found))


def _print(checked: list[_Checked], broken: list[_Checked], one: bool) -> None:
    for run in broken:
        output.say(
            f"{run.id} (tenant {run.tenant}) " if run.tenant else f"{run.id} ",
            Styled("broken", "red"),
            f": {run.problem}",
        )
    intact = [run for run in checked if run.ok]
    events = wording.count(sum(run.events for run in intact), "event")
    if one and intact:
        output.say(f"{intact[0].id} ", Styled("intact", "green"), f": {events}, head {intact[0].head}")
    elif not one:
        runs = [run for run in broken if run.tenant]  # a fault of an export as a whole has no tenant
        rest = "" if runs == broken else " The file as a whole is broken."
        output.say(f"{wording.count(len(intact), 'run')} intact ({events}), {len(runs)} broken.{rest}")


def _read_heads(path: Path) -> _Heads:
    text = decode_text(path.read_bytes(), str(path))
    heads: _Heads = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            if not re.fullmatch(r"[0-9]+:[0-9a-f]+", entry["head"]):
                raise ValueError
            heads[str(entry["tenant"]), str(entry["id"])] = entry["head"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise UsageError(f"{path} is not a file of heads that --save-heads wrote: see its line {number}") from None
    if not heads:
        raise UsageError(f"{path} holds no heads, so it would check nothing: write it with --save-heads")
    return heads


def _write_heads(path: Path, heads: _Heads) -> None:
    lines = [json.dumps({"tenant": tenant, "id": id, "head": head}) + "\n" for (tenant, id), head in heads.items()]
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        path.write_text("".join(lines), encoding="ascii")
        return
    try:
        replace_file(path, "".join(lines).encode("ascii"))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}. Choose another --save-heads") from None
