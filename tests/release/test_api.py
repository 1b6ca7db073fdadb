"""A program written against a release keeps working: no name, argument, flag or route changes by accident."""

import re
from pathlib import Path

import pytest

import corridor
from tests.release.reference import reference
from tests.release.surface import MODULES, REFERENCE, SNAPSHOT, breaks, exported, lines

RECORD = "if it is meant to be public, run: python -m tests.release.surface"


def test_nothing_released_is_broken_and_nothing_is_public_by_accident():
    released, current = SNAPSHOT.read_text().splitlines(), lines()
    assert list(breaks(released, current)) == []
    assert current == released, RECORD


def test_the_reference_says_what_the_code_has():
    assert REFERENCE.read_text(encoding="utf-8") == reference(), RECORD


def test_names_that_load_on_first_use_are_offered_for_completion():
    assert set(corridor.__all__) <= set(dir(corridor))


def test_only_public_modules_export_names():
    top = Path(corridor.__file__).parent
    files = [file for file in top.rglob("*.py") if "\n__all__" in file.read_text(encoding="utf-8")]
    names = {".".join(file.relative_to(top.parent).with_suffix("").parts).removesuffix(".__init__") for file in files}
    internal = {"corridor.files", "corridor.memory.conversations"}  # they list names for Corridor's other packages
    internal |= {"corridor.examples.orders"}  # an example is to be read and copied
    assert names - internal == set(MODULES)


def test_the_manual_and_the_templates_import_only_public_names():
    root = REFERENCE.parents[1]
    files = [root / "README.md", *root.glob("docs/*.md"), *Path(corridor.__file__).parent.rglob("*.tmpl")]
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    found = re.findall(r"(?m)^ *from (corridor(?!\.examples)\S*) import ([\w, ]+)", text)
    imported = {(module, name) for module, names in found for name in names.split(", ")}
    assert imported and imported - set(exported()) == set()


@pytest.mark.parametrize(
    "now",
    [
        "f(a, /, b, c=1, *, d, e=2)",
        "f(a, b, c=1, *, d, e=2)",
        "f(a, /, b=0, c=1, x=None, *, e=2, d=None, y=3)",
        "f(a, /, b, c=1, d=0, *more, e=2, **others)",
    ],
)
def test_a_change_that_old_calls_survive_is_no_break(now):
    assert list(breaks(["f(a, /, b, c=1, *, d, e=2)"], [now, "g()"])) == []


@pytest.mark.parametrize(
    ("now", "problem"),
    [
        ("g(a, /, b, c=1, *, d, e=2)", "f is gone"),
        ("async f(a, /, b, c=1, *, d, e=2)", "f is gone"),
        ("f", "f is gone"),
        ("f(a, /, b, x=0, c=1, *, d, e=2)", "no longer begin with a, b, c"),
        ("f(a, /, b, *, c=1, d, e=2)", "no longer begin with a, b, c"),
        ("f(a, b, /, c=1, *, d, e=2)", "b is no longer a keyword"),
        ("f(a, /, b, c=1, *, e=2)", "d is no longer a keyword"),
        ("f(a, /, b, c=1, *, d, e=3)", "the default of e"),
        ("f(a, /, b, c, *, d, e=2)", "the default of c"),
        ("f(a, /, b, c=1, *, d, e=2, x)", "x is new and required"),
    ],
)
def test_each_kind_of_break_is_seen(now, problem):
    [found] = breaks(["f(a, /, b, c=1, *, d, e=2)"], [now])
    assert problem in found
