"""Names that a package loads on first use, so that a program pays only for what it has."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping, Sequence


def loader(package: str, homes: Mapping[str, str]) -> Callable[[str], object]:
    """A module's `__getattr__`. `homes` gives each name's module, within `package`; or after a dot, beside it."""

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f".{homes[name]}", package), name)

    return load


def lister(names: Sequence[str], loaded: Mapping[str, object]) -> Callable[[], list[str]]:
    """A module's `__dir__`, so that completion offers what is not loaded yet."""
    return lambda: sorted({*names, *loaded})
