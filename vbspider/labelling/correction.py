"""The corrections in model folders of formats 1 and 2: weights for the marks of rows, added to the scorers' logits.

They cannot become votes without the labelled pages, so they are applied as they were stored. `train` writes none.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import numpy as np

from vbspider.blocks.model import Element, Passage
from vbspider.labelling.outline import Outline
from vbspider.labelling.scorer import weigh
from vbspider.labelling.table import Floats, Table

MOST_CERTAIN = 5  # a scorer's logit counts up to here, so that a few pages can overrule it


def site_of(url: str) -> str:
    """A saved file without an address is a site of its own. HTML that has no file either belongs to none: ""."""
    parts = urlsplit(url)
    return (parts.hostname or "").removeprefix("www.") or (url if parts.path and parts.scheme != "about" else "")


def _signature(element: Element) -> str:
    """Numbers in names are mostly a post's or an article's own."""
    return element.tag + "." + "".join(char for char in element.names if not char.isdigit())


def place_of(passage: Passage) -> str:
    parent = passage.element.parent
    return f"{_signature(parent) if parent else ''}>{_signature(passage.element)}"


def row_marks(outline: Outline, table: Table) -> list[set[str]]:
    """For each row, everything about it that could be the same on the site's next page."""
    marks = [{"any"} for _ in table.at]
    for kind, bags in table.bags.items():
        for own, bag in zip(marks, bags, strict=True):
            own.update(f"{kind}:{word}" for word in bag)
    for own, at in zip(marks, table.at.tolist(), strict=True):
        if at >= 0:
            passage = outline.passages[at]
            place, group = place_of(passage), outline.around[0][at]
            own |= {f"place={place}", f"font={passage.font}", f"turn={place}#{at - outline.first[group]}"}
            own.add(f"from_end={place}#{outline.last[group] - at}")
            element = passage.element.parent
            for _ in range(6):
                if element:
                    own.add("in=" + _signature(element))
                    element = element.parent
    for own, row in zip(marks, table.rows, strict=False):
        if hasattr(row, "features"):
            flags = sorted(
                name
                for name, value in row.features.items()
                if value and name.startswith(("way_", "says_", "is_", "cut_", "struck"))
            )
            own |= {f"source={row.source}", *(f"flag={flag}" for flag in flags), f"kind={row.source}{flags}"}
            place = place_of(outline.passages[row.at]) if row.at >= 0 else ""
            own.add(f"kind={row.source}{flags}{place}{row.features.get('offset') == 0}")
        else:
            own.add(f"group={_signature(outline.outermost[row.group])}")
    return marks


@dataclass
class Correction:
    """One site's. Both tables are by task; `weights` of the page type's task are by "page_type/<type>"."""

    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    places: dict[str, list[str]] = field(default_factory=dict)  # where values stood that were not even candidates

    def apply(self, task: str, outline: Outline, table: Table, logits: Floats, classes: Sequence[str]) -> Floats:
        names = [f"{task}/{name}" for name in classes] if logits.ndim > 1 else [task]
        if not any(name in self.weights for name in names):
            return logits
        marks = row_marks(outline, table)
        added = np.array([weigh(self.weights.get(name, {}), marks) for name in names]).T
        return np.asarray(tempered(logits) + added.reshape(logits.shape))


def tempered(logits: Floats) -> Floats:
    """Bounded, and in the same order."""
    return np.asarray(MOST_CERTAIN * np.tanh(logits / MOST_CERTAIN))
