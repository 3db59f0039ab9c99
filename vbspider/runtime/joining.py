"""Adding the next page of an article or thread to the item of the pages before it."""

from __future__ import annotations

import re
from copy import deepcopy
from itertools import compress
from typing import TYPE_CHECKING

from vbspider.schema.items import Item, Post
from vbspider.schema.page_types import type_named
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.thread import ThreadItem

if TYPE_CHECKING:
    from vbspider.analysis import Analysis

LINE = re.compile(".+")
# A fenced block of code stays whole, whatever blank lines it holds.
PARAGRAPH = re.compile(r"^(`{3,}).*?^\1$|[^\n].*?(?=\n\n|\Z)", re.MULTILINE | re.DOTALL)
WORD = re.compile(r"\w")
POST_RULE = "\n\n---\n\n"  # between the posts in a thread's Markdown


def can_continue(item: Item) -> bool:
    return type_named(item.page_type).has_parts


def join_pages(first: Analysis, following: Analysis) -> None:
    """Join their items, and also what each gives without its site's profile."""
    alone = following.site and following.site.alone
    if first.site and following.site:
        first.site.wording += following.site.wording
    if first.site and (first.site.alone or alone):
        first.site.alone = first.site.alone or deepcopy(first.item)
        join(first.site.alone, alone or following.item)
    join(first.item, following.item)


def join(item: Item, following: Item) -> None:
    """Append `following` to `item`, without what each page repeats: a standfirst, the opening post, the comments."""
    if isinstance(item, ThreadItem) and isinstance(following, ThreadItem):
        new = _add_posts(item.posts, following.posts)
        item.content = _joined("\n", item.content, *(post.content for post in compress(following.posts, new)))
        posts = (following.content_markdown or "").split(POST_RULE)
        kept = compress(posts, new) if len(posts) == len(new) else posts if any(new) else []
        item.content_markdown = _joined(POST_RULE, item.content_markdown, *kept)
    elif isinstance(item, NewsItem) and isinstance(following, NewsItem):
        _add_posts(item.comments, following.comments)
        item.content = _add_text(item.content, following.content, LINE, "\n")
        item.content_markdown = _add_text(item.content_markdown, following.content_markdown, PARAGRAPH, "\n\n")
    item.next_url = following.next_url
    item.incomplete = item.incomplete or following.incomplete
    item.confidence.pop("next_url", None)
    for name in ("content", "content_markdown", "posts", "comments", "next_url"):
        if name in following.confidence:
            item.confidence[name] = min(item.confidence.get(name, 1.0), following.confidence[name])


def _add_posts(posts: list[Post], following: list[Post]) -> list[bool]:
    """Which of `following` were new."""
    # Not by the time of day: "3 hours ago" gives another one at each fetch.
    seen = {(post.author, post.publication_date, post.content) for post in posts}
    new = [(post.author, post.publication_date, post.content) not in seen for post in following]
    posts.extend(compress(following, new))
    return new


def _add_text(text: str | None, following: str | None, block: re.Pattern[str], separator: str) -> str | None:
    """Pages repeat what stands above and below their own text. A repeat within it, such as a refrain, is meant."""
    if not text or not following:
        return text or following
    earlier, later = list(block.finditer(text)), list(block.finditer(following))
    seen = {found[0] for found in earlier}
    fresh = next((number for number, found in enumerate(later) if found[0] not in seen), None)
    if fresh is None:
        return text
    end = len(text)
    for ours, theirs in zip(reversed(earlier), reversed(later[fresh:]), strict=False):
        if ours[0] != theirs[0] or not WORD.search(ours[0]):  # a closing brace is no footer
            break
        end = ours.start()  # the footer is kept at the end of the later page
    return _joined(separator, text[:end].rstrip("\n"), following[later[fresh].start() :])


def _joined(separator: str, *texts: str | None) -> str | None:
    return separator.join(filter(None, texts)) or None
