"""What a line says of being in stock, by its words and by the tense of the clause that they stand in."""

import re
from functools import cache, lru_cache
from typing import Literal

from vbspider.values.counts import EDGES, read_stock
from vbspider.values.wording import Hit, Phrases, fold, is_unspaced, words

Statement = Literal["in", "out", "awaited", "alert"]  # "awaited": it will be in stock; "alert": we can tell you when

_MOST_PHRASES = 8  # more make a legend or a filter
_CLAUSE_END = re.compile(r"[,;!?|()。、¡¿]|\.(?!\d)| [-–—] | (?:and|but|und|aber|et|mais|pero|y|и) ")
_DEFAULT_QUANTITY = re.compile(r"[ :.*+−-]*(?:$|1(?![\d.,]))")
_DAY = re.compile(r" ?:? ?(?:(?:on|from|by|ab|am|le|el|dal|du|vanaf|с) )(?:the |dem )?(?:[^\W\d]+\.? )?\d")


@cache
def _phrases(name: str) -> Phrases[str]:
    return Phrases(words("stock")[name])


def _mood(folded: str, hit: Hit[str]) -> set[str]:
    """What the clause around a phrase does to it: "not", "future", "back" and "if"."""
    before = _CLAUSE_END.split(folded[: hit.start])[-1]
    after = _CLAUSE_END.split(folded[hit.end :])[0]
    moods = set()
    for one in _phrases("before").find(before):
        gap = before[one.end :].strip()
        reach = len(gap) <= 3 if gap and is_unspaced(gap[0]) else len(gap.split()) <= 2 and ":" not in gap
        if one.kind != "not" or reach:
            moods.add(one.kind)
    if following := _phrases("after").at(after.lstrip(), 0):
        moods.add(following.kind)
    if folded.startswith("?", hit.end + len(after)):
        moods.add("if")
    if _DAY.match(folded, hit.end):
        moods.add("dated")
    return moods


def _statement(folded: str, hit: Hit[str]) -> Statement | None:
    moods = _mood(folded, hit)
    if hit.kind == "out":  # "almost sold out", "never out of stock", "if it is sold out"
        return None if moods & {"not", "future", "if", "past"} else "out"
    if hit.kind == "awaited":
        return None if "if" in moods else "out" if "not" in moods else "awaited"
    if "if" in moods or "past" in moods:
        return None
    if hit.kind == "event":
        return "awaited" if "future" in moods else None
    if "not" in moods:
        return "out"
    if "future" in moods or {"back", "dated"} <= moods:
        return "awaited"
    alone = folded.rpartition(":")[2].strip(EDGES) == folded[hit.start : hit.end]
    return "in" if hit.kind == "in" or alone or "back" in moods else None


def _is_alert(folded: str, states: list[Hit[str]], said: Statement | None) -> bool:
    alerts = _phrases("alerts").find(folded)
    kinds = {one.kind for one in alerts}
    if said == "out":  # "缺货登记" is an alert, and "Sold out: join the waitlist" says more than one
        return bool(alerts) and alerts[0].start <= states[0].start < alerts[0].end
    if "whole" in kinds or "tell" not in kinds:
        return "whole" in kinds
    alone = len(folded.strip(EDGES + "¡")) - (alerts[0].end - alerts[0].start) < 4
    return "other" not in kinds and (alone or "when" in kinds or (bool(states) and said != "in"))


@lru_cache(maxsize=1024)
def read_statement(text: str) -> Statement | None:
    """What the text says first of being in stock.

    >>> [read_statement(text) for text in ("Back in stock!", "Will be back in stock", "Tell me when it is in stock")]
    ['in', 'awaited', 'alert']
    """
    folded = fold(text)
    hits = _phrases("states").find(folded)
    if len(hits) > _MOST_PHRASES:
        return None
    said = next(filter(None, (_statement(folded, hit) for hit in hits)), None)
    if _is_alert(folded, hits, said):
        return "alert"
    if said in (None, "in") and (stock := read_stock(text)):
        return "in" if stock.value else "out"
    return said


def is_offer_label(text: str) -> bool:
    """Whether the line opens with a label such as "Quantity" or "Contact seller"."""
    folded = fold(text).lstrip(EDGES)
    hit = _phrases("on_offer").at(folded, 0)
    # "Quantity: 12" is how many a pack holds.
    return hit is not None and (hit.kind != "order" or bool(_DEFAULT_QUANTITY.match(folded, hit.end)))


def read_availability(text: str) -> Literal["InStock", "OutOfStock"] | None:
    """The state that the text stands for."""
    said = read_statement(text)
    return None if said is None else "InStock" if said == "in" else "OutOfStock"
