"""The price in an entry's record, and the struck one beside it."""

from __future__ import annotations

from collections.abc import Sequence

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.fields.amounts import amounts_in, notation_of
from vbspider.labelling.fields.entries import find_entries
from vbspider.labelling.fields.entry_names import tabulate_parts
from vbspider.labelling.fields.prices import CUES, compare_amounts
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task, Unit

MOST = 10  # amounts of one record
LONGEST_LINE = 250


def _rows(reading: Reading) -> Table:
    entries, candidates = [one for one, _ in find_entries(reading)], []
    notation, features = notation_of(reading), reading.features
    possible = ((features["digit_share"] > 0) & (features["size"] < LONGEST_LINE)).tolist()
    for number, entry in enumerate(entries):
        lines = (one for one in reading.passages[entry.first : entry.last] if possible[one.index])
        amounts = [one for line in lines for one in amounts_in(reading, notation, line)][:MOST]
        values = sorted({one.key for one in amounts})
        for turn, one in enumerate(amounts):
            one.post = number
            one.features |= compare_amounts(amounts, one)
            one.features |= {
                "sounds_current": sum(weight * bool(one.features.get(cue)) for cue, weight in CUES.items()),
                "turn": turn,
                "rivals": len(values) - 1,
                "lower_amounts": values.index(one.key),
                "to_highest": float(one.key / values[-1]),
                "times_shown": sum(other.key == one.key for other in amounts),
            }
        candidates += amounts
    priced = len({one.post for one in candidates})
    for one in candidates:
        one.features["priced_entries"] = priced / len(entries)
    return tabulate_parts(reading, entries, candidates)


def find_regular_price(amounts: Sequence[Candidate], price: Candidate) -> Candidate | None:
    """The nearest higher amount of the record that is struck, or is called the regular price."""
    marked = (
        one
        for one in amounts
        if one.key > price.key and any(one.features.get(sign) for sign in ("struck", "says_regular", "named_regular"))
    )
    return min(marked, key=lambda one: abs(one.at - price.at), default=None)


ENTRY_PRICE = Task("entry_price", _rows, "price", Unit.ENTRY_PART, least=0.25)
