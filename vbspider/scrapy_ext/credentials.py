"""Keeps the headers that a user gave for a site from the other hosts that its pages, redirects and sitemaps name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vbspider.fetch.addresses import site_name
from vbspider.fetch.network import EVERYWHERE

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.settings import BaseSettings

# Any other header may be a credential. Scrapy itself sees to it that the last one reaches only its proxy.
HARMLESS = (*EVERYWHERE, "accept", "accept-encoding", "content-type", "referer", "proxy-authorization")
WITHHELD = "vb_withheld_headers"  # in the meta: their names, so that a redirect that leads back gets the defaults again


class Credentials:
    """A header is withheld by setting it to None: Scrapy then neither sends it nor fills in its default."""

    def __init__(self, settings: BaseSettings) -> None:
        self._defaults = list(settings.getdict("DEFAULT_REQUEST_HEADERS"))
        self._sites: set[str] = set()  # whose pages the crawl asks for

    def confine(self, request: Request, *, is_ours: bool) -> None:
        """`is_ours` is false for a project's plain request, which keeps its headers as Scrapy has it."""
        for name in request.meta.pop(WITHHELD, ()):
            request.headers.pop(name, None)
        names = [name for name in self._foreign_headers(request, is_ours) if name.lower() not in HARMLESS]
        if names:
            request.headers.update(dict.fromkeys(names))
            request.meta[WITHHELD] = names

    def _foreign_headers(self, request: Request, is_ours: bool) -> list[str]:
        meta, site = request.meta, site_name(request.url)
        if meta.get("vb_resource"):  # it has been given those of its page that it may have
            return [name for name in self._defaults if name not in request.headers]
        first = meta.get("redirect_urls", [request.url])[0]
        if is_ours and (site != site_name(first) or (first.startswith("https:") and request.url.startswith("http:"))):
            return list({name.decode("latin-1").lower() for name in request.headers} | set(self._defaults))
        if meta.get("is_robotstxt_request") or (meta.get("vb_index") and meta.get("vb_source")):
            return [] if site in self._sites else self._defaults
        self._sites.add(site)
        return []
