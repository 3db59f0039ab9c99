"""The times of a live blog's entries, which are not the time at which it was published."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cards import find_cards
from vbspider.labelling.looks import LIKELY
from vbspider.labelling.reading import Reading

LONGEST_STAMP = 100  # characters in the line that holds an entry's time
FEWEST_ENTRIES, FEWEST_IF_DECLARED = 3, 2  # two times are also an article's publication and its update
TO_THE_MINUTE = len("2025-03-12T09:30")


def entry_stamps(reading: Reading, dates: list[Candidate]) -> set[Candidate]:
    """Times that are set alike and run in order, with main text from one to the next."""
    is_live = "liveblogposting" in reading.declared.types
    alike: dict[int, dict[int, Candidate]] = defaultdict(dict)
    for one in dates:
        if one.at > reading.headline and "T" in one.value.iso and reading.features["size"][one.at] < LONGEST_STAMP:
            alike[reading.peers[one.at]].setdefault(one.at, one)
    entries: set[int] = set()
    for stamps in alike.values():
        places = sorted(stamps)
        times = [stamps[at].value.iso[:TO_THE_MINUTE] for at in places]
        # A page that scrolls on into the next articles sets their headlines as it does its own.
        scrolls_on = reading.peers[reading.headline] in reading.peers[places[0] : places[-1]]
        if len(set(times)) < (FEWEST_IF_DECLARED if is_live else FEWEST_ENTRIES) or (scrolls_on and not is_live):
            continue
        in_order = times[1:] in (sorted(times[1:]), sorted(times[1:], reverse=True))  # the first may be pinned
        text = [reading.body_scores[at + 1 : end].max(initial=0) > LIKELY for at, end in pairwise(places)]
        if (is_live or (in_order and 2 * sum(text) > len(text))) and not find_cards(reading).holds[places].all():
            entries.update(places)
    return {one for one in dates if one.at in entries}
