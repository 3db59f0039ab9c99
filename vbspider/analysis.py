"""Segment, focus and label: a snapshot in, a typed item out. The crawl, the command line and the API all call this."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from vbspider.blocks.focus import Region, find_region
from vbspider.blocks.model import BlockTree
from vbspider.blocks.snapshot import Snapshot
from vbspider.blocks.tree import build_tree
from vbspider.labelling.steps import Steps, finished
from vbspider.schema.items import Item
from vbspider.schema.links import Link
from vbspider.schema.types.other import PageItem

if TYPE_CHECKING:
    from vbspider.labelling.model import Model
    from vbspider.labelling.own_fields.items import OwnReader
    from vbspider.labelling.reading import Reading


@dataclass(frozen=True)
class Options:
    page_type: str = "auto"  # or the type to take the page as
    model_dir: str | None = None
    locale: str | None = None
    schema_org: bool = False  # pass the page's main declared entity through


@dataclass
class Analysis:
    """Everything that later stages need of a page. It is small, and crosses from a worker process."""

    item: Item
    detected: str  # the likeliest page type, whatever the item was read as
    probabilities: dict[str, float]  # of each page type
    rejection: str | None  # "bot_check", "login_wall", "error_page" or "empty": not content, and never exported
    region: Region
    counts: dict[str, int]  # blocks in the tree, and what each block rule took out
    links: list[Link] = field(repr=False)  # absolute, without fragments or repeats; only when asked for
    unloaded: tuple[str, ...] = ()  # the addresses that the page failed to load, where that may have changed the item


@dataclass
class RankedValue:
    """A candidate for a field of the user's own, as its model rated it."""

    value: Any
    text: str  # as the page has it
    passages: list[int]  # where it stands; none if it is only declared
    source: str  # such as "line", "run" or "declared"
    probability: float
    reasons: list[tuple[str, float]]  # the evidence that weighed most, with its weight


@dataclass
class Trace:
    """For whoever asks why a field came out. It is large, and stays in the process that made it."""

    analysis: Analysis
    tree: BlockTree
    reading: Reading | None  # None for a page without text
    sources: dict[str, list[Any]]  # for each field that the model chose: its passages, candidates or posts' stretches
    taught: dict[str, list[RankedValue]] = field(default_factory=dict)  # for each own field, the best first

    def spent(self) -> Analysis:
        """Cuts the tree's cycles, so that it is freed at once and without the collector."""
        for element in self.tree.elements:
            element.block = None  # type: ignore[assignment]
        for block in self.tree.blocks:
            block.parent = None
        return self.analysis


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work whose objects all live to its end, where each garbage collection would walk them in vain."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def analyse(snapshot: Snapshot, options: Options, *, links: bool = False) -> Analysis:
    with collector_paused():
        return trace(snapshot, options, links=links).spent()


def trace(snapshot: Snapshot, options: Options, *, links: bool = False) -> Trace:
    """The analysis, with the tree and the scores that led to it."""
    return finished(tracing(snapshot, build_tree(snapshot), options, links=links))


def tracing(snapshot: Snapshot, tree: BlockTree, options: Options, *, links: bool = False) -> Steps[Trace]:
    # Imported here, so that a process that only receives results never loads numpy.
    from vbspider.labelling import labeller
    from vbspider.labelling.links import read_links
    from vbspider.labelling.model import load_model
    from vbspider.labelling.reading import Reading
    from vbspider.labelling.walls import find_wall
    from vbspider.values.main_entity import main_entity

    model = load_model(options.model_dir)
    counts = {"blocks": len(tree.blocks), **Counter(rule for rule, _ in tree.removed)}
    if not tree.passages:
        item: Item = PageItem(
            url=snapshot.url, fetched_at=snapshot.fetched_at.isoformat(timespec="seconds"), model_version=model.version
        )
        return Trace(Analysis(item, "other", {"other": 1.0}, "empty", find_region(tree), counts, []), tree, None, {})
    reading = Reading(tree, snapshot.url, snapshot.fetched_at, options.locale)
    yield
    model, schema = model.for_page(reading), model.schema
    is_new = options.page_type != "auto" and schema.types[options.page_type].taught
    odds = yield from labeller.focus(model, reading, "other" if is_new else options.page_type)
    own = _own_reader(model, reading) if schema else None
    if own:
        odds = own.probabilities(odds)
    detected = max(odds, key=odds.__getitem__)
    page_type = detected if options.page_type == "auto" else options.page_type
    if schema.type_named(page_type).taught and not is_new:
        labeller.settle(model, reading, "other")
    yield from labeller.label(model, reading)
    item, answers = labeller.assemble(model, reading)
    if own:
        item = own.extended(item, page_type)
        item.confidence["page_type"] = round(odds.get(page_type, 0), 3)
    if options.schema_org:
        item.schema_org = main_entity(tree.head, snapshot.url)
    found = read_links(reading, model, detected) if links else []
    analysis = Analysis(item, detected, odds, find_wall(model, reading, detected), reading.region, counts, found)
    result = Trace(analysis, tree, reading, answers.sources)
    if own:
        _trace_own_fields(result, own)
    return result


def _own_reader(model: Model, reading: Reading) -> OwnReader:
    from vbspider.labelling.own_fields.items import OwnReader

    return OwnReader(reading, model.schema, model.taught)


def _trace_own_fields(result: Trace, own: OwnReader) -> None:
    page_type = result.analysis.item.page_type
    for name, chosen in own.chosen(page_type).items():
        result.sources[name] = [result.tree.passages[at] for at in chosen.lines]
    for name, verdict in own.verdicts(page_type).items():
        result.taught[name] = [
            RankedValue(one.value, one.text, list(one.lines), one.source, support, own.reasons(verdict, one))
            for one, support in verdict.values
        ]


def warm_up(options: Options) -> None:
    """Load the model now rather than with the first page. Raises ModelError for a bad folder."""
    from vbspider.labelling.model import load_model
    from vbspider.labelling.plans import DETECTING

    model = load_model(options.model_dir)
    for task in DETECTING:
        model.scorer(task.name)
