import io
import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from corridor.cli import main

SHOP = Path(__file__).with_name("shop.py").read_text()


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def command(self, verb):
        """The arguments of the command that it told the user to type next."""
        words = next(shlex.split(line) for line in self.out.splitlines() if f"corridor {verb} " in line)
        return words[words.index(verb) :]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, which holds a user's app as shop.py."""
    (tmp_path / "shop.py").write_text(SHOP)
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("CORRIDOR_")]:
        monkeypatch.delenv(name)
    return tmp_path


@pytest.fixture
def cli(folder, capsys, monkeypatch):
    """Runs a command in this process. Like a new process, it imports the user's modules afresh."""

    def run(*words, stdin=b""):
        monkeypatch.setattr(sys, "path", list(sys.path))
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(folder)):
                del sys.modules[name]
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def spawn(folder):
    """Starts a command as a process of its own."""
    started = []

    def start(*words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        started.append(subprocess.Popen([sys.executable, "-m", "corridor", *words], **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def ledger(folder):
    return lambda: (folder / "ledger.txt").read_text().splitlines() if (folder / "ledger.txt").exists() else []
