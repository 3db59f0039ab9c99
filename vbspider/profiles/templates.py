"""Templates: the groups of a site's pages that are built alike, and what they say about a page's type."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from vbspider.profiles.summary import PageSummary
from vbspider.schema.page_types import type_named

T = TypeVar("T")

LEAST_PAGES = 3  # of a template
MOST_TEMPLATES, MOST_PLACES, MOST_MENU_LINKS = 12, 1500, 500  # these bound a profile's size
MOST_TEMPLATE_PLACES = 400
USUAL = 0.8  # the share of pages from which a link is in the site's menu, and a place or a field is a template's
SURE_GROUP, ENOUGH_THINGS = 0.6, 6  # the mean or the sum of their type's probability, for pages to found a template
LEAST_OWN_ODDS = 0.2  # of a template's type, on its pages at one address pattern, for the pattern to count
SAME_DESIGN = 0.25  # the share of a template's usual places that any other page of its design has

# The weight of a place in the likeness of pages is the share of pages that lack it, and at least this.
LEAST_WEIGHT = 0.01
UNKNOWN_WEIGHT = 0.25  # of a place that no two pages of the sample had
# Likeness, as a cosine: within a group; of a page to its template; and the same where the address agrees.
SAME_GROUP, BUILT_ALIKE, RELATED = 0.7, 0.55, 0.25

# Factors for the odds of a type.
BUILT_ALIKE_FACTOR = ADDRESS_FACTOR = 5
UNLIKE_FACTOR = 0.4  # the site has things of this type, and the page is not like them
LACKING_FACTOR = 1 / 3  # for each field that those things have, and such a page lacks
MENU_FACTOR = 1 / 8  # if most of the site's pages link to such a page


@dataclass
class PageTemplate:
    page_type: str
    pages: int
    places: dict[int, float]  # the share of its pages that have each
    patterns: list[str]  # of its pages' addresses
    usual: list[str]  # the tasks that nearly all its pages answer

    def shares_design(self, page: PageSummary) -> bool:
        """Whether the page has the same header, menus and footer. After a redesign it has not."""
        usual = [place in page.shape for place, share in self.places.items() if share >= USUAL]
        return sum(usual) >= SAME_DESIGN * len(usual)

    def lacking(self, page: PageSummary) -> list[str]:
        return sorted(set(self.usual) - page.answered) if page.read_as == self.page_type else []

    def has_pattern(self, pattern: str) -> bool:
        """A name may hold a number."""
        return pattern in self.patterns or pattern.rpartition("/")[0] + "/*" in self.patterns


class TypeEvidence(NamedTuple):
    template: int | None  # the number of the one that the page fits
    odds: dict[str, float]
    reasons: list[str]

    @property
    def page_type(self) -> str:
        return max(self.odds, key=self.odds.__getitem__)


def shares(sets: Sequence[Iterable[T]], least: float = 0, most: int | None = None) -> dict[T, float]:
    """For the commonest members that two sets have, the share of the sets that have them."""
    counts = Counter(member for members in sets for member in set(members))
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most]
    return {member: round(count / len(sets), 2) for member, count in ranked if count >= max(2, least * len(sets))}


@dataclass
class Templates:
    all: list[PageTemplate] = field(default_factory=list)
    commonness: dict[int, float] = field(default_factory=dict)  # the share of the site's pages that have each place
    menu: list[int] = field(default_factory=list)  # the addresses that most pages link to

    def evidence(self, page: PageSummary, group: int = 1) -> TypeEvidence:
        """`group` is the number of pages like this one: many are not held against fewer."""
        odds, reasons = dict(page.odds), []
        factor, _, number = max(self._fits(page), default=(1, 0, None))
        own = None if number is None else self.all[number]
        if own:
            factor *= LACKING_FACTOR ** len(own.lacking(page))  # a notice may stand in a thing's place
            odds[own.page_type] = odds.get(own.page_type, 0) * max(factor, 1)
            reasons.append(f"It is built like {own.pages} {own.page_type} pages of the site")
        if "page_type" in page.taught:
            return TypeEvidence(number, page.odds, ["It is built like a page that you labelled"])
        largest = {one.page_type: one for one in sorted(self.all, key=lambda one: one.pages)}
        for name, things in largest.items():
            is_spared = type_named(name).is_index or (own and own.page_type == name) or group >= things.pages
            if not is_spared and things.shares_design(page):
                for factor, reason in self._doubts(page, things):
                    odds[name] = odds.get(name, 0) * factor
                    reasons.append(reason)
        total = sum(odds.values())
        return TypeEvidence(number, {name: one / total for name, one in odds.items()}, reasons)

    def learn(self, pages: Sequence[PageSummary]) -> None:
        """Add the templates of these pages. Those that are known stay as they are."""
        if len(pages) < LEAST_PAGES:
            return
        common = shares([page.shape for page in pages], most=MOST_PLACES) | self.commonness
        self.commonness = common if len(common) <= 2 * MOST_PLACES else self.commonness
        self.menu = sorted({*self.menu, *shares([page.links for page in pages], USUAL)})[:MOST_MENU_LINKS]
        members: dict[int, list[PageSummary]] = {}
        for group in sorted(self._groups(pages), key=self._firmness, reverse=True):
            evidence = [self.evidence(page, len(group)) for page in group]
            page_type = max(group[0].odds, key=lambda name: sum(one.odds[name] for one in evidence))
            [(number, _)] = Counter(one.template for one in evidence).most_common(1)
            if number is not None and self.all[number].page_type == page_type:
                if number in members:
                    members[number] += group
                    self.all[number] = _template(page_type, members[number])
            elif len(group) >= LEAST_PAGES and len(self.all) < MOST_TEMPLATES and _is_sure(page_type, evidence):
                members[len(self.all)] = group
                self.all.append(_template(page_type, group))

    def _weight(self, place: int) -> float:
        return 1 - self.commonness[place] + LEAST_WEIGHT if place in self.commonness else UNKNOWN_WEIGHT

    def _likeness(self, shape: Set[int], places: Mapping[int, float]) -> float:
        shared = sum(self._weight(place) * share for place, share in places.items() if place in shape)
        sizes = sum(map(self._weight, shape)) * sum(self._weight(place) * share**2 for place, share in places.items())
        return shared / math.sqrt(sizes) if shared else 0

    def _fits(self, page: PageSummary) -> Iterable[tuple[float, float, int]]:
        """For each template that the page fits: its factor, the page's likeness to it, and its number."""
        for number, template in enumerate(self.all):
            likeness = self._likeness(page.shape, template.places)
            # An "About us" page is often built much like an article, so a page of the menu needs both signs.
            needs_both = page.address in self.menu and not type_named(template.page_type).is_index
            if template.has_pattern(page.pattern) and likeness >= (BUILT_ALIKE if needs_both else RELATED):
                yield BUILT_ALIKE_FACTOR * ADDRESS_FACTOR, likeness, number
            elif likeness >= BUILT_ALIKE and not needs_both:
                yield BUILT_ALIKE_FACTOR, likeness, number

    def _doubts(self, page: PageSummary, things: PageTemplate) -> Iterable[tuple[float, str]]:
        name = things.page_type
        if not things.has_pattern(page.pattern):  # which a redesign would keep
            yield UNLIKE_FACTOR, f"It is not built like the site's {name} pages"
        if lacking := things.lacking(page):
            yield LACKING_FACTOR ** len(lacking), f"It lacks the {', '.join(lacking)} of the site's {name} pages"
        if page.address in self.menu:
            yield MENU_FACTOR, f"It is in the site's menu, and the site's {name} pages are built otherwise"

    def _firmness(self, group: list[PageSummary]) -> tuple[float, str]:
        """Groups of sure things come first, for the others to be compared with."""
        names = [name for name in group[0].odds if not type_named(name).is_index]
        worth = [MENU_FACTOR if page.address in self.menu else 1 for page in group]
        sums = (np.dot(worth, [page.odds[name] ** 3 for page in group]) for name in names)
        return max(sums, default=0), group[0].url

    def _groups(self, pages: Sequence[PageSummary]) -> list[list[PageSummary]]:
        """Average-link clustering."""
        places = sorted(shares([page.shape for page in pages]))
        vectors = np.array([[place in page.shape for place in places] for page in pages], float)
        vectors *= np.sqrt([self._weight(place) for place in places])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        groups, likeness = [[page] for page in pages], vectors @ vectors.T
        np.fill_diagonal(likeness, -np.inf)
        while likeness.max() >= SAME_GROUP:
            kept, gone = sorted(divmod(int(likeness.argmax()), len(pages)))
            merged = np.average(likeness[[kept, gone]], axis=0, weights=[len(groups[kept]), len(groups[gone])])
            likeness[kept] = likeness[:, kept] = merged
            likeness[gone] = likeness[:, gone] = -np.inf
            groups[kept], groups[gone] = groups[kept] + groups[gone], []
        return list(filter(None, groups))


def _is_sure(page_type: str, evidence: list[TypeEvidence]) -> bool:
    """A few pages that are doubtful things one by one do not make each other certain. Many do."""
    odds = [one.odds[page_type] for one in evidence]
    return type_named(page_type).is_index or fmean(odds) >= SURE_GROUP or sum(odds) >= ENOUGH_THINGS


def _template(page_type: str, pages: list[PageSummary]) -> PageTemplate:
    read = [page.answered for page in pages if page.read_as == page_type]
    patterns = [
        pattern
        for pattern in shares([[page.pattern] for page in pages])
        if fmean(page.odds[page_type] for page in pages if page.pattern == pattern) >= LEAST_OWN_ODDS
    ]
    return PageTemplate(
        page_type,
        len(pages),
        shares([page.shape for page in pages], 0.2, MOST_TEMPLATE_PLACES),
        patterns,
        sorted(shares(read, USUAL)),
    )
