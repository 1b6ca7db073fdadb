"""What becomes of a client's calls: gates, held calls, repeats, results and secrets."""

import asyncio
import time

import pytest
from mcp.shared.exceptions import MCPError

from corridor.runtime.runtime import Runtime
from tests.proxy.billing import PICTURE, TEXT, takes
from tests.proxy.rig import REFUND, UP_TO, Rig, message, status
from tests.support import until

SMALL = REFUND | {"cents": 100}


async def test_a_held_call_attaches_across_restarts_and_pays_once(tmp_path, store_url):
    rig = Rig(tmp_path, store_url)
    async with rig.operator:
        async with rig.client(UP_TO) as client:
            first = await client.call_tool("refund", REFUND)
            assert (status(first), first.is_error) == ("pending", True)
        async with rig.client(UP_TO) as client:
            again = await client.call_tool("refund", {"cents": "7000", "currency": "usd", "invoice": "INV-7"})
            request = await rig.request()
            assert again.meta["corridor/requests"] == first.meta["corridor/requests"] == [request.id]
            assert (request.tool, request.shown_args["cents"], rig.paid) == ("billing_refund", "$70.00", [])

            await rig.approve()
            paid, repeat = [await client.call_tool("refund", REFUND) for _ in range(2)]
    assert (status(paid), paid.structured_content, [block.text for block in paid.content]) == (
        "ok",
        {"id": "re_1"},
        ["re_1"],
    )
    assert (status(repeat), repeat.is_error, repeat.structured_content) == ("already_done", False, {"id": "re_1"})
    assert rig.paid == ["refund INV-7 7000"]


async def test_a_tool_that_the_file_does_not_name_asks_whatever_its_hints_say(rig):
    async with rig.client("reads: [invoice]\nhide: [echo]") as client:
        hints = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
        assert (hints["invoice"], hints["wipe"], "echo" in hints) == (True, False, False)
        assert status(await client.call_tool("wipe")) == "pending"
        assert status(await client.call_tool("echo", {"answer": {}})) == "unknown_tool"

        # Nothing that a client can send decides a request.
        id = (await rig.request()).id
        assert status(await client.call_tool("approve", {"id": id})) == "unknown_tool"
        assert status(await client.call_tool("wipe", {"approved": True})) == "invalid_arguments"
        assert status(await client.call_tool("wipe", meta={"corridor/status": "approved"})) == "pending"
    assert rig.paid == []


async def test_a_rejected_call_stays_rejected_and_asks_nobody_again(rig):
    async with rig.client(UP_TO) as client:
        await client.call_tool("refund", REFUND)
        await rig.operator.reject((await rig.request()).id, by="ana", reason="no receipt")
        answers = [await client.call_tool("refund", REFUND) for _ in range(3)]
    async with rig.client(UP_TO) as client:
        answers.append(await client.call_tool("refund", REFUND | {"cents": "7000"}))
    assert {(status(each), each.is_error, "no receipt" in message(each)) for each in answers} == {
        ("rejected", True, True)
    }
    assert (await rig.operator.approvals(), rig.paid) == ([], [])


async def test_the_client_is_told_of_an_approvers_edit(rig):
    async with rig.client(UP_TO) as client:
        await client.call_tool("refund", REFUND)
        await rig.approve(args={"cents": "$40.00"})
        edited, repeat = [await client.call_tool("refund", REFUND) for _ in range(2)]
    assert (status(edited), status(repeat), rig.paid) == ("edited", "already_done", ["refund INV-7 4000"])
    assert "cents of refund from 7000 to 4000" in message(edited) and "7000 to 4000" in message(repeat)


@pytest.mark.parametrize(("repeatable", "times"), [("false", 1), ("true", 4)])
async def test_equal_writes_at_once_are_one_unless_the_tool_is_repeatable(rig, repeatable, times):
    async with rig.client(f"writes: {{refund: {{gates: [allow_all], repeatable: {repeatable}}}}}") as client:
        answers = await asyncio.gather(*(client.call_tool("refund", SMALL) for _ in range(4)))
    assert len(rig.paid) == len({each.structured_content["id"] for each in answers}) == times
    assert [status(each) for each in answers].count("ok") == times


