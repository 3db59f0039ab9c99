"""Saves the inspection report of pages whose items are doubtful."""

from __future__ import annotations

import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, signals
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from vbspider.errors import InputError
from vbspider.schema.items import Item
from vbspider.scrapy_ext.processor import PageProcessor

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)


class Reports:
    """Such a page is laid out again in a browser of its own, so the crawl's tabs never wait for a screenshot."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.get("VB_REPORT_DIR"):
            raise NotConfigured
        return cls(crawler)

    def __init__(self, crawler: Crawler) -> None:
        from vbspider.render.renderer import DEADLINE
        from vbspider.report.stage import ScreenshotRenderer

        self._crawler, settings = crawler, crawler.settings
        try:
            self._below = settings.getfloat("VB_REPORT_BELOW", 0.6)
            self._left = settings.getint("VB_REPORT_LIMIT", 50)
        except ValueError as error:
            raise InputError("VB_REPORT_BELOW must be from 0 to 1, and VB_REPORT_LIMIT a whole number") from error
        self._folder = Path(settings["VB_REPORT_DIR"])
        self._folder.mkdir(parents=True, exist_ok=True)
        deadline = settings.getfloat("VB_TIMEOUT") or DEADLINE
        self._renderer = ScreenshotRenderer(browser_path=settings.get("VB_BROWSER_PATH"), deadline=deadline)
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def _scraped(self, item: Any, response: object) -> None:
        from vbspider.report.view import page_confidence

        if not (isinstance(item, Item) and isinstance(response, HtmlResponse)) or page_confidence(item) >= self._below:
            return
        outcome = "over_limit"
        if self._left > 0:
            self._left -= 1
            try:
                await self._save(item, response)
                outcome = "saved"
            except Exception as error:  # a download can fail in many ways, and the item is safe already
                logger.warning("No report for %s: %s", item.url, error)
                outcome = "failed"
        self._crawler.stats.inc_value(f"vb/reports/{outcome}")

    async def _save(self, item: Item, response: Response) -> None:
        from vbspider.analysis import Options
        from vbspider.report.inspection import report_name, save_report
        from vbspider.saved import SavedPage

        crawler, settings, processor = self._crawler, self._crawler.settings, PageProcessor.of(self._crawler)
        profile = processor.learner.latest(response.url) if processor.options.learns else None
        if response.url in item.extra.get("joined_urls", ()):  # the crawl came to this item by one of its later pages
            response = await crawler.engine.download_async(Request(item.url))
        styles = processor.layouts.network(response.request or Request(response.url), response)
        fetched_at = datetime.fromisoformat(item.fetched_at) if item.fetched_at else datetime.now(UTC)
        model_dir = str(settings.get("VB_MODEL_DIR") or "") or None
        options = Options(item.page_type, model_dir, settings.get("VB_LOCALE"), profile=profile)
        path = self._folder / report_name(item.url)
        await save_report(path, self._renderer, SavedPage(response.url, response.text, styles, fetched_at), options)
        logger.info("Saved a report of %s to %s", item.url, path)

    async def _close(self) -> None:
        await self._renderer.close()
