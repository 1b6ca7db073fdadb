"""What the policy's rules need to know: from the database, and from earlier calls."""

from __future__ import annotations

from collections.abc import Sequence

from benchmarks.airline.bookings import bookings_of, itinerary
from benchmarks.airline.recordings import Record
from benchmarks.airline.writes import update_reservation_flights
from corridor import Call

_CABINS = ["basic_economy", "economy", "business"]
_FREE_BAGS = {"regular": [0, 1, 2], "silver": [1, 2, 3], "gold": [2, 3, 3]}


def reservation_of(call: Call, reservation_id: str) -> Record:
    """With the cabin as it is now. The database keeps the first cabin for good, so only the journal knows."""
    reservation = bookings_of(call).reservation(reservation_id)
    for change in call.earlier(update_reservation_flights, reservation_id=reservation_id):
        reservation["cabin"] = change.args["cabin"]
    return reservation


def statuses(call: Call, reservation: Record) -> set[str]:
    flights = bookings_of(call).flights
    return {flights[number]["dates"][date]["status"] for number, date in itinerary(reservation["flights"])}


def bags_to_pay_for(call: Call, user_id: str, cabin: str, passengers: int, bags: int) -> int:
    free = _FREE_BAGS[bookings_of(call).user(user_id)["membership"]][_CABINS.index(cabin)]
    return max(0, bags - free * passengers)


def stops(call: Call, segments: Sequence[Record]) -> list[str]:
    """The airports that `segments` pass, in order. Empty if a flight is unknown, or leaves from somewhere else."""
    airports: list[str] = []
    for number, _ in itinerary(segments):
        flight = bookings_of(call).flights.get(number)
        if flight is None or (airports and airports[-1] != flight["origin"]):
            return []
        airports = [*(airports or [flight["origin"]]), flight["destination"]]
    return airports
