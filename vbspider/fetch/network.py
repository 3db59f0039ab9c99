"""What a page may load, and with which headers. No tab has a network: on both paths, this is a page's only way out."""

from __future__ import annotations

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

from vbspider.fetch.loops import on_callers_loop
from vbspider.fetch.pauses import Pauses, retry_after
from vbspider.fetch.sheet_cache import PER_PAGE, Download, SheetCache
from vbspider.fetch.styles import Sheet

if TYPE_CHECKING:
    from collections import Counter

    from vbspider.fetch.guard import AddressGuard

Cookie = dict[str, Any]  # as the DevTools protocol has it: name, value, domain, path, secure, httpOnly, expires

REDIRECTS = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 10
PERMANENT_STATUSES = (400, 401, 404, 405, 410)  # the statuses that a page's visitors get every day
EVERYWHERE = ("user-agent", "accept-language")
# Any other header of the page's request may be a credential, and goes to the page's own origin only.
NOT_INHERITED = re.compile(
    "accept(-encoding)?|cache-control|connection|content-.*|cookie|host|if-.*|origin|pragma|proxy-.*|range|referer"
)


@dataclass(frozen=True)
class ResourceRequest:
    url: str
    kind: str  # "stylesheet", "script", "document" or "data"
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case
    method: str = "GET"
    body: bytes = b""

    @property
    def shared(self) -> bool:
        """Such a download serves many pages. It takes its cookies from the jar; any other has the tab's."""
        return self.kind in ("stylesheet", "script")


@dataclass(frozen=True)
class ResourceResponse:
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""  # unpacked

    def header(self, wanted: str) -> str:
        return next((value for name, value in self.headers if name.lower() == wanted), "")


class Refused(ConnectionError):
    """The guard has closed this address to the page."""


class Forbidden(Refused):
    """By robots.txt, and so only to us: a visitor's browser loads it."""


class BadStatus(ConnectionError):
    """A stylesheet or script may well be there, but its server gave the status that is this error's argument."""


@dataclass
class SharedNetwork:
    """What the pages of a crawl or an Extractor have in common."""

    guard: AddressGuard
    counts: Counter[str]
    cache: SheetCache = field(default_factory=SheetCache)
    pauses: Pauses = field(default_factory=Pauses)


def origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def environment_proxy(url: str) -> str | None:
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    return proxy if proxy and not proxy_bypass(parts.hostname or "") else None


