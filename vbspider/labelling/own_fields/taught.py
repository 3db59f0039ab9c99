"""What a model was taught of one page type, and how a page is detected and read with it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from vbspider.labelling.correction import site_of
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.parts import Cutting
from vbspider.labelling.own_fields.ranker import Ranker, Rated, ranked_values
from vbspider.labelling.own_fields.templates import Template
from vbspider.labelling.scorer import probabilities
from vbspider.schema.fields import Field, Kind, fields_of
from vbspider.schema.page_type import PageType
from vbspider.schema.types.other import PageItem

LEAST = 0.4  # below this confidence a field stays empty, as built-in ones do
SAME_LOOK = 0.8  # from this likeness a page at another address counts as a taught site's
REDESIGNED = 0.3  # below it, a taught site's page is read as a stranger's
SITE_SHARE = 0.75  # of a site's own ranker in the verdict, beside the one of all sites
ABROAD = 0.8  # of its confidence is left to a ranker that has only ever seen one other site
MANY_SITES = 8  # a type is detected on sites that it never saw only if so many have taught it


@dataclass
class TaughtField:
    general: Ranker | None = None  # of all sites, if there were several
    sites: dict[str, Ranker] = field(default_factory=dict)


@dataclass
class TaughtType:
    fields: dict[str, TaughtField] = field(default_factory=dict)
    templates: dict[str, Template] = field(default_factory=dict)  # by site
    resembles: dict[str, float] = field(default_factory=dict)  # the mean of its pages' probabilities of built-in types

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> TaughtType:
        def ranker(one: dict[str, Any]) -> Ranker:
            cut = one["cutting"]
            cutting = Cutting(
                tuple(cut["openers"]),
                tuple(cut["closers"]),
                cut["at_words"],
                cut["longest"],
                tuple(map(tuple, cut["trims"])),
            )
            return Ranker(one["lines"], one["values"], cutting, tuple(one["calibration"]), one["usual_support"])

        fields = {
            name: TaughtField(
                one["general"] and ranker(one["general"]), {site: ranker(own) for site, own in one["sites"].items()}
            )
            for name, one in data["fields"].items()
        }
        return cls(fields, {site: Template(**one) for site, one in data["templates"].items()}, data["resembles"])


class FieldVerdict(NamedTuple):
    values: list[Rated]  # the best first, each with its support
    confidence: float  # in the first
    ranker: Ranker


class TypeReader:
    """One page, read as one taught type."""

    def __init__(self, evidence: PageEvidence, page_type: PageType, taught: TaughtType) -> None:
        self.evidence, self.page_type, self._taught = evidence, page_type, taught
        self._verdicts: dict[str, FieldVerdict | None] = {}

    @cached_property
    def _site(self) -> str | None:
        """The taught site that the page is from, by its address or else by its look."""
        templates = self._taught.templates
        if (site := site_of(self.evidence.reading.url)) in templates:
            return site
        likeness = {site: one.site_likeness(self.evidence.page_marks) for site, one in templates.items()}
        return max(likeness, key=likeness.__getitem__) if max(likeness.values(), default=0) >= SAME_LOOK else None

    @cached_property
    def _is_redesigned(self) -> bool:
        template = self._taught.templates.get(self._site or "")
        return bool(template and template.look and template.site_likeness(self.evidence.page_marks) < REDESIGNED)

    def verdict(self, wanted: Field) -> FieldVerdict | None:
        """None for a field that no labelled page taught."""
        if wanted.name not in self._verdicts:
            taught = self._taught.fields.get(wanted.name)
            self._verdicts[wanted.name] = self._judge(wanted.kind, taught) if taught else None
        return self._verdicts[wanted.name]

    def _judge(self, kind: Kind, taught: TaughtField) -> FieldVerdict:
        own = None if self._is_redesigned else taught.sites.get(self._site or "")
        ranker = own or taught.general or next(iter(taught.sites.values()))
        candidates = ranker.rate(self.evidence, kind)
        if own and taught.general:
            candidates = [Rated(one, SITE_SHARE * share) for one, share in candidates]
            candidates += [
                Rated(one, (1 - SITE_SHARE) * share) for one, share in taught.general.rate(self.evidence, kind)
            ]
        values = ranked_values(kind, candidates)
        confidence = ranker.confidence(values)
        return FieldVerdict(values, confidence * (1 if own or taught.general else ABROAD), ranker)

    def probability(self, built_in: dict[str, float]) -> float:
        """That the page is of this new type, given the shipped model's probabilities of the built-in types.

        Users label few pages, and seldom any of another type, so the weights cannot be fitted to theirs. They were
        chosen on the engines of the bench and on the corpus.
        """
        logits = [one for one in (self._logit_on_its_site(), self._logit_anywhere(built_in)) if one is not None]
        return float(probabilities(np.array([max(logits)]))[0]) if logits else 0

    def _logit_on_its_site(self) -> float | None:
        """By its fields, of which few prove less than many, and how like the site's labelled pages it is."""
        if self._site is None or self._is_redesigned:
            return None
        template, marks = self._taught.templates[self._site], self.evidence.page_marks
        likeness, found = template.record_likeness(marks), self._share_found()
        by_fields = 6 * (found - 0.4 - 0.2 / len(self._telling)) if found is not None else 12 * (likeness - 0.95)
        return by_fields + 8 * (likeness - 0.7) - 8 * template.crowding(marks)

    def _logit_anywhere(self, built_in: dict[str, float]) -> float | None:
        """By its fields, and by the built-in type that it passes for."""
        if (
            len(self._taught.templates) < MANY_SITES
            or self._has_own_rankers()
            or (found := self._share_found()) is None
        ):
            return None
        usual = self._taught.resembles
        resemblance = sum(built_in.get(name, 0) * share for name, share in usual.items()) / max(usual.values())
        return 12 * (found - 0.45 - 0.4 / len(self._telling)) + math.log(min(3 * resemblance + 0.05, 1))

    @cached_property
    def _telling(self) -> list[FieldVerdict]:
        """A title tells nothing of the type: every page has one."""
        own = (one for one in self.page_type.taught_fields if one.name not in fields_of(PageItem))
        return [verdict for one in own if (verdict := self.verdict(one))]

    def _has_own_rankers(self) -> bool:
        return not self._is_redesigned and any(self._site in one.sites for one in self._taught.fields.values())

    def _share_found(self) -> float | None:
        """Of the support that the type's labelled pages gave its fields."""
        usual = sum(one.ranker.usual_support for one in self._telling)
        found = sum(min(one.values[0].probability, one.ranker.usual_support) for one in self._telling if one.values)
        return found / usual if usual else None
