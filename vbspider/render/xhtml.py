"""XHTML, rewritten as the HTML that gives the same tree. An HTML parser takes `<script/>` or `<a/>` as left open."""

from __future__ import annotations

import re
from html.entities import html5

NAMESPACE = "http://www.w3.org/1999/xhtml"
HEAD_CHARACTERS = 4096
ROOT = re.compile(rf"""<(?:\w+:)?html\s[^<>]*xmlns(?::\w+)?\s*=\s*["']{re.escape(NAMESPACE)}["']""")
# What the two parsers read differently: a self-closed element that HTML has an end tag for, CDATA outside a script's
# comments, and a prefix on every tag. Most pages that name the namespace have none of these, and are left alone.
XML_ONLY = re.compile(
    r"<(?:(?:script|style|title|textarea|iframe|object|select|canvas|video|audio|noscript|template|button|label|table|"
    r"div|section|span|p|a|b|i|em|strong|h[1-6]|ul|ol|li|pre|code)(?:\s[^<>]{0,2000})?/>|"
    r"(?<![/*]<)(?<![/*] <)!\[CDATA\[|\w+:html\s)"
)
ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(\w{2,32};)", re.DOTALL)


def as_html(text: str, content_type: str = "") -> str:
    """The text itself, unless it is well-formed XHTML that is declared so or cannot be meant as HTML."""
    declared = content_type.lower().startswith("application/xhtml+xml")
    if not ROOT.search(text, 0, HEAD_CHARACTERS) or not (declared or XML_ONLY.search(text)):
        return text
    from lxml import etree  # few pages come this far

    parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", no_network=True, remove_pis=True)
    try:
        root = etree.fromstring(ENTITY.sub(_numbered, text.lstrip()).encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        return text
    for element in root.iter(etree.Element):
        name = etree.QName(element)
        element.tag = name.localname
        if language := element.get("{http://www.w3.org/XML/1998/namespace}lang"):
            element.set("lang", language)
    etree.cleanup_namespaces(root)
    return "<!doctype html>" + str(etree.tostring(root, method="html", encoding="unicode"))


def _numbered(found: re.Match[str]) -> str:
    """HTML's named characters are in a DTD, which a browser knows and the XML parser does not."""
    characters = html5.get(found[1] or "")
    return "".join(f"&#{ord(character)};" for character in characters) if characters else found[0]
