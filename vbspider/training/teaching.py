"""From a user's labelled pages to a model: corrections for the built-in fields, and models for their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.labels import TEXT_LABELS, LabelledPage
from vbspider.labelling.model import Model
from vbspider.labelling.own_fields.taught import TaughtField, TaughtType
from vbspider.labelling.plans import all_tasks
from vbspider.schema.own import Schema
from vbspider.schema.own_items import VALUE_TYPES
from vbspider.schema.page_types import LABELS
from vbspider.training.corrections import unfound, wrong_labels
from vbspider.training.examples import Example
from vbspider.training.own_fields.types import Teaching, teach

Rendered = Sequence[tuple[LabelledPage, Snapshot]]
NOT_FOUND = "Not found on its page"
NOT_MENDED = "Not mended"
ALREADY_RIGHT = "Not used, as they are not learned, but already right"
CORRECTED = ("content",)  # a new type's main text is the shipped model's, which a site's labels correct


class Unused(NamedTuple):
    """A label from which training learns nothing, or too little."""

    page: LabelledPage
    name: str
    cause: str
    outcome: str = "Not used"


def with_common_fields(schema: Schema, pages: Sequence[LabelledPage]) -> Schema:
    """A new type learns the common fields that its pages label, such as `title`, as it learns its own."""
    for page in (page for page in pages if page.type.taught):
        for name in page.labels:
            field = page.type.fields.get(name)
            if field and not field.taught and field.kind in VALUE_TYPES and name not in CORRECTED:
                schema = schema.with_field(page.type.name, name, field.kind)
    return schema


def built_in_part(page: LabelledPage) -> LabelledPage | None:
    """The page with the labels that are for the shipped model's tasks. None if it has nothing to teach them."""
    fields = page.type.labels if page.page_type else LABELS
    names = {*TEXT_LABELS, *(name for name, field in fields.items() if not field.taught)}
    labels = {name: value for name, value in page.labels.items() if name in names}
    return replace(page, labels=labels) if labels or not page.type.taught else None


def teach_own_fields(model: Model, schema: Schema, rendered: Rendered) -> tuple[Model, Teaching]:
    """What the model knew of other fields and other sites stays."""
    teaching, taught = teach(model, schema, rendered), {}
    for name in dict(schema.tables):
        old, new = model.taught.get(name, TaughtType()), teaching.types.get(name, TaughtType())
        kinds = model.schema.type_named(name).fields
        fields = {key: one for key, one in old.fields.items() if kinds[key].kind is schema.types[name].fields[key].kind}
        for key, one in new.fields.items():
            known = fields.get(key, TaughtField())
            fields[key] = TaughtField(one.general or known.general, known.sites | one.sites)
        taught[name] = TaughtType(fields, old.templates | new.templates, new.resembles or old.resembles)
    return model.with_own_fields(schema, taught), teaching


def foreign_labels(page: LabelledPage) -> Iterator[Unused]:
    """Those that are no field of the page's type."""
    known = page.type.labels if page.page_type else LABELS
    for name in (name for name in page.labels if name not in known and name not in TEXT_LABELS):
        close = get_close_matches(name, known, 1, 0.8)
        advice = f"did you mean {close[0]}?" if close else "declare it in the file that --schema gives"
        yield Unused(page, name, f"it is no field of {page.page_type or 'any'} pages: {advice}")


def unused_labels(model: Model, example: Example) -> Iterator[Unused]:
    """Those of the built-in fields that the trained model does not meet on their own page, or does not learn from."""
    page = example.page
    if not page.site:
        yield from (Unused(page, name, 'the page has no address: give it a "url"') for name in page.labels)
        return
    wrong, missing = wrong_labels(model, example), set(unfound(example))
    learnt = {*TEXT_LABELS, *(task.label for task in all_tasks(example.reading.page_type))}
    for name in page.labels:
        field, outcome = example.reading.type.labels.get(name), f"comes out as {wrong.get(name)!r:.60}"
        if name not in wrong:
            yield from () if name in learnt else [Unused(page, name, ALREADY_RIGHT)]
        elif name in missing:
            yield Unused(page, name, NOT_FOUND)
        elif name in learnt:
            yield Unused(
                page, name, f"it still {outcome}. Label the site's pages alike, or use VB_OVERRIDES", NOT_MENDED
            )
        elif not field:
            yield Unused(page, name, f'the page was read as {example.reading.page_type}: give its "page_type"')
        else:
            how = f"it follows from {field.part_of}" if field.part_of else "it is read by fixed rules"
            yield Unused(page, name, f"{how}, and {outcome}. VB_OVERRIDES can set it")
