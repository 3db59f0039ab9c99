"""Prices for a club's members, which give way to the price that anyone may pay."""

from __future__ import annotations

import re
from decimal import Decimal

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.reading import Reading
from vbspider.values.prices import label_cue

BESIDE = 5  # passages
MOST_DEARER = 3  # times the member's price; more is the fee for joining, or another product
NAMES = frozenset(["member", "members", "club", "clubcard", "loyalty", "vip"])


def _cue(reading: Reading, one: Candidate, amounts: list[Candidate]) -> str | None:
    """An amount's own cue, or that of a label beside it. A member's label between two amounts is the lower one's."""
    if one.value.cue:
        return str(one.value.cue)
    names = {*one.markup, *reading.bags["own"][one.at]}
    if names & NAMES and not names & {"non", "no"}:
        return "member"
    before = label_cue(reading.passages[one.at - 1].text) if one.at else None
    for at in (one.at - 1, one.at + 1):
        if 0 <= at < len(reading.passages) and not re.search(r"\d", text := reading.passages[at].text):
            lowest = min(other.key for other in amounts if abs(other.at - at) == 1)
            if label_cue(text) == "member" and one.key == lowest and (at < one.at or not before):
                return "member"
    return None if before == "member" else before


def member_prices(reading: Reading, amounts: list[Candidate]) -> tuple[set[Decimal], set[Decimal]]:
    """The members' prices that have a public one beside them, and those public ones.

    A shop that shows only a member's price and the maker's sells to anyone at the member's.
    """
    cues = {one: _cue(reading, one, amounts) for one in amounts}
    open_to_all = [
        one
        for one, cue in cues.items()
        if cue in (None, "now", "regular") and one.features["seen"] and not one.features["struck"]
    ]
    for_members, public = set(), set()
    for one in (one for one, cue in cues.items() if cue == "member"):
        beside = [other.key for other in open_to_all if abs(other.at - one.at) <= BESIDE]
        if dearer := [value for value in beside if one.key < value < one.key * MOST_DEARER]:
            stated = any(other.key == one.key and cues[other] == "now" for other in open_to_all)
            if not stated:
                for_members.add(one.key)
                public.add(min(dearer))
    return for_members, public
