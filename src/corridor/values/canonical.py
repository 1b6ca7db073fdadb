"""Values in a write's arguments that could get past a gate or a business key by their form alone."""

from __future__ import annotations

from datetime import UTC
from decimal import Decimal

from corridor.values.packing import Json, dumps, tag_of, unpack


def is_finite(data: Json) -> bool:
    """Whether every number in packed data is. A NaN passes any test of the form `amount > limit`."""
    if isinstance(data, list):
        return all(map(is_finite, data))
    if not isinstance(data, dict):
        return True
    tag = tag_of(data)
    return Decimal(data[tag]).is_finite() if tag in ("$float", "$decimal") else all(map(is_finite, data.values()))


def canonical(data: Json) -> Json:
    """Packed data with one spelling for equal values: 10.0 and 10.00, or one instant in two zones.

    Stored keys are hashes of this, so its form can never change.
    """
    if isinstance(data, list):
        return [canonical(item) for item in data]
    if isinstance(data, float):
        return int(data) if data.is_integer() else data
    if not isinstance(data, dict):
        return data
    match tag := tag_of(data):
        case "$decimal":
            return {tag: _shortest(unpack(data))}
        case "$datetime" if (moment := unpack(data)).utcoffset() is not None:
            since = moment - moment.min.replace(tzinfo=UTC)  # a conversion could overflow at either end of time
            return {"$instant": [since.days, since.seconds, since.microseconds]}
        case "$set" | "$frozenset" | "$map":
            return {tag: sorted(canonical(data[tag]), key=lambda item: dumps(item, sort=True))}
    return {key: canonical(item) for key, item in data.items()}


def _shortest(number: Decimal) -> str:
    """Not `normalize`, which rounds to the thread's precision."""
    sign, digits, exponent = number.as_tuple()
    written = "".join(map(str, digits))
    kept = written.rstrip("0")
    if not kept or not isinstance(exponent, int):
        return "0" if number.is_zero() else str(number)
    return f"{'-' * sign}{kept}e{exponent + len(written) - len(kept)}"
