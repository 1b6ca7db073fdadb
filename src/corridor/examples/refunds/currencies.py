"""Amounts are whole numbers, counted as Stripe counts them. That is not always how a currency is written."""

from __future__ import annotations

from decimal import Decimal

from babel.numbers import get_currency_precision, is_currency, list_currencies

from corridor import Money

# Stripe counts every other currency in hundredths at least, even those written without decimals: ISK, UGX, HUF.
_WHOLE_UNITS = frozenset(
    ["BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"]
)


def _digits(code: str) -> int:
    return 0 if code in _WHOLE_UNITS else max(2, get_currency_precision(code))


AS_STRIPE_COUNTS = Money(
    currency_from="currency",
    digits={code: _digits(code) for code in list_currencies() if _digits(code) != get_currency_precision(code)},
)


def checked_currency(currency: str) -> str:
    if not is_currency(currency.upper()):
        raise ValueError(f"must be a currency's three-letter code, such as usd, not {currency!r:.60}")
    return currency


def money_with_code(cents: int, currency: str) -> str:
    """`24.00 USD`, exactly as the first release wrote it: a reply that is on its way must keep its text."""
    code = currency.upper()
    digits = 2
    if code in ("CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF"):
        digits = 0
    elif code in ("BHD", "JOD", "KWD", "OMR", "TND"):
        digits = 3
    return f"{Decimal(cents).scaleb(-digits):,} {code}"


def money(cents: int, currency: str) -> str:
    unit = AS_STRIPE_COUNTS.unit({"currency": currency})
    assert unit is not None  # the billing records' currencies were checked as they were loaded
    return unit.show(cents)
