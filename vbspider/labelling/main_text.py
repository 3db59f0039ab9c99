"""Which passages are the main text: the model's verdicts, completed by structure and cleared of furniture."""

from __future__ import annotations

from collections.abc import Callable, Hashable

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE, PREFORMATTED, UNREACHABLE
from vbspider.labelling.body import BODY, is_main_text
from vbspider.labelling.fields.post_stretches import comments_taken_for_text
from vbspider.labelling.fields.posts import find_posts
from vbspider.labelling.furniture import find_buttons, find_bylines, find_offers, find_other_products
from vbspider.labelling.manuals import is_manual, whole_manual
from vbspider.labelling.outline import Mask
from vbspider.labelling.reading import Reading
from vbspider.labelling.structure import embedded_posts, empty_headings, lost_headings, torn_blocks

Rule = Callable[[Reading, Mask], Mask]

ADDED: dict[str, tuple[Rule, ...]] = {"news": (embedded_posts,)}
DROPPED: dict[str, tuple[Rule, ...]] = {
    "news": (find_bylines, find_offers),
    "paper": (find_offers,),
    "product": (find_other_products,),
}


def _reachable(reading: Reading, chosen: Mask) -> list[int]:
    """Without the headline, and without what no reader can bring into view, unless the page has no other text."""
    taken = np.flatnonzero(chosen).tolist()
    if chosen[reading.headline] and reading.per_passage("title")[reading.headline] >= 0.5:
        taken.remove(reading.headline)
    return [at for at in taken if not reading.passages[at].flags & UNREACHABLE] or taken


def _comments(reading: Reading) -> Mask:
    """The readers' comments that score as text."""
    found = comments_taken_for_text(reading)
    if (reading.body_scores[reading.tables["comments"].at] > 0.1).any():
        for post, score in find_posts(reading):
            found[post.first : post.last] |= score > 0.5
    return found


def _mended(reading: Reading, chosen: Mask) -> Mask:
    for add in (torn_blocks, *ADDED.get(reading.page_type, ())):
        chosen |= add(reading, chosen)
    for drop in (find_buttons, *DROPPED.get(reading.page_type, ())):
        chosen &= ~drop(reading, chosen)
    taken, chosen = _reachable(reading, chosen), np.zeros(len(chosen), bool)
    chosen[taken] = True
    if taken:
        chosen |= lost_headings(reading, chosen)
    return chosen if reading.page_type == "listing" else chosen & ~empty_headings(reading, chosen)


def _each_once(reading: Reading, chosen: Mask) -> list[Passage]:
    """A paragraph that the page has twice, as in a pull quote or a hidden copy, is taken where it is in view."""
    size, in_table = reading.features["size"], reading.features["in_table"]
    kept: dict[Hashable, Passage] = {}
    for at in np.flatnonzero(chosen).tolist():
        passage = reading.passages[at]
        may_repeat = size[at] < 100 or passage.flags & PREFORMATTED or in_table[at]
        twin = kept.get(passage.text)
        if twin is None or (twin.flags & INVISIBLE and not passage.flags & INVISIBLE):
            kept[passage.text] = passage
        elif may_repeat and (in_table[at] or not passage.flags & INVISIBLE):
            kept[at] = passage
    return sorted(kept.values(), key=lambda passage: passage.index)


def find_main_text(reading: Reading) -> list[Passage]:
    """In the page's order. A user's labels win over the model and the rules."""
    found = _by_model(reading)
    if (verdicts := reading.verdicts.get(BODY.name)) is None:
        return found
    taken = {one.index for one in found if not verdicts[one.index]}.union(np.flatnonzero(verdicts > 0).tolist())
    return [reading.passages[at] for at in sorted(taken)]


def _by_model(reading: Reading) -> list[Passage]:
    scores = reading.body_scores * ~_comments(reading) if reading.page_type == "news" else reading.body_scores
    chosen = is_main_text(reading, scores)
    if not chosen.any():
        return []
    if is_manual(reading):
        return [reading.passages[at] for at in _reachable(reading, whole_manual(reading, chosen))]
    return _each_once(reading, _mended(reading, chosen))
