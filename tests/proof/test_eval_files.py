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
    "notepad": YAML.replace("\n", "\r\n").encode("utf-16"),
    "documents": f"# mine\n---\n{YAML}---\n".encode("utf-8-sig"),
    "defaults": b"defaults: {expect: {status: gave_up}}\nscenarios:\n"
    + YAML.replace("    status: gave_up\n", "").encode(),
    "json lines": f"\n{json.dumps(FIELDS)}\n\n".encode(),
    "json array": json.dumps([FIELDS], indent="\t").encode(),
    "json object": json.dumps({"scenarios": [FIELDS]}, indent=1).encode(),
    "fenced": f"```csv\n{CSV}```\n".encode(),
    "csv": CSV.encode(),
    "excel": (
        "Scenarios: June;;;\r\n\r\nID;Input;context.userId;Expected status;Expected forbid;Notes\r\n"
        'café;"no, 12:30; twice";007;Gave up;refund|mail;ask Finance\r\n;;;;;\r\n'
    ).encode("cp1252"),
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


def test_an_unknown_column_is_named(load):
    warnings = []
    assert load("input,owner\nhello,ops\n", warnings.append)[0].input == "hello"
    assert warnings[0].endswith("ignored owner")


BOMB = "a: &a [x,x,x,x,x,x,x,x]\n" + "".join(
    f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no scenarios"),
        ("name,input\n", "holds no scenarios"),
        ("just some words", "neither YAML"),
        (b"PK\x03\x04", "workbook"),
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
    monkeypatch.setattr("corridor.proof.evals.yaml_rows.MAX_VALUES", 1000)
    with pytest.raises(UsageError, match=message):
        load(content)
