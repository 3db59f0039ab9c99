"""The numbers in a line that may be a mean rating or a count of reviews, with what the words beside them say."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from vbspider.values.counts import read_any_count
from vbspider.values.detail_words import phrase_pattern
from vbspider.values.wording import fold

SCALES = (5, 10, 100)
_REACH = 32  # characters on each side of a number that may explain it
_NUMBER = re.compile(
    r"(?<![0-9.,])(?:(?P<grouped>[0-9]{1,3}(?:[ ,.][0-9]{3}){1,2}(?![0-9]))|[0-9]{1,9}(?P<fraction>[.,][0-9]{1,16})?)"
    r"(?![0-9]|[.,][0-9])(?P<rounded> ?(?:k\b|[千万萬w](?![a-z])))?\+?"
)
_MEASURE = re.compile(r" ?(?:[%$€£¥￥元″\"”°×]|x ?\d|[-–:/]\d{1,2}[-–:/]|(?:[cm]?m|k?g|m?l|in|oz|lbs?|[gtm]b|v|w)\b)")
_AFTER_MARK = re.compile(r"(?:[$€£¥￥#] ?|\d[-–:/])$")
_SCALE_FIRST = re.compile(r"(?:(5|10)(?:つ星のうち|点満点中|점 만점에)|满分 ?(5|10) ?分?\W*) ?$")


_WHOLE = ("one", "two", "three", "four", "five")
_IN_NAMES = re.compile(rf"(?:stars?|rating)(?:[-_]*([1-5])(?:[-_.]?([05]))?|[-_ ]+({'|'.join(_WHOLE)}))(?!\S)")


def mean_in_names(names: str) -> float | None:
    """The number of stars that a stylesheet draws for these class names.

    >>> [mean_in_names(names) for names in ("star-rating Four", "icon stars-4-5", "rating_35", "rating-col-4")]
    [4.0, 4.5, 3.5, None]
    """
    if not (found := _IN_NAMES.search(names.lower())):
        return None
    mean = _WHOLE.index(found[3]) + 1.0 if found[3] else float(f"{found[1]}.{found[2] or 0}")
    return mean if mean <= len(_WHOLE) else None


class Figure(NamedTuple):
    start: int
    end: int
    mean: float | None  # its value, if it can be a mean
    total: int | None  # and if it can be a count
    scale: int | None  # as in "4.5 out of 5"
    signs: dict[str, float]  # what its form and the words beside it say


def _signs(before: str, after: str) -> dict[str, float]:
    def precedes(name: str) -> bool:
        return bool(phrase_pattern("ratings", name, r"{}[数數量]?[\s:(\[]*$").search(before))

    def follows(name: str, gap: str) -> bool:
        return bool(phrase_pattern("ratings", name, gap + "{}").match(after))

    counted = r"[)\]]? ?(?:[条條个個件人则則篇개]の? ?)?(?:[^\W\d]+ ){0,3}?(?:用户|商品|顾客|买家|已)?"
    return {
        "reviews_after": follows("reviews", counted),
        "votes_after": follows("votes", counted),
        "reviews_before": precedes("reviews"),
        "votes_before": precedes("votes"),
        "mean_before": precedes("mean"),
        "mean_after": follows("mean", " ?"),
        "stars_after": follows("stars", "[ -]?"),
        "stars_before": before.rstrip().endswith(("★", "☆", "⭐")),
        "bracketed": before.rstrip().endswith(("(", "[")) and after.lstrip().startswith((")", "]")),
        "opens_bracket": before.rstrip().endswith(("(", "[")),
        "before_bracket": bool(re.match(r" ?\( ?\d", after)),
    }


def find_figures(text: str, cuts: Iterable[int] = ()) -> Iterator[Figure]:
    """`cuts` are places that no number runs across, such as the edges of elements.

    >>> [(one.mean, one.total, one.scale) for one in find_figures("4,5 von 5 (1.204 Bewertungen)")]
    [(4.5, None, 5), (None, 1204, None)]
    """
    folded, taken = fold(text), 0
    for left, right in pairwise([0, *sorted(cuts), len(text)]):
        for number in _NUMBER.finditer(folded[left:right]):
            start, end = left + number.start(), left + number.end()
            before, after = folded[max(start - _REACH, 0) : start], folded[end : end + _REACH]
            if start < taken or _MEASURE.match(after) or _AFTER_MARK.search(before):
                continue
            plain = not (number["grouped"] or number["rounded"] or number[0].endswith("+"))
            mean = float(number[0].replace(",", ".")) if plain else None
            scale = None
            form = r" ?(?:[^\W\d]+ )??{} ?(5|10|100)(?:[.,]0+)?(?![0-9]|[.,/][0-9])"
            if mean is not None and (top := phrase_pattern("ratings", "out_of", form).match(after)):
                scale, taken = int(top[1]), end + top.end()
                after = after[top.end() :]
            elif first := _SCALE_FIRST.search(before):
                scale = int(first[1] or first[2])
            is_whole = not scale and (number["rounded"] or not number["fraction"])
            count = read_any_count(number[0].replace("w", "万")) if is_whole else None
            if mean in SCALES and phrase_pattern("ratings", "out_of", "{} ?$").search(before):
                mean = None
            signs = _signs(before, after) | {"decimals": len(number["fraction"] or ".") - 1, "has_scale": bool(scale)}
            yield Figure(start, end, mean if mean and 1 <= mean <= (scale or 10) else None, count, scale, signs)
