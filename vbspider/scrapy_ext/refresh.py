"""Keeps a crawl on a page whose meta refresh is no redirect."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from vbspider.fetch.refresh import is_worth_reading


class LateRefreshMiddleware:
    """Hides such a refresh from Scrapy's own middleware."""

    def process_response(self, request: Request, response: Response) -> Response:
        if (
            isinstance(response, HtmlResponse)
            and (refresh := response.meta_refresh)
            and is_worth_reading(response.text, refresh.delay)
        ):
            response.meta_refresh = None
        return response
