"""Money as people type it has one reading, or none."""

import re
from decimal import Decimal

import pytest
from babel.numbers import list_currencies

from corridor import InvalidValue, Money, UsageError
from corridor.values.money import from_people
from tests.fuzz.noise import ODD, mutated, picks, plain_json

UNITS = [Money(code).unit({}) for code in sorted(list_currencies())]
COMMON = [Money(code).unit({}) for code in ("usd", "jpy", "kwd", "eur", "cad")]
USD = COMMON[0]


def an_amount(pick):
    return pick.choice([1, 1, -1]) * pick.randrange(10 ** pick.randint(1, 20))


def test_what_is_shown_in_any_currency_reads_back_as_the_same_amount():
    for _, pick in picks(10):
        for unit in UNITS:
            amount = an_amount(pick)
            assert from_people({"cents": unit.show(amount)}, {"cents": unit}) == {"cents": amount}, unit


def test_an_amount_in_one_currency_is_never_read_in_another():
    for _, pick in picks(3000):
        shown, unit = pick.sample(pick.choice([UNITS, COMMON]), 2)
        if len(shown.symbol) == 1 and unit.symbol.endswith(shown.symbol):  # $ may stand for CA$
            continue
        with pytest.raises(InvalidValue):
            unit.read(shown.show(an_amount(pick)))


def test_mistyped_text_is_refused_or_read_as_its_digits_say():
    accepted = 0
    for seed, pick in picks(6000):
        unit = pick.choice(COMMON)
        typed = mutated(pick, unit.show(an_amount(pick)), [*ODD, *"0123456789.,-$" * 4])
        try:
            amount = from_people({"cents": typed}, {"cents": unit})["cents"]
        except InvalidValue as error:
            assert (error.code, len(str(error)) < 400) == ("not_money", True), seed
            continue
        accepted += 1
        [number] = re.findall(r"[\d.,]+", typed)
        whole, _, fraction = number.replace(",", "").partition(".")
        assert amount == int(whole + fraction.ljust(unit.digits, "0")) * (-1) ** typed.count("-"), seed
        assert not (unit.digits and re.fullmatch(r"[-\d\s]+", typed)), "it could count cents or dollars"
    assert accepted > 300


def test_only_an_int_or_text_is_an_amount():
    odd = [float("nan"), float("inf"), 1e308, 50.0, Decimal("50.00"), Decimal("sNaN"), True, "9" * 400, b"50"]
    for value in [*odd, *(plain_json(pick, 0) for _, pick in picks(200))]:
        for holder in (list, tuple):
            try:
                [read] = from_people({"lines": holder([value])}, {"lines.0": USD})["lines"]
            except InvalidValue:
                continue
            assert read is None or type(read) is int, value


def test_the_advice_for_a_float_is_the_amount_that_was_meant():
    for cents in range(1, 2000):
        with pytest.raises(InvalidValue, match=re.escape(f'{cents} or "{USD.show(cents)}"')):
            from_people({"cents": cents / 100}, {"cents": USD})


def test_very_long_text_is_refused_before_it_is_parsed():
    with pytest.raises(InvalidValue, match="is not an amount"):
        USD.read("-" + " " * 1_000_000 + "!!5")


@pytest.mark.parametrize("digits", [{"isk": -1}, {"isk": "2"}, {"isk": 2.0}, {"isk": 10**9}, {7: 2}, 2, [("isk", 2)]])
def test_digits_that_are_no_count_are_refused(digits):
    with pytest.raises(UsageError, match="digits"):
        Money(currency_from="currency", digits=digits)
