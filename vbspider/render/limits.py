"""How large a page may be. Markup that is plainly past a limit is refused before a tab spends its deadline on it."""

from __future__ import annotations

import re

from vbspider.errors import PageError

LIMITS = {"elements": 300_000, "depth": 600, "stylesheets": 200, "cached_css": 16_000_000}
MAX_HTML_CHARACTERS = 32_000_000
MAX_CSS_CHARACTERS = 32_000_000  # of one page's linked stylesheets together
# The parser flattens what lies deeper than 512, but searches all that is open for each new tag.
MAX_OPEN_TAGS = 5_000
MOST_OPTIONS = 100  # of a <select>, that are read
FEW_TAGS = 30_000  # too few to be slow, however they nest
TAG = re.compile(r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*))", re.I | re.S)
# These stay open until their own end tag or their parent's. Sloppy pages leave thousands of others, such as <b>, open.
NESTING = frozenset(("div", "section", "article", "blockquote", "ul", "ol", "dl", "table", "center", "fieldset"))


def check_size(html: str) -> None:
    if len(html) > MAX_HTML_CHARACTERS:
        raise PageError(f"the page has more than {MAX_HTML_CHARACTERS:,} characters", "too_large")
    if html.count("<") <= FEW_TAGS:
        return
    elements = depth = 0
    for tag in TAG.finditer(html):
        _, closing, name = tag.groups()
        elements += closing == ""
        if name and name.lower() in NESTING:
            depth = max(depth - 1, 0) if closing else depth + 1
        if elements > LIMITS["elements"]:
            raise PageError(f"the page has more than {LIMITS['elements']} elements", "too_large")
        if depth > MAX_OPEN_TAGS:
            raise PageError(f"the page has tags nested deeper than {MAX_OPEN_TAGS}", "too_large")


def layout_fault(message: str) -> PageError:
    if limit := re.search("vb-limit: (.*)", message):
        return PageError(f"the page has {limit[1]}", "too_large")
    return PageError(f"the layout could not be read: {message}", "layout")
