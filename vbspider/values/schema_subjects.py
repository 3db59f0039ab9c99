"""Which of a page's schema.org nodes describe the page's own product or article, and not a neighbour."""

import html
import re

from vbspider.values.addresses import is_same_page
from vbspider.values.schema_nodes import Graph, Node, is_article, lowered, many, types_of
from vbspider.values.wording import words

_TITLE_BREAK = re.compile(r" [-–—|·:] |[|_｜]")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, html.unescape(text[:500]).lower()))


def _identity(product: Node) -> tuple[str, str] | None:
    return next(((key, str(product[key])) for key in ("@id", "sku", "url", "name") if product.get(key)), None)


class Subjects:
    """The page's ``title`` and ``addresses`` tell its own entity from others of the same type."""

    def __init__(self, graph: Graph, title: str, addresses: list[str]) -> None:
        self._graph, self._addresses = graph, addresses
        self._title, self._subject = _letters(title), _letters(_TITLE_BREAK.split(title)[0])[:30]
        listed, typed = words("declared")["types"], graph.typed
        products = [node for node, kinds in typed if not kinds.isdisjoint(listed["product"])]
        # A live blog's entries are postings too, and may stand beside it.
        entry = {"blogposting"} if any("liveblogposting" in kinds for _, kinds in typed) else None
        articles = [node for node, kinds in typed if any(map(is_article, kinds)) and kinds != entry]
        # Beside a product, a review or a question is a customer's.
        others = [] if products else [node for node, kinds in typed if not kinds.isdisjoint(listed["work"])]
        self.products, self.works = self._main_products(products), self._main(articles or others)

    def _name(self, node: Node) -> str:
        return _letters(next(self._graph.texts(node.get("headline") or node.get("name")), ""))

    def _leads_here(self, node: Node, keys: tuple[str, ...]) -> bool | None:
        """Whether one of these properties gives the page's own address; None if none gives any."""
        links = [one for key in keys for one in many(node.get(key)) if isinstance(one, str) and one[:1] not in "#_"]
        if not links or not self._addresses:
            return None
        return any(is_same_page(link, self._addresses) for link in links[:6])

    def _fit(self, node: Node) -> tuple[bool, bool, bool]:
        name = self._name(node)
        here = self._leads_here(node, ("url", "@id", "mainentityofpage", "@link"))
        return bool(name), bool(here), name[:35] in self._title

    def _main(self, nodes: list[Node]) -> list[Node]:
        """The page's own entity, with the other blocks that describe it: plugins each write one."""
        if len(nodes) < 2:
            return nodes
        best = max(nodes, key=self._fit)
        name = self._name(best)
        return [
            best,
            *(node for node in nodes if node is not best and (self._name(node) == name or self._fit(node)[1])),
        ]

    def _is_neighbour(self, product: Node) -> bool:
        """Whether it is another page's product: it leads there, and this page's title does not name it."""
        here = self._leads_here(product, ("url", "@link"))
        if here or (here is None and "@link" not in product):
            return False
        name, subject = self._name(product), self._subject
        return not (name and (name in self._title or (len(subject) > 5 and subject in name)))

    def _group_key(self, product: Node) -> str | None:
        """What the variants that point at one group have in common."""
        for group in many(product.get("isvariantof")):
            named = lowered(group) if isinstance(group, dict) else {"@id": group}
            keys = (named.get(key) for key in ("@id", "productgroupid", "url", "name"))
            return next((text for key in keys for text in many(key) if isinstance(text, str)), None)
        return next(self._graph.texts(product.get("inproductgroupwithid")), None)

    def _grouped(self, group: Node, members: list[Node]) -> Node:
        """The group as if it had listed the variants that point at it. `@own` holds the one whose page this is."""
        known = {(key, str(one.get(key))) for one in members for key in ("@id", "sku", "url", "name")}
        variants = [*members, *(one for one in self._graph.members(group) if _identity(one) not in known)]
        if len(variants) == 1:
            return {key: value for key, value in group.items() if key in ("brand", "description")} | members[0]
        own = [one for one in members if len(members) == 1 or self._leads_here(one, ("url",))]
        return group | {"hasvariant": variants, "@own": own if len(own) == 1 else []}

    def _main_products(self, products: list[Node]) -> list[Node]:
        pointing: dict[str, list[Node]] = {}
        for product in products:
            if key := self._group_key(product):
                pointing.setdefault(key, []).append(product)
        named = {
            str(text): node
            for node in products
            if "hasvariant" in node or types_of(node) & {"productgroup", "productmodel"}
            for key in ("@id", "productgroupid", "url", "name")
            for text in many(node.get(key))
        }
        own, grouped = [], set()
        for key, members in pointing.items():
            group = named.get(key) or next(self._graph.children(members[0].get("isvariantof")), {})
            grouped |= {id(group), *map(id, members)}
            if not all(map(self._is_neighbour, members)) or self._fit(group) > (True, False, False):
                own.append(self._grouped(group, members))
        own += [node for node in products if id(node) not in grouped and not self._is_neighbour(node)]
        return self._main([node for node in own if "hasvariant" in node] or own)
