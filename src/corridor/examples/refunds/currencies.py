"""Amounts are whole numbers, counted as Stripe counts them. That is not always how a currency is written."""

from __future__ import annotations

from decimal import Decimal

# Stripe counts every other currency in hundredths at least, even those written without decimals: ISK, UGX, HUF.
_WHOLE_UNITS = frozenset(
    ["BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"]
)


def checked_currency(currency: str) -> str:
    from babel.numbers import is_currency

    if not is_currency(currency.upper()):
        raise ValueError(f"must be a currency's three-letter code, such as usd, not {currency!r}")
    return currency


def money(cents: int, currency: str) -> str:
    code = currency.upper()
    return f"{Decimal(cents).scaleb(-_exponent(code)):,f} {code}"


def _exponent(code: str) -> int:
    from babel.numbers import get_currency_precision

    if code in _WHOLE_UNITS:
        return 0
    return max(2, get_currency_precision(code))
