"""Saying how to install an extra that is missing."""

from __future__ import annotations

import re


def how_to_install(extra: str) -> str:
    """Advice that holds whether Corridor came from a clone, a wheel or a git URL.

    It lists the extra's own packages. Corridor is on no index, where its bare name could fetch a stranger's code.
    """
    in_clone = f'in a clone of Corridor, pip install ".[{extra}]"'
    if packages := " ".join(f'"{package}"' for package in _packages_of(extra)):
        return f"Install the {extra} extra: pip install {packages} (or, {in_clone})"
    return f"Install the {extra} extra: {in_clone}"


def _packages_of(extra: str) -> list[str]:
    from importlib import metadata  # slow to import, and needed only for an error

    try:
        requirements = metadata.requires("corridor") or []
    except metadata.PackageNotFoundError:  # it runs from a source tree
        return []
    pattern = re.compile(rf"""([^;]+); *extra == ['"]{extra}['"]""")
    return [found[1] for found in map(pattern.fullmatch, requirements) if found]
