"""Pages whose address is a fragment, such as /#/story/7. Scrapy takes all of them for one page."""

from __future__ import annotations

import hashlib

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.request import RequestFingerprinter

from vbspider.values.addresses import route_of


class RouteFingerprinter(RequestFingerprinter):
    """Scrapy's own fingerprint, but for a request with a route."""

    def fingerprint(self, request: Request) -> bytes:
        usual, route = super().fingerprint(request), route_of(request.url)
        return hashlib.sha1(usual + route.encode(), usedforsecurity=False).digest() if route else usual


def with_route(response: Response, request: Request) -> Response:
    """The download leaves it out of the response's address. One that only a redirect has added does not count."""
    route = route_of(request.meta.get("redirect_urls", [request.url])[0]) and route_of(request.url)
    url = response.url.partition("#")[0] + route
    return response.replace(url=url) if route and url != response.url else response
