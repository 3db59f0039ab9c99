"""Whether a product can be bought, how many are left and how many were sold."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.fields.amounts import offers_of_cards
from vbspider.labelling.fields.candidates import pointed_pieces, shown, tabulate
from vbspider.labelling.fields.prices import declared_offer, with_button_distance
from vbspider.labelling.fields.stock_evidence import (
    IN,
    KINDS,
    OUT,
    STATES,
    WEAK_KINDS,
    find_evidence,
    is_stock_line,
    own_lines,
)
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Features, Table
from vbspider.labelling.task import Task
from vbspider.values.counts import Count, read_any_count, read_sales, read_stock

CLOSE = 60  # passages from the headline


def _availability_rows(reading: Reading) -> Table:
    """One row for each state that has any evidence, with all that speaks for it and against it."""
    evidence: dict[str, dict[str, list[Passage]]] = {state: defaultdict(list) for state in STATES}
    for state, kind, passage in find_evidence(reading):
        evidence[state][kind].append(passage)
    marked = next((claim.value for claim in reading.declared.claims("price") if claim.source == "microdata"), None)
    doubtful = "microdata" if marked in offers_of_cards(reading) else None
    declared = declared_offer(reading)
    claims = Counter(claim.value for claim in declared.claims("availability") if claim.source != doubtful)
    first = next(iter(claims), None)
    offers = Counter(variant["availability"] for variant in declared.variants if not declared.selected)

    def weigh(state: str) -> dict[str, float]:
        row: dict[str, float] = {"declared": claims[state], "offers": offers[state] / (offers.total() or 1)}
        for kind in KINDS:
            found = evidence[state].get(kind, [])
            seen = [one.index - reading.headline for one in found if not one.flags & INVISIBLE]
            row[kind + "_hidden"] = len(found) - len(seen)
            row[kind + "_close"] = sum(-5 < distance < CLOSE for distance in seen)
            row[kind + "_nearest"] = min((abs(distance) for distance in seen if distance > -5), default=999)
        lines = (one for one in evidence[state].get("words", []) if not one.flags & INVISIBLE)
        row["stock_lines"] = sum(
            -5 < one.index - reading.headline < CLOSE / 2 and is_stock_line(reading, one) for one in lines
        )
        # Each kind is rare, so a scorer learns more from them together.
        row["any_close"] = sum(row[kind + "_close"] > 0 for kind in KINDS if kind not in WEAK_KINDS)
        row["any_nearest"] = min(row[kind + "_nearest"] for kind in KINDS if kind not in WEAK_KINDS)
        return row

    weights = {state: weigh(state) for state in STATES}
    candidates = []
    for state, other in (STATES, STATES[::-1]):
        found = [passage for passages in evidence[state].values() for passage in passages]
        # Many a shop keeps a notice that the product is gone ready, hidden or at the page's end.
        if not (claims[state] or (found if state == IN else weights[state]["any_nearest"] < 2 * CLOSE)):
            continue
        one = Candidate(state, state)
        if found:
            best = min(found, key=lambda one: (one.flags & INVISIBLE > 0, abs(one.index - reading.headline - 10)))
            one = shown(reading, best, 0, len(best.text), state, state)
            one.context = reading.bags["text"][one.at]
        one.features |= {
            "in_stock": state == IN,
            "declared_first": first == state,
            "price": reading.scores["price"].max(initial=0),
            **{"for_" + name: value for name, value in weights[state].items()},
            **{"against_" + name: value for name, value in weights[other].items()},
        }
        candidates.append(one)
    table = tabulate(reading, candidates)
    # Pages out of stock are few, so the scorer gets few features.
    kept = [*(candidates[0].features if candidates else ()), "size", "button_share", "apart_from_headline", "styled"]
    kept = [name for name in kept if name not in ("offset", "share", "linked")]
    return Table(
        Features(kept, table.features.arranged(kept)), {"context": table.bags["context"]}, table.at, candidates
    )


def _review(reading: Reading, ranked: Ranked) -> Ranked:
    """A page that says by the product's name that it is gone or awaited, and offers no way to buy it, has none.

    That outweighs a declared state, which shops often leave as it was. Themes leave the quantity box in place, and
    even the button: a declared state outweighs the box, and the product's own line of stock outweighs both. A working
    buy button outweighs an offer of alerts or a class name.
    """
    gone = next((one for one, _ in ranked if one.key == OUT), None)
    if gone is None:
        return ranked
    features, total = gone.features, min(sum(score for _, score in ranked), 1)
    said = {kind for kind in ("words", "awaited", "alert") if features[f"for_{kind}_nearest"] < CLOSE / 3}
    offered = min(features["against_words_nearest"], features["against_button_nearest"]) < 2 * CLOSE
    may_be_one_size = said == {"words"} and features["against_form_close"]
    is_declared = features["for_declared"] and not features["against_declared"]
    is_line = features["for_stock_lines"] == 1 and not features["against_words_close"]
    if is_line or (not offered and (is_declared or (said and not may_be_one_size))):
        return [(gone, max(total, 0.5))]
    is_stated = any(features["for_" + kind] for kind in ("declared", "words_close", "sentence_close", "awaited_close"))
    if features["against_button_nearest"] < CLOSE / 3 and not is_stated:
        return [(one, total) for one, _ in ranked if one.key == IN]
    return ranked


def _any_count(text: str) -> int | None:
    return read_any_count(text) if text[0].isdigit() else None


def _count_rows(task: str, read: Callable[[str], Count | None], reading: Reading) -> Table:
    candidates = list(pointed_pieces(reading, task, _any_count))
    for passage in (one for one in own_lines(reading) if one.index != reading.headline):
        text = passage.text
        label = reading.passages[passage.index - 1].text if passage.index else ""
        count = read(text)
        if not count and text[0].isdigit() and len(text) < 12 and len(label) < 12 and not any(map(str.isdigit, label)):
            count = read(f"{label} {text}")  # the label and the number in cells of their own
        if count:
            start = max(text.find(count.raw), 0)
            candidates.append(
                shown(reading, passage, start, min(start + len(count.raw), len(text)), count.value, str(count.value))
            )
            candidates[-1].raw = count.raw
    return with_button_distance(reading, tabulate(reading, candidates))


AVAILABILITY = Task("availability", _availability_rows, "availability", least=0.3, review=_review)
SALES_COUNT = Task(
    "sales_count", partial(_count_rows, "sales_count", read_sales), "sales_count", least=0.5, pointable=True
)
STOCK_COUNT = Task(
    "stock_count", partial(_count_rows, "stock_count", read_stock), "stock_count", least=0.5, pointable=True
)
