"""How the benchmark of rates counts."""

from benchmarks.waits import most_in_a_second


def test_a_second_may_start_at_any_call():
    assert most_in_a_second([0.0, 0.9, 1.1, 1.2, 1.8, 2.5]) == 4
