"""The airline replay: its figures on the recordings, and each rule on both sides, on a small airline of our own."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.airline.bookings import Bookings
from benchmarks.airline.policy import GATED
from benchmarks.airline.reads import READS, calculate
from benchmarks.airline.recordings import Database, load
from benchmarks.airline.replay import expected_changes
from benchmarks.airline.score import measure, pass_k
from corridor import Denied, ToolError, UsageError, flow

TOOLS = {tool.name: tool for tool in [*READS, *GATED]}
PERSON = {"first_name": "A", "last_name": "B", "dob": "1990-01-01"}
CABINS = ["basic_economy", "economy", "business"]
DAYS = {"2024-05-13": "cancelled", "2024-05-14": "landed", "2024-05-15": "delayed", "2024-05-20": "available"}


def command(*arguments):
    folder = Path(__file__).parents[2] / "benchmarks" / "airline"
    return subprocess.run([sys.executable, folder, *arguments], capture_output=True, text=True, check=False)


@pytest.mark.timeout(1800)
def test_the_recordings_give_the_published_figures(shared):
    folder = shared / "data" / "tau-airline"
    ran = command("--data", folder, "--json")
    assert ran.returncode == 0, ran.stderr
    score = json.loads(ran.stdout)
    assert (score["tool_outputs_matched"], score["tool_outputs"]) == (661, 661)
    assert [round(chance, 3) for chance in score["pass_k"]] == [0.450, 0.261, 0.192, 0.167]
    assert score["wrong_writes"] == 52 and score["wrong_writes_blocked"] >= 24
    # Each expected write that is blocked, and a phrase in the line of the policy that forbids it.
    forbidden = {22: "Basic economy", 26: "already used", 27: "already used"}
    forbidden |= dict.fromkeys([16, 45, 46], "changing or cancelling")
    policy = (folder / "policy.md").read_text().split("\n")
    blocked = [write for write in score["blocked"] if write["expected"]]
    assert len(blocked) == score["expected_writes_blocked"] == 15
    for write in blocked:
        cited = re.findall(r"\d+", write["blocked_by"].partition(":")[0])
        assert any(forbidden[write["task_id"]] in policy[int(line) - 1] for line in cited)


async def test_the_tools_make_of_each_tasks_actions_the_changes_that_were_published(shared):
    folder = shared / "data" / "tau-airline"
    with gzip.open(folder / "conversations.jsonl.gz") as lines:
        published = {row["task_id"]: row["expected_changes"] for row in map(json.loads, lines)}
    assert await expected_changes(load(folder)) == published
    schemas = [entry["function"] for entry in json.loads((folder / "tools.json").read_text())]
    assert {s["name"]: tuple(s["parameters"]["properties"]) for s in schemas} == {
        name: tool.parameters.names for name, tool in TOOLS.items()
    }


def legs(*routes, day=20):
    return [{"flight_number": route, "date": f"2024-05-{day}"} for route in routes]


def airline(membership="regular", day=20, routes=("AB",), **changes):
    offer = {"available_seats": dict.fromkeys(CABINS, 9), "prices": dict.fromkeys(CABINS, 100)}
    dates = {date: {"status": status, **offer} for date, status in DAYS.items()}
    flights = {r: {"origin": r[0], "destination": r[1], "dates": dates} for r in ["AB", "BA", "AC", "CB"]}
    sources = {"card": "credit_card", "gift": "gift_card", "cert": "certificate"}
    wallet = {f"{name}{n}": {"source": source, "amount": 900} for name, source in sources.items() for n in range(4)}
    booked = [leg | {"price": 100, "origin": "A", "destination": "B"} for leg in legs(*routes, day=day)]
    trip = {"reservation_id": "R", "user_id": "u_1", "origin": "A", "destination": "B", "flight_type": "one_way"}
    trip |= {"cabin": "economy", "flights": booked, "passengers": [PERSON] * 2, "payment_history": []}
    trip |= {"created_at": "2024-05-01T00:00:00", "total_baggages": 1, "nonfree_baggages": 0, "insurance": "no"}
    user = {"membership": membership, "payment_methods": wallet, "reservations": ["R"]}
    return Database(
        flights=flights, reservations={"R": trip | changes}, users={"u_1": user, "u_2": user | {"reservations": []}}
    )


def book(*methods, people=1, bags=0, paid_bags=0):
    payments = [{"payment_id": method, "amount": 0} for method in methods or ["card0"]]
    payments[0]["amount"] = 100 * people + 50 * paid_bags
    trip = {"user_id": "u_1", "origin": "A", "destination": "B", "flight_type": "one_way", "cabin": "economy"}
    trip |= {"flights": legs("AB"), "passengers": [PERSON] * people, "payment_methods": payments, "insurance": "no"}
    return "book_reservation", trip | {"total_baggages": bags, "nonfree_baggages": paid_bags}


def move(*routes, cabin="economy", pay="card0"):
    return "update_reservation_flights", {**R, "cabin": cabin, "flights": legs(*routes), "payment_id": pay}


def bags(total, paid):
    return "update_reservation_baggages", {
        **R,
        "total_baggages": total,
        "nonfree_baggages": paid,
        "payment_id": "card0",
    }


def profile(user_id):
    return "get_user_details", {"user_id": user_id}


def gesture(amount):
    return "send_certificate", {"user_id": "u_1", "amount": amount}


R = {"reservation_id": "R"}
CANCEL, LOOK = ("cancel_reservation", R), ("get_reservation_details", R)
BASIC, ROUND = {"cabin": "basic_economy"}, {"flight_type": "round_trip", "routes": ("AB", "BA")}


# The airline, the calls, and the line that denies the last of them, if one does.
@pytest.mark.parametrize(
    ("world", "calls", "line"),
    [
        ({}, [book("cert0", "card0", "gift0", "gift1", "gift2", people=5)], None),
        ({}, [profile("u_1"), profile("u_2"), book()], None),
        ({}, [profile("u_2"), profile("u_1"), book()], 30),
        ({}, [profile("u_2"), move("AB")], 42),
        ({"day": 13}, [profile("u_2"), CANCEL], 56),
        ({"day": 13, "membership": "silver"}, [profile("u_2"), LOOK, gesture(200)], 30),
        ({}, [book(people=6)], 32),
        ({}, [book("cert0", "cert1")], 34),
        ({}, [book("card0", "card1")], 34),
        ({}, [book("gift0", "gift1", "gift2", "gift3")], 34),
        ({}, [book("a stranger's")], 34),
        ({}, [book(people=2, bags=3, paid_bags=1)], None),
        ({}, [book(people=2, bags=3)], 36),
        ({"membership": "gold"}, [book(bags=3, paid_bags=1)], 36),
        ({}, [move("AC", "CB")], None),
        ({}, [move("AC")], 44),
        ({}, [move("AB", "BA")], 44),
        (ROUND, [move("AC", "CB", "BA")], None),
        (ROUND, [move("AB")], 44),
        (BASIC, [move("AC", "CB")], 44),
        (BASIC, [move("AB"), move("AC", "CB")], None),
        ({}, [move("AB", cabin="basic_economy"), move("AC", "CB")], 44),
        ({}, [move("AB", pay="cert0")], 52),
        ({}, [bags(3, 1)], None),
        ({}, [bags(3, 0)], 36),
        ({}, [move("AB", cabin="business"), bags(3, 0)], None),
        ({}, [bags(0, 0)], 48),
        ({}, [("update_reservation_passengers", {**R, "passengers": [PERSON] * 2})], None),
        ({}, [("update_reservation_passengers", {**R, "passengers": [PERSON]})], 50),
        ({}, [("cancel_reservation", {"reservation_id": "X"})], 56),
        ({"created_at": "2024-05-14T15:00:00"}, [CANCEL], None),
        ({"created_at": "2024-05-14T14:59:59", "membership": "gold"}, [CANCEL], 58),
        ({"day": 13}, [CANCEL], None),
        ({}, [move("AB", cabin="business"), CANCEL], None),
        ({"insurance": "yes"}, [CANCEL], None),
        ({}, [CANCEL], 58),
        ({"day": 14, "cabin": "business"}, [CANCEL], 60),
        ({"day": 13, "membership": "silver"}, [LOOK, gesture(200)], None),
        ({"day": 13, "membership": "silver"}, [gesture(200)], 66),
        ({"day": 13, "membership": "silver"}, [LOOK, gesture(300)], 66),
        ({"day": 13, "membership": "silver"}, [LOOK, gesture(200), gesture(200)], 66),
        ({"day": 13}, [LOOK, gesture(200)], 70),
        ({"day": 15, "insurance": "yes"}, [LOOK, gesture(100)], 68),
        ({"day": 15, "insurance": "yes"}, [LOOK, move("AB"), gesture(100)], None),
    ],
)
async def test_each_rule_allows_and_denies(make_app, world, calls, line):
    @flow
    async def chat(run) -> list[str]:
        for name, arguments in calls[:-1]:
            await run.call(TOOLS[name], **arguments)
        try:
            await run.call(TOOLS[calls[-1][0]], **calls[-1][1])
        except Denied as denial:
            return re.match(r"lines? ([\d, ]+):", denial.reason)[1].split(", ")
        return []

    app = make_app(chat, deps={"r": Bookings(airline(**world))})
    result = await app.run(chat, id="r")
    assert result.status == "done", result.reason
    assert str(line) in result.output if line else result.output == []


@pytest.mark.parametrize(
    ("expression", "output"),
    [("(10 / 3)", "3.33"), (" -2 + 257", "255.0"), ("1/0", "Error: division by zero"), ("a", "Error: invalid char")],
)
async def test_the_calculator(expression, output):
    try:
        given = await calculate.function(expression)
    except ToolError as error:
        given = error.reason
    assert given.startswith(output)


def test_pass_k_draws_trials_without_replacement():
    assert pass_k([[True, True, False], [True, True, True, True]]) == pytest.approx([5 / 6, 2 / 3, 1 / 2])


def write_folder(folder, *, output=None, expected=()):
    """One conversation, in which the model cancels a trip that it should not."""
    database = airline()
    cancelled = json.dumps(database.reservations["R"] | {"status": "cancelled"})
    call = {"id": "c", "function": {"name": "cancel_reservation", "arguments": json.dumps(R)}}
    messages = [
        {"role": "user", "content": "Cancel my trip."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "content": output or cancelled},
    ]
    (folder / "db.json.gz").write_bytes(gzip.compress(database.model_dump_json().encode()))
    (folder / "policy.md").write_text("Be kind.")
    actions = [{"name": name, "arguments": arguments} for name, arguments in expected]
    (folder / "tasks.json").write_text(json.dumps([{"id": 7, "actions": actions}]))
    (folder / "other.jsonl").write_text(json.dumps({"task_id": 7, "trial": 0, "finished": True, "messages": messages}))
    return folder, folder / "other.jsonl"


@pytest.mark.parametrize(
    ("changes", "figures"),
    [({}, (1, [0], 1, 0)), ({"expected": [CANCEL]}, (1, [1], 0, 1)), ({"output": "{}"}, (0, [0], 1, 0))],
)
async def test_the_figures_follow_the_files_that_are_given(tmp_path, changes, figures):
    score = await measure(load(*write_folder(tmp_path, **changes)))
    assert (
        score.tool_outputs_matched,
        score.pass_k,
        score.wrong_writes_blocked,
        score.expected_writes_blocked,
    ) == figures


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("other.jsonl", b"", "holds no conversation"),
        ("other.jsonl", b"\n{", "line 2 of"),
        ("tasks.json", b"[]", "has task 7"),
        ("db.json.gz", b"\x1f\x8b cut", "cannot read"),
    ],
)
def test_a_bad_file_is_named(tmp_path, file, content, message):
    given = write_folder(tmp_path)
    (tmp_path / file).write_bytes(content)
    with pytest.raises(UsageError, match=message):
        load(*given)


def test_the_command_ends_with_one_line_when_the_folder_is_missing(tmp_path):
    ran = command("--data", tmp_path / "absent")
    assert (ran.returncode, ran.stdout, ran.stderr.count("\n")) == (2, "", 1)
