"""From a page to its report."""

from __future__ import annotations

import asyncio
import hashlib
import re
from pathlib import Path

from vbspider.analysis import Options, Trace, trace
from vbspider.blocks.screenshot import Screenshot
from vbspider.blocks.snapshot import Snapshot
from vbspider.labelling.model import load_model
from vbspider.profiles.profile import frozen_profile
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
    view["site"] = _site_evidence(traced, options)
    if verdicts is not None:
        view["pixels"] = {"weight": pixel_weight, "verdicts": list(map(describe_verdict, verdicts))}
    replace_file(path, document("view.html", ["view", "inspect"], view).encode())


def _site_evidence(traced: Trace, options: Options) -> list[str]:
    """What the site's profile says of the page as a whole."""
    fit, item = traced.analysis.site, traced.analysis.item
    if not (fit and options.profile):
        return ["This page was read alone, without a profile of its site"]
    if not frozen_profile(options.profile, item.model_version).templates.all:
        return ["This page was read alone: its site's profile is damaged, or was learnt with another model"]
    found = [*traced.site_reasons.get("page_type", ()), *traced.site_reasons.get("conventions", ())]
    if fit.template is None:
        found.insert(0, "It fits none of the site's templates, so its fields were read alone")
    if fit.alone and fit.alone.page_type != item.page_type:
        found.append(f"Read alone, its type is {fit.alone.page_type}")
    return found


async def save_report(
    path: Path, renderer: ScreenshotRenderer, page: SavedPage, options: Options, pixel_weight: float | None = None
) -> None:
    """A page that is not content gets its report too, which says so."""
    await asyncio.to_thread(write_report, path, *await renderer.photograph(page), options, pixel_weight)
