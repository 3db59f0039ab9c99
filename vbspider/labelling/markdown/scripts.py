"""Raised and lowered text on one line: exponents, indices, footnote marks, ordinals and cents."""

from __future__ import annotations

import re
from collections.abc import Callable

from vbspider.labelling.text import CJK, HAS_CJK
from vbspider.values.prices import find_prices

SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
SUBSCRIPTS = str.maketrans("0123456789+-−–", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")
RAISED_CAPITALS = dict(zip("ABDEGHIJKLMNOPRTUVW", "ᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ", strict=True))  # Unicode has no others
SIGNS = {"TM": "™", "SM": "℠", "(R)": "®", "(TM)": "™"}
FIGURES = re.compile(r"[-−–+]?[0-9]+(?: ?[.,:] ?[0-9]+)*[-−–+]?|[-−–+]")
ONE_TERM = re.compile(r"[-−–+]?(?:\d+(?:\.\d+)?|[^\W\d_]+)")
ORDINAL = re.compile(r"st|nd|rd|th|e?res?|ers?|[èe]res?|[èe]?mes?|i[èe]mes?|nde|es|[oa]s|[ºª]|d[eo]|ste|-?[йяе]")
SHORT_ORDINAL = ("e", "o", "a")  # exponents too, in a language that has no such ordinals
ABBREVIATION = re.compile(r"(?:M(?:me|lle|gr|c|e|r|rs)s?|Dre?|Pr|Ste?|Cie|[Nn]\.?os?|Sra|[IVX]+(?:e|er|re|[èe]me))")
BRACKETED = re.compile(r"[\[［【〔].*[\]］】〕]")
NOTE_NUMBERS = re.compile(r"\d{1,3}(?:\s?[-–,，]\s?\d{1,3})*,?")
LAST_WORD = re.compile(rf"[^\W\d_{CJK}]*$")
LONGEST = 30  # longer raised text is small print


def _marked(sign: str, text: str, after: str) -> str:
    runs_on = after[:1].isalnum() and not HAS_CJK.match(after)
    return sign + text if ONE_TERM.fullmatch(text) and not runs_on else f"{sign}({text})"


def _cents(before: str, text: str, after: str, is_price: bool) -> str | None:
    found = re.fullmatch(r"([.,]?)(\d\d)(\s?\D{0,3})", text)
    if not found or not re.search(r"\d[.,]?$", before):
        return None
    if found[1] or not before[-1].isdigit():
        return text
    amounts = find_prices(f"{before}^{text}{after}")
    if not (is_price or any(one.start < len(before) < one.end for one in amounts)):
        return None
    return ("," if re.search(r"\d\.\d{3}$", before) else ".") + text


def is_note(before: str, text: str, after: str, has_notes: Callable[[], bool]) -> bool:
    """Whether raised text that is no link is a footnote mark. `has_notes` tells whether a mark "1" stands near."""
    if BRACKETED.fullmatch(text):
        return True
    if not NOTE_NUMBERS.fullmatch(text) or after[:1] in ("/", "⁄"):
        return False
    last, word = before[-1:], LAST_WORD.search(before)
    if not last.strip():
        return not after[:1].isupper() or (after[1:3].islower() and after[1:3].isalpha())  # else an isotope
    if last in '.,;:!?"”’»。，；：！？、》':
        return not (last in ".," and before[-2:-1].isdigit() and len(text) == 2 and not has_notes())
    if HAS_CJK.match(last) or (word and len(word[0]) > 2):
        return text not in ("2", "3") or has_notes()
    return "," in text


def raised(before: str, text: str, after: str, *, language: str = "en", is_price: bool = False) -> str:
    """
    >>> [raised(*one) for one in [("2", "31", ""), ("m", "2", ""), ("x", "n+1", ""), ("1", "st", ""), ("$9", "99", "")]]
    ['^31', '²', '^(n+1)', 'st', '.99']
    """
    last, word = before[-1:], LAST_WORD.search(before)
    if text.upper() in SIGNS:
        return SIGNS[text.upper()]
    if cents := _cents(before, text, after, is_price):
        return cents
    if text in ("o", "0") and last.isdigit() and re.match(r"\s?[CF]\b", after):
        return "°"
    if after[:1] in ("/", "⁄") and after[1:2].isdigit() and text.isdigit() and not last.isalpha():
        return " " * last.isdigit() + text  # a fraction
    if len(text) > LONGEST:
        return " " * bool(last.strip()) + text
    if re.search(r"\d\.?$", before) and (
        ORDINAL.fullmatch(text.lower()) or (text in SHORT_ORDINAL and language not in ("en", "zh", "ja", "ko"))
    ):
        return text
    if word and ABBREVIATION.fullmatch(word[0] + text + ("" if word[0] else "-")):
        return text
    if FIGURES.fullmatch(text) and not last.isdigit():
        return text.translate(SUPERSCRIPTS)
    if not last.strip() or not any(map(str.isalnum, text)):
        return text
    return RAISED_CAPITALS.get(text) or _marked("^", text, after)


def lowered(before: str, text: str, after: str) -> str:
    """
    >>> [lowered(*one) for one in [("H", "2", "O"), ("101", "2", ""), ("x", "max", ""), ("1/", "2", "")]]
    ['₂', '_2', '_max', '2']
    """
    last = before[-1:]
    if len(text) > LONGEST:
        return " " * bool(last.strip()) + text
    if not last.strip() or last in "/⁄" or not any(map(str.isalnum, text)):
        return text
    if re.fullmatch(r"[.,]\d\d", text) and last.isdigit():
        return text  # cents
    if FIGURES.fullmatch(text) and not last.isdigit():
        return text.translate(SUBSCRIPTS)
    return _marked("_", text, after)
