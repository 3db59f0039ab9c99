"""Session ids in the queries of links. A story's id can look the same, so a page's links decide which it is.

A session id has one value on links to many pages. A story's id has many values on links that are otherwise alike.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from vbspider.fetch.addresses import site_name, untracked

OPAQUE_PAIR = re.compile(r"(?<=[?&])([^&=]+)=((?=[^&]*\d)(?=[^&]*[a-zA-Z])[\w.,-]{16,})(?:&|$)")
HAS_WORDS = re.compile(r"(?:^|[-_])(?![a-f]+[-_])[a-z]{3,}[-_]")
SESSION_NAME = re.compile(r"sess", re.IGNORECASE)
POSSIBLE_NAME = re.compile(r"s|\w*sid|\w*token", re.IGNORECASE)
MANY = 3  # pages


class SessionIds:
    def __init__(self) -> None:
        self._sessions: defaultdict[str, set[str]] = defaultdict(set)  # parameter names, by site
        self._ids: defaultdict[str, set[str]] = defaultdict(set)

    def learn(self, links: Iterable[str], source: str) -> None:
        """From the links of the page that was requested as `source`."""
        site = site_name(source)
        values: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for url in links:
            for found in OPAQUE_PAIR.finditer(url) if "?" in url else ():
                if not HAS_WORDS.search(found[2]) and site_name(url) == site:
                    values[found[1]][found[2]].add(url[: found.start()] + url[found.end() :])
        for name, pages in values.items():
            if len(set().union(*pages.values())) < sum(map(len, pages.values())):
                self._ids[site].add(name)
            elif any(_is_session(name, rests) for value, rests in pages.items() if value not in source):
                self._sessions[site].add(name)

    def without(self, url: str) -> str:
        """`url` without session ids and tracking."""
        site = site_name(url) if self._sessions and "?" in url else ""
        if site not in self._sessions:
            return untracked(url)
        opaque = {found[1] for found in OPAQUE_PAIR.finditer(url)}  # `s` may be a search as well
        return untracked(url, opaque & (self._sessions[site] - self._ids[site]))


def _is_session(name: str, rests: set[str]) -> bool:
    """`rests`: the links that carry one value of this parameter, without it."""
    if SESSION_NAME.search(name):
        return True
    if POSSIBLE_NAME.fullmatch(name):
        return len(rests) >= MANY
    return len({rest.partition("?")[0] for rest in rests}) >= 2 * MANY