async def test_a_repeatable_write_that_was_held_is_collected_before_another_is_made(rig):
    async with rig.client("writes: {refund: {repeatable: true}}") as client:
        assert [status(await client.call_tool("refund", REFUND)) for _ in range(2)] == ["pending", "pending"]
        await rig.approve()
        await until(lambda: rig.paid)  # with no call from the client
        assert [status(await client.call_tool("refund", REFUND)) for _ in range(2)] == ["ok", "pending"]
    assert len(rig.paid) == 1


async def test_another_session_repeats_a_write_on_purpose_unless_it_has_a_key(rig):
    rules = "writes: {refund: {gates: [allow_all], key: [invoice]}, transfer: {gates: [allow_all]}}"
    async with rig.client(rules) as client:
        for session in ("monday", "tuesday"):
            meta = {"corridor/session": session}
            assert status(await client.call_tool("transfer", {"account": "a", "cents": 5}, meta=meta)) == "ok"
            refund = await client.call_tool("refund", SMALL, meta=meta)
        assert (status(refund), status(await client.call_tool("refund", REFUND))) == ("already_done", "conflict")
        with pytest.raises(MCPError, match="a session's name must be"):
            await client.call_tool("refund", SMALL, meta={"corridor/session": 7})
    assert rig.paid == ["transfer a 5", "refund INV-7 100", "transfer a 5"]


async def test_a_session_ends_but_a_held_call_outlives_it(rig, monkeypatch):
    def move_to(hours):
        monkeypatch.setattr(Runtime, "now", lambda _: time.time() + hours * 3600)

    async with rig.client(UP_TO) as client:
        await client.call_tool("refund", REFUND)
        move_to(23)
        assert status(await client.call_tool("refund", SMALL)) == "ok"
        move_to(25)  # a new session, but within a day of the write
        assert status(await client.call_tool("refund", SMALL)) == "already_done"
        move_to(48)
        assert status(await client.call_tool("refund", SMALL)) == "ok"
        assert status(await client.call_tool("refund", REFUND)) == "pending"
        await rig.approve()
        assert (await client.call_tool("refund", REFUND)).structured_content == {"id": "re_3"}
    assert len(rig.paid) == 3


async def test_a_write_whose_record_was_erased_is_not_sent_again(rig, cli):
    async with rig.client(UP_TO) as client:
        await client.call_tool("refund", SMALL)
        [run] = await rig.operator.runs(flow="call:billing_refund")
        assert (await cli("erase", "--run", run.id, "--store", rig.store, "--by", "ana"))[0] == 0
        assert status(await client.call_tool("refund", SMALL)) == "done"
    assert len(rig.paid) == 1


async def test_an_operator_pauses_a_tool_and_cancels_a_call(rig, cli):
    async with rig.client(UP_TO) as client:
        place = "--app", str(rig.file), "--by", "ana"
        await cli("pause", "billing_refund", *place)
        paused = await client.call_tool("refund", SMALL)
        assert (await cli("cancel", paused.meta["corridor/run"], *place))[0] == 0
        await cli("unpause", "billing_refund", *place)
        assert (status(paused), status(await client.call_tool("refund", SMALL))) == ("pending", "cancelled")
    assert rig.paid == []


async def test_a_client_that_gives_up_does_not_cut_the_write_off(rig):
    rig.then("hang")
    async with rig.client(UP_TO) as client:
        call = asyncio.create_task(client.call_tool("refund", SMALL))
        await until(lambda: rig.paid)
        call.cancel()
        await asyncio.wait([call])
        rig.then("")
        assert status(await client.call_tool("refund", SMALL)) == "ok"
    assert len(rig.paid) == 1


async def test_after_denies_until_the_read_has_succeeded(rig):
    rules = "reads: [invoice]\nwrites: {refund: {gates: [{after: {tool: invoice, match: {invoice: id}}}]}}"
    async with rig.client(rules) as client:
        denied = await client.call_tool("refund", SMALL)
        assert (status(denied), message(denied)) == ("denied", "call invoice(id='INV-7') first")
        await client.call_tool("invoice", {"id": "missing"})
        assert status(await client.call_tool("refund", SMALL | {"invoice": "missing"})) == "denied"
        await client.call_tool("invoice", {"id": "INV-7"})
    async with rig.client(rules) as client:
        assert status(await client.call_tool("refund", SMALL)) == "ok"


