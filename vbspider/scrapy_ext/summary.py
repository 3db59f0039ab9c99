"""The closing summary of each site, and the exit code."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

import orjson
from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response

from vbspider.schema.items import Item
from vbspider.schema.types.listing import ListingItem
from vbspider.scrapy_ext.outcomes import NO_MISS, is_our_spider, page_incomplete, page_passed, site_of
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.tally import ADVICE, EXPECTED, SiteTally

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

FORMAT = 1
MAX_LINES = 1000  # a list of URLs may name any number of sites
REASON = re.compile(r"\((\w+)\)$")


class History(Protocol):
    """What a crawl with a state knows of earlier runs."""

    def failed_before(self, url: str) -> bool: ...

    def review(self, sites: Mapping[str, SiteTally]) -> list[str]:
        """Set each site's alerts. Gives the state's own faults."""


class Summary:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._sites: defaultdict[str, SiteTally] = defaultdict(self._new_tally)
        self._started = datetime.now(UTC)
        self.history: History | None = None
        self._used = False  # a project's spiders that yield no Page get no summary
        crawler.signals.connect(self._requested, signals.request_scheduled)
        crawler.signals.connect(self._received, signals.response_received)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._passed, page_passed)
        crawler.signals.connect(self._lacking, page_incomplete)
        crawler.signals.connect(self._report, signals.engine_stopped)  # by now the feeds are stored

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _new_tally(self) -> SiteTally:
        return SiteTally(for_listings=getattr(self._crawler.spider, "page_type", None) == "listing")

    def _count_entries(self, item: Item) -> None:
        for entry in item.entries if isinstance(item, ListingItem) else ():
            self._tally(item.url).entries[entry.change or ""] += 1
            self._crawler.stats.inc_value(f"vb/entries/{entry.change or 'read'}")

    def _tally(self, url: str) -> SiteTally:
        return self._sites[site_of(self._crawler, url)]

    def _requested(self, request: Request) -> None:
        """A site that never answers has to be judged too."""
        if _is_for_page(request):
            self._tally(request.url)

    def _received(self, response: Response, request: Request) -> None:
        if _is_for_page(request):
            self._tally(response.url).pages += response.status == 200 and isinstance(response, HtmlResponse)

    def _scraped(self, item: Any, response: object) -> None:
        if isinstance(item, Item):
            self._used, tally = True, self._tally(item.url)
            tally.items[item.change or ""] += 1
            self._count_entries(item)
            if isinstance(item, ListingItem) and item.has_only_gone_entries:
                return
            if item.change == "gone":
                tally.misses += 1
            else:
                tally.read(item)
        elif isinstance(response, Response):  # the project's own, or one that its pipeline has converted
            self._tally(response.url).items[""] += 1
            self._tally(response.url).hits += 1

    def _dropped(self, item: Any, exception: BaseException) -> None:
        if not isinstance(item, Page | Item):
            return
        self._used, tally = True, self._tally(item.url)
        found = REASON.search(str(exception)) if isinstance(item, Page) else None
        reason = found[1] if found else "pipeline"
        (tally.skipped if reason == "unchanged" else tally.dropped)[reason] += 1
        if isinstance(item, Item):
            tally.read(item)
        elif reason == "unchanged" and item.result:
            tally.read(unchanged := item.result.result().item)  # type: ignore[union-attr]
            self._count_entries(unchanged)
        else:
            tally.misses += reason not in NO_MISS and not self._failed_before(item.url)

    def _passed(self, url: str, reason: str, dropped: bool, missed: bool) -> None:
        self._used, tally = True, self._tally(url)
        (tally.dropped if dropped else tally.skipped)[reason] += 1
        if reason == "trap":
            tally.given_up += missed
        else:
            tally.misses += missed and not self._failed_before(url)
        tally.hits += reason == "not_modified"

    def _failed_before(self, url: str) -> bool:
        """A few links that fail every night are all that a quiet night has."""
        return bool(self.history and self.history.failed_before(url))

    def _alert_empty_sites(self) -> None:
        """A site that gave no item, or little. In a list of addresses, one site's may all be dead."""
        spider, crawler = self._crawler.spider, self._crawler
        is_whole = crawler.stats.get_value("finish_reason") == "finished" and not crawler.settings.get("VB_REDIS_URL")
        if not (is_whole and is_our_spider(spider)) or crawler.stats.get_value("vb/missing"):
            return
        empty = {site: tally for site, tally in self._sites.items() if not tally.has_yielded}
        follows = getattr(spider, "follows", False)
        for tally in empty.values():
            if not tally.alerts and (len(empty) == len(self._sites) or (follows and tally.pages)):
                tally.alerts.append(f"no item was found: {tally.likely_cause}")
        for tally in self._sites.values():
            if tally.has_given_up and not tally.alerts:
                tally.alerts.append(f"{tally.given_up} likely items were not read: {ADVICE['trap']}")

    def _lacking(self, url: str, reason: str) -> None:
        self._tally(url).incomplete[reason] += 1

    def _report(self) -> None:
        stats, path = self._crawler.stats, self._crawler.settings.get("VB_SUMMARY_FILE")
        errors = self.history.review(self._sites) if self.history else []
        if not (self._used or path or self.history):
            return
        self._alert_empty_sites()
        if any(key.startswith(("feedexport/failed_count/", "feedexport/conflicts/")) for key in stats.get_stats()):
            errors.append("a feed could not be stored")
        if count := stats.get_value("vb/export_errors"):
            errors.append(f"{count} items could not be written")
        if stats.get_value("vb/recording/failed"):
            errors.append("the recording could not be written")
        if stats.get_value("finish_reason_error"):
            errors.append(f"the crawl failed ({stats.get_value('finish_reason')})")
        for number, (site, tally) in enumerate(sorted(self._sites.items())):
            logger.log(logging.INFO if number < MAX_LINES else logging.DEBUG, "%s: %s", site, _line(tally))
            for alert in tally.alerts:
                logger.error("%s: %s", site, alert)
        ok = not errors and not any(tally.alerts for tally in self._sites.values())
        if path:
            try:
                self._write(str(path), ok, errors)
            except OSError as error:
                logger.error("Cannot write VB_SUMMARY_FILE: %s", error)
                ok = False
        if not ok:
            stats.set_value("finish_reason_error", True)  # which makes `scrapy crawl` exit with 1

    def _write(self, template: str, ok: bool, errors: list[str]) -> None:
        assert self._crawler.spider
        name = self._crawler.spider.name
        summary = {
            "format": FORMAT,
            "spider": name,
            "ok": ok,
            "errors": errors,
            "finish_reason": self._crawler.stats.get_value("finish_reason"),
            "started_at": self._started.isoformat(timespec="seconds"),
            "ended_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "sites": {site: tally.as_json() for site, tally in sorted(self._sites.items())},
        }
        path = Path(template.replace("%(name)s", name).replace("%(time)s", f"{self._started:%Y-%m-%dT%H-%M-%S+00-00}"))
        path.parent.mkdir(parents=True, exist_ok=True)
        whole = path.with_name(f".{path.name}.part")
        whole.write_bytes(orjson.dumps(summary, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
        whole.replace(path)


def _is_for_page(request: Request) -> bool:
    return not any(map(request.meta.get, ("vb_resource", "vb_index", "is_robotstxt_request")))


def _line(tally: SiteTally) -> str:
    def counted(counts: dict[str, int]) -> str:
        return ", ".join(f"{count} {name}" for name, count in sorted(counts.items()) if name and count)

    changes = counted(tally.items)
    parts = [f"{tally.pages} pages", f"{tally.items.total()} items" + (f" ({changes})" if changes else "")]
    if tally.entries:
        parts.append(f"entries: {counted(tally.entry_counts)}")
    for kind, shares in tally.coverage.items():
        parts.append(f"{kind} with " + ", ".join(f"{name} {shares[name]:.0%}" for name in EXPECTED if name in shares))
    parts += [f"{tally.low_confidence} of low confidence"] * bool(tally.low_confidence)
    for verb, counts in (("incomplete:", tally.incomplete), ("skipped", tally.skipped), ("dropped", tally.dropped)):
        parts += [f"{verb} {counted(counts)}"] * bool(counted(counts))
    return "; ".join(parts)
