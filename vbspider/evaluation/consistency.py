"""Metadata consistency: an item against what its page declares, and against the item of the page restyled."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

import orjson

from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.measures import IS_RIGHT, Record, text_f1
from vbspider.values.dates import read_date
from vbspider.values.declared import read_declared
from vbspider.values.locales import page_locale
from vbspider.values.names import read_names
from vbspider.values.prices import read_amount

AS_DECLARED = ("title", "currency", "availability", "sku", "brand", "journal", "doi")
SAME_TEXT = 0.95  # token F1
NEAR = 2  # pixels


def _titled(item: Record) -> Record:
    return {**item, "title": item.get("title") or item.get("name")}


def with_declared(item: Record, snapshot: Snapshot) -> dict[str, bool]:
    """For each field that is both extracted and declared, whether any one source declares the extracted value."""
    declared, item = read_declared(orjson.loads(snapshot.layout)["head"]), _titled(item)
    locale = page_locale(declared.first("language"), snapshot.url, str(item["title"] or ""))
    # A <title> is written for people and carries the site's name, so it declares no headline.
    stated: dict[str, list[Any]] = {
        name: [claim.value for claim in declared.claims(name) if claim.source != "title"] for name in AS_DECLARED
    }
    days = (read_date(claim.value, snapshot.fetched_at, locale) for claim in declared.claims("published"))
    stated["publication_date"] = [moment.day for moment in days if moment and moment.day]
    stated["price"] = [price for claim in declared.claims("price") if (price := read_amount(claim.value))]
    authors: dict[str, list[str]] = defaultdict(list)
    for claim in declared.claims("author"):
        authors[claim.source] += read_names(claim.value)
    stated["authors"] = list(filter(None, authors.values()))
    return {
        name: any(IS_RIGHT[name](value, item[name]) for value in values)
        for name, values in stated.items()
        if values and item.get(name)
    }


def across(before: Record, after: Record) -> dict[str, bool]:
    """For each field that either item has, whether both have the same."""
    before, after, same = _titled(before), _titled(after), {}
    for name in ("page_type", "content", *IS_RIGHT):
        one, other = before.get(name), after.get(name)
        if one and other and one != other and name != "page_type":
            same[name] = text_f1(one, other) >= SAME_TEXT if name == "content" else IS_RIGHT[name](one, other)
        elif one or other:
            same[name] = one == other
    return same


def looks_kept(before: Snapshot, after: Snapshot) -> float:
    """The share of the laid-out text that has kept its place and its font."""

    def shown(snapshot: Snapshot) -> list[tuple[tuple[str, str], list[int]]]:
        layout = orjson.loads(snapshot.layout)
        rows = [row for row in layout["passages"] if row[6] >= 0]
        return [((row[1], str(layout["fonts"][row[6]])), row[2:6]) for row in rows]

    places, sizes = defaultdict(list), Counter[bool]()
    for key, box in shown(after):
        places[key].append(box)
    for key, box in shown(before):
        # A wrapper may be wider than the text in it, so only the corner where the text begins is compared.
        sizes[any(abs(box[0] - other[0]) <= NEAR >= abs(box[1] - other[1]) for other in places[key])] += len(key[0])
    return sizes[True] / sizes.total() if sizes.total() else 1


def agreement(pages: Iterable[Mapping[str, bool]]) -> dict[str, dict[str, float]]:
    """Each field's share of agreeing pages, and under "all" that of all fields pooled."""
    fields = defaultdict(list)
    for page in pages:
        for name, agrees in page.items():
            fields[name].append(agrees)
    rows = dict(sorted(fields.items())) | {"all": [one for verdicts in fields.values() for one in verdicts]}
    return {name: {"n": len(verdicts), "share": fmean(verdicts)} for name, verdicts in rows.items() if verdicts}
