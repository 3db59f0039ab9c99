"""`vbspider map`: what a short crawl learns of a site."""

from __future__ import annotations

import argparse
import shlex
import sys
from collections import defaultdict
from statistics import fmean
from typing import TYPE_CHECKING, Any, cast

import orjson

from vbspider.cli.crawl import add_fetch_options, crawl_settings, run_spider
from vbspider.cli.options import add_model_options, add_render_option, output_file
from vbspider.errors import InputError
from vbspider.fetch.addresses import site_name
from vbspider.fetch.urls import web_url
from vbspider.runtime.modes import CRAWL_MODES

if TYPE_CHECKING:
    from vbspider.spiders.mapping import MappedPage, MapSpider

FORMAT = 1
PAGES, EXAMPLES = 120, 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("start", metavar="URL", help="follow links from here, staying on the site")
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help=".html or .json (default: print JSON)")
    parser.add_argument(
        "--max-pages", type=int, default=PAGES, metavar="N", help=f"fetch at most N pages (default: {PAGES})"
    )
    add_model_options(parser)
    add_render_option(parser, CRAWL_MODES)
    add_fetch_options(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="no progress bar")


def run(args: argparse.Namespace) -> int:
    from vbspider.report.document import document, replace_file
    from vbspider.scrapy_ext.scheduling import has_state
    from vbspider.spiders.mapping import MapSpider

    output = output_file(args.output)
    if output and output.suffix.lower() not in (".html", ".htm", ".json"):
        raise InputError(f"-o {output}: give a name that ends in .html or .json")
    settings = crawl_settings(args, {"LOG_LEVEL": "WARNING"})
    if has_state(settings):  # which would take the pages for exported
        raise InputError("a map keeps no state: leave out VB_STATE_DIR and VB_REDIS_URL")
    crawler, code = run_spider(args, MapSpider, settings, " pages", start=[web_url(args.start)])
    if code:
        return code
    spider = cast("MapSpider", crawler.spider)
    if not spider.pages:
        raise InputError(f"no page of {spider.urls[0]} could be read, so there is no map")
    site = describe_site(spider, args)
    if output and output.suffix.lower() != ".json":
        data = document("map.html", ["map.js"], site).encode()
    else:
        data = orjson.dumps(site, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if output:
        replace_file(output, data)
        print(f"vbspider: wrote {output}", file=sys.stderr)
    else:
        sys.stdout.buffer.write(data)
    return 0


def describe_site(spider: MapSpider, args: argparse.Namespace) -> dict[str, Any]:
    from vbspider.spiders.advice import ENOUGH_PAGES, allowing, denying

    frontier, pages = spider.vb_frontier, spider.pages
    patterns = [one for site in frontier.sites.names for one in frontier.address_patterns(site)]
    denied = denying(patterns, {*spider.urls, *spider.index_files}, pages, spider.links)
    deny = [*(args.deny or ()), *denied.values()]
    templates = _templates(pages)
    things = [one for one in templates if one["things"]]
    crawls = []
    for page_type in dict.fromkeys(one["page_type"] for one in things if one["fits"] or one is things[0]):
        count = sum(page.is_thing and page.page_type == page_type for page in pages)
        allow = allowing(page_type, pages, spider.links) if count >= ENOUGH_PAGES else []
        command = _command(args, spider.urls[0], page_type, allow, deny)
        crawls.append({"page_type": page_type, "things": count, "allow": allow, "deny": deny, "command": command})
    return {
        "format": FORMAT,
        "url": spider.urls[0],
        "fetched": frontier.spent.total(),
        "complete": not spider.is_cut_short,
        "crawls": crawls,
        "templates": templates,
        "patterns": [one._asdict() | {"denied": one.form in denied} for one in patterns],
    }


def _templates(pages: list[MappedPage]) -> list[dict[str, Any]]:
    """Those of things first, the largest first. The pages of each type that fit none are one more group."""
    from vbspider.profiles.templates import LEAST_PAGES

    groups: dict[tuple[str, str, int | None], list[MappedPage]] = defaultdict(list)
    for page in pages:
        groups[page.page_type, site_name(page.url), page.template].append(page)
    for page_type, site, template in list(groups):
        if template is None or len(groups[page_type, site, template]) < LEAST_PAGES:
            groups[page_type, "", None] += groups.pop((page_type, site, template))
    described = [_template(own, fits=template is not None) for (_, _, template), own in groups.items()]
    return sorted(described, key=lambda one: (not one["things"], not one["fits"], -one["pages"], one["page_type"]))


def _template(pages: list[MappedPage], *, fits: bool) -> dict[str, Any]:
    read = [page.filled for page in pages if page.filled]
    return {
        "page_type": pages[0].page_type,
        "fits": fits,
        "things": any(page.is_thing for page in pages),
        "pages": len(pages),
        "examples": [{"url": page.url, "title": page.title} for page in pages[:EXAMPLES]],
        "coverage": {name: round(fmean(one[name] for one in read), 2) for name in (read[0] if read else ())},
    }


def _command(args: argparse.Namespace, url: str, page_type: str, allow: list[str], deny: list[str]) -> str:
    options = {
        "--type": [page_type],
        "--allow": allow,
        "--deny": deny,
        "--model": [args.model],
        "--locale": [args.locale],
        "--render": [args.render] if args.render != "auto" else [],
        "--click": args.click or [],
        "-o": ["items.jsonl"],
    }
    words = ["vbspider", "crawl", url]
    for name, values in options.items():
        for value in filter(None, values):
            words += [f"{name}={value}"] if value.startswith("-") else [name, value]
    return shlex.join(words)
