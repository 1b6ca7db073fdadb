"""What a flow declares about its own shape, for `check` and `draw`. Reading it runs none of the flow's code."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal

from typing_extensions import TypeVar

P = TypeVar("P", covariant=True, default=Any)  # a flow or a tool

START = "(start)"
END = "(end)"


@dataclass(frozen=True, slots=True)
class Node(Generic[P]):
    """A place in a flow. It runs a flow or a tool (`part`), or plain code (`function`), which `calls` what it names.

    Its `name` is the one that its effects have in the journal's paths.
    """

    name: str
    part: P | None = None
    function: Callable[..., Any] | None = None
    calls: tuple[P, ...] = ()


@dataclass(frozen=True, slots=True)
class Edge:
    """A way from one node to another, or from `START`, or to `END`.

    next: always taken. route: chosen by code. handoff: chosen by a model. fallback: taken when no choice fits.
    error: taken on failure. fan_out: taken beside its siblings. call: may be made any number of times, and returns.
    `pipes` says that the source's output is the target's input, so their types must fit.
    """

    source: str
    target: str
    kind: Literal["next", "route", "handoff", "fallback", "error", "fan_out", "call"] = "next"
    label: str = ""
    pipes: bool = False


@dataclass(frozen=True, slots=True)
class Structure(Generic[P]):
    """`opaque` means that plain code decides what is called and in what order, so there may be more than is listed."""

    nodes: tuple[Node[P], ...] = ()
    edges: tuple[Edge, ...] = ()
    opaque: bool = False
