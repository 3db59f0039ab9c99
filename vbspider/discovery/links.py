"""A link, as a page's analysis describes it to the crawl."""

from __future__ import annotations

from typing import Literal, NamedTuple

# "headline": the page's own headline is this link. "title": another link whose text is that headline.
# "page": in a pager. "first_page": a pager's "1". "permalink": it leads only to a numbered place, such as #post-7.
Role = Literal["", "nofollow", "permalink", "title", "headline", "page", "first_page"]

LIKELY = 0.5  # the score from which a link is taken to lead to an item


class Link(NamedTuple):
    url: str
    score: float  # 0 to 1: how much it looks like a link to an item, by its place in the block tree
    role: Role = ""

    @property
    def in_pager(self) -> bool:
        return self.role in ("page", "first_page")
