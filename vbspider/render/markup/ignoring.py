"""Taking out of a page what XPaths name. The HTML parser knows only CSS, so they run on a copy of its tree."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from lxml import etree
from selectolax.lexbor import LexborNode

from vbspider.errors import PageError

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")


def remove_matches(root: LexborNode, paths: Sequence[str]) -> None:
    top = _copy(root, None)
    originals = {top: root}
    texts: dict[tuple[etree._Element, bool], list[LexborNode]] = defaultdict(list)  # by element, and whether after it
    waiting = [top]
    while waiting:
        parent, last = waiting.pop(), None
        for node in originals[parent].iter(True):
            if node.is_text_node:
                texts[(parent, False) if last is None else (last, True)].append(node)
            elif node.is_element_node:
                originals[last := _copy(node, parent)] = node
                waiting.append(last)
    for (element, is_tail), nodes in texts.items():
        setattr(element, "tail" if is_tail else "text", NOT_XML.sub(" ", "".join(node.text() for node in nodes)))
    unwanted: dict[int, LexborNode] = {}
    for path in paths:
        try:
            matches = top.getroottree().xpath(path)
        except etree.XPathError as error:
            raise PageError(f"the layout could not be read: {path!r} is not an XPath ({error})", "layout") from None
        for match in matches if isinstance(matches, list) else ():
            if getattr(match, "is_text", False) or getattr(match, "is_tail", False):
                found = texts[match.getparent(), match.is_tail]
            else:
                found = [originals[match]] if match in originals and match is not top else []
            unwanted |= {node.mem_id: node for node in found}
    for node in unwanted.values():
        node.decompose(False)


def _copy(node: LexborNode, parent: etree._Element | None) -> etree._Element:
    tag = node.tag if NAME.fullmatch(node.tag or "") else "unknown"
    element = etree.Element(tag) if parent is None else etree.SubElement(parent, tag)
    for name, value in node.attributes.items():
        if NAME.fullmatch(name):
            element.set(name, NOT_XML.sub(" ", value or ""))
    return element
