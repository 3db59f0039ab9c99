"""What the readers of names share: how text falls into words, and the lists that words are looked up in."""

import re
from functools import cache

from vbspider.values.wording import MARKS, words

TOKEN = re.compile(r"[,;/，、；／&]|[^\s,;/，、；／&]+")
WORD = re.compile(rf"[^\W_][\w.'’‐‑·・!{MARKS}-]*")
TRIM = ' :："‘’“”„«»()（）[]*†‡§¶#✉⁎∗¹²³⁰⁴⁵⁶⁷⁸⁹^-_'


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(words("bylines")["names"][name])