class Network(ABC):
    """One page's way out, which is also its `Styles`. A subclass brings the HTTP client and the cookie jar."""

    jar: Hashable = None  # pages with different jars share no tab and no script
    may_be_offline = False  # an HTTP cache may answer for a name that no longer resolves

    def __init__(self, url: str, headers: Mapping[str, str], shared: SharedNetwork) -> None:
        self.url = url
        self.headers = {name.lower(): value for name, value in headers.items()}
        self.shared = shared
        self.scope = urlsplit(url).hostname or ""  # or a public page could read what an intranet's had fetched
        self._shares: dict[str, asyncio.Semaphore] = {}

    @abstractmethod
    async def send(self, resource: ResourceRequest) -> ResourceResponse:
        """One request, without following a redirect."""

    @abstractmethod
    def cookies(self) -> list[Cookie]:
        """The jar's cookies for the page's site."""

    @abstractmethod
    def keep_cookies(self, changed: list[Cookie], removed: list[Cookie]) -> None:
        """Take what the page did to its cookies back into the jar."""

    def proxy_for(self, url: str) -> str | None:
        return environment_proxy(url)

    def share(self, url: str) -> asyncio.Semaphore:
        """This page's part of the downloads that may go to that host at a time."""
        return self._shares.setdefault(url.partition("//")[2].partition("/")[0], asyncio.Semaphore(PER_PAGE))

    @on_callers_loop
    async def lend_cookies(self) -> list[Cookie]:
        return self.cookies()

    @on_callers_loop
    async def return_cookies(self, changed: list[Cookie], removed: list[Cookie]) -> None:
        self.keep_cookies(changed, removed)

    @on_callers_loop
    async def identity(self) -> Hashable:
        return self.jar, await self.shared.guard.page_range(self.url, self.proxy_for(self.url))

    async def check(self, url: str, kind: str) -> None:
        """Raises Refused for an address that the guard closes to the page, and ConnectionError during a long pause."""
        if not await self.shared.guard.allows(self.url, url, self.proxy_for(url), unresolved=self.may_be_offline):
            self.shared.counts["blocked/address"] += 1
            raise Refused(url)
        await self.shared.pauses.wait(url, kind)

    def heed(self, resource: ResourceRequest, answer: ResourceResponse) -> float:
        """Begin the pause that an answer asks for, if any. Gives its seconds."""
        if seconds := retry_after(answer.status, answer.headers):
            self.shared.pauses.begin(resource.url, resource.kind, seconds)
        return seconds

    def headers_for(self, url: str, asked: Mapping[str, str]) -> dict[str, str]:
        """Those that the tab has `asked` to send, with those of the page's own request that may go to this address."""
        own = self.headers if origin(url) == origin(self.url) else {}
        inherited = {name: value for name, value in own.items() if not NOT_INHERITED.fullmatch(name)}
        everywhere = {name: self.headers[name] for name in EVERYWHERE if name in self.headers}
        return inherited | dict(asked) | everywhere

    async def fetch(self, resource: ResourceRequest) -> ResourceResponse:
        """One hop, guarded. Raises Refused, and whatever the client does."""
        resource = replace(resource, headers=self.headers_for(resource.url, resource.headers))
        for _ in range(2 if resource.method == "GET" else 1):  # once more after a pause
            await self.check(resource.url, resource.kind)
            if not self.heed(resource, answer := await self.send(resource)):
                break
        return answer

    @on_callers_loop
    async def fetch_in_turn(self, resource: ResourceRequest) -> ResourceResponse:
        """As `fetch`, within the limits on downloads at a time."""
        async with self.share(resource.url), self.shared.cache.turn(resource.url):
            return await self.fetch(resource)

    async def get(self, url: str) -> Sheet | None:
        """Raises as `asset` does."""
        download = await self.asset(url, "stylesheet")
        return Sheet.decode(download.url, download.body, download.content_type) if download else None

    @on_callers_loop
    async def asset(self, url: str, kind: str) -> Download | None:
        """A stylesheet or script, downloaded once for all the site's pages.

        None if there is no such thing. Raises BadStatus, and as `fetch` does.
        """
        return await self.shared.cache.download(
            url,
            lambda url: self._follow(url, kind),
            self._scope(kind),
            keep_faults=kind == "stylesheet",  # or each page would wait for a dead host again
            share=self.share(url),
        )

    def _scope(self, kind: str) -> str:
        return self.scope if kind == "stylesheet" else f"{self.scope} {self.jar}"

    async def _follow(self, url: str, kind: str) -> Download | None:
        parts = urlsplit(self.url)
        accept = "text/css,*/*;q=0.1" if kind == "stylesheet" else "*/*"
        headers = {"accept": accept, "referer": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/"}
        outcome = "failed"
        try:
            for _ in range(MAX_REDIRECTS):
                answer = await self.fetch(ResourceRequest(url, kind, headers))
                if answer.status == 200:
                    outcome = "downloaded"
                    fleeting = kind == "script" and "no-store" in answer.header("cache-control")
                    return Download(url, answer.body, answer.header("content-type"), fleeting)
                if answer.status >= 400 and answer.status not in PERMANENT_STATUSES:
                    raise BadStatus(answer.status)
                if answer.status not in REDIRECTS:
                    break
                url = urljoin(url, answer.header("location"))
            return None
        finally:
            self.shared.counts[f"{kind}s/{outcome}"] += 1
