"""Selector templates: for each site and field, the XPath that does best on the site's labelled pages.

Of equally good selectors the sturdiest is taken, as a person would. Values are read by vbspider's own parsers, so
that only the selectors are compared.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from vbspider.datasets.labels import LabelledPage
from vbspider.datasets.measures import IS_RIGHT, text_f1
from vbspider.labelling.text import squash
from vbspider.values.names import read_names
from vbspider.values.prices import find_prices

from .markup import parse, text_of
from .peers import Item, day

Template = dict[str, str]
NAME = re.compile(r"[\w:. -]+")
LONGEST = 250  # characters in an element that holds one value
MOST = 12  # elements tried for a field on a page
PARAGRAPHS = "//*[self::p or self::h2 or self::h3 or self::li[not(p)] or self::pre]"


def _price(text: str, page: LabelledPage) -> str | None:
    language = page.record.get("language")
    return next((str(one.value) for one in find_prices(text, language) or find_prices(text, language, bare=True)), None)


READERS: dict[str, Callable[[str, LabelledPage], Any]] = {
    "title": lambda text, _: text,
    "authors": lambda text, _: read_names(text),
    "publication_date": day,
    "price": _price,
}


def _steps(element: HtmlElement) -> Iterator[str]:
    """Ways to name the element by itself. A long number in a name belongs to one page."""
    tag = element.tag if element.tag.isalnum() else "*"
    if tag in ("h1", "time", "article", "main"):
        yield tag
    for attribute in ("itemprop", "property", "name", "rel", "id", "data-testid", "class"):
        value = element.get(attribute, "")
        for name in value.split()[:4] if attribute == "class" else [value]:
            if NAME.fullmatch(name) and not re.search(r"\d{4}", name):
                spaced = f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"
                yield f"{tag}[{spaced}]" if attribute == "class" else f"{tag}[@{attribute}='{name}']"


def selectors(element: HtmlElement) -> list[str]:
    """From the sturdiest: by its own names, below a named ancestor, and by its place below that ancestor."""
    own = list(_steps(element))
    found, path, below = ["//" + step for step in own], "", element
    for ancestor in islice(element.iterancestors(), 4):
        if not below.tag.isalnum():
            break
        path = f"/{below.tag}[{len(list(below.itersiblings(below.tag, preceding=True))) + 1}]{path}"
        for anchor in islice(_steps(ancestor), 2):
            found += [f"//{anchor}//{step}" for step in own[:2] or [element.tag]] + [f"//{anchor}{path}"]
        below = ancestor
    return found


class Document:
    def __init__(self, page: LabelledPage, html: str) -> None:
        self.page, self.html = page, html
        # A page teaches each of its siblings, and most selectors lead to the same few elements.
        self.candidates, self.read = cache(self._candidates), cache(self._read)
        self._text_of, self._likeness = cache(text_of), cache(text_f1)

    @cached_property
    def root(self) -> HtmlElement:
        return parse(self.html)

    def _read(self, field: str, selector: str) -> Any:
        texts = (one if isinstance(one, str) else self._text_of(one) for one in self.root.xpath(selector))
        if field == "content":
            return "\n".join(texts)
        return next((READERS[field](text[:LONGEST], self.page) for text in texts if text), None)

    def truth(self, field: str) -> Any:
        labels = self.page.labels
        return labels.get("content") or labels.get("main_text") if field == "content" else labels.get(field)

    def merit(self, field: str, value: Any) -> float:
        if field == "content":
            return round(self._likeness(self.truth(field), value), 2)
        return bool(value) and IS_RIGHT[field](self.truth(field), value)

    def _candidates(self, field: str, *, meta: bool) -> list[str]:
        if field == "content":
            return self._containers()
        truth, found = self.truth(field), []
        clue = squash(truth if field == "title" else truth[0]) if field in ("title", "authors") else ""

        def holds(text: str) -> bool:
            likely = clue in squash(text) if clue else re.search(r"\d", text)
            return bool(likely and self.merit(field, READERS[field](text, self.page)))

        for attribute in ("content", "datetime") if meta else ():
            for element in self.root.xpath(f"//*[@{attribute}]"):
                if holds(element.get(attribute)[:LONGEST]):
                    found += [f"//{step}/@{attribute}" for step in _steps(element)]
        short = self.root.xpath(f"//body//*[string-length(normalize-space()) < {LONGEST}][normalize-space()]")
        holders = islice((one for one in short if holds(self._text_of(one))), MOST)
        for element in sorted(holders, key=lambda one: (one.tag != "h1", len(self._text_of(one)))):
            found += selectors(element)
        return found

    def _containers(self) -> list[str]:
        size = len(self.truth("content"))
        near = self.root.xpath(f"//body//*[string-length(normalize-space()) > {size * 0.4}]")
        ranked = sorted(near, key=lambda one: -self.merit("content", self._text_of(one)))[:3]
        return [selector + tail for one in ranked for selector in selectors(one)[:6] for tail in (PARAGRAPHS, "")]


def induce(documents: Sequence[Document], *, meta: bool) -> Template:
    """With `meta`, a `<meta>` or `datetime` attribute goes before the page's text."""
    template = {}
    for field in (*READERS, "content"):
        taught = [one for one in documents if one.truth(field)]
        tried = dict.fromkeys(selector for one in taught for selector in one.candidates(field, meta=meta))
        merits = {selector: sum(one.merit(field, one.read(field, selector)) for one in taught) for selector in tried}
        if any(merits.values()):
            template[field] = max(merits, key=merits.__getitem__)
    return template


def apply(template: Template, document: Document) -> Item:
    return {field: document.read(field, selector) for field, selector in template.items()}
