"""Fixtures that start real servers on loopback, once for each test process, and skip if the programs are missing.

`.ci/install-servers` installs the programs. tests/conftest.py makes these fixtures available everywhere.
"""

import pytest


def _serve(name, **options):
    pytest.importorskip("psycopg", reason='needs psycopg: pip install ".[postgres]"')
    from benchmarks import servers

    try:
        server = getattr(servers, name)(**options)
    except servers.NotInstalled as missing:
        pytest.skip(str(missing))
    with server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    yield from _serve("Postgres", synced=False)


@pytest.fixture
def own_postgres():
    """A server that the test may stop."""
    yield from _serve("Postgres", synced=False)


@pytest.fixture(scope="session")
def temporal():
    yield from _serve("Temporal")


@pytest.fixture
def postgres_url(postgres):
    """The URL of an empty database, whose user may create the pgvector extension."""
    from benchmarks.servers import query

    url = postgres.new_database()
    yield url
    query(postgres.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture
def pgvector(postgres):
    from benchmarks.servers import query

    if not query(postgres.url(), "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
        pytest.skip('needs pgvector: PATH="$(.ci/install-servers):$PATH"')


@pytest.fixture(params=["sqlite", "postgres"])
def store_url(request, tmp_path):
    """Runs a test once on each kind of store."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/corridor.db"
    return request.getfixturevalue("postgres_url")
