"""What a shadow gate would have done to the latest calls that it heard."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from corridor.store.protocol import Sql
from corridor.store.starts import decode
from corridor.views.index.upkeep import STRICTNESS

LATEST = 1000
_EXAMPLES = 3


class Example(NamedTuple):
    run_id: str
    path: str
    at: float
    verdict: str
    reason: str


@dataclass(frozen=True, slots=True)
class Trial:
    """`stricter` counts the calls to which it said more than the enforced gates did. `examples` are the latest such."""

    verdicts: Counter[str]
    stricter: int
    examples: list[Example]


async def trial_of(sql: Sql, tenant: str, tool: str, gate: str) -> Trial:
    rows = await sql.read(
        f"""SELECT verdict, enforced, run, seq, place FROM shadow_verdicts WHERE tenant = ? AND tool = ? AND gate = ?
            ORDER BY at DESC LIMIT {LATEST}""",
        (tenant, tool, gate),
    )
    stricter = [row for row in rows if STRICTNESS.index(row[0]) > STRICTNESS.index(row[1])]
    query = "SELECT id, path, at, payload FROM runs, events WHERE number = ? AND position = ? AND payload IS NOT NULL"
    examples = []
    for verdict, _, run, seq, place in stricter[:_EXAMPLES]:
        for id, path, at, payload in await sql.read(query, (run, (run << 32) + seq)):
            examples.append(Example(id, path, at / 1e6, verdict, decode(payload)["shadow"][place]["reason"]))
    return Trial(Counter(row[0] for row in rows), len(stricter), examples)
