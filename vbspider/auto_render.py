"""The choice of path under "auto": static, unless the page's scripts would change its item.

Three kinds of page, by what a mistake would cost and what a sample can tell:

- One without a script that could act is static.
- A product, an empty shell or a wall is always run. A shop's script may touch one price in a hundred, so no
  sample could vouch for the rest.
- Any other is checked both ways until a few of its group have agreed. One difference makes the group scripted.
"""

from __future__ import annotations

import asyncio
import re
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.errors import PageError
from vbspider.render.scripts import ACTS, DISCUSSION, LOADS, Scripts, find_scripts

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.render.network import Network
    from vbspider.render.reading import Rendering
    from vbspider.render.relay import Document

SAMPLE = 1  # pages of a group that must agree
WIDE_SAMPLE = 5  # if they are thin, or fetch data: that the first had no comments says little of the next
RECHECK = 50  # every so many pages, in case the site has changed
LITTLE_TEXT = 400
CONFIDENT = 0.7
MOST_READ = 30  # linked scripts
KEPT_GROUPS = 20_000
KEPT_SCRIPT = 50_000  # characters
TELLING = ("title", "authors", "publication_date", "content", "comments", "posts", "abstract", "doi")


class AnalysedPage(NamedTuple):
    analysis: Analysis
    rendering: Rendering


@dataclass
class _Group:
    """A site's pages of one type, with the same scripts and the same fields filled."""

    scripted: bool = False
    agreed: int = 0
    needed: int = SAMPLE
    unchecked: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class PathChooser:
    def __init__(self, counts: Counter[str], patience: float) -> None:
        self._patience = patience  # seconds for a page's linked scripts to arrive
        self._counts = counts
        self._signs: dict[tuple[str, bool], bool] = {}  # of linked scripts, which are large and on every page
        self._groups: OrderedDict[Hashable, _Group] = OrderedDict()

    async def choose(
        self, document: Document, network: Network, static: AnalysedPage, run: Callable[[], Awaitable[AnalysedPage]]
    ) -> AnalysedPage:
        """`static`, or what `run` gives. Raises PageError if the page must be run and cannot be."""
        analysis, scripts = static.analysis, find_scripts(document.html, document.url)
        if not scripts or not await self._may_matter(scripts, analysis, network):
            return self._count("no_script", static)
        if "product" in (analysis.item.page_type, analysis.detected) or analysis.probabilities.get("product", 0) > 0.25:
            return self._count("product", await run())
        if analysis.rejection:
            return self._count("wall", _better(static, await _attempt(run, static)))
        filled = tuple(bool(getattr(analysis.item, name, None)) for name in TELLING)
        group = self._group(
            (urlsplit(document.url).netloc, analysis.item.page_type, scripts.signature, filled, _is_thin(analysis))
        )
        async with group.turn:  # the others wait for the verdict: none may leave on the strength of no sample
            if not group.scripted:
                if group.agreed >= group.needed and group.unchecked < RECHECK:
                    group.unchecked += 1
                    return self._count("known_static", static)
                return await self._check(group, static, run)
        return self._count("known_scripted", _better(static, await run()))

    async def _may_matter(self, scripts: Scripts, analysis: Analysis, network: Network) -> bool:
        """By the scripts' own text. A whole article has little to gain from one that brings nothing new."""
        whole = _is_whole(analysis)
        sign = LOADS if whole else ACTS
        frames = any(map(DISCUSSION.search, scripts.frames)) if whole else scripts.frames
        if frames or len(scripts.linked) > MOST_READ or any(_has_sign(sign, code) for code in scripts.inline):
            return True

        async def has_sign(url: str) -> bool:
            if (script := await network.asset(url, "script")) is None:
                return not network.lacks_script(url)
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

    async def _check(
        self, group: _Group, static: AnalysedPage, run: Callable[[], Awaitable[AnalysedPage]]
    ) -> AnalysedPage:
        scripted = _better(static, await _attempt(run, static))
        group.unchecked = 0
        thin = _is_thin(static.analysis)
        if scripted is static or scripted.rendering.data or thin:
            group.needed = WIDE_SAMPLE
        # Thin pages that fetch data may be one shell for anything, a product included.
        group.scripted = thin and scripted.rendering.data
        if _item_differs(scripted, static) or _has_new_links(scripted, static):
            group.scripted = True
            return self._count("checked_differs", scripted)
        group.agreed += 1
        return self._count("check_failed" if scripted is static else "checked_same", static)

    def _group(self, key: Hashable) -> _Group:
        group = self._groups.setdefault(key, _Group())
        self._groups.move_to_end(key)
        if len(self._groups) > KEPT_GROUPS:
            self._groups.popitem(last=False)
        return group

    def _count(self, decision: str, reading: AnalysedPage) -> AnalysedPage:
        self._counts[f"auto/{decision}"] += 1
        return reading


@lru_cache(maxsize=256)
def _kept_sign(sign: re.Pattern[str], code: str) -> bool:
    return sign.search(code) is not None


def _has_sign(sign: re.Pattern[str], code: str) -> bool:
    """A site's pages repeat most of their scripts. A long one is the page's own data, and not worth keeping."""
    return _kept_sign(sign, code) if len(code) < KEPT_SCRIPT else sign.search(code) is not None


def _is_thin(analysis: Analysis) -> bool:
    return len(analysis.item.content or "") < LITTLE_TEXT and analysis.detected != "listing"


def _is_whole(analysis: Analysis) -> bool:
    item = analysis.item
    return (
        analysis.detected == item.page_type == "news"
        and not analysis.rejection
        and len(item.content or "") > 2 * LITTLE_TEXT
        and item.confidence.get("content", 0) > CONFIDENT
        and all(name in item.confidence for name in ("title", "publication_date"))
    )


async def _attempt(run: Callable[[], Awaitable[AnalysedPage]], static: AnalysedPage) -> AnalysedPage:
    """A page that script had to fill has nothing to fall back on."""
    try:
        return await run()
    except PageError:
        if static.analysis.rejection:
            raise
        return static


def _better(static: AnalysedPage, scripted: AnalysedPage) -> AnalysedPage:
    """Script may also take a page away, with a bot check or a crash of its own."""
    return static if scripted.analysis.rejection and not static.analysis.rejection else scripted


def _substance(analysis: Analysis) -> dict[str, Any]:
    return vars(analysis.item) | {"confidence": None}


def _shown(reading: AnalysedPage) -> tuple[Any, list[str]]:
    layout = orjson.loads(reading.rendering.snapshot.layout)
    return layout["head"], [text for _, text, *_, flags in layout["passages"] if not flags & INVISIBLE]


def _item_differs(scripted: AnalysedPage, static: AnalysedPage) -> bool:
    """Where scripts fetched nothing and changed no word, a difference is the model's doubt and not their work."""
    if _substance(scripted.analysis) == _substance(static.analysis):
        return False
    return scripted.rendering.data or _shown(scripted) != _shown(static)


def _has_new_links(scripted: AnalysedPage, static: AnalysedPage) -> bool:
    """Links are what a listing is read for."""
    before = {link.url for link in static.analysis.links}
    return scripted.analysis.detected == "listing" and any(link.url not in before for link in scripted.analysis.links)
