"""A paper's keywords: each list that follows a label or sits in an element named so, and the declared lists."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.cues import after_label, named
from vbspider.labelling.fields.candidates import Candidate, shown, tabulate
from vbspider.labelling.reading import Reading, Task
from vbspider.labelling.table import Table
from vbspider.labelling.text import HAS_CJK, likeness, squash

BREAKS = (r"[;；·•|]| [/–—] ", r"[,，、]", r"\.\s")  # the first kind that occurs is the list's separator
MOST = 40


def _split(passage: Passage, start: int) -> list[str]:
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


def _lists(reading: Reading) -> Iterator[tuple[Passage, int, list[str], bool]]:
    passages, outline = reading.passages, reading.outline
    taken = -1
    for at, passage in enumerate(passages):
        rest = after_label("keywords", passage.text) if len(passage.text) < 800 else None
        if rest:
            taken = at
            yield passage, len(passage.text) - len(rest), _split(passage, len(passage.text) - len(rest)), True
            continue
        marked = at > taken and named("keywords", " ".join(reading.bags["own"][at] | reading.bags["near"][at]))
        start = at + (rest == "")
        if (rest == "" or marked) and start < len(passages) and len(passages[start].text) < 800:
            end, stop = start + 1, min(outline.last[outline.around[0][start]], start + MOST)
            while (
                end < stop
                and passages[end].element.tag == passages[start].element.tag != "p"
                and len(passages[end].text) < 100
            ):
                if after_label("keywords", passages[end].text) is not None:
                    break
                end += 1
            if re.search(r"[;；,，].+[;；,，]", passages[start].text):  # a whole list in one line
                end = start + 1
            taken = end - 1
            entries = [one.text.strip(" .,;，；") for one in passages[start:end] if squash(one.text)]
            yield passages[start], 0, entries if end - start > 1 else _split(passages[start], 0), rest == ""


def _rows(reading: Reading) -> Table:
    candidates = []
    for passage, start, keywords, labelled in _lists(reading):
        keywords = list(takewhile(lambda word: after_label("keywords", word) is None, keywords))
        if keywords and len(candidates) < MOST:
            key = frozenset(map(squash, keywords))
            seen = not passage.flags & INVISIBLE
            candidates.append(
                shown(reading, passage, start, len(passage.text), keywords, key, labelled=labelled, seen=seen)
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


KEYWORDS = Task("keywords", _rows, "keywords")
