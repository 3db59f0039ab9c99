"""All the candidates for a field of some kind, given how the first model has rated the page's lines."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

import numpy as np

from vbspider.labelling.own_fields import addresses, declared, parts, sums
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.parts import Cutting
from vbspider.labelling.own_fields.proposal import RUN_KINDS, Proposal
from vbspider.labelling.own_fields.runs import RunFinder
from vbspider.labelling.table import Floats
from vbspider.schema.fields import Kind

BEST_LINES = 16  # that have a candidate
MOST_TRIED = 400  # lines, in the search for those


def _once(evidence: PageEvidence, key: Hashable, find: Callable[[], Iterable[Proposal]]) -> list[Proposal]:
    if key not in evidence.proposals:
        evidence.proposals[key] = list(find())
    return evidence.proposals[key]


def in_line(evidence: PageEvidence, kind: Kind, at: int, cutting: Cutting) -> list[Proposal]:
    if kind is Kind.TEXT:
        return _once(evidence, (at, cutting), lambda: parts.texts_in(evidence, at, cutting))
    if kind is Kind.URL:
        return _once(evidence, (at, kind), lambda: addresses.links_in(evidence, at))
    if kind is Kind.DURATION:
        return _once(evidence, (at, kind), lambda: [*parts.figures_in(evidence, at, kind), *sums.sums_in(evidence, at)])
    return [] if kind is Kind.IMAGE else _once(evidence, (at, kind), lambda: parts.figures_in(evidence, at, kind))


def outside_lines(evidence: PageEvidence, kind: Kind) -> list[Proposal]:
    """What is declared, and pictures and icons."""

    def find() -> Iterable[Proposal]:
        yield from (declared.declared_runs if kind in RUN_KINDS else declared.declared_values)(evidence, kind)
        if kind is Kind.DURATION:
            yield from sums.declared_sums(evidence)
        if kind in (Kind.URL, Kind.IMAGE):
            yield from addresses.pictures(evidence) if kind is Kind.IMAGE else addresses.wordless_links(evidence)

    return _once(evidence, kind, find)


def trimmed_lists(lists: list[Proposal], cutting: Cutting) -> list[Proposal]:
    return [
        replace(one, value=one.value[first : len(one.value) - last], marks=one.marks | {f"drops={first} {last}": 1})
        for first, last in cutting.trims
        for one in lists
        if len(one.value) > first + last
    ]


def propose(evidence: PageEvidence, kind: Kind, logits: Floats, cutting: Cutting) -> list[Proposal]:
    found = list(outside_lines(evidence, kind))
    if kind in RUN_KINDS:
        finder = RunFinder(evidence, kind, logits)
        found += [one for entries, ways in finder.runs().items() for one in finder.proposals(entries, ways)]
        return found + trimmed_lists(found, cutting)
    lines = 0
    for at in np.argsort(-logits, kind="stable")[:MOST_TRIED].tolist():
        found += (own := in_line(evidence, kind, at, cutting))
        if (lines := lines + bool(own)) == BEST_LINES:
            break
    return found
