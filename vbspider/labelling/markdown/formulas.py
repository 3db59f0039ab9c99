"""Formulas as TeX: those that the layout script found, and those still written as source for a typesetter."""

from __future__ import annotations

import re
from collections.abc import Iterator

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
        from vbspider.labelling.markdown.mathml import to_tex  # few pages need its libraries, which load slowly

        try:
            tex = to_tex(tex) or text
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
