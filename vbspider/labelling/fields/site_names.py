"""The names that a site goes by, which its software also gives as every page's author."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from vbspider.labelling.fields.candidates import LEAST_IN_VIEW, Candidate, Ranked
from vbspider.labelling.fields.title import SEPARATOR
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import name_key, squash
from vbspider.values.name_words import listed
from vbspider.values.unspaced_names import is_chinese_name, is_outlet

AFFIX = re.compile(r"^(?:the |www\.)|\.[a-z]{2,3}$", re.IGNORECASE)
MASTHEAD = BYLINE = 15  # passages from the page's top, and from the headline


def site_key(name: str) -> str:
    """
    >>> site_key("The Harbour Post") == site_key("harbourpost.com")
    True
    """
    return squash(AFFIX.sub("", name.strip()))


def site_keys(reading: Reading) -> set[str]:
    """From what the page declares, the end of its tab's title, and the link to its home page."""
    names = [claim.value for field in ("site_name", "publisher") for claim in reading.declared.claims(field)]
    names += SEPARATOR.split(reading.tree.head.get("title", "")[:300])[1:][-1:]
    home = reading.address("/")
    for passage in reading.passages[: min(reading.headline, MASTHEAD)]:
        links = (span for span in passage.spans[:3] if span.href and reading.address(span.href) == home)
        names += [passage.text[span.start : span.end] for span in links]
    return set(map(site_key, names)) - {""}


def _is_byline(one: Candidate) -> bool:
    return bool(one.features.get("says_author") or one.features.get("follows_author"))


def _is_signed(one: Candidate) -> bool:
    return _is_byline(one) or bool(one.features["named_author"] or one.features["links_to_author"])


def _is_personal(reading: Reading, name: str) -> bool:
    """Whether the site bears its writer's name. A firm's is made of common words, or is declared as a publisher's."""
    declared, parts = reading.declared, name.split()
    roles = {
        field
        for field in ("person", "site_name", "publisher")
        for claim in declared.claims(field)
        if claim.value == name
    }
    is_person = "person" in roles or not roles
    if len(parts) == 1:
        return is_person and is_chinese_name(name) and not is_outlet(name)
    common = {word for passage in reading.passages[:500] for word in passage.text.split()} | listed("outlet_words")
    return is_person and len(parts) < 4 and all(part[0].isupper() and part.lower() not in common for part in parts)


def without_site(reading: Reading, rows: Sequence[Candidate], ranked: Ranked) -> Ranked:
    """The site is the author only where a byline says so, as on a personal blog, and names nobody else."""
    if not ranked:
        return ranked
    keys, (best, score) = site_keys(reading), ranked[0]
    hosts = set(map(site_key, (urlsplit(reading.url).hostname or "").split(".")[:-1]))
    people = [name for name in best.value if site_key(name) not in keys | hosts]
    if len(people) == len(best.value):
        return ranked
    others = [pair for pair in ranked[1:] if not any(site_key(name) in keys | hosts for name in pair[0].value)]
    if people:
        whole = next((pair for pair in others if pair[0].value == people), None)
        return (
            [(whole[0], whole[1] + score)]
            if whole
            else [(replace(best, value=people, key=frozenset(map(name_key, people))), score)]
        )
    shown = [one for one in rows if one.key == best.key and one.at >= 0]
    by_headline = [one for one in shown if 0 < one.at - reading.headline < BYLINE / 2]
    for rival, own in others:
        near = [one for one in rows if one.key == rival.key and one.at >= 0 and -3 < one.at - reading.headline < BYLINE]
        if by_headline:  # the site's own byline stands, unless another is as plain
            replaces = own > LEAST_IN_VIEW and any(one.features.get("says_author") for one in near)
        else:
            replaces = any(map(_is_byline, near)) or (bool(near) and own > 1.5 * LEAST_IN_VIEW)
        if replaces:
            return [(rival, own + score)]
    # A host that is named after its writer is no evidence against them.
    stands = by_headline or any(map(_is_signed, shown)) or site_key(best.value[0]) not in keys
    return ranked if stands or _is_personal(reading, best.value[0]) else others
