"""Writing a file whole, or not at all."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from corridor.errors import UsageError


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yields a draft that only this user can read. It becomes `path` if the block succeeds."""
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already, and is never overwritten: choose another name")
    try:
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            yield Path(draft)
            os.fsync(handle)
            os.replace(draft, path)
        finally:
            os.close(handle)
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}. Choose another place") from None
