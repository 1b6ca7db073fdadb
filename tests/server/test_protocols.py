"""MCP and AG-UI, through their own libraries."""

import asyncio

import httpx2
import pytest
from ag_ui import core as ui
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from pydantic import TypeAdapter

from corridor import Agent, App, allow, deny
from corridor.models import Reply
from corridor.server import Principal, Server
from corridor.testing import ScriptedModel
from tests.server.shop import FLOWS

EVENT = TypeAdapter(ui.Event)


def mcp_client(site, http, **options):
    return Client(streamable_http_client(f"{site.url}/v1/mcp", http_client=http), **options)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_flows_are_mcp_tools(site, admin, ledger, mode):
    runner = await site.client("runner", context={"customer": "cus_9"})
    async with mcp_client(site, runner, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "inner" not in tools and not any("approve" in name for name in tools)
        assert tools["pay"].input_schema["required"] == ["invoice", "cents"]
        assert tools["quiz"].input_schema["properties"] == {"input": {"type": "string"}}
        assert (await client.call_tool("whoami")).structured_content["output"] == {
            "tenant": "acme",
            "customer": "cus_9",
        }
        assert (await client.call_tool("whoami", {"context": {"customer": "cus_1"}})).is_error
        invalid = await client.call_tool("pay", {"invoice": "INV-1"})
        assert invalid.is_error and "cents" in invalid.content[0].text
        assert (await client.call_tool("flaky")).is_error and (await client.call_tool("nope")).is_error

        waiting = (await client.call_tool("pay", {"invoice": "INV-1", "cents": 9000})).structured_content
        assert (waiting["status"], ledger.lines) == ("waiting", [])
        [request] = (await admin.get("/v1/approvals")).json()["items"]
        await admin.post(f"/v1/approvals/{request['id']}/approve")
        assert (await client.call_tool("get_run", {"id": waiting["id"]})).structured_content[
            "output"
        ] == "refunded 9000"
    async with mcp_client(site, await site.client("runner", "other"), mode=mode) as client:
        assert "there is no run" in (await client.call_tool("get_run", {"id": waiting["id"]})).content[0].text


def ag_ui_body(text=None, run="r1", **more):
    messages = [ui.UserMessage(id="m1", content=text)] if text else []
    return ui.RunAgentInput(thread_id="t1", run_id=run, messages=messages, **more).model_dump(by_alias=True)


async def converse(client, flow, *args, **more):
    response = await client.post(f"/v1/ag-ui/{flow}", json=ag_ui_body(*args, **more))
    assert response.status_code == 200, response.text
    return [EVENT.validate_json(line[6:]) for line in response.text.splitlines() if line.startswith("data: ")]


def resume(interrupt, payload, status="resolved"):
    return [ui.ResumeEntry(interrupt_id=interrupt.id, status=status, payload=payload)]


async def test_an_approval_is_an_interrupt_that_only_an_approver_resumes(site, admin, ledger):
    runner = await site.client("runner")
    events = await converse(runner, "support", "I paid twice")
    calls = ["TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_END"]
    assert [event.type for event in events] == ["RUN_STARTED", *calls, "TOOL_CALL_RESULT", *calls, "RUN_FINISHED"]
    [interrupt] = events[-1].outcome.interrupts
    assert interrupt.tool_call_id == events[-2].tool_call_id
    assert await converse(runner, "support", "I paid twice") == events  # a repeat starts nothing

    for client, payload, status in [(runner, {"approved": True}, 403), (admin, None, 422), (admin, {}, 422)]:
        body = ag_ui_body(resume=resume(interrupt, payload))
        assert (await client.post("/v1/ag-ui/support", json=body)).status_code == status
    body = ag_ui_body(resume=resume(interrupt, {"approved": True}))
    assert (await (await site.client(tenant="other")).post("/v1/ag-ui/support", json=body)).status_code == 404
    assert ledger.lines == []

    events = await converse(admin, "support", run="r2", resume=resume(interrupt, {"approved": True}))
    assert (events[1].type, events[1].tool_call_id) == ("TOOL_CALL_RESULT", interrupt.tool_call_id)
    assert "".join(e.delta for e in events if e.type == "TEXT_MESSAGE_CONTENT") == events[-1].result
    assert (events[-1].run_id, events[-1].result, ledger.lines) == ("r2", "I have refunded INV-7.", ["acme INV-7 9000"])


async def test_a_no_pays_nothing_and_a_question_takes_its_answer(admin, ledger):
    order = {"input": {"invoice": "INV-1", "cents": 9000}}
    [interrupt] = (await converse(admin, "pay", forwarded_props=order))[-1].outcome.interrupts
    last = (await converse(admin, "pay", resume=resume(interrupt, {"approved": False})))[-1]
    assert (last.type, last.code, ledger.lines) == ("RUN_ERROR", "gave_up", [])
    [interrupt] = (await converse(admin, "quiz", "How many?", run="r2"))[-1].outcome.interrupts
    assert interrupt.response_schema == {"type": "integer"}
    assert (await converse(admin, "quiz", resume=resume(interrupt, 4)))[-1].result == 4


async def test_steps_are_paired_and_text_output_is_a_message(admin):
    types = [event.type.value for event in await converse(admin, "echo", "hello")]
    message = ["TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_END"]
    assert types == ["RUN_STARTED", "STEP_STARTED", "STEP_FINISHED", *message, "RUN_FINISHED"]


async def test_words_arrive_before_the_model_has_finished_and_the_run_outlives_its_client(serve, store):
    heard = asyncio.Event()

    class Slow(ScriptedModel):
        async def generate(self, prompt, on_text=None):
            on_text("Hel")
            await heard.wait()
            return Reply("Hello")

    async with serve(App([Agent("chat", model=Slow(["unused"]))], store=store)) as site:
        client = await site.client()
        async with client.stream("POST", "/v1/ag-ui/chat", json=ag_ui_body("Hi")) as response:
            events, lines = [], response.aiter_lines()
            while not events or events[-1].type != "TEXT_MESSAGE_CONTENT":
                if (line := await anext(lines)).startswith("data: "):
                    events.append(EVENT.validate_json(line[6:]))
            await lines.aclose()
        assert events[-1].delta == "Hel"
        heard.set()
        assert (await client.reaches(events[0].metadata["corridor_run_id"], "done"))["output"] == "Hello"


async def test_words_that_a_check_denies_are_never_sent(serve, store):
    def discreet(answer):
        return deny("it holds a card number") if "4242" in answer else allow()

    agent = Agent("chat", model=ScriptedModel(["Your card is 4242", "I cannot say"]), output_checks=[discreet])
    async with serve(App([agent], store=store)) as site:
        events = await converse(await site.client(), "chat", "What is my card?")
    assert [event.delta for event in events if event.type == "TEXT_MESSAGE_CONTENT"] == ["I cannot say"]


ORDER = {"input": {"invoice": "INV-1", "cents": 9000}}


async def test_a_repeated_resume_tells_the_same_and_pays_once(admin, ledger):
    [interrupt] = (await converse(admin, "support", "I paid twice"))[-1].outcome.interrupts
    again = {"run": "r2", "resume": resume(interrupt, {"approved": True})}
    first, second = await asyncio.gather(*(converse(admin, "support", **again) for _ in range(2)))
    assert first == second == await converse(admin, "support", **again)
    assert (first[-1].result, ledger.lines) == ("I have refunded INV-7.", ["acme INV-7 9000"])


async def test_a_runner_takes_up_a_thread_that_was_approved_elsewhere(site, admin, ledger):
    runner = await site.client("runner", context={"customer": "cus_9"})
    [interrupt] = (await converse(runner, "support", "I paid twice"))[-1].outcome.interrupts
    await admin.post(f"/v1/approvals/{interrupt.id}/approve")
    events = await converse(runner, "support", run="r2", resume=resume(interrupt, None, "cancelled"))
    assert events[1].value == {"interruptId": interrupt.id, "verdict": "approved"}
    assert (events[2].type, events[2].tool_call_id) == ("TOOL_CALL_RESULT", interrupt.tool_call_id)
    assert (events[-1].result, ledger.lines) == ("I have refunded INV-7.", ["acme INV-7 9000"])


@pytest.mark.parametrize("verdict", ["rejected", "withdrawn", "expired"])
async def test_a_thread_is_freed_when_its_interrupt_came_to_nothing(serve, clock, ledger, verdict):
    async with serve(clock=clock) as site:
        admin = await site.client()
        events = await converse(admin, "pay", forwarded_props=ORDER)
        [interrupt] = events[-1].outcome.interrupts
        if verdict == "rejected":
            await admin.post(f"/v1/approvals/{interrupt.id}/reject")
        elif verdict == "withdrawn":
            await admin.post(f"/v1/runs/{events[0].metadata['corridor_run_id']}/cancel")
        else:
            clock.now += 3601
        events = await converse(admin, "pay", run="r2", resume=resume(interrupt, {"approved": True}))
    assert events[1].value["verdict"] == verdict
    assert (events[-1].type, events[-1].outcome.type, ledger.lines) == ("RUN_FINISHED", "cancelled", [])


async def test_a_step_is_shown_whether_it_fails_or_not(site, admin, tmp_path):
    (tmp_path / "go").touch()
    for name, text, step in [("held", "a", "/stay#0"), ("flaky", None, "/attempt#0")]:
        events = await converse(admin, name, text, run=name)
        assert [(event.type, event.step_name) for event in events[1:3]] == [
            ("STEP_STARTED", step),
            ("STEP_FINISHED", step),
        ]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_long_mcp_call_reports_progress(site, admin, tmp_path, monkeypatch, mode):
    monkeypatch.setattr("corridor.server.mcp.PROGRESS_EVERY", 0)
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))
        if len(heard) == 2:  # the run cannot end before its progress has been heard
            (tmp_path / "go").touch()

    async with mcp_client(site, admin, mode=mode) as client:
        result = (await client.call_tool("held", {"input": "a"}, progress_callback=hear)).structured_content
    assert result["output"] == "refunded 1"
    assert heard[0][0] < heard[1][0] and result["id"] in heard[0][1]


LIST_TOOLS = {"json": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}}


async def test_mcp_refuses_the_pages_of_other_sites_even_with_a_key(site, admin):
    async def status(method="POST", **headers):
        return (await admin.request(method, "/v1/mcp", headers=headers, **LIST_TOOLS)).status_code

    assert await status() == await status(origin=site.url) == 200
    assert await status(origin="https://agents.test", host="agents.test") == 200  # behind a proxy
    for origin in ("https://elsewhere.test", "null", "http://127.0.0.1:1", "http://[", ""):
        assert await status(origin=origin) == await status("GET", origin=origin) == 403
    assert await status(origin="http://rebound.test", host="rebound.test") == 403


async def test_mcp_is_ready_as_soon_as_the_lifespan_is_entered(store):
    server = Server(App(FLOWS, store=store), authenticate=lambda request: Principal("acme", "runner", "dana"))
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(server), base_url="http://site") as client:
        for _ in range(2):
            async with server.lifespan():
                assert (await client.post("/v1/mcp", **LIST_TOOLS)).json()["result"]["tools"]
