"""A cron expression ticks when its fields say, or is refused with its cause."""

from datetime import datetime
from zoneinfo import ZoneInfo

from corridor import UsageError
from corridor.values.cron import Cron
from tests.fuzz.noise import ODD, mutated, picks

ZONES = ["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"]
# The days before their clocks change.
DAYS = ["2027-03-27", "2027-10-30", "2027-09-04", "2027-04-03", "2027-10-02", "2028-02-28"]
VALID = ["30 2 * * MON-FRI", "*/15 * 1,L JAN-MAR *", "10 0 0 LW * *", "0 9-17/2 * * 5L,1#2", "@daily"]


def a_field(pick, values):
    """Its text, and the values that it stands for."""
    low, high = sorted(pick.choices(values, k=2))
    step = pick.randint(1, 7)
    return pick.choice(
        [
            ("*", set(values)),
            (f"*/{step}", set(values[::step])),
            (f"{low},{high}", {low, high}),
            (f"{low}-{high}/{step}", set(range(low, high + 1, step))),
        ]
    )


def test_ticks_are_where_a_walk_through_the_minutes_finds_them():
    for seed, pick in picks(25):
        (minute, minutes), (hour, hours) = a_field(pick, range(60)), a_field(pick, range(24))
        name = pick.choice(ZONES)
        cron, zone = Cron(f"{minute} {hour} * * *", name), ZoneInfo(name)
        start = int(datetime.fromisoformat(f"{pick.choice(DAYS)}T00:00Z").timestamp())
        is_time_of_day = "*" not in minute + hour
        expected, before = [], datetime.fromtimestamp(start, zone)
        for moment in range(start + 60, start + 2 * 86400, 60):
            now = datetime.fromtimestamp(moment, zone)
            passed = [now.hour * 60 + now.minute]
            if is_time_of_day:  # what the clocks skip ticks at the jump, and what they repeat ticks once
                skipped = max(0, int((now.utcoffset() - before.utcoffset()).total_seconds() // 60))
                passed = [] if now.fold else [(passed[0] - back) % 1440 for back in range(skipped + 1)]
            if any(each // 60 in hours and each % 60 in minutes for each in passed):
                expected.append(moment)
            before = now
        for moment in (pick.uniform(start, expected[-1]) for _ in range(20)):
            assert cron.after(moment) == min(tick for tick in expected if tick > moment), seed
            assert cron.latest(start, moment) == max((t for t in expected if t <= moment), default=None), seed


def test_a_mistyped_expression_or_zone_is_refused_or_ticks():
    refused = 0
    for seed, pick in picks(1500):
        expression, zone = pick.choice(VALID), pick.choice(ZONES)
        if pick.random() < 0.8:
            expression = mutated(pick, expression, [*ODD, *"0123456789*/,-#LW " * 4, "/1" * 2000])
        else:
            zone = mutated(pick, zone)
        try:
            cron = Cron(expression, zone)
        except UsageError as error:
            refused += 1
            assert str(error).startswith(("cron=", "zone=")) and len(str(error)) < 2500, seed
        else:
            assert cron.after(1.8e9) > 1.8e9, seed
    assert refused > 500
