"""Authors, a whole list at a time: the lists that a page shows (see author_lists.py) and those that it declares."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from urllib.parse import urlsplit

import numpy as np

from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.fields.author_lists import MOST_AUTHORS, ShownNames, shown_lists, shown_names
from vbspider.labelling.fields.candidates import LEAST_IN_VIEW, tabulate
from vbspider.labelling.fields.site_names import is_labelled, is_marked, without_site
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import HAS_CJK, likeness, name_key, squash, words
from vbspider.values.names import read_names
from vbspider.values.unspaced_names import is_chinese_name, is_outlet

LONGEST_DECLARED_NAME = 40  # characters
NAMES_AS_CONTEXT = 4  # the words of the first few are evidence, as "Staff" or "Reuters" is
NO_AUTHORS = 0.1  # the most probability that "none" keeps on a paper's page, against that of all the lists
UNDER_HEADLINE = 5  # passages, within which a byline goes before an author tag
LIKELY_BYLINE = 2 * LEAST_IN_VIEW  # and the probability that it needs for that
INITIAL = re.compile(r"\b[A-Z]\.")
ABBREVIATED = re.compile(r"[a-z],? [A-Z]{1,3}$")


def _declared(reading: Reading) -> Iterator[Candidate]:
    lists: dict[str, dict[str, str]] = defaultdict(dict)
    claims = reading.declared.claims("author")[: 2 * MOST_AUTHORS]
    one_each = {claim.source for claim in claims if ";" not in claim.value}
    for claim in (claim for claim in claims if ";" not in claim.value or claim.source not in one_each):
        # Citation tags hold exact names, and a desk or a company may not look like a name at all.
        cited = [name.strip() for name in claim.value.split(";") if squash(name)]
        inverted = all(name.count(",") == 1 and len(name) < LONGEST_DECLARED_NAME for name in cited)
        names = cited if inverted and claim.source in ("citation", "dc") else read_names(claim.value)
        names = names or (cited if claim.source == "citation" and "@" not in claim.value else [])
        lists[claim.source] |= {name_key(name): name for name in names}
        if (
            not names
            and len(claim.value) < LONGEST_DECLARED_NAME
            and any(map(str.isalpha, claim.value))
            and "@" not in claim.value
        ):
            lists["unread"][name_key(claim.value)] = claim.value
    for source, given in lists.items():
        own = {key: name for key, name in given.items() if HAS_CJK.search(name)}
        entries = own if 2 * len(own) == len(given) > 2 else given  # the same people again, in Latin letters
        if entries:
            yield Candidate(list(entries.values()), frozenset(entries), -1, source)
        if len(entries) > 1 and source != "citation":
            yield Candidate([*entries.values()][:1], frozenset([*entries][:1]), -1, source + "_first")


def _share(sign: re.Pattern[str], names: list[str]) -> float:
    return len(list(filter(sign.search, names))) / len(names)


def _spelling(names: list[str]) -> dict[str, float]:
    """How much they look like people's names."""
    parts = [name.split() for name in names]
    return {
        "shortest": min(map(len, names)),
        "longest": max(map(len, names)),
        "fewest_words": min(map(len, parts)),
        "most_words": max(map(len, parts)),
        "capitalised": min(sum(word[0].isupper() for word in name) / len(name) for name in parts),
        "with_initials": _share(INITIAL, names),
        "abbreviated": _share(ABBREVIATED, names),
        "mixes_scripts": 0 < _share(HAS_CJK, names) < 1,
        "chinese_names": fmean(map(is_chinese_name, names)) if HAS_CJK.search(names[0]) else -1,
        "outlet": is_outlet(names[0]),
        "shouted": names[0].isupper(),
    }


def _add_page_features(reading: Reading, candidates: list[Candidate]) -> None:
    """What kind of page it is, and whether the first name is that of its site or its subject."""
    site = [squash(claim.value) for name in ("site_name", "publisher") for claim in reading.declared.claims(name)]
    host, title = squash(urlsplit(reading.url).hostname or ""), squash(reading.passages[reading.headline].text)
    tab = squash(reading.tree.head.get("title", ""))
    for one in candidates:
        first = squash(one.value[0])
        one.features |= {
            "chinese_page": (reading.language or "").startswith("zh"),
            "is_paper": reading.page_type == "paper",
            "is_site": first in host or first in site,
            "like_site": any(name and (name in first or first in name) for name in site),
            "in_title": first in title,
            "in_tab": first in tab,
        }


