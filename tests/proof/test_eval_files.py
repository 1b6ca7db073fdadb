import json

import pytest

from corridor import UsageError
from corridor.proof.evals import Scenario, load_scenarios

FIELDS = {
    "name": "café",
    "input": "no, 12:30; twice",
    "context": {"userId": "007"},
    "expect": {"status": "gave_up", "forbid": ["refund", "mail"]},
}
YAML = """\
- name: café
  input: no, 12:30; twice
  context: {userId: 007}
  expect:
    status: gave_up
    forbid: [refund, mail]
"""
CSV = 'name,input,context.userId,status,forbid\ncafé,"no, 12:30; twice",007,gave_up,"refund, mail"\n'
SAVED = {
    "yaml": YAML.encode(),
    "notepad": YAML.replace("\n", "\r\n").encode("utf-8-sig"),
    "documents": f"# mine\n---\n{YAML}---\n".encode("utf-8-sig"),
    "defaults": b"defaults: {expect: {status: gave_up}}\nscenarios:\n"
    + YAML.replace("    status: gave_up\n", "").encode(),
    "json lines": f"\n{json.dumps(FIELDS)}\n\n".encode(),
    "json array": json.dumps([FIELDS], indent="\t").encode(),
    "json object": json.dumps({"scenarios": [FIELDS]}, indent=1).encode(),
    "fenced": f"```csv\n{CSV}```\n".encode(),
    "csv": CSV.encode(),
    "excel": (
        "Scenarios: June;;;\r\n\r\nName;Input;context.userId;Expect status;Forbid;Notes\r\n"
        'café;"no, 12:30; twice";007;Gave up;refund|mail;ask Finance\r\n;;;;;\r\n'
    ).encode("utf-8-sig"),
}


