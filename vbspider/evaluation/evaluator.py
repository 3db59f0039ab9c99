"""A model, or a file of items, against labelled pages."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import orjson
from loky import ProcessPoolExecutor, cpu_count
from tqdm import tqdm

from vbspider.analysis import Options, analyse, warm_up
from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.altered_copies import make_bare
from vbspider.datasets.labels import LabelledPage
from vbspider.datasets.measures import Record
from vbspider.datasets.snapshots import render_all
from vbspider.errors import InputError, PageError
from vbspider.evaluation import completeness, consistency, failures, results
from vbspider.evaluation.redesign import redesign
from vbspider.fetch.decoding import decode
from vbspider.report.folder import saved_page
from vbspider.report.inspection import report_name, write_report
from vbspider.report.stage import ScreenshotRenderer
from vbspider.runtime.workers import ONE_THREAD
from vbspider.saved import SavedPage
from vbspider.schema.fields import fields_of
from vbspider.schema.serialise import json_line

logger = logging.getLogger(__name__)
T = TypeVar("T")
FORMAT = 1
MOST_BROWSERS = 4


@dataclass(frozen=True)
class Plan:
    options: Options = field(default_factory=Options)
    bare: bool = False
    redesign: bool = False
    completeness: bool = False
    seed: int = 0
    worst: int = 10
    fields: tuple[str, ...] = ()  # list the failing pages of these alone
    cache: Path | None = None  # of snapshots
    reports: Path | None = None  # the folder for the worst pages' reports


def read_items(path: Path) -> dict[str, Record]:
    items: dict[str, Record] = {}
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        if not line.strip():
            continue
        try:
            item = orjson.loads(line)
        except ValueError as error:
            raise InputError(f"{path}, line {number} is not JSON ({error}): write one item a line") from error
        if not isinstance(item, dict) or not isinstance(item.get("url"), str):
            raise InputError(f'{path}, line {number} needs "url", by which it is joined to its labels')
        if items.setdefault(item["url"], item) is not item:
            raise InputError(f"{path}, line {number} repeats the url {item['url']}: give each page one item")
    return items


def _as_planned(snapshot: Snapshot, plan: Plan) -> Snapshot:
    if not plan.bare:
        return snapshot
    layout = orjson.loads(snapshot.layout)
    make_bare(layout)
    return replace(snapshot, layout=orjson.dumps(layout).decode())


def _without(record: Record, names: Collection[str]) -> Record:
    """A field of the user's own may have a built-in one's name, and another kind."""
    return {name: value for name, value in record.items() if name not in names}


def _extract(plan: Plan, snapshot: Snapshot | None) -> tuple[Record, dict[str, bool]]:
    """The item as `vbspider extract` would write it, and its agreement with what the page declares."""
    if snapshot is None:
        return {}, {}
    try:
        analysis = analyse(_as_planned(snapshot, plan), plan.options)
    except Exception as error:  # it costs this page only, as in a crawl
        logger.warning("No item for %s: the analysis failed: %r", snapshot.url, error)
        return {}, {}
    item = {} if analysis.rejection else orjson.loads(json_line(analysis.item))
    own = {name for name, one in fields_of(analysis.item).items() if one.taught}
    return item, consistency.with_declared(_without(item, own), snapshot)


def _extract_all(plan: Plan, snapshots: Sequence[Snapshot | None]) -> list[tuple[Record, dict[str, bool]]]:
    with ProcessPoolExecutor(min(cpu_count(), len(snapshots)), env=ONE_THREAD) as pool:
        found = pool.map(partial(_extract, plan), snapshots)
        return list(tqdm(found, "Extracting", len(snapshots), unit=" pages", disable=None, leave=False))


def _in_browsers(
    pages: Sequence[LabelledPage],
    title: str,
    work: Callable[[ScreenshotRenderer, SavedPage, LabelledPage], Awaitable[T]],
) -> dict[str, T]:
    """What `work` finds for each page, by its address. A page that fails is left out, with a warning."""
    found: dict[str, T] = {}
    waiting = iter(tqdm(pages, title, unit=" pages", disable=None, leave=False))

    async def one_browser() -> None:
        async with ScreenshotRenderer() as renderer:
            for page in waiting:
                try:
                    found[page.url] = await work(renderer, saved_page(page.path, page.root, page), page)
                except (InputError, PageError) as error:
                    logger.warning("%s left out %s: %s", title, page.path, error)

    async def all_browsers() -> None:
        await asyncio.gather(*(one_browser() for _ in range(min(cpu_count(), MOST_BROWSERS))))

    asyncio.run(all_browsers())
    return {page.url: found[page.url] for page in pages if page.url in found}


def _redesigned(scored: Sequence[results.ScoredPage], before: Sequence[Snapshot | None], plan: Plan) -> dict[str, Any]:
    async def render(renderer: ScreenshotRenderer, saved: SavedPage, _: LabelledPage) -> Snapshot:
        page = await asyncio.to_thread(redesign, saved, plan.seed)
        return await renderer.render(page.html, page.url, page.styles, page.fetched_at)

    pages = [one.page for one in scored]
    after = list(map(_in_browsers(pages, "Redesigning", render).get, (page.url for page in pages)))
    items = [item for item, _ in _extract_all(plan, after)]
    typed = plan.options.page_type == "auto"
    again = [results.score_page(page, item, typed=typed) for page, item in zip(pages, items, strict=True)]
    looks = [consistency.looks_kept(old, new) if new else 0 for old, new in zip(before, after, strict=True) if old]
    return {
        "looks_kept": fmean(looks or [0]),
        "fields": results.scores(again, plan.seed),
        "by_type": results.grouped(again, "type", plan.seed),
        "agreement": consistency.agreement(
            consistency.across(one.item, item, one.own_names) for one, item in zip(scored, items, strict=True)
        ),
    }


async def _completeness(
    renderer: ScreenshotRenderer, saved: SavedPage, page: LabelledPage
) -> completeness.Completeness:
    labels = _without(page.labels, [one.name for one in page.type.taught_fields])
    return await completeness.measure(renderer, saved, labels)


def _save_reports(pages: Sequence[LabelledPage], worst: Sequence[dict[str, Any]], folder: Path, plan: Plan) -> None:
    async def save(renderer: ScreenshotRenderer, saved: SavedPage, page: LabelledPage) -> str:
        snapshot, screenshot = await renderer.photograph(saved)
        write_report(path := folder / report_name(page.url), _as_planned(snapshot, plan), screenshot, plan.options)
        return str(path)

    urls = {row["url"] for row in worst}
    paths = _in_browsers([page for page in pages if page.url in urls], "Reporting", save)
    for row in worst:
        row["report"] = paths.get(row["url"])


def evaluate(pages: Sequence[LabelledPage], plan: Plan, items: dict[str, Record] | None = None) -> dict[str, Any]:
    """All the figures, as docs/inspecting.md lists them. With `items`, those are scored instead of the model's."""
    extras: dict[str, Any] = {}
    if items is None:
        warm_up(plan.options)
        snapshots = render_all(pages, plan.cache)
        found, declared = zip(*_extract_all(plan, snapshots), strict=True)
        typed = plan.options.page_type == "auto"
        scored = [results.score_page(page, item, typed=typed) for page, item in zip(pages, found, strict=True)]
        extras["declared"] = consistency.agreement(declared)
        if plan.redesign:
            extras["redesign"] = _redesigned(scored, snapshots, plan)
    else:
        typed = any("page_type" in item for item in items.values())
        scored = [results.score_page(page, items.get(page.url, {}), typed=typed) for page in pages]
    if plan.completeness:
        extras["completeness"] = completeness.summarise(_in_browsers(pages, "Measuring", _completeness))
    failing = failures.failing_pages(scored, plan.fields)
    worst = failing[: plan.worst]
    if plan.reports:
        _save_reports(pages, worst, plan.reports, plan)
    return {
        "format": FORMAT,
        "pages": len(pages),
        "sites": len({page.site for page in pages}),
        "without_item": sum(not one.item for one in scored),
        "seed": plan.seed,
        "bare": plan.bare,
        "fields": results.scores(scored, plan.seed),
        "by": {by: results.grouped(scored, by, plan.seed) for by in results.GROUPS},
        "calibration": results.calibration(scored),
        "worst": worst,
        "failures": failures.by_field(failing),
        **extras,
    }