def _add_agreement(on_page: list[Candidate], declared: list[Candidate], credits: list[ShownNames]) -> None:
    """How each list stands to the others: the names that it shares with them, and those that it leaves out."""
    labelled = {key for one in on_page if is_labelled(one) for key in one.key}
    marked = {key for one in on_page if is_marked(one) for key in one.key}
    stated = {key for one in declared for key in one.key}
    topics = {one.key for one in on_page if one.features["topic"]}
    places = {(name_key(name), credit.passage.index) for credit in credits for name in credit.names}
    mentions = Counter(key for key, _ in places)
    for one in on_page + declared:
        own = one.key
        wider = [other for other in on_page if own < other.key and other.at <= one.at < other.end]
        one.features |= {
            "names": len(own),
            "links_to_topic": own in topics,
            "cued_share": len(own & labelled) / len(own),
            "marked_share": len(own & marked) / len(own),
            "declared_share": len(own & stated) / len(own),
            "like_declared": likeness(own, stated) if stated else np.nan,
            "cued_left_out": len(labelled - own),
            "marked_left_out": len(marked - own),
            "least_mentions": min(map(mentions.__getitem__, own)),
            "mean_mentions": sum(map(mentions.__getitem__, own)) / len(own),
            "wider_by": max((len(other.key) for other in wider), default=len(own)) - len(own),
            "wider_is_clean": any(min(len(name.split()) for name in other.value) > 1 for other in wider),
        }


def _rows(reading: Reading) -> Table:
    credits = shown_names(reading)
    on_page, declared = shown_lists(reading, credits), list(_declared(reading))
    for one in (candidates := on_page + declared):
        one.context = {*one.context, *words(" ".join(one.value[:NAMES_AS_CONTEXT]))}
        one.features |= _spelling(one.value)
    _add_page_features(reading, candidates)
    _add_agreement(on_page, declared, credits)
    return tabulate(reading, candidates)


def _byline_first(reading: Reading, ranked: Ranked, credited: set[frozenset[str]]) -> Ranked:
    """A byline by the headline goes before an author tag that names nobody in view: that is often the editor."""
    if ranked and not any(one.at >= 0 and one.key & ranked[0][0].key for one in reading.tables[AUTHORS.name].rows):
        for one, score in ranked[1:]:
            if one.key in credited and 0 < one.at - reading.headline < UNDER_HEADLINE and score > LIKELY_BYLINE:
                return [(one, score + ranked[0][1] / 2), ranked[0]]  # the tag still casts doubt
    return ranked


def _spelled_out(ranked: Ranked) -> Ranked:
    """The names in view go before the same people's declared as "Smith AB"."""
    if not ranked or not (cited := ranked[0][0]).features["abbreviated"]:
        return ranked
    surnames = [squash(name.rpartition(" ")[0]) for name in cited.value]
    for one, score in ranked[1:]:
        is_full = len(one.value) == len(surnames) and not one.features["abbreviated"]
        if is_full and all(surname in squash(name) for surname, name in zip(surnames, one.value, strict=True)):
            return [(one, score + ranked[0][1]), *(pair for pair in ranked[1:] if pair[0] is not one)]
    return ranked


def _review(reading: Reading, ranked: Ranked) -> Ranked:
    """A paper has authors. An outlet or the site itself is an author only where a byline credits it."""
    rows, is_paper = reading.tables[AUTHORS.name].rows, reading.page_type == "paper"
    if is_paper:
        total = min(sum(score for _, score in ranked) + NO_AUTHORS, 1)
        ranked = _spelled_out([(one, score / total) for one, score in ranked])
    credited = {one.key for one in rows if one.features.get("says_author")}
    ranked = [pair for pair in ranked if not pair[0].features["outlet"] or pair[0].key in credited]
    return _byline_first(reading, ranked if is_paper else without_site(reading, rows, ranked), credited)


AUTHORS = Task("authors", _rows, "authors", review=_review, pointable=True)
