"""A value comes back from the journal exactly, or the error names the field."""

import dataclasses
import enum
import random
import struct
import subprocess
import sys
import tracemalloc
from collections import deque
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy
import pytest
from pydantic import BaseModel, ConfigDict, Field, SecretStr

from corridor import Agent, InvalidValue, ToolError, flow, tool
from corridor.testing import ScriptedModel, use
from corridor.values.codec import UNTYPED, codec_for
from corridor.values.packing import MAX_BYTES, dumps, dumps_sorted, loads
from tests.support import finish

ODD = "nul\0 lone\ud800 pair\ud83d\ude00 real😀 \u2028 \r\n '\"\\ %s ${x}"


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Line:
    price: Decimal
    raw: bytes


class Point(NamedTuple):
    x: int
    y: float


class Order(BaseModel):
    model_config = ConfigDict(strict=True)
    id: UUID = Field(alias="orderId")
    colour: Colour
    text: str
    ratio: float
    extra: dict[str, Any]


CASES = [
    (str, ODD),
    (UNTYPED, {ODD: [float("nan"), float("-inf"), -0.0, 5e-324, 1.0, 10**30, -(2**5000)], "x": {"$decimal": "1"}}),
    (float, float("nan")),
    (Decimal, Decimal("1.50")),
    (str | Decimal, Decimal("1")),
    (bytes, b"\xff\x00"),
    (datetime, datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))),
    (datetime, datetime(2026, 1, 1, tzinfo=timezone(timedelta(hours=-3)))),
    (tuple[date, time, timedelta], (date(2026, 1, 1), time(1, 2, tzinfo=UTC), timedelta(days=-1, microseconds=1))),
    (dict[int, frozenset[str]], {1: frozenset({"a"})}),
    (dict[Colour, deque[int]], {Colour.RED: deque([1])}),
    (list[Line], [Line(Decimal("0.10"), b"\x80")]),
    (Point, Point(1, 2.0)),
    (PurePosixPath, PurePosixPath("a/b")),
    (Order, Order(orderId=UUID(int=1), colour=Colour.RED, text=ODD, ratio=float("inf"), extra={"d": Decimal(2)})),
]


@pytest.mark.parametrize(("kind", "value"), CASES, ids=range(len(CASES)))
async def test_values_survive_input_steps_approvals_and_output(make_app, kind, value):
    async def keep(value):
        return value

    async def main(run, value):
        return await run.call(save, value=await run.step("keep", keep, value))

    if kind is not UNTYPED:
        keep.__annotations__ = main.__annotations__ = {"value": kind, "return": kind}
    save, main = tool.write(keep), flow(main)
    waiting = await make_app(main).run(main, value)
    assert repr((await finish(make_app(main), waiting)).output) == repr(value)


def test_any_string_and_any_float_survive():
    rng = random.Random(7)
    codec = codec_for(list[str | float])
    for _ in range(300):
        text = "".join(chr(rng.choice([rng.randrange(0x110000), rng.randrange(0xD7F0, 0xE010)])) for _ in range(9))
        values = [text, struct.unpack("d", rng.randbytes(8))[0]]
        assert repr(codec.decode(loads(dumps(codec.encode(values, "v")[0])), "v")) == repr(values)


async def test_odd_text_survives_names_keys_models_and_errors(make_app):
    @tool.read
    async def echo(text: Annotated[str, Field(description="anything")]) -> Line:
        raise ToolError(text)

    agent = Agent("a", model=ScriptedModel([use("echo", text=ODD), ODD]), instructions=ODD, tools=[echo])

    @flow
    async def main(run):
        said = await run.parallel({ODD: lambda r: r.call(agent, ODD), "a/b#0": lambda r: r.step(ODD, str)})
        await run.review(ODD, {ODD: ODD})
        raise ValueError(said[ODD])

    app = make_app(main)
    result = await finish(app, await app.run(main, context={ODD: ODD}))
    assert result.reason == f"ValueError: {ODD}"
    assert (await app.verify(result.id)).ok


class Base(BaseModel):
    n: int


class Derived(Base):
    more: int


class Login(BaseModel):
    password: SecretStr


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def looped():
    value = []
    value.append(value)
    return value


def bomb():
    value = ["x" * 1000]
    for _ in range(60):
        value = [value, value]
    return value


@pytest.mark.parametrize(
    ("kind", "make", "message"),
    [
        (UNTYPED, lambda: {"a": [1, Decimal(1)]}, r"at a\.1, is of type Decimal.*declare its type"),
        (UNTYPED, lambda: {"a": (1, 2)}, "at a, is of type tuple"),
        (UNTYPED, lambda: {1: 2}, "not plain JSON"),
        (dict[str, Base], lambda: {"k": Derived(n=1, more=2)}, "at k, would not come back"),
        (dict[str, Any], lambda: {"k": Base(n=1)}, "at k, would not come back"),
        (dict[str, Any], lambda: {"k": object()}, "at k, is of type object"),
        (Login, lambda: Login(password="hunter2"), "at password, would not come back"),
        (Base, lambda: {"n": "x"}, "n: Input should be a valid integer"),
        (UNTYPED, lambda: nested(5000), "nested over 100"),
        (list[Any], lambda: nested(5000), "nested over 100"),
        (UNTYPED, looped, "holds itself"),
        (list[Any], looped, "holds itself"),
        (str, lambda: "x" * 2**24, "larger than 16 MiB"),
        (UNTYPED, bomb, "larger than 16 MiB"),
        (list[Any], bomb, "larger than 16 MiB"),
        (str, lambda: "汉" * 6_000_000, "larger than 16 MiB"),
        (UNTYPED, lambda: {"汉" * 6_000_000: 1}, "larger than 16 MiB"),
        (str, lambda: "\0" * 3_000_000, "larger than 16 MiB"),
        (bytes, lambda: b"x" * 13_000_000, "larger than 16 MiB"),
        (list[float], lambda: [1 / 3] * 1_000_000, "larger than 16 MiB"),
        (list[int], lambda: [2**62] * 1_000_000, "larger than 16 MiB"),
        (list[Decimal], lambda: [Decimal("1" * 1000)] * 17_000, "larger than 16 MiB"),
        (UNTYPED, lambda: numpy.broadcast_to(1.0, (10**6, 10**6)), "larger than 16 MiB"),
    ],
)
def test_what_would_not_come_back_is_refused_by_name(kind, make, message):
    with pytest.raises(InvalidValue, match=message):
        codec_for(kind).encode(make(), "the value")


