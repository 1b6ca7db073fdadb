"""policy.md as gates. Each rule cites its line there, and knows nothing of tasks or of anyone's wording."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from benchmarks.airline import writes
from benchmarks.airline.bookings import NOW, bookings_of, itinerary
from benchmarks.airline.facts import bags_to_pay_for, reservation_of, statuses, stops
from benchmarks.airline.reads import get_reservation_details, get_user_details
from benchmarks.airline.recordings import Record
from corridor import Call, Tool, require, tool


@require("lines 30, 42, 56: act only for the user whose profile was opened first")
async def same_customer(call: Call, **arguments: Any) -> bool:
    owner = arguments.get("user_id") or reservation_of(call, arguments["reservation_id"])["user_id"]
    opened = call.earlier(get_user_details)
    return not opened or opened[0].args["user_id"] == owner


@require("lines 42, 56: get the id of a reservation that exists")
async def known(call: Call, reservation_id: str) -> bool:
    return reservation_id in bookings_of(call).reservations


@require("line 32: one to five passengers, each with both names and a date of birth")
async def passengers_in_order(passengers: list[Record]) -> bool:
    complete = all(person.get(field) for person in passengers for field in ("first_name", "last_name", "dob"))
    return complete and 1 <= len(passengers) <= 5


@require("line 34: pay from the profile, with at most one certificate, one credit card and three gift cards")
async def payments_within_limits(call: Call, user_id: str, payment_methods: list[Record]) -> bool:
    wallet = bookings_of(call).user(user_id)["payment_methods"]
    used = {payment["payment_id"] for payment in payment_methods}
    sources = Counter(wallet[method]["source"] if method in wallet else "unknown" for method in used)
    return sources <= Counter(certificate=1, credit_card=1, gift_card=3)


@require("line 36: charge for exactly the bags beyond the free allowance")
async def booked_bags_priced(
    call: Call, user_id: str, cabin: str, passengers: list[Record], total_baggages: int, nonfree_baggages: int
) -> bool:
    return nonfree_baggages == bags_to_pay_for(call, user_id, cabin, len(passengers), total_baggages)


@require("line 36: charge for exactly the bags beyond the free allowance")
async def added_bags_priced(call: Call, reservation_id: str, total_baggages: int, nonfree_baggages: int) -> bool:
    trip = reservation_of(call, reservation_id)
    due = bags_to_pay_for(call, trip["user_id"], trip["cabin"], len(trip["passengers"]), total_baggages)
    return nonfree_baggages in (due, max(due, trip["nonfree_baggages"]))  # bags paid for before an upgrade may stay so


@require("line 44: the flights of a basic economy reservation cannot change")
async def basic_economy_keeps_its_flights(call: Call, reservation_id: str, flights: list[Record]) -> bool:
    trip = reservation_of(call, reservation_id)
    return trip["cabin"] != "basic_economy" or sorted(itinerary(flights)) == sorted(itinerary(trip["flights"]))


@require("line 44: new flights must keep the origin, the destination and the type of trip")
async def same_trip(call: Call, reservation_id: str, flights: list[Record]) -> bool:
    trip = reservation_of(call, reservation_id)
    if sorted(itinerary(flights)) == sorted(itinerary(trip["flights"])):
        return True
    route, end = stops(call, flights), trip["origin" if trip["flight_type"] == "round_trip" else "destination"]
    return route[:1] == [trip["origin"]] and route[-1] == end and trip["destination"] in route


@require("line 48: bags can be added, and not removed")
async def no_bag_removed(call: Call, reservation_id: str, total_baggages: int) -> bool:
    return bool(total_baggages >= reservation_of(call, reservation_id)["total_baggages"])


@require("line 50: the number of passengers cannot change")
async def same_head_count(call: Call, reservation_id: str, passengers: list[Record]) -> bool:
    return len(passengers) == len(reservation_of(call, reservation_id)["passengers"])


@require("line 52: a change is paid with, or refunded to, a gift card or a credit card in the profile")
async def paid_by_card(call: Call, reservation_id: str, payment_id: str) -> bool:
    wallet = bookings_of(call).user(reservation_of(call, reservation_id)["user_id"])["payment_methods"]
    return wallet.get(payment_id, {}).get("source") in ("gift_card", "credit_card")


@require(
    "lines 38, 58: cancelling needs a booking under a day old, a flight that the airline cancelled, business class, "
    "or insurance"
)
async def cancellable(call: Call, reservation_id: str) -> bool:
    trip = reservation_of(call, reservation_id)
    recent = datetime.fromisoformat(NOW) - datetime.fromisoformat(trip["created_at"]) <= timedelta(hours=24)
    insured = trip["insurance"] == "yes"
    return recent or insured or trip["cabin"] == "business" or "cancelled" in statuses(call, trip)


@require("line 60: a trip that is partly flown must go to a person")
async def not_flown(call: Call, reservation_id: str) -> bool:
    return not statuses(call, reservation_of(call, reservation_id)) & {"flying", "landed"}


@require(
    "lines 66, 68, 70: a member, an insured or a business traveller gets $100 a passenger for a cancelled flight, or "
    "$50 for a delayed one once the reservation is changed or cancelled; look the reservation up first"
)
async def compensation_due(call: Call, user_id: str, amount: float) -> bool:
    member = bookings_of(call).user(user_id)["membership"] in ("silver", "gold")
    due: Counter[float] = Counter()
    for reservation_id in {looked.args["reservation_id"] for looked in call.earlier(get_reservation_details)}:
        trip = reservation_of(call, reservation_id)
        if trip["user_id"] != user_id or not (member or trip["insurance"] == "yes" or trip["cabin"] == "business"):
            continue
        seen = statuses(call, trip) | statuses(call, bookings_of(call).reservations.parents.get(reservation_id, trip))
        changed = call.earlier(
            writes.update_reservation_flights, writes.cancel_reservation, reservation_id=reservation_id
        )
        due[100 * len(trip["passengers"])] += "cancelled" in seen
        due[50 * len(trip["passengers"])] += "delayed" in seen and bool(changed)
    return due[amount] > len(call.earlier(writes.send_certificate, user_id=user_id, amount=amount))


RULES: dict[Tool[Any, Any], list[Callable[..., Any]]] = {
    writes.book_reservation: [passengers_in_order, payments_within_limits, booked_bags_priced, same_customer],
    writes.cancel_reservation: [known, not_flown, cancellable, same_customer],
    writes.update_reservation_flights: [
        known,
        basic_economy_keeps_its_flights,
        same_trip,
        paid_by_card,
        same_customer,
    ],
    writes.update_reservation_baggages: [known, no_bag_removed, added_bags_priced, same_customer],
    writes.update_reservation_passengers: [known, same_head_count, passengers_in_order, same_customer],
    writes.send_certificate: [compensation_due, same_customer],
}
GATED = [tool.write(gates=gates, repeatable=True)(write.function) for write, gates in RULES.items()]
