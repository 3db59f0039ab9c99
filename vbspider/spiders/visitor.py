"""From a response, or an address, to a page that is analysed and placed in the crawl."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from scrapy import Request

from vbspider.errors import PageError
from vbspider.fetch.addresses import ROUTES, is_home, return_addresses
from vbspider.labelling.cues import named
from vbspider.schema.items import title_of
from vbspider.schema.page_types import INDEX_TYPES
from vbspider.schema.types.listing import ListingItem
from vbspider.schema.types.thread import ThreadItem
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.processor import PageProcessor
from vbspider.spiders.cookies import CookieIsolationMiddleware
from vbspider.spiders.discovery.duplicates import UNSURE, titles_agree
from vbspider.spiders.failures import cause_of, first_url
from vbspider.spiders.sites import same_site
from vbspider.spiders.visits import Visit, clean_links

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis
    from vbspider.spiders.frontier import Frontier
    from vbspider.spiders.link_outcomes import LinkOutcomes

logger = logging.getLogger(__name__)

HOPELESS = 0.01  # the probability of the spider's type, from which no profile can lift a page


class Visitor:
    def __init__(
        self, crawler: Crawler, frontier: Frontier, outcomes: LinkOutcomes, page_type: str, *, follows: bool
    ) -> None:
        self._outcomes = outcomes
        self._crawler, self._frontier, self._page_type, self._follows = crawler, frontier, page_type, follows

    @cached_property
    def cookies(self) -> CookieIsolationMiddleware:
        """If the project has taken it out, a stand-in that finds nothing to do."""
        middleware = self._crawler.get_downloader_middleware(CookieIsolationMiddleware)
        return middleware or CookieIsolationMiddleware(self._crawler)

    async def visit(self, page: Page, given: str | None, *, links: bool = False) -> Visit | None:
        response = page.response
        assert response
        request, encoding = response.request or Request(page.url), getattr(response, "encoding", "utf-8")
        del response  # Scrapy holds downloads back while responses are alive
        analysis = await PageProcessor.of(self._crawler).analysis(
            page, links=links or self._follows or page.page_type == "listing"
        )
        if isinstance(analysis, PageError):
            return None
        clean_links(analysis, first_url(request), encoding, self._frontier.session_ids)
        self._frontier.remove_actions(analysis, page.url)
        visit = self._placed(page, analysis, request, given)
        if request.meta.get("vb_all_cookies") and not (analysis.rejection or "redirect_urls" in request.meta):
            self.cookies.require(request)
        visit.place_again = partial(self._placed, page, analysis, request, given)
        return visit

    async def settled(self, visit: Visit) -> Visit:
        """The visit once its site's profile is known. A page that cannot become wanted does not wait for that."""
        page, analysis = visit.page, visit.analysis
        page.following = [following.page for following in visit.following]
        is_hopeless = not visit.wanted and analysis.probabilities.get(self._page_type, 0) < HOPELESS
        if is_hopeless or not visit.place_again or not await PageProcessor.of(self._crawler).settle(page):
            return visit
        again = visit.place_again()
        again.following = visit.following[: len(page.following)]
        return again

    async def fetch(self, url: str, page_type: str | None, source: str) -> Visit | None:
        """Read a page now, past the scheduler: the next page of an item, or what may be its first or its original."""
        meta = {"vb_render": True, "vb_always": True, "vb_source": source, "vb_trust": "page"}
        try:
            response = await self._crawler.engine.download_async(Request(url, meta=meta))
        except Exception as error:
            visit, cause = None, cause_of(error)
        else:
            page = Page(response, page_type or self._page_type)
            visit = await self.visit(page, url, links=True) if same_site(url, response.url) else None
            cause = str(page.result.result()) if page.result else "it leads to another site"
        if page_type:
            joined = visit and not visit.analysis.rejection
            self._crawler.stats.inc_value("vb/next_pages/" + ("read" if joined else "failed"))
            if not joined:
                logger.info("An item ends before %s: %s", url, visit.analysis.rejection if visit else cause)
        return visit

    def _placed(self, page: Page, analysis: Analysis, request: Request, given: str | None) -> Visit:
        is_foreign = self._follows and page.asked_type not in ("auto", analysis.detected)
        if analysis.rejection == "empty" and is_foreign and analysis.links:
            analysis.rejection = None  # it was read as the spider's type, of which it has nothing
        if analysis.rejection == "empty" and isinstance(analysis.item, ListingItem) and analysis.item.entries:
            analysis.rejection = None  # a last page may have little else
        if self._frontier.revisits:
            self._frontier.revisits.read(page.url, analysis)
        if not self._follows:
            return Visit(given or page.url, page, analysis, wanted=True)
        return self._followed(page, analysis, request.meta)

    def _followed(self, page: Page, analysis: Analysis, meta: dict[str, Any]) -> Visit:
        """The home page, a login, a listing's pages and a member's posts are indexes, whatever they look like."""
        frontier, item = self._frontier, analysis.item
        url, _, fragment = frontier.session_ids.without(page.url).partition("#")
        url += f"#{fragment}" if fragment.startswith(ROUTES) else ""
        is_login = _holds_return(url, meta.get("redirect_urls", ()))
        is_typed = analysis.detected not in INDEX_TYPES
        is_mistyped = is_typed and (
            is_login
            or is_home(url, item.language)
            or self._outcomes.continues_listing(url, item, meta)
            or is_member_page(url, analysis)
        )
        return Visit(
            url,
            page,
            analysis,
            wanted=self._page_type in ("auto", analysis.detected) and not is_mistyped,
            is_index=is_mistyped or not is_typed,
            is_leaf=bool(meta.get("vb_leaf")),
            is_expected=bool(meta.get("vb_listed") or (meta.get("vb_expected") and "vb_base" not in meta)),
            source=meta.get("vb_from"),
        )


def is_member_page(url: str, analysis: Analysis) -> bool:
    """A member's posts are built like a thread, so the site's profile cannot tell them from one."""
    posts = analysis.item.posts if isinstance(analysis.item, ThreadItem) else []
    authors = {post.author for post in posts if post.author}
    if len(posts) < 2 or len(authors) != 1 or not titles_agree(authors.pop(), title_of(analysis.item)):
        return False
    # A member's own diary may bear their name too, but it is filed among the threads.
    folder = urlsplit(url).path.rstrip("/").rpartition("/")[0] + "/"
    return analysis.probabilities.get("thread", 0) < UNSURE or named("user", folder)


def _holds_return(url: str, hops: Sequence[str]) -> bool:
    """Whether a redirect has led to another page that is to send the reader back, as a login does."""
    if not hops or not (asked := unquote(urlsplit(hops[0]).path)).strip("/"):
        return False
    return any(value.partition("?")[0].endswith(asked) for value in return_addresses(url).values())
