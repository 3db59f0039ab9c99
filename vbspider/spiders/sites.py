"""Which links stay on the sites of a crawl."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS

from vbspider.fetch.addresses import site_name

NOT_PAGES = frozenset([*IGNORED_EXTENSIONS, "gz", "json", "xml", "txt", "csv", "ris", "bib", "epub", "avif", "atom"])
# These also end the names of firms and programs, and so of stories about them. The response tells which it is.
NAME = re.compile(r"(?<!\.min)\.(js|ai|css|sh|ps|py|rb|rm|ra|au|qt|cpl|drw|bin|hta|jar|bat)$")
SLUG = re.compile(r"(?:[^\W\d_]+[-_+]){2}[^.]*\.(txt|json|xml|csv|rss|atom|svg)$")  # "a-guide-to-robots.txt"


class Sites:
    """A site is a host, with or without "www.", and its subdomains. Another port is another site."""

    def __init__(self) -> None:
        self.domains: list[str] = []  # for Scrapy's `allowed_domains`, which also stops redirects
        self.names: dict[str, str] = {}  # each with the address that led the crawl to it

    def add(self, url: str, source: str | None = None) -> None:
        if (name := site_name(url)) and name not in self.names:
            self.names[name] = source or url
            self.domains.append(name.rpartition(":")[0] if urlsplit(url).port not in (None, 80, 443) else name)

    def has_page(self, url: str) -> bool:
        """Whether `url` is on one of the sites, and not plainly a picture, a download or the like."""
        try:
            parts = urlsplit(url)
        except ValueError:
            return False
        if parts.scheme not in ("http", "https") or _is_file(parts.path):
            return False
        return self.name_of(url) in self.names

    def name_of(self, url: str) -> str:
        """The name of the site that `url` is on, or else its own."""
        name = own = site_name(url)
        while name and name not in self.names:
            name = name.partition(".")[2]
        return name or own


def _is_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    _, dot, ending = name.rpartition(".")
    return bool(dot) and ending in NOT_PAGES and not (NAME.search(name) or SLUG.match(name))


def same_site(url: str, other: str) -> bool:
    sites = Sites()
    sites.add(url)
    return sites.has_page(other)
