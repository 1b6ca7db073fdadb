"""Reading a PostgreSQL URL. No part of its password reaches an error or a log."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from corridor.errors import UsageError

_FORM = "postgresql://user:password@host:5432/database"
_URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(?P<place>[^?]*)(?:\?(?P<query>.*))?", re.IGNORECASE)
# Without these, a host that vanishes holds a connection for a quarter of an hour.
_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
    "application_name": "corridor",
}


@dataclass(frozen=True, slots=True)
class Address:
    """`schema` and `pool` are our own URL parameters. The rest are libpq's."""

    name: str
    schema: str
    pool: int
    conninfo: str = field(repr=False)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def parse(cls, url: str) -> Address:
        match = _URL.fullmatch(url.strip())
        if match is None or not url.strip().isprintable():
            raise UsageError(f"a PostgreSQL store is named by a URL, in the form {_FORM}")
        place, query = match["place"], match["query"] or ""
        authority, _, database = place.partition("/")
        # libpq would take the rest of such a password for the host or the database, and print it.
        if authority.count("@") > 1 or "@" in database + query:
            raise UsageError("in the store's URL, write @ as %40, / as %2F and ? as %3F inside a name or a password")
        if "password=" in database:
            raise UsageError(f"in the store's URL, parameters come after a ?, as in {_FORM}?sslmode=require")
        ours, theirs = {"schema": "corridor", "pool": "8"}, []
        for pair in filter(None, query.split("&")):
            key, _, value = pair.partition("=")
            if key in ours:
                ours[key] = unquote(value)
            else:
                theirs.append(pair)
        parts = _read(f"postgresql://{place}?{'&'.join(theirs)}")
        if not re.fullmatch(r"(?!pg_)[a-z_][a-z0-9_]{0,62}", ours["schema"]):
            raise UsageError("schema= in the store's URL must be lower-case letters, digits and underscores")
        if not re.fullmatch(r"[0-9]{1,3}", ours["pool"]) or int(ours["pool"]) < 2:
            raise UsageError("pool= in the store's URL must be a number of connections, from 2 to 999")
        conninfo = make_conninfo("", **(_DEFAULTS | parts | {"client_encoding": "UTF8"}))
        return cls(_name(parts, ours["schema"]), ours["schema"], int(ours["pool"]), conninfo)


def _read(url: str) -> dict[str, str]:
    try:
        parts = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):  # its message quotes the URL
        parts = None
    if parts is None or not re.fullmatch(r"[0-9,]*", parts.get("port", "")):
        raise UsageError(
            f"the store's URL cannot be read. Use the form {_FORM}, with only PostgreSQL's own parameters, "
            "schema= and pool=; write % in a password as %25"
        )
    return parts


def _name(parts: dict[str, str], schema: str) -> str:
    user = f"{parts['user']}@" if "user" in parts else ""
    port = f":{parts['port']}" if "port" in parts else ""
    query = "" if schema == "corridor" else f"?schema={schema}"
    return f"postgresql://{user}{parts.get('host', '')}{port}/{parts.get('dbname', '')}{query}"
