"""What a page states of itself: its title, <meta> tags, links, JSON-LD and microdata."""

from __future__ import annotations

import re
from typing import Any

from vbspider.render.markup.dom import SPACE, Dom, Node, ancestors, first_within
from vbspider.render.script_data import TYPESETTER_SETTINGS, script_date
from vbspider.render.vocabulary import SELECTORS
from vbspider.values.head import Head

TYPESETTER = re.compile("mathjax|katex", re.IGNORECASE)
WORD = re.compile(r"\w", re.ASCII)
LONGEST_VALUE, MOST_PROPERTIES, DEEPEST_ITEM = 5000, 800, 8


class Metadata:
    def __init__(self, dom: Dom) -> None:
        self._dom = dom
        self._tags: dict[str | None, list[tuple[Node, dict[str, str | None]]]] = {
            tag: [] for tag in ("script", "meta", "link", "base", "title")
        }
        for node in dom.tree.css(", ".join(map(str, self._tags))):
            self._tags[node.tag].append((node, node.attributes))

    def head(self) -> Head:
        tags, root = self._tags, self._dom.root.attributes
        is_dated = any((given.get("property") or "").endswith("published_time") for _, given in tags["meta"])
        inline = (node.text() for node, given in tags["script"] if "src" not in given)
        return {
            "title": " ".join(re.split("[ \t\n\f\r]+", tags["title"][0][0].text())).strip(" ") if tags["title"] else "",
            "base": next((given["href"] or "" for _, given in tags["base"] if "href" in given), ""),
            "lang": root.get("lang") or root.get("xml:lang") or "",
            "meta": self._meta(),
            "links": [
                [rel, given.get("href") or ""]
                for _, given in tags["link"]
                if (rel := (given.get("rel") or "").lower()) in ("canonical", "next", "image_src")
                or (rel == "alternate" and "xml" in (given.get("type") or "").lower())
            ],
            "jsonld": [node.text() for node, given in tags["script"] if "ld+json" in (given.get("type") or "").lower()],
            "microdata_items": self._microdata(),
            "script_date": "" if is_dated else next((found[1] for found in map(script_date, inline) if found), ""),
        }

    def typesetter(self) -> str | None:
        """None unless the page loads a script that typesets TeX; then what its settings say of delimiters."""
        scripts = self._tags["script"]
        if not any(TYPESETTER.search(f"{given.get('src')} {given.get('type')}") for _, given in scripts):
            return None
        settings = (given.get("onload") or node.text()[:20_000] for node, given in scripts)
        return "".join(found[0] for found in map(TYPESETTER_SETTINGS.search, settings) if found)[:1000]

    def _meta(self) -> list[list[str]]:
        rows = []
        for node, given in self._tags["meta"]:
            key = given.get("property") or given.get("http-equiv") or given.get("name") or given.get("itemprop")
            if not key or "content" not in given or key.lower() == "color-scheme":
                continue
            scopes = (one for one in ancestors(node) if "itemscope" in one.attrs) if "itemprop" in given else ()
            if not any(one.tag not in ("html", "head", "body") for one in scopes):
                rows.append([key.lower(), (given["content"] or "")[:LONGEST_VALUE]])
        return rows

    def _microdata(self) -> list[dict[str, Any]]:
        """Nested as JSON-LD is. Properties outside any scope make one item without a type."""
        top: list[dict[str, Any]] = []
        items: dict[int, tuple[dict[str, Any], int]] = {}

        def start(element: Node | None, depth: int) -> dict[str, Any]:
            given = element.attributes if element else {}
            item: dict[str, Any] = {"@type": SPACE.split((given.get("itemtype") or "").strip())}
            if "itemid" in given:
                item["@id"] = given["itemid"] or ""
            items[element.mem_id if element else 0] = item, depth
            return item

        found = {node.mem_id: node for node in self._dom.tree.css(SELECTORS["microdata"])}
        for element in list(found.values())[:MOST_PROPERTIES]:
            given = element.attributes
            scope = next((one for one in ancestors(element) if one.mem_id in found and "itemscope" in one.attrs), None)
            key, nests = scope.mem_id if scope else 0, "itemscope" in given
            properties = [name for name in SPACE.split((given.get("itemprop") or "").lower()) if WORD.match(name)]
            if nests and not (properties and key in items and items[key][1] < DEEPEST_ITEM):
                top.append(start(element, 0))
                if properties:
                    top[-1]["@property"] = properties
                continue
            if key not in items:
                top.append(start(scope, 0))
            item, depth = items[key]
            inner = start(element, depth + 1) if nests else None
            for name in properties[:3]:
                item.setdefault(name, []).append(inner or _value(element, given, name))
            if not nests and "name" in properties and (link := _link(element)):
                item.setdefault("@link", link.attributes["href"] or "")  # where the item's name leads
        return top


def _value(element: Node, given: dict[str, str | None], name: str) -> str:
    is_text_link = element.tag == "a" and name not in ("url", "image", "availability")
    holders = ("content", "datetime", "src") if is_text_link else ("content", "datetime", "href", "src")
    holder = next((one for one in holders if one in given), None)
    return SPACE.sub(" ", given[holder] or "" if holder else element.text()).strip()[:LONGEST_VALUE]


def _link(element: Node) -> Node | None:
    around = (one for one in (element, *ancestors(element)) if one.tag == "a" and "href" in one.attrs)
    return next(around, None) or first_within(element, "a[href]")
