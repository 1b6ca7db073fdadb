"""Export, prune, erase and backup, on both stores."""

import asyncio
import json
import shutil
import subprocess
import sys
from hashlib import sha256

import pytest

from corridor import Agent, App, Conversation, NotFound, UsageError, allow, allow_all, ask, flow, tool
from corridor.memory import Archive
from corridor.records import backup, erase, export, prune, verify_export
from corridor.store.chain import genesis
from corridor.testing import ScriptedModel
from corridor.tools.verify import Check
from tests.support import events_of, finish, store_in

PRIVATE = "PRIVATE-\ud83d\ude00"


@pytest.fixture
async def shop(store_url, clock):
    paid = []

    @tool.write(
        gates=[lambda call, charge: ask("large") if charge == "large" else allow()], key=["charge"], turns=["charge"]
    )
    async def refund(charge: str, note: str) -> str:
        if charge == "lost":
            raise OSError("dropped")
        paid.append(charge)
        return note

    @flow
    async def pay(run, charge: str) -> str:
        told = await run.call(refund, charge=charge, note=PRIVATE)
        if charge == "fails":
            raise ValueError(PRIVATE)
        return told

    chat = Conversation("chat", Agent("a", model=ScriptedModel(lambda prompt: "PRIVATE reply")), entity="customer")
    async with App([pay, chat], store=store_url, clock=clock) as app:
        app.paid = paid
        yield app


async def content(app, id, tenant=None):
    return "PRIVATE" in repr([await events_of(app, id, tenant=tenant), await app.result(id, tenant=tenant)])


async def test_pruning_keeps_chains_keys_and_what_waiting_runs_need(shop, clock):
    for charge in ("old", "large", "lost"):
        await shop.run("pay", charge, id=charge)
    await shop.cancel("lost")
    head = (await shop.verify("old")).head
    clock.now += 100
    await shop.run("pay", "new", id="new")
    assert (await prune(shop, 50, by="ops", dry_run=True)).runs == ["old"]
    assert await content(shop, "old")
    removal = await prune(shop, 50, by="ops")
    assert (removal.runs, list(removal.kept)) == (["old"], ["lost"])
    assert [await content(shop, id) for id in ("old", "large", "new")] == [False, True, True]
    assert (await shop.verify("old", head=head)).ok
    assert (await events_of(shop, "old"))[-1].data == {"by": "ops", "why": "pruned"}
    assert (await prune(shop, 50, by="ops")).runs == []
    assert (await shop.run("pay", "old")).output == PRIVATE
    assert (await finish(shop, await shop.resume("large"))).status == "done"
    assert shop.paid == ["old", "new", "large"]
    with pytest.raises(UsageError, match="id stays taken"):
        await shop.run("pay", "old", id="old")


async def test_erasing_a_run_takes_its_forks_and_never_frees_its_key(shop):
    await shop.run("pay", "fails", id="r")
    await shop.fork("r", new_id="fork")
    await shop.fork("fork", new_id="fork of fork")
    await shop.run("pay", "fails", id="r", tenant="other")
    assert (await erase(shop, tenant="default", run="r", by="dpo")).runs == ["r", "fork", "fork of fork"]
    for id in ("r", "fork", "fork of fork"):
        assert (await shop.resume(id)).status == "failed"
        assert (await content(shop, id), (await shop.verify(id)).ok) == (False, True)
    assert await content(shop, "r", "other")
    assert "has been erased" in (await shop.run("pay", "fails")).reason
    assert shop.paid == ["fails"] * 2
    with pytest.raises(NotFound):
        await erase(shop, tenant="third", run="r", by="dpo")


async def test_a_waiting_run_is_erased_only_on_purpose(shop, tmp_path):
    await shop.run("pay", "small", id="small")
    await shop.run("pay", "large", id="large")
    await shop.run("chat", "PRIVATE", context={"customer": "c1"})
    with pytest.raises(UsageError, match=r"nothing was erased.*large"):
        await erase(shop, tenant="default", whole_tenant=True, by="dpo")
    assert await content(shop, "small")
    assert len((await erase(shop, tenant="default", whole_tenant=True, cancel=True, by="dpo")).runs) == 3
    assert ((await shop.result("large")).status, await shop.approvals()) == ("cancelled", [])
    assert not [file for file in tmp_path.glob("*.db*") if b"PRIVATE" in file.read_bytes()]


