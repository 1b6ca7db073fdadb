"""policy.md as gates. Each rule cites its line there, and knows nothing of tasks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from benchmarks.airline import writes
from benchmarks.airline.bookings import NOW, bookings_of, itinerary
from benchmarks.airline.facts import bags_to_pay_for, customer_said, reservation_of, statuses, stops
from benchmarks.airline.reads import get_reservation_details
from benchmarks.airline.recordings import Record
from corridor import Call, Tool, require, tool

_YES = (
    r"\b(yes|yeah|yep|sure|ok(ay)?|confirm\w*|proceed\w*|go (ahead|with|for)|let.s|correct|agree\w*"
    r"|(please|just) (do|use|book|cancel|change|update|add|upgrade|downgrade))\b"
)
_HEALTH_OR_WEATHER = (
    r"\b(health|ill(ness)?|sick\w*|unwell|not (feeling|been) well|medical|hospital\w*|doctor|surgery|injur\w+|flu|covid"
    r"|weather|\w*storms?|hurricane|snow\w*|blizzard|flood\w*)\b"
)
_COMPENSATION = r"compensat|certificate|voucher|reimburs|refund|gesture|make (it )?up|credit\b(?! card)"


@require("line 7: the customer must say yes first, or give the order")
async def confirmed(call: Call) -> bool:
    return customer_said(call, _YES, last=True)


@require("lines 30, 42, 56: get the customer's user id first, and act only for that user")
async def identified(call: Call, **arguments: Any) -> bool:
    owner = arguments.get("user_id") or reservation_of(call, arguments.get("reservation_id", ""))["user_id"]
    return customer_said(call, rf"\b{re.escape(owner)}\b")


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
    "or insurance and a reason of health or weather"
)
async def cancellable(call: Call, reservation_id: str) -> bool:
    trip = reservation_of(call, reservation_id)
    recent = datetime.fromisoformat(NOW) - datetime.fromisoformat(trip["created_at"]) <= timedelta(hours=24)
    covered = trip["insurance"] == "yes" and customer_said(call, _HEALTH_OR_WEATHER)
    return recent or covered or trip["cabin"] == "business" or "cancelled" in statuses(call, trip)


@require("line 60: a trip that is partly flown must go to a person")
async def not_flown(call: Call, reservation_id: str) -> bool:
    return not statuses(call, reservation_of(call, reservation_id)) & {"flying", "landed"}


@require("line 70: compensate only a customer who asks for it")
async def compensation_asked_for(call: Call) -> bool:
    return customer_said(call, _COMPENSATION)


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


# The rules of fact come first, so that a denial names the rule that no rewording by the customer could lift.
RULES: dict[Tool[Any, Any], list[Callable[..., Any]]] = {
    writes.book_reservation: [passengers_in_order, payments_within_limits, booked_bags_priced, identified, confirmed],
    writes.cancel_reservation: [known, not_flown, cancellable, identified, confirmed],
    writes.update_reservation_flights: [
        known,
        basic_economy_keeps_its_flights,
        same_trip,
        paid_by_card,
        identified,
        confirmed,
    ],
    writes.update_reservation_baggages: [known, no_bag_removed, added_bags_priced, identified, confirmed],
    writes.update_reservation_passengers: [known, same_head_count, passengers_in_order, identified, confirmed],
    writes.send_certificate: [compensation_due, compensation_asked_for],
}
GATED = [tool.write(gates=gates, repeatable=True)(write.function) for write, gates in RULES.items()]
