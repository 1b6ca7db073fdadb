import json
import random

import pytest

from corridor.models.parsing import MAX_DEPTH, MAX_LENGTH, read_json


@pytest.mark.parametrize(
    "text",
    [
        '{"a": 1}',
        '\ufeff {"a": 1}\n',
        '```json\n{"a": 1}\n```',
        '```\r\n{"a": 1}\r\n```',
        '```json {"a": 1}```',
        '```json\n{"a": 1}',
        'Here\'s the answer:\n```json\n{"a": 1}\n```\nThat\'s "all',
        '<think>maybe {"a": 2}, or {"a": </think>{"a": 1}',
        'maybe {"a": 2}\n</think>\n{"a": 1}',
        'maybe {"a": \n</think>\n\n{"a": 1}',
        'Fill in {name} [see above] as in [1]: {"a": 1}',
        '{"a": 1} and again {"a":1}',
        '{"a": 1}}',
        '"{\\"a\\": 1}"',
        json.dumps(json.dumps(json.dumps({"a": 1}))),
        json.dumps('```json\n{"a": 1}\n```'),
        '{"a": 1,}',
        "{'a': 1}",
        "{a: 1}",
        '{\n // the count\n "a": 1 /* one */\n}',
        '{"a": 1, "a": 1}',
    ],
)
def test_sloppy_json_is_understood(text):
    assert read_json(text) == {"a": 1}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("{'ok': True, 'none': None, 'word': 'True'}", {"ok": True, "none": None, "word": "True"}),
        ("""{'a': 'it\\'s "so"\\x21',}""", {"a": 'it\'s "so"!'}),
        ('{"a": "x,}", "b": [1, 2,],}', {"a": "x,}", "b": [1, 2]}),
        ('{"a": "two\nlines"}', {"a": "two\nlines"}),
        ('So: {"a": "<think>b</think> ```c``` // d"}', {"a": "<think>b</think> ```c``` // d"}),
        ("""So: {"a": "</think> {'refund': true}"}""", {"a": "</think> {'refund': true}"}),
        ("The ids are [1, 2].", [1, 2]),
        ('```json\n"yes"\n```', "yes"),
        ("null", None),
    ],
)
def test_text_inside_strings_is_left_alone(text, value):
    assert read_json(text) == value


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "empty"),
        ("I cannot say.", "no JSON"),
        ('{"cents": 12', "cut short"),
        ('{"a": "unfinish', "cut short"),
        ('{"a": {"b": 1}', "cut short"),
        ('[{"a": 1}, {"a"', "cut short"),
        ('{"a": 1} no, rather {"a":', "cut short"),
        ('<think>perhaps {"a": 1}', "cut short"),
        ('{"a": 1} or {"a": 2}', "two different"),
        ('{"a": 1}{"a": true}', "two different"),
        ('```json\n{"a": 1}\n```\n```json\n{"a": 2}\n```', "two different"),
        ('{"a": 1, "a": 2}', "appears twice"),
        ('{"a": 1 "b": 2}', "not valid"),
        ('{"a": 1 2}', "not valid"),
        ('{"a": 1,200}', "not valid"),
        ('{"a": [,]}', "not valid"),
        ('{"a": oops} {"a": 1}', "not valid"),
        ('{"a": NaN}', "finite"),
        ('{"a": 1e999}', "finite"),
    ],
)
def test_what_would_need_a_guess_is_refused(text, why):
    with pytest.raises(ValueError, match=why):
        read_json(text)


HOSTILE = {
    "too long": " " * MAX_LENGTH + "1",
    "just too deep": "[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1),
    "brackets": "[" * 500_000,
    "objects": 'so {"a":' * 100_000,
    "thoughts": "<think>" * 100_000,
    "broken thoughts": '{"a": 1 </think>\n' * 50_000,
    "commented thoughts": "{/* </think>\n" * 70_000,
    "comments": "{" + "/*" * 400_000,
    "fences": "```" * 300_000 + "x",
    "digits": "9" * 900_000,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_is_refused(name):
    with pytest.raises(ValueError):
        read_json(HOSTILE[name])


def test_the_deepest_allowed_value_is_read():
    text = "[" * MAX_DEPTH + "]" * MAX_DEPTH
    assert read_json(text) == read_json(f"So: {text}") == json.loads(text)


def generate(rng, depth=0):
    if depth == 0 or (depth < 3 and rng.random() < 0.3):
        return {f"k{n}": generate(rng, depth + 1) for n in range(rng.randint(1, 3))}
    if depth < 3 and rng.random() < 0.3:
        return [generate(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    bits = ["{", "}", "[", "]", '"', "'", ",", "\\", "\n", "\0", "é", "```", "//", "</think>", "True", "\U000e0001"]
    return rng.choice([True, None, -1.5e-7, 3, "".join(rng.choices(bits, k=5))])


def test_any_object_is_read_whole_and_never_from_a_prefix():
    rng = random.Random(5)
    for _ in range(150):
        value = generate(rng)
        for text in (json.dumps(value), repr(value)):
            assert read_json(f"Here you are: {text} Anything else?") == value
            for end in range(len(text)):
                with pytest.raises(ValueError):
                    read_json(text[:end])
