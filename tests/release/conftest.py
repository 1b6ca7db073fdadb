"""Copies of the stores that releases wrote."""

import json
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(params=["sqlite", "postgres"])
def kind(request):
    return request.param


@pytest.fixture
def kept(folder, kind):
    """What the store's user kept outside it. A test file says which `folder`."""
    return json.loads((HERE / folder / "kept.json").read_text())[kind]


@pytest.fixture
def store(folder, kind, request, tmp_path):
    """The URL of a copy."""
    if kind == "sqlite":
        return f"sqlite:///{shutil.copy(HERE / folder / 'store.sqlite', tmp_path)}"
    request.getfixturevalue("pgvector")
    url = request.getfixturevalue("postgres_url")
    with pytest.importorskip("psycopg").connect(url) as db:
        db.execute((HERE / folder / "postgres.sql").read_text(encoding="utf-8"))
    return url
