"""A finding points at the line that made the faulty thing, whatever else is loaded."""

import importlib.util
import linecache
import sys

import pytest

from corridor import App
from corridor.proof.check import check

PREAMBLE = """\
from pydantic import BaseModel
from corridor import Agent, tool
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.testing import ScriptedModel
from corridor.tools.mcp import McpServer, McpWrite

class Case(BaseModel):
    count: int = 0

class Desk(Graph):
    def __init__(self, name):
        super().__init__(name, Case, nodes())

def nodes():
    return [Node(Agent("a", model=ScriptedModel([])), into="count")]

def build():
"""
SERVER = 'McpServer("bank", command=["unused"], writes={"pay": McpWrite()})'


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(name, made):
        file = tmp_path / f"{name}.py"
        file.write_text(f"{PREAMBLE}    return {made}  # here\n")
        spec = importlib.util.spec_from_file_location(name, file)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, name, module)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.mark.parametrize(
    "made",
    [
        'Graph("desk", Case, nodes())',
        'Graph("de" + "sk", Case, nodes())',
        'Graph[Case, Case, Case]("desk", Case, nodes())',
        'Desk("desk")',
        f'Agent("desk", model=ScriptedModel([]), tools=[{SERVER}])',
    ],
)
def test_two_modules_that_use_one_name_each_get_their_own_findings(load, made):
    for module in [load("first_desk", made), load("second_desk", made)]:
        [found] = check(App([module.build()])).findings
        assert found.file == module.__file__
        assert linecache.getline(found.file, found.line).endswith("# here\n")
