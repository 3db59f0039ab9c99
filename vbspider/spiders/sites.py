"""Which links stay on the sites of a crawl."""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS

NOT_PAGES = frozenset([*IGNORED_EXTENSIONS, "gz", "json", "xml", "txt", "csv", "ris", "bib", "epub", "avif", "atom"])


class Sites:
    """A site is a host, with or without "www.", and its subdomains. Another port is another site."""

    def __init__(self) -> None:
        self.domains: list[str] = []  # for Scrapy's `allowed_domains`, which also stops redirects
        self._sites: set[tuple[str, int | None]] = set()

    def add(self, url: str) -> None:
        host, port = _site(url)
        self._sites.add((host, port))
        if host not in self.domains:
            self.domains.append(host)

    def has_page(self, url: str) -> bool:
        """Whether `url` is on one of the sites, and not plainly a picture, a download or the like."""
        try:
            parts = urlsplit(url)
            host, port = _site(url)
        except ValueError:
            return False
        if parts.scheme not in ("http", "https") or parts.path.rpartition(".")[2].lower() in NOT_PAGES:
            return False
        while host and (host, port) not in self._sites:
            host = host.partition(".")[2]
        return bool(host)


def same_site(url: str, other: str) -> bool:
    sites = Sites()
    sites.add(url)
    return sites.has_page(other)


def _site(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("www.")
    return host if host.isascii() else host.encode("idna").decode(), None if parts.port in (80, 443) else parts.port
