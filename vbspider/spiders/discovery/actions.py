"""Links that do something: vote, buy, subscribe, edit, sign out. A crawl only reads, so it never follows them.

Most carry a one-time key. A hash may also be a page's identity or a session id, so a key is told by its company: it
stands on a small link, beside whatever says which page or post the link acts on.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vbspider.fetch.addresses import (
    PAGE_ENDING,
    added_parameters,
    added_path,
    address_key,
    month_of,
    site_name,
    split_key,
)
from vbspider.schema.links import LIKELY, Link

# The names that programmers give, whatever the language of the site. Each must be a whole part of the address.
LOGOUT = re.compile(r"(?:log|sign)[-_]?o(?:ut|ff)")
VERB = re.compile(
    r"(?:up|down|un)?vote|(?:un|dis)?like|(?:un)?subscribe|(?:un)?follow|delete|remove|edit|add(?:[-_]?to[-_]?\w+)?"
)
KEY_NAME = re.compile(r"nonce|[cx]srf|form_?(?:hash|key)|sesskey")
NO_KEY_NAMES = ("id", "chash")  # endings: the second is a checksum that TYPO3 puts on links to ordinary pages
HASH = re.compile(r"(?<![a-zA-Z\d])(?=[a-zA-Z\d]*\d[a-zA-Z]+\d)[a-zA-Z\d]{16}")  # in a value
SHORT_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[a-f\d]{8,}")  # a whole value
PAGED = re.compile(r"[?&/](?:page|paged|p|start|offset)[=/]\d")
# Most links have none of this, and need no closer look.
SUSPECT = re.compile(rf"{LOGOUT.pattern}|\b(?:{VERB.pattern})\b|{HASH.pattern}|=[^&]{{8}}")
SEPARATOR = re.compile("[/?&;=]")
LOGOUT_DEPTH = 3  # folders: a deeper page is about signing out


class Actions:
    def __init__(self) -> None:
        self._page_names: defaultdict[str, set[str]] = defaultdict(set)  # by site: of the hashes that lead to pages

    def among(self, links: Sequence[Link], source: str, *, from_item: bool) -> set[str]:
        """The addresses of the actions among the links of the page at `source`."""
        suspects = {link: address_key(link.url) for link in links if SUSPECT.search(link.url.lower())}
        page_names, source = self._page_names[site_name(source)], address_key(source)
        page_names.update(name for name, _ in _hashes(source))
        rests: dict[str, str] = {}
        for link, key in suspects.items():
            for name, value in _hashes(key):
                # Links that differ in nothing but a hash lead to different pages.
                if not _is_small(link) or rests.setdefault(key.replace(value, ""), value) != value:
                    page_names.add(name)
        if not (small := {link.url: key for link, key in suspects.items() if _is_small(link)}):
            return set()
        page_ids = _ids(source).union(*(_ids(address_key(link.url)) for link in links if not _is_small(link)))

        def is_action(key: str) -> bool:
            added, words = added_parameters(key, source), _words(key)
            extends = len(added) > 1 or (from_item and "/" in source and bool(added_path(key, source)))
            has_number = any(map(str.isdecimal, words)) and not month_of(key)
            for word in words - _words(source):
                if LOGOUT.fullmatch(word) and ("?" in key or key.count("/") <= LOGOUT_DEPTH):
                    return True
                if VERB.fullmatch(word) and (extends or has_number or "&" in key):
                    return True
            names_page = len(added) != 1 and (from_item or "?" in key) and not page_ids.isdisjoint(words)
            is_aimed = extends or names_page or (from_item and "&" in key and has_number)
            new = (name for name, value in _hashes(key) if name not in page_names and value not in source)
            return any(is_aimed or KEY_NAME.search(name) for name in new)

        return {url for url, key in small.items() if is_action(key)}


def _is_small(link: Link) -> bool:
    """Whether it is no headline, entry or later page. Five stars look like a pager, but do not name a page."""
    is_headline = link.score >= LIKELY and link.role in ("", "headline", "title")
    return not (is_headline or link.listed or (link.in_pager and PAGED.search(link.url)))


def _words(key: str) -> set[str]:
    """Its folders, its script, and the names and values of its parameters."""
    return {PAGE_ENDING.sub("", word) for word in SEPARATOR.split(key.lower())[1:]}


def _ids(key: str) -> set[str]:
    """What a link may call this page by: the last part of its path, the number in that, or a number in its query."""
    path, pairs = split_key(key.lower())
    last = PAGE_ENDING.sub("", path.rpartition("/")[2])
    values = (pair.partition("=")[2] for pair in pairs)
    return set(filter(str.isdecimal, values)) if pairs else {last, *re.findall(r"\d+", last)[-1:]}


def _hashes(key: str) -> Iterator[tuple[str, str]]:
    """Each with its parameter's name, or with the folder before it."""
    for before, value in pairwise(SEPARATOR.split(key)):
        name, is_parameter = "#" if before.isdecimal() else before.lower(), f"{before}={value}" in key
        is_called_key = len(value) >= 8 and (KEY_NAME.search(name) or (is_parameter and name.endswith("token")))
        is_hash = HASH.search(value) or (is_parameter and SHORT_HASH.fullmatch(value))
        if (is_hash or is_called_key) and not name.endswith(NO_KEY_NAMES):
            yield name, value
