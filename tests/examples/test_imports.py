"""The examples are written as a user would write them."""

import ast
import importlib
from pathlib import Path

import corridor.examples

ROOT = Path(corridor.examples.__file__).parent

# These serve `corridor demo`, and are no part of any design.
FOR_THE_COMMAND = {
    "refunds/billing.py": "corridor.files",
    "refunds/folder.py": "corridor.files",
    "refunds/stripe.py": "corridor.extras",
    "refunds/tickets.py": "corridor.files",
    "refunds/comparison.py": "corridor.cli",
}


def private_imports(file):
    allowed = ("corridor.examples", FOR_THE_COMMAND.get(file.relative_to(ROOT).as_posix(), "corridor.examples"))
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if (
            isinstance(node, ast.ImportFrom)
            and node.module.startswith("corridor")
            and not node.module.startswith(allowed)
        ):
            exported = getattr(importlib.import_module(node.module), "__all__", ())
            if node.module.startswith(("corridor.files", "corridor.cli")):  # internal, whatever they export
                exported = ()
            yield from (f"{file.name}: {node.module}.{name.name}" for name in node.names if name.name not in exported)


def test_they_import_only_public_names():
    files = list(ROOT.rglob("*.py"))
    assert files
    assert [name for file in files for name in private_imports(file)] == []
