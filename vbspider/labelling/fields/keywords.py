"""A paper's keywords: each list that follows a label or sits in an element named so, and the declared lists."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cues import after_label
from vbspider.labelling.fields.candidates import pointed_pieces, shown, tabulate
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import HAS_CJK, likeness, squash

BREAKS = (r"[;；·•|]| [/–—] ", r"[,，、]", r"\.\s")  # the first kind that occurs is the list's separator
ANY_BREAK = re.compile(r"\s*[;；·•|,，、]\s*")
INNER_LABEL = re.compile(r"\w{2,12}: ")  # such as a language, or "Primary"
LANGUAGES = re.compile(r"[a-z]{2}( [a-z]{2})*")  # a switch between the label and its list
MOST = 40  # lists on a page, and lines in a list
# In characters.
LONGEST_LIST, LONGEST_ENTRY = 800, 100
LONGEST_FORM_LABEL, LONGEST_CONTROL = 30, 12
LONGEST_ABBREVIATION = 3  # a list of nothing longer is a switch between languages


def _split(passage: Passage, start: int) -> list[str]:
    start += label.end() if (label := INNER_LABEL.match(passage.text[start:])) else 0
    text = passage.text[start:]
    parts = next((re.split(mark, text) for mark in BREAKS if re.search(mark, text.rstrip(",;.，； "))), None)
    if parts is None:
        spans = sorted(
            {
                (span.start, -span.end)
                for span in passage.spans
                if span.start >= start and span.end - span.start < len(text)
            }
        )
        pieces, position = [], 0
        for begin, end in spans:
            if begin >= position:
                pieces.append(passage.text[begin:-end])
                position = -end
        covered = len(pieces) > 1 and squash("".join(pieces)) == squash(text)
        parts = pieces if covered else text.split() if HAS_CJK.search(text) else [text]
    return [keyword for part in parts if squash(keyword := part.strip(" .,;:，；。/"))]


def _following(reading: Reading, start: int) -> Iterator[list[str]]:
    """Ways to read a list that starts at this passage: its one line, or it and the short lines set like it."""
    passages, outline = reading.passages, reading.outline
    if reading.features["repeats"][start] > 2 and len(passages[start].text) < LONGEST_CONTROL:
        return  # the controls of a search dialog
    yield (line := _split(passages[start], 0))
    if len(line) > 2:  # a list by itself
        return
    stop = min(outline.last[outline.around[0][start]], start + MOST)
    alike = takewhile(
        lambda one: (
            one.element.tag == passages[start].element.tag and len(one.text) < LONGEST_ENTRY and ":" not in one.text
        ),
        passages[start:stop],
    )
    if len(entries := [one.text.strip(" .,;，；") for one in alike if squash(one.text)]) > 1:
        yield entries


def _lists(reading: Reading) -> Iterator[tuple[Passage, int, list[str], dict[str, float]]]:
    passages, inside, labelled = reading.passages, False, set()
    # A search form has a field called "Keywords". Some sites put the whole page in one form.
    in_form = reading.features["in_form"] > reading.features["in_form"][reading.headline]
    for at, passage in enumerate(passages):
        was_inside, inside = inside, reading.is_named("keywords", at)
        if len(passage.text) > LONGEST_LIST or (in_form[at] and len(passage.text) < LONGEST_FORM_LABEL):
            continue
        for cue in ("keywords", "subjects"):
            if (rest := after_label(cue, passage.text)) is None:
                continue
            label = passage.text.removesuffix(rest)
            features: dict[str, float] = {"follows_" + cue: 1, "colon": bool(re.search(r"[:：\]】—]", label))}
            labelled |= {at, at + (not rest)}
            if rest:
                yield passage, len(label), _split(passage, len(label)), features
            elif at + 1 < len(passages) and len(passages[at + 1].text) < LONGEST_LIST:
                start = at + 1 + (at + 2 < len(passages) and bool(LANGUAGES.fullmatch(passages[at + 1].text)))
                for lines, keywords in enumerate(_following(reading, start)):
                    yield passages[start], 0, keywords, features | {"several_lines": lines}
        if inside and not was_inside and at not in labelled:
            for lines, keywords in enumerate(_following(reading, at)):
                yield passage, 0, keywords, {"named": 1, "several_lines": lines}


def _rows(reading: Reading) -> Table:
    candidates: list[Candidate] = []
    for passage, start, entries, features in _lists(reading):
        keywords = list(takewhile(lambda word: after_label("keywords", word) is None, entries))
        if len(candidates) < MOST and any(len(word) > LONGEST_ABBREVIATION or not word.isascii() for word in keywords):
            key, seen = frozenset(map(squash, keywords)), not passage.flags & INVISIBLE
            candidates.append(shown(reading, passage, start, len(passage.text), keywords, key, seen=seen, **features))
    candidates += pointed_pieces(
        reading, "keywords", lambda text: [one for one in ANY_BREAK.split(text) if squash(one)]
    )
    declared: dict[str, list[str]] = defaultdict(list)
    for claim in reading.declared.claims("keywords"):
        declared[claim.source].append(claim.value)
        declared[f"{claim.source}_{'cjk' if HAS_CJK.search(claim.value) else 'other'}"].append(claim.value)
    # A list that is given in two languages is also offered in each.
    declared = {
        source: own
        for source, own in declared.items()
        if "_" not in source or own != declared[source.partition("_")[0]]
    }
    candidates += [
        Candidate(keywords, frozenset(map(squash, keywords)), -1, source) for source, keywords in declared.items()
    ]
    for one in candidates:
        others = [set(map(squash, other.value)) for other in candidates if (other.at < 0) != (one.at < 0)]
        one.features |= {
            "entries": len(one.value),
            "longest_entry": max(map(len, one.value)),
            "like_other_side": max((likeness(set(map(squash, one.value)), other) for other in others), default=-1),
            "script_of_headline": bool(HAS_CJK.search("".join(one.value)))
            == bool(HAS_CJK.search(reading.passages[reading.headline].text)),
        }
    return tabulate(reading, candidates)


KEYWORDS = Task("keywords", _rows, "keywords", least=0.3, pointable=True)
