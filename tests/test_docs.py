"""Every `python` block in the manual runs. A page's blocks make one script, in which `await` works at the top.

A `py` block needs a download, an account or outside data. It is compiled, and its use of Corridor's names is checked.
"""

import ast
import builtins
import importlib
import inspect
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXCERPTS = {
    "airline.md": "benchmarks/airline/policy.py"
}  # a page whose `py` blocks quote a file that has its own tests
RUNNER = """
import ast, asyncio, inspect
code = compile(open("page.py", encoding="utf-8").read(), "page.py", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
started = eval(code, globals())
if inspect.iscoroutine(started):
    asyncio.run(started)
"""


def blocks_of(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks_of(p, language)], ids=lambda page: page.stem)


def check_without_running(script):
    """Raises for bad syntax, an undefined name, and a name, method or argument that Corridor does not have."""
    compile(script, "page.py", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    nodes = list(ast.walk(ast.parse(script)))
    ours = {
        alias.asname or alias.name: getattr(importlib.import_module(node.module), alias.name)
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "corridor"
        for alias in node.names
    }
    made = {
        node.targets[0].id: ours[node.value.func.id]
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and isinstance(node.value, ast.Call)
        if inspect.isclass(ours.get(getattr(node.value.func, "id", None)))
    }
    defined = set(dir(builtins))
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                defined.add(name)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                defined.add(name)
            case ast.alias():
                defined.add(node.asname or node.name.partition(".")[0])
            case ast.Call(func=ast.Name(id=name)) if name in ours:
                inspect.signature(ours[name]).bind(*node.args, **{each.arg: None for each in node.keywords})
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method)) if name in made:
                signature = inspect.signature(getattr(made[name], method))
                signature.bind(name, *node.args, **{each.arg: None for each in node.keywords})
    if undefined := {node.id for node in nodes if isinstance(node, ast.Name)} - defined:
        raise NameError(", ".join(sorted(undefined)))


def anchors_of(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


@pages_with("python")
def test_the_examples_run(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks_of(page, "python")), encoding="utf-8")
    ran = subprocess.run([sys.executable, "-c", RUNNER], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr


@pages_with("py")
def test_the_examples_that_cannot_run_here_fit_the_code(page):
    if page.name in EXCERPTS:
        source = (ROOT / EXCERPTS[page.name]).read_text(encoding="utf-8")
        assert [block for block in blocks_of(page, "py") if block not in source] == []
    else:
        check_without_running("\n".join(blocks_of(page, "py|python")))


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("app = (", SyntaxError),
        ("print(os.environ)", NameError),
        ("from corridor import Robot", AttributeError),
        ("from corridor import App\nApp(database='x')", TypeError),
        ("from corridor import App\napp = App()\nawait app.launch()", AttributeError),
        ("from corridor import App\napp = App()\nawait app.approve('req_1')", TypeError),
    ],
)
def test_a_stale_example_is_caught_without_running(script, error):
    with pytest.raises(error):
        check_without_running(script)


def test_the_test_on_the_evals_page_passes(tmp_path):
    """Running a page only defines it."""
    blocks = blocks_of(ROOT / "docs/evals.md", "python")
    (tmp_path / "test_page.py").write_text(blocks[0].partition("app = ")[0] + blocks[-1], encoding="utf-8")
    words = [sys.executable, "-m", "pytest", "--asyncio-mode=auto"]
    ran = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout


def test_the_tutorials_commands_work(tmp_path):
    page = ROOT / "docs/tutorial.md"
    (tmp_path / "shop.py").write_text("\n".join(blocks_of(page, "python")[:3]), encoding="utf-8")
    [commands] = blocks_of(page, "sh")
    commands = commands.replace("REQUEST", "$(corridor approvals | grep -o 'req_[0-9a-f]*' | sort -u)")
    words = ["sh", "-ec", f'corridor() {{ "$0" -m corridor "$@"; }}\n{commands}', sys.executable]
    ran = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    assert "approved by finance" in ran.stdout and "output: We have refunded $149.00." in ran.stdout


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_no_page_installs_the_bare_name():
    """On an index, it could be anyone's."""
    bare = re.compile(r"""(?:install|add) (?:-\S+ )*["']?corridor(?![\w/-]|(?:\[[^\]]*\])? @)""")
    assert bare.search("pip install corridor") and bare.search('pip install -U "corridor[all]"')
    assert [page.name for page in PAGES if bare.search(page.read_text(encoding="utf-8"))] == []


def test_every_extra_is_listed():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    cells = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs/install.md").read_text(encoding="utf-8"))
    assert set(re.findall(r"[\w-]+", " ".join(cells))) == set(extras) - {"dev"}


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_files_that_a_contributor_is_sent_to_exist(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    names = re.findall(r"`(\w[\w/]*(?:/|\.py|\.md|\.toml|\.txt)|tests/\w+)`", text)
    assert names
    assert [name for name in names if not (ROOT / name).exists() and not (ROOT / "src/corridor" / name).exists()] == []
