"""From a page to its report."""

from __future__ import annotations

import asyncio
import hashlib
import re
from pathlib import Path

from vbspider.analysis import Options, trace
from vbspider.blocks.screenshot import Screenshot
from vbspider.blocks.snapshot import Snapshot
from vbspider.labelling.model import load_model
from vbspider.report.document import document, replace_file
from vbspider.report.fields import describe_fields
from vbspider.report.stage import ScreenshotRenderer
from vbspider.report.view import describe, describe_verdict
from vbspider.saved import SavedPage


def report_name(url: str) -> str:
    """A file name that tells the page, is safe on any system, and differs for each address."""
    words = "-".join(re.findall("[a-z0-9]+", url.partition("://")[2].lower()))
    return f"{words[:80] or 'page'}-{hashlib.sha256(url.encode()).hexdigest()[:8]}.html"


def write_report(
    path: Path, snapshot: Snapshot, screenshot: Screenshot, options: Options, pixel_weight: float | None = None
) -> None:
    """With a `pixel_weight`, the report shows the pixel path's verdicts, which have that share in title and text."""
    traced, verdicts = trace(snapshot, options), None
    if pixel_weight is not None:
        from vbspider.pixels.verdicts import classify, feed  # an optional extra

        verdicts = classify(traced.tree, screenshot)
        traced = feed(traced, verdicts, options, pixel_weight)
    view = describe(traced, screenshot, options) | {"fields": describe_fields(traced, load_model(options.model_dir))}
    if verdicts is not None:
        view["pixels"] = {"weight": pixel_weight, "verdicts": list(map(describe_verdict, verdicts))}
    replace_file(path, document("view.html", ["view", "inspect"], view).encode())


async def save_report(
    path: Path, renderer: ScreenshotRenderer, page: SavedPage, options: Options, pixel_weight: float | None = None
) -> None:
    """A page that is not content gets its report too, which says so."""
    await asyncio.to_thread(write_report, path, *await renderer.photograph(page), options, pixel_weight)
