"""What an address says of being a later page: ?page=2, /page/2/, _2.html, ?start=20, thread-7-2-1.html.

These are only guesses at where the first page may be. That page's own link to its next one decides.
"""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote

from vbspider.fetch.addresses import address_key
from vbspider.values.addresses import route_of

NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
# What may go with the number when a first page leaves it out: its separator, or a word for "page" as well.
LEAD_INS = (re.compile(r"[-_/.,]$"), re.compile(r"[-_/.,][a-z]{1,6}[-_/=]?$", re.IGNORECASE))
PARAMETER = re.compile(r"[?&][^?&=]*=$")
PATH_START = re.compile(r"[^/]*//[^/?#]*")
END = re.compile(r"$|\.\w+$|[?&]")
PAGE_WORD = re.compile(r"[\W_](page|paged|pg|pn|p)\W?$", re.IGNORECASE)
MAX_NUMBERS = 4


class PageNumber(NamedTuple):
    pattern: str  # the address with "#" for the number: equal for all the later pages of one article
    value: int
    firsts: list[str]  # the keys that the first page may have


def page_key(url: str) -> str:
    """The same for the usual spellings of one address. Much cheaper than canonicalising each link of each page."""
    path, _, query = unquote(url.partition("#")[0]).partition("?")
    return path.rstrip("/") + (f"?{query}" if query else "") + unquote(route_of(url)).rstrip("/")


def likely_first(url: str, limit: int) -> str | None:
    """The address without its page number, if it ends in a small one. It is worth one request to find out."""
    for number in page_numbers(url)[:1]:
        before, _, after = number.pattern.rpartition("#")
        if 2 <= number.value <= limit and END.match(after) and (bare := number.firsts[:-2]):
            named = PAGE_WORD.search(before)
            # After a hyphen or in a parameter, a number without that word is an id as a rule.
            is_usual = before.endswith("/") or (before.endswith("_") and after.startswith("."))
            return bare[-1] if named else bare[0] if is_usual else None
    return None


def is_page_of(url: str, listing: str) -> bool:
    """Whether the address differs from that key only in a number that it calls a page."""
    numbers = (one for one in page_numbers(url) if PAGE_WORD.search(one.pattern.rpartition("#")[0]))
    ours = {address_key(first) for one in page_numbers(f"http://{listing}") for first in one.firsts[:-2]} | {listing}
    return any(address_key(first) in ours for number in numbers for first in number.firsts[:-2] or number.firsts[:1])


def page_numbers(url: str) -> list[PageNumber]:
    """Each of the last few numbers in the address, taken as its page number."""
    key = page_key(url)
    origin = PATH_START.match(key)
    numbers = []
    for found in list(NUMBER.finditer(key, origin.end() if origin else 0))[: -MAX_NUMBERS - 1 : -1]:
        before, value, after = key[: found.start()], int(found[0]), key[found.end() :]
        if lead := PARAMETER.search(before):
            firsts = [before[: lead.start() + 1] + after[1:] if after else before[: lead.start()]]
        else:
            firsts = [before[: lead.start()] + after for pattern in LEAD_INS if (lead := pattern.search(before))]
        firsts += [f"{before}{first}{after}" for first in (0, 1) if first < value]
        numbers.append(PageNumber(f"{before}#{after}", value, firsts))
    return numbers
