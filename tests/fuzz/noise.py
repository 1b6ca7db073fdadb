"""Seeded input for the property tests. CORRIDOR_FUZZ=N makes each try N times as many cases."""

import os
import random

ODD = [
    *"\"'\\/{}[]()<>:,;|#$%&*-+.=@!?~^`_ \t\r\n\x00\x1b\x7f\x85\xa0\u2028\ufeff\u202eé²٣０İß😀",
    *["null", "true", "NaN", "Infinity", "-0", "1e999", "0x1f", "007", "9" * 30, "9" * 5000, "\\ud800", "\\u0000"],
    *["[" * 1200, '{"a":' * 1200, "{}", "[]", '""', "---", "```", "<<", "!!set", "&a", "*a", "\r\n"],
]


def picks(count):
    """A generator of its own for each case, so that a failure is found again from the seed that pytest shows."""
    for seed in range(count * int(os.environ.get("CORRIDOR_FUZZ", "1"))):
        yield seed, random.Random(seed)


def text(pick, words=ODD, longest=6):
    return "".join(pick.choices(words, k=pick.randint(0, longest)))


def short_text(pick):
    return text(pick, [word for word in ODD if len(word) < 40] + list("abcXYZ019"))


def mutated(pick, original, words=ODD):
    """With a few pieces dropped, doubled, moved or replaced, or cut short."""
    for _ in range(pick.choice([1, 1, 2, 4])):
        start = pick.randint(0, len(original))
        end = start + pick.choice([0, 1, 1, 3, 20])
        elsewhere = pick.randint(0, len(original))
        pieces = ["", original[start:end] * 2, original[elsewhere : elsewhere + 12], *pick.choices(words, k=4)]
        original = original[:start] + pick.choice(pieces) + (original[end:] if pick.random() < 0.95 else "")
    return original


def plain_json(pick, depth=3, string=short_text):
    kind = pick.randrange(8 if depth else 6)
    if kind == 6:
        return [plain_json(pick, depth - 1, string) for _ in range(pick.randrange(4))]
    if kind == 7:
        return {string(pick): plain_json(pick, depth - 1, string) for _ in range(pick.randrange(4))}
    number = pick.choice([0, -1, 7, 2**63, -(10**30)])
    return [None, pick.random() < 0.5, number, pick.uniform(-1e6, 1e6), string(pick), string(pick)][kind]


def with_a_part_replaced(pick, data):
    """Well-formed still, but of the wrong shape somewhere."""
    if not isinstance(data, list | dict) or not data or pick.random() < 0.15:
        return plain_json(pick, 2)
    copy = data.copy()
    place = pick.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if pick.random() < 0.1:
        del copy[place]
    else:
        copy[place] = with_a_part_replaced(pick, data[place])
    return copy
