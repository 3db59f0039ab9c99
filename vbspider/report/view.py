"""A trace as the plain data that the scripts of assets/view draw."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from vbspider.analysis import Options, Trace
from vbspider.blocks.focus import GENERAL, contenders
from vbspider.blocks.model import BlockTree, Element, Passage, Picture
from vbspider.blocks.screenshot import TILE, Screenshot
from vbspider.blocks.snapshot import HIDDEN, INVISIBLE, TRANSPARENT
from vbspider.labelling.labeller import thresholds_of
from vbspider.labelling.model import load_model
from vbspider.schema.items import Item, title_of

if TYPE_CHECKING:
    from vbspider.pixels.verdicts import Verdict

View = dict[str, Any]
UNSIZED_PICTURE = 24  # pixels


def page_confidence(item: Item) -> float:
    """A page is as doubtful as its most doubtful field; one without a title or text is wholly so."""
    return min(item.confidence.values(), default=0) if title_of(item) and item.content else 0


def picture_box(picture: Picture) -> tuple[float, ...]:
    """A picture that states no size has none, since it is not loaded. It is drawn large enough to be clicked."""
    left, top, right, bottom = picture.box
    if picture.flags & HIDDEN or picture.width or not (left or top):
        return tuple(picture.box)
    return left, top, max(right, left + UNSIZED_PICTURE), max(bottom, top + UNSIZED_PICTURE)


def _picture(picture: Picture) -> View:
    name = " · ".join(filter(None, [picture.alt, picture.source.rpartition("/")[2][:80]]))
    return {"box": picture_box(picture), "seen": not picture.flags & (HIDDEN | TRANSPARENT), "name": name}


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
    thresholds = thresholds_of(load_model(options.model_dir), reading.page_type) if reading else GENERAL
    scores = reading.body_scores.tolist() if reading else []
    return {
        "url": analysis.item.url,
        "page_type": page_type,
        "types": analysis.probabilities,
        "rejection": analysis.rejection,
        "model": analysis.item.model_version,
        "width": tree.page["width"],
        "screenshot": {"height": screenshot.height, "tile": TILE, "tiles": screenshot.tiles},
        "region": analysis.region._asdict(),
        "contenders": [region._asdict() for region in contenders(tree)],
        "thresholds": list(thresholds),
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
        "pictures": list(map(_picture, tree.pictures)),
        "removed": _removed(tree),
    }
