"""`new`: a runnable project of one shape, with tests.

Every shape does the same small job with the same tools, so two projects show what differs between their shapes.
"""

from __future__ import annotations

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from corridor.errors import UsageError
from corridor.proof.advise import SHAPES

__all__ = ["new"]

_COMMON = {
    "tools.py": "tools",
    "models.py": "models",
    "test_app.py": "test_app",
    "README.md": "readme",
    "pyproject.toml": "pyproject",
    ".gitignore": "gitignore",
}
_ALIASES = {"state-machine": "machine", "statemachine": "machine", "controlloop": "control-loop", "loop": "agent"}


def new(folder: str | Path, shape: str = "flow") -> list[Path]:
    """Write the project, and return its files. It replaces nothing, and on failure it leaves nothing behind."""
    wanted = shape.lower().replace("_", "-")
    chosen = next((known for known in SHAPES if known == _ALIASES.get(wanted, wanted)), None)
    if chosen is None:
        raise UsageError(f"there is no shape {shape!r}. Choose from: {', '.join(SHAPES)}; or ask `corridor advise`")
    folder = Path(folder).expanduser()
    name = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).strip("-") or "project"
    values = {"name": name, "shape": SHAPES[chosen][0], "watch_for": SHAPES[chosen][1]}
    texts = {folder / file: _render(template, values) for file, template in {"app.py": chosen, **_COMMON}.items()}
    written: list[Path] = []
    try:
        if taken := [path.name for path in texts if path.exists() or path.is_symlink()]:
            raise UsageError(f"{folder} already has {', '.join(taken)}, and nothing is replaced: choose a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            with path.open("x", encoding="utf-8") as file:
                written.append(path)
                file.write(text)
    except OSError as error:
        for path in written:
            path.unlink()
        raise UsageError(f"cannot write a project in {folder}: {error.strerror}. Choose another folder") from None
    return written


def _render(template: str, values: dict[str, str]) -> str:
    text = (files(__name__) / "templates" / f"{template}.tmpl").read_text(encoding="utf-8")
    return Template(text).safe_substitute(values)
