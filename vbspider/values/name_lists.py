"""Finds the list of names in text that has lost its cues and dates: "Ann Lee, PhD and Bo van Dam | Share"."""

import re
from functools import cache

from vbspider.values.credits import BREAK
from vbspider.values.name_words import TRIM, listed
from vbspider.values.spaced_names import spaced_names
from vbspider.values.unspaced_names import unspaced_names
from vbspider.values.wording import UNSPACED, Phrases, fold, is_unspaced

_SEGMENT = re.compile(r"[|｜丨•⋅∙●▪■□◎—–~»«›→【】〔〕]| [-·] |(?<![^\W\d_])·|·(?![^\W\d_])|//|(?<=[a-z]{4})\. ")
_LABEL = re.compile(r"(?<![^\s,，;；])[^\s,，;；:：]*+ ?[:：]")
_BRACKETED = re.compile(r"[(（\[][^()（）\[\]]{0,200}[)）\]]")
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")


@cache
def _furniture() -> Phrases[str]:
    return Phrases({"furniture": listed("furniture")})


def is_sentence(text: str) -> bool:
    return len(text) > 50 or not listed("function_words").isdisjoint(text.lower().split())


def _segment_names(segment: str, cued: bool) -> list[str]:
    if (":" in segment or "：" in segment) and (label := _LABEL.search(segment)):
        # A word before a colon is some other field's label, unless the line ends there: "By Ann Lee:".
        segment = segment[: label.start() if segment[label.end() :].strip() or not cued else label.end() - 1]
        if not cued and len(segment.split()) < 2 and segment.isascii():
            return []
    if hits := _furniture().find(fold(segment)):
        # A word such as "Read" or "Home" is a surname when it is the second of two.
        hit = hits[0]
        before = segment[: hit.start].split()
        surname = len(before) == 1 and before[0].istitle() and segment[hit.start : hit.end] in ("Read", "Home", "More")
        unspaced_label = is_unspaced(segment[hit.start])
        if not (surname and cued):
            segment = segment[: hit.start]
            if not cued and len(before) == 1 and segment.isascii() and not unspaced_label:
                return []
    return unspaced_names(segment, cued) if _HAS_UNSPACED.search(segment) else spaced_names(segment, cued)


def list_names(text: str, cued: bool) -> list[str]:
    """The names in the first part of the text that has any. ``cued`` says that a cue announced them."""
    if (outside := _BRACKETED.sub(" ", text)).strip(TRIM + BREAK):
        text = outside.replace("）", BREAK).replace(")", BREAK)  # A cue inside brackets reaches as far as they do.
    segments = [segment for segment in _SEGMENT.split(text) if segment.strip(TRIM + ",")]
    for at, segment in enumerate(segments):
        if names := _segment_names(segment, cued and at == 0):
            # Bars and bullets usually lead to a section's name. They part authors when all the parts are full names.
            rest = [_segment_names(other, False) for other in segments[at + 1 :]]
            if len(rest) >= 2 and all(len(more) == 1 and " " in more[0] for more in rest):
                return names + [more[0] for more in rest]
            # An address between two names leaves a break: "Ann Lee ann@example.org and Bo Wu".
            for other, more in zip(segments[at + 1 :], rest, strict=True):
                if not other.lstrip().startswith(("and ", "und ", "& ")):
                    break
                names += more
            return names
        if len(segment) > 60:
            break
    return []
