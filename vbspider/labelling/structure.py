"""What belongs together stays together. The model scores passages one by one; these rules mend what that tears apart.

Each takes the passages chosen so far, and gives those to add or to drop.
"""

from __future__ import annotations

import re

import numpy as np

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.body import data_tables
from vbspider.labelling.features import shifted
from vbspider.labelling.looks import (
    ALL_LINK,
    MOSTLY_LINK,
    NO_HEADING,
    POSSIBLE,
)
from vbspider.labelling.manuals import shows_item_facts
from vbspider.labelling.outline import Mask
from vbspider.labelling.reading import Reading

# In characters.
LONGEST_HEADING = 120  # a longer one is a paragraph that is set large
LONGEST_LABEL = 40  # such as "View this post" or "Advertisement"
LONGEST_SIGNING = 80  # the line of an embedded post that holds its @name or its date

TERMS_SHARE, LIST_SHARE = 0.1, 0.5  # of a list that is chosen, from which it is taken whole; terms always score low
CARD_PASSAGES = 14  # the most in an embedded post
MOST_PASSED = 4  # passages from a heading to its section's text, past captions and labels
CLOSING_PICTURE = 200  # the `picture_after` from which a last heading has a picture for its section, and not an icon
HANDLE = re.compile(r"(?<![\w.])@[^\W\d]\w+(?!\.\w)")


def _between(chosen: Mask) -> Mask:
    return np.asarray(np.logical_or.accumulate(chosen) & np.logical_or.accumulate(chosen[::-1])[::-1])


def _is_seen(reading: Reading, at: int) -> bool:
    return not reading.passages[at].flags & INVISIBLE


def _gives_time(reading: Reading, at: int) -> bool:
    text = reading.passages[at].text
    return len(text) < LONGEST_SIGNING and bool(reading.features["time_share"][at] or reading.dates(text))


def torn_blocks(reading: Reading, chosen: Mask) -> Mask:
    """The code and the tables that stand in the text, and the rest of its lists."""
    outline, features, size = reading.outline, reading.features, reading.features["size"]
    between = _between(chosen)
    found = (features["preformatted"] > 0) & (between | (outline.totals(chosen * 1.0)[outline.around[0]] > 0))
    share = outline.totals(chosen * size) / (outline.totals(size) + 1e-6)
    is_torn = (share > 0) & (outline.totals(~chosen * 1.0) > 0) & (outline.first > reading.headline)
    for group in np.flatnonzero(is_torn).tolist():
        names = outline.names[group]
        if ("<dl" in names and share[group] > TERMS_SHARE) or (
            share[group] > LIST_SHARE and not names.isdisjoint(("<ul", "<ol"))
        ):
            for at in range(outline.first[group], outline.last[group]):
                found[at] |= reading.passages[at].element.tag in ("dt", "dd", "li") and _is_seen(reading, at)
    for table in data_tables(reading):
        is_headed = reading.passages[table.start].element.tag in ("th", "caption")
        found[table] |= is_headed and between[table.start] and chosen[max(table.start - 2, 0) : table.start].any()
    return np.asarray(found)


def embedded_posts(reading: Reading, chosen: Mask) -> Mask:
    """What is said in a card between two paragraphs that is signed with an @name and dated."""
    outline, features, found = reading.outline, reading.features, np.zeros(len(chosen), bool)
    is_caption = (features["size"] < LONGEST_LABEL) & (features["stops"] + features["commas"] == 0)
    size, count = features["size"], outline.last - outline.first
    last = np.flatnonzero(chosen)[-1]
    for at in np.flatnonzero(_between(chosen) & (size < LONGEST_SIGNING) & (features["in_figcaption"] == 0)).tolist():
        if "@" not in (text := reading.passages[at].text) or not HANDLE.search(text):
            continue
        for group in outline.outwards(at):
            card = range(outline.first[group], outline.last[group])
            if count[group] > CARD_PASSAGES or card[0] <= reading.headline or card.stop > last:
                break
            stamps = [one for one in card if _gives_time(reading, one)]
            said = [one for one in card if one != at and one not in stamps and not is_caption[one]]
            if stamps and said:
                found[said] = [_is_seen(reading, one) for one in said]
                break
    return found


def _headings(reading: Reading) -> Mask:
    features = reading.features
    return np.asarray((features["heading"] < NO_HEADING) & (features["size"] < LONGEST_HEADING))


def lost_headings(reading: Reading, chosen: Mask) -> Mask:
    """The headings whose sections are in the text."""
    outline, features, found = reading.outline, reading.features, np.zeros(len(chosen), bool)
    headings, level, taken = _headings(reading), features["heading"], np.flatnonzero(chosen)
    has_kin = np.bincount(reading.peers, chosen & headings)[reading.peers] > 0
    leads_away = features["link_share"] > MOSTLY_LINK
    in_text = _between(chosen)
    if not shows_item_facts(reading):  # else a byline or a price may be set as a heading above the text
        in_text |= reading.body_scores > POSSIBLE
    may_be = headings & ~chosen & (has_kin | (in_text & ~leads_away & (features["repeats"] == 1)))
    passed = (features["in_figure"] + features["hidden"] + features["clipped"] > 0) | (
        (features["size"] < LONGEST_LABEL) & ~leads_away & ~headings
    )
    for at in np.flatnonzero(may_be[: taken[-1]])[::-1].tolist():
        below = at + 1
        while not (chosen[below] or found[below]) and passed[below] and below < at + MOST_PASSED:
            below += 1
        if at <= reading.headline or not _is_seen(reading, at) or not (chosen[below] or found[below]):
            continue
        shares_box = below < outline.last[outline.around[0][at]] or (has_kin[at] and not leads_away[at])
        found[at] = shares_box and (level[below] > level[at] or not headings[below])
    return found


def empty_headings(reading: Reading, chosen: Mask) -> Mask:
    """The headings whose sections were left out. A picture is a section too; a standfirst or a link stands alone."""
    features, found = reading.features, np.zeros(len(chosen), bool)
    headings, level, taken = _headings(reading), features["heading"], np.flatnonzero(chosen).tolist()
    lost_links = np.append(~chosen & (features["link_share"] > ALL_LINK), [False, False])
    heads_links = lost_links[1:-1] & (lost_links[2:] | (shifted(features["in_li"], 1) > 0))
    is_usual = np.bincount(reading.peers, chosen & headings & ~heads_links)[reading.peers] > 0
    below = None  # the next passage that stays
    may_be_empty = headings & (features["ends_sentence"] == 0) & (features["link_share"] <= MOSTLY_LINK)
    for at in reversed(taken[1:]):
        if may_be_empty[at] and features["picture_after"][at] <= (CLOSING_PICTURE if below is None else 0):
            found[at] = below is None or (headings[below] and level[below] <= level[at] and below > at + 1)
            found[at] |= heads_links[at] and not is_usual[at]  # the text goes on after "Read more" and its links
        below = below if found[at] else at
    return found
