"""Throwaway PostgreSQL and Temporal servers on loopback, from the programs on PATH. Tests use them too."""

from __future__ import annotations

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import psycopg

PASSWORD = "only-for-tests"
STARTUP = 180.0


class NotInstalled(Exception):
    pass


def program(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise NotInstalled(f'needs {name} on PATH: PATH="$(.ci/install-servers):$PATH"')
    return Path(found).resolve()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Server:
    """It keeps its port and its data across `stop` and `start`. Leaving the `with` block removes the data."""

    def __init__(self) -> None:
        # Not in the caller's folder: when that is root's, PostgreSQL's user could not enter it.
        self.folder = Path(tempfile.mkdtemp(prefix="corridor-server-"))
        self.port = free_port()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError

    def _answers(self) -> bool:
        raise NotImplementedError

    def _launch(self, command: Sequence[str | Path], **options: Any) -> None:
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(command, stdout=output, stderr=output, cwd=self.folder, **options)
        deadline = time.monotonic() + STARTUP
        while not self._answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text(errors='replace')[-2000:]}")
            time.sleep(0.05)

    def _end(self, how: signal.Signals) -> None:
        if self._process is not None:
            self._process.send_signal(how)
            self._process.wait()
            self._process = None


class Postgres(Server):
    """`synced=False` skips fsync, which only matters if the machine dies. `data` is a cluster to start from."""

    def __init__(self, *, synced: bool = True, data: Path | None = None) -> None:
        self._programs = program("initdb").parent
        super().__init__()
        self.data = self.folder / "data"
        self._synced = synced
        self._user: dict[str, Any] = {}
        if data is not None:
            shutil.copytree(data, self.data)
            self.data.chmod(0o700)
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in [self.folder, *self.folder.rglob("*")]:
                os.chown(path, nobody.pw_uid, nobody.pw_gid)

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://corridor:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options: str = "") -> str:
        """The URL of an empty database."""
        name = f"db_{uuid.uuid4().hex[:12]}"
        query(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def start(self) -> None:
        if not self.data.exists():
            options = ["--username=corridor", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-locale"]
            command: list[str | Path] = [self._programs / "initdb", "--no-sync", *options, self.data]
            made = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False, **self._user)
            if made.returncode:
                raise RuntimeError(f"initdb failed:\n{made.stderr}")
        settings = ["--listen_addresses=127.0.0.1", f"--port={self.port}", "--unix_socket_directories="]
        settings += [f"--fsync={'on' if self._synced else 'off'}", "--max_connections=200"]
        self._launch([self._programs / "postgres", "-D", self.data, *settings], **self._user)

    def stop(self) -> None:
        self._end(signal.SIGINT)

    def crash(self) -> None:
        """Stop with no checkpoint, so that the next start recovers from the log."""
        self._end(signal.SIGQUIT)

    def _answers(self) -> bool:
        with contextlib.suppress(psycopg.OperationalError):
            return bool(query(self.url(), "SELECT 1"))
        return False


class Temporal(Server):
    """Temporal's development server. With `durable`, its state is in a file, and outlasts a restart."""

    def __init__(self, *, durable: bool = False) -> None:
        self._program = program("temporal")
        super().__init__()
        self.address = f"127.0.0.1:{self.port}"
        self._options = [f"--dynamic-config-value=matching.numTaskqueue{way}Partitions=1" for way in ("Read", "Write")]
        if durable:  # against the death of its process, not of the machine
            self._options += ["--db-filename=temporal.db", "--sqlite-pragma=journal_mode=WAL"]
            self._options += ["--sqlite-pragma=synchronous=OFF"]
        # No settings of the user's own, which might name a real cluster.
        self._environment = {"HOME": str(self.folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"}

    def start(self) -> None:
        options = ["--headless", "--ip", "127.0.0.1", "--port", str(self.port), "--log-level", "error", *self._options]
        self._launch([self._program, "server", "start-dev", *options], env=self._environment)

    def stop(self) -> None:
        self._end(signal.SIGKILL)

    def _answers(self) -> bool:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", self.port)):
                return False
        command: list[str | Path] = [self._program, "workflow", "count", "--address", self.address]
        return subprocess.run(command, env=self._environment, capture_output=True, check=False).returncode == 0


def query(url: str, sql: str, *values: Any) -> list[Any]:
    """One statement, on a connection of its own, among the store's tables."""
    with psycopg.connect(url, autocommit=True, options="-c search_path=corridor,public") as db:
        cursor = db.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or not."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return 0.0
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children_of(pid)))


def children_of(pid: int) -> list[int]:
    children = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                children.append(int(stat.parent.name))
    return children
