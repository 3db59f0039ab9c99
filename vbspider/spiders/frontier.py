"""Which addresses a crawl requests, and what it notes of them for the next run."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, takewhile
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from scrapy import Request
from scrapy.utils.url import strip_url

from vbspider.fetch.addresses import (
    added_parameters,
    added_path,
    address_key,
    month_of,
    return_addresses,
    split_key,
    untracked,
)
from vbspider.incremental.crawl_state import state_of
from vbspider.incremental.removals import removals_of
from vbspider.incremental.revisits import Revisits
from vbspider.schema.links import LIKELY, MENU_SCORE, Link
from vbspider.schema.page_types import INDEX_TYPES
from vbspider.scrapy_ext.outcomes import Skipped, skip
from vbspider.spiders.cookies import Trust, names_an_action
from vbspider.spiders.discovery.actions import Actions
from vbspider.spiders.discovery.duplicates import FingerprintIndex
from vbspider.spiders.discovery.link_trials import Held, LinkTrials, Meta
from vbspider.spiders.discovery.patterns import AddressPattern, AddressPatterns, is_view, outline_at, pattern_of
from vbspider.spiders.discovery.session_ids import SessionIds
from vbspider.spiders.limits import Limits, is_before
from vbspider.spiders.page_numbers import is_page_of, page_numbers
from vbspider.spiders.sites import Sites, same_site

if TYPE_CHECKING:
    from datetime import datetime

    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis
    from vbspider.incremental.crawl_state import CrawlState
    from vbspider.incremental.records import PageRecord
    from vbspider.spiders.discovery.indexes import IndexEntry

PRIORITIES = 10  # the scheduler keeps a queue for each
FEED_SCORE, SITEMAP_SCORE, AGAIN_SCORE = 1.0, 0.9, 0.4
ENTRY_RANK, NEXT_RANK, SECTION_RANK = 0.9, 0.8, 0.7  # of a listing's links
LOOKS_RANK = 0.6  # of any other link that looks just like a headline
PROOFS = 3  # duplicates that it takes to learn that a parameter changes nothing
AGAIN_BATCH = 100  # pages a site
MakeRequest = Callable[..., Request | None]


class Frontier:
    def __init__(self, crawler: Crawler, request: MakeRequest, limits: Limits, *, follows: bool) -> None:
        self._crawler, self._request, self._follows = crawler, request, follows
        self.limits, self.since = limits, limits.since
        self.sites = Sites()
        self.patterns = AddressPatterns(self.sites.name_of)
        self.fingerprints = FingerprintIndex()
        self.session_ids = SessionIds()
        self.spent: Counter[str] = Counter()
        self.requested: set[str] = set()
        self.trials = LinkTrials(self.patterns, self.fingerprints, self.requested)
        self.unwanted: set[str] = set()  # the keys of the entries' own pages, in a crawl for listings
        self._linked: set[str] = set()
        self._actions = Actions()
        self._turns: list[tuple[float, Request]] = []  # known pages, with the time of their last reading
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

    def address_patterns(self, site: str) -> list[AddressPattern]:
        """What this run has fetched of one of `sites.names`, by pattern."""
        return self.patterns.listed(site)

    def remove_actions(self, analysis: Analysis, url: str) -> None:
        """Take them out of the page's links, before anything can take one for a next page or an original."""
        links = [link for link in analysis.links if link.url not in self._linked or link.score >= LIKELY]
        actions = self._actions.among(links, url, from_item=analysis.detected not in INDEX_TYPES)
        analysis.links = [link for link in analysis.links if link.url not in actions]
        if analysis.item.next_url in actions and split_key(analysis.item.next_url or "")[0] != split_key(url)[0]:
            analysis.item.next_url = None
        for action in filter(self.sites.has_page, actions):
            skip(self._crawler, action, "action")

    def unknown(self, links: Iterable[Link]) -> list[Link]:
        # Most links are on every page, and this set is far cheaper than a request for Scrapy to filter.
        return [link for link in links if link.url not in self._linked and self.sites.has_page(link.url)]

    def links(
        self, links: Iterable[Link], source: str, *, is_index: bool, is_copy: bool = False, doubted: Container[str] = ()
    ) -> Iterator[Request]:
        """`is_copy`: the page repeats another, so its links to further views are of no use.

        `doubted`: the links that are to wait for a trial, whatever they look like.
        """
        links = list(links)
        is_listing = is_index and any(link.listed for link in links)
        new, source_key = self.unknown(links), address_key(source)
        if self._remembers:
            self._linked.update(link.url for link in new)
            self.requested.add(source_key)
        keys = {link: address_key(link.url) for link in new}
        siblings = Counter(() if is_index else map(pattern_of, keys.values()))
        # The addresses that several links share but for the value of one parameter.
        choices = Counter(rest for key in keys.values() for _, rest in _rests(key))
        for link in sorted(new, key=lambda link: (link.listed != "entry", -link.score)):
            key = keys[link]
            meta = self.trials.meta_of(link, source_key, siblings[pattern_of(key)])
            meta["vb_score"] = link.score
            if link.url in doubted and not is_view(meta["vb_pattern"]):
                meta |= {"vb_pattern": outline_at(link.url), "vb_base": source_key}
            if reason := self._reason_to_skip(link, meta):
                skip(self._crawler, link.url, reason, missed=reason == "trap" and link.score >= LIKELY)
                continue
            if is_copy and (is_view(meta["vb_pattern"]) or (is_index and link.in_pager and "?" in link.url)):
                self._linked.discard(link.url)  # it may yet be worth a try from a page that is no view
                continue
            if is_index and link.in_pager and is_page_of(link.url, source_key):
                meta["vb_in_listing"] = True
            chosen = {name for name, rest in _rests(key) if choices[rest] > 1}
            chosen |= set() if is_index else added_parameters(key, source_key)
            if chosen and link.role != "nofollow" and not names_an_action(link.url, source):
                meta["vb_choices"] = sorted(chosen)
            meta |= {"vb_expected": link.score >= LIKELY, "vb_trust": self._trust(link, source, meta)}
            rank = self._rank_on_listing(link, source_key, meta) if is_listing else None
            meta |= {"vb_from": source, "vb_rank": rank or link.score * LOOKS_RANK}
            if request := self._found(link.url, link.score, meta):
                yield request

    def next_pages(self, url: str, source: str, previous: str) -> Iterator[Request]:
        """A later page of a listing, which is never a trap or a variant. `previous` stands for `source`'s entries."""
        return self.in_turn(self._next_page(url, previous), source)

    def in_turn(self, request: Request | None, source: str | None = None) -> Iterator[Request]:
        """With `max_pages`, a page that an earlier run has read waits for those that none has, or they never come.

        So a listing goes on at its first unread page, and the known ones follow, the longest unread first.
        """
        while request:
            record = self.state.get(request.url) if self.state and self.limits.max_pages else None
            if record and source:
                request.headers.update(referer(source))
            if not record or record.status not in ("item", "index"):
                yield request
                return
            request.priority = _priority(0)
            self._turns.append((record.checked, request))
            source, following = record.url, record.next_url if record.page_type == "listing" else None
            request = self._next_page(following, "") if following and same_site(record.url, following) else None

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
        """For an idle crawl: the next of the requests that were held, or else of the pages that earlier runs left."""
        if self._turns:
            turns, self._turns = sorted(self._turns, key=lambda turn: turn[0]), []
            due = (self.state.due(site) for site in self.sites.names if self.state and self._follows)
            unread = (takewhile(lambda record: not record.checked, islice(one, self.limits.max_pages)) for one in due)
            return [*filter(None, map(self._again, chain(*unread))), *(request for _, request in turns)]
        if self.trials.waiting:
            return self._next_trials()
        requests: list[Request] = []
        for _ in range(len(self._due)):
            site, records = self._due.popleft()
            if batch := [] if self._exhausted(site) else list(islice(records, AGAIN_BATCH)):
                self._due.append((site, records))
                requests += filter(None, map(self._again, batch))
        return requests

    def held_links(self) -> list[Request]:
        """For a crawl that would be idle if no pages waited for their site's profile: links that add to its sample."""
        while self.trials.waiting and not self._turns:
            if requests := self._next_trials():
                return requests
        return []

    def _next_trials(self) -> list[Request]:
        return list(filter(None, map(self._release, list(self.trials.next_round()))))

    @property
    def has_more(self) -> bool:
        return bool(self._turns or self.trials.waiting or self._due)

    def admit(self, request: Request) -> None:
        """Decided at download time, so that the budget goes to the best links, and a trap's queued pages are spared."""
        meta, url = request.meta, request.url
        if "vb_score" in meta and not self.sites.has_page(url):
            self.sites.add(url)  # another worker, or the run before a pause, was redirected to this site
        if "vb_score" in meta and not meta.get("vb_listed") and (reason := self._needless(url, meta)):
            self._leave_out(url, reason, missed=reason == "trap" and meta["vb_score"] >= LIKELY)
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

    def _next_page(self, url: str, previous: str) -> Request | None:
        return self._found(url, NEXT_RANK, {"vb_listed": True, "vb_expected": False, "vb_previous": previous})

    def _found(self, url: str, score: float, meta: dict[str, Any], date: datetime | None = None) -> Request | None:
        url = untracked(url, self._idle_parameters(url, meta))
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
                url, score = plan.known_url, AGAIN_SCORE
                meta["vb_rank"] = AGAIN_SCORE * LOOKS_RANK  # new pages go first
        if self._remembers:
            self.requested.add(key)
        if self._exhausted(self.sites.name_of(url)):
            skip(self._crawler, url, "over_budget")
            return None
        meta["vb_score"] = score
        if session := self.session_ids.of_site(url):
            meta["vb_session"] = session
        may_wait = self._remembers and "vb_base" in meta and not (meta.get("vb_listed") or "vb_first_try" in meta)
        if may_wait and self.trials.holds(Held(url, meta)):
            return None
        return self._request(url, meta, priority=_priority(meta.get("vb_rank", score)))

    def _release(self, link: Held) -> Request | None:
        url, meta = link
        if address_key(url) in self.unwanted or self.trials.is_given_up(meta):
            self._leave_out(url, "entry" if address_key(url) in self.unwanted else "variant")
            return None
        if meta["vb_trust"] == "doubtful" and self.trials.has_things(meta["vb_pattern"]):
            meta["vb_trust"] = "page"
        return self._request(url, meta, priority=_priority(meta["vb_rank"]), headers=referer(meta["vb_from"]))

    def _reason_to_skip(self, link: Link, meta: Meta) -> str | None:
        if self.since and is_before(month_of(link.url), self.since):
            return "too_old"
        if self.trials.is_trap(link.url, meta):
            return "trap"
        if link.role == "first_page":  # of an item that the crawl has without the page number
            key = address_key(link.url)
            firsts = (address_key(first) for number in page_numbers(link.url)[:1] for first in number.firsts)
            if any(
                self.fingerprints.at(one) and (added_parameters(key, one) or added_path(key, one)) for one in firsts
            ):
                return "variant"
        return None

    def _needless(self, url: str, meta: Meta) -> str | None:
        if self.trials.is_trap(url, meta):
            return "trap"
        if self.trials.is_given_up(meta):
            return "variant"
        if idle := self._idle_parameters(url, meta):
            key = address_key(untracked(url, idle))
            if key in self.requested:
                return "variant"
            self.requested.add(key)  # this request stands for the others
        return None

    def _idle_parameters(self, url: str, meta: Meta) -> set[str]:
        """Those that change nothing, and those that name a known page to come back to, as in /login?next=/story."""
        if "?" not in url:
            return set()
        outline = self.patterns.get(outline_at(url))
        idle = {name for name, count in outline.idle.items() if count >= PROOFS}
        idle.difference_update(meta.get("vb_choices", ()) if outline.has_offers else ())
        for name, target in return_addresses(url).items() if "vb_from" in meta else ():
            with suppress(ValueError):
                key = address_key(urljoin(url, target))
                if key in self.requested or split_key(key)[0] == split_key(address_key(meta["vb_from"]))[0]:
                    idle.add(name)
        return idle

    def _rank_on_listing(self, link: Link, source: str, meta: dict[str, Any]) -> float | None:
        """Entries go first, then the next page, then sub-categories. Notes in `meta` that these need no trial."""
        if link.listed:
            return ENTRY_RANK if link.listed == "entry" else NEXT_RANK
        is_below = added_path(address_key(link.url), source).count("/") == 1 and "?" not in link.url
        if not is_below or link.role or meta["vb_trust"] == "action":
            return None
        if "vb_base" in meta:  # a name that other listings have below them too, as "feed" is, is no sub-category
            if "/**/" not in meta["vb_pattern"] or meta["vb_pattern"] in self.patterns:
                return None
            self.patterns.enter(meta["vb_pattern"])
        meta["vb_first_try"] = True
        return SECTION_RANK

    def _leave_out(self, url: str, reason: str, *, missed: bool = False) -> None:
        self.failed(url, for_good=True)
        skip(self._crawler, url, reason, missed=missed)

    def _trust(self, link: Link, source: str, meta: Meta) -> Trust:
        on_trial = "vb_base" in meta
        is_headline = link.score >= LIKELY and link.role != "nofollow" and not on_trial
        if link.in_pager or is_headline or self.trials.has_things(meta["vb_pattern"]):
            return "page"
        if names_an_action(link.url, source):
            return "action"
        is_doubtful = link.score <= MENU_SCORE or link.role == "nofollow" or (on_trial and "?" in link.url)
        return "doubtful" if is_doubtful else "page"

    def _again(self, record: PageRecord) -> Request | None:
        if (key := address_key(record.url)) in self.requested:
            return None
        self.requested.add(key)
        link, home = Link(record.url, 0), self.sites.names[record.site]
        if record.status == "index" and self._actions.among([link], home, from_item=True):
            self._leave_out(record.url, "action")  # an earlier release followed it
            return None
        assert self.revisits
        meta = self.revisits.meta_of(record) | {"vb_score": AGAIN_SCORE, "vb_leaf": not record.follow}
        if record.status != "item":  # nothing is known any longer of the link that led here
            meta["vb_trust"] = "action" if names_an_action(record.url, "") else "doubtful"
        return self._request(record.url, meta, headers=referer(home))

    @cached_property
    def _due(self) -> deque[tuple[str, Iterator[PageRecord]]]:
        state = self.state if self._follows else None
        return deque((site, state.due(site)) for site in self.sites.names) if state else deque()

    def _exhausted(self, site: str) -> bool:
        return 0 < self.limits.max_pages <= self.spent[site]


def _priority(score: float) -> int:
    return round(score * PRIORITIES) - PRIORITIES


def _rests(key: str) -> list[tuple[str, str]]:
    """Each parameter's name, and the key without its value."""
    path, pairs = split_key(key)
    names = {pair: pair.partition("=")[0] for pair in pairs}
    return [(name, " ".join((path, name, *sorted(pairs - {pair})))) for pair, name in names.items()]


def referer(source: str) -> dict[str, str]:
    """Without one, a request would pass for the user's own address, which may be a private one."""
    return {"Referer": strip_url(source, origin_only=True)}
