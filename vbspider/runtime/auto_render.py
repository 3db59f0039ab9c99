"""The choice of path under "auto": static, unless the page's scripts would change its item.

Three kinds of page, by what a mistake would cost and what a sample can tell:

- One without a script that could act is static.
- A product, a listing whose prices are wanted, an empty shell or a wall is always run. A shop's script may touch
  one price in a hundred, so no sample could speak for the rest.
- Any other is checked both ways until a few of its group have agreed. One difference makes the group scripted, and
  so do scripts that reach for the main region (see sampling.py).
"""

from __future__ import annotations

import asyncio
import re
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.errors import PageError
from vbspider.fetch.sheet_cache import Download
from vbspider.render.activity import Activity
from vbspider.render.scripts import ACTS, DISCUSSION, LOADS, Scripts, find_scripts
from vbspider.runtime.incomplete import failures
from vbspider.runtime.sampling import Sample, used_requests
from vbspider.schema.fields import fields_of
from vbspider.schema.page_types import INDEX_TYPES
from vbspider.schema.types.listing import ListingItem

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.fetch.network import Network
    from vbspider.render.renderer import Document, Rendering

SAMPLE = 1  # pages of a group that must agree
WIDE_SAMPLE = 5  # if they are thin, or fetch data: that the first had no comments says little of the next
MOST_FAILURES = 3  # of checks, which show nothing, before the group's pages stop queueing for them
RECHECK = 50  # every so many pages, in case the site has changed
LITTLE_TEXT = 400
CONFIDENT = 0.7
PRODUCT_ODDS = 0.25  # a page that may well be a product is treated as one
MOST_READ = 30  # linked scripts
KEPT_GROUPS = 20_000
KEPT_SCRIPT = 50_000  # characters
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
    def __init__(self, counts: Counter[str], patience: float) -> None:
        self._patience = patience  # seconds for a page's linked scripts to arrive
        self._counts = counts
        self._signs: dict[tuple[str, bool], bool] = {}  # of linked scripts, which are large and on every page
        self._groups: OrderedDict[Hashable, _Group] = OrderedDict()

    async def choose(self, document: Document, network: Network, static: AnalysedPage, run: RunScripts) -> AnalysedPage:
        """`static`, or what `run` gives. Raises PageError if the page must be run and cannot be."""
        analysis, scripts = static.analysis, find_scripts(document.html, document.url)
        if not scripts or not await self._may_matter(scripts, _is_whole(analysis), network):
            return self._count("no_script", static)
        if is_product(analysis):
            return self._count("product", await run())
        if lists_prices(analysis):
            return self._count("product", await _attempt(run, static))
        if analysis.rejection:
            return self._count("wall", await _attempt(run, static))
        filled = tuple(bool(getattr(analysis.item, name, None)) for name in (*TELLING, *_taught(analysis)))
        group = self._group(
            (urlsplit(document.url).netloc, analysis.item.page_type, scripts.signature, filled, is_thin(analysis))
        )
        async with group.turn:  # the others wait for the verdict: none may leave on the strength of no sample
            if not group.scripted:
                is_known = group.agreed >= group.needed and group.unchecked < RECHECK
                if is_known and group.sample.covers(document.html, scripts.inline):
                    group.unchecked += 1
                    return self._count("known_static", static)
                return await self._check(group, document, static, run, partial(self._code, scripts, network))
        return self._count("known_scripted", await _attempt(run, static))

    async def runs_product(self, document: Document, network: Network) -> bool:
        """Whether a page that is known to be a product will be run. Its static layout is then of no use."""
        scripts = find_scripts(document.html, document.url)
        if runs := bool(scripts) and await self._may_matter(scripts, False, network):
            self._counts["auto/product"] += 1
        return runs

    async def _may_matter(self, scripts: Scripts, whole: bool, network: Network) -> bool:
        """By the scripts' own text. A whole article has little to gain from one that brings nothing new."""
        sign = LOADS if whole else ACTS
        frames = any(map(DISCUSSION.search, scripts.frames)) if whole else scripts.frames
        if frames or len(scripts.linked) > MOST_READ or any(_has_sign(sign, code) for code in scripts.inline):
            return True

        async def has_sign(url: str) -> bool:
            try:
                if (script := await network.asset(url, "script")) is None:
                    return False
            except Exception:  # whatever kept it from us, it may do anything
                return True
            if (url, whole) not in self._signs:
                if len(self._signs) > KEPT_GROUPS:
                    self._signs.clear()
                self._signs[url, whole] = script.fleeting or bool(sign.search(script.body.decode("latin-1")))
            return self._signs[url, whole]

        if any(self._signs.get((url, whole)) for url in scripts.linked):
            return True
        try:
            async with asyncio.timeout(self._patience):
                return any(await asyncio.gather(*map(has_sign, scripts.linked)))  # a tab would need them too
        except TimeoutError:
            return True

    async def _code(self, scripts: Scripts, network: Network) -> list[str]:
        """The text of a page's scripts, which have just run and so are at hand."""
        linked: list[Download | BaseException | None] = []
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience):
                downloads = (network.asset(url, "script") for url in scripts.linked)
                linked = await asyncio.gather(*downloads, return_exceptions=True)
        return [*scripts.inline, *(one.body.decode("latin-1") for one in linked if isinstance(one, Download))]

    async def _check(
        self,
        group: _Group,
        document: Document,
        static: AnalysedPage,
        run: RunScripts,
        code: Callable[[], Awaitable[list[str]]],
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
        if (thin and fetches) or not group.sample.add(document.url, document.html, activity, await code()):
            group.scripted = True
            return self._count("checked_reaches", scripted)
        if failures(scripted.analysis.item, activity):  # the answer might have changed it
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


@lru_cache(maxsize=256)
def _kept_sign(sign: re.Pattern[str], code: str) -> bool:
    return sign.search(code) is not None


def _has_sign(sign: re.Pattern[str], code: str) -> bool:
    """A site's pages repeat most of their scripts. A long one is the page's own data, and not worth keeping."""
    return _kept_sign(sign, code) if len(code) < KEPT_SCRIPT else sign.search(code) is not None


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


def _is_whole(analysis: Analysis) -> bool:
    item = analysis.item
    return (
        analysis.detected == item.page_type == "news"
        and not analysis.rejection
        and len(item.content or "") > 2 * LITTLE_TEXT
        and item.confidence.get("content", 0) > CONFIDENT
        and all(name in item.confidence for name in ("title", "publication_date", *_taught(analysis)))
    )


async def _attempt(run: RunScripts, static: AnalysedPage) -> AnalysedPage:
    """What `run` gives, or else `static`. A page that script had to fill has nothing to fall back on."""
    try:
        scripted = await run()
    except PageError:
        if static.analysis.rejection:
            raise
        return static._replace(rendering=replace(static.rendering, incomplete="scripts_failed"))
    # Script may also take a page away, with a bot check or a crash of its own.
    return static if scripted.analysis.rejection and not static.analysis.rejection else scripted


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
