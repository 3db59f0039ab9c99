"""Pages that the model takes for items, and that their place on a site shows to be none."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from vbspider.fetch.addresses import LANGUAGE_FOLDER, added_path, address_key, slug_of
from vbspider.labelling.cues import named
from vbspider.schema.links import LIKELY, MENU_SCORE
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.thread import ThreadItem
from vbspider.spiders.discovery.duplicates import UNSURE, titles_agree

if TYPE_CHECKING:
    from vbspider.analysis import Analysis

MENU_TITLE = 30  # letters


def is_menu_page(url: str, analysis: Analysis) -> bool:
    """Such as "About us": it has no date and no author, lies near the root, and is in its own menu or footer."""
    item, key = analysis.item, address_key(url)
    if not isinstance(item, NewsItem) or item.publication_date or item.authors:
        return False
    if key.count("/") > 1 + bool(LANGUAGE_FOLDER.match(urlsplit(url).path)) or len(item.title or "") > MENU_TITLE:
        return False
    return any(link.score <= MENU_SCORE and address_key(link.url) == key for link in analysis.links)


def is_forum_index(url: str, analysis: Analysis) -> bool:
    """A member's posts, or a doubtful thread that is an empty board or lists the threads below its address."""
    item = analysis.item
    if not isinstance(item, ThreadItem):
        return False
    is_doubtful = analysis.probabilities.get("thread", 0) < UNSURE
    authors = {post.author for post in item.posts if post.author}
    if len(item.posts) > 1 and len(authors) == 1 and titles_agree(authors.pop(), item.title or ""):
        # A member's own diary may bear their name too, but it is filed among the threads.
        return is_doubtful or named("user", urlsplit(url).path.rstrip("/").rpartition("/")[0] + "/")
    if not is_doubtful:
        return False
    if len(item.posts) <= 1 and not any(post.author or post.publication_date for post in item.posts):
        return True
    key = address_key(url)
    headlines = {address_key(link.url) for link in analysis.links if link.score >= LIKELY and not link.role}
    return sum(bool(added_path(one, key) and slug_of(one)) for one in headlines) > 1
