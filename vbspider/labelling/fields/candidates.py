"""What all fields share: a candidate's place on the page, and how it stands to the other candidates."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from vbspider.blocks.model import Passage, Span
from vbspider.labelling.body import word_features
from vbspider.labelling.candidate import NOTHING, Candidate
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Bags, Features, Ints, Table
from vbspider.labelling.text import joined, name_words, squash, words

LOOKS = (
    "size", "link_share", "bold_share", "button_share", "digit_share", "ideograph_share", "capitals_per_word", "colons",
    "ends_sentence", "repeats", "hidden", "transparent", "clipped", "fixed", "left", "top", "font_ratio",
    "font_to_largest", "font_weight", "colourful", "lighter", "picture_before", "in_region", "styled", "heading",
    "in_li", "in_table", "in_figure", "in_nav", "in_aside", "in_footer", "in_header", "in_form", "in_article",
    "position", "peers", "up1_passages", "up1_links", "up2_passages", "up2_links", "up2_prose", "after_h1",
    "named_comment_box", "named_caption_box", "named_bio_box", "named_related_box",
)  # fmt: skip
SEPARATOR = re.compile(r"[:：#|】]\s*| [-–·] ")
PART = re.compile(r"[^:：#|,，;；()（）《》]+")
WITH_DIGITS = re.compile(r"(?<![\w./-])[A-Za-z./-]{0,20}\d[\w.,/-]*(?<![.,])", re.ASCII)
CONTEXT = 30  # characters on each side of a value whose words are evidence
LEAST_IN_VIEW = 0.1  # from this probability, a value on the page goes before one that is only declared


def covering(passage: Passage, start: int, end: int) -> list[Span]:
    """The inline elements that hold most of these characters, from the inside out."""
    return [span for span in passage.spans if 2 * (min(span.end, end) - max(span.start, start)) > end - start]


def names_around(passage: Passage, spans: Iterable[Span]) -> str:
    parent = passage.element.parent
    return " ".join([*(span.names for span in spans), passage.element.names, parent.names if parent else ""]).strip()


def shown(
    reading: Reading, passage: Passage, start: int, end: int, value: Any, key: Hashable, **features: float
) -> Candidate:
    """A candidate for some characters of a passage, with the markup and the words around them."""
    text, spans = passage.text, covering(passage, start, end)
    before = text[max(start - CONTEXT, 0) : start]
    if not start and passage.index and len(label := reading.passages[passage.index - 1].text) < CONTEXT:
        before = label
    context = {"<" + word for word in words(before)[-4:]} | {
        ">" + word for word in words(text[end : end + CONTEXT])[:3]
    }
    markup = NOTHING.union(*[name_words(span.tag, span.names) for span in spans])
    features |= {"offset": start, "share": (end - start) / len(text), "linked": any(span.href for span in spans)}
    return Candidate(value, key, passage.index, "page", features, markup, context, text[start:end])


def pointed_pieces(reading: Reading, task: str, read: Callable[[str], Any] = str) -> Iterator[Candidate]:
    """Each way to cut a value out of the passages that stand where a user's labelled pages had it."""
    for passage in (reading.passages[at] for at in reading.pointed(task)):
        text = passage.text
        cuts = {
            "whole": [(0, len(text))],
            "rest": [(found.end(), len(text)) for found in SEPARATOR.finditer(text)],
            "part": [found.span() for found in PART.finditer(text)],
            "span": [(span.start, span.end) for span in passage.spans],
            "code": [found.span() for found in WITH_DIGITS.finditer(text)],
        }
        for way, pieces in cuts.items() if len(text) < 300 else ():
            for number, (start, end) in enumerate(pieces[:5]):
                if squash(piece := text[start:end].strip()) and (value := read(piece)):
                    key = frozenset(map(squash, value)) if isinstance(value, list) else squash(str(value))
                    yield shown(reading, passage, start, end, value, key, **{f"way_{way}{number}": 1})


def placement(reading: Reading, *, headline: bool = True) -> Features:
    """Each passage's looks, and where it stands to the main text and (once that is known) the headline."""
    name = "placed" if headline else "unplaced"
    if name not in reading.shared:
        features, outline, score = reading.features, reading.outline, reading.body_scores
        index, (first, last) = np.arange(len(score)), reading.body_bounds()
        running = np.cumsum(score * features["size"])
        depth, to_body = outline.depth[outline.own] + 1, outline.shared_depth(first)
        columns = {
            "body": score,
            "after_body_start": index - first,
            "after_body_end": index - last,
            "body_before": running - score * features["size"],
            "apart_from_body": depth - to_body,
            "above_body": depth[first] - to_body,
            "y_after_body_start": features["top"] - features["top"][first],
            "x_after_body_start": features["left"] - features["left"][first],
        }
        if headline:
            at, to_headline = reading.headline, outline.shared_depth(reading.headline)
            columns |= {
                "after_headline": index - at,
                "apart_from_headline": depth - to_headline,
                "above_headline": depth[at] - to_headline,
                "y_after_headline": features["top"] - features["top"][at],
                "x_after_headline": features["left"] - features["left"][at],
            }
        looks = Features(LOOKS, features.arranged(LOOKS))
        reading.shared[name] = looks | word_features(reading) | Features.from_columns(len(score), columns)
    return reading.shared[name]


def some_rows(table: Table, keep: Ints) -> Table:
    bags = {name: [bags[row] for row in keep] for name, bags in table.bags.items()}
    return Table(table.features.take(keep), bags, table.at[keep], [table.rows[row] for row in keep])


def tabulate(reading: Reading, candidates: list[Candidate], *, headline: bool = True) -> Table:
    """The candidates' own features, their passages', and the agreement between those of one value."""
    sources: dict[Hashable, set[str]] = defaultdict(set)
    visible = Counter(candidate.key for candidate in candidates if candidate.at >= 0)
    for candidate in candidates:
        if candidate.at < 0:
            sources[candidate.key].add(candidate.source)
    anchor = reading.headline if headline else reading.body_bounds()[0]
    # What follows the anchor is nearer than what precedes it.
    on_page = sorted(
        (one for one in candidates if one.at >= 0), key=lambda one: max(one.at - anchor, 2 * (anchor - one.at))
    )
    rank = {key: place for place, key in enumerate(dict.fromkeys(one.key for one in on_page))}
    nearness = {one: place for place, one in enumerate(on_page)}
    rows = [
        {
            **one.features,
            **{"declared_" + source: 1 for source in sources.get(one.key, ())},
            "from_" + one.source: 1,
            "times_declared": len(sources.get(one.key, ())),
            "times_shown": visible[one.key],
            "declared_values": len(sources),
            "shown_values": len(visible),
            "nearness": nearness.get(one, np.nan),
            "value_nearness": rank.get(one.key, np.nan),
        }
        for one in candidates
    ]
    at = np.array([one.at for one in candidates], np.intp)
    own, near, far = (reading.bags[name] for name in ("own", "near", "far"))
    bags: Bags = {
        "markup": [{*one.markup, *own[one.at]} if one.at >= 0 else one.markup for one in candidates],
        "around": [joined(near[one.at], far[one.at]) if one.at >= 0 else NOTHING for one in candidates],
        "context": [one.context for one in candidates],
    }
    return Table(Features.from_rows(rows) | placement(reading, headline=headline).take(at), bags, at, candidates)
