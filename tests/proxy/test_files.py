"""Reading a proxy's file. Each mistake is named, with its line and its fix."""

import random
import re
from pathlib import Path

import pytest

from corridor.cli import main
from corridor.errors import UsageError
from corridor.proxy.config import read_config, read_store
from corridor.proxy.toolset import check_file, toolset_of
from tests.proxy.billing import TOOLS

DEFINITIONS = {name: {"name": name} | tool for name, tool in TOOLS.items()}
GOOD = """\
name: billing
upstream:
  command: [python, billing.py, 1.50]
  env:
    API_KEY: ${TOKEN}
context: {customer: cus_1}
session: 12h
reads:
  invoice:
    trusted: [account]
writes:
  refund:
    key: [invoice]
    money: {cents: usd}
    gates:
      - after: {tool: invoice, match: {invoice: id}}
      - up_to: {cents: $50.00}
      - ask: {above: {cents: 50000}, approvers: 2, group: finance}
      - cap:
          name: daily
          sum: cents
          at_most: 20000
          per: [context.customer]
          window: 1d
  transfer:
    repeatable: true
    gates:
      - sourced: [account]
hide: [wipe]
"""
MISTAKES = [
    ("key: [invoice]", "key: invoice, cents", 13, "in brackets, with no quotes round it, as in [invoice, cents]"),
    ("    money: {cents: usd}\n", "", 16, "give the tool `money: {cents: CURRENCY}`"),
    ("sum: cents\n          at_most: 20000", "at_most: $200.00", 21, "To cap money, add `sum: ARGUMENT`"),
    ("tool: invoice, match: {invoice: id}", "tool: refund", 16, "cannot come after itself"),
    ("tool: invoice, match: {invoice: id}", "tool: wipe", 16, "take it out of `hide:`"),
    ("    gates:\n      - sourced", "  gates:\n      - sourced", 27, "indent it further than the tool's name"),
    ("    gates:\n      - sourced", "gates:\n      - sourced", 27, "indent it further than the tool's name"),
    ("[python, billing.py, 1.50]", "[python billing.py]", 3, "a comma between the program and each argument"),
    ("[python, billing.py, 1.50]", "python\n  args: [billing.py]", 4, "put the arguments in `command:`"),
    ("{customer: cus_1}", "{customer: ['${NO_SUCH_TOKEN}']}", 6, "NO_SUCH_TOKEN is not set"),
    ("name: billing\n", "", 1, "needs `name:`"),
    ("name: billing", "name: my billing", 1, "letters, digits and dashes"),
    ("reads:", "raeds:", 8, "no setting 'raeds'. Did you mean 'reads'?"),
    ("    key: [invoice]", "    keys: [invoice]", 13, "Did you mean 'key'?"),
    ("    key: [invoice]", "    key: [invoice]\n    key: [cents]", 14, "'key' is given twice"),
    ("  transfer:", "  refund:", 25, "'refund' is given twice"),
    ("  transfer:", "  invoice:", 25, "a read at line 9: remove one"),
    ("  refund:", "  refnud:", 12, "no tool 'refnud'. Did you mean 'refund'?"),
    ("[wipe]", "[wip]", 29, "Did you mean 'wipe'?"),
    ("[wipe]", "[refund]", 29, "has rules at line 12"),
    ("tool: invoice", "tool: invoic", 16, "Did you mean 'invoice'?"),
    ("{invoice: id}", "[invoice]", 16, "invoice has no argument 'invoice'. Choose from: id"),
    ("key: [invoice]", "key: [invoce]", 13, "refund has no argument 'invoce'. Did you mean 'invoice'?"),
    ("sum: cents", "sum: cent", 21, "Did you mean 'cents'?"),
    ("sum: cents", "sum: invoice", 21, "name an argument that is a number"),
    ("sourced: [account]", "sourced: [acount]", 28, "Did you mean 'account'?"),
    ("trusted: [account]", "trusted: [acount]", 10, "has no field 'acount'. Did you mean 'account'?"),
    ("context.customer", "context.user", 23, "add it under `context:`"),
    ("- up_to:", "- upto:", 17, "no gate 'upto'. Did you mean 'up_to'?"),
    ("      - ask:", "        ask:", 18, "give it a dash if it is a gate"),
    ("      - sourced: [account]\n", "", 27, "gates is empty, but must be a list"),
    ("      - sourced: [account]", "      []", 27, "write [allow_all]"),
    ("$50.00", "50.00", 17, 'as in 5000, or "$50.00"'),
    ("$50.00", '"5000"', 17, "a whole number of its smallest unit"),
    ("$50.00", "$1,000.00", 17, "put quotes around"),
    ("cents: $50.00", "cents:5000", 17, "a space after the colon"),
    ("at_most: 20000", "at_most: -1", 22, "a number of 0 or more"),
    ("at_most: 20000", "at_most: 20,000", 22, "a whole number"),
    ("          at_most: 20000\n", "", 19, "needs `at_most:`"),
    ("approvers: 2", "approvers: two", 18, "a whole number of 1 or more"),
    ("repeatable: true", "repeatable: yes", 26, "true or false"),
    ("window: 1d", "window: 24", 24, "as in 24h"),
    ("{cents: usd}", "{cents: dollars}", 14, "a currency's code"),
    ("    key: [invoice]", "    key: [invoice]\n    repeatable: true", 14, "remove `key:` or `repeatable:`"),
    ("sourced: [account]", "cap: {name: daily, at_most: 5, window: 1d}", 25, "cannot share the cap 'daily'"),
    ("[python, billing.py, 1.50]", "python billing.py", 3, "a list, as in [python, server.py]"),
    ("  env:", "  headers:", 4, "Write `env:` here"),
    ("${TOKEN}", "${NO_SUCH_TOKEN}", 5, "NO_SUCH_TOKEN is not set"),
    ("${TOKEN}", "$TOKEN", 5, "as ${NAME}"),
    ("${TOKEN}", "sk_test_51Hq8", 5, "keep it in the environment"),
    ("  env:\n    API_KEY: ${TOKEN}", "  env: {API_KEY: ${TOKEN}}", 4, 'put quotes around "${NAME}"'),
    ("    repeatable", "\trepeatable", 26, "Use spaces, not tabs"),
    ("session: 12h", "session: 12h\0", 7, "not YAML"),
    ("name: billing", "name:\u00a0billing", 2, "Line 1 has a no-break space"),
    ("name: billing", "```yaml\nname: billing", 1, "Remove the ``` lines"),
    ("hide:", "---\nhide:", 30, "remove the ---"),
]


