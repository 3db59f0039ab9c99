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

if TYPE_CHECKING:
    from vbspider.labelling.choice import Answers
    from vbspider.labelling.model import Model
    from vbspider.labelling.own_fields.items import OwnReader
    from vbspider.labelling.reading import Reading


@dataclass(frozen=True)
class Options:
    page_type: str = "auto"  # or the type to take the page as
    model_dir: str | None = None
    locale: str | None = None
    schema_org: bool = False  # pass the page's main declared entity through
    profile: bytes | None = None  # of the page's site; empty if nothing is known yet, and None to read the page alone


@dataclass
class SiteFit:
    """How a page stands to its site's profile."""

    template: int | None  # the number of the one that it fits
    version: int  # of what the profile knows about pages of its type
    wording: int  # a checksum of all that the page says, and so of all that a profile could choose from
    summary: bytes | None = field(default=None, repr=False)  # if the profile has yet to learn from such pages
    alone: Item | None = None  # what the page gives by itself, if the profile has changed that


@dataclass
class Analysis:
    """Everything that later stages need of a page. It is small, and crosses from a worker process."""

    item: Item
    detected: str  # the likeliest page type, whatever the item was read as
    probabilities: dict[str, float]  # of each page type
    rejection: str | None  # why it is no content, and is never exported: a wall of labelling/walls.py, or "empty"
    region: Region
    counts: dict[str, int]  # blocks in the tree, and what each block rule took out
    links: list[Link] = field(repr=False)  # absolute, without fragments or repeats; only when asked for
    unloaded: tuple[str, ...] = ()  # the addresses that the page failed to load, where that may have changed the item
    site: SiteFit | None = None  # if it was read with a profile
    has_chosen_variants: bool = False  # they were read by choosing each in the page
    is_not_found: bool = False  # an application has had its answers, and shows an error page: its form of a 404

    @property
    def shows_a_thing(self) -> bool:
        """A listing counts too, although it is empty when it is read as another type."""
        is_listing = self.detected == "listing" and self.rejection == "empty"
        return is_listing or (not self.rejection and self.detected != "other")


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
    site_reasons: dict[str, list[str]] = field(default_factory=dict)  # for "page_type" and each task
    overruled: list[str] = field(default_factory=list)  # the tasks whose scores the site's profile has changed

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
        return finished(tracing(snapshot, build_tree(snapshot), options, links=links)).spent()


def trace(snapshot: Snapshot, options: Options, *, links: bool = False) -> Trace:
    """The analysis, with the tree and the scores that led to it."""
    return finished(tracing(snapshot, build_tree(snapshot), options, links=links, explains=True))


def tracing(
    snapshot: Snapshot, tree: BlockTree, options: Options, *, links: bool = False, explains: bool = False
) -> Steps[Trace]:
    # Imported here, so that a process that only receives results never loads numpy.
    from vbspider.labelling import labeller
    from vbspider.labelling.links import read_links
    from vbspider.labelling.model import load_model
    from vbspider.labelling.reading import Reading
    from vbspider.labelling.walls import find_wall
    from vbspider.profiles.site_reader import SiteReader
    from vbspider.values.main_entity import main_entity

    model = load_model(options.model_dir)
    counts = {"blocks": len(tree.blocks), **Counter(rule for rule, _ in tree.removed)}
    if not tree.passages:
        item = model.schema.types["other" if options.page_type == "auto" else options.page_type].new_item(snapshot.url)
        item.fetched_at, item.model_version = snapshot.fetched_at.isoformat(timespec="seconds"), model.version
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

    def labelled() -> Steps[tuple[Item, Answers]]:
        built_in = "other" if schema.type_named(page_type).taught else page_type
        if built_in != reading.page_type:
            labeller.settle(model, reading, built_in)
        yield from labeller.label(model, reading)
        return labeller.assemble(model, reading)

    item, answers = yield from labelled()
    fit, site = None, None if options.profile is None else SiteReader(options.profile, model, odds, item, answers)
    if site:
        fit, alone = SiteFit(site.evidence.template, site.version, site.wording, site.lesson()), item
        if site.evidence.page_type != detected:
            odds, detected = site.evidence.odds, site.evidence.page_type
        if options.page_type == "auto" and page_type != detected:
            page_type, fit.alone = detected, alone
            item, answers = yield from labelled()
            site.read_again(item, answers)
        if site.mend():
            fit.alone, (item, answers) = alone, labeller.assemble(model, reading)
    if own:
        item = own.extended(item, page_type)
    item.confidence["page_type"] = round(odds.get(page_type, 0), 3)
    if options.schema_org:
        item.schema_org = main_entity(tree.head, snapshot.url)
    found = read_links(reading, model, detected) if links else []
    analysis = Analysis(item, detected, odds, find_wall(model, reading, detected), reading.region, counts, found)
    analysis.site, analysis.has_chosen_variants = fit, "chosen_variants" in tree.head
    result = Trace(analysis, tree, reading, answers.sources)
    if site and explains:
        result.site_reasons, result.overruled = site.reasons(answers), site.overruled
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
