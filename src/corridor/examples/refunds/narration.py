"""A run's events, as the lines that the demo shows."""

from __future__ import annotations

from corridor import Event
from corridor.examples.refunds.currencies import money
from corridor.examples.refunds.policy import Verdict

_QUESTIONS = {
    "todo": "what is asked",
    "need": "second reading",
    "second_request": "more is asked",
}


def narrate(event: Event) -> tuple[str, str] | None:
    """A step's heading and its detail, or None for an event that is only bookkeeping."""
    data = event.data
    value = data.get("value")
    match event.type, event.name:
        case _ if data.get("erased"):
            return None
        case "note.done", "reading" if value:
            return "read", f"{_QUESTIONS.get(value['question'], value['question'])}: {value['answer'] or 'unclear'}"
        case "note.done", "evidence" if value:
            return "read", f"in their own words: {value['words']!r}"
        case "read.done", "check_policy" if value:
            verdict = Verdict(**value)
            return "policy", f"{verdict.action} {verdict.invoice_id}".strip() + f": {verdict.reason}"
        case "read.done", "check_refund" if value:
            news = value["failure"] or ("it is paid" if value["cents"] else "it is still pending")
            return "refund", f"{data['args']['invoice_id']}: {news}"
        case "read.done", name:
            return "look up", f"{name}({_listed(data['args'])}): {_listed(value) or 'nothing'}"
        case "flow.done", _ if isinstance(value, dict) and ("delegations" in value or "reply" in value):
            return None  # a summary of steps that have each been shown
        case "flow.done", name:
            return "found", f"{name}: {_listed(value) or 'nothing'}"
        case "request.opened", _:
            return "wait", data["reason"]
        case "queue.waiting", _ if data["for"]:
            return "wait", f"for {data['for']}"
        case "write.done", "refund" if value and value.get("pending_cents"):
            return "refund", f"{_on_invoice(value['pending_cents'], data['args'])} is pending, not paid"
        case "write.done", "refund" if value:
            return "refund", f"{_on_invoice(value['cents'], data['args'])}, for {value['ticket_id']}"
        case "write.done", "escalate" | "escalate_refund":
            return "escalate", str(value).partition("\n")[0]
        case "write.done", "send_reply" | "send_update":
            return "reply", str(value)
        case "write.failed" | "read.failed", name:
            return "refused", f"{name}: {data['error']['reason']}"
    return None


def _on_invoice(cents: int, args: dict[str, str]) -> str:
    amount = money(cents, args["currency"]) if "currency" in args else f"{cents} cents"  # not in the oldest journals
    return f"{amount} on {args['invoice_id']}"


def _listed(value: object) -> str:
    """Plain data in words, without its empty fields."""
    if isinstance(value, dict):
        return ", ".join(f"{name}={_inner(item)}" for name, item in value.items() if _listed(item))
    if isinstance(value, list):
        return ", ".join(map(_inner, value))
    return "" if value is None else str(value)


def _inner(value: object) -> str:
    return f"({_listed(value)})" if isinstance(value, dict | list) else _listed(value)
