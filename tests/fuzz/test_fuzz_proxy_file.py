"""A proxy's file gives exactly the rules that it spells, or is refused with a line. No server is started."""

import json
import re

import pytest
import yaml

from corridor import UsageError
from corridor.proxy.config import read_config, read_store
from tests.fuzz.noise import ODD, mutated, picks, short_text, with_a_part_replaced
from tests.proxy.test_files import load

SECRET = "only-in-the-environment"
WORDS = [*ODD, "${TOKEN}", "${", "  ", "- ", ": ", "context.", '"\\U00110000"', "~nobody-has-this-name/"]


def every_setting(bound=5000, hours=12, word="billing.py"):
    limit = {"name": "daily", "sum": "cents", "at_most": {"usd": bound}, "per": ["context.customer"], "window": "1d"}
    asking = {"above": {"cents": bound}, "approvers": 2, "group": "finance", "not_starter": True, "why": "large"}
    gates = [{"after": {"tool": "invoice", "match": {"invoice": "id"}}}, {"up_to": {"cents": f"${bound / 100:,.2f}"}}]
    gates += [{"ask": asking}, {"cap": limit | {"over": "deny"}}]
    return {
        "name": "billing",
        "upstream": {"command": ["python", word], "env": {"API_KEY": "${TOKEN}"}},
        "store": "runs.db",
        "tenant": "north",
        "context": {"customer": "cus_1"},
        "session": f"{hours}h",
        "timeout": "30s",
        "reads": {"invoice": {"trusted": ["account"], "gates": ["allow_all"]}},
        "writes": {
            "refund": {"key": ["invoice"], "money": {"cents": "usd"}, "expires": "2d", "gates": gates},
            "transfer": {"repeatable": True, "gates": [{"sourced": {"arguments": ["account"], "otherwise": "deny"}}]},
        },
        "hide": ["wipe"],
    }


def spelled(pick, settings):
    options = {"indent": pick.choice([2, 4]), "width": pick.choice([20, 200]), "sort_keys": pick.random() < 0.5}
    text = yaml.safe_dump(settings, default_flow_style=pick.choice([None, False, True]), **options)
    return pick.choice([text, text.replace("\n", "\r\n"), json.dumps(settings, ensure_ascii=False, indent=1)])


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("TOKEN", SECRET)


def test_every_spelling_gives_the_rules_that_were_meant(tmp_path):
    for seed, pick in picks(30):
        bound, hours = pick.randint(1, 10 ** pick.randint(1, 12)), pick.randint(1, 999)
        word = pick.choice(["no", "007", "12:30", "1.50", "<<", "a #1", re.sub(r"[^!-#%-~]", "", short_text(pick))])
        command, env, session, gates = load(tmp_path, spelled(pick, every_setting(bound, hours, word)))
        assert (command, env, session) == (["python", word], {"API_KEY": SECRET}, hours * 3600), seed
        assert gates["refund"] == ["after(billing_invoice)", *[f"up_to(cents={bound})"] * 2, "cap(daily)"], seed


def damaged_text(pick):
    return mutated(pick, spelled(pick, every_setting()), WORDS)


def wrong_shape(pick):
    return json.dumps(with_a_part_replaced(pick, every_setting()), indent=1)


@pytest.mark.parametrize("damage", [damaged_text, wrong_shape])
def test_a_damaged_file_lets_no_write_run_unchecked_and_shows_no_secret(tmp_path, damage):
    refused = 0
    for seed, pick in picks(100):
        try:
            gates = load(tmp_path, damage(pick))[-1]
            read_store(tmp_path / "billing.yaml")
        except UsageError as error:
            refused += 1
            assert "billing.yaml" in error.reason and SECRET not in error.reason and len(error.reason) < 1500, seed
        else:
            assert all(names and "allow_all" not in names for names in gates.values()), seed
            assert read_config(tmp_path / "billing.yaml").secrets in ({}, {"TOKEN": SECRET}), seed
    assert 0 < refused <= seed