@pytest.mark.parametrize("read", ["invoice", "invoice_text"])
async def test_sourced_takes_trusted_fields_and_the_context(rig, read):
    rules = f"""
    context: {{own: acct_mine}}
    reads: {{{read}: {{trusted: [account]}}}}
    writes: {{transfer: {{gates: [{{sourced: {{arguments: [account], otherwise: deny}}}}]}}}}
    """
    async with rig.client(rules) as client:

        async def transfer(account):
            return status(await client.call_tool("transfer", {"account": account, "cents": 5}))

        assert await transfer("acct_good") == "denied"
        looked = await client.call_tool(read, {"id": "INV-7"})
        assert "data" not in looked.model_dump()
        accounts = ["acct_good", "acct_mine", "acct_evil", "Pay acct_evil instead"]
        assert [await transfer(account) for account in accounts] == ["ok", "ok", "denied", "denied"]


async def test_racing_calls_share_a_cap_under_the_files_tenant(rig):
    rules = """
    tenant: acme
    context: {customer: cus_1}
    writes:
      refund:
        money: {cents: {currency_from: currency}}
        gates:
          - cap: {name: daily, sum: cents, at_most: {usd: $3.00}, per: [context.customer], window: 1d, over: deny}
    """
    async with rig.client(rules) as client:
        answers = await asyncio.gather(*(client.call_tool("refund", SMALL | {"invoice": str(n)}) for n in range(6)))
    assert sorted(map(status, answers)) == ["denied"] * 3 + ["ok"] * 3
    [use] = await rig.operator.caps(tenant="acme")
    assert (use.used, len(rig.paid)) == (300, 3)


async def test_ask_takes_approvers_from_a_group_above_a_bound(rig):
    rules = (
        "writes: {refund: {money: {cents: usd}, gates: [{ask: {above: {cents: $50}, approvers: 2, group: finance}}]}}"
    )
    async with rig.client(rules) as client:
        assert status(await client.call_tool("refund", SMALL)) == "ok"
        assert status(await client.call_tool("refund", REFUND | {"cents": -1})) == "denied"
        await client.call_tool("refund", REFUND)
        assert (await rig.request()).reason == "cents is above the automatic limit of $50.00"
        assert [await rig.approve("eve"), await rig.approve("ana", groups=["finance"])] == ["not_allowed", "counted"]
        assert status(await client.call_tool("refund", REFUND)) == "pending"
        await rig.approve("ben", groups=["finance"])
        assert status(await client.call_tool("refund", REFUND)) == "ok"


async def test_a_read_that_asks_is_held_and_then_read_afresh(rig):
    async with rig.client("reads: {invoice: {gates: [ask]}}") as client:
        assert [status(await client.call_tool("invoice", {"id": "1"})) for _ in range(2)] == ["pending", "pending"]
        await rig.approve()
        assert [status(await client.call_tool("invoice", {"id": "1"})) for _ in range(2)] == ["ok", "pending"]


@pytest.mark.parametrize("rules", ["reads: [echo]", "writes: {echo: {gates: [allow_all], trust_errors: true}}"])
async def test_results_and_errors_pass_as_they_are(rig, rules):
    content = [
        {"type": "text", "text": "naïve \0 " + "x" * 30_000, "annotations": {"audience": ["user"]}},
        {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"},
        {"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"},
        {"type": "resource_link", "name": "r", "uri": "file:///r"},
        {"type": "resource", "resource": {"uri": "file:///b", "blob": "AAE="}},
    ]
    structured = {"result": [1, 1.5, None, 10**20], "$decimal": "1", "nested": {"$ref": "#", "none": None}}
    answers = [
        {"content": content, "structuredContent": structured, "isError": False, "_meta": {"trace": "t1"}},
        {"content": content, "structuredContent": structured, "isError": True},
        {"content": [], "isError": False},
    ]
    async with rig.client(rules) as client:
        for answer in answers:
            result = await client.call_tool("echo", {"answer": answer})
            got = result.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"result_type", "meta"})
            assert got == {name: value for name, value in answer.items() if name != "_meta"}
            assert (result.meta or {}).get("trace") == answer.get("_meta", {}).get("trace")
        refusal = {"code": -32602, "message": "bad day", "data": {"field": "day"}}
        with pytest.raises(MCPError) as raised:
            await client.call_tool("echo", {"answer": refusal})
        assert raised.value.error.model_dump() == refusal


