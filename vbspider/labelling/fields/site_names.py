"""The names that a site goes by, which its software also gives as every page's author."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.fields.candidates import LEAST_IN_VIEW
from vbspider.labelling.fields.title import LONGEST, SEPARATOR
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.values.name_words import listed
from vbspider.values.unspaced_names import is_chinese_name, is_outlet

AFFIX = re.compile(r"^(?:the |www\.)|\.[a-z]{2,3}$", re.IGNORECASE)
MASTHEAD = 15  # passages from the page's top, in which its name may link to its home page
LOGO_SPANS = 3  # the first inline elements of such a passage
OWN_BYLINE = range(1, 8)  # passages after the headline, where the site's name is its byline even without "By"
BYLINE = range(-2, 15)  # where another name may be the byline
LIKELY_UNLABELLED = 1.5 * LEAST_IN_VIEW  # the probability that such a name needs without "By"
MOST_NAME_WORDS = 3
WORD_SAMPLE = 500  # passages, from which the page's common words are taken


def site_key(name: str) -> str:
    """
    >>> site_key("The Harbour Post") == site_key("harbourpost.com")
    True
    """
    return squash(AFFIX.sub("", name.strip()))


def site_keys(reading: Reading) -> set[str]:
    """From what the page declares, the end of its tab's title, and the link to its home page."""
    names = [claim.value for field in ("site_name", "publisher") for claim in reading.declared.claims(field)]
    names += SEPARATOR.split(reading.tree.head.get("title", "")[:LONGEST])[1:][-1:]
    home = reading.address("/")
    for passage in reading.passages[: min(reading.headline, MASTHEAD)]:
        links = (span for span in passage.spans[:LOGO_SPANS] if span.href and reading.address(span.href) == home)
        names += [passage.text[span.start : span.end] for span in links]
    return set(map(site_key, names)) - {""}


def is_labelled(one: Candidate) -> bool:
    """Whether words such as "By" stand before the names."""
    return bool(one.features.get("says_author") or one.features.get("follows_author"))


def is_marked(one: Candidate) -> bool:
    """Whether their class names or links say "author"."""
    return bool(one.features["named_author"] or one.features["links_to_author"])


def _is_personal(reading: Reading, name: str) -> bool:
    """Whether the site bears its writer's name. A firm's is made of common words, or is declared as a publisher's."""
    declared, parts = reading.declared, name.split()
    roles = {
        field
        for field in ("person", "site_name", "publisher")
        for claim in declared.claims(field)
        if claim.value == name
    }
    if "publisher" in roles and "person" not in roles:
        return False
    if len(parts) == 1:  # many a Chinese site's name could be a person's
        return roles != {"site_name"} and is_chinese_name(name) and not is_outlet(name)
    common = {word for passage in reading.passages[:WORD_SAMPLE] for word in passage.text.split()} | listed(
        "outlet_words"
    )
    return len(parts) <= MOST_NAME_WORDS and all(part[0].isupper() and part.lower() not in common for part in parts)


def without_site(reading: Reading, rows: Sequence[Candidate], ranked: Ranked) -> Ranked:
    """The site is the author only where a byline says so, or where it bears its writer's name."""
    if not ranked:
        return ranked
    keys, (best, score) = site_keys(reading), ranked[0]
    own_names = keys | set(map(site_key, (urlsplit(reading.url).hostname or "").split(".")[:-1]))
    shown = [one for one in rows if one.key == best.key and one.at >= 0]
    if not own_names.issuperset(map(site_key, best.value)) or any(
        one.at - reading.headline in OWN_BYLINE for one in shown
    ):
        return ranked
    others = [pair for pair in ranked[1:] if own_names.isdisjoint(map(site_key, pair[0].value))]
    for rival, own in others:
        near = [one for one in rows if one.key == rival.key and one.at >= 0 and one.at - reading.headline in BYLINE]
        if any(map(is_labelled, near)) or (near and own > LIKELY_UNLABELLED):
            return [(rival, own + score)]
    is_signed = any(is_labelled(one) or is_marked(one) for one in shown)
    is_only_host = site_key(best.value[0]) not in keys  # which may be named after its writer
    return ranked if is_signed or is_only_host or _is_personal(reading, best.value[0]) else others
