import json
import subprocess
import sys
from pathlib import Path

from benchmarks.frameworks import SCENARIOS, table


def test_the_benchmark_counts_payments_from_the_ledger():
    """On one framework: the others differ only in parts that the conformance tests run."""
    file = Path(__file__).parents[2] / "benchmarks/frameworks.py"
    ran = subprocess.run([sys.executable, file, "--json", "--only", "langchain"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    rows = json.loads(ran.stdout)["rows"]
    bare, bare_with_keys, *gated = ([row[each.__name__]["payments"] for each in SCENARIOS] for row in rows)
    assert gated == [[1, 1, 1, 5]] * 2
    assert (bare[0], bare[2], bare_with_keys[:3]) == (2, 2, [1, 1, 1])  # its races depend on timing
    assert "| LangChain, behind Corridor | 1 / 1 | 1 / 1 | 1 / 1 | 5 / 5 |" in table(rows)
