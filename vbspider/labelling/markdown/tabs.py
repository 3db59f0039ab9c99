"""Tabs: a page sets their labels in one strip, and a text needs each label above its own panel."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from vbspider.blocks.model import BlockTree, Element, Passage
from vbspider.labelling.markdown.inline import escape
from vbspider.labelling.markdown.structure import Leaf, Structure, ancestors, holds

TAB = re.compile(r"(?<![a-z])tab(?:s|bed|panel?|content|item)?(?![a-z])|(?<=[a-z])Tabs?(?![a-z])")
LONGEST_LABEL = 60


def _strip(tree: BlockTree, panels: list[Element]) -> tuple[list[str], list[Passage]]:
    """As many labels as there are panels, from the passages just before the first panel; and those passages."""
    start, count = panels[0].first, len(panels)
    line = tree.passages[start - 1]
    for tag in ("label", "button", "a", "span"):
        spans = [span for span in line.spans if span.tag == tag]
        labels = [line.text[span.start : span.end].strip() for span in spans]
        if len(labels) == count and len("".join(labels)) >= len(line.text) - 2 * count:
            return labels, [line]
    lines = tree.passages[max(start - count, 0) : start]
    for element in islice(ancestors(line.element), 4):
        if (element.first, element.last) == (start - count, start) or (
            element.last > start and all(one.element.tag in ("label", "button") for one in lines)
        ):
            return [one.text for one in lines], lines
    return [], []


def _panel_sets(structure: Structure, passages: Sequence[Passage]) -> Iterator[list[Element]]:
    """Boxes of one kind that follow each other, of which the page shows one."""
    seen: set[Element] = set()
    parents: dict[Element, None] = {}
    for passage in passages:
        for element in ancestors(passage.element):
            if element in seen or element.parent is None or holds(element, passages[0].index, passages[-1].index):
                break
            seen.add(element)
            if TAB.search(element.names) or (not element.length and TAB.search(element.parent.names)):
                parents[element.parent] = None
    for parent in parents:
        kinds: dict[tuple[str, str], list[Element]] = defaultdict(list)
        for child in structure.children(parent):
            if child.last and child.tag in ("div", "section", "pre"):
                kinds[child.tag, "tabpanel" if "tabpanel" in child.names else child.names.partition(" ")[0]].append(
                    child
                )
        for (_, name), panels in kinds.items():
            in_a_row = panels[-1].last - panels[0].first == sum(one.last - one.first for one in panels)
            is_set = name == "tabpanel" or (
                len(panels) > 1 and (TAB.search(name) or sum(one.length > 0 for one in panels) <= 1)
            )
            if in_a_row and is_set and panels[0].first and not seen.isdisjoint(panels):
                yield panels


def label_leaves(tree: BlockTree, structure: Structure, passages: Sequence[Passage]) -> tuple[list[Leaf], set[Passage]]:
    """A label for each panel that holds some of the text, and the passages of the strips that the labels replace."""
    leaves, strips, chosen = [], set(), set(passages)
    for panels in _panel_sets(structure, passages):
        labels, strip = _strip(tree, panels)
        if all(one.attributes.get("opener") for one in panels):
            labels = [one.attributes["opener"] for one in panels]
        if not labels or max(map(len, labels)) > LONGEST_LABEL or (len(panels) == 1 and not strip):
            continue
        strips.update(strip)
        for panel, label in zip(panels, labels, strict=True):
            own = tree.passages[panel.first : panel.last]
            if label and not chosen.isdisjoint(own) and own[0].text != label:
                text = "" if chosen.isdisjoint(strip) else label
                leaves.append(Leaf(panel, panel.first, text=text, markdown=f"**{escape(label)}**"))
    return leaves, strips
