"""The tables beyond the journal. Each has a module that holds its schema and its queries, for every dialect."""

from __future__ import annotations

import importlib
from importlib.util import find_spec

from corridor.store.protocol import Dialect

_MODULES = ("entities", "memory", "trust", "access", "webhooks")


def feature_schema(dialect: Dialect) -> list[str]:
    modules = [f"corridor.store.{name}" for name in _MODULES]
    return [sql for name in modules if find_spec(name) for sql in importlib.import_module(name).SCHEMA[dialect]]
