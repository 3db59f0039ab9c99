"""Every use of what scrapy-playwright does not document. tests/scrapy_ext/test_playwright_compat.py checks each."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings
    from scrapy_playwright.provider import BrowserProvider


def handler_without_browser(crawler: Crawler) -> ScrapyPlaywrightDownloadHandler:
    """A handler that works only in the tab that a request brings as `playwright_page`, and never opens another."""
    handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
    crawler.signals.disconnect(handler._maybe_launch_in_thread, signals.engine_started)
    handler.config.target_closed_max_retries = 0
    handler.config.download_timeout_secs = 1  # the browser never saves a file
    if "PLAYWRIGHT_PROCESS_REQUEST_HEADERS" not in crawler.settings:
        handler.process_request_headers = None  # the default gives the request's headers to other sites' frames
    return handler


def new_provider(settings: BaseSettings, launch_options: dict[str, Any]) -> BrowserProvider:
    """The project's PLAYWRIGHT_BROWSER_PROVIDER, with these in place of PLAYWRIGHT_LAUNCH_OPTIONS."""
    config = replace(Config.from_settings(settings), launch_options=launch_options)
    provider: BrowserProvider = load_object(settings["PLAYWRIGHT_BROWSER_PROVIDER"])(config)
    return provider
