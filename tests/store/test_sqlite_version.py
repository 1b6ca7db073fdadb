"""A Python whose SQLite lacks what the store needs."""

import sqlite3

import pytest

from corridor import App, StoreError


async def test_a_sqlite_that_is_too_old_is_refused_by_name_before_a_file_is_made(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StoreError, match=r"SQLite 3\.31\.1, and a store needs 3\.38 or later"):
        async with App([], store=f"sqlite:///{tmp_path}/store.db") as app:
            await app.runs()
    assert not (tmp_path / "store.db").exists()
