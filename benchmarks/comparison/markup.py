"""HTML as the rivals that read no layout see it."""

from __future__ import annotations

import lxml.etree
import lxml.html
from lxml.html import HtmlElement, defs

UNSEEN = ("script", "style", "noscript", "template", "svg", "select", lxml.etree.Comment)
BREAKS = defs.block_tags | {"br", "section", "article", "header", "footer", "aside", "nav", "main", "figure"}


def parse(html: str) -> HtmlElement:
    """The document without its code and comments."""
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.html.document_fromstring(html.encode(errors="replace") + b"<p>", parser=parser)
    lxml.etree.strip_elements(root, *UNSEEN, with_tail=False)
    return root


def text_of(element: HtmlElement) -> str:
    parts = []
    for event, one in lxml.etree.iterwalk(element, ("start", "end")):
        own = one.text if event == "start" else one.tail if one is not element else ""
        parts += [" " if one.tag in BREAKS else "", own or ""]
    return " ".join("".join(parts).split())
