"""Downloads outside a crawl: the pages that a user names one by one, and what those pages load."""

from __future__ import annotations

import socket
from collections import Counter
from datetime import UTC, datetime
from http.client import HTTPMessage
from http.cookiejar import CookieJar
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import Request

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from w3lib.html import get_meta_refresh
from yarl import URL

from vbspider.errors import PageError
from vbspider.fetch.addresses import resource_key, without_password
from vbspider.fetch.cookies import cookies_for, keep_cookies
from vbspider.fetch.decoding import HTML_TYPES, NOT_MARKUP, TRUNCATED, decode_page, lacks_ending
from vbspider.fetch.guard import AddressGuard, Resolve, system_resolve
from vbspider.fetch.network import (
    MAX_REDIRECTS,
    REDIRECTS,
    Cookie,
    Network,
    Refused,
    ResourceRequest,
    ResourceResponse,
    SharedNetwork,
    environment_proxy,
    origin,
)
from vbspider.fetch.refresh import IDLE_SECONDS, is_worth_reading
from vbspider.fetch.sheet_cache import DOWNLOAD_SECONDS, PER_HOST
from vbspider.fetch.styles import MAX_SHEET_BYTES
from vbspider.fetch.urls import SCHEME, USER_AGENT
from vbspider.render.renderer import Document
from vbspider.render.scripts import is_shell
from vbspider.runtime.engine import LivePage
from vbspider.saved.page import SavedPage
from vbspider.values.addresses import route_of

MAX_PAGE_BYTES = 32 * 2**20
MAX_HEADER_BYTES = 256 * 2**10  # of one header. Chromium allows that for all of them together.
MAX_HEADERS = 256
PAGE_SECONDS = 60
UNESCAPED = "!$%&'()*+,/:;=?@[\\]^`{|}~"
HEADERS = {"user-agent": USER_AGENT}


