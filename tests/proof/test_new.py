import subprocess
import sys
from pathlib import Path

import pytest

from corridor import UsageError
from corridor.proof.advise import SHAPES
from corridor.proof.new import new

# One interpreter for all the projects, each of which has modules of the same names.
RUN_EACH = """
import os, sys, pytest
from tests.proof.thinning import thin
thin(pytest.MonkeyPatch())
for folder in sys.argv[1:]:
    os.chdir(folder)
    print(os.path.basename(folder), "exits", int(pytest.main(["-q", "-W", "error", "-p", "no:cacheprovider"])))
    for name in ("app", "tools", "models", "test_app"):
        sys.modules.pop(name, None)
"""


def test_every_shapes_project_passes_its_own_tests_and_check_and_simulate(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    folders = [new(tmp_path / shape, shape)[0].parent for shape in SHAPES]
    command, root = [sys.executable, "-c", RUN_EACH, *folders], Path(__file__).parents[2]
    ran = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert [shape for shape in SHAPES if f"\n{shape} exits 0" not in ran.stdout] == [], ran.stdout + ran.stderr
    assert ran.stdout.count("6 passed") == len(SHAPES)


def test_nothing_is_replaced(tmp_path):
    (tmp_path / "tools.py").write_text("mine")
    with pytest.raises(UsageError, match=r"already has tools\.py"):
        new(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("tools.py", "mine")]
    with pytest.raises(UsageError, match="cannot write a project"):
        new(tmp_path / "tools.py")


def test_an_unknown_shape_writes_nothing(tmp_path):
    with pytest.raises(UsageError, match="Choose from: flow"):
        new(tmp_path / "project", "blob")
    assert list(tmp_path.iterdir()) == []


def test_a_folders_name_stays_text(tmp_path):
    new(tmp_path / 'My "Shop" $shape', "StateMachine")
    assert 'name = "my-shop-shape"' in (tmp_path / 'My "Shop" $shape' / "pyproject.toml").read_text()
