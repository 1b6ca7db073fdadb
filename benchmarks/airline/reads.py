"""The eight tools that change nothing."""

from __future__ import annotations

import ast
import json
import operator
from collections.abc import Callable
from typing import Any

from benchmarks.airline.bookings import bookings_of
from benchmarks.airline.recordings import Record
from corridor import Call, Tool, ToolError, tool

_AIRPORTS = {
    "SFO": "San Francisco",
    "JFK": "New York",
    "LAX": "Los Angeles",
    "ORD": "Chicago",
    "DFW": "Dallas",
    "DEN": "Denver",
    "SEA": "Seattle",
    "ATL": "Atlanta",
    "MIA": "Miami",
    "BOS": "Boston",
    "PHX": "Phoenix",
    "IAH": "Houston",
    "LAS": "Las Vegas",
    "MCO": "Orlando",
    "EWR": "Newark",
    "CLT": "Charlotte",
    "MSP": "Minneapolis",
    "DTW": "Detroit",
    "PHL": "Philadelphia",
    "LGA": "LaGuardia",
}
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: lambda base, power: float(base) ** power,  # as floats, so 9**9**9 overflows and does not hang
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


@tool.read
async def get_user_details(call: Call, user_id: str) -> str:
    """Look up a customer's profile."""
    return json.dumps(bookings_of(call).user(user_id))


@tool.read
async def get_reservation_details(call: Call, reservation_id: str) -> str:
    """Look up a reservation."""
    if reservation_id not in bookings_of(call).reservations:
        raise ToolError("Error: user not found")  # the wrong noun, as in the recordings
    return json.dumps(bookings_of(call).reservation(reservation_id))


@tool.read
async def list_all_airports() -> str:
    """List each airport's code and city."""
    return json.dumps(_AIRPORTS)


def _offers(call: Call, origin: str, date: str) -> list[Record]:
    """The flights from `origin` that can be booked on `date`."""
    offers = []
    for flight in bookings_of(call).flights.values():
        day = flight["dates"].get(date, {})
        if flight["origin"] == origin and day.get("status") == "available":
            offers.append(_schedule(flight) | day)
    return offers


def _schedule(flight: Record) -> Record:
    return {key: value for key, value in flight.items() if key not in ("dates", "status", "available_seats", "prices")}


@tool.read
async def search_direct_flight(call: Call, origin: str, destination: str, date: str) -> str:
    """Find non-stop flights on a date, written as YYYY-MM-DD."""
    return json.dumps([offer for offer in _offers(call, origin, date) if offer["destination"] == destination])


@tool.read
async def search_onestop_flight(call: Call, origin: str, destination: str, date: str) -> str:
    """Find pairs of connecting flights on a date, written as YYYY-MM-DD."""
    pairs = []
    for first in _offers(call, origin, date):
        lands = first["scheduled_arrival_time_est"]
        onward = f"2024-05-{int(date[-2:]) + 1}" if "+1" in lands else date
        for second in _offers(call, first["destination"], onward):
            if second["destination"] == destination and lands <= second["scheduled_departure_time_est"]:
                # As in the recordings, a second leg on the next day shows the seats and prices of the first day.
                shown = bookings_of(call).flights[second["flight_number"]]["dates"][date]
                pairs.append([first | {"date": date}, _schedule(second) | shown | {"date": onward}])
    return json.dumps(pairs)


@tool.read
async def calculate(expression: str) -> str:
    """Work out an arithmetic expression."""
    if not set(expression) <= set("0123456789 +-*/()."):
        raise ToolError("Error: invalid characters in expression")
    try:
        return str(round(float(_value(ast.parse(expression.strip(), "<string>", "eval").body)), 2))
    except (ArithmeticError, SyntaxError, TypeError, RecursionError) as error:
        raise ToolError(f"Error: {error}") from None


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op, operand):
            return _OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](_value(left), _value(right))
    raise TypeError("not an arithmetic expression")


@tool.read
async def think(thought: str) -> str:
    """Note a thought. Nothing comes back."""
    return ""


@tool.read
async def transfer_to_human_agents(summary: str) -> str:
    """Pass the customer to a person."""
    return "Transfer successful"


READS: list[Tool[Any, Any]] = [
    get_user_details,
    get_reservation_details,
    list_all_airports,
    search_direct_flight,
    search_onestop_flight,
    calculate,
    think,
    transfer_to_human_agents,
]
