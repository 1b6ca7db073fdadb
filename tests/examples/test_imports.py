"""The examples are written as a user would write them."""

import ast
import importlib
from pathlib import Path

import corridor.examples
from tests.release.surface import MODULES

ROOT = Path(corridor.examples.__file__).parent


def private_imports(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if not isinstance(node, ast.ImportFrom) or not node.module.startswith("corridor"):
            continue
        if node.module.startswith("corridor.examples"):
            continue
        exported = importlib.import_module(node.module).__all__ if node.module in MODULES else ()
        yield from (f"{file.name}: {node.module}.{name.name}" for name in node.names if name.name not in exported)


def test_they_import_only_public_names():
    files = list(ROOT.rglob("*.py"))
    assert files
    assert [name for file in files for name in private_imports(file)] == []
