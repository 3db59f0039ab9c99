"""Which labelled pages are one site's, and what that site's pages of a type have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from vbspider.labelling.correction import site_of
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.templates import Template, page_marks
from vbspider.labelling.text import likeness

SHARED = 0.7  # the share of a site's pages that must have a mark: all of three, but not all of thirty
SAME_PLACES = 0.6  # the likeness from which two pages without an address are taken as one site's


def _places(evidence: PageEvidence) -> set[str]:
    return {mark for mark in evidence.page_marks if mark.startswith("place=")}


def name_sites(pages: Sequence[PageEvidence]) -> list[str]:
    """Pages without an address are grouped by their look, under a name that is no address."""
    firsts: list[set[str]] = []
    names = []
    for page in pages:
        if urlsplit(page.reading.url).hostname:
            names.append(site_of(page.reading.url))
            continue
        places = _places(page)
        number = next((at for at, one in enumerate(firsts) if likeness(places, one) >= SAME_PLACES), len(firsts))
        firsts += [places] * (number == len(firsts))
        names.append(f"saved pages {number + 1}")
    return names


def _shared(pages: Sequence[Iterable[str]]) -> set[str]:
    counts = Counter(mark for marks in pages for mark in set(marks))
    return {mark for mark, count in counts.items() if count >= SHARED * len(pages)}


def _record_lines(evidence: PageEvidence, values: Sequence[Sequence[int]]) -> range:
    """From the headline to the values, each where it stands nearest to the headline. Without values, the main text."""
    headline = evidence.reading.headline
    nearest = [min(lines, key=lambda at: abs(at - headline)) for lines in values if lines]
    lines = [headline, *(nearest or evidence.reading.body_bounds())]
    return range(max(min(lines) - (min(lines) < headline), 0), max(lines) + 1)


def fit_template(pages: Sequence[tuple[PageEvidence, list[list[int]]]], others: Sequence[PageEvidence]) -> Template:
    """Each page comes with the lines of each of its values. `others` are the site's pages of other types."""
    record = _shared([page_marks(page.reading, _record_lines(page, values)) for page, values in pages])
    look = _shared([page.page_marks for page, _ in pages]) if len(pages) > 1 else set()
    if len(pages) == 1:  # its texts and most of its address are its own
        record = {mark for mark in record if not mark.startswith(("says=", "address=")) or "=depth" in mark}
    single = {mark for mark in record if mark.startswith(("place=", "says="))}
    single = {mark for mark in single if all(page.page_marks[mark] <= 1 for page, _ in pages)}
    telling = record.difference(*(other.page_marks for other in others))
    look = {mark for mark in look if not mark.startswith("address=")}
    return Template(sorted(look), sorted(telling if len(telling) > 2 else record), sorted(single))
