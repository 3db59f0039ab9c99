"""The one line that a project adds: ADDONS = {"vbspider.Addon": 500}."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

logger = logging.getLogger(__name__)


class Addon:
    """Wires the four steps in. Whatever the project has set itself stays as it is."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", "vbspider.spiders")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Installing vbspider may have upgraded Scrapy under an older spider, which then finds nothing."""
        nearest = next(vars(one) for one in crawler.spidercls.__mro__ if {"start", "start_requests"} & vars(one).keys())
        if "start" not in nearest:
            logger.warning(
                "%s defines start_requests(), which this Scrapy never calls. Rename it to `async def start(self)`",
                crawler.spidercls.__name__,
            )
        return cls()

    def update_settings(self, settings: BaseSettings) -> None:
        from vbspider.scrapy_ext.feeds import CsvExporter, JsonLinesExporter, XmlExporter, hide_logins
        from vbspider.scrapy_ext.middlewares import (
            GuardMiddleware,
            PlaywrightMiddleware,
            RenderMiddleware,
            SegmentMiddleware,
        )
        from vbspider.scrapy_ext.network import STYLES_SLOT
        from vbspider.scrapy_ext.options import HANDLER
        from vbspider.scrapy_ext.pipelines import FocusPipeline, LabelPipeline
        from vbspider.scrapy_ext.reports import Reports
        from vbspider.scrapy_ext.scheduling import wire

        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", GuardMiddleware, 60)
        # Below Retry (550), a middleware sees only final, unpacked responses.
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", RenderMiddleware, 540)
        # Just before the HTTP cache (900). The handler is imported, and its browser started, by the first such page.
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", PlaywrightMiddleware, 890)
        _add_entries(
            settings, "DOWNLOAD_HANDLERS_BY_NAME", {HANDLER: "vbspider.scrapy_ext.navigation.lazy.LazyHandler"}
        )
        settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", SegmentMiddleware, 950)
        # Before the project's pipelines, even one at 0, so that they get typed items.
        settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", FocusPipeline, -20)
        settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", LabelPipeline, -10)
        settings.setdefault_in_component_priority_dict("EXTENSIONS", Reports, 0)
        wire(settings)

        # A page waits for its stylesheets, so they must not queue behind the site's download delay.
        _add_entries(settings, "DOWNLOAD_SLOTS", {STYLES_SLOT: {"concurrency": 32, "delay": 0}})
        _add_entries(settings, "FEED_EXPORTERS", dict.fromkeys(("jsonlines", "jsonl", "jl"), JsonLinesExporter))
        _add_entries(settings, "FEED_EXPORTERS", {"csv": CsvExporter, "xml": XmlExporter})
        logging.getLogger("scrapy.extensions.feedexport").addFilter(hide_logins)
        if not settings.getpriority("SCRAPER_SLOT_MAX_ACTIVE_SIZE"):  # the older name of the same limit
            # Scrapy's 5 MB is a few pages of today's size, too few to keep the tabs and workers busy.
            settings.set("RESPONSE_MAX_ACTIVE_SIZE", 64_000_000, "addon")


def _add_entries(settings: BaseSettings, name: str, entries: dict[str, object]) -> None:
    settings.set(name, entries | settings.getdict(name), settings.getpriority(name) or 0)
