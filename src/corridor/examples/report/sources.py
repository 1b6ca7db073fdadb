"""The systems that the report draws on, filled with made-up records: ticket files, a database and a status service."""

from __future__ import annotations

import contextlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_ORDERS = [
    ("2026-04-06", 12_000),
    ("2026-04-21", 4_500),
    ("2026-05-02", 9_900),
    ("2026-05-11", 24_000),
    ("2026-05-19", 1_500),
    ("2026-05-30", 7_200),
]
_TICKETS = {
    "2026-04": [{"topic": "billing", "open": False}],
    "2026-05": [
        {"topic": "login", "open": False},
        {"topic": "billing", "open": True},
        {"topic": "login", "open": False},
    ],
}
_UPTIME = {"2026-04": {"percent": 99.99, "incidents": 0}, "2026-05": {"percent": 99.42, "incidents": 2}}


@dataclass(frozen=True, slots=True)
class Sources:
    """The app's `deps`."""

    folder: Path
    status_url: str

    @property
    def database(self) -> Path:
        return self.folder / "sales.db"

    def tickets(self, month: str) -> Path:
        return self.folder / "tickets" / f"{month}.json"

    def draft(self, month: str) -> Path:
        return self.folder / "reports" / f"{month}.draft.json"

    def final(self, month: str) -> Path:
        return self.folder / "reports" / f"{month}.json"


@contextlib.contextmanager
def sample_sources(folder: Path) -> Iterator[Sources]:
    """Put the samples in `folder`, leaving alone whatever is there, and serve the status page on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _StatusPage) as server:
        sources = Sources(folder, f"http://127.0.0.1:{server.server_port}")
        _fill(sources)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield sources
        finally:
            server.shutdown()


def _fill(sources: Sources) -> None:
    for month, tickets in _TICKETS.items():
        sources.tickets(month).parent.mkdir(parents=True, exist_ok=True)
        if not sources.tickets(month).exists():
            sources.tickets(month).write_text(json.dumps(tickets, indent=1), encoding="utf-8")
    with contextlib.closing(sqlite3.connect(sources.database)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS orders (day TEXT NOT NULL, cents INTEGER NOT NULL)")
        db.execute("CREATE TABLE IF NOT EXISTS closed_months (month TEXT PRIMARY KEY, orders INTEGER, cents INTEGER)")
        if not db.execute("SELECT 1 FROM orders").fetchone():
            db.executemany("INSERT INTO orders VALUES (?, ?)", _ORDERS)
            db.execute("INSERT OR IGNORE INTO closed_months VALUES ('2026-04', 2, 16500)")


class _StatusPage(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        found = _UPTIME.get(self.path.removeprefix("/uptime/"))
        self.send_response(200 if found else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(found).encode())

    def log_message(self, format: str, *args: object) -> None:
        """Requests are in the run's journal already."""