async def test_erasure_takes_the_result_of_a_disputed_write_and_keeps_its_key(store_url):
    sent = []

    @tool.write(gates=[allow_all], key=["to"], verify=Check(lambda call: "absent", lambda call: PRIVATE, within=0.01))
    async def send(to: str) -> str:
        sent.append(to)
        return PRIVATE

    @flow
    async def post(run) -> str:
        return await run.call(send, to="a")

    async with App([post], store=store_url) as app:
        assert (await app.run(post, id="r")).status == "waiting"
        await erase(app, tenant="default", run="r", cancel=True, by="dpo")
        assert [tuple(row) for row in await app.runtime.store.sql.read("SELECT result FROM writes")] == [(None,)]
        assert "has been erased" in (await app.run(post)).reason
    assert sent == ["a"]


async def test_an_erasure_with_no_name_cancels_nothing(shop):
    await shop.run("pay", "large", id="large")
    with pytest.raises(UsageError, match="by= must name"):
        await erase(shop, tenant="default", run="large", cancel=True, by="")
    assert (await shop.result("large")).status == "waiting"


async def test_erasing_an_entity_leaves_the_others(shop):
    for customer in ("c1", "c2"):
        await shop.run("chat", "PRIVATE", context={"customer": customer}, id=customer)
    assert (await erase(shop, tenant="default", entity="c1", by="dpo")).runs == ["c1"]
    assert [await content(shop, id) for id in ("c1", "c2")] == [False, True]
    assert [len(await Archive(shop).turns(id)) for id in ("c1", "c2")] == [0, 1]


async def test_an_export_verifies_offline_and_shows_any_change(shop, tmp_path):
    for charge in ("a", "large", "b"):
        await shop.run("pay", charge, id=charge)
    await erase(shop, tenant="default", run="a", by="dpo")
    await shop.run("pay", "c", tenant="other")
    file = tmp_path / "trail.jsonl"
    assert await export(shop, file, tenant="default", key="k") == 3
    with pytest.raises(UsageError, match="never overwritten"):
        await export(shop, file)
    with pytest.raises(UsageError, match="sealed with a key"):
        verify_export(file)
    lines = file.read_text().splitlines()

    def intact(lines, key="k", encoding="utf-8"):
        file.write_bytes("\r\n".join(lines).encode(encoding))
        return [run.ok for run in verify_export(file, key=key).values()] == [True] * 3

    assert intact(lines, encoding="utf-8-sig")
    assert intact([*lines, ""])
    with pytest.raises(UsageError, match="not UTF-8"):
        intact(lines, encoding="utf-16")
    assert not intact(lines, key="other")
    assert not intact([line.replace("large", "small") if "payload" in line else line for line in lines])
    assert not intact([line.replace('{"seq": 2,', '{"note": "x", "seq": 2,') for line in lines])
    for n in range(1, len(lines)):
        assert not intact(lines[:n] + lines[n + 1 :])
        assert not intact([*lines[:n], lines[n][:-9], *lines[n + 1 :]])


@pytest.mark.parametrize(
    ("index", "change"),
    [
        (1, lambda line: line | {"approved_by": "ceo"}),
        (1, lambda line: {"run": line["run"] | {"status": "done"}}),
        (2, lambda line: line | {"salt": line["salt"] + line["payload"].encode().hex(), "payload": ""}),
        (-1, lambda line: line | {"runs": 2}),
        (-1, lambda line: line | {"audited": True}),
    ],
)
async def test_an_export_holds_nothing_that_is_not_checked(make_app, tmp_path, index, change):
    @flow
    async def idle(run) -> None:
        pass

    app = make_app(idle)
    await app.run(idle)
    await export(app, file := tmp_path / "trail.jsonl")
    assert all(run.ok for run in verify_export(file).values())
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    lines[index] = change(lines[index])
    file.write_text("\n".join(map(json.dumps, lines)))
    assert not all(run.ok for run in verify_export(file).values())


async def test_a_field_that_is_given_twice_breaks_an_export(shop, tmp_path):
    await shop.run("pay", "a")
    await export(shop, file := tmp_path / "trail.jsonl")
    file.write_text(file.read_text().replace('"payload":', '"payload": "forged", "payload":', 1))
    assert verify_export(file)["", ""].problem == "line 3 is not as export wrote it"


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ('{"corridor_export": 2}', "newer version"),
        ('{"corridor_export": null}', "does not start as"),
        ('{"corridor_export": 1, "audited": true}', "does not start as"),
    ],
)
def test_only_a_later_format_is_blamed_on_a_newer_version(tmp_path, header, message):
    (file := tmp_path / "trail.jsonl").write_text(header)
    with pytest.raises(UsageError, match=message):
        verify_export(file)


