"""Which addresses a crawl requests, and what it notes of them for the next run."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.utils.url import strip_url

from vbspider.fetch.addresses import address_key, month_of, untracked
from vbspider.incremental.crawl_state import state_of
from vbspider.incremental.removals import removals_of
from vbspider.incremental.revisits import Revisits
from vbspider.schema.links import LIKELY, MENU_SCORE, Link
from vbspider.scrapy_ext.outcomes import Skipped, skip
from vbspider.spiders.cookies import Trust, names_an_action
from vbspider.spiders.discovery.duplicates import FingerprintIndex
from vbspider.spiders.discovery.link_trials import Family, Held
from vbspider.spiders.discovery.session_ids import SessionIds
from vbspider.spiders.discovery.traps import Traps
from vbspider.spiders.limits import Limits, is_before
from vbspider.spiders.link_order import LOOKS_RANK, NEXT_RANK, LinkOrder
from vbspider.spiders.sites import Sites
from vbspider.spiders.variants import Variants, choices_among

if TYPE_CHECKING:
    from datetime import datetime

    from scrapy.crawler import Crawler

    from vbspider.incremental.crawl_state import CrawlState
    from vbspider.incremental.records import PageRecord
    from vbspider.spiders.discovery.indexes import IndexEntry

PRIORITIES = 10  # the scheduler keeps a queue for each
FEED_SCORE, SITEMAP_SCORE, AGAIN_SCORE = 1.0, 0.9, 0.4
AGAIN_BATCH = 100  # pages a site
MakeRequest = Callable[..., Request | None]


class Frontier:
    def __init__(self, crawler: Crawler, request: MakeRequest, limits: Limits) -> None:
        self._crawler, self._request = crawler, request
        self.limits, self.since = limits, limits.since
        self.sites = Sites()
        self.traps = Traps()
        self.fingerprints = FingerprintIndex()
        self.session_ids = SessionIds()
        self.spent: Counter[str] = Counter()
        self.requested: set[str] = set()
        self.variants = Variants(self.fingerprints, self.traps, self.requested)
        self.unwanted: set[str] = set()  # the keys of the entries' own pages, in a crawl for listings
        self._linked: set[str] = set()
        self._order = LinkOrder()
        # A link that is too deep here may be allowed elsewhere.
        self._remembers = not crawler.settings.getint("DEPTH_LIMIT")

    @cached_property
    def state(self) -> CrawlState | None:
        return state_of(self._crawler)

    @cached_property
    def revisits(self) -> Revisits | None:
        if not self.state:
            return None
        return Revisits(self.state, removals_of(self._crawler), lambda date: is_before(date, self.since))

    def unknown(self, links: Iterable[Link]) -> list[Link]:
        # Most links are on every page, and this set is far cheaper than a request for Scrapy to filter.
        return [link for link in links if link.url not in self._linked and self.sites.has_page(link.url)]

    def links(
        self,
        links: Iterable[Link],
        source: str,
        *,
        is_index: bool,
        is_view: bool = False,
        families: Mapping[str, Family] | None = None,
    ) -> Iterator[Request]:
        """`is_view`: the page repeats another, so its links to further variants are of no use.

        `families`: the links that are to wait for a trial, unless they wait as variants anyway.
        """
        links = list(links)
        is_listing = is_index and any(link.listed for link in links)
        new, source_key = self.unknown(links), address_key(source)
        if self._remembers:
            self._linked.update(link.url for link in new)
            self.requested.add(source_key)
        if is_index:
            self.traps.saw_index(source, new)
        choices = choices_among(new)
        for link in sorted(new, key=lambda link: (link.listed != "entry", -link.score)):
            if self.since and is_before(month_of(link.url), self.since):
                skip(self._crawler, link.url, "too_old")
            elif self.traps.holds(link.url, link.score):
                skip(self._crawler, link.url, "trap")
            elif self.variants.is_known(link, source):
                skip(self._crawler, link.url, "variant")
            else:
                meta = self.variants.meta_of(link, source_key, choices, from_item=not is_index)
                is_variant = "vb_family" in meta and meta["vb_family"].kind == "query"
                if families and link.url in families and not is_variant:
                    meta |= {"vb_family": families[link.url], "vb_base": source_key}
                if is_view and (is_variant or (is_index and link.in_pager and "?" in link.url)):
                    self._linked.discard(link.url)  # it may yet be worth a try from a page that is no view
                    continue
                meta |= {"vb_expected": link.score >= LIKELY, "vb_trust": self._trust(link, source, meta)}
                rank = self._order.rank(link, source_key, meta, on_listing=is_listing)
                if request := self._found(link.url, link.score, meta | {"vb_from": source, "vb_rank": rank}):
                    yield request

    def next_page(self, url: str, previous: str) -> Request | None:
        """A later page of a listing, which is never a trap or a variant. `previous` stands for the linking page."""
        return self._found(url, NEXT_RANK, {"vb_listed": True, "vb_expected": False, "vb_previous": previous})

    def entries(self, entries: Iterable[IndexEntry], *, is_feed: bool, follow: bool) -> Iterator[Request]:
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
        """For an idle crawl: the next of the links that were held, or else of the pages that earlier runs left."""
        if self.variants.trials.has_more:
            return list(filter(None, map(self._release, list(self.variants.trials.next_round()))))
        requests: list[Request] = []
        for _ in range(len(self._due)):
            site, records = self._due.popleft()
            if batch := [] if self._exhausted(site) else list(islice(records, AGAIN_BATCH)):
                self._due.append((site, records))
                requests += filter(None, map(self._again, batch))
        return requests

    @property
    def has_more(self) -> bool:
        return self.variants.trials.has_more or bool(self._due)

    def admit(self, request: Request) -> None:
        """Decided at download time, so that the budget goes to the best links, and a trap's queued pages are spared."""
        meta, url = request.meta, request.url
        if "vb_score" in meta and not self.sites.has_page(url):
            self.sites.add(url)  # another worker, or the run before a pause, was redirected to this site
        if "vb_score" in meta and not meta.get("vb_listed") and (reason := self._needless(url, meta)):
            self._leave_out(url, reason)
            raise Skipped(reason)
        if "vb_from" in meta and not meta.get("vb_listed") and address_key(url) in self.unwanted:
            self._leave_out(url, "entry")
            raise Skipped("it is an entry's own page")
        if not self.spend(url):
            raise Skipped("the site's budget is spent")

    def spend(self, url: str) -> bool:
        """Count a page against its site's budget. False if there is none left."""
        if self._exhausted(site := self.sites.name_of(url)):
            skip(self._crawler, url, "over_budget")
            return False
        self.spent[site] += 1
        return True

    def failed(self, url: str, *, for_good: bool) -> None:
        """A page gave nothing. Unless that is for good, the next run tries it again."""
        if self.state:
            self.state.failed(url, for_good=for_good)

    def redirected(self, request: Request, *, to_item: bool = False) -> None:
        if self.revisits:
            self.revisits.redirected(request, to_item=to_item)

    def _found(self, url: str, score: float, meta: dict[str, Any], date: datetime | None = None) -> Request | None:
        url = untracked(url, self.variants.idle_parameters(url, meta))
        if (key := address_key(url)) in self.requested:
            return None
        if self.limits.denies(url):
            skip(self._crawler, url, "denied")
            return None
        if self.revisits:
            plan = self.revisits.found(url, date, follow=not meta.get("vb_leaf"), expected=meta["vb_expected"])
            if plan.skip:
                skip(self._crawler, url, plan.skip)
                return None
            meta |= plan.meta
            if plan.known_url:
                url, score, meta["vb_rank"] = (
                    plan.known_url,
                    AGAIN_SCORE,
                    AGAIN_SCORE * LOOKS_RANK,
                )  # new pages go first
        if self._remembers:
            self.requested.add(key)
        if self._exhausted(self.sites.name_of(url)):
            skip(self._crawler, url, "over_budget")
            return None
        meta["vb_score"] = score
        may_wait = self._remembers and "vb_family" in meta and not (meta.get("vb_listed") or "vb_first_try" in meta)
        if may_wait and self.variants.trials.holds(meta["vb_family"], Held(url, meta)):
            return None
        return self._request(url, meta, priority=_priority(meta.get("vb_rank", score)))

    def _release(self, link: Held) -> Request | None:
        url, meta = link
        if address_key(url) in self.unwanted:
            self._leave_out(url, "entry")
            return None
        if self.variants.is_given_up(url, meta) or self.variants.is_login(url):
            self._leave_out(url, "variant")
            return None
        if meta["vb_trust"] == "doubtful" and self.variants.trials.has_items(meta["vb_family"]):
            meta["vb_trust"] = "page"
        return self._request(
            url, meta, priority=_priority(meta.get("vb_rank", meta["vb_score"])), headers=_referer(meta["vb_from"])
        )

    def _needless(self, url: str, meta: dict[str, Any]) -> str | None:
        if self.traps.holds(url, meta["vb_score"]):
            return "trap"
        if self.variants.is_given_up(url, meta) or self.variants.is_login(url):
            return "variant"
        if idle := self.variants.idle_parameters(url, meta):
            key = address_key(untracked(url, idle))
            if key in self.requested:
                return "variant"
            self.requested.add(key)  # this request stands for the others
        return None

    def _leave_out(self, url: str, reason: str) -> None:
        self.failed(url, for_good=True)
        skip(self._crawler, url, reason)

    def _trust(self, link: Link, source: str, meta: dict[str, Any]) -> Trust:
        family = meta.get("vb_family")
        if link.in_pager or (link.score >= LIKELY and link.role != "nofollow" and not family):
            return "page"
        if self.variants.trials.has_items(family) if family else self.traps.has_items(link.url):
            return "page"
        if names_an_action(link.url, source):
            return "action"
        is_doubtful = link.score <= MENU_SCORE or link.role == "nofollow" or (family and "?" in link.url)
        return "doubtful" if is_doubtful else "page"

    def _again(self, record: PageRecord) -> Request | None:
        if (key := address_key(record.url)) in self.requested:
            return None
        self.requested.add(key)
        assert self.revisits
        meta = self.revisits.meta_of(record) | {"vb_score": AGAIN_SCORE, "vb_leaf": not record.follow}
        if record.status != "item":  # nothing is known any longer of the link that led here
            meta["vb_trust"] = "action" if names_an_action(record.url, "") else "doubtful"
        return self._request(record.url, meta, headers=_referer(self.sites.names[record.site]))

    @cached_property
    def _due(self) -> deque[tuple[str, Iterator[PageRecord]]]:
        return deque((site, self.state.due(site)) for site in self.sites.names) if self.state else deque()

    def _exhausted(self, site: str) -> bool:
        return 0 < self.limits.max_pages <= self.spent[site]


def _priority(score: float) -> int:
    return round(score * PRIORITIES) - PRIORITIES


def _referer(source: str) -> dict[str, str]:
    """Without one, a request would pass for the user's own address, which may be a private one."""
    return {"Referer": strip_url(source, origin_only=True)}
