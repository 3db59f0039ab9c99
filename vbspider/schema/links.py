"""A link, as a page's analysis describes it to the crawl."""

from __future__ import annotations

from typing import Literal, NamedTuple

# "headline": the heading of the page's main text is this link. "title": another with the page's title as its text.
# "page": in a pager. "first_page": a pager's "1". "permalink": it leads only to a numbered place, such as #post-7.
Role = Literal["", "nofollow", "permalink", "title", "headline", "page", "first_page"]
Listed = Literal["", "entry", "next"]  # on a listing: it leads to an entry's own page, or to the listing's next page

LIKELY = 0.5  # the score from which a link is taken to lead to an item
MENU_SCORE = 0.3  # no link of a header, menu or footer scores more


class Link(NamedTuple):
    url: str
    score: float  # 0 to 1: how much it looks like a link to an item, by its place in the block tree
    role: Role = ""
    listed: Listed = ""

    @property
    def in_pager(self) -> bool:
        return self.role in ("page", "first_page") or self.listed == "next"
