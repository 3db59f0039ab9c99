"""A parsed page, with the tree that a browser would give it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from vbspider.errors import PageError
from vbspider.render.limits import check_size
from vbspider.render.markup.reopening import bound_reopening
from vbspider.render.vocabulary import WORDS
from vbspider.render.xhtml import as_html

Node = LexborNode  # two are `==` if their markup is, so tell them apart by `mem_id`
Attributes = Mapping[str, str | None]  # None for one without a value

DEEPEST = 512  # a browser's parser makes siblings of the elements that lie deeper
BRIEF = 400  # characters that are read for a label
MOST_SEARCHED = 100  # nodes, for the start of an element's text
# XHTML may close these in their opening tag, where an HTML parser would take the rest of the page as their content.
SELF_CLOSED = re.compile(r"<(iframe|textarea|canvas|video|audio|object|select|noscript)(\s[^<>]{0,2000}|)/>", re.I)
# What these hold is no part of any text around them.
DRAWN = "style, svg > *, iframe, object, video, audio"
SPACE = re.compile(r"[\s\u200b\ufeff]+")
NAMING = WORDS["naming"]
NAMING_OR_STATE = frozenset((*NAMING, "aria-disabled", "disabled", "itemprop"))
FIELDS = frozenset(("button", "input", "select", "textarea", "fieldset", "option", "optgroup"))


class Dom:
    def __init__(self, html: str, ignore: Sequence[str] = ()) -> None:
        check_size(html)
        html = SELF_CLOSED.sub(r"<\1\2></\1>", bound_reopening(as_html(html)))
        try:
            self.tree = LexborHTMLParser(html.encode(errors="replace"), options=LexborDocumentOptions.WO_EVENTS)
        except SelectolaxError as error:
            raise PageError(f"the markup could not be parsed: {error}", "layout") from error
        assert self.tree.root is not None
        self.root: Node = self.tree.root
        # What an element shows in place of its children: a host its shadow tree, and a slot what is assigned to it.
        self.shown: dict[int, list[Node]] = {}
        self._empty_drawn(self.root)
        if ignore:
            from vbspider.render.markup.ignoring import remove_matches  # few crawls need lxml here

            remove_matches(self.root, ignore)
        self._attach_shadows()

    def matches(self, selector: str) -> set[int]:
        return {node.mem_id for node in self.tree.css(selector)}

    def _empty_drawn(self, root: Node) -> None:
        for node in reversed(root.css(DRAWN)):
            if node.tag in ("iframe", "object", "video", "audio"):
                for child in list(node.iter(True)):
                    child.decompose(False)
            else:
                node.decompose(False)

    def _attach_shadows(self) -> None:
        roots = [self.root]
        while roots:
            for template in roots.pop().css("template[shadowrootmode]"):
                host = template.parent
                if host is None or host.mem_id in self.shown:
                    continue
                shadow = template.template_fragments()[0]
                self._empty_drawn(shadow)
                self.shown[host.mem_id] = list(shadow.iter(True))
                slots = {slot.attributes.get("name") or "": slot.mem_id for slot in reversed(shadow.css("slot"))}
                for child in host.iter(True):
                    slot = slots.get(child.attributes.get("slot") or "")
                    if slot and child.tag not in ("template", "-comment"):
                        self.shown.setdefault(slot, []).append(child)
                roots.append(shadow)


def flattened(element: Node, depth: int) -> Iterable[Node]:
    """The children of one of the deepest elements: all that lies within it, or else its text alone."""
    if depth < DEEPEST:
        within = element.traverse()
        next(within)
        return [*(node for node in element.iter(True) if node.is_text_node), *within]
    return [node for node in element.iter(True) if node.is_text_node]


def names(tag: str, given: Attributes) -> str:
    """An element's class, id, role and rel, and its itemprop behind "@"."""
    text = (given.get("class") or "")[:160]
    if NAMING_OR_STATE.isdisjoint(given):
        return text
    for name in NAMING:
        if value := given.get(name):
            text += " " + value[:60]
    if given.get("aria-disabled") == "true" or ("disabled" in given and tag in FIELDS):
        text += " disabled"
    itemprop = given.get("itemprop")
    return f"{text} @{SPACE.sub(' @', itemprop)}" if itemprop else text


def brief(text: str | None) -> str:
    return SPACE.sub(" ", text[:BRIEF]).strip()[:80] if text else ""


def ancestors(node: Node) -> Iterator[Node]:
    """Innermost first."""
    parent = node.parent
    for _ in range(DEEPEST):
        if parent is None or not parent.is_element_node:
            return
        yield parent
        parent = parent.parent


def text_start(element: Node, length: int) -> str:
    """The first characters of its text. The whole text of each of many nested elements would take too long."""
    text = ""
    for node in islice(element.traverse(include_text=True), MOST_SEARCHED):
        text += node.text_content or ""
        if len(text) >= length:
            break
    return text[:length]


def element_from(node: Node | None, *, backwards: bool = False) -> Node | None:
    """The first element among this node and the siblings after it."""
    while node is not None and not node.is_element_node:
        node = node.prev if backwards else node.next
    return node


def first_within(element: Node, selector: str) -> Node | None:
    """As `querySelector`, which never gives the element itself."""
    return next((node for node in element.css(selector) if node.mem_id != element.mem_id), None)
