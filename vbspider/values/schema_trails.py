"""The breadcrumb trails that schema.org nodes declare."""

from collections.abc import Iterator
from typing import NamedTuple

from vbspider.values.schema_nodes import Graph, Node, types_of

_MOST_TRAILS, _MOST_STEPS = 4, 12


class Step(NamedTuple):
    name: str
    link: str  # as written; empty where the step has none


def _position(graph: Graph, element: Node) -> int:
    text = next(graph.texts(element.get("position")), "").strip()
    return int(text) if text.isdecimal() and len(text) < 6 else 0


def _step(graph: Graph, element: Node) -> Step:
    """Its name and address stand in the list's element, or in the item that the element holds."""
    holders = (element, next(graph.children(element.get("item")), {}))
    names = (name for one in holders for name in graph.texts(one.get("name") or one.get("title")))
    item = element.get("item")
    links = (item, holders[1].get("@id"), *(one.get(key) for one in holders for key in ("url", "@link")))
    flat = (link[0] if isinstance(link, list) and link else link for link in links)
    return Step(next(names, ""), next((link for link in flat if isinstance(link, str) and "/" in link), ""))


def declared_trails(nodes: list[Node]) -> Iterator[list[Step]]:
    """Each `BreadcrumbList`, and then the loose `Breadcrumb` items of the vocabulary that came before it."""
    holders = [node for node in nodes if "itemlistelement" in node or "breadcrumb" in node or "title" in node]
    if not holders:
        return
    graph = Graph(nodes)
    lists = [one for node in holders for one in (node, *graph.children(node.get("breadcrumb")))]
    for trail in [one for one in lists if "breadcrumblist" in types_of(one)][:_MOST_TRAILS]:
        elements = list(graph.children(trail.get("itemlistelement")))[:_MOST_STEPS]
        yield [_step(graph, one) for one in sorted(elements, key=lambda one: _position(graph, one))]
    yield [_step(graph, one) for one in lists if "breadcrumb" in types_of(one)][:_MOST_STEPS]
