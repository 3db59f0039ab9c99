"""Leaves out of a page what a static layout never reads: code, drawings, embedded files and the end of long menus.

They are half of a heavy page, and would be copied through three processes, parsed, and held until the next garbage
collection. The page is split into tags as a browser splits it, so that "<script>" in an attribute is left alone.
"""

from __future__ import annotations

import re

from vbspider.render.limits import MOST_OPTIONS
from vbspider.render.script_data import TYPESETTER_SETTINGS, script_date

SMALL_PAGE = 50_000  # characters: looking through it would cost more than it saves
SHORT_SCRIPT = 200
ATTRIBUTES = r"""[^>=]*+(?:=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+)[^>=]*+)*+>"""
RAW_TEXT = "script|style|textarea|title|xmp|iframe|noembed|noframes|plaintext"
# From one tag of interest to the next. Each repetition is possessive, so that no page makes it go back.
NEXT_TAG = re.compile(
    rf"""[^<]*+(?:<(?:/[^>]*+>|(?!(?:{RAW_TEXT}|svg|select)[\s/>]|(?:img|source)\s[^>]{{1000}})[a-z]{ATTRIBUTES}"""
    rf"""|!--(?:-?>|(?s:.*?)--!?>)|!(?!--)[^>]*+>|(?![a-z/!]))[^<]*+)*+<([a-z]++)({ATTRIBUTES})""",
    re.IGNORECASE | re.ASCII,
)
ENDS = {tag: re.compile(rf"</{tag}[\s/>]", re.IGNORECASE | re.ASCII) for tag in RAW_TEXT.split("|")[:-1]}
SHAPES = (
    "path|g|use|symbol|defs|rect|circle|ellipse|line|polyline|polygon|stop|mask|clippath|lineargradient|radialgradient|"
    "filter|fe[a-z]++|pattern|image|text|tspan|title|desc|marker|metadata|animate[a-z]*+"
)
STYLE = r"<style(?:\s[^<>]*+)?>[^<]*+</style>"  # it applies to the whole page, so it stays
DRAWING = re.compile(rf"(?:[^<]++|</?(?:{SHAPES})(?=[\s/>]){ATTRIBUTES}|{STYLE})*+(?=</svg)", re.IGNORECASE | re.ASCII)
STYLES = re.compile(STYLE, re.IGNORECASE)
OPTION = rf"\s*+<option(?=[\s>]){ATTRIBUTES}[^<]*+(?:</option>)?"
LATER_OPTIONS = re.compile(rf"(?:{OPTION}){{{MOST_OPTIONS}}}+((?:{OPTION})++)", re.IGNORECASE | re.ASCII)
ATTRIBUTE = re.compile(r"""([^\s=>]++)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?""")
READ_SCRIPT = re.compile(r"ld\+json|math|itemprop", re.IGNORECASE)  # in its attributes
PAYLOAD = re.compile(r";base64,[A-Za-z0-9+/=]{200,}+")
SIZED_BY_PICTURE = re.compile(r"(?:content|list-style[\w-]*)\s*:[^;{}]*\Z")


def slim_html(html: str) -> str:
    """
    >>> page = f'<p title="<script>">Text<svg><path d="{"M1 2" * SMALL_PAGE}"/></svg><script>{"go();" * 99}</script>'
    >>> slim_html(page)
    '<p title="<script>">Text<svg></svg><script></script>'
    """
    if len(html) < SMALL_PAGE:
        return html
    kept: list[str] = []
    copied = at = 0
    while found := NEXT_TAG.match(html, at):
        tag, attributes = found[1].lower(), found[2]
        start = at = found.end()
        if tag in ("img", "source"):
            start, slim = (
                found.start(2),
                attributes if "itemprop" in attributes else PAYLOAD.sub(";base64,", attributes),
            )
        elif attributes.endswith("/>") and tag in ("svg", "iframe", "textarea"):
            continue
        elif tag == "select":
            if not (options := LATER_OPTIONS.match(html, at)):
                continue
            (start, at), slim = options.span(1), ""
        elif tag == "svg":
            if not (drawing := DRAWING.match(html, at)):
                continue
            at, slim = drawing.end(), "".join(STYLES.findall(html, start, drawing.end()))
        else:
            end = ENDS[tag].search(html, at) if tag in ENDS else None
            if not end or (text := _slim_text(tag, attributes, html[at : end.start()])) is None:
                break
            at, slim = end.start(), text
            if tag == "iframe" and "srcdoc" in attributes:
                start, slim = found.start(2), ATTRIBUTE.sub(_unless_document, attributes) + text
        if len(slim) < at - start:
            kept += html[copied:start], slim
            copied = at
    return "".join([*kept, html[copied:]])


def slim_css(css: str) -> str:
    """Without the bytes of embedded fonts and backgrounds.

    >>> slim_css(f"a {{ background: url(data:image/png;base64,{'A' * 999}) }}")
    'a { background: url(data:image/png;base64,) }'
    """

    def payload(found: re.Match[str]) -> str:
        before = css[max(found.start() - 100, 0) : found.start()]
        return found[0] if SIZED_BY_PICTURE.search(before) or "text/css" in before[-30:] else ";base64,"

    return PAYLOAD.sub(payload, css)


def _unless_document(attribute: re.Match[str]) -> str:
    return "" if attribute[1] == "srcdoc" else attribute[0]


def _slim_text(tag: str, attributes: str, text: str) -> str | None:
    """What is kept of an element whose text is no markup. None if it may not end where it seems to."""
    if tag == "style":
        return slim_css(text)
    if tag != "script":
        return text
    if "<!--" in text and "<script" in text[text.index("<!--") :].lower():
        return None
    if len(text) < SHORT_SCRIPT or attributes.endswith("/>") or READ_SCRIPT.search(attributes):
        return text
    if ("inlineMath" in text or "delimiters" in text) and TYPESETTER_SETTINGS.search(text):
        return text
    return date[0] if (date := script_date(text)) else ""
