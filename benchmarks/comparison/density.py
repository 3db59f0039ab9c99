"""The text-density method: the main text is in the element whose children have the most characters for each tag."""

from __future__ import annotations

from collections import Counter

from vbspider.datasets.labels import LabelledPage

from .markup import parse, text_of
from .peers import Item


def text_density(html: str, _: LabelledPage) -> Item:
    root = parse(html)
    elements = list(root.iter("*"))
    characters, linked, tags, densities = Counter(), Counter(), Counter(), Counter()
    for element in reversed(elements):
        own = sum(len((text or "").strip()) for text in [element.text, *(child.tail for child in element)])
        characters[element] += own
        if element.tag == "a":
            linked[element] = characters[element]
        elif element.find("br") is not None:  # paragraphs that are only set apart by line breaks
            densities[element] += own
        if (parent := element.getparent()) is not None:
            characters[parent] += characters[element]
            linked[parent] += linked[element]
            tags[parent] += tags[element] + 1
            densities[parent] += (characters[element] - linked[element]) / max(tags[element], 1)
    best = max(elements, key=densities.__getitem__)
    title = next(map(text_of, root.xpath("//h1[normalize-space()]") or root.xpath("//title")), None)
    for child in list(best):
        if linked[child] > characters[child] / 2 and child.tag != "a":
            child.drop_tree()
    return {"title": title, "content": text_of(best)}
