"""`Graph`: nodes that update a typed state, and edges that say which runs next."""

from corridor.flows.structure import END, START
from corridor.shapes.graph.engine import Graph
from corridor.shapes.graph.node import Node
from corridor.shapes.graph.state import Replace
from corridor.shapes.graph.wiring import Edges, Route

__all__ = ["END", "START", "Edges", "Graph", "Node", "Replace", "Route"]
