"""Formulas as TeX: those that the layout script found, and those still written as source for a typesetter."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

import lxml.html
from lxml import etree
from mathml_to_latex.converter import MathMLToLaTeX

from vbspider.blocks.model import Passage, Span
from vbspider.blocks.snapshot import DISPLAYED, MATHML

SOURCE = re.compile(
    r"\\\((?P<inline>(?:(?!\\\().)+?)\\\)|\\\[(?P<display>(?:(?!(?<!\\)\\\[).)+?)\\\]|\$\$(?P<dollars>[^$]+)\$\$"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}(?:(?!\\begin\{(?P=name)\}).){1,4000}?\\end\{(?P=name)\})"
    r"|(?<![\\$])\$(?P<dollar>[^$\s](?:[^$]*[^$\s\\])?)\$(?!\d)"
)
COMMAND = re.compile(r"\\[a-zA-Z]{2}|[\^_]\{")
MATH_NAME = re.compile(r"\b(?:math|mathjax|arithmatex|katex|tex2jax\w*|equation|formula)\b", re.IGNORECASE)
SINGLE_DOLLAR = re.compile(r"""["']\$["']""")
COMMENT = re.compile(r"(?<!\\)%[^\n]*\n")
STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
# To a parser that knows no formulas, these would start a tag, a link or code. TeX ignores a space.
MARKUP = re.compile(r"<(?=[^\s=])|\](?=\()")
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


def _convert(mathml: str) -> str:
    r"""
    >>> _convert("<math><mi>sin</mi><mo>&#x2061;</mo><mfrac><mi>x</mi><mn>2</mn></mfrac></math>")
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


def _delimited(tex: str, displayed: bool) -> str:
    r"""
    >>> _delimited("a <b % why\n + \\text{if $c$}", False)
    '$a < b + \\text{if \\(c\\)}$'
    """
    tex = " ".join(COMMENT.sub(" ", tex).split())
    if found := SOURCE.fullmatch(tex):
        tex = found[found.lastgroup or 0].strip()
    if (found := STYLED.fullmatch(tex)) and found[1].find("{") <= found[1].find("}"):
        tex = found[1].strip()
    tex = re.sub(r"(?<!\\)\$([^$]*)(?<!\\)\$", r"\\(\1\\)", tex)
    tex = re.sub(r"(?<!\\)\$", r"\\$", MARKUP.sub(r"\g<0> ", tex)).replace("`", "‘").rstrip("\\ ")
    mark = "$$" if displayed else "$"
    return mark + tex + mark if tex else ""


def formula(span: Span, text: str) -> str:
    """A `math` span as TeX between dollar signs. `text` is its characters, for MathML that cannot be converted."""
    tex = span.source or text
    if span.flags & MATHML:
        try:
            tex = _convert(tex) or text
        except Exception:  # the library has no base class for what it raises at malformed MathML
            tex = text
    return _delimited(tex, bool(span.flags & DISPLAYED))


def may_hold_source(text: str) -> bool:
    return "\\" in text or ("$" in text and text.count("$") > 1)


def source_formulas(passage: Passage, typesetter: str | None) -> Iterator[tuple[int, int, str]]:
    """Start, end and TeX of the formulas that a script would typeset. `typesetter` is as in `BlockTree.page`."""
    if not may_hold_source(passage.text):
        return
    names = " ".join([passage.element.names, *(span.names for span in passage.spans)])
    is_named = MATH_NAME.search(names) is not None
    for found in SOURCE.finditer(passage.text):
        kind = found.lastgroup or ""
        looks_like_tex = COMMAND.search(found[kind]) is not None
        if kind != "dollar":
            is_formula = typesetter is not None or is_named or (looks_like_tex and kind != "environment")
        else:
            is_expected = typesetter is not None and (looks_like_tex or SINGLE_DOLLAR.search(typesetter) is not None)
            is_formula = is_named or is_expected
        if is_formula:
            yield *found.span(), _delimited(found[kind], kind not in ("inline", "dollar"))
