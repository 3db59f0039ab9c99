"""The spider of `vbspider map`, which notes what each page of a short crawl turned out to be."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy import Request
from scrapy.exceptions import DontCloseSpider

from vbspider.fetch.addresses import site_name
from vbspider.schema.fields import Kind, fields_of
from vbspider.schema.items import title_of
from vbspider.schema.links import Link
from vbspider.scrapy_ext.processor import PageProcessor
from vbspider.spiders.base import VbSpider
from vbspider.spiders.discovery.patterns import outline_at
from vbspider.spiders.frontier import referer

if TYPE_CHECKING:
    from scrapy.http import Response

    from vbspider.spiders.visits import Visit

FAIR_SHARE = 0.3  # of the budget: further addresses of one kind wait until all other kinds have been tried


class MappedPage(NamedTuple):
    url: str
    page_type: str
    title: str
    is_thing: bool
    template: int | None
    filled: dict[str, bool]  # for each field of its type
    addresses: list[str]  # its own, those that redirected to it, and those of its later pages


class MapSpider(VbSpider):
    page_type = "auto"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("map_vb", *args, **kwargs)
        self.links: dict[str, list[Link]] = {}  # of each page that was read, copies included
        self.index_files: set[str] = set()  # sitemaps and feeds
        self.pages: list[MappedPage] = []  # without copies
        self._summaries: dict[str, bytes] = {}
        self._model = ""  # its version
        self._asked: Counter[str] = Counter()
        self._deferred: list[Request] = []

    @property
    def is_cut_short(self) -> bool:
        return bool(self.crawler.stats.get_value("vb/skipped/over_budget"))

    def parse_index(self, response: Response, *args: Any, **kwargs: Any) -> Iterator[Request]:
        self.index_files.update((response.url, *response.meta.get("redirect_urls", ())))
        return super().parse_index(response, *args, **kwargs)

    def _request(self, url: str, meta: dict[str, Any], **kwargs: Any) -> Request | None:
        """Otherwise the things of a large site would take the whole budget."""
        request, budget = super()._request(url, meta, **kwargs), self.vb_frontier.limits.max_pages
        if not request or "vb_score" not in meta:
            return request
        self._asked[kind := outline_at(url)] += 1
        if self._asked[kind] <= FAIR_SHARE * budget + 1:
            return request
        if self._asked[kind] <= 2 * budget:  # a sitemap may list millions
            request.headers.update(referer(meta.get("vb_from", url)))
            self._deferred.append(request)
        return None

    def _idle(self) -> None:
        super()._idle()
        if self._deferred:
            while self._deferred:
                self.crawler.engine.crawl(self._deferred.pop(0))
            raise DontCloseSpider
        self._number_templates()

    def _links(self, visit: Visit, is_copy: bool) -> Iterator[Request]:
        links = (link for read in (visit, *visit.following) for link in read.analysis.links)
        self.links[visit.url] = [link for link in links if self.vb_frontier.sites.has_page(link.url)]
        if visit.page.sampled:
            self._summaries[visit.url] = visit.page.sampled.summary
        return super()._links(visit, is_copy)

    def _finish(self, visit: Visit, meta: dict[str, Any]) -> bool:
        analysis, item = visit.analysis, visit.analysis.item
        if not analysis.rejection:
            fields = (name for name, one in fields_of(item).items() if one.kind not in (Kind.NOTE, Kind.MARKDOWN))
            page = MappedPage(
                visit.url,
                item.page_type if visit.wanted else "other",
                title_of(item),
                visit.is_thing,
                analysis.site.template if analysis.site else None,
                {name: getattr(item, name) not in (None, []) for name in fields} if visit.wanted else {},
                [visit.url, *meta.get("redirect_urls", ()), *(later.url for later in visit.following)],
            )
            self.pages.append(page)
            self._model = item.model_version or ""
        return super()._finish(visit, meta)

    def _number_templates(self) -> None:
        """A sample that is not full is learnt anew at each release, so its pages' numbers cannot be compared."""
        from vbspider.profiles.review import review

        samples: dict[str, list[int]] = defaultdict(list)
        for at, page in enumerate(self.pages):
            if page.url in self._summaries:
                samples[site_name(page.url)].append(at)
        for sample in samples.values():
            pages = [self.pages[at] for at in sample]
            known = PageProcessor.of(self.crawler).learner.profile(pages[0].url)
            _, reviews = review(known, [self._summaries[page.url] for page in pages], self._model)
            for at, page, one in zip(sample, pages, reviews, strict=True):
                self.pages[at] = page._replace(template=one.template)
