"""Erasing a person whose id is a bare number."""

ERASE = ["erase", "--tenant", "default", "--app", "shop:app", "--json"]


def test_a_number_in_several_fields_is_erased_only_from_those_that_are_named(cli):
    contexts = {"theirs": '{"customer": 7}', "nested": '{"user": {"id": 7}}', "other": '{"customer": 8, "seats": 7}'}
    for id, context in contexts.items():
        assert cli("run", "shop:app", "pay", "5", "--id", id, "--context", context).code == 0

    unclear = cli(*ERASE, "--entity", "7", "--cancel")
    assert unclear.code == 2
    assert "--field" in unclear.json["error"]["message"]

    erased = cli(*ERASE, "--entity", "7", "--cancel", "--field", "customer", "--field", "user.id")
    assert (erased.code, sorted(erased.json["runs"])) == (0, ["nested", "theirs"])


def test_a_field_does_not_pass_for_a_way_to_narrow_everything(cli):
    cli("run", "shop:app", "pay", "5")
    refused = cli(*ERASE, "--everything", "--cancel", "--field", "customer")
    assert refused.code == 2
    assert "name the entity" in refused.json["error"]["message"]


def test_a_dry_run_lists_the_runs_and_a_replaced_store_is_named(cli, folder):
    for id, customer in {"first": "cus_9", "second": "cus_9", "other": "cus_4"}.items():
        cli("run", "shop:app", "pay", "5", "--id", id, "--context", f'{{"customer": "{customer}"}}')
    erase = [*ERASE[:-1], "--entity", "cus_9", "--cancel"]
    assert cli(*erase, "--dry-run").out.splitlines() == ["first", "second", "2 runs would be erased."]
    cli("backup", "copy.db", "--app", "shop:app")
    cli("restore", "copy.db", "--app", "shop:app")
    [replaced] = folder.glob("*.replaced-*")
    assert f"{replaced.name}, which erasure does not reach" in cli(*erase).out


def test_an_erased_run_is_not_offered_for_a_retry(cli):
    assert "corridor resume" in cli("run", "shop:app", "fragile", "--id", "broken").out
    cli(*ERASE, "--run", "broken")
    shown = cli("show", "broken", "--app", "shop:app")
    assert "erased" in shown.out and "corridor resume" not in shown.out
