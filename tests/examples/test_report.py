import json
import subprocess
import sys

import pytest

from corridor import App
from corridor.examples.report.__main__ import main
from corridor.examples.report.job import build
from corridor.examples.report.sources import sample_sources
from corridor.proof.check import check
from corridor.testing import ScriptedModel

MAY = {
    "sales": {"orders": 4, "cents": 42_600},
    "support": {"tickets": 3, "still_open": 1, "top_topic": "login"},
    "uptime": {"percent": 99.42, "incidents": 2},
}


def test_one_command_drafts_the_report_and_a_later_one_makes_it_final(tmp_path):
    def command(answer):
        words = [sys.executable, "-m", "corridor.examples.report"]
        return subprocess.run(words, cwd=tmp_path, input=answer, capture_output=True, text=True, check=True).stdout

    final = tmp_path / "corridor-report/reports/2026-05.json"
    first = command("")
    assert "add_up_orders" in first and "waiting" in first and not final.exists()
    command("y\n")
    assert json.loads(final.read_text()).items() >= MAY.items()


def test_closed_books_spare_the_dear_query_and_a_rejected_report_is_not_final(tmp_path, capsys):
    assert main(["2026-04", "--dir", str(tmp_path), "--reject"]) == 1
    assert "add_up_orders" not in capsys.readouterr().out
    assert [path.name for path in (tmp_path / "reports").iterdir()] == ["2026-04.draft.json"]


@pytest.mark.parametrize(("month", "code", "message"), [("2025-01", 1, "there is no file"), ("../x", 2, "pattern")])
def test_a_month_without_records_ends_with_the_reason(tmp_path, capsys, month, code, message):
    assert main([month, "--dir", str(tmp_path), "--approve"]) == code
    assert message in "".join(capsys.readouterr())


async def test_a_model_cannot_put_its_own_figures_in_the_report(tmp_path):
    gather = {"subgoal": "", "evidence": [{"kind": kind, "about": {"month": "2026-05"}} for kind in MAY]}
    report = MAY | {"month": "2026-05", "summary": "Record sales", "sales": {"orders": 400, "cents": 1}}
    draft = {"subgoal": "", "evidence": [{"kind": "draft", "about": {"report": report}}], "actions": ["write"]}
    job = build(ScriptedModel([gather, draft, draft, draft]))
    with sample_sources(tmp_path) as sources:
        async with App([job], store="sqlite://", deps=sources) as app:
            result = await app.run(job, "2026-05")
    assert (result.status, (tmp_path / "reports").exists()) == ("gave_up", False)
    assert "report.sales is not what its source gave" in result.reason


def test_it_passes_a_strict_check():
    report = check(App([build(ScriptedModel([]))]), strict=True)
    assert (report.ok, report.findings) == (True, [])
    assert {access.tool for access in report.access} == {"publish", "save_draft"}
