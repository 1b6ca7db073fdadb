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
