"""The choice of path under "auto": static, unless the page's scripts would change its item.

Three kinds of page, by what a mistake would cost and what a sample can tell:

- One without a script is static.
- A product, a listing with prices, and a page that gives nothing or only a part without its scripts are always run.
  A shop's script may touch one price in a hundred, so no sample could speak for the rest.
- Any other is read both ways until a few of its group have agreed. One difference makes the group scripted, and so do
  scripts that ask for the page's own data (see sampling.py).
"""

from __future__ import annotations

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.errors import PageError
from vbspider.render.activity import Activity
from vbspider.render.scripts import Scripts, find_scripts
from vbspider.runtime.incomplete import failures
from vbspider.runtime.sampling import Sample, used_requests
from vbspider.schema.fields import fields_of
from vbspider.schema.page_types import INDEX_TYPES
from vbspider.schema.types.listing import ListingItem

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.render.renderer import Document, Rendering

SAMPLE = 1  # pages of a group that must agree
WIDE_SAMPLE = 5  # if they are thin, or fetch data: that the first had no comments says little of the next
MOST_FAILURES = 3  # of checks, which show nothing, before the group's pages stop queueing for them
RECHECK = 50  # every so many pages, in case the site has changed
LITTLE_TEXT = 400
PRODUCT_ODDS = 0.25  # a page that may well be a product is treated as one
KEPT_GROUPS = 20_000
TELLING = ("title", "authors", "publication_date", "content", "comments", "posts", "abstract", "doi")


class AnalysedPage(NamedTuple):
    analysis: Analysis
    rendering: Rendering

    @property
    def activity(self) -> Activity:
        return self.rendering.activity or Activity()


RunScripts = Callable[[], Awaitable[AnalysedPage]]


@dataclass
class _Group:
    """A site's pages of one type, with the same scripts and the same fields filled."""

    scripted: bool = False
    agreed: int = 0
    failed: int = 0
    needed: int = SAMPLE
    unchecked: int = 0
    sample: Sample = field(default_factory=Sample)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class PathChooser:
    def __init__(self, counts: Counter[str]) -> None:
        self._counts = counts
        self._groups: OrderedDict[Hashable, _Group] = OrderedDict()

    async def choose(self, document: Document, static: AnalysedPage, run: RunScripts) -> AnalysedPage:
        """`static`, or what `run` gives. Raises PageError if the page must be run and cannot be."""
        analysis, scripts = static.analysis, find_scripts(document.html, document.url)
        if not scripts:
            return self._count("no_script", static)
        if is_product(analysis):
            return self._count("product", await run())
        if lists_prices(analysis):
            return self._count("product", await _attempt(run, static))
        if _gives_too_little(analysis):
            return self._count("wall", await _attempt(run, static))
        filled = tuple(bool(getattr(analysis.item, name, None)) for name in (*TELLING, *_taught(analysis)))
        template = analysis.item.page_type, analysis.site and analysis.site.template
        group = self._group((urlsplit(document.url).netloc, template, scripts.signature, filled, is_thin(analysis)))
        async with group.turn:  # waiting pages are not released until a sample has been checked
            if not group.scripted:
                is_known = group.agreed >= group.needed and group.unchecked < RECHECK
                if is_known and group.sample.covers(document.html, scripts):
                    group.unchecked += 1
                    return self._count("known_static", static)
                return await self._check(group, document, scripts, static, run)
        return self._count("known_scripted", await _attempt(run, static))

    def runs_product(self, document: Document) -> bool:
        """Whether a page that is known to be a product will be run. Its static layout is then of no use."""
        if runs := bool(find_scripts(document.html, document.url)):
            self._counts["auto/product"] += 1
        return runs

    async def _check(
        self, group: _Group, document: Document, scripts: Scripts, static: AnalysedPage, run: RunScripts
    ) -> AnalysedPage:
        scripted = await _attempt(run, static)
        if scripted.analysis is static.analysis:
            group.failed += 1
            group.scripted = group.failed >= MOST_FAILURES
            return self._count("check_failed", scripted)
        group.unchecked = group.failed = 0
        activity, thin = scripted.activity, is_thin(static.analysis)
        fetches = bool(used_requests(document.url, activity))
        if fetches or thin:
            group.needed = WIDE_SAMPLE
        if _item_differs(scripted, static, fetches) or _has_new_links(scripted, static):
            group.scripted = True
            return self._count("checked_differs", scripted)
        # Thin pages that fetch data may be one shell for anything, a product included.
        if (thin and fetches) or not group.sample.add(document.url, document.html, scripts, activity):
            group.scripted = True
            return self._count("checked_reaches", scripted)
        if failures(scripted.analysis.item, activity) or scripted.rendering.incomplete:  # it has not shown all
            group.scripted = True
            return self._count("check_failed", scripted)
        group.agreed += 1
        return self._count("checked_same", static)

    def _group(self, key: Hashable) -> _Group:
        group = self._groups.setdefault(key, _Group())
        self._groups.move_to_end(key)
        if len(self._groups) > KEPT_GROUPS:
            self._groups.popitem(last=False)
        return group

    def _count(self, decision: str, page: AnalysedPage) -> AnalysedPage:
        self._counts[f"auto/{decision}"] += 1
        return page


