"""Authors, a whole list at a time: a byline, its linked names, a row of names set alike, or what the page declares."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.labelling.cues import any_named, named
from vbspider.labelling.fields.candidates import (
    LEAST_IN_VIEW,
    Candidate,
    Ranked,
    covering,
    names_around,
    shown,
    tabulate,
)
from vbspider.labelling.fields.site_names import without_site
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import HAS_CJK, likeness, name_key, squash, words
from vbspider.values.names import byline_cue, embedded_byline, read_names
from vbspider.values.unspaced_names import is_chinese_name, is_outlet

LONGEST_BYLINE = 200
MOST_PASSAGES = 36
MOST_AUTHORS = 500
DEEPEST_NAME = 3  # a name is among the first passages of its entry in a list
CONJUNCTION = re.compile(r"^(?:,? ?and|&|und|et|y) ")
INITIAL = re.compile(r"\b[A-Z]\.")
ABBREVIATED = re.compile(r"[a-z],? [A-Z]{1,3}$")


class ShownNames(NamedTuple):
    """Names read from one passage in one way."""

    passage: Passage
    names: list[str]
    way: str  # "line", "embedded", or the tag of the inline elements that hold them


def _passages(reading: Reading) -> list[int]:
    passages, features, (first, last) = reading.passages, reading.features, reading.body_bounds()
    index, at, is_paper = np.arange(len(passages)), reading.headline, reading.page_type == "paper"
    end = min(max(first, at + 60), at + 2 * MOST_AUTHORS) if is_paper else min(max(first, at + 10), at + 16)
    close = (
        ((index > at - 6) & (index < end))
        | (np.abs(index - first + 2) < 4)
        | ((index >= last - 1) & (index < last + 7))
    )
    # Menus are most of a page's short passages, and none of its bylines.
    far = ~close & (features["size"] < 100) & (features["in_nav"] + features["in_footer"] * (index > last + 20) == 0)
    names, outline = reading.outline.names, reading.outline
    for one, own, around in np.column_stack([index, outline.own, outline.around[0]])[far][:1500].tolist():
        close[one] = any_named("author", names[own]) or any_named("author", names[around])
        for span in passages[one].spans:
            if named("author", span.names + " " + span.href):
                close[one] = True
    close[at] = False
    nearest = reading.nearest(np.flatnonzero(close), 2 * MOST_AUTHORS if is_paper else MOST_PASSAGES)
    return sorted({*nearest, *reading.pointed("authors")})


def _credits(reading: Reading, passage: Passage) -> Iterator[ShownNames]:
    text = passage.text
    listed = reading.page_type == "paper" and reading.features["capitals_per_word"][passage.index] > 0.35
    is_prose = len(text) > 60 and reading.body_scores[passage.index] > 0.9
    is_line = listed or (len(text) <= LONGEST_BYLINE and not is_prose)
    for span in passage.spans if is_line else ():
        if span.tag == "sup":  # an affiliation mark would be read as part of a name
            text = text[: span.start] + ",".ljust(span.end - span.start) + text[span.end :]
    if whole := is_line and read_names(CONJUNCTION.sub("", text)):
        yield ShownNames(passage, whole, "line")
    elif len(text) > 20 and (embedded := embedded_byline(text)):
        yield ShownNames(passage, embedded, "embedded")
    marked: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for span in passage.spans[: 6 * MOST_AUTHORS if listed else 12]:
        if span.end - span.start < min(len(text), 80) and (is_line or named("author", span.names + span.href)):
            kind = (span.tag, span.names.partition(" ")[0], named("author", span.href))
            marked[kind] += read_names(text[span.start : span.end])[:3]
    for (tag, _, _), names in marked.items():
        if names:
            yield ShownNames(passage, names, tag)


def _rows_of_names(reading: Reading, credits: list[ShownNames]) -> Iterator[tuple[list[ShownNames], float]]:
    """For each box whose like children open with a name: those credits, and the share of children with one."""
    outline = reading.outline
    opening: dict[tuple[int, str, bool], dict[int, ShownNames]] = defaultdict(dict)
    for credit in credits:
        at = credit.passage.index
        child = int(outline.own[at])
        if outline.last[child] - outline.first[child] > 1:  # one of several lines of its own element
            opening[child, "br", credit.way == "line"].setdefault(-at, credit)
        while child and at - outline.first[child] < DEEPEST_NAME:
            for linked in {credit.way == "line", False}:
                opening[int(outline.parent[child]), outline.outermost[child].tag, linked].setdefault(child, credit)
            child = int(outline.parent[child])
    for (group, tag, _), found in opening.items():
        if len(found) > 1:
            alike = sum(
                outline.outermost[child].tag == tag for child in np.flatnonzero(outline.parent == group).tolist()
            )
            yield list(found.values()), len(found) / (alike or outline.last[group] - outline.first[group])


def _lists(reading: Reading, credits: list[ShownNames]) -> Iterator[tuple[list[ShownNames], float]]:
    """Each credit and each row of credits: with all their names, and with the first of each (a role may follow)."""
    for run, coverage in (*(([credit], 0.0) for credit in credits), *_rows_of_names(reading, credits)):
        yield run, coverage
        if any(len(credit.names) > 1 for credit in run):
            yield [credit._replace(names=credit.names[:1], way="first") for credit in run], coverage


def _shown(reading: Reading, credits: list[ShownNames]) -> Iterator[Candidate]:
    found: dict[tuple[int, frozenset[str]], Candidate] = {}
    for run, coverage in _lists(reading, credits):
        passage, text = run[0].passage, run[0].passage.text
        names = {name_key(name): name for credit in run for name in credit.names}
        key = frozenset(names)
        if (passage.index, key) not in found:
            start = max(text.find(run[0].names[0]), 0)
            end = min(max(text.find(run[0].names[-1], start), start) + len(run[0].names[-1]), len(text))
            spans = covering(passage, start, min(start + len(run[0].names[0]), end))
            label = reading.passages[passage.index - 1].text if passage.index else ""
            read = sum(len(name) for credit in run for name in credit.names)
            features = {
                "named_author": named("author", names_around(passage, spans)),
                "links_to_author": any(named("author", span.href) or named("user", span.href) for span in spans),
                "topic": any(named("topic", span.href) or named("topic", span.names) for span in spans),
                "lines": len(run),
                "coverage": coverage,
                "reach": run[-1].passage.index - passage.index,
                "read_share": read / sum(len(credit.passage.text) for credit in run),
                f"says_{byline_cue(text[:LONGEST_BYLINE])}": 1,
                f"follows_{byline_cue(label) if len(label) < 20 else None}": 1,
            }
            one = found[passage.index, key] = shown(reading, passage, start, end, [*names.values()], key, **features)
            one.end = run[-1].passage.index + 1
        found[passage.index, key].features[
            "way_" + (run[0].way if run[0].way in ("line", "embedded", "first", "pointed", "a") else "span")
        ] = 1
    yield from found.values()


def _whole_lists(candidates: list[Candidate]) -> list[Candidate]:
    """A paper credits everyone, by full name: one name out of a clean list is no answer."""
    clean = [
        one
        for one in candidates
        if all(HAS_CJK.search(name) or re.search(r"\w[ .]+\w\w|\w\w,? \w", name) for name in one.value)
    ]
    listed = {
        name for one in clean if len(one.value) > 1 and not 0 < one.features["coverage"] < 0.5 for name in one.value
    }
    return [one for one in clean if len(one.value) > 1 or one.value[0] not in listed]


def _declared(reading: Reading) -> Iterator[Candidate]:
    lists: dict[str, dict[str, str]] = defaultdict(dict)
    claims = reading.declared.claims("author")[: 2 * MOST_AUTHORS]
    one_each = {claim.source for claim in claims if ";" not in claim.value}
    for claim in (claim for claim in claims if ";" not in claim.value or claim.source not in one_each):
        # Citation tags hold exact names, and a desk or a company may not look like a name at all.
        cited = [name.strip() for name in claim.value.split(";") if squash(name)]
        is_exact = claim.source in ("citation", "dc") and all(name.count(",") == 1 and len(name) < 40 for name in cited)
        names = cited if is_exact else read_names(claim.value)
        lists[claim.source] |= {name_key(name): name for name in names}
        if not names and len(claim.value) < 40 and any(map(str.isalpha, claim.value)) and "@" not in claim.value:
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


def _rows(reading: Reading) -> Table:
    credits = [credit for at in _passages(reading) for credit in _credits(reading, reading.passages[at])]
    for passage in (reading.passages[at] for at in reading.pointed("authors")):  # a handle need not look like a name
        end = next((span.start for span in passage.spans if span.tag == "sup"), None)
        pieces = [passage.text[:end], *(passage.text[span.start : span.end] for span in passage.spans[:6])]
        credits += [
            ShownNames(passage, [piece.strip()], "pointed") for piece in pieces if len(piece) < 60 and squash(piece)
        ]
    on_page, declared = list(_shown(reading, credits)), list(_declared(reading))
    if reading.page_type == "paper":
        on_page = _whole_lists(on_page)
    if len(on_page) > 4 * MOST_PASSAGES:  # a long list of authors gives a candidate for each of them
        kept = set(
            sorted(on_page, key=lambda one: abs(one.at - reading.headline) / len(one.value))[: 4 * MOST_PASSAGES]
        )
        on_page = [one for one in on_page if one in kept]
    site = [squash(claim.value) for name in ("site_name", "publisher") for claim in reading.declared.claims(name)]
    host, title = squash(urlsplit(reading.url).hostname or ""), squash(reading.passages[reading.headline].text)
    tab = squash(reading.tree.head.get("title", ""))
    cued = {
        key
        for one in on_page
        if one.features.get("says_author") or one.features.get("follows_author")
        for key in one.key
    }
    marked = {
        key for one in on_page if one.features["named_author"] or one.features["links_to_author"] for key in one.key
    }
    topics = {one.key for one in on_page if one.features["topic"]}
    stated = {key for one in declared for key in one.key}
    mentions = Counter(
        key for key, _ in {(name_key(name), credit.passage.index) for credit in credits for name in credit.names}
    )
    for one in (candidates := on_page + declared):
        own = one.key
        parts, flat = [name.split() for name in one.value], squash(one.value[0])
        wider = [other for other in on_page if own < other.key and other.at <= one.at < other.end]
        one.context = {*one.context, *words(" ".join(one.value[:4]))}
        one.features |= {
            "names": len(own),
            "shortest": min(map(len, one.value)),
            "longest": max(map(len, one.value)),
            "fewest_words": min(map(len, parts)),
            "most_words": max(map(len, parts)),
            "capitalised": min(sum(word[0].isupper() for word in name) / len(name) for name in parts),
            "with_initials": _share(INITIAL, one.value),
            "abbreviated": _share(ABBREVIATED, one.value),
            "mixes_scripts": 0 < _share(HAS_CJK, one.value) < 1,
            "chinese_names": fmean(map(is_chinese_name, one.value)) if HAS_CJK.search(one.value[0]) else -1,
            "chinese_page": (reading.language or "").startswith("zh"),
            "outlet": is_outlet(one.value[0]),
            "shouted": one.value[0].isupper(),
            "is_site": flat in host or flat in site,
            "like_site": any(name and (name in flat or flat in name) for name in site),
            "in_title": flat in title,
            "links_to_topic": own in topics,
            "in_tab": flat in tab,
            "cued_share": len(own & cued) / len(own),
            "marked_share": len(own & marked) / len(own),
            "declared_share": len(own & stated) / len(own),
            "like_declared": likeness(own, stated) if stated else np.nan,
            "cued_left_out": len(cued - own),
            "marked_left_out": len(marked - own),
            "least_mentions": min(map(mentions.__getitem__, own)),
            "mean_mentions": sum(map(mentions.__getitem__, own)) / len(own),
            "wider_by": max((len(other.key) for other in wider), default=len(own)) - len(own),
            "wider_is_clean": any(min(len(name.split()) for name in other.value) > 1 for other in wider),
            "is_paper": reading.page_type == "paper",
        }
    return tabulate(reading, candidates)


def _spells_out(name: str, short: str) -> bool:
    """Whether it is "Lee AB" with the given names written out."""
    surname, _, initials = short.rpartition(" ")
    return bool(ABBREVIATED.search(short)) and name.endswith(" " + surname.rstrip(",")) and name[0] == initials[0]


def _fuller(reading: Reading, ranked: Ranked) -> tuple[Candidate, float] | None:
    """A rival on the page that says more than the best one: the given names, or the co-authors in the byline."""
    best = ranked[0][0]
    for one, score in ranked[1:]:
        if one.at >= 0 and len(one.value) == len(best.value) and all(map(_spells_out, one.value, best.value)):
            return one, score
        is_byline = one.features.get("says_author") and one.features.get("way_line") and one.end == one.at + 1
        if is_byline and best.key < one.key and 0 < one.at - reading.headline < 12 and score > LEAST_IN_VIEW:
            return one, score
    return None


def _review(reading: Reading, ranked: Ranked) -> Ranked:
    """A byline by the headline goes before an author tag, which often holds the editor or a Chinese page's outlet."""
    if reading.page_type == "paper":  # it has authors, so "none" is no rival
        total = sum(score for _, score in ranked) + 0.1
        ranked = [(one, score / min(total, 1)) for one, score in ranked]
    rows = reading.tables[AUTHORS.name].rows
    credited = {one.key for one in rows if one.features.get("says_author")}
    ranked = [pair for pair in ranked if not pair[0].features["outlet"] or pair[0].key in credited]
    if reading.page_type != "paper":
        ranked = without_site(reading, rows, ranked)
    if ranked and (whole := _fuller(reading, ranked)):
        return [(whole[0], whole[1] + ranked[0][1])]
    if ranked and not any(one.at >= 0 and one.key & ranked[0][0].key for one in rows):
        for one, score in ranked[1:]:
            if one.key in credited and 0 < one.at - reading.headline < 5 and score > 2 * LEAST_IN_VIEW:
                return [(one, score + ranked[0][1] / 2), ranked[0]]
    return ranked


AUTHORS = Task("authors", _rows, "authors", review=_review, pointable=True)
