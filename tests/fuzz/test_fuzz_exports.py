"""A damaged export is never read as intact, unless it says just what the original did."""

import json

import pytest

from corridor import UsageError, allow_all, flow, tool
from corridor.records import export, verify_export
from tests.fuzz.noise import mutated, picks, with_a_part_replaced


@tool.write(gates=[allow_all])
async def pay(note: str) -> str:
    return note


@flow
async def ticket(run, note: str) -> str:
    return await run.call(pay, note)


@pytest.fixture
async def original(make_app, tmp_path):
    app = make_app(ticket)
    for id, note in [("1", "plain"), ("True", "é\u2028😀"), ("odd", "\udc00")]:
        await app.run(ticket, note, id=id, tenant="None")
    await export(app, tmp_path / "export.jsonl", key="k")
    assert [found.ok for found in verify_export(tmp_path / "export.jsonl", key="k").values()] == [True] * 3
    return (tmp_path / "export.jsonl").read_text()


def passes(file, content):
    file.write_bytes(content)
    try:
        found = verify_export(file, key="k")
    except UsageError:
        return False
    assert file.read_bytes() == content
    assert all(each.ok or each.problem for each in found.values())
    return all(each.ok for each in found.values())


def meaning(text):
    """As another program would read it. Runs may come in any order."""
    lines = [json.loads(line) for line in text.removeprefix("\ufeff").replace("\r", "\n").split("\n") if line.strip()]
    return sorted(json.dumps(line, sort_keys=True) for line in lines)


def test_damaged_text(original, tmp_path):
    for seed, pick in picks(700):
        damaged = mutated(pick, original)
        assert not passes(tmp_path / "damaged", damaged.encode()) or meaning(damaged) == meaning(original), seed


def test_damaged_bytes(original, tmp_path):
    for seed, pick in picks(300):
        damaged = bytearray(original.encode())
        damaged[pick.randrange(len(damaged))] ^= 1 << pick.randrange(8)
        assert not passes(tmp_path / "damaged", bytes(damaged)) or meaning(damaged.decode()) == meaning(original), seed


def test_lines_of_the_wrong_shape_or_in_the_wrong_place(original, tmp_path):
    for seed, pick in picks(700):
        lines = [json.loads(line) for line in original.splitlines()]
        here, there = pick.randrange(len(lines)), pick.randrange(len(lines))
        lines[here] = pick.choice([lines[there], *(with_a_part_replaced(pick, lines[here]) for _ in range(3))])
        damaged = "".join(json.dumps(line) + "\n" for line in lines)
        assert not passes(tmp_path / "damaged", damaged.encode()) or damaged == original, seed


@pytest.mark.parametrize(
    ("written", "respelled"),
    [
        ('"id": "1"', '"id": 1'),
        ('"id": "True"', '"id": true'),
        ('"tenant": "None"', '"tenant": null'),
        ('"keyed": true', '"keyed": 1'),
        ('"corridor_export": 1', '"corridor_export": true'),
        ('"seq": 1,', '"seq": 1.0,'),
        ('"path": ""', '"path": "\\ud800"'),
        ('"payload_base64": "', '"payload_base64": "* * *'),
    ],
)
def test_a_field_that_another_reader_would_take_for_something_else(original, tmp_path, written, respelled):
    assert written in original
    assert not passes(tmp_path / "damaged", original.replace(written, respelled, 1).encode())
