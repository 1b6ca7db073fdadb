"""Spans and logs. A tracer provider is global, so each execution runs in a process of its own."""

import logging
import os

from corridor import Agent, App, ToolError, flow, tool
from corridor.runtime.tracing import CONTENT_SWITCH
from corridor.testing import ScriptedModel, use
from tests.support import Child, finish, store_in


def build(folder):
    @tool.read
    async def lookup(email: str) -> str:
        raise ToolError(f"no customer {email}")

    @tool.write
    async def refund(email: str) -> str:
        from opentelemetry import trace

        trace.get_tracer("http").start_span("POST").end()
        return f"paid {email}"

    script = [use("lookup", email="PRIVATE"), use("refund", email="PRIVATE"), "PRIVATE answer"]
    agent = Agent("clerk", model=ScriptedModel(script), instructions="PRIVATE rules", tools=[lookup, refund])

    @flow
    async def support(run, text: str) -> str:
        run.note("handoff", source="triage", target="clerk", reason="PRIVATE")
        run.note("plan", revision=1, steps=["PRIVATE"])
        return await run.call(agent, text)

    return App([support], store=store_in(folder))


async def traced(folder, approve, content=False):
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    os.environ[CONTENT_SWITCH] = str(content)
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    async with build(folder) as app:
        with provider.get_tracer("web").start_as_current_span("request"):
            result = await app.run("support", "PRIVATE ticket", id="r")
            if approve:
                await finish(app, result)
    return [
        {
            "name": span.name,
            "trace": span.context.trace_id,
            "id": span.context.span_id,
            "parent": span.parent and span.parent.span_id,
            "all": span.to_json(),
            **span.attributes,
        }
        for span in exporter.get_finished_spans()
    ]


async def test_one_trace_across_a_restart_with_no_replayed_span_and_no_content(tmp_path):
    first = await Child(traced, tmp_path, False).result()
    second = [span for span in await Child(traced, tmp_path, True).result() if span["name"] != "request"]
    spans = first + second
    names = {span["id"]: span["name"] for span in spans}
    assert len({span["trace"] for span in spans}) == 1
    assert [(span["name"], names.get(span["parent"])) for span in spans] == [
        ("handoff", "invoke_workflow support"),
        ("plan", "invoke_workflow support"),
        ("chat scripted", "invoke_agent clerk"),
        ("execute_tool lookup", "invoke_agent clerk"),
        ("chat scripted", "invoke_agent clerk"),
        ("execute_tool refund", "invoke_agent clerk"),
        ("invoke_agent clerk", "invoke_workflow support"),
        ("invoke_workflow support", "request"),
        ("request", None),
        ("approval refund", "invoke_workflow support"),
        ("POST", "execute_tool refund"),
        ("execute_tool refund", "invoke_agent clerk"),
        ("chat scripted", "invoke_agent clerk"),
        ("invoke_agent clerk", "invoke_workflow support"),
        ("invoke_workflow support", "invoke_workflow support"),
    ]
    assert first[0]["corridor.handoff.target"] == "clerk"
    assert (first[2]["gen_ai.operation.name"], first[2]["gen_ai.usage.input_tokens"] > 0) == ("chat", True)
    assert first[3]["error.type"] == "failed"
    assert (second[0]["corridor.request.verdict"], second[0]["corridor.run.id"]) == ("approved", "r")
    assert not [span["name"] for span in spans if "PRIVATE" in span["all"]]


async def test_content_can_be_switched_on(tmp_path):
    spans = await Child(traced, tmp_path, True, True).result()
    assert "paid PRIVATE" in [span.get("gen_ai.tool.call.result") for span in spans]
    assert any("PRIVATE answer" in span.get("gen_ai.output.messages", "") for span in spans)


async def test_logs_carry_the_run_id_and_no_content(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "corridor")
    async with build(tmp_path) as app:
        await app.run("support", "PRIVATE ticket", id="r", tenant="acme")
    assert {(record.run_id, record.tenant) for record in caplog.records} == {("r", "acme")}
    assert "request.opened /clerk#0/refund#0" in caplog.text
    assert "PRIVATE" not in caplog.text