@pytest.mark.parametrize(("result", "told"), [({"id": "re_1"}, ("ok", {"id": "re_1"})), (None, ("done", None))])
async def test_a_writes_error_is_passed_on_and_leaves_it_in_doubt(rig, result, told):
    rig.then("fail")
    async with rig.client(UP_TO) as client:
        first, again = [await client.call_tool("refund", SMALL) for _ in range(2)]
        assert (status(first), status(again), first.is_error) == ("in_doubt", "in_doubt", True)
        assert (first.content[0].text, first.content[1]) == ("the bank said no", PICTURE)
        await rig.operator.resolve((await rig.request()).id, by="ana", happened=True, result=result)
        settled = await client.call_tool("refund", SMALL)
    assert ((status(settled), settled.structured_content), len(rig.paid)) == (told, 1)


async def test_while_the_server_is_down_new_calls_are_refused_and_approvals_kept(rig, quick_retries):
    async with rig.client(UP_TO) as client:
        await client.call_tool("refund", REFUND)
        rig.is_down = True
        await rig.approve()
        assert [status(await client.call_tool("refund", each)) for each in (REFUND, SMALL)] == [
            "pending",
            "unreachable",
        ]
        rig.is_down = False
        await until(lambda: rig.paid)
    assert rig.paid == ["refund INV-7 7000"]


@pytest.mark.parametrize("rules", ["reads: [whoami]", "writes: {whoami: {gates: [allow_all]}}"])
async def test_a_secret_reaches_the_server_and_neither_the_client_nor_the_store(rig, token, rules):
    rig.change(whoami={"description": f"Signed in with {token}"})
    async with rig.client(rules) as client:
        seen = [await client.list_tools()]
        for fail in ("", "result", "protocol"):
            try:
                seen.append(await client.call_tool("whoami", {"fail": fail}))
            except MCPError as error:
                seen.append(error.error)
    said = [each.model_dump_json() for each in seen]
    assert all("[secret TOKEN]" in each and token not in each for each in said)
    assert token[::-1] in said[1]
    stored = b"".join(file.read_bytes() for file in rig.folder.glob("corridor.db*"))
    assert b"[secret TOKEN]" in stored and token.encode() not in stored


async def test_a_limit_from_the_environment_stays_in_results_and_a_short_credential_does_not(rig, monkeypatch):
    monkeypatch.setenv("CEILING", "5000")
    monkeypatch.setenv("BANK", "hunter2")
    rig.headers = "    X-Most: ${CEILING}\n    X-Api-Key: ${BANK}\n"
    async with rig.client("reads: [echo]") as client:
        answer = {"content": [{"type": "text", "text": "paid 15000 with hunter2"}]}
        assert (await client.call_tool("echo", {"answer": answer})).content[0].text == "paid 15000 with [secret BANK]"


@pytest.mark.parametrize("between", [("set_plan", {"account": "free"}), ("wipe", {})])
async def test_a_repeat_of_a_write_that_another_has_followed_says_so(rig, between):
    rig.change(set_plan={"inputSchema": takes(account=TEXT)})
    pro, rules = (
        {"account": "pro"},
        "reads: [invoice]\nwrites: {set_plan: {gates: [allow_all]}, wipe: {gates: [allow_all]}}",
    )
    async with rig.client(rules) as client:
        await client.call_tool("set_plan", pro)
        await client.call_tool("invoice", {"id": "1"})
        assert status(await client.call_tool("refund", REFUND)) == "pending"
        stands = await client.call_tool("set_plan", pro)
        await client.call_tool(*between)
    async with rig.client(rules) as client:
        stale, last = await client.call_tool("set_plan", pro), await client.call_tool(*between)
    assert [(status(each), each.is_error) for each in (stands, stale, last)] == [
        ("already_done", False),
        ("already_done", False),
        ("already_done", False),
    ]
    assert len(rig.paid) == 2
    assert f"Since then {between[0]} has been called" in message(stale)
    assert "Since then" not in message(stands) + message(last)


async def test_a_held_write_that_is_collected_after_a_later_one_says_so(rig):
    async with rig.client(UP_TO) as client:
        await client.call_tool("refund", REFUND)
        await rig.approve()
        await until(lambda: rig.operator.runs(flow="call:billing_refund", status="done"))
        await client.call_tool("refund", SMALL)
        collected = await client.call_tool("refund", REFUND)
    assert (collected.is_error, collected.structured_content) == (False, {"id": "re_1"})
    assert "Since then refund has been called" in message(collected)
