"""The lists of ``words/details.toml``, as patterns for folded text."""

import re
from functools import cache

from vbspider.values.wording import UNSPACED, is_spaced_letter, words

_LETTER = rf"[^\W\d_{UNSPACED}]"


@cache
def phrase_pattern(section: str, name: str, form: str = "{}") -> re.Pattern[str]:
    """Any of a list's phrases as whole words, in the place of the braces of `form`.

    >>> [bool(phrase_pattern("ratings", "reviews").search(text)) for text in ("12 reviews", "preview", "12条评价")]
    [True, False, True]
    """
    spaced, unspaced = [], []
    for phrase in sorted(words("details")[section][name], key=len, reverse=True):
        written = re.escape(phrase.removesuffix("*"))
        if is_spaced_letter(phrase[0]):
            spaced.append(written + r"\w*" * phrase.endswith("*"))
        else:
            unspaced.append(written)
    choices = [rf"(?<!{_LETTER})(?:{'|'.join(spaced)})(?!{_LETTER})"] * bool(spaced) + unspaced
    return re.compile(form.replace("{}", f"(?:{'|'.join(choices)})"))


@cache
def phrase_set(section: str, name: str) -> frozenset[str]:
    return frozenset(words("details")[section][name])
