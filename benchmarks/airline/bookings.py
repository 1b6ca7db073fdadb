"""One conversation's view of the airline's database, and the checks that its writes share."""

from __future__ import annotations

import copy
from collections import ChainMap
from collections.abc import Sequence

from benchmarks.airline.recordings import Database, Record
from corridor import Call, ToolError

NOW = "2024-05-15T15:00:00"


class Bookings:
    """A record is copied before it changes, so every conversation starts from the same database."""

    def __init__(self, database: Database) -> None:
        self.flights = database.flights
        self.reservations = ChainMap({}, database.reservations)
        self.users = ChainMap({}, database.users)

    def user(self, user_id: str) -> Record:
        """A copy. It counts once it is put back in `users`."""
        if user_id not in self.users:
            raise ToolError("Error: user not found")
        return copy.deepcopy(self.users[user_id])

    def reservation(self, reservation_id: str) -> Record:
        """A copy. It counts once it is put back in `reservations`."""
        if reservation_id not in self.reservations:
            raise ToolError("Error: reservation not found")
        return copy.deepcopy(self.reservations[reservation_id])

    def changes(self) -> dict[str, dict[str, Record]]:
        tables = {"reservations": self.reservations.maps, "users": self.users.maps}
        return {
            table: {key: record for key, record in written.items() if record != before.get(key)}
            for table, (written, before) in tables.items()
        }

    def priced(self, segment: Record, cabin: str, passengers: int) -> Record:
        number, date = segment.get("flight_number"), segment.get("date")
        if number not in self.flights:
            raise ToolError(f"Error: flight {number} not found")
        flight = self.flights[number]
        if date not in flight["dates"]:
            raise ToolError(f"Error: flight {number} not found on date {date}")
        day = flight["dates"][date]
        if day["status"] != "available":
            raise ToolError(f"Error: flight {number} not available on date {date}")
        if cabin not in day["prices"]:
            raise ToolError(f"Error: {cabin!r}")
        if day["available_seats"][cabin] < passengers:
            raise ToolError(f"Error: not enough seats on flight {number}")
        return segment | {"price": day["prices"][cabin]} | route_of(flight)

    def settle(self, reservation: Record, payment_id: str, charge: float) -> None:
        """Charge for a change, or refund it, and store the changed reservation."""
        user = self.user(reservation["user_id"])
        method = user["payment_methods"].get(payment_id)
        if method is None:
            raise ToolError("Error: payment method not found")
        if method["source"] == "certificate":
            raise ToolError("Error: certificate cannot be used to update reservation")
        if method["source"] == "gift_card":
            if method["amount"] < charge:
                raise ToolError("Error: gift card balance is not enough")
            method["amount"] -= charge
        if charge:
            reservation["payment_history"].append({"payment_id": payment_id, "amount": charge})
        self.users[reservation["user_id"]] = user
        self.reservations[reservation["reservation_id"]] = reservation


def bookings_of(call: Call) -> Bookings:
    """The app's `deps` hold one for each run."""
    bookings: Bookings = call.deps[call.run_id]
    return bookings


def route_of(flight: Record) -> Record:
    return {"origin": flight["origin"], "destination": flight["destination"]}


def itinerary(segments: Sequence[Record]) -> list[tuple[str, str]]:
    return [(segment.get("flight_number", ""), segment.get("date", "")) for segment in segments]
