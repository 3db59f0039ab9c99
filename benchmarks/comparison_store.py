"""What the comparison and the pixel benchmark compute once and keep: a folder for each kind, a file for each page."""

from __future__ import annotations

import asyncio
import gzip
import hashlib
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from platformdirs import user_cache_path

from vbspider.blocks.screenshot import Screenshot
from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.labels import LabelledPage
from vbspider.datasets.snapshots import render_all
from vbspider.errors import InputError, PageError
from vbspider.evaluation.redesign import redesign
from vbspider.report.document import replace_file
from vbspider.report.folder import saved_page
from vbspider.report.stage import ScreenshotRenderer
from vbspider.saved import SavedPage

logger = logging.getLogger(__name__)
FORMAT = 1
DEFAULT = Path(user_cache_path("vbspider")) / "benchmarks"
SEED = 0


@dataclass(frozen=True)
class Store:
    """The pages as they are, or after the redesign. Everything is laid out offline."""

    root: Path
    redesigned: bool = False

    def folder(self, kind: str) -> Path:
        return self.root / f"v{FORMAT}" / kind

    def path(self, kind: str, page: LabelledPage) -> Path:
        name = hashlib.sha256(page.url.encode()).hexdigest()[:24]
        return self.folder(kind) / (name + ("-redesigned" if self.redesigned else ""))

    def kept(self, kind: str, page: LabelledPage, make: Callable[[], Any]) -> Any:
        """The result of `make` as plain data, from the last run if there was one."""
        if not (path := self.path(kind, page)).exists():
            data = orjson.dumps(make(), default=str, option=orjson.OPT_SERIALIZE_NUMPY)
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, gzip.compress(data, 1))
        return orjson.loads(gzip.decompress(path.read_bytes()))

    def saved(self, page: LabelledPage) -> SavedPage:
        saved = saved_page(page.path, page.root, page)
        if not self.redesigned:
            return saved
        changed = redesign(saved, SEED)
        self.kept("html", page, lambda: changed.html)
        return changed

    def html(self, page: LabelledPage) -> str:
        return self.kept("html", page, lambda: self.saved(page).html)

    def snapshots(self, pages: Sequence[LabelledPage]) -> list[Snapshot | None]:
        """None for a page that cannot be laid out."""

        async def render(stage: ScreenshotRenderer, saved: SavedPage) -> bytes:
            return (await stage.render(saved.html, saved.url, saved.styles, saved.fetched_at)).to_bytes()

        if self.redesigned:
            self._stage("snapshots", pages, render)
        elif missing := self._missing("snapshots", pages):
            for page, snapshot in zip(missing, render_all(missing), strict=True):  # training may have them already
                replace_file(self.path("snapshots", page), snapshot.to_bytes() if snapshot else b"")
        stored = (self.path("snapshots", page).read_bytes() for page in pages)
        return [Snapshot.from_bytes(data) if data else None for data in stored]

    def photograph(self, pages: Sequence[LabelledPage]) -> None:
        async def take(stage: ScreenshotRenderer, saved: SavedPage) -> bytes:
            snapshot, screenshot = await stage.photograph(saved)
            return orjson.dumps(list(screenshot)) + b"\n" + snapshot.to_bytes()

        self._stage("photographs", pages, take)

    def photographed(self, page: LabelledPage) -> tuple[Snapshot, Screenshot] | None:
        """What `photograph` kept of the page."""
        screenshot, _, snapshot = self.path("photographs", page).read_bytes().partition(b"\n")
        return (Snapshot.from_bytes(snapshot), Screenshot(*orjson.loads(screenshot))) if snapshot else None

    def _missing(self, kind: str, pages: Sequence[LabelledPage]) -> list[LabelledPage]:
        return [page for page in pages if not self.path(kind, page).exists()]

    def _stage(
        self,
        kind: str,
        pages: Sequence[LabelledPage],
        work: Callable[[ScreenshotRenderer, SavedPage], Awaitable[bytes]],
    ) -> None:
        async def one_by_one(missing: list[LabelledPage]) -> None:
            async with ScreenshotRenderer() as stage:
                for page in missing:
                    try:
                        data = await work(stage, self.saved(page))
                    except (InputError, PageError) as error:
                        logger.warning("No %s of %s: %s", kind, page.path, error)
                        data = b""
                    replace_file(self.path(kind, page), data)

        if missing := self._missing(kind, pages):
            logger.info("Making %s of %d pages", kind, len(missing))
            asyncio.run(one_by_one(missing))
