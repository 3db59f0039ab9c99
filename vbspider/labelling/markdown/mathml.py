"""MathML, and the boxes that MathJax draws for it, as TeX."""

from __future__ import annotations

import re
import unicodedata

import lxml.html
from lxml import etree
from mathml_to_latex.converter import MathMLToLaTeX

INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|log|ln|exp|lim|max|min|det|gcd|sup|inf")
MATRIX = "\ue000", "\ue001"  # stand-ins that the library passes through
DRAWN_LETTER = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
DRAWN_PARTS = {"num": "mrow", "den": "mrow", "over": "mrow", "under": "mrow", "base": "mrow", "texatom": "mrow"}


def _token(tag: str, text: str) -> etree._Element:
    token = etree.Element(tag)
    token.text = text
    return token


def _from_drawing(drawn: etree._Element) -> list[etree._Element]:
    """MathJax names its boxes after the MathML that they draw, and each character's box after its code."""
    name = str(drawn.tag).removeprefix("mjx-")
    if name == "surd":
        return []
    name = DRAWN_PARTS.get(name, name)
    if name in ("mi", "mn", "mo", "mtext"):
        codes = DRAWN_LETTER.findall(" ".join(one.get("class", "") for one in drawn.iter(etree.Element)))
        text = "".join(chr(int(code, 16)) for code in codes) or drawn.text_content()
        return [_token(name, unicodedata.normalize("NFKC", text))]
    parts = [part for child in drawn.iterchildren(etree.Element) for part in _from_drawing(child)]
    if not name.startswith("m") or (name == "munder" and drawn.getparent().getparent().tag == "mjx-munderover"):
        return parts
    # The boxes come in the order of their places, from the top.
    if name == "msubsup" and len(parts) == 3:
        parts = [parts[0], parts[2], parts[1]]
    elif name in ("mover", "munderover", "mroot"):
        parts = parts[1:] + parts[:1]
    element = etree.Element(name)
    element.extend(parts)
    return [element]


def to_tex(mathml: str) -> str:
    r"""
    >>> to_tex("<math><mi>sin</mi><mo>&#x2061;</mo><mfrac><mi>x</mi><mn>2</mn></mfrac></math>")
    '\\sin \\frac{x}{2}'
    """
    root = lxml.html.fragment_fromstring(mathml.strip())  # it comes as HTML, which is not always XML
    if root.tag == "mjx-math":
        (root,) = _from_drawing(root)
    etree.strip_elements(root, "annotation", "annotation-xml", with_tail=False)
    functions = set()
    for element in root.iter(etree.Element):
        element.text = (element.text or "").translate(INVISIBLE_OPERATORS)
        if element.tag in ("mi", "mo") and FUNCTION.fullmatch(element.text):
            functions.add(element.text)
    for table in list(root.iter("mtable")):  # the library leaves its rows without an environment
        inner = etree.Element("mtable")
        inner.extend(list(table))
        table.tag = "mrow"
        table.extend([_token("mi", MATRIX[0]), inner, _token("mi", MATRIX[1])])
    tex: str = MathMLToLaTeX.convert(etree.tostring(root, encoding="unicode"))
    tex = re.sub(r"(?<![\\a-zA-Z])[a-z]{2,}", lambda word: "\\" * (word[0] in functions) + word[0], tex)
    tex = tex.replace(MATRIX[0], r"\begin{matrix}").replace(MATRIX[1], r"\end{matrix}")
    # The library sizes each bracket by itself.
    return re.sub(r"\\left([(\[|]|\\?\{)\\right\.|\\left\.\\right([)\]|]|\\?\})", _bracket, tex)


def _bracket(found: re.Match[str]) -> str:
    bracket = (found[1] or found[2])[-1]
    return "\\" * (bracket in "{}") + bracket
