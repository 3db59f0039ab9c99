"""From labelled rows to the few places that explain them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vbspider.labelling.fine_places import Places
from vbspider.labelling.site_labels import LabelVotes
from vbspider.labelling.table import Floats


class PageRows(NamedTuple):
    places: Sequence[Places]
    targets: Floats  # 1, 0, or NaN where the labels do not say
    sizes: Floats | float = 1  # what each row weighs within its page
    records: Sequence[int] = ()  # where rows compete, the number of each one's contest


def _shares(page: PageRows) -> dict[int, float]:
    """For each place, the share of the page's rows in it that are right."""
    right, total = Counter[int](), Counter[int]()
    sizes = np.broadcast_to(page.sizes, len(page.targets)).tolist()
    for places, target, size in zip(page.places, page.targets.tolist(), sizes, strict=True):
        for place in set(places) if target == target else ():
            right[place] += target * size
            total[place] += size
    return {place: right[place] / size for place, size in total.items()}


def count_votes(pages: Sequence[PageRows]) -> LabelVotes:
    """Each row votes for the place of its own that most pages agree on, and of equal ones for the coarsest."""
    seen, right = Counter[int](), Counter[int]()
    for page in pages:
        shares = _shares(page)
        seen.update(shares.keys())
        right.update(shares)
    # In half pages, so that a stray line does not count against its box.
    leads = {place: round(2 * (2 * right[place] - count)) / 2 for place, count in seen.items()}
    votes = LabelVotes()
    for page in pages:
        votes.right |= {place: leads[place] for place in _leading_places(page, leads) if leads[place] > 0}
    for page in pages:
        for places, target, lead in zip(page.places, page.targets, votes.verdicts(page.places), strict=True):
            never_right = max((one for one in places if not right[one]), key=seen.__getitem__, default=None)
            if page.records and lead <= 0:  # even a right one, such as a code in the title, is so by chance
                votes.wrong.add(places[0])
            elif target == 0 and never_right is not None:
                (votes.exceptions if lead > 0 else votes.wrong).add(never_right)
    return votes


def _leading_places(page: PageRows, leads: dict[int, float]) -> Iterator[int]:
    """Those of the right rows. Where a record has its value several times, only the steadiest count."""
    by_record = defaultdict(list)
    for row in np.flatnonzero(page.targets == 1).tolist():
        by_record[page.records[row] if page.records else row].append(max(page.places[row], key=leads.__getitem__))
    for places in by_record.values():
        most = max(map(leads.__getitem__, places))
        yield from (place for place in places if leads[place] == most)