def load(folder, content):
    """What the file comes to, in a form that can be compared."""
    path = folder / "billing.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    config = read_config(path)
    config.check_context()
    check_file(config, DEFINITIONS, {})
    tools = toolset_of(config, DEFINITIONS, None).tools
    gates = {name: [gate.name for gate in tool.write.gates] for name, tool in tools.items() if tool.write}
    return config.endpoint.command, config.endpoint.settings, config.session, gates


def test_a_file_gives_the_same_rules_however_it_was_saved(tmp_path, token):
    command, env, session, gates = clean = load(tmp_path, GOOD)
    assert (command, env, session) == (["python", "billing.py", "1.50"], {"API_KEY": token}, 12 * 3600)
    assert gates["refund"] == ["after(billing_invoice)", "up_to(cents=5000)", "up_to(cents=50000)", "cap(daily)"]
    assert gates["echo"] == ["ask_always"]
    for saved in ("\ufeff" + GOOD, GOOD.replace("\n", "\r\n"), f"# Billing\n---\n{GOOD}---\n", GOOD.rstrip()):
        assert load(tmp_path, saved) == clean


@pytest.mark.parametrize(("old", "new", "line", "fix"), MISTAKES)
def test_a_mistake_is_named_with_its_line_and_its_fix(tmp_path, token, old, new, line, fix):
    with pytest.raises(UsageError) as raised:
        load(tmp_path, GOOD.replace(old, new, 1))
    assert f"billing.yaml, line {line}: " in raised.value.reason
    assert fix in raised.value.reason and token not in raised.value.reason


@pytest.mark.parametrize("types", [["number"], ["number", "null"], ["number", "string"], ["integer", "string"], []])
def test_an_amount_that_may_be_in_dollars_cannot_be_money(tmp_path, monkeypatch, types):
    cents = {"anyOf": [{"type": each} for each in types]} if types else {}
    monkeypatch.setitem(DEFINITIONS["refund"]["inputSchema"]["properties"], "cents", cents)
    plain = GOOD.replace("$50.00", "50")
    with pytest.raises(UsageError, match=r"line 14: cents of refund is not an integer.*out of `money:`"):
        load(tmp_path, plain)
    assert "up_to(cents=50)" in load(tmp_path, plain.replace("    money: {cents: usd}\n", ""))[-1]["refund"]


