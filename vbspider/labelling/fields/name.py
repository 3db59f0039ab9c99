"""A product's name: the likely titles again, now beside the price and the buy button."""

from __future__ import annotations

from collections.abc import Hashable, Set

import numpy as np

from vbspider.labelling.cards import find_cards
from vbspider.labelling.features import Columns
from vbspider.labelling.fields.candidates import some_rows
from vbspider.labelling.fields.prices import with_button_distance
from vbspider.labelling.fields.title import LONGEST, TITLE
from vbspider.labelling.reading import Reading
from vbspider.labelling.scorer import logit
from vbspider.labelling.table import Features, Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import squash
from vbspider.values.counts import is_buy_button
from vbspider.values.prices import find_prices

AROUND = 150  # passages on each side of the price, and pictures, that may repeat the name


def _is_call_to_buy(text: str, names: Set[Hashable]) -> bool:
    """As in "Buy NAME", where the page also gives the name by itself."""
    verb, _, rest = text.partition(" ")
    return is_buy_button(verb) and squash(rest) in names


def _rows(reading: Reading) -> Table:
    titles, prices = reading.tables[TITLE.name], reading.per_passage("price")
    price, brand = int(prices.argmax()), squash(reading.declared.first("brand") or "")
    seen = [one.key for one in titles.rows if one.at >= 0]
    on_page = np.where(titles.at >= 0, 1, np.nan)
    depth = reading.outline.depth[reading.outline.own] + 1 - reading.outline.shared_depth(price)
    tab, first = squash(reading.tree.head.get("title", "")), max(price - AROUND, 0)
    lines = [squash(one.text) for one in reading.passages[first : price + AROUND] if len(one.text) < LONGEST]
    described = [squash(one.alt) for one in reading.tree.pictures[:AROUND] if one.alt]
    columns: Columns = {
        "holds_price": [bool(find_prices(one.value)) for one in titles.rows],
        "opens_tab": [tab.startswith(one.key) for one in titles.rows],
        "in_tab": [one.key in tab for one in titles.rows],
        "own_lines": [lines.count(one.key) for one in titles.rows],
        "mentions": [sum(one.key in line for line in lines) for one in titles.rows],
        "names_picture": [one.key in described for one in titles.rows],
        "in_pictures": [sum(one.key in alt for alt in described) for one in titles.rows],
        "wraps_other": [
            max((len(key) / len(one.key) for key in seen if key in one.key != key), default=0) for one in titles.rows
        ],
        "as_title": logit(reading.scores[TITLE.name]),
        "before_price": (price - titles.at) * on_page,
        "apart_from_price": depth[titles.at] * on_page,
        "holds_brand": [bool(brand) and brand in one.key for one in titles.rows],
        "is_brand": [brand == one.key for one in titles.rows],
        "wraps_shown": [
            max((len(key) / len(one.key) for key in seen if key in one.key), default=0) for one in titles.rows
        ],
    }
    features = titles.features | Features.from_columns(len(titles.at), columns)
    keys = {one.key for one in titles.rows}
    is_name = [not _is_call_to_buy(one.value, keys) for one in titles.rows]
    keep = np.flatnonzero(((titles.at < 0) | ~find_cards(reading).holds[titles.at]) & np.array(is_name, bool))
    return with_button_distance(reading, some_rows(Table(features, titles.bags, titles.at, titles.rows), keep))


NAME = Task("name", _rows, "title", least=0.1, review=TITLE.review)
