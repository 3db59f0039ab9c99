"""`vbspider crawl`: the spiders, without a Scrapy project."""

from __future__ import annotations

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vbspider.cli.options import add_item_options
from vbspider.errors import InputError
from vbspider.fetch.urls import web_url
from vbspider.runtime.modes import CRAWL_MODES

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import Settings

    from vbspider.spiders import VbSpider

FORMATS = {".json": "json", ".csv": "csv", ".xml": "xml"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("start", nargs="*", metavar="URL", help="follow links from here, staying on the site")
    parser.add_argument("--urls", metavar="FILE", help="read exactly the pages listed in FILE instead")
    add_item_options(parser, CRAWL_MODES)
    parser.add_argument("--limit", type=int, metavar="N", help="stop after N items and those then under way")
    parser.add_argument("--since", metavar="DATE", help="leave out what is older than YYYY-MM-DD, or than days: 7d")
    parser.add_argument("--max-pages", type=int, metavar="N", help="fetch at most N pages of each site")
    parser.add_argument(
        "--allow", action="append", metavar="REGEX", help="export only the addresses that match; repeatable"
    )
    parser.add_argument("--state", metavar="DIR", help="remember pages in DIR, and write only what has changed")
    parser.add_argument("--overwrite", action="store_true", help="replace -o FILE even with a state, which adds to it")
    parser.add_argument("--summary", metavar="FILE", help="write the summary of each site to FILE as JSON")
    parser.add_argument("--record", metavar="DIR", help="record the items' pages as a WARC file in DIR")
    add_fetch_options(parser)


def add_fetch_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--deny", action="append", metavar="REGEX", help="never fetch these addresses; repeatable")
    parser.add_argument(
        "--click", action="append", metavar="SELECTOR", help="click this first, in the playwright mode; repeatable"
    )
    parser.add_argument(
        "-s", "--set", action="append", default=[], metavar="NAME=VALUE", help="a Scrapy or VB_ setting; repeatable"
    )


def run(args: argparse.Namespace) -> int:
    from vbspider.scrapy_ext.feeds import leave_empty
    from vbspider.scrapy_ext.options import schema_of
    from vbspider.scrapy_ext.scheduling import has_state
    from vbspider.spiders import SPIDERS, AutoSpider

    if bool(args.start) == bool(args.urls):
        raise InputError("give either URLs to start from, or --urls FILE")
    if args.append and args.overwrite:
        raise InputError("give either --append or --overwrite")
    arguments = {"urls": args.urls} if args.urls else {"start": list(map(web_url, args.start))}
    arguments |= {"page_type": args.type, "since": args.since, "allow": args.allow}
    settings = crawl_settings(args, _item_settings(args))
    feed = _feed(args, keeps_earlier=has_state(settings) and not args.overwrite)
    settings.set("FEEDS", {"stdout:" if args.output == "-" else args.output: feed}, "project")
    schema_of(settings).checked(args.type)
    crawler, code = run_spider(args, SPIDERS.get(args.type, AutoSpider), settings, " items", **arguments)
    stats = crawler.stats.get_stats() if crawler.spider else {}
    ran = code != 1 or stats.get("finish_reason") == "finished"
    if ran and not stats.get("item_scraped_count") and args.output != "-" and "://" not in args.output:
        # An earlier run's items must not pass for this one's.
        leave_empty(args.output, feed)
    return code


def crawl_settings(args: argparse.Namespace, own: dict[str, Any]) -> Settings:
    """From the options that `crawl` and `map` share, with the command's `own` settings."""
    from scrapy.settings import Settings

    if args.click and args.render not in ("auto", "fast", "playwright"):
        raise InputError(f"--click needs --render playwright, not {args.render}")
    shared = {
        "VB_MODEL_DIR": args.model,
        "VB_LOCALE": args.locale,
        "VB_RENDER": args.render,
        "VB_CLICK": args.click,
        "STATS_DUMP": False,
        "LOGSTATS_INTERVAL": 0,
        "LOG_FORMAT": "vbspider: %(message)s",
    }
    settings = Settings()
    settings.setmodule("vbspider.settings", "project")
    settings.setdict(shared | own, "project")
    settings.setdict(dict(map(_setting, args.set)), "cmdline")
    return settings


def run_spider(
    args: argparse.Namespace, spider: type[VbSpider], settings: Settings, unit: str, **arguments: Any
) -> tuple[Crawler, int]:
    """Crawl with a progress bar. Gives the crawler and the exit code."""
    from scrapy import signals
    from scrapy.crawler import AsyncCrawlerProcess
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider)
    bar = tqdm(unit=unit, total=getattr(args, "limit", None), disable=args.quiet or None, leave=False)
    with bar, ExitStack() as stack:

        def opened() -> None:  # by now Scrapy has made its last log handler
            if not bar.disable:
                stack.enter_context(logging_redirect_tqdm())

        def scraped() -> None:
            bar.update()

        crawler.signals.connect(opened, signals.spider_opened)
        crawler.signals.connect(scraped, signals.item_scraped)
        process.crawl(crawler, max_pages=args.max_pages, deny=args.deny, **arguments)
        process.start()
    if process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"):
        return crawler, 1
    return crawler, 130 if crawler.stats.get_value("finish_reason") == "shutdown" else 0


def _feed(args: argparse.Namespace, *, keeps_earlier: bool) -> dict[str, Any]:
    """With a state a change is exported only once, so the file is added to, or else must be a new one."""
    kind = FORMATS.get(Path(args.output.lower().removesuffix(".gz")).suffix, "jsonlines")
    mode = "append" if args.append or args.output == "-" or keeps_earlier else "overwrite"
    if keeps_earlier and not args.append and (kind in ("json", "xml") or args.output.startswith(("s3:", "gs:"))):
        mode = "create"
    # The file is opened with the first item, so a run that fails leaves the old one alone.
    return {"format": kind, "mode": mode, "store_empty": False}


def _item_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {
        "VB_SCHEMA_ORG": args.schema_org,
        "VB_LEARN_SITES": not args.no_learn,
        "VB_STATE_DIR": args.state,
        "VB_SUMMARY_FILE": args.summary,
        "VB_WARC_DIR": args.record,
        "CLOSESPIDER_ITEMCOUNT": args.limit or 0,
        "LOG_LEVEL": "WARNING" if args.quiet else "INFO",
    }


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"-s {text}: write a setting as NAME=VALUE")
    return name, value
