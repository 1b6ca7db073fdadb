"""A value comes back from the journal exactly, or is refused with Corridor's own error."""

import contextlib
import dataclasses
import enum
import struct
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import create_model

from corridor import InvalidValue
from corridor.values.canonical import canonical, is_finite
from corridor.values.codec import UNTYPED, codec_for
from corridor.values.packing import as_text, dumps, dumps_quickly, loads, pack, unpack
from tests.fuzz.noise import picks, plain_json, short_text, with_a_part_replaced

ZONES = [None, UTC, timezone(timedelta(hours=-3, seconds=7)), ZoneInfo("Europe/Berlin")]
# The hours that Berlin's clocks skip and repeat, and the ends of time.
MOMENTS = ["2027-03-28T02:30", "2027-10-31T02:30", "0001-01-01T00:00", "9999-12-31T23:59:59.999999"]


class Colour(enum.Enum):
    RED = "red"
    TWO = 2


def a_string(pick):
    return pick.choice([short_text(pick), "$decimal", "$map", "$", "\ud83d\ude00", "\udc00"])


def a_float(pick):
    return pick.choice([struct.unpack("d", pick.randbytes(8))[0], -0.0, 5e-324, 1e22, float("-inf"), float("nan")])


def a_datetime(pick):
    moment = pick.choice([*map(datetime.fromisoformat, MOMENTS), datetime.fromtimestamp(pick.uniform(-3e9, 5e9), UTC)])
    return moment.replace(tzinfo=pick.choice(ZONES), fold=pick.randrange(2))


LEAVES = {
    str: a_string,
    int: lambda pick: pick.choice([1, -1]) * pick.choice([0, 2**63 - 1, 2**63, pick.getrandbits(70), 10**5000]),
    float: a_float,
    bool: lambda pick: pick.random() < 0.5,
    bytes: lambda pick: pick.randbytes(pick.randrange(6)),
    Decimal: lambda pick: Decimal(f"{pick.choice('+-')}{pick.choice([0, 150, 10**40 + 1])}e{pick.randint(-50, 50)}"),
    UUID: lambda pick: UUID(int=pick.getrandbits(128)),
    datetime: a_datetime,
    date: lambda pick: date.fromordinal(pick.randint(1, date.max.toordinal())),
    time: lambda pick: time(pick.randrange(24), 0, 1, pick.choice([0, 7]), pick.choice(ZONES[:3])),
    timedelta: lambda pick: pick.choice([timedelta.min, timedelta.max, timedelta(seconds=pick.uniform(-1e7, 1e7))]),
}
KEYS = [str, int, bool, bytes, Decimal, UUID, date]


def a_type(pick, depth=3, records=True):
    """A type, and a function that makes a value of it."""
    if not depth or pick.random() < 0.2:
        leaves = LEAVES | ({Colour: lambda pick: pick.choice(list(Colour))} if records else {})
        return pick.choice(list(leaves.items()))
    (first, make), (second, other) = a_type(pick, depth - 1, records), a_type(pick, depth - 1, records)
    key = pick.choice(KEYS)

    def some(pick):
        return range(pick.randrange(3))

    kinds = [
        (list[first], lambda pick: [make(pick) for _ in some(pick)]),
        (tuple[first, second], lambda pick: (make(pick), other(pick))),
        (dict[key, first], lambda pick: {LEAVES[key](pick): make(pick) for _ in some(pick)}),
        (set[key], lambda pick: {LEAVES[key](pick) for _ in some(pick)}),
        (frozenset[key], lambda pick: frozenset(LEAVES[key](pick) for _ in some(pick))),
        (first | None, lambda pick: pick.choice([None, make(pick)])),
    ]
    if not records or pick.random() < 0.75:
        return pick.choice(kinds)
    if pick.random() < 0.5:
        record = create_model("Record", first=(first, ...), second=(second, ...))
    else:
        record = dataclasses.make_dataclass("Record", [("first", first), ("second", second)])
    return record, lambda pick: record(first=make(pick), second=other(pick))


def spelled(value):
    """What must come back. It is not the codec's own comparison, which is under test too."""
    match value:
        case dict():
            inside = [(spelled(key), spelled(item)) for key, item in value.items()]
        case list() | tuple():
            inside = [spelled(item) for item in value]
        case set() | frozenset():
            inside = sorted(spelled(item) for item in value)
        case int():
            inside = hex(value)
        case datetime():
            inside = value.isoformat(), getattr(value.tzinfo, "key", None)
        case time():
            inside = value.isoformat()
        case _ if type(value).__name__ == "Record":
            inside = spelled(vars(value))
        case _:
            inside = repr(value)
    return type(value).__name__, inside


def test_a_value_of_any_declared_type_comes_back_exactly():
    for seed, pick in picks(300):
        kind, make = a_type(pick)
        codec = codec_for(kind)
        for value in (make(pick) for _ in range(4)):
            data, first_seen = codec.encode(value, f"seed {seed}")
            for stored in (dumps(data), dumps_quickly(data)):
                assert spelled(codec.decode(loads(stored), "it")) == spelled(first_seen) == spelled(value), seed


def test_a_value_with_no_type_comes_back_exactly_and_has_one_canonical_form():
    for seed, pick in picks(1500):
        value = a_type(pick, records=False)[1](pick)
        data = pack(value, "it")
        back = unpack(loads(dumps(data)))
        assert spelled(back) == spelled(value), seed
        assert dumps(canonical(pack(back, "it")), sort=True) == dumps(canonical(data), sort=True), seed
        assert is_finite(data) == ("'nan'" not in str(spelled(value)) and "inf'" not in str(spelled(value))), seed
        assert isinstance(as_text(value), str)


def test_plain_json_that_looks_like_a_tag_stays_plain():
    for seed, pick in picks(1500):
        value = plain_json(pick, string=a_string)
        for codec in (codec_for(UNTYPED), codec_for(Any)):
            assert spelled(codec.decode(loads(dumps(codec.encode(value, "it")[0])), "it")) == spelled(value), seed


def test_a_value_of_the_wrong_type_is_converted_or_refused_and_is_left_as_it_was():
    refused = 0
    for seed, pick in picks(300):
        codec = codec_for(a_type(pick, 2)[0])
        for value in (a_type(pick, 2, records=False)[1](pick), plain_json(pick), plain_json(pick, 0)):
            before = spelled(value)
            for read in (codec.read, codec.encode):
                try:
                    read(value, "the amount")
                except InvalidValue as error:
                    refused += 1
                    assert "the amount" in str(error), seed
            assert spelled(value) == before, seed
    assert refused > 300


def test_damaged_data_is_read_or_refused_with_corridors_own_error():
    for _, pick in picks(3000):
        data = pack([a_type(pick, 1, records=False)[1](pick)], "it")
        with contextlib.suppress(InvalidValue):
            unpack(with_a_part_replaced(pick, data))
