"""Learning from a sample of pages, and telling which of them the new profile would read otherwise."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from vbspider.profiles.mending import is_mended
from vbspider.profiles.profile import Profile
from vbspider.profiles.summary import PageSummary


class PageReview(NamedTuple):
    template: int | None
    version: int
    odds: dict[str, float] | None  # of the page types, if the likeliest is now another
    is_mended: bool


def review(known: bytes, sample: Sequence[bytes], model: str) -> tuple[bytes, list[PageReview]]:
    """The `known` profile with what the sample adds, and what it makes of each of those pages."""
    profile, pages, reviews = Profile.loads(known, model), list(map(PageSummary.loads, sample)), []
    profile.learn(pages)
    for page in pages:
        evidence = profile.templates.evidence(page)
        odds = evidence.odds if evidence.page_type != max(page.odds, key=page.odds.__getitem__) else None
        version = profile.versions.get(evidence.page_type, 0)
        reviews.append(PageReview(evidence.template, version, odds, is_mended(profile, page, evidence)))
    return profile.dumps() if profile.templates.all else b"", reviews
