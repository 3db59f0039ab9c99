"""Whether a product can be bought, how many are left and how many were sold."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.cards import find_cards
from vbspider.labelling.fields.candidates import Candidate, pointed_pieces, shown, tabulate
from vbspider.labelling.fields.prices import buy_buttons, with_button_distance
from vbspider.labelling.reading import Reading, Task
from vbspider.labelling.table import Features, Table
from vbspider.values.counts import Count, read_availability, read_sales, read_stock

STATES = ("InStock", "OutOfStock")
CLOSE = 60  # passages from the headline


def _short(reading: Reading) -> Iterator[Passage]:
    own = (reading.features["size"] < 160) & ~find_cards(reading).holds
    return (reading.passages[at] for at in reading.nearest(np.flatnonzero(own), 250))


def _availability_rows(reading: Reading) -> Table:
    """One row for each state, with all the evidence for it and against it."""
    evidence: dict[str, list[tuple[str, Passage]]] = {state: [] for state in STATES}
    for passage in _short(reading):
        if said := read_availability(passage.text):
            evidence[said].append(("words" if len(passage.text) < 60 else "sentence", passage))
    for button in (reading.passages[at] for at in buy_buttons(reading)):
        disabled = re.search(
            r"(?<!\S)disabled\b(?!:)", " ".join([button.element.names, *(span.names for span in button.spans)])
        )
        evidence["InStock"].append(("disabled" if disabled else "button", button))
    claims = Counter(claim.value for claim in reading.declared.claims("availability"))
    offers = Counter(variant["availability"] for variant in reading.declared.variants)

    def weigh(state: str) -> dict[str, float]:
        row: dict[str, float] = {"declared": claims[state], "offers": offers[state] / (offers.total() or 1)}
        for kind in ("words", "sentence", "button", "disabled"):
            found = [passage for other, passage in evidence[state] if other == kind]
            seen = [one.index - reading.headline for one in found if not one.flags & INVISIBLE]
            row[kind + "_hidden"] = len(found) - len(seen)
            row[kind + "_close"] = sum(-5 < distance < CLOSE for distance in seen)
            row[kind + "_nearest"] = min((abs(distance) for distance in seen if distance > -5), default=999)
        return row

    weights = {state: weigh(state) for state in STATES}
    candidates = []
    for state, other in (STATES, STATES[::-1]):
        # A price with nothing said against it is an offer.
        offered = state == "InStock" and len(reading.scores["price"]) and not claims[other]
        if not (evidence[state] or claims[state] or offered):
            continue
        order = sorted(
            evidence[state],
            key=lambda pair: (pair[1].flags & INVISIBLE > 0, abs(pair[1].index - reading.headline - 10)),
        )
        one = Candidate(state, state)
        if order:
            one = shown(reading, order[0][1], 0, len(order[0][1].text), state, state)
            one.context = reading.bags["text"][one.at]
        one.features |= {
            "in_stock": state == "InStock",
            "price": reading.scores["price"].max(initial=0),
            **{"for_" + name: value for name, value in weights[state].items()},
            **{"against_" + name: value for name, value in weights[other].items()},
        }
        candidates.append(one)
    table = tabulate(reading, candidates)
    # Pages out of stock are few, so the judge gets few features.
    kept = [*(candidates[0].features if candidates else ()), "size", "button_share", "apart_from_headline", "styled"]
    kept = [name for name in kept if name not in ("offset", "share", "linked")]
    return Table(
        Features(kept, table.features.arranged(kept)), {"context": table.bags["context"]}, table.at, candidates
    )


def _any_count(text: str) -> int | None:
    count = read_sales(text + " sold") if text[0].isdigit() else None
    return count.value if count else None


def _count_rows(task: str, read: Callable[[str], Count | None], reading: Reading) -> Table:
    candidates = list(pointed_pieces(reading, task, _any_count))
    for passage in _short(reading):
        text = passage.text
        label = reading.passages[passage.index - 1].text if passage.index else ""
        count = read(text) if any(map(str.isdigit, text)) else None
        if not count and text[0].isdigit() and len(text) < 12 and len(label) < 12 and not any(map(str.isdigit, label)):
            count = read(f"{label} {text}")  # the label and the number in cells of their own
        if count:
            start = max(text.find(count.raw), 0)
            candidates.append(
                shown(reading, passage, start, min(start + len(count.raw), len(text)), count.value, str(count.value))
            )
            candidates[-1].raw = count.raw
    return with_button_distance(reading, tabulate(reading, candidates))


AVAILABILITY = Task("availability", _availability_rows, "availability", least=0.3)
SALES_COUNT = Task("sales_count", partial(_count_rows, "sales_count", read_sales), "sales_count", least=0.5)
STOCK_COUNT = Task("stock_count", partial(_count_rows, "stock_count", read_stock), "stock_count", least=0.5)