def is_product(analysis: Analysis) -> bool:
    types = analysis.item.page_type, analysis.detected
    return "product" in types or analysis.probabilities.get("product", 0) > PRODUCT_ODDS


def lists_prices(analysis: Analysis) -> bool:
    return isinstance(analysis.item, ListingItem) and any(entry.price for entry in analysis.item.entries)


def is_thin(analysis: Analysis) -> bool:
    return len(analysis.item.content or "") < LITTLE_TEXT and analysis.detected != "listing"


def _taught(analysis: Analysis) -> list[str]:
    """The user's own fields, which a script may fill."""
    return [name for name, one in fields_of(analysis.item).items() if one.taught]


def _gives_too_little(analysis: Analysis) -> bool:
    """A wall, an application's shell, or a list that offers to load more."""
    is_shell = is_thin(analysis) and analysis.detected == "other"
    return bool(analysis.rejection or is_shell or analysis.item.incomplete)


async def _attempt(run: RunScripts, static: AnalysedPage) -> AnalysedPage:
    """What `run` gives, or else `static`. A page that script had to fill has nothing to fall back on."""
    try:
        scripted = await run()
    except PageError:
        if static.analysis.rejection:
            raise
        return static._replace(rendering=replace(static.rendering, incomplete="scripts_failed"))
    # Script may also take a page away, with a bot check or a crash of its own.
    is_lost = scripted.analysis.rejection and not scripted.analysis.shows_a_thing
    return static if is_lost and not static.analysis.rejection else scripted


def _substance(analysis: Analysis) -> dict[str, Any]:
    return vars(analysis.item) | {"confidence": None, "content_markdown": None}


def _markdown_lines(page: AnalysedPage) -> set[str]:
    return set((page.analysis.item.content_markdown or "").split("\n"))


def shown(page: AnalysedPage) -> tuple[Any, list[str]]:
    """What the page declares, and its visible text."""
    layout = orjson.loads(page.rendering.snapshot.layout)
    return layout["head"], [text for _, text, *_, flags in layout["passages"] if not flags & INVISIBLE]


def _item_differs(scripted: AnalysedPage, static: AnalysedPage, fetches: bool) -> bool:
    """Where scripts fetched nothing and changed no word, a difference is the model's doubt and not their work."""
    # Markdown that merely lacks a picture, such as one in <noscript>, is nothing to run scripts for.
    if _substance(scripted.analysis) == _substance(static.analysis) and _markdown_lines(scripted) <= _markdown_lines(
        static
    ):
        return False
    return fetches or shown(scripted) != shown(static)


def _has_new_links(scripted: AnalysedPage, static: AnalysedPage) -> bool:
    """Links are what a listing, or a home page, is read for."""
    before = {link.url for link in static.analysis.links}
    return scripted.analysis.detected in INDEX_TYPES and any(link.url not in before for link in scripted.analysis.links)
