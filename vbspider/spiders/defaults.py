"""The settings of our spiders. They yield to a project's own, and to the command line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vbspider.fetch.refresh import IDLE_SECONDS
from vbspider.fetch.urls import USER_AGENT
from vbspider.scrapy_ext.compat import use_bundled_suffix_list
from vbspider.scrapy_ext.politeness import PauseMiddleware, RobotsFailureMiddleware
from vbspider.scrapy_ext.refresh import LateRefreshMiddleware

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

DEFAULTS = {
    "USER_AGENT": USER_AGENT,
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1.0,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 2.0,
    # Pages that wait for a tab or for stylesheets count as requests too.
    "CONCURRENT_REQUESTS": 32,
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_MAXSIZE": 32 * 2**20,
    # Breadth first among links of one score, so that a calendar or an endless archive does not take the whole crawl.
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "SCHEDULER_DISK_QUEUE": "scrapy.squeues.PickleFifoDiskQueue",
    "SCHEDULER_PRIORITY_QUEUE": "vbspider.scrapy_ext.host_queue.HostQueue",
    "REQUEST_FINGERPRINTER_CLASS": "vbspider.scrapy_ext.routes.RouteFingerprinter",
    "METAREFRESH_MAXDELAY": IDLE_SECONDS,
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_MODE": "append",
    # Both run code for whoever connects, which an unattended crawl has no use for.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_LEVEL": "INFO",
    "VB_MAX_JOINED_PAGES": 20,
}

# In force unless LOG_LEVEL is DEBUG, which brings back Scrapy's whole log.
QUIET_LOGGERS = {
    "scrapy": "WARNING",
    "scrapy-playwright": "WARNING",
    "scrapy.extensions.logstats": "INFO",
    "scrapy.extensions.feedexport": "INFO",
    "scrapy.statscollectors": "INFO",
    # These two would repeat, with a traceback, what the spider says in a line when a download fails.
    "scrapy.downloadermiddlewares.retry": "CRITICAL",
    "scrapy.downloadermiddlewares.robotstxt": "CRITICAL",
}


def add_web_components(settings: BaseSettings) -> None:
    """What our spiders need beyond Scrapy's own components to deal with other people's servers."""
    use_bundled_suffix_list()
    add = settings.setdefault_in_component_priority_dict
    add("DOWNLOADER_MIDDLEWARES", RobotsFailureMiddleware, 105)  # both after RobotsTxt (100)
    add("DOWNLOADER_MIDDLEWARES", PauseMiddleware, 110)
    add("DOWNLOADER_MIDDLEWARES", LateRefreshMiddleware, 585)  # it sees a response before MetaRefresh (580)


def complete_feeds(settings: BaseSettings) -> None:
    """A feed named .gz is packed, and one on S3, which cannot append, does not get our default mode."""
    feeds = {uri: dict(options) for uri, options in settings.getdict("FEEDS").items()}
    for uri, options in feeds.items():
        if str(uri).lower().endswith(".gz"):
            options.setdefault("postprocessing", ["scrapy.extensions.postprocessing.GzipPlugin"])
            options.setdefault("gzip_filename", "")
        if str(uri).startswith("s3:") and settings["FEED_MODE"] == "append" and "overwrite" not in options:
            options.setdefault("mode", "create")
    settings.set("FEEDS", feeds, "cmdline")
