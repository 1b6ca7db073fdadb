"""OpenTelemetry spans, by the GenAI conventions, for live effects. A replay emits none.

Nothing is imported or done unless the application has set a tracer provider.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from corridor.agent.agent import Agent
from corridor.events import REQUEST_OPENED, TRACE_STARTED, Event, name_in
from corridor.kernel.execution import Execution
from corridor.kernel.scope import Effect
from corridor.values.packing import Json, as_text, unpack

if TYPE_CHECKING:
    from opentelemetry.trace import Span

CONTENT_SWITCH = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_PROVIDERS = {"openai-chat": "openai", "google": "gcp.gemini"}
_FINISH = {"end": "stop", "length": "length", "refusal": "content_filter"}
_NOTE_FIELDS = ("source", "target", "revision")  # the rest of a note may be users' or models' text


def observer_for(flows: Mapping[str, object], execution: Execution) -> Spans | None:
    trace = sys.modules.get("opentelemetry.trace")
    provider = trace.get_tracer_provider() if hasattr(trace, "get_tracer_provider") and trace else None
    if trace is None or provider is None or isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider):
        return None
    return Spans(flows, execution)


class Spans:
    """Implements the kernel's `Observer`, for one execution."""

    def __init__(self, flows: Mapping[str, object], execution: Execution) -> None:
        from opentelemetry import trace

        self._flows = flows
        self._execution = execution
        self._tracer = trace.get_tracer("corridor")
        self._content = os.environ.get(CONTENT_SWITCH, "").lower() in ("true", "span_only", "span_and_event")
        self._common = {"corridor.run.id": execution.row.id, "corridor.tenant": execution.row.tenant}
        self._root: Span | None = None
        self._early: list[Event] = []  # decisions that were waiting in the inbox

    @contextlib.contextmanager
    def run(self) -> Iterator[None]:
        """The first execution's span is journaled, and later ones are its children: one trace, across restarts."""
        from opentelemetry import context as contexts
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        execution, propagator = self._execution, TraceContextTextMapPropagator()
        first = execution.history.root.marked(TRACE_STARTED)
        # A run that a worker picks up must not join whatever trace the worker happens to be in.
        parent = propagator.extract(first[0].data, contexts.Context()) if first else None
        name, attributes = self._flow(execution.row.flow)
        with self._span(name, attributes, context=parent) as span:
            if not first:
                carrier: dict[str, str] = {}
                propagator.inject(carrier)
                execution.note(TRACE_STARTED, "", dict(carrier))
            self._root = span
            for event in self._early:
                self.decided(event)
            yield
            status = execution.halted.result()[0]
            span.set_attribute("corridor.status", status)
            if status in ("failed", "blocked"):
                _fail(span, status)

    @contextlib.contextmanager
    def effect(self, effect: Effect) -> Iterator[None]:
        from opentelemetry.trace import SpanKind

        name, attributes = self._begin(effect)
        kind = SpanKind.CLIENT if effect.kind == "model" else SpanKind.INTERNAL
        with self._span(name, attributes | {"corridor.path": effect.path}, kind=kind) as span:
            try:
                yield
            finally:
                if effect.outcome is None:
                    span.set_attribute("corridor.unfinished", True)
                else:
                    self._end(span, effect.kind, effect.outcome)

    def decided(self, event: Event) -> None:
        """A decision gets a span as long as the wait for it."""
        from opentelemetry import trace

        if self._root is None:
            self._early.append(event)
            return
        for opened in self._execution.history.records[event.path].marked(REQUEST_OPENED):
            if opened.data["id"] == event.data["id"]:
                attributes = {"corridor.path": event.path, "corridor.request.id": event.data["id"]}
                attributes["corridor.request.verdict"] = event.data["verdict"]
                name = f"{opened.data['kind']} {opened.data.get('tool', '')}".strip()
                parent = trace.set_span_in_context(self._root)
                span = self._tracer.start_span(
                    name, parent, attributes=self._common | attributes, start_time=int(opened.at * 1e9)
                )
                span.end(int(event.data.get("at", event.at) * 1e9))

    @contextlib.contextmanager
    def _span(self, name: str, attributes: dict[str, Any], **options: Any) -> Iterator[Span]:
        # An exception's message may hold content, so only its type is reported, by `_end`.
        with self._tracer.start_as_current_span(
            name, attributes=self._common | attributes, record_exception=False, set_status_on_exception=False, **options
        ) as span:
            yield span

    def _flow(self, name: str) -> tuple[str, dict[str, Any]]:
        flow = self._flows.get(name)
        if isinstance(flow, Agent):
            operation, attributes = "invoke_agent", {"gen_ai.agent.name": name} | _model(flow.model.name)
        else:
            operation, attributes = "invoke_workflow", {"gen_ai.workflow.name": name}
        return f"{operation} {name}", attributes | {"gen_ai.operation.name": operation}

    def _begin(self, effect: Effect) -> tuple[str, dict[str, Any]]:
        name = ascii(name_in(effect.path))[1:-1]
        if effect.kind == "flow":
            return self._flow(name_in(effect.path))
        if effect.kind == "model":
            attributes = _model(effect.label) | {"gen_ai.operation.name": "chat"}
            return f"chat {attributes['gen_ai.request.model']}", attributes
        if effect.kind in ("read", "write"):
            tool = {"gen_ai.tool.name": name, "gen_ai.tool.type": "function", "corridor.tool.kind": effect.kind}
            return f"execute_tool {name}", tool | {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.call.id": effect.path,
            }
        return name if effect.kind == "note" else f"{effect.kind} {name}", {}

    def _end(self, span: Span, kind: str, outcome: Event) -> None:
        data = outcome.data
        if "error" in data:
            _fail(span, data["error"].get("code") or data["error"]["type"])
        elif kind == "model":
            span.set_attributes(_usage(data))
        elif kind == "note":
            fields = {
                key: value for key, value in unpack(data["value"]).items() if self._content or key in _NOTE_FIELDS
            }
            span.set_attributes({f"corridor.{outcome.name}.{key}": _text(value) for key, value in fields.items()})
        if self._content:
            span.set_attributes({key: _text(value) for key, value in _content(kind, data).items()})


