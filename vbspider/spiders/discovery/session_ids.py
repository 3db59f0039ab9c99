"""Session ids in the queries of links. A story's id can look the same, so a page's links decide which it is.

A session id has one value on links to many pages. A story's id has many values on links that are otherwise alike.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from vbspider.fetch.addresses import is_home, site_name, untracked
from vbspider.schema.links import LIKELY, Link

PAIR = re.compile(r"(?<=[?&])([^&=]+)=([^&]{16,})(?:&|$)")
OPAQUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w.,+-]{16,}", re.ASCII)
HAS_WORDS = re.compile(r"(?:^|[-_+])(?![a-f]+[-_+])[a-z]{3,}[-_+]|[-_+][A-Z]?[a-z]{4,}$")
SESSION_NAME = re.compile(r"sess(?!key)", re.IGNORECASE)
POSSIBLE_NAME = re.compile(r"s|\w*sid|\w*token", re.IGNORECASE)
MANY = 3  # pages


def _is_opaque(value: str) -> bool:
    """Whether it is a long run of letters and digits, and no slug."""
    return bool(OPAQUE.fullmatch(value)) and not HAS_WORDS.search(value)


class SessionIds:
    def __init__(self) -> None:
        self._sessions: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by site: names, with the latest values
        self._ids: defaultdict[str, set[str]] = defaultdict(set)

    def learn(self, links: Iterable[Link], source: str) -> None:
        """From the links of the page that was requested as `source`."""
        site = site_name(source)
        ours = [link for link in links if site_name(link.url) == site]
        values: defaultdict[str, defaultdict[str, dict[str, Link]]] = defaultdict(lambda: defaultdict(dict))
        for link in ours:
            for found in PAIR.finditer(link.url) if "?" in link.url else ():
                if _is_opaque(found[2]):
                    values[found[1]][found[2]][link.url[: found.start()] + link.url[found.end() :]] = link
        for name, pages in values.items():
            if len(set().union(*pages.values())) < sum(map(len, pages.values())):
                self._ids[site].add(name)
                continue
            for value, rests in pages.items():
                if value not in source and _is_session(name, rests, len(ours)):
                    self._sessions[site][name] = value

    def without(self, url: str) -> str:
        """`url` without session ids and tracking."""
        opaque = {found[1] for found in PAIR.finditer(url) if _is_opaque(found[2])}  # `s` may be a search as well
        return untracked(url, opaque & self.of_site(url).keys() if opaque else ())

    def of_site(self, url: str) -> dict[str, str]:
        """The parameters that are taken off its links, for a site that turns out to need them."""
        site = site_name(url)
        return {name: value for name, value in self._sessions.get(site, {}).items() if name not in self._ids[site]}


def _is_session(name: str, rests: dict[str, Link], total: int) -> bool:
    """`rests`: the links that carry one value of this parameter, without it. A key is on a few small links only."""
    if 2 * len(rests) <= total and not any(link.score >= LIKELY for link in rests.values()):
        return False
    if SESSION_NAME.search(name):
        return True
    if POSSIBLE_NAME.fullmatch(name) or any(map(is_home, rests)):
        return len(rests) >= MANY
    return len({rest.partition("?")[0] for rest in rests}) >= 2 * MANY
