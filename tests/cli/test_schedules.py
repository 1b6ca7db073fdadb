import pytest

from tests.support import Ledger, until

BILLING = """
from pathlib import Path
from corridor import App, Run, Schedule, flow

@flow
async def invoices(run: Run, region: str) -> str:
    return await run.ask("Send them?", returns=str)

nightly = Schedule("nightly", invoices, "eu", cron="30 2 * * *", zone="Europe/Berlin", tenant="acme")
app = App(schedules=[nightly], clock=lambda: 1_800_000_000 + 86400 * int(Path("day").read_text()))
"""
PULSE = """
from corridor import App, Run, Schedule, flow

@flow
async def beat(run: Run, _: None) -> None:
    with open("ledger.txt", "a") as ledger:
        print(run.id, file=ledger)

app = App(schedules=[Schedule("pulse", beat, cron="* * * * * *")])
"""
FIRST = "nightly@2027-01-16T01:30:00Z"


@pytest.fixture
def on_day(folder):
    (folder / "billing.py").write_text(BILLING)
    (folder / "day").write_text("0")
    return lambda day: (folder / "day").write_text(str(day))


def work(cli, *flags):
    assert cli("worker", "billing:app", "--until-idle", *flags).code == 0


def test_it_shows_the_last_and_the_next_tick_and_what_delays_one(cli, on_day):
    before = cli("schedules", "billing:app", "--tenant", "acme").out
    assert "never" in before and "2027-01-16 02:30:00+01:00" in before
    work(cli)
    on_day(1)
    assert "is due, and no worker has started it" in cli("schedules", "billing:app").out
    work(cli)
    on_day(2)
    held = cli("schedules", "--app", "billing:app")
    assert "the tick of 2027-01-17 02:30:00+01:00 is held" in held.out
    assert "schedule nightly" in cli(*held.command("show")).out
    [info] = cli("schedules", "billing:app", "--json").json
    assert (info["last_run"], info["last_status"], info["held"]) == (FIRST, "waiting", True)
    assert [each["last_run"] for each in cli("schedules", "--json").json] == [FIRST]
    assert "Did you mean 'acme'" in cli("schedules", "--tenant", "acne").err


def test_an_app_without_schedules_says_so(cli):
    assert cli("schedules", "shop:app").out == "This app has no schedules.\n"


def test_check_lists_schedules(cli, on_day):
    assert "30 2 * * *" in cli("check", "billing:app").out
    [listed] = cli("check", "billing:app", "--json").json["schedules"]
    assert (listed["name"], listed["flow"], listed["zone"]) == ("nightly", "invoices", "Europe/Berlin")


@pytest.mark.slow
def test_a_schedule_keeps_its_place_when_the_store_moves(cli, on_day, postgres_url):
    work(cli)
    on_day(1)
    work(cli)
    assert cli("migrate", "--to", postgres_url, "--json").json["rows"]["schedules"] == 2
    work(cli, "--store", postgres_url)
    [info] = cli("schedules", "billing:app", "--store", postgres_url, "--json").json
    assert (info["last_run"], info["due"]) == (FIRST, None)
    assert len(cli("runs", "--store", postgres_url, "--json").json) == 1


@pytest.mark.slow
@pytest.mark.parametrize("command", [["worker"], ["serve", "--port", "0"]], ids=" ".join)
async def test_a_process_that_stays_up_makes_ticks(command, folder, spawn):
    (folder / "pulse.py").write_text(PULSE)
    spawn(*command, "pulse:app")
    beats = Ledger(folder)
    await until(lambda: len(beats.lines) >= 2)
    assert len(set(lines := beats.lines)) == len(lines)
