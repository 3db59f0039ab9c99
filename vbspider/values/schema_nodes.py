"""schema.org nodes as plain dictionaries: parsing JSON-LD leniently, and following references between nodes."""

import math
import re
from collections.abc import Iterator
from typing import Any, TypeGuard

import orjson

Node = dict[str, Any]  # its keys are in lower case

_LONGEST_REPAIR = 30_000  # repair is slow, and on some input slower than linear
_DEEPEST = 8
_VOCABULARY = re.compile(r"^(?:schema:|https?://schema\.org/)")
_OPENING = re.compile(r"\{|(?<!CDATA)\[ *\{")  # past any comment or CDATA marker


def parse_jsonld(script: str) -> Any:
    # Raw line breaks inside strings are the commonest fault, and spaces do as well everywhere else.
    text = script.replace("\n", " ").replace("\r", " ").replace("\t", " ")
    opening = _OPENING.search(text)
    if not opening:
        return None
    text = text[opening.start() :].rstrip(" ;").removesuffix("-->").rstrip(" */").removesuffix("]]>").rstrip(" */")
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        if len(text) > _LONGEST_REPAIR:
            return None
    import json_repair  # slow to import, and seldom needed

    try:
        return json_repair.loads(text)
    except Exception:  # A block that defeats the repairer costs that block only.
        return None


def many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def lowered(node: Node) -> Node:
    """With plain keys: "schema:priceCurrency" becomes "pricecurrency"."""
    return {_VOCABULARY.sub("", key.lower()) if ":" in key else key.lower(): value for key, value in node.items()}


def term(iri: str) -> str:
    """The name of a type, property or enumerated value, however it is written.

    >>> {term(one) for one in ("https://schema.org/InStock/", "schema:InStock", "InStock")}
    {'instock'}
    """
    return iri.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].rpartition("#")[2].lower()


def _is_text(value: Any) -> TypeGuard[str]:
    return isinstance(value, str)


def types_of(node: Node) -> set[str]:
    return {term(name) for name in many(node.get("@type")) if isinstance(name, str)} - {""}


def is_article(kind: str) -> bool:
    return kind.endswith(("article", "posting"))


def _top_nodes(value: Any, depth: int = 0) -> Iterator[Node]:
    for item in many(value) if depth < _DEEPEST else ():
        if isinstance(item, list):
            yield from _top_nodes(item, depth + 1)
        elif isinstance(item, dict):
            node = lowered(item)
            yield node
            yield from _top_nodes(node.get("@graph"), depth + 1)
            if "faqpage" not in types_of(node):
                yield from _top_nodes(node.get("mainentity"), depth + 1)


def jsonld_nodes(scripts: list[str]) -> list[Node]:
    return [node for script in scripts for node in _top_nodes(parse_jsonld(script))]


class Graph:
    """A page's top-level nodes, which may refer to each other by ``@id``."""

    def __init__(self, nodes: list[Node]) -> None:
        self.typed = [(node, types_of(node)) for node in nodes]
        self._by_id: dict[str, Node] = {}
        for node in nodes:
            inner = (one for key in ("author", "publisher", "isvariantof") for one in many(node.get(key)))
            for one in (node, *(lowered(one) for one in inner if isinstance(one, dict))):
                if isinstance(key := one.get("@id"), str) and len(one) > len(self._by_id.get(key, ())):
                    self._by_id[key] = one

    def children(self, value: Any) -> Iterator[Node]:
        for item in many(value):
            for inner in many(item):
                if isinstance(inner, dict):
                    node = lowered(inner)
                    key = node.get("@id")
                    yield self._by_id.get(key, {}) | node if isinstance(key, str) else node

    def texts(self, value: Any, keys: tuple[str, ...] = ("name", "@value"), depth: int = 0) -> Iterator[str]:
        for item in many(value) if depth < _DEEPEST else ():
            if isinstance(item, str) and item not in self._by_id:
                yield item
            elif isinstance(item, str):
                named = self._by_id[item].get(keys[0])
                yield named if isinstance(named, str) else item
            elif type(item) is int or (isinstance(item, float) and math.isfinite(item)):
                yield str(item)
            else:
                for node in self.children(item):
                    if found := next((node[key] for key in keys if node.get(key)), None):
                        yield from self.texts(found, keys, depth + 1) if depth == 0 else filter(_is_text, many(found))
                    elif "familyname" in node:
                        yield " ".join(filter(_is_text, (node.get("givenname"), node["familyname"])))

    def members(self, product: Node) -> list[Node]:
        return list(self.children(product.get("hasvariant")))
