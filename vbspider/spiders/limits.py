"""The arguments that bound a crawl: `since`, `max_pages`, `allow` and `deny`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from urllib.parse import unquote

from vbspider.errors import InputError
from vbspider.schema.items import Item
from vbspider.schema.page_types import usual_value
from vbspider.schema.types.thread import ThreadItem

Patterns = str | Iterable[str] | None


@dataclass(frozen=True)
class Limits:
    since: str | None = None
    max_pages: int = 0  # for each site
    allow: tuple[re.Pattern[str], ...] = ()
    deny: tuple[re.Pattern[str], ...] = ()

    def allows(self, *urls: str) -> bool:
        """Whether a page that has these addresses may be exported."""
        return not self.allow or any(_matches(self.allow, url) for url in urls)

    def denies(self, url: str) -> bool:
        return bool(self.deny) and _matches(self.deny, url)


def _matches(patterns: Iterable[re.Pattern[str]], url: str) -> bool:
    """A pattern may spell an address as it is sent, or as a browser shows it."""
    return any(pattern.search(text) for text in {url, unquote(url)} for pattern in patterns)


def read_patterns(name: str, given: Patterns) -> tuple[re.Pattern[str], ...]:
    patterns = []
    for text in filter(None, [given] if isinstance(given, str) else given or ()):
        try:
            patterns.append(re.compile(text))
        except (re.error, OverflowError, RecursionError) as error:
            hint = "write .* for any text, and \\ before a ? or ( that stands for itself"
            raise InputError(f"{name} is '{text[:200]}', which is no regular expression ({error}): {hint}") from None
    return tuple(patterns)


def read_since(text: str | None) -> str | None:
    """As YYYY-MM-DD. A command that runs each night can give a number of days."""
    if not text:
        return None
    try:
        if days := re.fullmatch(r"(\d+) *d(?:ays?)?", text.strip(), re.IGNORECASE):
            return (datetime.now(UTC).date() - timedelta(int(days[1]))).isoformat()
        return datetime.fromisoformat(text.strip()).date().isoformat()
    except (ValueError, OverflowError):
        raise InputError(f"since is {text!r}: give a date such as {date.today()}, or days such as 7d") from None


def read_max_pages(text: str | int | None) -> int:
    if text is not None and not (str(text).strip().isdecimal() and int(text)):
        raise InputError(f"max_pages is {text!r}: give a whole number above 0")
    return int(text or 0)


def date_of(item: Item) -> str | None:
    """The day that `since` is held against: a thread's last post's, or else the publication's."""
    if isinstance(item, ThreadItem):
        return None if item.next_url or not item.posts else item.posts[-1].publication_date
    day: str | None = usual_value(item, "publication_date")
    return day


def is_before(day: str | None, since: str | None) -> bool:
    """`day` may be a month or a year, which is early only if all of it is."""
    return bool(day and since and day < since[: len(day)])