def _fail(span: Span, type: str) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attribute("error.type", type)
    span.set_status(StatusCode.ERROR)


def _model(spec: str) -> dict[str, Any]:
    scheme, _, name = spec.partition(":")
    return {"gen_ai.provider.name": _PROVIDERS.get(scheme, scheme), "gen_ai.request.model": name or scheme}


def _finish_reason(data: dict[str, Json]) -> str:
    return "tool_call" if "calls" in data and "stop" not in data else _FINISH[data.get("stop", "end")]


def _usage(data: dict[str, Json]) -> dict[str, Any]:
    _, reading, writing, usd, _ = data["spend"]
    attributes = {
        "gen_ai.response.model": data["model"],
        "gen_ai.response.finish_reasons": [_finish_reason(data)],
        "gen_ai.usage.input_tokens": reading,
        "gen_ai.usage.output_tokens": writing,
    }
    if "cache" in data:
        attributes["gen_ai.usage.cache_read.input_tokens"] = data["cache"][0]
        attributes["gen_ai.usage.cache_creation.input_tokens"] = data["cache"][1]
    return attributes if usd is None else attributes | {"corridor.usd": usd}


def _content(kind: str, data: dict[str, Json]) -> dict[str, Any]:
    if kind in ("read", "write"):
        names = {"args": "gen_ai.tool.call.arguments", "value": "gen_ai.tool.call.result"}
        return {name: unpack(data[key]) for key, name in names.items() if key in data}
    if kind != "model" or "error" in data:
        return {}
    parts = [{"type": "text", "content": data["text"]}] if "text" in data else []
    for call in data.get("calls", ()):
        parts.append(
            {"type": "tool_call", "id": call["id"], "name": call["name"], "arguments": unpack(call.get("args"))}
        )
    content = {"gen_ai.output.messages": [{"role": "assistant", "parts": parts, "finish_reason": _finish_reason(data)}]}
    if data.get("instructions"):
        content["gen_ai.system_instructions"] = [{"type": "text", "content": data["instructions"]}]
    if "user" in data:
        said = [{"type": "text", "content": text} for text in data["user"]]
        content["gen_ai.input.messages"] = [{"role": "user", "parts": said}]
    return content


def _text(value: object) -> str:
    """Exporters take only valid UTF-8."""
    return as_text(value).encode("utf-8", "replace").decode()
