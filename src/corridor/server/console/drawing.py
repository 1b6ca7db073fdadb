"""A flow as boxes and curves. fast-sugiyama places the nodes."""

from __future__ import annotations

import itertools
from collections import Counter
from dataclasses import dataclass

from fast_sugiyama import from_edges

from corridor.flows.flow import Flow
from corridor.flows.structure import END, START, Edge, Node
from corridor.views.walk import Route

WIDTH, HEIGHT = 172, 50
_PILL = 64, 26
_MARGIN = 44
_MOST_ABREAST = 5  # a wider flow is drawn from left to right
Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Box:
    name: str
    caption: str
    status: str  # empty if the run never came here
    x: float
    y: float
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Curve:
    edge: Edge
    path: str
    taken: bool
    label: str
    middle: Point
    times: int


@dataclass(frozen=True, slots=True)
class Drawing:
    """`order` has each node as it was visited, with how many times in a row."""

    name: str
    opaque: bool
    width: float
    height: float
    boxes: list[Box]
    curves: list[Curve]
    order: list[tuple[str, int]]


def draw(route: Route) -> Drawing:
    nodes = {node.name: node for node in route.structure.nodes}
    # One curve joins two nodes: that of the edge which was taken, if any was.
    ranked = sorted(route.structure.edges, key=lambda edge: (edge in route.labelled, edge in route.taken))
    best = {(edge.source, edge.target): edge for edge in ranked}
    edges = list(dict.fromkeys(best[edge.source, edge.target] for edge in route.structure.edges))
    names = list(dict.fromkeys([START, *nodes, *(end for edge in edges for end in (edge.source, edge.target))]))
    index = {name: number for number, name in enumerate(names)}
    links = _downhill(len(names), [(index[edge.source], index[edge.target]) for edge in edges])
    grid, chains = _place(len(names), links)
    sideways = max(Counter(grid[number][1] for number in index.values()).values()) > _MOST_ABREAST
    across, along = (HEIGHT + 16, WIDTH + 90) if sideways else (WIDTH + 30, HEIGHT + 42)
    centres = {n: (y * along, x * across) if sideways else (x * across, y * along) for n, (x, y) in grid.items()}
    centres = {n: (x + WIDTH / 2 + _MARGIN, y + _MARGIN) for n, (x, y) in centres.items()}
    boxes = [_box(name, nodes.get(name), route, centres[index[name]]) for name in names]
    curves = []
    for edge in sorted(edges, key=lambda edge: edge in route.taken):  # so that the path taken lies on top
        a, b = index[edge.source], index[edge.target]
        between = chains[a, b] if (a, b) in chains else chains.get((b, a), [])[::-1]
        shift = 0 if (edge.target, edge.source) not in best else -14 if (a, b) in chains else 14
        path, middle = (
            _loop(boxes[a]) if a == b else _curve(boxes[a], [centres[n] for n in between], boxes[b], shift, sideways)
        )
        alike = [each for each in route.taken if (each.source, each.target) == (edge.source, edge.target)]
        label = ", ".join(each.label for each in alike if each in route.labelled)
        curves.append(Curve(edge, path, bool(alike), label, middle, sum(route.taken[each] for each in alike)))
    width, height = (max(point[axis] for point in centres.values()) + _MARGIN for axis in (0, 1))
    runs = itertools.groupby(visit.node.strip("()") for visit in route.visits)
    order = [(name, len(list(repeats))) for name, repeats in runs]
    return Drawing(route.flow.name, route.structure.opaque, width + WIDTH / 2, height, boxes, curves, order)