@pytest.mark.parametrize(
    ("words", "name", "value", "struck"),
    [
        ("'${X}'", "PORT", "5000", []),
        ("--most, '${X}'", "REFUND_CEILING", "5000", []),
        ("'${X}'", "MAX_TOKENS", "4096", []),
        ("'${X}'", "TOKEN_LIMIT", "4096", []),
        ("'${X}'", "FEE", "12.50", []),
        ("'${X}'", "COMPANY", "Northwind Traders International", []),
        ("'${X}'", "BUCKET", "billing-exports-eu-2025", []),
        ("'${X}'", "ACCOUNT_ID", "acct_1Hq8LkD2eZvKYlo2", []),
        ("'${X}'", "API", "https://billing.example.com:8443/v2/invoices", []),
        ("'${X}/billing.py'", "PWD", "/srv/billing", []),
        ("'${X}'", "SORT_KEY", "amount", []),
        ("'${X}'", "USE_AUTH", "true", []),
        ("'${X}'", "AUTH_HEADER", "Bearer hunter2", ["hunter2"]),
        ("'${X}'", "VAULT_SECRET_ID", "6a174c20-f6de-a53c-74d2", ["6a174c20-f6de-a53c-74d2"]),
        ("'${X}'", "CARD_PIN", "4821", ["4821"]),
        ("'${X}'", "PGPASSWORD", "open sesame", ["open sesame"]),
        ("'${X}'", "MYSQL_PWD", "hunter2", ["hunter2"]),
        ("'${X}'", "API_KEY_2_PROD", "hunter2", ["hunter2"]),
        ("--password, '${X}'", "BANK", "hunter2", ["hunter2"]),
        ("'--api-key=${X}'", "BANK", "hunter2", ["hunter2"]),
        ("'postgres://ann:${X}@db/shop'", "BANK", "hunter2", ["hunter2"]),
        ("'${X}'", "DATABASE_URL", "postgres://ann:hunter2@db/shop", ["hunter2"]),
        ("'${X}'", "HOOK_URL", "https://example.com/hooks/x7Kq92LmZp04Rt", ["x7Kq92LmZp04Rt"]),
        ("'${X}'", "BANK", "open_sesame", ["open_sesame"]),
        ("'${X}'", "STRIPE", "sk_live_51Hq8LkD2", ["sk_live_51Hq8LkD2"]),
    ],
)
def test_only_a_variable_that_is_a_credential_is_struck(tmp_path, token, monkeypatch, words, name, value, struck):
    monkeypatch.setenv(name, value)
    file = tmp_path / "billing.yaml"
    file.write_text(GOOD.replace("1.50]", words.replace("X", name) + "]"))
    assert read_config(file).secrets == {"TOKEN": token} | dict.fromkeys([name] if struck else [], *struck)


def test_variables_are_read_anywhere_in_the_context(tmp_path, token):
    file = tmp_path / "billing.yaml"
    file.write_text(GOOD.replace("{customer: cus_1}", "{customer: {id: '${TOKEN}', accounts: ['${TOKEN}', 7]}}"))
    assert read_config(file).context == {"customer": {"id": token, "accounts": [token, 7]}}


def test_a_mangled_file_is_read_or_refused_with_a_line(tmp_path):
    chance = random.Random(18)
    pieces = ["[]", "{}", "null", "true", "-1", "1e999", "9" * 40, '""', "[[a]]", "{a: {}}", "&a [*a]", "*b", "!x y"]
    pieces += ["<<", ": ", "- ", "\n", "\t", "#", "${", '"\\ud800"', '"\\0"', "é", "context.", "cents", "{<<: {a: 1}}"]
    read = 0
    for _ in range(300):
        words = re.split(r"([\w.$]+)", GOOD)
        for _ in range(chance.randint(1, 2)):
            words[chance.randrange(len(words))] = chance.choice([chance.choice(pieces), chance.choice(words), ""])
        text = "".join(words)
        try:
            gates = load(tmp_path, text)[-1]
        except UsageError as error:
            assert 1 <= int(re.search(r"billing\.yaml, line (\d+): ", error.reason)[1]) <= text.count("\n") + 1
        else:
            read += 1
            assert all(gates.values()) and gates["echo"] == ["ask_always"]
    assert 0 < read < 150


def test_a_file_that_stands_for_too_much_is_refused(tmp_path):
    levels = "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(12))
    for text, why in (
        (f"l0: &l0 x\n{levels}", "stands for over"),
        ("- " * 2000, "too deeply"),
        ("#" * 300_000, "up to"),
    ):
        with pytest.raises(UsageError, match=why):
            load(tmp_path, text)


def test_the_store_is_beside_the_file_wherever_the_proxy_starts(tmp_path):
    file = tmp_path / "billing.yaml"
    for line, store in [
        ("", str(tmp_path / "corridor.db")),
        ("store: sqlite:///data/a.db", str(tmp_path / "data/a.db")),
        ("store: sqlite:////var/a.db", "/var/a.db"),
        ("store: postgresql://db/corridor", "postgresql://db/corridor"),
    ]:
        file.write_text(GOOD.replace("TOKEN", "NO_SUCH_TOKEN") + line)
        assert read_store(file) == store
    file.write_text(GOOD + "store: ''")
    with pytest.raises(UsageError, match="line 30: store is empty"):
        read_store(file)


def test_a_server_that_does_not_start_is_blamed_on_its_line(tmp_path, capsys):
    file = tmp_path / "billing.yaml"
    file.write_text("name: billing\nupstream:\n  command: [./no-such-program]\n")
    with pytest.raises(SystemExit) as stopped:
        main(["proxy", str(file)])
    assert stopped.value.code == 2
    assert "line 2: the server gave no tools (FileNotFoundError" in capsys.readouterr().err


def test_the_manuals_files_are_read(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/proxy.md").read_text()
    first, *parts = re.findall(r"(?ms)^```yaml\n(.*?)^```", page)
    monkeypatch.setenv("BILLING_KEY", "sk_test_1")
    assert load(tmp_path, first)[-1]["refund"] == ["up_to(cents=5000)"]
    for part in parts:
        load(tmp_path, "name: billing\n" + ("" if "upstream:" in part else "upstream: {command: [x]}\n") + part)
