"""Learning each site from its first pages, which wait for that so that they gain from it too.

A page that the site's profile does not cover joins the site's sample. The pages of a sample are released together: when
it is full, when they have waited long enough, or when whoever feeds them has nothing more to give for now.
"""

from __future__ import annotations

import asyncio
import logging
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from vbspider.errors import VbspiderError
from vbspider.fetch.addresses import site_name

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.profiles.review import PageReview
    from vbspider.runtime.profile_store import ProfileStore
    from vbspider.runtime.workers import Workers

logger = logging.getLogger(__name__)

LEAST_SAMPLE, FULL_SAMPLE = 3, 80  # pages
WAIT_SECONDS = 60
MOST_WAITING, MOST_WAITING_SIZE = 400, 50_000_000  # pages of all sites, and the characters that they hold
MOST_SITES, MOST_SAMPLED = 200, 1000  # in memory: those that were not met for longest are forgotten


@dataclass(eq=False)
class SampledPage:
    site: _Site = field(repr=False)
    summary: bytes = field(repr=False)
    size: int  # of what is kept so that it can be read again
    reviewed: asyncio.Future[tuple[bytes, PageReview | None]]  # the profile, and what that makes of the page


@dataclass(eq=False)
class _Site:
    name: str
    profile: bytes  # that new pages are read with
    stored: bytes  # what we last took from the store or gave to it, which may be from a sample that is not full
    latest: bytes = b""  # that the last pages were released with
    sample: list[SampledPage] = field(default_factory=list)
    waiting: set[SampledPage] = field(default_factory=set)
    timer: asyncio.TimerHandle | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class SiteLearner:
    def __init__(self, workers: Workers, store: ProfileStore | None = None) -> None:
        self._workers, self._store = workers, store
        self._sites: OrderedDict[str, _Site] = OrderedDict()
        self._learning: set[asyncio.Task[None]] = set()
        self._held: dict[SampledPage, None] = {}  # in order, the waiting pages whose release has not begun
        self.waiting = 0  # pages

    def profile(self, url: str) -> bytes:
        """To read a page of this site with. Empty if nothing is known yet."""
        return self._site(url).profile

    def latest(self, url: str) -> bytes:
        """The profile that the site's latest items were read with."""
        return self._site(url).latest or self.profile(url)

    def enter(self, url: str, analysis: Analysis, size: int) -> SampledPage | None:
        """Add a page to its site's sample. None if its reading is final."""
        if not (analysis.site and analysis.site.summary):
            return None
        site, summary, analysis.site.summary = self._site(url), analysis.site.summary, None
        site.sample.append(page := SampledPage(site, summary, size, asyncio.get_running_loop().create_future()))
        if len(site.sample) >= FULL_SAMPLE:
            self._release(site)
        return page

    async def wait(self, page: SampledPage, analysis: Analysis) -> bytes | None:
        """The profile to read the page with again, or None if that would give the same."""
        if page in page.site.sample and not page.reviewed.done():
            self._hold(page)
        self.waiting += 1
        try:
            profile, review = await asyncio.shield(page.reviewed)
        finally:
            self.waiting -= 1
        if not (review and analysis.site):
            return None
        analysis.site.template, analysis.site.version = review.template, review.version
        return profile if review.odds or review.is_mended else None

    def release_longest_waiting(self) -> None:
        """Let the pages of one site go."""
        if self._held:
            self._release(next(iter(self._held)).site)

    def release_half(self) -> None:
        """Of the pages that wait, the largest samples first."""
        most = len(self._held) // 2
        for site in sorted({page.site for page in self._held}, key=lambda site: -len(site.waiting)):
            if len(self._held) > most:
                self._release(site)

    async def finish(self) -> None:
        """Learn from the pages that none has waited for, as those of `vbspider.read`, for the next run's sake."""
        for site in self._sites.values() if self._store else ():
            self._release(site)
        await asyncio.gather(*self._learning)

    def _site(self, url: str) -> _Site:
        if (name := site_name(url)) not in self._sites:
            stored = self._store.get(name) if self._store else b""
            self._forget_oldest()
            self._sites[name] = _Site(name, stored, stored)
        self._sites.move_to_end(name)
        return self._sites[name]

    def _forget_oldest(self) -> None:
        sampled = sum(len(site.sample) for site in self._sites.values())
        while len(self._sites) >= MOST_SITES or sampled > MOST_SAMPLED:
            _, site = self._sites.popitem(last=False)
            sampled -= len(site.sample)
            self._release(site)
            site.sample = []

    def _hold(self, page: SampledPage) -> None:
        site = page.site
        site.waiting.add(page)
        self._held[page] = None
        site.timer = site.timer or asyncio.get_running_loop().call_later(WAIT_SECONDS, self._release, site)
        if len(self._held) > MOST_WAITING or sum(one.size for one in self._held) > MOST_WAITING_SIZE:
            self._release(max((one.site for one in self._held), key=lambda site: len(site.waiting)))

    def _release(self, site: _Site) -> None:
        """A sample that is not full goes on growing, and is learnt from again."""
        if site.timer:
            site.timer.cancel()
        for page in site.waiting:
            del self._held[page]
        sample, site.waiting, site.timer = list(site.sample), set(), None
        if len(sample) >= FULL_SAMPLE:
            site.sample = []
        if len(sample) < LEAST_SAMPLE:
            _conclude(sample, b"", [None] * len(sample))
        elif not sample[-1].reviewed.done():
            self._learning.add(task := asyncio.create_task(self._learn(site, sample)))
            task.add_done_callback(self._learning.discard)

    async def _learn(self, site: _Site, sample: list[SampledPage]) -> None:
        async with site.lock:
            if sample[-1].reviewed.done():
                return
            try:
                if self._store and (stored := self._store.get(site.name)) != site.stored:  # by another worker
                    site.profile = site.stored = stored
                profile, reviews = await self._workers.review(site.profile, [page.summary for page in sample])
                site.latest = profile
                _conclude(sample, profile, reviews)
                if len(sample) >= FULL_SAMPLE:
                    site.profile = profile
                if self._store and site.name and profile != site.stored:
                    self._store.put(site.name, profile)
                    site.stored = profile
            except VbspiderError as error:
                logger.warning("Could not learn %s, so %d pages are read alone: %s", site.name, len(sample), error)
            finally:
                _conclude(sample, b"", [None] * len(sample))


def _conclude(sample: list[SampledPage], profile: bytes, reviews: list[PageReview] | list[None]) -> None:
    for page, review in zip(sample, reviews, strict=True):
        if not page.reviewed.done():
            page.reviewed.set_result((profile, review))
