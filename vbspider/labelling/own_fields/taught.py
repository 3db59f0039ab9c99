"""What a model was taught of one page type, and how a page is detected and read with it."""

from __future__ import annotations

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
        return cls(fields, {site: Template(**one) for site, one in data["templates"].items()})


class Verdict(NamedTuple):
    values: list[Rated]  # the best first, each with its support
    confidence: float  # in the first
    ranker: Ranker


class TypeReader:
    """One page, read as one taught type."""

    def __init__(self, evidence: PageEvidence, page_type: PageType, taught: TaughtType) -> None:
        self.evidence, self.page_type, self._taught = evidence, page_type, taught
        self._verdicts: dict[str, Verdict | None] = {}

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

    def verdict(self, wanted: Field) -> Verdict | None:
        """None for a field that no labelled page taught."""
        if wanted.name not in self._verdicts:
            taught = self._taught.fields.get(wanted.name)
            self._verdicts[wanted.name] = self._judge(wanted.kind, taught) if taught else None
        return self._verdicts[wanted.name]

    def _judge(self, kind: Kind, taught: TaughtField) -> Verdict:
        own = None if self._is_redesigned else taught.sites.get(self._site or "")
        ranker = own or taught.general or next(iter(taught.sites.values()))
        candidates = ranker.rate(self.evidence, kind)
        if own and taught.general:
            candidates = [Rated(one, SITE_SHARE * share) for one, share in candidates]
            candidates += [
                Rated(one, (1 - SITE_SHARE) * share) for one, share in taught.general.rate(self.evidence, kind)
            ]
        values = ranked_values(kind, candidates)
        confidence = ranker.confidence(values[0].probability) if values else 0
        return Verdict(values, confidence * (1 if own or taught.general else ABROAD), ranker)

    def probability(self, listing: float) -> float:
        """That the page is of this new type. `listing` is the shipped model's probability that it lists other pages.

        Users label few pages, and seldom any of another type, so the weights cannot be fitted to theirs. The evidence
        is how many of the type's fields the page has, and on a taught site how like the labelled pages it is.
        """
        logits = []
        if self._site is not None and not self._is_redesigned:
            template, marks = self._taught.templates[self._site], self.evidence.page_marks
            likeness, found = template.record_likeness(marks), self._share_found()
            by_fields = 6 * (found - 0.4) if found is not None else 12 * (likeness - 0.95)
            logits.append(by_fields + 8 * (likeness - 0.7) - 8 * template.crowding(marks))
        is_general = len(self._taught.templates) >= MANY_SITES
        if is_general and not self._has_own_rankers() and (found := self._share_found()) is not None:
            logits.append(12 * (found - 0.45) - 3 * listing)
        return float(probabilities(np.array([max(logits)]))[0]) if logits else 0

    def _has_own_rankers(self) -> bool:
        return not self._is_redesigned and any(self._site in one.sites for one in self._taught.fields.values())

    def _share_found(self) -> float | None:
        """Of the support that the type's labelled pages gave its fields. A title tells nothing: every page has one."""
        telling = (one for one in self.page_type.taught_fields if one.name not in fields_of(PageItem))
        verdicts = [verdict for one in telling if (verdict := self.verdict(one))]
        usual = sum(one.ranker.usual_support for one in verdicts)
        found = sum(min(one.values[0].probability, one.ranker.usual_support) for one in verdicts if one.values)
        return found / usual if usual else None
