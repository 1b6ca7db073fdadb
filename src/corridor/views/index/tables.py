"""The index's tables, and the triggers that keep it from missing a run or outliving an erasure.

No trigger fires when an event is appended. A run is queued when `contexts.py` has seen it, and again whenever it is
taken up after a rest, and it stays queued until it has been indexed at rest. The queue's key has the run's epoch, so a
run that wakes never waits for an indexer, and an indexer cannot remove an entry that is newer than what it read.
"""

from __future__ import annotations

from corridor import events
from corridor.store.protocol import DIALECTS, Dialect
from corridor.store.tables import Tables

OF_A_RUN = ("ledger", "run_words", "shadow_verdicts")
# An amount is high * LIMB + low. Sums of the two parts stay exact where a sum of amounts would overflow.
LIMB = 10**9

_GROUP = ("tenant", "day", "tool", "outcome", "approvers", "field", "currency", "digits")
_GROUP_COLUMNS = """tenant TEXT NOT NULL, day BIGINT NOT NULL, tool TEXT NOT NULL, outcome TEXT NOT NULL,
    approvers TEXT NOT NULL, field TEXT NOT NULL, currency TEXT NOT NULL, digits BIGINT NOT NULL"""
_TABLES = (
    """stale_runs (tenant TEXT NOT NULL, run BIGINT NOT NULL, epoch BIGINT NOT NULL,
        PRIMARY KEY (tenant, run, epoch))""",
    "indexed_runs (run BIGINT PRIMARY KEY, seq BIGINT NOT NULL)",
    """run_words (run BIGINT NOT NULL, digest BIGINT NOT NULL, withheld BIGINT NOT NULL,
        PRIMARY KEY (digest, run))""",
    # A write has a row for each of its amounts, or one with no currency. `part` counts them from 0.
    f"""ledger (run BIGINT NOT NULL, seq BIGINT NOT NULL, part BIGINT NOT NULL, at BIGINT NOT NULL, {_GROUP_COLUMNS},
        high BIGINT NOT NULL, low BIGINT NOT NULL, latest BIGINT NOT NULL, open_key TEXT NOT NULL,
        PRIMARY KEY (run, seq, part))""",
    f"""ledger_days ({_GROUP_COLUMNS}, writes BIGINT NOT NULL, amounts BIGINT NOT NULL, high BIGINT NOT NULL,
        low BIGINT NOT NULL, PRIMARY KEY ({", ".join(_GROUP)}))""",
    """shadow_verdicts (run BIGINT NOT NULL, seq BIGINT NOT NULL, place BIGINT NOT NULL, at BIGINT NOT NULL,
        tenant TEXT NOT NULL, tool TEXT NOT NULL, gate TEXT NOT NULL, verdict TEXT NOT NULL, enforced TEXT NOT NULL,
        PRIMARY KEY (run, seq, place))""",
)
_INDEXES = (
    "CREATE INDEX IF NOT EXISTS runs_by_parent ON runs (tenant, parent, number) WHERE parent IS NOT NULL",
    "CREATE INDEX run_words_by_run ON run_words (run)",
    "CREATE INDEX ledger_by_day ON ledger (tenant, day, tool, outcome, approvers, at) WHERE part = 0",
    "CREATE INDEX ledger_unsettled ON ledger (tenant, open_key) WHERE open_key <> ''",
    "CREATE INDEX shadow_verdicts_by_gate ON shadow_verdicts (tenant, tool, gate, at)",
)


def _erase(run: str) -> str:
    """The run's row already has the number of its `run.erased`, so whoever read less than that stores nothing."""
    fence = f"""INSERT INTO indexed_runs SELECT number, seq FROM runs WHERE number = {run}
        ON CONFLICT (run) DO UPDATE SET seq = excluded.seq;"""
    return fence + "".join(f" DELETE FROM {table} WHERE run = {run};" for table in OF_A_RUN)


_COUNT = f"""INSERT INTO ledger_days VALUES ({", ".join(f"NEW.{name}" for name in _GROUP)},
        CASE NEW.part WHEN 0 THEN 1 ELSE 0 END, 1, NEW.high, NEW.low)
    ON CONFLICT ({", ".join(_GROUP)}) DO UPDATE SET writes = ledger_days.writes + excluded.writes,
        amounts = ledger_days.amounts + 1, high = ledger_days.high + NEW.high, low = ledger_days.low + NEW.low;"""
_ITS_GROUP = " AND ".join(f"{name} = OLD.{name}" for name in _GROUP)
_UNCOUNT = f"""UPDATE ledger_days SET writes = writes - CASE OLD.part WHEN 0 THEN 1 ELSE 0 END, amounts = amounts - 1,
        high = high - OLD.high, low = low - OLD.low WHERE {_ITS_GROUP};
    DELETE FROM ledger_days WHERE {_ITS_GROUP} AND amounts = 0;"""


def _trigger(dialect: Dialect, name: str, after: str, when: str, body: str) -> tuple[str, ...]:
    head = f"CREATE TRIGGER {name} AFTER {after} FOR EACH ROW WHEN ({when})"
    if dialect == "sqlite":
        return (f"{head} BEGIN {body} END",)
    function = f"""CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
        AS $$ BEGIN {body} RETURN NULL; END $$"""
    return function, f"{head} EXECUTE FUNCTION {name}()"


def _schema(dialect: Dialect) -> tuple[str, ...]:
    options = " WITHOUT ROWID" if dialect == "sqlite" else ""
    erased_run = "NEW.position >> 32" if dialect == "sqlite" else "div(NEW.position, 4294967296)::bigint"
    is_erasure = f"NEW.payload IS NULL AND NEW.type = '{events.RUN_STARTED}'"
    was_at_rest = "OLD.status <> 'running' AND NEW.epoch <> OLD.epoch"
    enqueue = "INSERT INTO stale_runs VALUES ({}) ON CONFLICT DO NOTHING;".format
    return (
        *(f"CREATE TABLE {table}{options}" for table in _TABLES),
        *_INDEXES,
        *_trigger(dialect, "index_new", "DELETE ON unindexed_runs", "TRUE", enqueue("OLD.tenant, OLD.run, 0")),
        *_trigger(
            dialect, "index_woken", "UPDATE OF epoch ON runs", was_at_rest, enqueue("NEW.tenant, NEW.number, NEW.epoch")
        ),
        *_trigger(dialect, "index_erased", "UPDATE OF payload ON events", is_erasure, _erase(erased_run)),
        *_trigger(dialect, "ledger_counted", "INSERT ON ledger", "TRUE", _COUNT),
        *_trigger(dialect, "ledger_uncounted", "DELETE ON ledger", "TRUE", _UNCOUNT),
        "INSERT INTO stale_runs SELECT tenant, number, 0 FROM runs",
    )


INDEX = Tables("index", [{dialect: _schema(dialect) for dialect in DIALECTS}])  # it needs CONTEXTS first
