"""Naming this process, and telling whether another one is alive."""

from __future__ import annotations

import functools
import os
import platform
import uuid
from hashlib import sha256
from pathlib import Path
from typing import Literal, TypeAlias

Life: TypeAlias = Literal["alive", "dead", "elsewhere"]


def this_process() -> str:
    """`host:pid:start`. The start time tells a process from a later one that was given its pid."""
    return _name(os.getpid())


@functools.cache
def _name(pid: int) -> str:
    return f"{_host()}:{pid}:{_start_time(pid) or ''}"


def life_of(name: str) -> Life:
    """`name` starts with what `this_process` returned there. Anything uncertain counts as "elsewhere"."""
    try:
        host, pid, started = name.split(":")[:3]
        if host != _host() or os.name != "posix":
            return "elsewhere"
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return "dead"
    except PermissionError:
        pass  # it exists, under another user
    except ValueError:
        return "elsewhere"
    return "alive" if not started or _start_time(int(pid)) in (started, None) else "dead"


@functools.cache
def _host() -> str:
    """Processes share a host only if they can see each other's pids, which containers on one machine cannot."""
    try:
        identity = Path("/proc/sys/kernel/random/boot_id").read_text() + os.readlink("/proc/self/ns/pid")
    except OSError:
        identity = str(uuid.getnode())
    return sha256(f"{platform.node()}\n{identity}".encode()).hexdigest()[:16]


def _start_time(pid: int) -> str | None:
    try:
        state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    except (OSError, ValueError):
        return None
    # A killed process lingers as a zombie until its parent reaps it; it is gone once its other threads are.
    return "exited" if state in "ZX" and int(fields[16]) <= 1 else fields[18]
