"""A fixed planner, so that the example runs with no model. Router, verifier and gates are the same with a real one."""

from __future__ import annotations

from typing import Any

from corridor.models import Model, Prompt
from corridor.testing import ScriptedModel

_SOURCES = ("sales", "support", "uptime")


def _intend(prompt: Prompt) -> dict[str, Any]:
    month, state = prompt.messages[0].text, prompt.messages[-1].text
    if missing := [kind for kind in _SOURCES if f"\n${kind}, about" not in state]:
        return {
            "subgoal": "gather the figures",
            "evidence": [{"kind": kind, "about": {"month": month}} for kind in missing],
            "success": [{"path": "sales.orders", "test": "at_least", "value": 1}] if "sales" in missing else [],
        }
    if "\n$draft, about" not in state:
        report = {"month": month, "summary": f"Operations in {month}."} | {kind: f"${kind}" for kind in _SOURCES}
        draft = {"kind": "draft", "about": {"report": report}}
        return {"subgoal": "save the draft", "evidence": [draft], "actions": ["write"]}
    return {"subgoal": "finish", "evidence": []}


def stand_in() -> Model:
    return ScriptedModel(_intend)