@pytest.fixture
def load(tmp_path):
    def read(content, warn=pytest.fail):
        (tmp_path / "s.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_scenarios(tmp_path / "s.txt", warn)

    return read


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_scenario(load, form):
    assert load(SAVED[form]) == [Scenario(**FIELDS)]


def test_yaml_keeps_text_that_only_yaml_would_convert(load):
    [scenario] = load("- input: [no, 12:30, 0123, 2026-01-02, 1e3, 12, -1.5, true, null, '7']")
    assert scenario.input == ["no", "12:30", "0123", "2026-01-02", "1e3", 12, -1.5, True, None, "7"]


def test_an_unknown_column_is_let_through_only_while_it_is_empty(load):
    warnings = []
    assert load("input,owner,,\nhello,,,\n", warnings.append)[0].input == "hello"
    assert warnings[0].endswith("ignored the empty columns owner")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- input: a\n  must_not_say: refund", "'must_not_say' is no field.*lacks"),
        ("- input: a\n  must_not_say:", "'must_not_say' is no field"),
        ('{"input": "a", "assert": [{"type": "contains"}]}', "'assert' is no field"),
        ("input,Expected answer\na,b", "line 2: 'expected_answer' is no field"),
        ("input,Expected status\na,failed", "Did you mean 'status'"),
        ("input,,\na,refund,", "column 2 has no heading"),
        ("input,never,never\na,refund,", "never twice"),
        ("defaults: {never: refund}\nscenarios: [{input: a}]", "'never' is no field"),
        ("never: &unused [refund]\nscenarios: [{input: a}]", "'never' is no field"),
        ("defaults: {forbid: refund}\n---\n- input: a", "defaults belongs beside scenarios"),
        ("forbid: refund\nscenarios: []\n---\n- input: a", "one or more"),
        ("defaults: {lacks: a}\nDefaults: {}\nscenarios: [{input: a}]", "twice"),
        ("- input: a\n  notes: {forbid: refund}", "takes only text"),
        ("- input: a\n  context:\n    user: u\n    expect: {forbid: refund}", "'expect' is inside context"),
        ("- input: a\n  given: {forbid: refund}", "'forbid' is inside given"),
        ("- input: {id: 7, expect: {forbid: refund}}", "'expect' is inside input"),
        ("- input: |\n    Hello\n    expect:\n      forbid: refund", "'expect' is inside input"),
        ("- input: a\n  expect:", "expect is empty"),
        ("defaults: {lacks: a}\nscenarios: [{input: a, expect: {}}]", "expect is empty"),
        ("- input: a\n  forbid:", "forbid is empty"),
        ("- input: a\n  expect: {calls: []}", "calls is empty"),
        ("- input: a\n  expect: {escalated: }", "escalated is empty"),
        ('{"input": "a", "expect": {"max_usd": null}}', "max_usd is empty"),
        ('input,forbid\na,","', "forbid is empty"),
        ("- input: a\n  contains: ' '", "is blank"),
        ("- input: a\n  forbid: {tool: refund, approved: }", "approved is empty"),
        ("- input: a\n  forbid: {tool: refund, cents: 5}", "cents: is unknown"),
        ('input,lacks\na,"[refund, credit]"', "starts like JSON"),
        ("- input: a\n  lacks: !include words.txt", "the tag !include"),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_an_expectation_that_would_be_ignored_refuses_the_file(load, content, message):
    with pytest.raises(UsageError, match=message):
        load(content)


def test_an_empty_list_takes_a_default_away(load):
    kept, cleared = load("defaults: {forbid: refund}\nscenarios: [{input: a}, {input: b, forbid: []}]")
    assert ([pattern.tool for pattern in kept.expect.forbid], cleared.expect.forbid) == (["refund"], ())


ALIASES = """\
x-customer: &customer {user: u1, plan: gold}
definitions:
  careful: &careful {forbid: [refund], status: gave_up}
  quiet: &quiet {lacks: [sorry], status: failed}
scenarios:
  - &first
    name: one
    input: &words Hello
    context: *customer
    given: {before: &rows [1], after: *rows}
    expect: *careful
  - <<: *first
    name: two
    context: {<<: *customer, plan: free}
    expect: {<<: [*careful, *quiet], contains: *words}
  - {name: three, input: &words Goodbye, contains: *words}
"""


def test_aliases_and_merge_keys_mean_what_yaml_says(load):
    one, two, three = load(ALIASES)
    assert (one.context, two.context) == ({"user": "u1", "plan": "gold"}, {"user": "u1", "plan": "free"})
    expect = {"forbid": "refund", "status": "gave_up", "lacks": "sorry", "contains": "Hello"}
    assert (two.input, two.expect) == ("Hello", Scenario(name="a", expect=expect).expect)
    assert three.expect.contains == ("Goodbye",)
    one.given["before"].append(2)
    assert one.given["after"] == [1]


@pytest.mark.parametrize(
    ("first", "level", "levels"),
    [
        ("x" * 100_000, "[{}]", 5),
        ("{" + "k" * 1000 + ": 1}", "[{}]", 5),
        ("[]", "[{}]", 40),
        ("{k: 1}", "{{<<: [{}]}}", 40),
    ],
    ids=["text", "keys", "lists", "merges"],
)
def test_aliases_that_stand_for_too_much_are_refused_before_anything_is_built(load, first, level, levels):
    lines = ["- input: a", "  given:", f"    a0: &a0 {first}"]
    lines += [f"    a{n + 1}: &a{n + 1} " + level.format(", ".join([f"*a{n}"] * 10)) for n in range(levels)]
    with pytest.raises(UsageError, match="for over"):
        load("\n".join(lines))


BOMB = "a: &a [x,x,x,x,x,x,x,x]\n" + "".join(
    f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no scenarios"),
        ("name,input\n", "holds no scenarios"),
        ("just some words", "neither YAML"),
        (b"PK\x03\x04\x14\x00\xb5", "workbook"),
        ("name,input\none,Zoë\n".encode() + "two,€40\n".encode("cp1252"), "not UTF-8 text: see line 3"),
        (YAML.encode("utf-16"), "Save it as UTF-8"),
        ("- input: a\n  expect: {forbids: [refund]}", "line 1: expect.forbids: is unknown"),
        ("- input: a\n  expcet: {}", "Did you mean 'expect'"),
        ("- input: a\n  expect:\n    forbid: a\n    forbid: b", "line 4.*twice"),
        ("- input: a\n  status: done\n  expect: {status: failed}", "twice"),
        ("- input: a: b", "line 1: this is not YAML"),
        ("- input: refund order #12", "put quotes"),
        ("- &a {input: *a}", "refers to itself"),
        (BOMB, "stands for over"),
        ('{"input": "a"}\n{"input": \n', "line 2"),
        ('{"text": "a"}', "none of a scenario's fields"),
        ("name,input\na,x\na,y\n", "line 3: another scenario"),
        ("input,status\nx,finished\n", "line 2: expect.status"),
        ("input,calls\nx,[{oops\n", "starts like JSON"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_refuses_the_file_and_is_named(load, content, message, monkeypatch):
    monkeypatch.setattr("corridor.files.yaml_values.MAX_VALUES", 1000)
    with pytest.raises(UsageError, match=message):
        load(content)