def _downhill(count: int, links: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The links as one connected graph without cycles, with node 0 on top."""
    onward: dict[int, list[int]] = {number: [] for number in range(count)}
    for a, b in links:
        onward[a].append(b)
    seen: set[int] = set()
    finished, extra = [], []
    for root in range(count):
        if root in seen:
            continue
        extra.append((0, root))
        stack = [root]
        while stack:
            seen.add(stack[-1])
            following = next((b for b in onward[stack[-1]] if b not in seen), None)
            if following is None:
                finished.append(stack.pop())
            else:
                stack.append(following)
    rank = {number: place for place, number in enumerate(finished)} | {0: count}
    return list(dict.fromkeys((a, b) if rank[a] > rank[b] else (b, a) for a, b in [*links, *extra] if a != b))


def _place(count: int, links: list[tuple[int, int]]) -> tuple[dict[int, Point], dict[tuple[int, int], list[int]]]:
    """Each node's place, in units of one node; and, for each link, the waypoints that take it round the others."""
    if not links:
        return {0: (0, 0)}, {}
    [(positions, _, _, steps)] = from_edges(links, vertex_spacing=100, dummy_vertices=True, dummy_size=0.5)
    left, top = min(x for _, (x, _) in positions), max(y for _, (_, y) in positions)
    grid = {int(number): ((x - left) / 100, (top - y) / 100) for number, (x, y) in positions}
    pairs = [(int(a), int(b)) for a, b in steps or ()]
    after = {a: b for a, b in pairs if a >= count}
    chains = {}
    for a, b in (pair for pair in pairs if pair[0] < count):
        waypoints = []
        while b >= count:
            waypoints.append(b)
            b = after[b]
        chains[a, b] = waypoints
    return grid, chains


def _box(name: str, node: Node | None, route: Route, centre: Point) -> Box:
    visits = [visit for visit in route.visits if visit.node == name]
    status = visits[-1].status if visits else ""
    if name in (START, END):
        return Box(name.strip("()"), "", status, *centre, *_PILL)
    part = route.flow if name == route.flow.name else node.part if node else None
    if name.startswith("("):
        kind = "stage"
    elif isinstance(part, Flow):
        kind = type(part).__name__.lower().removeprefix("function")
    elif part is None:
        kind = visits[0].kind if visits and visits[0].kind in ("read", "write", "flow") else "code"
    else:
        kind = "write" if part.write else "read"
    words = [kind]
    if own := [visit for visit in visits if not visit.inherited]:
        words += [f"{len(own)} times"] if own[1:] else []
    elif visits:
        words.append("inherited")
    if status not in ("", "done"):
        words.append(status)
    return Box(name.strip("()"), " · ".join(words).replace("_", " "), status, *centre, WIDTH, HEIGHT)


def _curve(source: Box, between: list[Point], target: Box, shift: float, sideways: bool) -> tuple[str, Point]:
    def turned(x: float, y: float) -> Point:
        return (y, x) if sideways else (x, y)

    def spelt(x: float, y: float) -> str:
        return "{:.1f},{:.1f}".format(*turned(x + shift, y))

    (x1, y1), (x2, y2) = turned(source.x, source.y), turned(target.x, target.y)
    way, reach = 1 if y2 > y1 else -1, turned(WIDTH, HEIGHT)[1] / 2
    points = [(x1, y1 + way * turned(source.width, source.height)[1] / 2)]
    for x, y in itertools.starmap(turned, between):  # straight past the boxes beside it
        points += [(x, y - way * reach), (x, y + way * reach)]
    points.append((x2, y2 - way * (turned(target.width, target.height)[1] / 2 + 7)))
    path = f"M{spelt(*points[0])}"
    for (xa, ya), (xb, yb) in itertools.pairwise(points):
        path += f" C{spelt(xa, (ya + yb) / 2)} {spelt(xb, (ya + yb) / 2)} {spelt(xb, yb)}"
    (xa, ya), (xb, yb) = points[len(points) // 2 - 1 : len(points) // 2 + 1]
    return f"{path} L{spelt(x2, points[-1][1] + way)}", turned((xa + xb) / 2 + shift, (ya + yb) / 2)


def _loop(box: Box) -> tuple[str, Point]:
    x, y = box.x + box.width / 2, box.y
    return f"M{x},{y - 12} C{x + 34},{y - 26} {x + 34},{y + 26} {x + 6},{y + 13}", (x + 20, y - 26)
