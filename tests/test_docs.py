"""Every `python` block in the manual runs. A page's blocks make one script, in which `await` works at the top."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNER = """
import ast, asyncio, inspect
code = compile(open("page.py", encoding="utf-8").read(), "page.py", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
started = eval(code, globals())
if inspect.iscoroutine(started):
    asyncio.run(started)
"""


def script_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "page.py").write_text(script_of(page), encoding="utf-8")
    ran = subprocess.run([sys.executable, "-c", RUNNER], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", page.read_text("utf-8"))
    ]
    assert [f"{page.name}: {link}" for page, link in links if not (page.parent / link).exists()] == []
