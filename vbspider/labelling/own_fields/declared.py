"""Candidates from what a page declares. A field's property is found as any other evidence is: by its marks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from vbspider.labelling.own_fields.addresses import address_marks
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.marks import stems, steps
from vbspider.labelling.own_fields.parts import figure_marks, text_marks
from vbspider.labelling.own_fields.proposal import Proposal, counted
from vbspider.labelling.text import squash
from vbspider.schema.fields import Kind
from vbspider.values.properties import Property

LIST_BREAK = re.compile(r"\s*(?:[,;](?!\d)|[，；、|])\s*")
SHORTEST_LONG_TEXT = 20  # letters


def _property_marks(one: Property, turn: int = 0) -> list[str]:
    name = one.name
    marks = [f"property={one.path}", f"entity_property={one.owner}.{one.path}", f"property_name={name}"]
    marks += [f"source={one.source}", f"source_property={one.source}.{one.path}", *stems("cue", name)]
    return [*marks, "any", "is_declared"] + ["later_value"] * (turn > 0) + ["later_entity"] * (one.turn > 0)


def declared_values(evidence: PageEvidence, kind: Kind) -> Iterator[Proposal]:
    for one, turn, value in evidence.declared(kind):
        text = one.values[turn]
        if kind is Kind.TEXT:
            marks = text_marks(evidence, value)
        elif kind in (Kind.URL, Kind.IMAGE):
            marks = address_marks(evidence, kind, value)
        else:
            marks = figure_marks(evidence, kind, value, text)
        yield Proposal(value, text, "declared", counted(_property_marks(one, turn) + marks))


def _runs(one: Property, kind: Kind) -> Iterator[tuple[str, list[str], Any]]:
    lines = [line for value in one.values for line in value.split("\n")]
    if kind is Kind.LONG_TEXT:
        if len(text := "\n".join(lines)) >= SHORTEST_LONG_TEXT:
            yield "whole", lines, text
    elif len(one.values) > 1:
        yield "values", lines, [" ".join(value.split()) for value, _ in groupby(one.values)]
    else:
        yield "lines", lines, lines
        if len(lines) == 1 and len(parts := list(filter(None, LIST_BREAK.split(lines[0])))) > 1:
            yield "parted", lines, parts


def declared_runs(evidence: PageEvidence, kind: Kind) -> Iterator[Proposal]:
    for one in evidence.properties:
        for way, lines, value in () if one.values[0].startswith(("http://", "https://")) else _runs(one, kind):
            text = "\n".join(lines)
            shown = sum(squash(line) in evidence.line_counts for line in lines) / len(lines)
            marks = [*_property_marks(one), f"declared_as={way}", f"shown={round(2 * shown)}"]
            marks += steps("declared_letters", len(text)) + steps("declared_entries", len(lines))
            yield Proposal(value, text, "declared", counted(marks))