async def test_a_run_that_has_a_head_is_missed_in_an_export(shop, tmp_path):
    heads = {}
    for id in "ab":
        await shop.run("pay", id, id=id)
        heads["default", id] = (await shop.verify(id)).head
    await export(shop, file := tmp_path / "trail.jsonl", run="a")
    assert {id: run.ok for (_, id), run in verify_export(file, heads=heads).items()} == {"a": True, "b": False}


async def test_a_backup_taken_under_load_restores(shop, store_url, tmp_path, request):
    await shop.run("pay", "large", id="large")
    load = asyncio.gather(*(shop.run("pay", str(n)) for n in range(30)))
    await backup(shop, file := tmp_path / "copy")
    await load
    await shop.cancel("large")
    await shop.aclose()
    if str(store_url).startswith("postgres"):
        database = f"--dbname={shop.runtime.location.address.conninfo}"
        subprocess.run([shutil.which("pg_restore"), "--clean", database, file], check=True)
    async with App(
        shop.runtime.registry.roots, store=store_url if str(store_url).startswith("postgres") else file
    ) as restored:
        [approval] = await restored.approvals()
        await restored.approve(approval.id, by="finance")
        assert (await restored.resume("large")).status == "waiting"
        [doubt] = await restored.approvals()
        await restored.resolve(doubt.id, happened=True, result="paid", by="ops")
        assert (await restored.resume("large")).output == "paid"
        assert all([(await restored.verify(run.id)).ok for run in await restored.runs()])


async def test_a_server_without_pgvector_is_backed_up_too(postgres_url, tmp_path):
    from benchmarks.servers import query

    async with App([], store=postgres_url) as app:
        await app.runs()
        query(postgres_url, "DROP EXTENSION IF EXISTS vector CASCADE")
        await backup(app, file := tmp_path / "copy")
    listed = subprocess.run([shutil.which("pg_restore"), "--list", file], capture_output=True, text=True, check=True)
    assert "TABLE DATA corridor events" in listed.stdout and "EXTENSION" not in listed.stdout


async def test_the_commands(tmp_path):
    @flow
    async def echo(run, text: str) -> str:
        return text

    async with App([echo], store=store_in(tmp_path)) as app:
        for id in "ab":
            await app.run(echo, "PRIVATE", id=id, tenant="acme")

    def corridor(*words, code=0):
        command = [sys.executable, "-m", "corridor", *words, "--json"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert ran.returncode == code, ran.stderr
        return json.loads(ran.stdout)

    assert corridor("backup", "copy.db")["bytes"] > 0
    assert corridor("erase", "--run", "a")["runs"] == ["a"]
    assert "--everything" in corridor("erase", "--tenant", "acme", code=2)["error"]["message"]
    assert corridor("prune", "--older-than", "0d")["runs"] == ["b"]
    assert corridor("export", "trail.jsonl", "--store", "copy.db")["runs"] == 2
    (tmp_path / "corridor.db").unlink()
    assert corridor("verify", "trail.jsonl")["ok"]
    (tmp_path / "trail.jsonl").write_text((tmp_path / "trail.jsonl").read_text().replace("PRIVATE", "public"))
    assert not corridor("verify", "--file", "trail.jsonl", code=1)["ok"]


async def test_a_true_copy_of_a_run_does_not_vouch_for_a_forged_one_before_it(shop, tmp_path):
    await shop.run("pay", "small", id="r")
    await export(shop, file := tmp_path / "trail.jsonl")
    header, *run, _ = file.read_text().splitlines()
    end = genesis("default", "r") + bytes.fromhex(json.loads(run[-1])["hash"])
    seal = json.dumps({"seal": sha256(end * 2).hexdigest(), "keyed": False, "runs": 1})
    file.write_text("\n".join([header, *(line.replace("small", "large") for line in run), *run, seal]))
    found = verify_export(file, heads={("default", "r"): (await shop.verify("r")).head})
    assert not found["default", "r"].ok
    assert "twice" in found["", ""].problem
