"""Wires in the components of unattended crawls. Those that no setting calls for are not even imported."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from vbspider.errors import InputError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from vbspider.incremental.crawl_state import CrawlState

OURS = "vbspider.scrapy_ext."
STORAGES = {"": "LocalStorage", "file": "LocalStorage", "ftp": "FtpStorage", "ftps": "FtpStorage"}


def has_state(settings: BaseSettings) -> bool:
    return bool(settings.get("VB_STATE_DIR") or settings.get("VB_REDIS_URL"))


def state_of(crawler: Crawler) -> CrawlState | None:
    if not has_state(crawler.settings):
        return None
    from vbspider.incremental.crawl_state import CrawlState

    return crawler.get_extension(CrawlState)


def wire(settings: BaseSettings) -> None:
    def add(name: str, component: str, order: int) -> None:
        from scrapy.utils.misc import load_object

        settings.setdefault_in_component_priority_dict(name, load_object(OURS + component), order)

    if settings.getdict("FEEDS"):
        add("EXTENSIONS", "feed_checks.FeedCheck", -30)
    add("EXTENSIONS", "summary.Summary", -20)  # it reports before the ledger closes
    if settings.get("VB_WARC_DIR"):
        add("ITEM_PIPELINES", "recording.Recorder", -12)
    if not has_state(settings):
        return
    if sys.platform == "win32":  # its guarantees rest on POSIX's locks and renames
        raise InputError("VB_STATE_DIR and VB_REDIS_URL need a POSIX system: on Windows, run the crawl under WSL")
    add("EXTENSIONS", "ledger.Ledger", -10)  # it takes the lock before a feed is opened
    add("DOWNLOADER_MIDDLEWARES", "changes.ChangeMiddleware", 45)
    add("ITEM_PIPELINES", "changes.ChangePipeline", -15)
    from scrapy.extensions.feedexport import FeedExporter

    settings.set_in_component_priority_dict("EXTENSIONS", FeedExporter, None)
    add("EXTENSIONS", "delivery.Delivery", 0)
    storages = {scheme: f"{OURS}storages.{name}" for scheme, name in STORAGES.items()}
    settings.set("FEED_STORAGES", storages | settings.getdict("FEED_STORAGES"), "cmdline")
    if settings.get("VB_REDIS_URL"):
        settings.set("SCHEDULER", OURS + "sharing.SharedScheduler", "addon")
