from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from corridor.values.cron import Cron


def at(text):
    return datetime.fromisoformat(text).timestamp()


def ticks(cron, after, until):
    found = []
    while (after := cron.after(after)) <= until:
        found.append(after)
    return found


@pytest.mark.parametrize(
    ("cron", "day", "expected"),
    [
        ("30 2 * * *", "2027-03-28", ["01:00:00"]),
        ("0,30 2,3 * * *", "2027-03-28", ["01:00:00", "01:30:00"]),
        ("10 30 2 * * *", "2027-03-28", ["01:00:10"]),
        ("30 2 * * *", "2027-10-31", ["00:30:00"]),
        ("10 30 2 * * *", "2027-10-31", ["00:30:10"]),
        ("30 * * * *", "2027-10-31", ["00:30:00", "01:30:00", "02:30:00"]),
        ("30 * * * *", "2027-03-28", ["00:30:00", "01:30:00", "02:30:00"]),
    ],
)
def test_skipped_and_repeated_hours(cron, day, expected):
    found = ticks(Cron(cron, "Europe/Berlin"), at(f"{day}T00:00Z"), at(f"{day}T03:00Z"))
    assert found == [at(f"{day}T{time}Z") for time in expected]


CHANGES = [
    ("America/New_York", "2027-03-14T07:00Z"),
    ("America/New_York", "2027-11-07T06:00Z"),
    ("America/Santiago", "2027-09-05T04:00Z"),  # midnight is skipped
    ("America/Santiago", "2027-04-04T03:00Z"),
    ("Australia/Lord_Howe", "2027-10-02T15:30Z"),  # by half an hour
    ("Australia/Lord_Howe", "2027-04-03T15:00Z"),
]


@pytest.mark.parametrize(("zone", "change"), CHANGES)
@pytest.mark.parametrize("cron", ["0 0 * * *", "45 1 * * *", "15 2 * * *", "30 23 * * *", "5 15 2 * * *"])
def test_a_daily_time_ticks_once_a_day_from_wherever_it_is_asked(zone, change, cron):
    cron, start = Cron(cron, zone), at(change) - 2 * 86400
    found = ticks(cron, start, start + 5 * 86400)
    days = [datetime.fromtimestamp(tick, ZoneInfo(zone)).date() for tick in found]
    assert days == [days[0] + timedelta(days=n) for n in range(len(days))]
    for now in range(int(at(change)) - 7200, int(at(change)) + 7200, 600):
        for moment in (now - 0.5, now, now + 30):
            assert cron.after(moment) == min(tick for tick in found if tick > moment)
            assert cron.latest(start, moment) == max(tick for tick in found if tick <= moment)


@pytest.mark.parametrize(("zone", "change"), CHANGES)
def test_an_interval_keeps_its_pace_when_the_clocks_change(zone, change):
    start = int(at(change)) - 7200
    assert ticks(Cron("*/15 * * * *", zone), start, start + 14400) == list(range(start + 900, start + 14401, 900))


@pytest.mark.parametrize(("zone", "change"), CHANGES)
@pytest.mark.parametrize("hours", [[0], [1], [2], [3], [23], [0, 3, 6, 21]])
def test_a_wildcard_ticks_whenever_the_wall_clock_matches(zone, change, hours):
    start, end = int(at(change)) - 86400, int(at(change)) + 2 * 86400
    halves = range(start + 1800, end + 1, 1800)
    expected = [half for half in halves if datetime.fromtimestamp(half, ZoneInfo(zone)).hour in hours]
    assert ticks(Cron(f"*/30 {','.join(map(str, hours))} * * *", zone), start, end) == expected


def test_the_latest_of_years_of_ticks_is_found():
    cron = Cron("* * 9-16 * * MON-FRI", "UTC")
    assert cron.latest(0, at("2027-01-17T08:00Z")) == at("2027-01-15T16:59:59Z")
    assert cron.latest(at("2027-01-15T16:59:59Z"), at("2027-01-17T08:00Z")) is None


def test_a_shorthand_and_a_leap_day():
    assert datetime.fromtimestamp(Cron("@monthly", "UTC").after(0), UTC).month == 2
    assert Cron("0 0 29 2 *", "UTC").after(at("2027-01-01T00:00Z")) == at("2028-02-29T00:00Z")
