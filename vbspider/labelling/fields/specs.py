"""A product's specifications: the pairs of names and values in one box or run, or those that the page declares."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean, median

import numpy as np

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.fields.candidates import tabulate
from vbspider.labelling.fields.pairs import MEASURE, Pair, PairReader
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import likeness, words
from vbspider.schema.types.product import Spec
from vbspider.values.detail_words import phrase_pattern
from vbspider.values.prices import find_prices
from vbspider.values.wording import fold

MOST = 40
GAP, WIDE_GAP = 2, 12  # passages between two pairs of a run: of any form, and set alike
USUAL = 0.7  # the mean worth of pairs that often name a known property or give a measure
FORMS = ("cells", "columns", "term", "box", "colon", "dash", "measure", "span", "lines")
NAMED = re.compile(r"spec(?!ial)|attrib|propert|param|techn|charact|caract|datasheet|additional|guige|canshu|shuxing")

TRAITS = ("known", "trade", "measure", "money", "digits", "sentence", "rated", "name_digits", "name_size", "value_size")

Choice = tuple[int, ...]  # of pairs, by their place on the page


def _traits(pair: Pair) -> list[float]:
    """In the order of TRAITS."""
    name, value = fold(pair.name), fold(pair.value[:200])
    return [
        bool(phrase_pattern("specs", "names").search(name)),
        bool(phrase_pattern("specs", "trade").search(name)),
        bool(MEASURE.search(value)),
        bool(find_prices(f"{pair.name} {pair.value[:200]}")),
        any(map(str.isdigit, value)),
        len(value) > 50 and pair.value.endswith((".", "。", "!")),
        any(phrase_pattern("ratings", kind).search(name) for kind in ("stars", "reviews")),
        any(map(str.isdigit, name)),
        len(name.encode()),
        len(value.encode()),
    ]


def _runs(pairs: list[Pair], members: list[int], gap: int) -> Iterator[Choice]:
    start = 0
    for end in range(1, len(members) + 1):
        if end == len(members) or pairs[members[end]].first - pairs[members[end - 1]].last > gap:
            yield tuple(members[start:end])
            start = end


def _choices(reading: Reading, pairs: list[Pair]) -> Iterator[tuple[Choice, str]]:
    outline, size = reading.outline, reading.features["size"]
    starts, ends = np.array([one.first for one in pairs]), np.array([one.last for one in pairs])
    paired = np.zeros(len(size))
    for one in pairs:
        paired[one.first : one.last] = 1
    low, high = np.searchsorted(starts, outline.first), np.searchsorted(ends, outline.last, "right")
    full = (high - low > 1) & (outline.totals(paired * size) > 0.5 * outline.totals(size))
    for first, last in dict.fromkeys(zip(low[full].tolist(), high[full].tolist(), strict=True)):
        yield tuple(range(first, last)), "box"
    yield from ((run, "run") for run in _runs(pairs, list(range(len(pairs))), GAP))
    forms, settings = defaultdict(list), defaultdict(list)
    for number, one in enumerate(pairs):
        forms[one.form].append(number)
        settings[one.form, int(reading.peers[one.first])].append(number)
    yield from ((run, "form") for members in forms.values() for run in _runs(pairs, members, GAP))
    yield from ((run, "setting") for members in settings.values() for run in _runs(pairs, members, WIDE_GAP))


def _headed(reading: Reading, at: int) -> float:
    """How many passages above this one a heading announces specifications."""
    heading = phrase_pattern("specs", "heading")
    above = (one for one in reversed(reading.passages[max(at - 6, 0) : at]) if len(one.text) < 60)
    return next((at - one.index for one in above if heading.search(fold(one.text))), 9)


def _candidate(reading: Reading, pairs: list[Pair], choice: Choice) -> Candidate:
    own, outline, features = [pairs[number] for number in choice], reading.outline, reading.features
    first, last = own[0].first, own[-1].last
    group = next((group for group in outline.outwards(first) if outline.last[group] >= last), 0)
    size, forms = features["size"], Counter(one.form for one in own)
    total, held = size[first:last].sum(), sum(size[start:end].sum() for start, end in {one[:2] for one in own})
    heading = reading.passages[first - 1].text[:40] if first else ""
    row = {
        **{"form_" + form: forms[form] / len(own) for form in FORMS},
        "settings": len({int(reading.peers[one.first]) for one in own}) / len(own),
        "distinct_names": len({one.name for one in own}) / len(own),
        "distinct_values": len({one.value for one in own}) / len(own),
        "covers_stretch": held / total,
        "covers_box": held / size[outline.first[group] : outline.last[group]].sum(),
        "lines_per_pair": (last - first) / len(own),
        "usual_value": median(len(one.value) for one in own),
        "named": bool(NAMED.search(" ".join(outline.names[group] | reading.bags["own"][first]))),
        "named_above": bool(NAMED.search(" ".join(reading.bags["near"][first] | reading.bags["far"][first]))),
        "under_heading": _headed(reading, first),
        "gap_before": first - pairs[choice[0] - 1].last if choice[0] else 99,
        "gap_after": pairs[choice[-1] + 1].first - last if choice[-1] + 1 < len(pairs) else 99,
        "mean_body": reading.body_scores[first:last] @ size[first:last] / total,
        "mean_links": features["link_share"][first:last] @ size[first:last] / total,
        "holds_headline": first <= reading.headline < last,
        "controls": sum(first <= one.position <= last for one in reading.tree.controls[:200]),
    }
    context = {"<" + word for word in words(heading)} | {word for one in own[:12] for word in words(one.name)}
    specs = [Spec(name=name, value=value) for name, value in dict.fromkeys((one.name, one.value) for one in own)]
    return Candidate(specs, _key(specs), first, "page", row, outline.names[group], context, end=last)


def _key(specs: list[Spec]) -> frozenset[tuple[str, str]]:
    return frozenset((one.name, one.value) for one in specs)


def _rows(reading: Reading) -> Table:
    pairs = PairReader(reading).read()
    traits = np.array([_traits(one) for one in pairs], float).reshape(len(pairs), len(TRAITS))
    kinds: dict[Choice, set[str]] = defaultdict(set)
    for choice, kind in _choices(reading, pairs) if pairs else ():
        kinds[choice].add(kind)
    worth = (0.3 + traits[:, 0] + traits[:, 2] - traits[:, 1] - traits[:, 3]).tolist()
    # Tables that stand apart, such as sizes and materials, may be one answer.
    plain = [
        one
        for one, its in kinds.items()
        if "setting" in its and fmean(worth[at] for at in one) > USUAL and len(one) > 1
    ]
    if len(plain) > 1:
        kinds[tuple(sorted(number for choice in plain for number in choice))].add("several")
    promise = {choice: sum(worth[number] for number in choice) for choice in kinds}
    # A list is not cut up because some of its lines are set differently.
    lists = [set(choice) for choice, its in kinds.items() if {"box", "form"} <= its][:MOST]
    likely = [
        choice
        for choice, its in kinds.items()
        if (len(choice) > 1 or ("run" in its and promise[choice] > 1))
        and (its != {"setting"} or not any(whole.issuperset(choice) for whole in lists))
    ]
    candidates, best = [], max([1, *promise.values()])
    declared = {name.lower() for name, _ in reading.declared.properties}
    for choice in sorted(likely, key=promise.__getitem__, reverse=True)[:MOST]:
        one, own = _candidate(reading, pairs, choice), traits[list(choice)]
        one.features |= {"is_" + kind: 1 for kind in kinds[choice]} | dict(zip(TRAITS, own.mean(axis=0), strict=True))
        one.features |= {"known_names": own[:, 0].sum(), "promise": promise[choice] / best}
        one.features["like_declared"] = (
            likeness({spec.name.lower() for spec in one.value}, declared) if declared else np.nan
        )
        candidates.append(one)
    if specs := [Spec(name=name, value=value) for name, value in reading.declared.properties]:
        known = fmean(bool(phrase_pattern("specs", "names").search(fold(one.name))) for one in specs)
        candidates.append(Candidate(specs, _key(specs), -1, "properties", {"known": known}))
    most = max((len(one.value) for one in candidates), default=1)
    for one in candidates:
        around = [len(other.key) for other in candidates if one.key < other.key]
        one.features |= {
            "pairs": len(one.value),
            "share_of_most": len(one.value) / most,
            "share_of_next_larger": len(one.key) / min(around, default=len(one.key)),
            "inner": sum(other.key < one.key for other in candidates),
            "outer": len(around),
        }
    return tabulate(reading, candidates)


SPECS = Task("specs", _rows, "specs", least=0.3)
