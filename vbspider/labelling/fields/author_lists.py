"""Lists of names in view that may be the authors: a byline, its links, or a row of names set alike."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cues import any_named, named
from vbspider.labelling.fields.candidates import covering, names_around, shown
from vbspider.labelling.looks import SURE
from vbspider.labelling.outline import Mask
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import HAS_CJK, name_key, squash
from vbspider.values.names import byline_cue, embedded_byline, read_names

# Where names are looked for, in passages. These only keep the candidates few: the model chooses among them.
ABOVE_HEADLINE = 6
BELOW_HEADLINE = 10, 16  # at least, and at most, on the way to the text
BELOW_PAPER_TITLE = 60  # at least: each author and affiliation may be a passage
ABOVE_TEXT, INTO_TEXT, BELOW_TEXT = 6, 2, 7
ARTICLE_FOOTER = 20  # a <footer> further below the text is the site's
MOST_SEARCHED = 1500  # other short passages, whose class names are searched for "author"
MOST_PASSAGES = 36
MOST_LISTS = 4 * MOST_PASSAGES
MOST_AUTHORS = 500
DEEPEST_NAME = 3  # a name is among the first passages of its entry in a list
# In characters.
LONGEST_BYLINE = 200
LONGEST_MARKED_LINE = 100  # far from the text, where only its class name or link recommends it
LONGEST_MARKED_NAMES = 80  # in one inline element
LONGEST_HANDLE = 60
LONGEST_LABEL = 20  # "Written by", in a passage of its own
SHORTEST_SENTENCE = 60  # a shorter line may be a byline, however sure the model is that it is text
SHORTEST_EMBEDDING = 20  # text that holds a byline, as in "LONDON (Reporting by Ann Lee)"

NAME_LIKE = 0.35  # capitals for each word, from which a long line on a paper's page may be its list of authors
MOST_SPANS, SPANS_PER_AUTHOR = 12, 6  # a paper's author has a link, marks and icons
MOST_IN_SPAN = 3  # names
FULL_ROW = 0.5  # the share of like boxes that must open with a name for the row to be a list of authors
FULL_NAME = re.compile(r"\w[ .]+\w\w|\w\w,? \w")
CONJUNCTION = re.compile(r"^(?:,? ?and|&|und|et|y) ")


class ShownNames(NamedTuple):
    """Names read from one passage in one way."""

    passage: Passage
    names: list[str]
    way: str  # "line", "embedded", or the tag of the inline elements that hold them


def _by_landmarks(reading: Reading) -> Mask:
    """The passages around the headline, the start of the text and its end."""
    index, at, (first, last) = np.arange(len(reading.passages)), reading.headline, reading.body_bounds()
    least, most = (BELOW_PAPER_TITLE, 2 * MOST_AUTHORS) if reading.page_type == "paper" else BELOW_HEADLINE
    return np.asarray(
        ((index > at - ABOVE_HEADLINE) & (index < min(max(first, at + least), at + most)))
        | ((index > first - ABOVE_TEXT) & (index < first + INTO_TEXT))
        | ((index >= last - 1) & (index < last + BELOW_TEXT))
    )


def _passages(reading: Reading) -> list[int]:
    passages, features, close = reading.passages, reading.features, _by_landmarks(reading)
    index, (_, last) = np.arange(len(passages)), reading.body_bounds()
    # Menus are most of a page's short passages, and none of its bylines.
    in_menu = features["in_nav"] + features["in_footer"] * (index > last + ARTICLE_FOOTER) > 0
    far = ~close & (features["size"] < LONGEST_MARKED_LINE) & ~in_menu
    names, outline = reading.outline.names, reading.outline
    for one, own, around in np.column_stack([index, outline.own, outline.around[0]])[far][:MOST_SEARCHED].tolist():
        if any_named("author", names[own]) or any_named("author", names[around]):
            close[one] = True
        for span in passages[one].spans:
            if named("author", span.names + " " + span.href):
                close[one] = True
    close[reading.headline] = False
    nearest = reading.nearest(
        np.flatnonzero(close), 2 * MOST_AUTHORS if reading.page_type == "paper" else MOST_PASSAGES
    )
    return sorted({*nearest, *reading.pointed("authors")})


def _credits(reading: Reading, passage: Passage) -> Iterator[ShownNames]:
    text = passage.text
    listed = reading.page_type == "paper" and reading.features["capitals_per_word"][passage.index] > NAME_LIKE
    is_prose = len(text) > SHORTEST_SENTENCE and reading.body_scores[passage.index] > SURE
    is_line = listed or (len(text) <= LONGEST_BYLINE and not is_prose)
    for span in passage.spans if is_line else ():
        if span.tag == "sup":  # an affiliation mark would be read as part of a name
            text = text[: span.start] + ",".ljust(span.end - span.start) + text[span.end :]
    if whole := is_line and read_names(CONJUNCTION.sub("", text)):
        yield ShownNames(passage, whole, "line")
    elif len(text) > SHORTEST_EMBEDDING and (embedded := embedded_byline(text)):
        yield ShownNames(passage, embedded, "embedded")
    marked: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for span in passage.spans[: SPANS_PER_AUTHOR * MOST_AUTHORS if listed else MOST_SPANS]:
        is_short = span.end - span.start < min(len(text), LONGEST_MARKED_NAMES)
        if is_short and (is_line or named("author", span.names + span.href)):
            kind = (span.tag, span.names.partition(" ")[0], named("author", span.href))
            marked[kind] += read_names(text[span.start : span.end])[:MOST_IN_SPAN]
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
                f"follows_{byline_cue(label) if len(label) < LONGEST_LABEL else None}": 1,
            }
            one = found[passage.index, key] = shown(reading, passage, start, end, [*names.values()], key, **features)
            one.end = run[-1].passage.index + 1
        found[passage.index, key].features[
            "way_" + (run[0].way if run[0].way in ("line", "embedded", "first", "pointed", "a") else "span")
        ] = 1
    yield from found.values()


def _whole_lists(candidates: list[Candidate]) -> list[Candidate]:
    """A paper credits everyone, by full name: one name out of a clean list is no answer."""
    clean = [one for one in candidates if all(HAS_CJK.search(name) or FULL_NAME.search(name) for name in one.value)]
    listed = {
        name
        for one in clean
        if len(one.value) > 1 and not 0 < one.features["coverage"] < FULL_ROW
        for name in one.value
    }
    return [one for one in clean if len(one.value) > 1 or one.value[0] not in listed]


def _pointed(passage: Passage) -> Iterator[ShownNames]:
    """Where a site's correction points, a handle need not look like a name."""
    end = next((span.start for span in passage.spans if span.tag == "sup"), None)
    marked = (passage.text[span.start : span.end] for span in passage.spans[:SPANS_PER_AUTHOR])
    for piece in (passage.text[:end], *marked):
        if len(piece) < LONGEST_HANDLE and squash(piece):
            yield ShownNames(passage, [piece.strip()], "pointed")


def shown_names(reading: Reading) -> list[ShownNames]:
    credits = [credit for at in _passages(reading) for credit in _credits(reading, reading.passages[at])]
    return credits + [credit for at in reading.pointed("authors") for credit in _pointed(reading.passages[at])]


def shown_lists(reading: Reading, credits: list[ShownNames]) -> list[Candidate]:
    found = list(_shown(reading, credits))
    if reading.page_type == "paper":
        found = _whole_lists(found)
    # A long list of authors gives a candidate for each of them.
    kept = set(sorted(found, key=lambda one: abs(one.at - reading.headline) / len(one.value))[:MOST_LISTS])
    return [one for one in found if one in kept]
