"""Metadata consistency: an item against what its page declares, and against the item of the page restyled."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import orjson

from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.declared_labels import declared_labels
from vbspider.datasets.measures import IS_RIGHT, Record, text_f1
from vbspider.schema.fields import Kind
from vbspider.schema.page_types import LABELS
from vbspider.values.declared import read_declared
from vbspider.values.locales import page_locale

SAME_TEXT = 0.95  # token F1
NEAR = 2  # pixels


def _titled(item: Record) -> Record:
    return {**item, "title": item.get("title") or item.get("name")}


def with_declared(item: Record, snapshot: Snapshot) -> dict[str, bool]:
    """For each field that is both extracted and declared, whether any one source declares the extracted value."""
    declared, item = read_declared(orjson.loads(snapshot.layout)["head"]), _titled(item)
    locale = page_locale(declared.first("language"), snapshot.url, str(item["title"] or ""))
    return {
        name: any(IS_RIGHT[name](value, item[name]) for value in values)
        for name, values in declared_labels(declared, snapshot.fetched_at, locale).items()
        if item.get(name) and LABELS[name].kind is not Kind.IMAGE  # most types copy it from the declaration
    }


def across(before: Record, after: Record, own: Sequence[str] = ()) -> dict[str, bool]:
    """For each field that either item has, whether both have the same. `own` are the user's fields."""
    before, after, same = _titled(before), _titled(after), {}
    for name in ("page_type", "content", *IS_RIGHT, *own):
        one, other = before.get(name), after.get(name)
        if one and other and one != other and name not in ("page_type", *own):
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
