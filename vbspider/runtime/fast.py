"""The choice under "fast": whether the item that a page's markup gave will do, or the page goes to the browser.

It follows from that page alone, and asks the site for nothing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from vbspider.render.scripts import find_scripts
from vbspider.runtime.auto_render import LITTLE_TEXT, is_product, is_thin, lists_prices
from vbspider.schema.fields import fields_of

if TYPE_CHECKING:
    from vbspider.analysis import Analysis

# The fields that layout decides most. Unsure of one of them, the model may have taken the wrong part of the page.
DECISIVE = ("page_type", "title", "content", "posts", "entries", "abstract")
CONFIDENT = 0.7
SHORT_ARTICLE = 2 * LITTLE_TEXT  # characters: it may be a teaser, whose script loads the rest


def browser_reason(analysis: Analysis, html: str, url: str) -> str | None:
    """One of "product", "scripts" and "doubtful"; None if the markup's item is kept."""
    item = analysis.item
    if is_product(analysis) or lists_prices(analysis):
        return "product"
    is_short = item.page_type == "news" and len(item.content or "") < SHORT_ARTICLE
    has_holes = "{{" in f"{getattr(item, 'title', '')} {item.content}"  # of a template that a script fills in
    if (analysis.rejection or is_thin(analysis) or is_short or has_holes) and find_scripts(html, url):
        return "scripts"
    # A user's own fields were learned from the browser's layout, so even an empty one is in doubt.
    confidences = [item.confidence.get(name, 0) for name, one in fields_of(item).items() if one.taught]
    confidences += [item.confidence.get(name, 1) for name in DECISIVE]
    if analysis.rejection or is_thin(analysis) or min(confidences) < CONFIDENT:
        return "doubtful"
    return None
