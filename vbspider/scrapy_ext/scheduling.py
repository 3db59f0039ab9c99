"""Adds the components of unattended crawls to the settings, by their paths: only those that are needed get imported."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from vbspider.errors import InputError

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

STORAGES = {"": "LocalStorage", "file": "LocalStorage", "ftp": "FtpStorage", "ftps": "FtpStorage"}


def has_state(settings: BaseSettings) -> bool:
    return bool(settings.get("VB_STATE_DIR") or settings.get("VB_REDIS_URL"))


def wire(settings: BaseSettings) -> None:
    def add(name: str, component: str, order: float) -> None:
        from scrapy.utils.misc import load_object

        settings.setdefault_in_component_priority_dict(name, load_object(f"vbspider.{component}"), order)  # type: ignore[arg-type]

    if settings.getdict("FEEDS"):
        add("EXTENSIONS", "scrapy_ext.feed_checks.FeedCheck", -30)
    add("EXTENSIONS", "scrapy_ext.summary.Summary", -20)  # it reports before the state closes
    # The two pipelines come just before LabelPipeline (-10), so that they see what a project's own have done to a page.
    if settings.get("VB_WARC_DIR"):
        add("ITEM_PIPELINES", "scrapy_ext.recording.Recorder", -10.1)
    if not has_state(settings):
        return
    if sys.platform == "win32":  # its guarantees rest on POSIX's locks and renames
        raise InputError("VB_STATE_DIR and VB_REDIS_URL need a POSIX system: on Windows, run the crawl under WSL")
    add("EXTENSIONS", "incremental.crawl_state.CrawlState", -10)  # it takes the lock before a feed is opened
    add("EXTENSIONS", "incremental.removals.Removals", -9)
    add("EXTENSIONS", "incremental.health.SiteHealth", -8)
    add("DOWNLOADER_MIDDLEWARES", "incremental.changes.ChangeMiddleware", 45)
    add("ITEM_PIPELINES", "incremental.changes.ChangePipeline", -10.2)
    from scrapy.extensions.feedexport import FeedExporter

    settings.set_in_component_priority_dict("EXTENSIONS", FeedExporter, None)
    add("EXTENSIONS", "incremental.delivery.TrackingFeedExporter", 0)
    storages = {scheme: f"vbspider.incremental.storages.{name}" for scheme, name in STORAGES.items()}
    settings.set("FEED_STORAGES", storages | settings.getdict("FEED_STORAGES"), "cmdline")
    if settings.get("VB_REDIS_URL"):
        settings.set("SCHEDULER", "vbspider.incremental.redis_scheduler.LeasingScheduler", "addon")
