"""Downloads outside a crawl: the pages that a user names one by one, and their stylesheets."""

from __future__ import annotations

from datetime import UTC, datetime

import aiohttp
from w3lib.encoding import html_to_unicode

from vbspider.errors import PageError
from vbspider.render.sheet_cache import DOWNLOAD_SECONDS, PER_HOST, Download, SheetCache
from vbspider.render.styles import MAX_SHEET_BYTES, Sheet
from vbspider.saved.page import HTML_TYPES, SavedPage
from vbspider.urls import USER_AGENT

MAX_PAGE_BYTES = 32 * 2**20
PAGE_SECONDS = 60


class Web:
    """An HTTP session, which is also the `Styles` of the pages that it serves."""

    scope = "web"

    def __init__(self) -> None:
        self._sheets = SheetCache()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit_per_host=PER_HOST),
            headers={"User-Agent": USER_AGENT},
            trust_env=True,  # the proxy variables
        )

    async def page(self, url: str) -> SavedPage:
        try:
            final, body, content_type = await self._download(url, MAX_PAGE_BYTES, PAGE_SECONDS)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise PageError(f"the download failed: {str(error) or 'it timed out'}", "download") from error
        if content_type and not content_type.lower().startswith(HTML_TYPES):
            raise PageError(f"it is {content_type}, not HTML", "not_html")
        html = html_to_unicode(content_type, body, url=final)[1]
        return SavedPage(final, html, self, datetime.now(UTC).replace(microsecond=0))

    async def get(self, url: str) -> Sheet | None:
        return await self._sheets.get(url, lambda url: self._download(url, MAX_SHEET_BYTES, DOWNLOAD_SECONDS))

    async def close(self) -> None:
        self._sheets.close()
        await self._session.close()

    async def _download(self, url: str, limit: int, seconds: float) -> Download:
        async with self._session.get(url, timeout=aiohttp.ClientTimeout(total=seconds)) as response:
            if response.status >= 300:
                raise PageError(f"the server answered {response.status}", "error_page")
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > limit:
                    raise PageError(f"it is larger than {limit >> 20} MB", "too_large")
            return Download(str(response.url), bytes(body), response.headers.get("Content-Type", ""))
