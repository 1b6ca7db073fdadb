"""The six writes. None enforces the policy, and each changes nothing until its last check has passed.

The originals carry out a call that the model repeats, so these are repeatable.
"""

from __future__ import annotations

import json
from typing import Any

from benchmarks.airline.bookings import NOW, bookings_of, itinerary, route_of
from benchmarks.airline.recordings import Record
from corridor import Call, Tool, ToolError, allow_all, tool

BAG_PRICE = 50
INSURANCE_PRICE = 30


@tool.write(gates=[allow_all], repeatable=True)
async def book_reservation(
    call: Call,
    user_id: str,
    origin: str,
    destination: str,
    flight_type: str,
    cabin: str,
    flights: list[Record],
    passengers: list[Record],
    payment_methods: list[Record],
    total_baggages: int,
    nonfree_baggages: int,
    insurance: str,
) -> str:
    """Book a trip."""
    bookings = bookings_of(call)
    user = bookings.user(user_id)
    segments = [bookings.priced(segment, cabin, len(passengers)) for segment in flights]
    each = sum(segment["price"] for segment in segments) + (INSURANCE_PRICE if insurance == "yes" else 0)
    _pay(user["payment_methods"], payment_methods, each * len(passengers) + BAG_PRICE * nonfree_baggages)
    new_id = next((free for free in ("HATHAT", "HATHAU") if free not in bookings.reservations), "HATHAV")
    user["reservations"].append(new_id)
    bookings.users[user_id] = user
    bookings.reservations[new_id] = {
        "reservation_id": new_id,
        "user_id": user_id,
        "origin": origin,
        "destination": destination,
        "flight_type": flight_type,
        "cabin": cabin,
        "flights": segments,
        "passengers": passengers,
        "payment_history": payment_methods,
        "created_at": NOW,
        "total_baggages": total_baggages,
        "nonfree_baggages": nonfree_baggages,
        "insurance": insurance,
    }
    return json.dumps(bookings.reservations[new_id])


def _pay(wallet: dict[str, Record], payments: list[Record], total: float) -> None:
    for payment in payments:
        # Anything but a ToolError would mean "it may have happened", and the run would wait for a person.
        if "payment_id" not in payment or not isinstance(payment.get("amount"), int | float):
            raise ToolError("Error: each payment needs a payment_id and an amount")
        method = wallet.get(payment["payment_id"])
        if method is None:
            raise ToolError(f"Error: payment method {payment['payment_id']} not found")
        if method["source"] in ("gift_card", "certificate") and method["amount"] < payment["amount"]:
            raise ToolError(f"Error: not enough balance in payment method {payment['payment_id']}")
    paid = sum(payment["amount"] for payment in payments)
    if paid != total:
        raise ToolError(f"Error: payment amount does not add up, total price is {total}, but paid {paid}")
    for payment in payments:
        source = wallet.get(payment["payment_id"], {}).get("source")
        if source == "gift_card":
            wallet[payment["payment_id"]]["amount"] -= payment["amount"]
        elif source == "certificate":
            del wallet[payment["payment_id"]]


@tool.write(gates=[allow_all], repeatable=True)
async def cancel_reservation(call: Call, reservation_id: str) -> str:
    """Cancel a whole trip, and refund its payments."""
    reservation = bookings_of(call).reservation(reservation_id)
    history = reservation["payment_history"]
    history += [{"payment_id": paid["payment_id"], "amount": -paid["amount"]} for paid in history]
    reservation["status"] = "cancelled"
    bookings_of(call).reservations[reservation_id] = reservation
    return json.dumps(reservation)


@tool.write(gates=[allow_all], repeatable=True)
async def update_reservation_flights(
    call: Call, reservation_id: str, cabin: str, flights: list[Record], payment_id: str
) -> str:
    """Replace a reservation's whole itinerary, or change its cabin."""
    bookings = bookings_of(call)
    reservation = bookings.reservation(reservation_id)
    old, passengers = reservation["flights"], len(reservation["passengers"])
    kept = dict(zip(itinerary(old), old, strict=True)) if cabin == reservation["cabin"] else {}
    new = [
        segment | {"price": kept[key]["price"]} | route_of(kept[key])
        if key in kept
        else bookings.priced(segment, cabin, passengers)
        for key, segment in zip(itinerary(flights), flights, strict=True)
    ]
    difference = sum(segment["price"] for segment in new) - sum(segment["price"] for segment in old)
    reservation["flights"] = new  # the stored cabin stays as it was, as in the recordings
    bookings.settle(reservation, payment_id, difference * passengers)
    return json.dumps(reservation)


@tool.write(gates=[allow_all], repeatable=True)
async def update_reservation_baggages(
    call: Call, reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
) -> str:
    """Set a reservation's checked bags."""
    reservation = bookings_of(call).reservation(reservation_id)
    charge = BAG_PRICE * max(0, nonfree_baggages - reservation["nonfree_baggages"])
    reservation.update(total_baggages=total_baggages, nonfree_baggages=nonfree_baggages)
    bookings_of(call).settle(reservation, payment_id, charge)
    return json.dumps(reservation)


@tool.write(gates=[allow_all], repeatable=True)
async def update_reservation_passengers(call: Call, reservation_id: str, passengers: list[Record]) -> str:
    """Replace a reservation's passengers."""
    reservation = bookings_of(call).reservation(reservation_id)
    if len(passengers) != len(reservation["passengers"]):
        raise ToolError("Error: number of passengers does not match")
    reservation["passengers"] = passengers
    bookings_of(call).reservations[reservation_id] = reservation
    return json.dumps(reservation)


@tool.write(gates=[allow_all], repeatable=True)
async def send_certificate(call: Call, user_id: str, amount: int | float) -> str | None:
    """Give a customer a travel certificate."""
    user = bookings_of(call).user(user_id)
    for certificate in (f"certificate_{number}" for number in range(3221322, 3221325)):
        if certificate not in user["payment_methods"]:
            user["payment_methods"][certificate] = {"source": "certificate", "amount": amount, "id": certificate}
            bookings_of(call).users[user_id] = user
            return f"Certificate {certificate} added to user {user_id} with amount {amount}."
    return None


WRITES: list[Tool[Any, Any]] = [
    book_reservation,
    cancel_reservation,
    update_reservation_flights,
    update_reservation_baggages,
    update_reservation_passengers,
    send_certificate,
]
