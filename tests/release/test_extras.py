"""Corridor without its extras: the core works, and each use of a missing one says how to install it."""

import os
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

from corridor.extras import how_to_install

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
EXTRAS = {name: needs for name, needs in PROJECT["optional-dependencies"].items() if name not in ("all", "dev")}
MODULES = """agents langchain langchain_core langgraph pydantic_ai
    ag_ui anthropic fast_sugiyama fastapi filelock gguf google huggingface_hub jinja2 jsonschema markupsafe mcp
    numpy onnxruntime prometheus_client psycopg referencing starlette stripe temporalio tokenizers tqdm uvicorn
    xllamacpp"""
# These are imported only once their extra is known to be there. The plugin is imported by pytest.
NEED_AN_EXTRA = (
    r"corridor\.(server|proxy\.|store\.postgres\.|runtime\.temporal\.(?!settings)|memory\.(onnx|hosted|vectors)"
    r"|adapters\.(langchain|openai_agents|pydantic_ai)"
    r"|providers\.local\.(convert|weights)|records\.(postgres_archive|transfer)|testing\.plugin)"
)
STORE = "postgresql:///unused?host=/nowhere"  # never reached: the import fails first

FRAMEWORKS = {"langchain", "openai-agents", "pydantic-ai"}  # an app has one of them at most, so `all` has none

FROM_CODE = {
    **{name: f"from corridor.adapters.{name.replace('-', '_')} import corridor_tools" for name in sorted(FRAMEWORKS)},
    "anthropic": "await corridor.model('anthropic:any', base_url='http://127.0.0.1:PORT', api_key='x').complete('Hi')",
    "google": "await corridor.model('google:any', base_url='http://127.0.0.1:PORT', api_key='x').complete('Hi')",
    "local": "await corridor.model('local:').complete('Hi')",
    "embeddings": "from corridor.memory import Memory; Memory(entity=None, embeddings='local:')",
    "postgres": f"corridor.App(store={STORE!r})",
    "server": "from corridor.server import Server",
    "temporal": f"await corridor.App(store={STORE!r}, temporal='127.0.0.1:PORT').work()",
}
DEMO = ["demo", "--base-url", "http://127.0.0.1:PORT", "--model", "openai-chat:any"]
FROM_THE_CLI = {
    "anthropic": ["demo", "--base-url", "http://127.0.0.1:PORT", "--model", "anthropic:any"],
    "local": ["demo"],
    "mcp": ["run", "shop:app", "buyer", "Hi"],
    "postgres": ["runs", "--store", STORE],
    "server": ["serve", "shop:app"],
    "stripe": [*DEMO, "--stripe-url", "http://127.0.0.1:PORT"],
    "temporal": ["worker", "shop:app", "--store", STORE, "--temporal", "127.0.0.1:PORT"],
}
SHOP = """
from corridor import Agent, App
from corridor.testing import ScriptedModel
from corridor.tools.mcp import McpServer

stock = McpServer("stock", command=["stock"], reads=["count"])
app = App([Agent("buyer", model=ScriptedModel(["Hello"]), tools=[stock])])
"""


def without_extras(folder, port, code, *, but=""):
    """`PORT` in the code, and the model hub, are a closed port of the test's own."""
    blocked = [name for name in MODULES.split() if name != but]
    program = f"import sys\nsys.modules.update(dict.fromkeys({blocked!r}))\n{code.replace('PORT', str(port))}"
    env = {name: value for name, value in os.environ.items() if not name.startswith("CORRIDOR_")}
    env["HF_ENDPOINT"] = f"http://127.0.0.1:{port}"
    return subprocess.run([sys.executable, "-c", program], cwd=folder, env=env, capture_output=True, text=True)


def assert_says_how(extra, message):
    assert f'pip install ".[{extra}]"' in message
    assert "Traceback" not in message and "corridor[" not in message


def test_the_core_imports_and_the_cli_helps(tmp_path, closed_port):
    code = f"""
import importlib, pathlib, re, corridor
top = pathlib.Path(corridor.__file__).parent
for file in top.rglob("*.py"):
    name = ".".join(file.relative_to(top.parent).with_suffix("").parts).removesuffix(".__init__")
    if not name.endswith("__main__") and not re.match({NEED_AN_EXTRA!r}, name):
        importlib.import_module(name)
corridor.cli.main(["--help"])
"""
    ran = without_extras(tmp_path, closed_port, code)
    assert (ran.returncode, ran.stderr) == (0, ""), ran.stderr
    assert "demo" in ran.stdout and "serve" in ran.stdout


@pytest.mark.parametrize("extra", FROM_CODE)
def test_code_that_needs_an_extra_is_told_how_to_install_it(extra, tmp_path, closed_port):
    code = f"""
import asyncio, corridor
async def main():
    {FROM_CODE[extra]}
try:
    asyncio.run(main())
except corridor.CorridorError as error:
    print(error)
"""
    ran = without_extras(tmp_path, closed_port, code, but="psycopg" if extra == "temporal" else "")
    assert ran.stderr == ""
    assert_says_how(extra, ran.stdout)


@pytest.mark.parametrize("extra", FROM_THE_CLI)
def test_a_command_that_needs_an_extra_says_how_to_install_it(extra, tmp_path, closed_port):
    (tmp_path / "shop.py").write_text(SHOP)
    code = f"from corridor.cli import main\nmain({FROM_THE_CLI[extra]!r})"
    ran = without_extras(tmp_path, closed_port, code, but="psycopg" if extra == "temporal" else "")
    assert ran.returncode != 0
    assert_says_how(extra, ran.stdout + ran.stderr)


def test_every_extra_is_tried_here_and_is_part_of_all_unless_it_is_a_framework():
    assert {*FROM_CODE, *FROM_THE_CLI} == set(EXTRAS)
    assert PROJECT["optional-dependencies"]["all"] == [f"corridor[{','.join(sorted(set(EXTRAS) - FRAMEWORKS))}]"]


@pytest.mark.parametrize("extra", EXTRAS)
def test_the_advice_lists_the_extras_packages_so_it_needs_no_clone(extra):
    command = how_to_install(extra).partition(" (or, ")[0]
    assert sorted(re.findall(r'"(.*?)"', command)) == sorted(EXTRAS[extra])


def test_a_source_tree_that_is_not_installed_gets_the_advice_for_a_clone(monkeypatch):
    def requires(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "requires", requires)
    assert how_to_install("mcp") == 'Install the mcp extra: in a clone of Corridor, pip install ".[mcp]"'


def test_no_installer_is_sent_to_an_index_for_corridor_itself():
    """`all` and `dev` name the project's own extras. The build must spell them out."""
    assert not [need for need in metadata.requires("corridor") if need.startswith("corridor")]


def test_the_base_install_needs_no_agent_framework():
    frameworks = ("langchain", "langgraph", "pydantic-ai", "openai-agents")
    assert not [need for need in metadata.requires("corridor") if need.startswith(frameworks) and "extra" not in need]
