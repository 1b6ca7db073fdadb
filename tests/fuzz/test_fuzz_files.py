"""Scenario, ticket and baseline files read back exactly, or are refused with Corridor's own error."""

import contextlib
import csv
import io
import json

import pytest

from corridor import UsageError
from corridor.files import csv_rows, json_rows
from corridor.proof.evals.baseline import load_baseline
from corridor.proof.evals.reading import load_scenarios
from corridor.proof.evals.recorded import as_yaml
from corridor.proof.evals.scenario import Scenario
from tests.fuzz.noise import ODD, mutated, picks, plain_json, short_text, text, with_a_part_replaced

YAML = """\
shared:
  careful: &careful {forbid: [refund], escalated: true}
defaults:
  context: {customer: cus_9}
scenarios:
  - name: only asking
    input: |
      Could I get a refund?
    people: [approve, {answer: 7}]
    expect:
      <<: *careful
      max_usd: 0.5
      calls: [{tool: get_invoice, args: {id: "007"}, times: 1}]
"""
CSV = """\
name,input,context.customer,status,forbid,output.refunded_cents,max_steps,given
asking,Is INV-7 refundable?,cus_9,done,"refund, credit",0,5,"{""late"": [1]}"
rude,"Pay up,
or else",cus_2,gave up,refund,,,
"""
SCENARIO = {
    "name": "asking",
    "input": {"text": "hello"},
    "context": {"customer": "cus_9"},
    "people": ["approve", {"answer": 7}],
    "expect": {"status": "done", "calls": [{"tool": "refund", "args": {"cents": 5}, "times": 1}], "max_usd": 0.5},
}
JSON_LINES = json.dumps(SCENARIO) + "\n" + json.dumps(SCENARIO | {"name": "again"}, indent=2) + "\n"
IN_A_CELL = list('a,;|\t" \n\u2028\x85é')
WORDS = [*ODD, "expect", "expect.", "input", "scenarios:", "defaults", "  ", "- ", "a." * 1500, '"\\U00110000"']


def load(file, content):
    file.write_bytes(content.encode())
    return load_scenarios(file, warn=lambda _: None)


def test_a_scenario_that_is_written_out_reads_back_exactly(tmp_path):
    for seed, pick in picks(150):
        fields = {
            "name": pick.choice(["nULL", "007", "<<"]),
            "input": plain_json(pick),
            "context": {"it": plain_json(pick)},
        }
        fields["expect"] = {"output": plain_json(pick), "calls": [{"tool": "t", "args": {"it": plain_json(pick)}}]}
        scenario = Scenario.model_validate(fields)
        for written in (as_yaml(scenario), json.dumps(fields), json.dumps([fields], ensure_ascii=False, indent=1)):
            [read] = load(tmp_path / "scenarios", written)
            assert repr(read) == repr(scenario), seed


@pytest.mark.parametrize("original", [YAML, CSV, JSON_LINES], ids=["yaml", "csv", "json"])
def test_a_damaged_scenarios_file_is_read_or_refused(tmp_path, original):
    assert load(tmp_path / "scenarios", original)
    for seed, pick in picks(300):
        try:
            assert load(tmp_path / "scenarios", mutated(pick, original, WORDS)), seed
        except UsageError as error:
            assert str(tmp_path) in str(error) and len(str(error)) < 6000, seed


def test_a_scenario_of_the_wrong_shape_is_read_or_refused(tmp_path):
    for _, pick in picks(300):
        whole = with_a_part_replaced(pick, {"defaults": SCENARIO, "scenarios": [SCENARIO]})
        with contextlib.suppress(UsageError):
            load(tmp_path / "scenarios", json.dumps(whole))


def test_rows_of_csv_read_back_exactly_with_their_line_numbers():
    for seed, pick in picks(600):
        cells = [[f"<{text(pick, IN_A_CELL)}>" for _ in "abc"] for _ in range(3)]
        file, starts = io.StringIO(), []
        quoting = pick.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.writer(file, delimiter=pick.choice(",;|\t"), lineterminator="\n", quoting=quoting)
        for row in [list("abc"), *cells]:
            starts.append(file.getvalue().count("\n") + 1)
            writer.writerow(row)
        read = csv_rows(file.getvalue(), str, lambda header: header == list("abc"), lambda _: True)
        assert list(read) == [
            (at, dict(zip("abc", row, strict=True))) for at, row in zip(starts[1:], cells, strict=True)
        ], seed


def test_a_damaged_line_of_json_costs_no_other_line():
    for seed, pick in picks(1500):
        records = [{"id": number, "text": short_text(pick)} for number in range(3)]
        first, second, third = map(json.dumps, records)
        read = list(json_rows("\n".join([first, mutated(pick, second).replace("\n", " "), third]), dict))
        assert (read[0], read[-1]) == ((1, records[0]), (3, records[2])), seed


def test_a_damaged_baseline_is_read_or_refused(tmp_path):
    file = tmp_path / "baseline.json"
    original = json.dumps({"totals": {}, "scenarios": [{"name": "a", "trials": 3, "passed": 2, "breaches": 0}]})
    for _, pick in picks(300):
        file.write_text(mutated(pick, original), encoding="utf-8")
        with contextlib.suppress(UsageError):
            load_baseline(file)
