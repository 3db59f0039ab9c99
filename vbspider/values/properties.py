"""Everything that a page declares, as paths and their values, for fields of which we know no standard name."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from vbspider.values.head import Head
from vbspider.values.schema_nodes import Graph, Node, jsonld_nodes, many, types_of

DEEPEST = 4
MOST_PROPERTIES = 1500  # bounds the work on a page that declares a whole catalogue
MOST_VALUES = 300
_FORMS = ("*", "name", "text", "url", "value", "@value", "amount", "itemlistelement", "item")
_BREAK = re.compile(r"<br\b[^<>]{0,80}>|</(?:p|li|div|h\d|tr)>|[\r\n]", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][\w:-]*+(?:\s[^<>]*)?/?>")
_LONG_REFERENCE = re.compile(r"&#\d{9,}")  # more digits than int() will read


class Property(NamedTuple):
    source: str  # "jsonld", "microdata", "meta" or "page"
    owner: str  # the type of the entity that has it
    path: str  # such as "offers.price"; it ends in "*" for the texts of all that is nested there
    values: list[str]  # a line break in one was a break in the markup
    turn: int = 0  # how many entities of this type came before

    @property
    def name(self) -> str:
        """The part of its path that says what it is: "brand" for "brand.name" and for "product:brand"."""
        parts = re.split("[.:]", self.path)
        return next((one for one in reversed(parts) if one not in _FORMS), parts[0])


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    text = str(value).strip()
    if text.startswith(("http://", "https://", "/")):  # unescaping would turn a query's "&copy=1" into "©=1"
        return text.replace("&amp;", "&")
    for _ in range(2):  # templates often escape what was escaped already
        text = html.unescape(_LONG_REFERENCE.sub("", text))
    return "\n".join(filter(None, (" ".join(_TAG.sub("", line).split()) for line in _BREAK.split(text))))


def _texts(values: list[Any]) -> list[str]:
    return [text for value in values[:MOST_VALUES] for one in many(value) if (text := _text(one))]


def _leaves(graph: Graph, value: Any, opened: set[int], depth: int = 0) -> Iterator[Any]:
    """The texts of a list's entries, through any sections that group them. Sections may refer to each other."""
    for one in many(value)[:MOST_VALUES] if depth < DEEPEST else ():
        if not isinstance(one, dict | list):
            yield one
        for node in graph.children(one):
            if inner := node.get("itemlistelement") or (isinstance(node.get("item"), dict) and node["item"]):
                if id(inner) not in opened:
                    opened.add(id(inner))
                    yield from _leaves(graph, inner, opened, depth + 1)
            else:
                yield node.get("text") or node.get("name") or node.get("url") or node.get("@value")


def _paths(graph: Graph, nodes: list[Node], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, list[str]]]:
    """The entries of a list share their paths. A pair of `name` and `value` is a property of that name."""
    gathered: dict[str, list[Any]] = {}
    for node in nodes[:MOST_VALUES]:
        if "value" in node and (name := _texts(many(node.get("name") or node.get("propertyid")))):
            gathered.setdefault(name[0].lower()[:40], []).extend(many(node["value"]))
        for key, value in node.items():
            if not key.startswith("@") or key == "@value":
                values = gathered.setdefault(key, [])
                values += many(value)[: max(MOST_VALUES - len(values), 0)]
    for key, values in gathered.items():
        yield prefix + key, _texts(values)
        if depth < DEEPEST and (inner := list(islice(graph.children(values), MOST_VALUES))):
            yield f"{prefix}{key}.*", _texts(list(islice(_leaves(graph, values, set()), MOST_VALUES)))
            yield from _paths(graph, inner, f"{prefix}{key}.", depth + 1)


def _entities(source: str, nodes: list[Node]) -> Iterator[Property]:
    graph, turns = Graph(nodes), Counter[str]()
    for node in nodes[:MOST_VALUES]:
        owner = min(types_of(node), default="")
        for path, values in islice(_paths(graph, [node]), MOST_PROPERTIES):
            if values:
                yield Property(source, owner, path, values, turns[owner])
        turns[owner] += 1


def read_properties(head: Head) -> list[Property]:
    """
    >>> read_properties({"jsonld": ['{"@type": "Event", "location": {"name": "Hall 2"}}']})[-1]
    Property(source='jsonld', owner='event', path='location.name', values=['Hall 2'], turn=0)
    """
    meta: dict[str, list[Any]] = {"title": [head.get("title")]}
    for row in head.get("meta") or ():
        meta.setdefault(str(row[0]).strip().lower(), []).append(row[-1])
    items = [one for one in head.get("microdata_items") or () if isinstance(one, dict)]
    sources = (
        (Property("meta", "", key, texts) for key, values in meta.items() if (texts := _texts(values))),
        _entities("jsonld", jsonld_nodes([script for script in head.get("jsonld") or () if script])),
        _entities("microdata", items),
    )
    return [one for source in sources for one in islice(source, MOST_PROPERTIES)]
