"""Teaching a model the fields and types of a schema."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

import orjson

from vbspider.blocks.snapshot import Snapshot
from vbspider.blocks.tree import tree_from_layout
from vbspider.datasets.altered_copies import make_bare
from vbspider.datasets.labels import LabelledPage
from vbspider.labelling import labeller
from vbspider.labelling.model import Model
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.marks import Weights, stems
from vbspider.labelling.own_fields.parts import Cutting
from vbspider.labelling.own_fields.taught import LEAST, TaughtField, TaughtType
from vbspider.labelling.reading import Reading
from vbspider.labelling.steps import finished
from vbspider.schema.fields import Field, Kind
from vbspider.schema.own import Schema
from vbspider.schema.page_type import PageType
from vbspider.training.own_fields.confidence import HeldOut
from vbspider.training.own_fields.rankers import RankerFit
from vbspider.training.own_fields.targets import Lesson, fit_cutting, fit_trims, locate
from vbspider.training.own_fields.templates import fit_template, name_sites

logger = logging.getLogger(__name__)

NAME_PRIOR = 1.5  # a label, class or property that has a word of the field's name starts with this weight
# Where a page shows a value twice, the one in its menus or out of sight is the less likely to be meant.
ASIDE_PRIOR = dict.fromkeys(("is=in_nav", "is=in_header", "is=in_footer", "is=in_aside", "is=hidden"), -0.7)
COPY = 0.7  # the weight of a page without its declared data, from which a model learns to do without
NEARLY_RIGHT = 0.8  # of a list or a long text


@dataclass(eq=False)
class TeachingPage:
    page: LabelledPage
    snapshot: Snapshot
    model: Model
    site: str = ""

    def _read(self, *, bare: bool) -> PageEvidence:
        layout = orjson.loads(self.snapshot.layout)
        if bare:
            make_bare(layout)
        reading = Reading(tree_from_layout(layout), self.page.url, self.snapshot.fetched_at)
        finished(labeller.focus(self.model.for_page(reading), reading, "other"))
        return PageEvidence(reading)

    @cached_property
    def evidence(self) -> PageEvidence:
        return self._read(bare=False)

    @cached_property
    def bare(self) -> PageEvidence:
        return self._read(bare=True)


@dataclass
class Teaching:
    """What came of it, for the user."""

    types: dict[str, TaughtType] = field(default_factory=dict)
    unfound: list[tuple[LabelledPage, str]] = field(default_factory=list)  # labels that match nothing on their page
    checks: dict[tuple[str, str], list[HeldOut]] = field(default_factory=dict)  # by type and field


def _accepted(wanted: Field, label: Any) -> list[Any]:
    if label is None or label in ("", []):
        return []
    return label if isinstance(label, list) and wanted.kind is not Kind.LIST else [label]


def _name_prior(page_type: PageType, wanted: Field) -> Weights:
    name = wanted.name.removeprefix(f"{page_type.name}_").replace("_", " ")
    named = {mark: NAME_PRIOR for family in ("cue", "heading") for mark in stems(family, name)}
    return named | ASIDE_PRIOR


def _lessons(wanted: Field, pages: Sequence[TeachingPage], teaching: Teaching) -> tuple[list[Lesson], Cutting]:
    labelled = [one for one in pages if wanted.name in one.page.labels]
    lessons = [
        Lesson(one.evidence, wanted.kind, _accepted(wanted, one.page.labels[wanted.name]), one.site, number)
        for number, one in enumerate(labelled)
    ]
    cutting = fit_cutting(lessons) if wanted.kind is Kind.TEXT else Cutting()
    usable, several = [], len({one.site for one in labelled}) > 1
    for lesson in lessons:
        locate(lesson, cutting)
    if wanted.kind is Kind.LIST and (cutting := fit_trims(lessons)).trims:
        for lesson in lessons:
            locate(lesson, cutting)
    for one, lesson in zip(labelled, lessons, strict=True):
        if lesson.accepted and not lesson.right:
            teaching.unfound.append((one.page, wanted.name))
            continue
        usable.append(lesson)
        if several and any(not right.lines for right in lesson.right):
            copy = Lesson(one.bare, wanted.kind, lesson.accepted, one.site, lesson.page, COPY, is_copy=True)
            locate(copy, cutting)
            usable.append(copy)
    for lesson in usable:
        lesson.unlabelled = 1 - len(labelled) / len(pages)
    return usable, cutting


def _by_site(lessons: Sequence[Lesson]) -> dict[str, list[Lesson]]:
    sites = defaultdict(list)
    for lesson in lessons:
        if not lesson.is_copy:
            sites[lesson.site].append(lesson)
    return sites


def _teach_field(lessons: list[Lesson], cutting: Cutting, prior: Weights) -> tuple[TaughtField, list[HeldOut]]:
    taught, checks, sites = TaughtField(), [], _by_site(lessons)
    for site, own in sites.items():
        if len(own) > 1 or len(sites) == 1:
            fit = RankerFit(own, lambda one: one.page, cutting)
            taught.sites[site] = fit.fit(prior)
            checks += fit.held_out
    if len(sites) > 1:
        fit = RankerFit(lessons, lambda one: one.site, cutting)
        taught.general = fit.fit(prior)
        checks += [one for one in fit.held_out if one.lesson.site not in taught.sites]
    return taught, checks


def _teach_type(
    page_type: PageType, pages: list[TeachingPage], others: list[TeachingPage], teaching: Teaching
) -> TaughtType:
    odds = [labeller.type_probabilities(one.model, one.evidence.reading) for one in pages]
    taught = TaughtType(resembles={name: round(fmean(one[name] for one in odds), 3) for name in odds[0]})
    values: dict[PageEvidence, list[list[int]]] = defaultdict(list)
    for wanted in page_type.taught_fields:
        lessons, cutting = _lessons(wanted, pages, teaching)
        if any(one.right for one in lessons):
            logger.info("Learning %s.%s", page_type.name, wanted.name)
            taught.fields[wanted.name], teaching.checks[page_type.name, wanted.name] = _teach_field(
                lessons, cutting, _name_prior(page_type, wanted)
            )
        for lesson in lessons:
            values[lesson.evidence].append([one.lines[0] for one in lesson.right if one.lines])
    for site in dict.fromkeys(one.site for one in pages):
        own = [(one.evidence, values[one.evidence]) for one in pages if one.site == site]
        taught.templates[site] = fit_template(own, [one.evidence for one in others if one.page.site == site])
    return taught


def teach(model: Model, schema: Schema, rendered: Sequence[tuple[LabelledPage, Snapshot]]) -> Teaching:
    """The pages must have text. Those of other types show what a new type is not, on their own sites."""
    teaching = Teaching()
    for name, _ in schema.tables:
        pages = [TeachingPage(*pair, model) for pair in rendered if pair[0].type.name == name]
        others = [TeachingPage(*pair, model) for pair in rendered if pair[0].page_type not in (name, None)]
        if not schema.types[name].taught:
            pages = [one for one in pages if one.page.labels.keys() & dict(dict(schema.tables)[name]).keys()]
        for one, site in zip(pages, name_sites([one.evidence for one in pages]), strict=True):
            one.site = site
        if pages:
            teaching.types[name] = _teach_type(schema.types[name], pages, others, teaching)
    return teaching


def checked_lines(teaching: Teaching) -> Iterator[str]:
    """For each field, how models that had not seen a page read it."""
    for (page_type, name), checks in teaching.checks.items():
        if pages := [one for one in checks if not one.lesson.is_copy]:
            right = sum(map(_is_right, pages))
            yield f"{page_type}.{name}: right on {right} of {len(pages)} pages, each left out of training in turn"


def _is_right(check: HeldOut) -> bool:
    if check.confidence < LEAST:
        return not check.lesson.accepted
    return check.quality >= NEARLY_RIGHT
