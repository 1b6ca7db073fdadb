"""What a release holds. The wheel is built from the sdist, as `python -m build` does it."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = [".ci", "benchmarks", "docs", "src", "tests"]
TOP_FILES = [".gitignore", "CONTRIBUTING.md", "LICENSE", "Makefile", "README.md", "constraints.txt", "pyproject.toml"]
LITTER = [".env", "trail.jsonl", "my-project/app.py", "corridor.db", "src/corridor/corridor.db"]


def build(folder, target):
    words = [sys.executable, "-m", "hatchling", "build", "--target", target]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    [built] = (folder / "dist").iterdir()
    return built


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the project, with what using it leaves behind."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", ".*", "*.db*"))
    for name in TOP_FILES:
        shutil.copy(ROOT / name, copy)
    for name in LITTER:
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text("private")
    return copy


@pytest.fixture(scope="module")
def sdist(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    with tarfile.open(build(checkout, "sdist")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # it came with Python 3.11.4
        archive.extractall(folder)
    [top] = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with zipfile.ZipFile(build(sdist, "wheel")) as archive:
        archive.extractall(folder)
    shutil.rmtree(sdist / "dist")
    return folder


def test_the_sdist_holds_the_project_and_no_litter(checkout, sdist):
    project = {name for name in files_in(checkout) if name not in LITTER and not name.startswith("dist/")}
    assert files_in(sdist) == project | {"PKG-INFO"}


def test_the_wheel_holds_the_whole_package_and_nothing_else(sdist, wheel):
    packed = {name for name in files_in(wheel) if ".dist-info/" not in name}
    assert packed == files_in(sdist / "src") and "corridor/py.typed" in packed


def test_a_project_is_made_and_run_from_the_wheel(wheel, tmp_path):
    def python(*words, cwd=tmp_path):
        env = os.environ | {"PYTHONPATH": str(wheel), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run([sys.executable, *words], cwd=cwd, env=env, capture_output=True, text=True, check=True)

    assert str(wheel) in python("-c", "import corridor; print(corridor.__file__)").stdout
    python("-m", "corridor", "new", "shop")
    ran = python("-m", "corridor", "run", "app:app", "support", "Please refund order A-1", cwd=tmp_path / "shop")
    assert "refunded order A-1" in ran.stdout
