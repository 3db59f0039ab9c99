"""An item's fields as the report shows them: each with its value, its place on the page and its candidates."""

from __future__ import annotations

from typing import Any

from vbspider.analysis import Trace
from vbspider.blocks.model import Passage
from vbspider.labelling.body import BODY
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.fields.posts import Stretch, post_passages
from vbspider.labelling.model import Model
from vbspider.labelling.plans import all_tasks
from vbspider.labelling.reading import Reading
from vbspider.labelling.task import Unit
from vbspider.report.candidates import describe_candidates, describe_taught, pictures_at, stretch_of, taught_passages
from vbspider.report.values import as_text
from vbspider.report.view import picture_box
from vbspider.schema.fields import Kind, fields_of

DECLARED = ("canonical_url", "site_name", "description", "keywords", "image", "variants")  # unless the model chose
PICTURES = (Kind.IMAGE, Kind.IMAGES)


def passages_of(reading: Reading, row: Any) -> list[int]:
    """Where a field's source row stands on the page."""
    if isinstance(row, Passage):
        return [row.index]
    if isinstance(row, Candidate):
        return stretch_of(row)
    if isinstance(row, Stretch):
        return [passage.index for passage in post_passages(reading, row)]
    return [row.at]  # the line that names a listing's entry


def field_passages(trace: Trace, name: str) -> list[int]:
    """The passages that gave a field. For a declared value, those that show the same."""
    reading, found = trace.reading, set()
    if reading is None or fields_of(trace.analysis.item)[name].kind in PICTURES:
        return []
    if name in trace.sources and trace.taught.get(name):
        return taught_passages(reading, trace.taught[name][0])
    for row in trace.sources.get(name, ()):
        found.update(passages_of(reading, _shown(reading, row) if isinstance(row, Candidate) else row))
    return sorted(found)


def _shown(reading: Reading, chosen: Candidate) -> Candidate:
    for task, table in reading.tables.items() if chosen.at < 0 else ():
        if any(row is chosen for row in table.rows):
            twins = [at for at, row in enumerate(table.rows) if row.key == chosen.key and row.at >= 0]
            return table.rows[max(twins, key=reading.scores[task].__getitem__)] if twins else chosen
    return chosen


def picture_boxes(trace: Trace, value: Any) -> list[Any]:
    return [picture_box(one) for one in pictures_at(trace.reading, value)] if trace.reading else []


def _value_alone(trace: Trace, name: str) -> str | None:
    """What the page gives by itself, where its site's profile has changed that and not its type."""
    item, alone = trace.analysis.item, trace.analysis.site and trace.analysis.site.alone
    if not alone or alone.page_type != item.page_type or fields_of(item)[name].taught:
        return None
    return as_text(getattr(alone, name)) if getattr(alone, name) != getattr(item, name) else None


def describe_fields(trace: Trace, model: Model) -> list[dict[str, Any]]:
    """Those that have a value, and the empty ones that the model looked for."""
    item, reading = trace.analysis.item, trace.reading
    tasks = {task.name: task for task in all_tasks(reading.page_type)} if reading else {}
    fields = []
    for name, field in fields_of(item).items():
        value, task = getattr(item, name), tasks.get(name) or tasks.get(field.label)
        is_empty = value in (None, [])
        if field.kind in (Kind.NOTE, Kind.MARKDOWN) or (is_empty and not (task or field.taught)):
            continue
        rows, candidates = () if is_empty else trace.sources.get(name, ()), []
        if reading and (field.taught or name in trace.taught):
            candidates = describe_taught(reading, field, trace.taught.get(name, []), value)
        elif reading and task and task.unit is Unit.VALUE:
            is_overruled = task.name in trace.overruled
            candidates = describe_candidates(model.for_page(reading), reading, task, field, rows, is_overruled)
        sources = ", ".join(dict.fromkeys(getattr(row, "source", "page") for row in rows))
        fields.append(
            {
                "name": name,
                "value": as_text(value),
                "raw": item.raw.get(name),
                "confidence": item.confidence.get(name),
                "source": sources or ("" if is_empty else "declared" if name in DECLARED or field.taught else "rule"),
                "passages": [] if is_empty else field_passages(trace, name),
                "boxes": picture_boxes(trace, value) if field.kind in PICTURES else [],
                "candidates": candidates,
                "site": trace.site_reasons.get(task.name if task else BODY.name if name == "content" else name, []),
                "alone": _value_alone(trace, name),
            }
        )
    own = model.schema.type_named(item.page_type).own_fields
    first = [one.name for one in own if one.key or one.taught or one.kind is Kind.RECORDS]
    order = {name: place for place, name in enumerate(dict.fromkeys([*first, "content"]))}
    return sorted(fields, key=lambda one: (order.get(one["name"], len(order)), one["source"] in ("declared", "rule")))