class _Pinned(AbstractResolver):
    """Connects to the very addresses that the guard has checked."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_INET) -> list[ResolveResult]:
        if not (addresses := await self._guard.addresses(host)):
            raise OSError(None, "the name has no address")
        families = [socket.AF_INET6 if ":" in address else socket.AF_INET for address in addresses]
        return [
            ResolveResult(hostname=host, host=address, port=port, family=kind, proto=0, flags=socket.AI_NUMERICHOST)
            for address, kind in zip(addresses, families, strict=True)
        ]

    async def close(self) -> None:
        pass


class Web:
    """An HTTP session with a cookie jar. It takes its proxies from the environment, and no login from .netrc."""

    def __init__(self, resolve: Resolve = system_resolve) -> None:
        self.shared = SharedNetwork(AddressGuard(resolve), Counter())
        self.jar = CookieJar()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit_per_host=PER_HOST, resolver=_Pinned(self.shared.guard)),
            cookie_jar=aiohttp.DummyCookieJar(),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )

    def network(self, url: str) -> Network:
        return _WebNetwork(self, url)

    async def page(self, given: str, mode: str) -> LivePage:
        try:
            url, answer = await self._follow(given)
        except Refused as error:
            raise PageError(f"it redirects to {error}, which a page there may not lead to", "not_allowed") from None
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise PageError(f"the download failed: {str(error) or 'it timed out'}", "download") from error
        is_missing = answer.status == 404 and is_shell(answer.body.decode(errors="replace"), url)
        if answer.status >= 300 and not (is_missing and mode not in ("static", "markup")):
            raise PageError(f"the server answered {answer.status}", "error_page")
        content_type = answer.header("content-type")
        if content_type and not content_type.lower().startswith(HTML_TYPES):
            raise PageError(f"it is {content_type}, not HTML", "not_html")
        if NOT_MARKUP.match(answer.body):
            raise PageError("it is not HTML", "not_html")
        encoding, html = decode_page(answer.body, content_type, url)
        now = datetime.now(UTC).replace(microsecond=0)
        has_length = answer.header("content-length") or answer.header("transfer-encoding")
        incomplete = TRUNCATED if not has_length and lacks_ending(html) else None
        document = Document(url + route_of(given), html, answer.headers, encoding)
        return LivePage(document, self.network(url), now, mode, incomplete=incomplete, is_missing=is_missing)

    async def saved(self, url: str) -> SavedPage:
        """The page as it is sent, for the static path alone."""
        page = await self.page(url, "static")
        return SavedPage(
            page.document.url, page.document.html, page.network, page.fetched_at, incomplete=page.incomplete
        )

    async def close(self) -> None:
        self.shared.cache.close()
        await self._session.close()

    async def send(
        self, resource: ResourceRequest, limit: int, seconds: float, *, with_jar: bool
    ) -> tuple[str, ResourceResponse]:
        """The address as it was sent, and its answer."""
        url = _exact(resource.url)
        request = Request(without_password(str(url)), headers=resource.headers)
        if with_jar:
            self.jar.add_cookie_header(request)
        async with self._session.request(
            resource.method,
            url,
            proxy=environment_proxy(resource.url),
            headers=dict(request.header_items()),
            data=resource.body or None,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=seconds),
        ) as response:
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > limit:
                    raise PageError(f"it is larger than {limit >> 20} MB", "too_large")
        if with_jar:
            message = HTTPMessage()
            for value in response.headers.getall("Set-Cookie", ()):
                message["Set-Cookie"] = value
            received: Any = SimpleNamespace(info=lambda: message)
            self.jar.extract_cookies(received, request)
        return str(response.url), ResourceResponse(response.status, list(response.headers.items()), bytes(body))

    async def _follow(self, given: str) -> tuple[str, ResourceResponse]:
        url = given
        for _ in range(MAX_REDIRECTS):
            url, answer = await self.send(
                ResourceRequest(url, "document", HEADERS), MAX_PAGE_BYTES, PAGE_SECONDS, with_jar=True
            )
            if not (target := answer.header("location") if answer.status in REDIRECTS else _refresh(url, answer)):
                return url, answer
            source, url = url, urljoin(url, target)
            if origin(url) != origin(given) and not await self.shared.guard.allows(source, url, environment_proxy(url)):
                raise Refused(url)
        raise ValueError(f"it redirects more than {MAX_REDIRECTS} times")


def _refresh(url: str, answer: ResourceResponse) -> str | None:
    """Where the page forwards its reader by a meta refresh."""
    if answer.status != 200 or b"refresh" not in answer.body.lower():
        return None
    encoding, html = decode_page(answer.body, answer.header("content-type"), url)
    seconds, target = get_meta_refresh(html, url, encoding)
    if seconds is None or not target or not SCHEME.match(target) or resource_key(target) == resource_key(url):
        return None
    return target if seconds < IDLE_SECONDS and not is_worth_reading(html, seconds) else None


def _exact(url: str) -> URL:
    """With the escapes that it has, and those that it needs. aiohttp by itself would undo some, such as %2F."""
    parts = urlsplit(url)
    path, query = (quote(part, UNESCAPED, errors="surrogateescape") for part in (parts.path or "/", parts.query))
    return URL(f"{parts.scheme}://{parts.netloc}").join(URL.build(path=path, query_string=query, encoded=True))


class _WebNetwork(Network):
    def __init__(self, web: Web, url: str) -> None:
        super().__init__(url, HEADERS, web.shared)
        self._web = web

    async def send(self, resource: ResourceRequest) -> ResourceResponse:
        return (await self._web.send(resource, MAX_SHEET_BYTES, DOWNLOAD_SECONDS, with_jar=resource.shared))[1]

    def cookies(self) -> list[Cookie]:
        return cookies_for(self._web.jar, self.url)

    def keep_cookies(self, changed: list[Cookie], removed: list[Cookie]) -> None:
        keep_cookies(self._web.jar, changed, removed)
