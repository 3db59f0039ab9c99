"""A trace as the plain data that assets/view.js draws."""

from __future__ import annotations

from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any

from vbspider.analysis import Options, Trace
from vbspider.blocks.focus import GENERAL, contenders
from vbspider.blocks.model import BlockTree, Element, Passage
from vbspider.blocks.screenshot import TILE, Screenshot
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.choice import best_of_each_value
from vbspider.labelling.fields.candidates import Candidate
from vbspider.labelling.fields.pictures import IMAGE
from vbspider.labelling.fields.posts import post_passages
from vbspider.labelling.labeller import thresholds_of
from vbspider.labelling.model import load_model
from vbspider.labelling.plans import all_tasks
from vbspider.labelling.reading import Reading
from vbspider.labelling.task import Task
from vbspider.schema.fields import Kind, fields_of
from vbspider.schema.items import Item, title_of
from vbspider.schema.page_types import TYPES

if TYPE_CHECKING:
    from vbspider.pixels.verdicts import Verdict

View = dict[str, Any]
RIVALS = 5  # candidates shown for a field
DECLARED = ("canonical_url", "site_name", "description", "keywords", "image", "variants")  # unless the model chose
PICTURES = (Kind.IMAGE, Kind.IMAGES)


def page_confidence(item: Item) -> float:
    """A page is as doubtful as its most doubtful field; one without a title or text is wholly so."""
    return min(item.confidence.values(), default=0) if title_of(item) and item.content else 0


def passages_of(reading: Reading, row: Any) -> list[int]:
    """Where a field's source row stands on the page."""
    if isinstance(row, Passage):
        return [row.index]
    if isinstance(row, Candidate):
        # A declared value has the place of its twin on the page, and a picture that of the text after it.
        return list(range(row.at, max(row.end, row.at + 1))) if row.at >= 0 else []
    return [passage.index for passage in post_passages(reading, row)]


def field_passages(trace: Trace, name: str) -> list[int]:
    """The passages that gave a field. For a declared value, those that show the same."""
    reading, found = trace.reading, set()
    if reading is None or fields_of(trace.analysis.item)[name].kind in PICTURES:
        return []
    for row in trace.sources.get(name, ()):
        found.update(passages_of(reading, _shown(reading, row) if isinstance(row, Candidate) else row))
    return sorted(found)


def _shown(reading: Reading, chosen: Candidate) -> Candidate:
    for task, table in reading.tables.items() if chosen.at < 0 else ():
        if any(row is chosen for row in table.rows):
            twins = [at for at, row in enumerate(table.rows) if row.key == chosen.key and row.at >= 0]
            return table.rows[max(twins, key=reading.scores[task].__getitem__)] if twins else chosen
    return chosen


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return ("\n" if value and not isinstance(value[0], str) else "; ").join(map(as_text, value))
    if is_dataclass(value) and not isinstance(value, type):
        parts = asdict(value)
        if "raw" in parts:  # a date or an amount
            return str(parts.get("iso") or parts.get("value"))
        value = parts
    if isinstance(value, dict):
        return " · ".join(as_text(part) for key, part in value.items() if part and key != "published_at")
    return "" if value is None else str(value)


def _rivals(reading: Reading, task: Task) -> list[View]:
    rows = reading.tables[task.name].rows
    if not len(rows) or not isinstance(rows[0], Candidate):
        return []
    return [
        {
            "value": as_text(one.value)[:300],
            "score": round(score, 3),
            "source": one.source,
            "passages": [] if task is IMAGE else passages_of(reading, one),
        }
        for one, score in best_of_each_value(reading, task.name)[:RIVALS]
    ]


def _pictures(trace: Trace, value: Any) -> list[Any]:
    reading, wanted = trace.reading, value if isinstance(value, list) else [value]
    return [one.box for one in trace.tree.pictures if value and reading and reading.address(one.source) in wanted]


def _fields(trace: Trace) -> list[View]:
    item, reading = trace.analysis.item, trace.reading
    tasks = {task.name: task for task in all_tasks(reading.page_type)} if reading else {}
    fields = []
    for name, field in fields_of(item).items():
        value, task = getattr(item, name), tasks.get(field.label)
        if field.kind in (Kind.NOTE, Kind.MARKDOWN) or (value in (None, []) and not task):
            continue
        rows = trace.sources.get(name, ()) if value not in (None, []) else ()
        sources = dict.fromkeys(getattr(row, "source", "page") for row in rows)
        fields.append(
            {
                "name": name,
                "value": as_text(value),
                "raw": item.raw.get(name),
                "confidence": item.confidence.get(name),
                "source": ", ".join(sources)
                or ("" if value in (None, []) else "declared" if name in DECLARED else "rule"),
                "passages": field_passages(trace, name) if rows else [],
                "boxes": _pictures(trace, value) if field.kind in PICTURES else [],
                "rivals": _rivals(reading, task) if reading and task else [],
            }
        )
    first = [one.name for one in TYPES[item.page_type].own_fields if one.key]
    order = {name: place for place, name in enumerate(dict.fromkeys([*first, "content"]))}
    return sorted(fields, key=lambda one: (order.get(one["name"], len(order)), one["source"] in ("declared", "rule")))


def _name(element: Element) -> str:
    return ".".join([element.tag, *element.names.split()[:3]])[:60]


def _removed(tree: BlockTree) -> list[View]:
    return [
        {
            "rule": rule,
            "name": _name(element),
            "box": element.raw,
            "text": " ".join(one.text for one in tree.passages[element.first : min(element.last, element.first + 3)])[
                :80
            ],
        }
        for rule, element in tree.removed
    ]


def describe_verdict(verdict: Verdict) -> View:
    part, kind = verdict.part, verdict.kind
    return {
        "passage": part.index if isinstance(part, Passage) else None,
        "box": part.box,
        "kind": kind,
        "score": round(verdict.probabilities[kind], 2),
    }


def describe(trace: Trace, screenshot: Screenshot, options: Options) -> View:
    analysis, tree, reading = trace.analysis, trace.tree, trace.reading
    page_type = analysis.item.page_type
    thresholds = thresholds_of(load_model(options.model_dir), page_type)
    scores = reading.body_scores.tolist() if reading else []
    return {
        "url": analysis.item.url,
        "page_type": page_type,
        "types": analysis.probabilities,
        "rejection": analysis.rejection,
        "model": analysis.item.model_version,
        "width": tree.page["width"],
        "screenshot": {"height": screenshot.height, "tile": TILE, "tiles": screenshot.tiles},
        "fields": _fields(trace),
        "region": analysis.region._asdict(),
        "contenders": [region._asdict() for region in contenders(tree)],
        "thresholds": list(thresholds if reading else GENERAL),
        "blocks": [
            {
                "parent": block.parent.index if block.parent else -1,
                "name": "img" if block.picture and block.element.block is not block else _name(block.element),
                "box": block.box,
                "range": [block.element.first, block.element.last] if block.element.block is block else [0, 0],
                "alt": block.picture.alt if block.picture else None,
            }
            for block in tree.blocks
        ],
        "passages": [
            {
                "text": passage.text,
                "box": passage.box,
                "block": passage.element.block.index,
                "seen": not passage.flags & INVISIBLE,
                "font": passage.font and f"{passage.font.size:g}px, weight {passage.font.weight}",
                "body": round(score, 2),
            }
            for passage, score in zip(tree.passages, scores, strict=True)
        ],
        "pictures": [picture.box for picture in tree.pictures],
        "removed": _removed(tree),
    }
