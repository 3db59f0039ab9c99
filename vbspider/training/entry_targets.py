"""What the rows of a listing's tasks should score, given its labelled entries."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.datasets.measures import ENTRY_IS_RIGHT, SAME_NAME, link_key, pair_entries, text_f1
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.fields.entries import find_entries
from vbspider.labelling.fields.entry_names import find_address
from vbspider.labelling.fields.entry_records import EntryAnchor
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats
from vbspider.labelling.text import likeness, tokens
from vbspider.training.examples import Example

PART_OF_NAME = 0.5  # the likeness from which a line is no wrong anchor, though another is better


def as_entries(reading: Reading, anchors: Sequence[EntryAnchor]) -> list[dict[str, Any]]:
    """Enough of each entry to pair it with a labelled one."""
    return [{"url": find_address(reading, one, one.at), "name": reading.passages[one.at].text} for one in anchors]


def anchor_targets(example: Example, anchors: Sequence[EntryAnchor]) -> Floats:
    """For each labelled entry, the line most like its name. Of equal lines, that of the slot with the most entries."""
    if (entries := example.page.labels.get("entries")) is None:
        return np.full(len(anchors), np.nan)
    passages = [example.reading.passages[one.at] for one in anchors]
    words, links = [set(tokens(one.text)) for one in passages], [link_key(one.url) for one in anchors]
    holders = defaultdict(set)
    for row, own in enumerate(words):
        for word in (*own, links[row]):
            holders[word].add(row)
    matches = []
    for entry in entries:
        name, link = set(tokens(entry.get("name") or "")), link_key(entry.get("url"))
        rows = set[int]().union(*(holders[word] for word in (*name, link) if word))
        fits = {row: likeness(name, words[row]) + 0.4 * (bool(link) and links[row] == link) for row in sorted(rows)}
        best = max(fits.values(), default=0)
        matches.append({row: fit for row, fit in fits.items() if fit >= max(PART_OF_NAME, best - 0.15)})
    slots = Counter(slot for fits in matches for slot in {anchors[row].slot for row in fits})
    targets = np.zeros(len(anchors))
    for fits in matches:
        if free := [row for row in fits if targets[row] != 1]:
            best = max(fits[row] for row in free)
            targets[[row for row in free if fits[row] == best]] = np.nan
            ranks = {
                row: (fits[row] + slots[anchors[row].slot] / len(entries), not passages[row].flags & INVISIBLE)
                for row in free
            }
            targets[max(free, key=ranks.__getitem__)] = 1
    return targets if np.nansum(targets) * 2 >= len(entries) else np.full(len(anchors), np.nan)


def entry_part_targets(example: Example, key: str, rows: Sequence[Candidate]) -> Floats:
    """Only the entries that were found, and whose labelled value is among their candidates, teach anything."""
    reading, entries = example.reading, example.page.labels.get("entries") or []
    found = as_entries(reading, [one for one, _ in find_entries(reading)]) if entries else []
    labelled = dict(zip(pair_entries(entries, found), entries, strict=True))
    truths = {number: entry[key] for number, entry in labelled.items() if key in entry}
    if key == "price" and not any(key in entry for entry in entries):
        truths = dict.fromkeys(labelled)  # the amounts of headlines and teasers
    fits = [
        0 if not truths.get(one.post)
        else text_f1(truths[one.post], one.value) if key == "name"
        else ENTRY_IS_RIGHT[key](truths[one.post], one.key)
        for one in rows
    ]  # fmt: skip
    best: dict[int, float] = defaultdict(float)
    for one, fit in zip(rows, fits, strict=True):
        best[one.post] = max(best[one.post], fit)
    known = [one.post in truths and (best[one.post] >= SAME_NAME or not truths[one.post]) for one in rows]
    return np.where(known, [0 < fit == best[one.post] for one, fit in zip(rows, fits, strict=True)], np.nan)
