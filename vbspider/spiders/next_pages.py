"""What only a crawl can tell of an item's next pages, having read those before them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from vbspider.schema.items import title_of
from vbspider.spiders.discovery.duplicates import titles_agree
from vbspider.spiders.page_numbers import PAGE_WORD, PageNumber, page_key, page_numbers

if TYPE_CHECKING:
    from vbspider.spiders.visits import Visit

MOST_HOPS = 5  # times the limit on joined pages: the requests that may go to finding a thread's end
DIGITS = re.compile(r"\d+")


def guess_next(first: Visit, latest: Visit) -> str | None:
    """The pager's lowest page after `latest`, where that page could not tell it from a link to another article."""
    own = _number(first, latest.url)
    # A link of an article to itself plus the next number is a page, whatever its label. In a thread it may be a post.
    ending = (
        re.compile(rf"\D{own.value + 1 if own else 2}(/|\.\w+)?$") if first.analysis.item.page_type == "news" else None
    )
    links = (link.url for link in latest.analysis.links if link.role == "page" or (ending and ending.search(link.url)))
    numbers = ((number.value, url) for url in links if (number := _number(first, url)))
    later = [(value, url) for value, url in numbers if latest is first or (own and value > own.value)]
    return min(later)[1] if later else None


def later_pages(first: Visit, latest: Visit, known: list[str]) -> list[str]:
    """`known`, which is in order, with the pages after its first that `latest` links to."""
    following = latest.analysis.item.next_url
    if not (start := _number(first, known[0])):
        return [*known, following] if following and following not in known else known
    urls = [*(link.url for link in latest.analysis.links), *filter(None, [following]), *known]
    numbers = ((number, url) for url in urls for number in page_numbers(url) if number.pattern == start.pattern)
    by_value = {number.value: url for number, url in numbers if number.value >= start.value}
    return [by_value[value] for value in sorted(by_value)]


def is_another_item(first: Visit, later: Visit, *, is_guess: bool) -> bool:
    """Whether what was taken for a next page is the next article."""
    ours, theirs = first.analysis.item, later.analysis.item
    title, other = title_of(ours), title_of(theirs)
    facts = ((getattr(ours, name, None), getattr(theirs, name, None)) for name in ("publication_date", "authors"))
    differs = any(one and two and one != two for one, two in facts)
    # Only a number tells /story/7 from /story/8, while /story?page=2 can hardly be another story.
    key, number = page_key(later.url), _number(first, later.url)
    is_named = number and PAGE_WORD.search(number.pattern.rpartition("#")[0])
    is_sibling = DIGITS.sub("#", key) == DIGITS.sub("#", page_key(first.page.url)) and not is_named
    if titles_agree(title, other):
        return differs and is_sibling
    return is_guess or (bool(title and other) and not is_named and (differs or is_sibling))


def _number(first: Visit, url: str) -> PageNumber | None:
    """The number that makes `url` a later page of `first`."""
    keys = {page_key(one) for one in (first.page.url, first.analysis.item.canonical_url) if one}
    return next((number for number in page_numbers(url) if not keys.isdisjoint(number.firsts)), None)
