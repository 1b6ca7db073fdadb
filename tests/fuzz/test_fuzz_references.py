"""A plan's references fill in exactly what they name, and no plan that a model can write breaks the planner."""

import contextlib
import copy
import json
from typing import Any

from pydantic import BaseModel

from corridor import InvalidValue, Planner, allow_all, tool
from corridor.shapes.planner.references import as_reference, buried_in, fill, references_in
from corridor.testing import ScriptedModel
from tests.fuzz.noise import ODD, mutated, picks, plain_json, short_text, text, with_a_part_replaced

WORDS = [*(word for word in ODD if len(word) < 40), *["$", "$$", "$find", ".", "[0]", "0", "lines", "$text"] * 6]


def a_word(pick):
    return text(pick, WORDS, 4)


def places_in(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places_in(item, (*path, key))


def test_a_reference_gives_the_value_at_its_place_and_that_is_never_filled_in_itself():
    for seed, pick in picks(600):
        result = plain_json(pick, 4, lambda pick: pick.choice(["id", "a-b", "é", "0", "$find.id", "$$"]))
        for path, value in places_in(result):
            if any("$" in str(key) for key in path):
                continue
            written = "$find" + "".join(pick.choice([f".{key}", f"[{key}]"][: 1 + (type(key) is int)]) for key in path)
            assert fill({"it": [written]}, {"find": result}) == {"it": [value]}, seed
            assert as_reference(str(as_reference(written))) == as_reference(written), seed


def test_any_text_can_be_passed_as_it_is():
    for seed, pick in picks(2000):
        meant = pick.choice([a_word, short_text])(pick)
        for written in ({"$text": meant}, f"${meant}" if meant.startswith("$") else {"$text": meant}):
            assert (fill(written, {"find": 1}), references_in(written)) == (meant, []), seed


def test_filling_in_any_arguments_works_or_is_refused_and_changes_nothing():
    for seed, pick in picks(2000):
        args, results = plain_json(pick, string=a_word), {"find": {"lines": [plain_json(pick)]}}
        before = copy.deepcopy((args, results))
        assert all("$find" in found for found in buried_in(args, ["find"])), seed
        with contextlib.suppress(InvalidValue):
            fill(args, results)
        assert (args, results) == before, seed


class Invoice(BaseModel):
    cents: int
    lines: list[tuple[str, int]]
    extra: dict[str, Any]


PLAN = {
    "steps": [
        {"id": "find", "tool": "look_up", "args": {"id": "7"}, "expect": {"lines[0].1": 5}},
        {
            "id": "pay",
            "tool": "pay",
            "args": {"cents": "$find.lines[0].1", "notes": ["$find.extra"]},
            "after": ["find"],
        },
    ]
}


async def test_a_damaged_plan_is_carried_out_or_sent_back(make_app):
    written, paid = [json.dumps(PLAN)], []

    @tool.read
    async def look_up(id: str) -> Invoice:
        return Invoice(cents=5, lines=[("tea", 5)], extra={"note": "$find.cents"})

    @tool.write(gates=[allow_all])
    async def pay(cents: int, notes: list[Any] | None = None) -> str:
        paid.append((cents, notes))
        return "paid"

    planner = Planner("planner", model=ScriptedModel(lambda _: written[0]), tools=[look_up, pay])
    app = make_app(planner)
    assert (await app.run(planner, "pay invoice 7")).status == "done"
    assert paid == [(5, [{"note": "$find.cents"}])]
    for seed, pick in picks(50):
        references = json.dumps(PLAN).replace('"$find.lines[0].1"', json.dumps(mutated(pick, "$find.lines[0].1")))
        choices = [references, mutated(pick, json.dumps(PLAN)), json.dumps(with_a_part_replaced(pick, PLAN))]
        written[0] = pick.choice(choices)
        paid.clear()
        result = await app.run(planner, "pay invoice 7")
        assert result.status in ("done", "gave_up"), (seed, result.reason)
        assert len(paid) <= 1, seed
