"""A misspelt `--tenant` is an error in every command, so that it cannot pass for an empty list or a finished job."""

import pytest

from tests.release.surface import commands

APP = "shop:app"
# The first two make a tenant's first run or key. The others open no store: `demo` asks its billing records.
EXEMPT = {"run", "keys create", "simulate", "demo"}
# What a command needs beyond its required arguments, to get as far as the store.
MORE = {"prune": ["--older-than", "1d"], "erase": ["--everything"], "resolve": ["--happened"]}
TAKE_A_TENANT = {
    name: command
    for name, command in commands().items()
    if name not in EXEMPT and any("--tenant" in parameter.opts for parameter in command.params)
}


@pytest.mark.parametrize("name", TAKE_A_TENANT)
def test_a_tenant_that_the_store_has_never_seen_is_not_found(cli, folder, name):
    assert cli("run", APP, "echo", "hello", "--id", "r", "--tenant", "acme").code == 0
    before = sorted(folder.iterdir())
    parameters = TAKE_A_TENANT[name].params
    arguments = ["r" for each in parameters if each.param_type_name == "argument" and each.required]
    ran = cli(*name.split(), *arguments, *MORE.get(name, ()), "--tenant", "acmee", "--app", APP)
    assert ran.code == 3 and "no tenant 'acmee'. Did you mean 'acme'?" in ran.err, ran.err
    assert sorted(folder.iterdir()) == before


def test_a_first_run_or_a_first_key_makes_a_tenant_known(cli):
    assert cli("run", APP, "echo", "hello", "--tenant", "acme").code == 0
    assert cli("keys", "create", "--tenant", "globex", "--role", "admin").code == 0
    assert cli("approvals", "--tenant", "acme", "--json").json == cli("runs", "--tenant", "globex", "--json").json == []
    assert "Did you mean 'acme'?" in cli("runs", "--tenant", "ACME").err
    assert cli("backup", "copy.db").code == 0  # the last command's tenant is forgotten


def test_trust_is_not_changed_for_a_misspelt_tenant(cli):
    cli("run", APP, "echo", "hello", "--tenant", "acme")
    assert cli("trust", "refunds", "--level", "review", "--tenant", "acmee").code == 3
    assert cli("trust", "--json").json == []
