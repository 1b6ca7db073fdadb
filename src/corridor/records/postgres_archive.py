"""Making and loading an archive of a PostgreSQL store, with PostgreSQL's own programs."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from corridor.errors import StoreError, UsageError
from corridor.store.postgres.address import Address

_LAST_ENTRY = re.compile(r"(?m)^\d+; \d+ \d+ TRIGGER \S+ runs raise_outbox .*")
_UNFINISHED = """SELECT 1 FROM pg_class runs WHERE oid = to_regclass(quote_ident(%(schema)s) || '.runs')
    AND to_regclass(quote_ident(%(schema)s) || '.corridor_store') IS NOT NULL
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = runs.oid AND tgname = 'raise_outbox')"""


def dump(address: Address, draft: Path, *, vectors: bool) -> None:
    options = ["--format=custom", f"--schema={address.schema}", f"--file={draft}"]
    if vectors:  # naming an extension that is absent is an error
        options.append("--extension=vector")
    _run("pg_dump", options, address)


def load(archive: Path, address: Address, *, unfinished: bool) -> None:
    """Load all of the store in `archive`, or none of it. Its schema must be absent, or have no tables.

    An `unfinished` one lacks the trigger by which a store is known to be whole. No app opens it until `finish`.
    """
    contents = _contents(archive, address)
    _prepare_schema(address, format_1=f" TABLE {address.schema} store_home " not in contents)
    if extension := re.search(r"(?m)^\d+; \d+ \d+ EXTENSION - vector\b.*", contents):  # --schema leaves it out
        _load_entries(archive, address, extension[0])
    entries = _LAST_ENTRY.sub("", contents) if unfinished else contents
    _load_entries(archive, address, entries, f"--schema={address.schema}")


def finish(archive: Path, address: Address) -> None:
    entries = "\n".join(_LAST_ENTRY.findall(_contents(archive, address)))
    _load_entries(archive, address, entries, f"--schema={address.schema}")


def _load_entries(archive: Path, address: Address, entries: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (only := Path(folder) / "list").write_text(entries + "\n", encoding="utf-8")
        how = ["--single-transaction", "--no-owner", "--no-privileges", f"--use-list={only}"]
        _run("pg_restore", [*how, *options, str(archive)], address)


def _contents(archive: Path, address: Address) -> str:
    try:
        contents = _run("pg_restore", ["--list", str(archive)], None)
    except StoreError as error:
        raise UsageError(
            f"{archive} is not an archive that `corridor backup` or `pg_dump --format=custom` made ({error.reason}). "
            "Load a file of SQL with psql; restore a SQLite backup to a file, and then migrate it"
        ) from None
    schemas = re.findall(r"(?m)^\d+; \d+ \d+ TABLE DATA (\S+) corridor_store ", contents)
    if not schemas:
        raise UsageError(f"{archive} holds no Corridor store: give a file that `corridor backup` wrote")
    if address.schema not in schemas:
        raise UsageError(f"the store in {archive} is in the schema {schemas[0]}: put ?schema={schemas[0]} in the URL")
    return contents


def _prepare_schema(address: Address, *, format_1: bool) -> None:
    schema = address.schema
    try:
        with psycopg.connect(address.conninfo) as db:
            if db.execute(_UNFINISHED, {"schema": schema}).fetchone():
                raise UsageError(
                    f"{address} holds a restore that is under way, or was cut short: "
                    f"if none is running, drop its schema {schema}, and restore again"
                )
            if db.execute("SELECT 1 FROM pg_tables WHERE schemaname = %s", (schema,)).fetchone():
                raise UsageError(f"{address} has tables already, which are never overwritten: name an empty database")
            if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", (schema,)).fetchone():
                db.execute(f'CREATE SCHEMA "{schema}"')
            if format_1:  # before the load, so that it counts as restored even if this process is killed after it
                db.execute(f'CREATE SEQUENCE IF NOT EXISTS "{schema}".loaded_from_format_1')
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0]
        raise StoreError(f"nothing was restored to {address} ({reason}): check its URL and its user's rights") from None


def _run(name: str, options: list[str], address: Address | None) -> str:
    if (program := shutil.which(name)) is None:
        raise UsageError(f"this needs {name} on PATH: install the PostgreSQL client programs")
    command, environment = [program], dict(os.environ)
    if address is not None:
        settings = {key: str(value) for key, value in conninfo_to_dict(address.conninfo).items()}
        if "password" in settings:  # in the environment, since others can read a command line
            environment["PGPASSWORD"] = settings.pop("password")
        command += ["--no-password", f"--dbname={make_conninfo(**settings)}"]
    ran = subprocess.run([*command, *options], env=environment, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise StoreError(f"{name} failed: {ran.stderr.strip()}")
    return ran.stdout
