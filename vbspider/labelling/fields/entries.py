"""A listing's entries: the page's main repeated records, each known by the line that names it.

Two scorers rate the lines. The first goes by a line, its record and its like. The second also sees the first one's
scores, so that the page's best list outweighs a side strip that would pass on a page of its own.
"""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from vbspider.labelling.body import word_features
from vbspider.labelling.candidate import NOTHING
from vbspider.labelling.features import numbered
from vbspider.labelling.fields.candidates import LOOKS
from vbspider.labelling.fields.entry_features import CAPTION_REACH, address_shape, anchor_features
from vbspider.labelling.fields.entry_records import EntryAnchor, find_anchors, records_of
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Bags, Features, Floats, Ints, Numbers, Table, no_rows, sums_between
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import name_words, squash

BAGS = ("markup", "record", "far", "address", "text", "caption")
# A second list on the page is known by how it differs from the best one in these.
CONTRASTED = ("slot_record_prices", "slot_record_pictures", "slot_record_size", "slot_record_main", "slot_record_times",
              "slot_font_ratio", "slot_heading", "slot_size", "slot_text_share", "slot_before_pager", "slot_hidden",
              "slot_record_width", "left")  # fmt: skip
LEAST = 0.4
LEAST_OF_LIST = 0.15  # where no line is sure, the best list counts from here
LEAST_ALONE = 0.6  # for one or two entries that are no cards, since on an empty category some link always scores best
WEAKER = 0.6  # a line that scores less than this share of the record around it is only a part of that record
SLOT_WEIGHT = 0.5  # how much of an anchor's score comes from those that are set alike


def _captions(reading: Reading, anchors: list[EntryAnchor]) -> list[frozenset[str]]:
    """For each anchor, the words of the heading just above its list, such as "Popular posts"."""
    features, parents = reading.features, reading.outline.parent.tolist()
    headings = ((features["heading"] < 7) & (features["size"] < 60)).tolist()
    captions: dict[tuple[int, int], frozenset[str]] = {}
    for one in anchors:
        if (key := (one.slot, parents[one.group])) not in captions:
            above = (at for at in reversed(range(max(one.first - CAPTION_REACH, 0), one.first)) if headings[at])
            captions[key] = next((reading.bags["text"][at] for at in above), NOTHING)
    return [captions[one.slot, parents[one.group]] for one in anchors]


def _first_pass(reading: Reading) -> Table:
    if not (anchors := find_anchors(reading)):
        return no_rows(*BAGS)
    outline, at = reading.outline, np.array([one.at for one in anchors], np.intp)
    looks = Features(LOOKS, reading.features.take(at).arranged(LOOKS)) | word_features(reading).take(at)
    bags: Bags = {
        "markup": [reading.bags["own"][one.at] for one in anchors],
        "record": [outline.names[one.group] for one in anchors],
        "far": [outline.far_names[one.group] for one in anchors],
        "address": [name_words("a", address_shape(one.url).partition("/")[2]) for one in anchors],
        "caption": _captions(reading, anchors),
        "text": [reading.bags["text"][one.at] for one in anchors],
    }
    return Table(Features.from_columns(len(at), anchor_features(reading, anchors)) | looks, bags, at, anchors)


def _means(keys: Ints, values: Numbers) -> Floats:
    return np.asarray(np.bincount(keys, values)[keys] / np.bincount(keys)[keys])


def _maxima(keys: Ints, values: Numbers) -> Floats:
    best = np.zeros(keys.max() + 1)
    np.maximum.at(best, keys, values)
    return best[keys]


