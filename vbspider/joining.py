"""Adding the next page of an article or thread to the item of the pages before it."""

from __future__ import annotations

import re

from vbspider.items import Item, NewsItem, Post, ThreadItem

# A fenced block of code stays whole, whatever blank lines it holds.
PARAGRAPH = re.compile(r"^(`{3,}).*?^\1$|[^\n].*?(?=\n\n|\Z)", re.MULTILINE | re.DOTALL)


def can_continue(item: Item) -> bool:
    return isinstance(item, NewsItem | ThreadItem)


def join(item: Item, following: Item) -> None:
    """Append `following` to `item`, without what each page repeats: a standfirst, the opening post, the comments."""
    repeats = True
    if isinstance(item, ThreadItem) and isinstance(following, ThreadItem):
        # Where no post is repeated, equal text is two people saying the same.
        repeats = _add_posts(item.posts, following.posts) < len(following.posts)
    elif isinstance(item, NewsItem) and isinstance(following, NewsItem):
        _add_posts(item.comments, following.comments)
    item.content = _add_text(item.content, following.content, repeats)
    item.content_markdown = _add_text(item.content_markdown, following.content_markdown, repeats)
    item.next_url = following.next_url
    for name in ("content", "content_markdown", "posts", "comments"):
        if name in following.confidence:
            item.confidence[name] = min(item.confidence.get(name, 1.0), following.confidence[name])
    if "next_url" in following.confidence:
        item.confidence["next_url"] = following.confidence["next_url"]
    else:
        item.confidence.pop("next_url", None)


def _add_posts(posts: list[Post], following: list[Post]) -> int:
    # Not by the time of day: "3 hours ago" gives another one at each fetch.
    seen = {(post.author, post.publication_date, post.content) for post in posts}
    new = [post for post in following if (post.author, post.publication_date, post.content) not in seen]
    posts.extend(new)
    return len(new)


def _add_text(text: str | None, following: str | None, repeats: bool) -> str | None:
    if not text or not following:
        return text or following
    # Pages repeat what stands above and below their own text. A repeat within it, such as a refrain, is meant.
    seen = {found[0] for found in PARAGRAPH.finditer(text)} if repeats else set()
    new = [found for found in PARAGRAPH.finditer(following) if found[0] not in seen]
    return f"{text}\n\n{following[new[0].start() : new[-1].end()]}" if new else text
