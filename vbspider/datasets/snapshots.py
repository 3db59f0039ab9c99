"""Snapshots of labelled pages, rendered offline once and kept, so that a feature experiment needs no browser."""

from __future__ import annotations

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from platformdirs import user_cache_path
from tqdm import tqdm

from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.labels import LabelledPage
from vbspider.errors import InputError, PageError
from vbspider.render.chromium.static import StaticRenderer
from vbspider.render.renderer import Renderer
from vbspider.saved import read_page

logger = logging.getLogger(__name__)


def default_cache() -> Path:
    return Path(user_cache_path("vbspider")) / "snapshots"


def _fetched_at(page: LabelledPage, saved_at: datetime) -> datetime:
    try:
        stated = datetime.fromisoformat(page.record["fetched_at"]) if page.record.get("fetched_at") else saved_at
    except (TypeError, ValueError):
        raise InputError('its "fetched_at" is not an ISO 8601 time') from None
    return stated if stated.tzinfo else stated.replace(tzinfo=UTC)


async def _render(pages: Sequence[LabelledPage], cache: Path, renderer: Renderer) -> list[Snapshot | None]:
    snapshots: list[Snapshot | None] = [None] * len(pages)
    waiting = iter(enumerate(tqdm(pages, desc="Rendering", unit=" pages", disable=None, leave=False)))

    async def snapshot(page: LabelledPage) -> Snapshot:
        about = f"{page.url} {page.record.get('fetched_at')}".encode()
        kept = cache / hashlib.sha256(renderer.version + about + page.path.read_bytes()).hexdigest()[:32]
        with suppress(OSError, InputError):
            return Snapshot.from_bytes(kept.read_bytes())
        saved = read_page(page.path, page.url, root=page.root)
        fresh = await renderer.render(saved.html, page.url, saved.styles, _fetched_at(page, saved.fetched_at))
        kept.write_bytes(fresh.to_bytes())
        return fresh

    async def work() -> None:
        for number, page in waiting:
            try:
                snapshots[number] = await snapshot(page)
            except (InputError, PageError) as error:
                logger.warning("Left out %s: %s", page.path, error)

    try:
        await asyncio.gather(*(work() for _ in range(renderer.tabs + 1)))
    finally:
        await renderer.close()
    return snapshots


def render_all(
    pages: Sequence[LabelledPage], cache: Path | None = None, renderer: Renderer | None = None
) -> list[Snapshot | None]:
    """A snapshot for each page; None, with a warning, for one that cannot be read. It closes the renderer."""
    cache = cache or default_cache()
    cache.mkdir(parents=True, exist_ok=True)
    return asyncio.run(_render(pages, cache, renderer or StaticRenderer()))