def _second_pass(reading: Reading) -> Table:
    table, scores = reading.tables[ENTRY_LINES.name], reading.scores[ENTRY_LINES.name]
    if not (anchors := table.rows):
        return no_rows("markup")
    at, outline = table.at, reading.outline
    first, last, groups, slots = np.array([(one.first, one.last, one.group, one.slot) for one in anchors], np.intp).T
    by_passage = reading.per_passage(ENTRY_LINES.name)
    slot_mean, slot_mass = _means(slots, scores), np.bincount(slots, scores)[slots]
    linked = np.where([one.url is not None for one in anchors], 1, np.nan)
    addresses, shapes = (
        numbered([one.url or one.at for one in anchors]),
        numbered([address_shape(one.url) for one in anchors]),
    )
    best_of_address = _maxima(addresses, scores)
    best = slot_mass == slot_mass.max()
    columns = {
        "line": scores,
        "line_to_best": scores / (scores.max() + 1e-6),
        "slot_line": slot_mean,
        "slot_line_to_best": slot_mean / (slot_mean[best][0] + 1e-6),
        "slot_mass": slot_mass,
        "slot_mass_to_best": slot_mass / (slot_mass.max() + 1e-6),
        "page_mass": np.full(len(at), scores.sum()),
        "sibling_line": _means(
            numbered(list(zip(slots.tolist(), outline.parent[groups].tolist(), strict=True))), scores
        ),
        "peer_line": _means(reading.peers[at], scores),
        "shape_line": _means(shapes, best_of_address) * linked,
        "line_to_address": scores / (best_of_address + 1e-6),
        "rivals_in_record": (rivals := sums_between(by_passage, first, last) - scores),
        "slot_rivals": _means(slots, rivals),
        "mass_before": sums_between(by_passage, 0 * first, first) / (scores.sum() + 1e-6),
        "mass_near": sums_between(by_passage, first - 20, last + 20) - scores,
        "before_best": at[best].min() - at,
        "after_best": at - at[best].max(),
        "apart_from_best": outline.depth[groups] - outline.shared_depth(int(at[best][0]))[at],
        "mass_of_parent": outline.totals(by_passage)[outline.parent[groups]] / (scores.sum() + 1e-6),
    }
    leader = int(np.argmax(np.where(best, scores, -1)))
    columns |= {f"{name}_to_best": table.features[name] - table.features[name][leader] for name in CONTRASTED}
    columns |= {
        "is_best": best,
        "shape_of_best": _means(slots, np.isin(shapes, shapes[best])) * linked,
        "addresses_of_best": _means(slots, np.isin(addresses, addresses[best])),
    }
    features = table.features | Features.from_columns(len(at), columns)
    return Table(features, {"markup": table.bags["markup"]}, at, anchors)


def find_entries(reading: Reading) -> list[tuple[EntryAnchor, float]]:
    """The surest anchors in the page's order: one for each record, and one for each address."""
    anchors, scores = reading.tables[ENTRIES.name].rows, reading.scores[ENTRIES.name]
    if not anchors:
        return []
    scores = (1 - SLOT_WEIGHT) * scores + SLOT_WEIGHT * _means(np.array([one.slot for one in anchors]), scores)
    chosen: dict[int, tuple[EntryAnchor, float]] = {}
    held = np.zeros(len(reading.passages))  # for each passage, the best score of the chosen records that hold it
    named: dict[str, list[EntryAnchor]] = defaultdict(list)
    least = np.clip(scores.max() * 0.6, LEAST_OF_LIST, LEAST)
    for index in np.argsort(-scores, kind="stable")[: (scores > least).sum()].tolist():
        one = anchors[index]
        inside = (chosen[at][0] for at in range(one.first, one.last) if at in chosen)
        key = one.url or squash(reading.passages[one.at].text)
        # Records without a link may share a name. In another slot, the name is a second copy of the list.
        is_repeat = key in named and (one.url or named[key][0].slot != one.slot)
        is_part = any(other.first <= one.at < other.last for other in inside) or scores[index] < WEAKER * held[one.at]
        if not (is_repeat or is_part):
            held[one.first : one.last] = np.maximum(held[one.first : one.last], scores[index])
            chosen[one.at] = one, float(scores[index])
            named[key].append(one)
    features, best = reading.tables[ENTRIES.name].features, scores.argmax()
    # A price alone may be the sum of the basket, beside a menu.
    is_card = features["record_prices"][best] > 0 and features["record_pictures"][best] > 0
    if len(chosen) < 3 and scores.max() < (LEAST if is_card else LEAST_ALONE):
        return []
    ordered = [chosen[at] for at in sorted(chosen)]
    # With no break, this is the page's own footer and not that of each record.
    if len(ordered) > 1 and reading.features["in_footer"][min(chosen) : max(chosen) + 1].all():
        return []
    return list(zip(records_of(reading, [one for one, _ in ordered]), (score for _, score in ordered), strict=True))


ENTRY_LINES = Task("entry_lines", _first_pass, unit=Unit.ENTRY)
ENTRIES = Task("entries", _second_pass, "entries", Unit.ENTRY, least=0)
