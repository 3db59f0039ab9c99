"""Which addresses a crawl requests, and what it notes of them for the next run."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.utils.url import strip_url

from vbspider.discovery.addresses import address_key, month_of, parameters, site_name, untracked
from vbspider.discovery.traps import LIKELY, Traps
from vbspider.scrapy_ext.outcomes import Skipped, skip
from vbspider.scrapy_ext.revisits import Revisits
from vbspider.scrapy_ext.scheduling import ledger_of
from vbspider.spiders.limits import is_before
from vbspider.spiders.sites import Sites

if TYPE_CHECKING:
    from datetime import datetime

    from scrapy.crawler import Crawler

    from vbspider.discovery.indexes import Entry
    from vbspider.discovery.links import Link
    from vbspider.items import Item
    from vbspider.scrapy_ext.ledger import Ledger
    from vbspider.state.records import Record

PRIORITIES = 10  # the scheduler keeps a queue for each
FEED_SCORE, SITEMAP_SCORE, AGAIN_SCORE = 1.0, 0.9, 0.4
PROOFS = 3  # duplicates that it takes to learn that a parameter changes nothing
AGAIN_BATCH = 100  # pages a site
MakeRequest = Callable[..., Request | None]


class Frontier:
    def __init__(self, crawler: Crawler, request: MakeRequest, since: str | None, max_pages: int) -> None:
        self._crawler, self._request = crawler, request
        self.since, self._max_pages = since, max_pages
        self.sites = Sites()
        self.traps = Traps()
        self.spent: Counter[str] = Counter()
        self.requested: set[str] = set()
        self._linked: set[str] = set()
        self._twins: dict[str, str] = {}
        self._idle_parameters: dict[str, Counter[str]] = {}
        # A link that is too deep here may be allowed elsewhere.
        self._remembers = not crawler.settings.getint("DEPTH_LIMIT")

    @cached_property
    def ledger(self) -> Ledger | None:
        return ledger_of(self._crawler)

    @cached_property
    def revisits(self) -> Revisits | None:
        return Revisits(self.ledger, lambda date: is_before(date, self.since)) if self.ledger else None

    def links(self, links: Iterable[Link], source: str, is_index: bool) -> Iterator[Request]:
        # Most links are on every page, and this set is far cheaper than a request for Scrapy to filter.
        new = [link for link in links if link.url not in self._linked and self.sites.has_page(link.url)]
        if self._remembers:
            self._linked.update(link.url for link in new)
        if is_index:
            self.traps.saw_index(source, new)
        for link in sorted(new, key=lambda link: -link.score):
            if self.since and is_before(month_of(link.url), self.since):
                skip(self._crawler, link.url, "too_old")
            elif self.traps.holds(link.url, link.score):
                skip(self._crawler, link.url, "trap")
            elif request := self._found(link.url, link.score, {"vb_expected": link.score >= LIKELY}):
                yield request

    def entries(self, entries: Iterable[Entry], *, is_feed: bool, follow: bool) -> Iterator[Request]:
        for url, date in entries:
            if not self.sites.has_page(url):
                continue
            if date and is_before(date.date().isoformat(), self.since):
                self._linked.add(url)
                skip(self._crawler, url, "too_old")
                continue
            meta = {"vb_listed": True, "vb_expected": is_feed, "vb_leaf": not follow}
            if request := self._found(url, FEED_SCORE if is_feed else SITEMAP_SCORE, meta, date):
                yield request

    def again(self) -> list[Request]:
        """The next of the pages that earlier runs left to fetch, and that nothing in this one has led to."""
        requests: list[Request] = []
        for _ in range(len(self._due)):
            site, records = self._due.popleft()
            if batch := [] if self._exhausted(site) else list(islice(records, AGAIN_BATCH)):
                self._due.append((site, records))
                requests += filter(None, map(self._again, batch))
        return requests

    @property
    def has_more(self) -> bool:
        return bool(self._due)

    def admit(self, request: Request) -> None:
        """Decided at download time, so that the budget goes to the best links, and a trap's queued pages are spared."""
        meta, url = request.meta, request.url
        if "vb_score" in meta and not self.sites.has_page(url):
            self.sites.add(url)  # another worker, or the run before a pause, was redirected to this site
        site = self.sites.name_of(url)
        if "vb_score" in meta and not meta.get("vb_listed"):
            reason = "trap" if self.traps.holds(url, meta["vb_score"]) else None
            if reason := reason or ("duplicate" if parameters(url) & self._ignored(url) and self._seen(url) else None):
                if self.ledger:
                    self.ledger.failed(url, for_good=True)
                skip(self._crawler, url, reason)
                raise Skipped(reason)
        if self._exhausted(site):
            skip(self._crawler, url, "over_budget")
            raise Skipped("the site's budget is spent")
        self.spent[site] += 1

    def is_duplicate(self, item: Item) -> bool:
        """Only if it also says the same: some sites name one canonical address on every page."""
        from vbspider.state.digest import digest

        canonical = item.canonical_url
        if not canonical or not self.sites.has_page(canonical):
            return False
        name, key = f"{address_key(canonical)} {digest(item)}", address_key(item.url)
        if name not in self._twins:
            self._twins[name] = self.revisits.twin(name, item) if self.revisits else item.url
        if address_key(first := self._twins[name]) == key:
            return False
        if self.revisits and not self.revisits.duplicate(item, first):
            return False
        extra = parameters(item.url) - parameters(canonical)
        if address_key(untracked(item.url, extra)) == address_key(canonical):
            self._idle_parameters.setdefault(site_name(item.url), Counter()).update(extra)
        return True

    def redirected(self, request: Request, *, to_item: bool = False) -> None:
        if self.revisits:
            self.revisits.redirected(request, to_item=to_item)

    def _found(self, url: str, score: float, meta: dict[str, Any], date: datetime | None = None) -> Request | None:
        url = untracked(url, self._ignored(url))
        if (key := address_key(url)) in self.requested:
            return None
        if self.revisits:
            plan = self.revisits.found(url, date, follow=not meta.get("vb_leaf"), expected=meta["vb_expected"])
            if plan.skip:
                skip(self._crawler, url, plan.skip)
                return None
            meta |= plan.meta
            if plan.known_url:
                url, score = plan.known_url, AGAIN_SCORE  # new pages go first
        if self._remembers:
            self.requested.add(key)
        if self._exhausted(self.sites.name_of(url)):
            skip(self._crawler, url, "over_budget")
            return None
        return self._request(url, meta | {"vb_score": score}, priority=round(score * PRIORITIES) - PRIORITIES)

    def _again(self, record: Record) -> Request | None:
        if (key := address_key(record.url)) in self.requested:
            return None
        self.requested.add(key)
        assert self.revisits
        meta = self.revisits.meta_of(record) | {"vb_score": AGAIN_SCORE, "vb_leaf": not record.follow}
        # Without a source it would pass for the user's own address, which may be a private one.
        source = strip_url(self.sites.names[record.site], origin_only=True)
        return self._request(record.url, meta, headers={"Referer": source})

    @cached_property
    def _due(self) -> deque[tuple[str, Iterator[Record]]]:
        return deque((site, self.ledger.due(site)) for site in self.sites.names) if self.ledger else deque()

    def _exhausted(self, site: str) -> bool:
        return 0 < self._max_pages <= self.spent[site]

    def _ignored(self, url: str) -> set[str]:
        proofs = self._idle_parameters.get(site_name(url)) if "?" in url else None
        return {name for name, count in proofs.items() if count >= PROOFS} if proofs else set()

    def _seen(self, url: str) -> bool:
        """Whether the page was requested without its idle parameters. If not, this request stands for it."""
        key = address_key(untracked(url, self._ignored(url)))
        seen = key in self.requested
        self.requested.add(key)
        return seen


class Gate:
    """The downloader middleware through which the frontier has the last word."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if request.meta.pop("vb_gate", False):  # once: retries and redirects are the same page
            self._crawler.spider.vb_frontier.admit(request)  # type: ignore[union-attr]
