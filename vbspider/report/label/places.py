"""Where a label stands on its page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.datasets.align import align
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.report.label.entries import as_label, is_entries
from vbspider.report.values import as_text
from vbspider.schema.fields import ADDRESS_KINDS, Field, Kind
from vbspider.values.by_kind import FINDERS, find_values

Mark = tuple[int, int, int]  # a passage, and the start and end of some of its characters
LONGEST_LINE = 200  # a short value is not looked for in longer passages
WHOLE_PASSAGES = (Kind.LONG_TEXT, Kind.POSTS, Kind.RECORDS)


def _values(label: Any) -> list[Any]:
    return [one for one in (label if isinstance(label, list) else [label]) if one not in (None, "")]


def spans_of(field: Field, label: Any, text: str, reading: Reading) -> list[tuple[int, int]]:
    """The characters of the text that show the label's value, or each of its entries."""
    values = _values(label)
    if field.kind in FINDERS:
        found = find_values(field.kind, text, reading.now, reading.locale) if values else []
        return [(one.start, one.end) for one in found if _values(as_label(field, one.value))[0] in values][:1]
    return [(at, at + len(one)) for one in map(str, values) if (at := text.find(one)) >= 0]


def marks_of(field: Field, label: Any, passages: Iterable[int], reading: Reading) -> list[Mark]:
    """The part of each passage that shows the label, or else all of it."""
    marks = []
    for at in passages:
        text = reading.passages[at].text
        spans = [] if field.kind in WHOLE_PASSAGES else spans_of(field, label, text, reading)
        marks += [(at, *span) for span in spans or [(0, len(text))]]
    return marks


def locate_text(text: str, reading: Reading, first: int = 0) -> list[int]:
    """The passages, from `first` on, of which the text is made."""
    passages = reading.passages[first:]
    found = align([squash(one.text) for one in passages], [not one.flags & INVISIBLE for one in passages], text)
    return [at for at, target in enumerate(found, first) if target == 1]


def showing(field: Field, label: Any, among: Iterable[int], reading: Reading) -> int | None:
    """The first of these passages that is in view and shows the label."""
    for passage in (reading.passages[at] for at in among):
        is_line = len(passage.text) <= LONGEST_LINE and not passage.flags & INVISIBLE
        if is_line and spans_of(field, label, passage.text, reading):
            return passage.index
    return None


def locate(field: Field, label: Any, reading: Reading) -> Sequence[int]:
    """For a label that was typed, or saved in an earlier sitting: the passages nearest the headline that show it."""
    values = _values(label)
    if not values or field.kind in ADDRESS_KINDS:
        return []
    if is_entries(field):
        values = [one["name"] for one in values if one.get("name")]
    elif field.kind in (*WHOLE_PASSAGES, Kind.LIST) and (
        found := locate_text("\n".join(map(as_text, values)), reading)
    ):
        return found
    nearest = sorted(range(len(reading.passages)), key=lambda at: abs(at - reading.headline))
    return sorted({at for one in values if (at := showing(field, one, nearest, reading)) is not None})
