"""Tells a page that forwards its reader from one that moves on after it has been read."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import HtmlResponse, Response

PROMPT_SECONDS = 3  # nobody reads a page in less
NOTICE_BYTES = 500  # in UTF-8, so that a Chinese character counts for what it says
OWN_TEXT = "//body//text()[not(ancestor::*[self::a or self::script or self::style or self::nav or self::footer])]"


class LateRefreshMiddleware:
    """Hides a page's meta refresh from Scrapy if it leaves time to read, and the page has more than a notice."""

    def process_response(self, request: Request, response: Response) -> Response:
        if (
            isinstance(response, HtmlResponse)
            and (refresh := response.meta_refresh)
            and refresh.delay >= PROMPT_SECONDS
            and _text_bytes(response) > NOTICE_BYTES
        ):
            response.meta_refresh = None
        return response


def _text_bytes(response: HtmlResponse) -> int:
    return len(" ".join("".join(response.xpath(OWN_TEXT).getall()).split()).encode())
