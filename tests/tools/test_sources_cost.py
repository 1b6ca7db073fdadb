"""The work that `sourced` does, counted in function calls."""

from benchmarks.sourced import measure


async def test_it_does_the_same_work_however_long_the_run_is():
    short, long = [(await measure(reads, 5, declared=True))["provenance_calls"] for reads in (5, 200)]
    assert short == long > 0


async def test_an_app_that_does_not_declare_it_runs_none_of_its_code():
    assert (await measure(5, 5, declared=False))["provenance_calls"] == 0
