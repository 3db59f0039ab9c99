"""A page as after a relaunch that changed its markup and not its looks. Selectors written for the old page break."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urldefrag, urljoin
from uuid import uuid4

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from vbspider.errors import PageError
from vbspider.evaluation.restyle import MARK, TESTS, Restyler
from vbspider.fetch.addresses import resource_key
from vbspider.fetch.styles import DataStyles, Sheet, Styles
from vbspider.render.limits import LIMITS
from vbspider.saved import SavedPage

# Each tag, and those that a browser styles exactly alike.
SWAPS = {
    **dict.fromkeys(("article", "main", "header", "footer", "aside", "nav"), ("div", "section")),
    "section": ("div",),
    "div": ("section",),
    "b": ("strong",),
    "strong": ("b",),
    "i": ("em",),
    "em": ("i",),
}
INLINE = ("b", "strong", "i", "em")
WRAPPED = 0.5  # the share of the containers that can take a wrapper and get one
# Many stylesheets hand `box-sizing` down from parent to child.
WRAPPER_STYLE = "all: unset !important; display: block !important; box-sizing: inherit !important"
IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]+)""", re.IGNORECASE)

BODY_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<script.*?(?:</script|\Z)|(<body\s[^<>]*>)", re.IGNORECASE | re.DOTALL)


class _Sheets:
    def __init__(self, sheets: dict[str, Sheet]) -> None:
        self.scope, self._sheets = uuid4().hex, sheets

    async def get(self, url: str) -> Sheet | None:
        return self._sheets.get(resource_key(url))


def _absolute(base: str, links: list[str]) -> Iterator[str]:
    for link in links:
        with suppress(ValueError):
            yield urldefrag(urljoin(base, link.strip())).url


async def _gather(styles: Styles, urls: list[str]) -> dict[str, Sheet]:
    sheets: dict[str, Sheet] = {}
    for url in urls:
        if resource_key(url) not in sheets and len(sheets) < LIMITS["stylesheets"] and (sheet := await styles.get(url)):
            sheets[resource_key(url)] = sheet
            urls += _absolute(sheet.url, IMPORT.findall(sheet.text))
    return sheets


async def _restyle(root: HtmlElement, page: SavedPage, restyler: Restyler) -> _Sheets:
    base = next(_absolute(page.url, root.xpath("//base/@href")), page.url)
    urls: list[str] = []
    for element in root.iter("link", "style"):
        link = element.get("href", "").strip()
        if element.tag == "link" and link.startswith("data:text/css") and (sheet := await DataStyles().get(link)):
            element.tag, element.text = "style", sheet.text
        if element.tag == "style":
            urls += _absolute(base, IMPORT.findall(element.text or ""))
            with suppress(ValueError):  # control characters, which lxml reads and will not take back
                element.text = restyler.sheet(re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", element.text or ""))
        elif link and (re.search("stylesheet|preload", element.get("rel", ""), re.I) or "onload" in element.attrib):
            urls += _absolute(base, [link])
    sheets = await _gather(page.styles, urls)
    return _Sheets({key: Sheet(sheet.url, restyler.sheet(sheet.text)) for key, sheet in sheets.items()})


def _drawn(restyler: Restyler, purpose: str, element: HtmlElement) -> float:
    """From 0 to 1, and the same for elements that are set alike: a redesign changes a template, not one page."""
    code = restyler.code(f"{purpose} {element.tag} {element.get('class', '').split()[:1]}")
    return int(code[1:5], 16) / 2**16


def _swaps(restyler: Restyler, parent: HtmlElement) -> dict[HtmlElement, str]:
    """Siblings of one tag keep one tag, and those of two keep two, so that `:nth-of-type` holds."""
    tags = dict.fromkeys(child.tag for child in parent)
    taken, new = {tag for tag in tags if tag not in SWAPS or tag in INLINE}, {}
    if "div" in tags and ("section" in tags or _drawn(restyler, "swap", parent) < 0.5):
        taken.add("div")
    for tag in sorted((tag for tag in tags if tag in SWAPS), key=lambda tag: tag not in ("div", "section")):
        if tag != "div" or tag not in taken:
            new[tag] = next((one for one in SWAPS[tag] if one not in taken), tag)
            taken.add(new[tag])
    return {child: new[child.tag] for child in parent if new.get(child.tag, child.tag) != child.tag}


def _rename(element: HtmlElement, restyler: Restyler) -> None:
    if passed := restyler.passed_tests(dict(element.items())):
        element.set(TESTS, " ".join(passed))
    if names := element.get("class"):
        element.set("class", " ".join(restyler.code("." + name) for name in names.split()))
    for name in ("id", "for", "data-testid"):
        if value := element.get(name):
            element.set(name, restyler.code("#" + value))


def _wrap(element: HtmlElement, restyler: Restyler) -> None:
    """One wrapper around all the children leaves them siblings, in their order."""
    wrapper = lxml.html.Element("div", {"class": restyler.code("wrapper"), MARK: "w", "style": WRAPPER_STYLE})
    wrapper.extend(list(element))
    element.append(wrapper)


def _parse(html: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, default_doctype=False)
    try:
        root = lxml.html.document_fromstring(html.encode(errors="replace"), parser=parser)
    except lxml.etree.ParserError as error:
        raise PageError(f"the page cannot be redesigned: {error}", "empty") from error
    # When a stray element in the head opens the body early, a browser still takes the <body> tag's attributes.
    body = root.find("body")
    if body is not None and not body.attrib and (tag := next(filter(None, BODY_TAG.findall(html)), None)):
        body.attrib.update(lxml.html.document_fromstring(tag).body.attrib)
    return root


def redesign(page: SavedPage, seed: int) -> SavedPage:
    """The page with its class names and ids scrambled in HTML and CSS alike, wrappers added and tags swapped.

    Text, declared metadata and looks stay. The same seed changes all pages of a site in the same way.
    """
    root = _parse(page.html)
    restyler = Restyler(seed, SWAPS, quirks=not root.getroottree().docinfo.doctype)
    with ThreadPoolExecutor(1) as thread:  # the caller may be running an event loop of its own
        styles = thread.submit(asyncio.run, _restyle(root, page, restyler)).result()
    elements = list(root.iter("*"))
    swaps = {child: tag for parent in elements for child, tag in _swaps(restyler, parent).items()}
    wrapped = [
        element
        for element in elements
        if element.tag in SWAPS
        and element.tag not in INLINE
        and element.xpath("div|p|ul|section|article|header|h1|h2")
        and not (element.text or "").strip()
        and element.find("template") is None
        and _drawn(restyler, "wrap", element) < WRAPPED
        and restyler.may_wrap(element.tag, dict(element.items()))
    ]
    for element in elements:
        _rename(element, restyler)
    for element, tag in swaps.items():
        element.set(MARK, restyler.code(element.tag))
        element.tag = tag
    for element in wrapped:
        _wrap(element, restyler)
    return replace(page, html=lxml.html.tostring(root.getroottree(), encoding="unicode"), styles=styles)
