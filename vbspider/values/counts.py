"""What a shop says of its goods beside the price: how many were sold, how many are left, and its buy button."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from vbspider.values.wording import Phrases, fold, is_spaced_letter, words

_REACH = 30
_LONGEST_BUTTON = 48
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"(?<![\d.,])(?:([0-9]{1,3}(?:[ ,.][0-9]{3}){1,3})|([0-9]{1,10}(?:[.,][0-9]{1,2})?))(?!\d|[.,]\d)")
_FIGURE = re.compile(r"\d(?:[\d,.]| (?=\d{3}\b))*(?: ?[kKmM]\b|[千万萬亿])?")
_DIMENSION = re.compile(r"\d ?[*×x] ?$")  # the last number of "22*14*4"
_MORE = re.compile(r" ?[+余多]?\)? ?")
_LINK = re.compile(r"[ :(>+]*(?:(?:over|more than|only|超过|超|约) ?)?")
_NO_COUNT = (" out", " by", " separately", " in ")  # after "sold"
EDGES = " .!:()[]*+✓✔•>-"


class Count(NamedTuple):
    value: int
    raw: str


@cache
def _phrases(*path: str) -> Phrases[str]:
    lists = words("shops")
    for key in path:
        lists = lists[key]
    return Phrases(lists)


@cache
def _counting(kind: str, place: str) -> Phrases[str]:
    return Phrases({place: words("shops")["counts"][kind][place]})


@cache
def _multipliers() -> Phrases[str]:
    return Phrases({name: [name] for name in words("shops")["multipliers"]})


def _skip(folded: str, position: int) -> int:
    more = _MORE.match(folded, position)
    return more.end() if more else position


def _count(text: str, kind: str) -> Count | None:
    if not _DIGIT.search(text):
        return None
    folded = fold(text)
    trailing = None
    for number in _NUMBER.finditer(folded):
        start, end = number.span()
        value = Decimal(re.sub(r"\D", "", number[1]) if number[1] else number[2].replace(",", "."))
        if multiplier := _multipliers().at(folded, end + folded.startswith(" ", end)):
            value, end = value * words("shops")["multipliers"][multiplier.kind], multiplier.end
        elif number[2] and not number[2].isdigit():
            continue
        previous = folded[max(0, start - 2) : start]
        if (
            is_spaced_letter(previous[-1:])
            or previous.endswith(("/", "#"))
            or _DIMENSION.search(folded, max(0, start - 4), start)
            or previous.rstrip().endswith(tuple("$€£¥￥"))
        ):
            continue
        end = _skip(folded, end)
        if goods := _phrases("counts", "goods").at(folded, end):
            if goods.kind == "other" and not (folded[end] in "-–/" and folded[end - 1] == " "):
                continue
            end = _skip(folded, goods.end) if goods.kind == "after" else end
        floor = max(0, start - _REACH)
        labels = _counting(kind, "before").find(folded[floor:start])
        after = _counting(kind, "after").at(folded, end)
        if labels and _LINK.fullmatch(folded, floor + labels[-1].end, start):
            opening = floor + labels[-1].start
            # In "12 sold 30 available", "sold" has had its number.
            if not (
                trailing and trailing[0] > opening and ":" not in folded[opening:start] and folded[opening].isascii()
            ):
                return Count(int(value), text[opening:end].strip())
        # In "评价 200 已售 5000" the phrase belongs to the number after it, so this one is only kept in reserve.
        if after and not trailing and not (kind == "sales" and folded.startswith(_NO_COUNT, after.end)):
            trailing = after.end, Count(int(value), text[start : after.end])
    return trailing[1] if trailing else None


def read_sales(text: str) -> Count | None:
    """The number sold, as in "已售 5000+" or "2.3k sold"."""
    return _count(text, "sales")


def read_stock(text: str) -> Count | None:
    """The number left, as in "Only 3 left" or "库存 56 件"."""
    return _count(text, "stock")


def read_any_count(text: str, kind: str = "") -> int | None:
    """The count of that kind if the text words one, and else its first number, as in "1.2k" or "(1,024)"."""
    count = _count(text, kind) if kind in words("shops")["counts"] else None
    if not count and (number := _NUMBER.search(text)):
        count = read_sales(f"{_FIGURE.match(text, number.start())[0]} sold")  # type: ignore[index]
    return count.value if count else None


def names_part(part: Literal["strip", "basket"], text: str) -> bool:
    """Whether a short line speaks of a strip of other products, or of the visitor's basket."""
    return len(text) < 70 and any(hit.kind == part for hit in _phrases("parts").find(fold(text)))


@lru_cache(maxsize=1024)  # several tasks ask it of a page's lines
def is_buy_button(text: str) -> bool:
    """Whether this is the text of a button that buys, or puts in the basket."""
    folded = fold(text).strip(EDGES) if len(text) <= _LONGEST_BUTTON else ""
    hits = _phrases("buttons").find(folded)
    return any(hit.end - hit.start == len(folded) or (hit.kind == "buy" and "pay later" not in folded) for hit in hits)
