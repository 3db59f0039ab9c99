"""A typesetter leaves several copies of a formula: one to see, one to hear, and its source. This reads one of them."""

from __future__ import annotations

from vbspider.blocks.snapshot import DISPLAYED, MATHML
from vbspider.render.markup.dom import Attributes, Node, element_from, first_within
from vbspider.render.markup.lines import Lines
from vbspider.render.markup.styles import Style
from vbspider.render.vocabulary import SELECTORS


def add_formula(lines: Lines, element: Node, tag: str, given: Attributes, style: Style | None, box: int) -> bool:
    """False if the element holds no formula after all."""
    if tag != "mjx-container" and _is_drawn(element):
        following = element_from(element.next)
        following = element_from(following.next) if following and _is_drawn(following) else following
        if following and following.tag == "script" and (following.attributes.get("type") or "").startswith("math/"):
            return True
    math = element if tag == "math" else first_within(element, "math")
    kind = given.get("type" if tag == "script" else "class") or ""
    if tag == "script":
        source = element.text()
        tex = "" if kind.startswith("math/mml") else source
    else:
        tex = (given.get("alt") or "") if tag == "img" else _tex(element, given, math)
        drawn = None if tex or math else first_within(element, "mjx-math")
        source = tex or (math.html if math else given.get("data-mathml") or (drawn and drawn.html)) or ""
    if not source.strip():
        return False
    if style and style.display == "none" and tag != "math":
        return True
    displayed = "display" in kind.lower() or given.get("display") == "true"
    displayed = displayed or (math or element).attributes.get("display") == "block"
    start = lines.run.length if lines.run else 0
    lines.add_text((tex or (math.text() if math else "")).strip() or "…", style, box, False)
    if run := lines.run:
        flags = (0 if tex else MATHML) | (DISPLAYED if displayed else 0)
        lines.spans.append([run.index, start, run.length, "math", "", "", "", 0, flags, source])
    return True


def _is_drawn(element: Node) -> bool:
    classes = element.attributes.get("class") or ""
    return "MathJax" in classes or "MJX" in classes


def _tex(element: Node, given: Attributes, math: Node | None) -> str:
    if tex := given.get("data-tex"):
        return tex
    if math and (note := first_within(math, SELECTORS["tex"])) and (tex := note.text()):
        return tex
    holder = first_within(element, "[data-latex]")
    return (holder and holder.attributes["data-latex"]) or ""