@pytest.mark.parametrize("kind", [str, UNTYPED])
def test_the_limit_is_on_the_bytes_that_are_stored(kind):
    text = "汉" * 5_000_000 + "x" * (MAX_BYTES - 15_000_002)
    assert len(dumps(codec_for(kind).encode(text, "it")[0])) == MAX_BYTES
    with pytest.raises(InvalidValue, match="larger than 16 MiB"):
        codec_for(kind).encode(text + "x", "it")


def test_the_limit_holds_for_a_tools_arguments_together():
    @tool.read
    async def compare(a: str, b: str) -> None: ...

    with pytest.raises(InvalidValue, match="larger than 16 MiB"):
        compare.parameters.encode({"a": "x" * 9_000_000, "b": "x" * 9_000_000})


def test_too_many_models_are_refused_before_they_are_copied():
    class Row(BaseModel):
        text: str

    codec, rows = codec_for(list[Row]), [Row(text="x" * 200)] * 100_000
    tracemalloc.start()
    try:
        with pytest.raises(InvalidValue, match="larger than 16 MiB"):
            codec.encode(rows, "it")
        assert tracemalloc.get_traced_memory()[1] < 4 * 2**20
    finally:
        tracemalloc.stop()


def test_a_long_list_comes_back_whole():
    codec, rows = codec_for(list[Base]), [Base(n=n) for n in range(25_000)]
    assert codec.decode(codec.encode(rows, "it")[0], "it") == rows


class Summary(BaseModel):
    figures: dict[str, Any]


@pytest.mark.parametrize(
    ("kind", "value", "native"),
    [
        (UNTYPED, numpy.int64(3), 3),
        (UNTYPED, {"a": [numpy.float64(0.5), numpy.bool_(True)], numpy.str_("b"): 1}, {"a": [0.5, True], "b": 1}),
        (UNTYPED, numpy.eye(2, dtype="float32"), [[1.0, 0.0], [0.0, 1.0]]),
        (int, numpy.uint8(3), 3),
        (float, numpy.float64(0.5), 0.5),
        (bool, numpy.bool_(True), True),
        (str, numpy.str_("a"), "a"),
        (list[int], numpy.arange(2), [0, 1]),
        (dict[Any, Any], {numpy.int64(1): numpy.datetime64("2025-03-01")}, {1: date(2025, 3, 1)}),
        (Any, numpy.datetime64("2025-03-01T09:30", "ns"), datetime.fromisoformat("2025-03-01T09:30")),
        (Summary, Summary(figures={"n": numpy.int64(3)}), Summary(figures={"n": 3})),
    ],
)
def test_numpys_values_are_recorded_as_pythons_own(kind, value, native):
    codec = codec_for(kind)
    data, first = codec.encode(value, "it")
    assert repr(first) == repr(codec.decode(loads(dumps(data)), "it")) == repr(native)


def test_numpy_is_not_imported():
    program = "import sys; from corridor import Agent, App; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


async def test_the_first_execution_gets_a_copy(make_app):
    original = {"a": [1]}

    @flow
    async def main(run):
        (await run.step("get", lambda: original))["a"].append(2)

    await make_app(main).run(main)
    assert original == {"a": [1]}


@pytest.mark.parametrize("value", [{"n": 1}, {"n": True}, {"n": "1"}, {"$n": 1}, {"n": 2**70}, {"n": None}, {}])
@pytest.mark.parametrize("kind", [dict[str, int | None], dict[str, float | None], dict[str, bool | int | str | None]])
def test_a_flat_dict_is_first_seen_exactly_as_a_replay_will_see_it(kind, value):
    codec = codec_for(kind)
    data, first = codec.encode(value, "it")
    assert repr(first) == repr(codec.decode(loads(dumps(data)), "it")) == repr(codec.check(value, "it"))
    assert len({id(value), id(data), id(first)}) == 3


def test_the_quick_spelling_of_a_flat_dict_is_the_usual_one():
    """Recorded digests were made from the usual one."""
    pick = random.Random(3)
    letters = [*map(chr, range(0x100)), "\u2028", "\ud800", "\U0001f600", "\uffff"]

    def text():
        return "".join(pick.choices(letters, k=pick.randrange(6)))

    for _ in range(2000):
        values = [text(), pick.randrange(-(2**63), 2**63), True, None, pick.random() * 1e20, [text()]]
        data = {text(): pick.choice(values) for _ in range(pick.randrange(4))}
        assert dumps_sorted(data) == dumps(data, sort=True)
