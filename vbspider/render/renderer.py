"""The seam between laying a page out and reading it: what a renderer takes and gives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from vbspider.blocks.snapshot import Snapshot
from vbspider.fetch.decoding import encode_page
from vbspider.fetch.network import ResourceResponse
from vbspider.fetch.styles import Styles
from vbspider.render.activity import Activity, Combination
from vbspider.render.limits import MAX_HTML_CHARACTERS
from vbspider.render.xhtml import as_html

DEADLINE = 30.0  # seconds for one page, by default


class Renderer(Protocol):
    """Turns HTML into snapshots, without running its scripts. The engine and training take any such."""

    tabs: int  # how many pages it lays out at once
    counts: Counter[str]  # for the crawl's stats

    @property
    def version(self) -> bytes:
        """Changes whenever the same page may give another snapshot, so that stored ones are made again."""

    async def start(self) -> None:
        """Get ready now, and not with the first page."""

    async def render(
        self, html: str, url: str, styles: Styles, fetched_at: datetime, ignore: Sequence[str] = ()
    ) -> Snapshot:
        """`ignore` is the XPaths of elements to leave out. Raises PageError for this page's faults."""

    async def close(self) -> None: ...


@dataclass
class Document:
    """A page that is already downloaded. The tab is handed it, so its request is never repeated."""

    url: str
    html: str = field(repr=False)
    headers: list[tuple[str, str]] = field(default_factory=list, repr=False)
    encoding: str = "utf-8"  # as it was sent

    def __post_init__(self) -> None:
        if len(self.html) <= MAX_HTML_CHARACTERS:  # or it is about to be refused
            self.html = as_html(self.html, ResourceResponse(200, self.headers).header("content-type"))

    def answer(self) -> ResourceResponse:
        policies = [(name, value) for name, value in self.headers if name.lower() == "content-security-policy"]
        # In its own encoding, from which the browser derives that of its scripts and stylesheets.
        charset, body = encode_page(self.html, self.encoding)
        return ResourceResponse(200, [*policies, ("Content-Type", f"text/html; charset={charset}")], body)


@dataclass(frozen=True)
class Rendering:
    snapshot: Snapshot
    path: str  # "markup", "static" or "scripted"
    html: str = field(
        default="", repr=False
    )  # of the same moment, only where a worker will lay it out or select from it
    activity: Activity | None = field(default=None, repr=False)  # of its scripts, until the next three are settled
    incomplete: str | None = None  # why a part of the page is missing
    withheld: tuple[str, ...] = ()  # the fields that it shows only a placeholder for
    unloaded: tuple[str, ...] = ()  # the addresses whose failure is the reason for `incomplete`
    final: bool = False  # it was stored after the choice of path
    is_explored: bool = False  # its list was scrolled and pressed to the end
    choices: Sequence[Combination] | None = None  # from a run that has chosen all of a product's options
