"""Keeping one link from changing what later pages show, as a link that switches the currency or logs out would.

Each page is fetched with a cookie jar of its own, so what it sets lasts for its redirects and its scripts, and no
longer. A site's pages share only what a start address set, and what the site has shown that it needs. A link that may
be an action also goes without the session, since a server can keep a choice there.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from http.cookiejar import Cookie
from typing import TYPE_CHECKING, Any, Literal, Self

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached
from w3lib.url import add_or_replace_parameters

from vbspider.fetch.addresses import address_key
from vbspider.scrapy_ext.outcomes import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

# "page" is sent with the session, "doubtful" only if the site will not do without, and "action" never.
Trust = Literal["page", "doubtful", "action"]
Cookies = dict[tuple[str, str, str], Cookie]

ACTION = re.compile(r"(?:log|sign)[-_]?o(?:ut|ff)|currenc|(?<![a-z])(?:lang(?:uage)?|locale|cart|basket)(?![a-z])")
TOKEN_LENGTH = 16  # a value of this length stands for something on the server; a shorter one is a choice
REFUSALS = (401, 403)
TEMPORARY = (302, 303, 307)
MOST_RETRIES = 3  # for a site, of those that did not help
MOST_RETURNS = 2  # of a redirect to where it began
REDIRECT_KEYS = ("redirect_urls", "redirect_reasons", "redirect_times", "redirect_ttl")


def names_an_action(url: str, source: str) -> bool:
    """A word that the linking page's own address has too is only part of the site's addresses."""
    return bool(set(ACTION.findall(url.lower())) - set(ACTION.findall(source.lower())))


class PageJar:
    """A `cookiejar` key that holds its own jar, which thus ends with the request."""

    def __init__(self, cookies: Iterable[Cookie]) -> None:
        self.jar = CookieJar()
        for cookie in cookies:
            self.jar.set_cookie(copy(cookie))

    def __repr__(self) -> str:
        return "None"  # like the default jar's key: scripts are cached under this name


class _Jars(defaultdict[Any, CookieJar]):
    def __missing__(self, key: Any) -> CookieJar:
        return key.jar if isinstance(key, PageJar) else super().__missing__(key)


@dataclass
class _SiteCookies:
    kept: Cookies = field(default_factory=dict)
    spare: Cookies = field(default_factory=dict)  # what other pages set: sent only after a refusal
    needs_session: bool = False
    refused_retries: Counter[str] = field(default_factory=Counter)


class CookieIsolationMiddleware:
    """For requests with `vb_trust`. It stands between Scrapy's middlewares for redirects and for cookies."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._sites: defaultdict[str, _SiteCookies] = defaultdict(_SiteCookies)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        meta = request.meta
        if not meta.get("vb_trust"):
            if meta.get("is_start_request") and urlparse_cached(request).query:
                self._site(request).needs_session = True  # the user may have chosen something with this address
        elif "cookiejar" not in meta and self._shared is not None:
            meta["cookiejar"] = PageJar(self._cookies_for(request).values())

    def process_response(self, request: Request, response: Response) -> Response | Request:
        meta = request.meta
        if not isinstance(jar := meta.get("cookiejar"), PageJar) or not meta.get("vb_trust"):
            return response  # what a page loads has the page's jar too
        sets_cookie, hops = "Set-Cookie" in response.headers, meta.get("redirect_urls", [])
        if response.status in REFUSALS or (response.status in TEMPORARY and not sets_cookie and not hops):
            if again := self.retry(request):
                return again
        elif response.status == 200:
            meta["vb_came_back"] = bool(hops) and address_key(hops[0]) == address_key(request.url)
            self._keep(request, jar, came_back=meta["vb_came_back"])
        if sets_cookie or response.status in TEMPORARY or meta.get("vb_gated"):
            # A gate sends every page through one address, and then back. Scrapy would drop both as seen.
            meta["vb_gated"] = meta["skip_dupefilter_once"] = hops.count(request.url) < MOST_RETURNS
        return response

    def retry(self, request: Request) -> Request | None:
        """A refused request once more, with the session id or cookies that it lacked. None if that cannot help."""
        meta, site = request.meta, self._site(request)
        trust = meta.get("vb_trust") or "action"
        if trust == "action" or meta.get("vb_all_cookies") or not isinstance(meta.get("cookiejar"), PageJar):
            return None
        meta = {name: value for name, value in meta.items() if name not in ("cookiejar", *REDIRECT_KEYS)}
        url = request.meta.get("redirect_urls", [request.url])[0]
        if trust == "page" and (session := meta.pop("vb_session", None)):
            return request.replace(
                url=add_or_replace_parameters(url, session), meta=meta | {"skip_dupefilter_once": True}
            )
        again = request.replace(url=url, meta=meta | {"vb_all_cookies": True, "skip_dupefilter_once": True})
        more = self._cookies_for(again).keys() - _by_name(request.meta["cookiejar"].jar).keys()
        if not more or site.refused_retries[trust] >= MOST_RETRIES:
            return None
        site.refused_retries[trust] += 1  # until it is answered
        self._crawler.stats.inc_value("vb/cookies/retries")
        return again

    def require(self, request: Request) -> None:
        """Note that this request got its page only with the cookies that it now has."""
        site, trust = self._site(request), request.meta["vb_trust"]
        site.kept |= _by_name(request.meta["cookiejar"].jar)
        site.needs_session |= trust == "doubtful"
        site.refused_retries[trust] = 0

    def _cookies_for(self, request: Request) -> Cookies:
        site, trust, host = self._site(request), request.meta["vb_trust"], site_of(self._crawler, request.url)
        name = host.partition(":")[0]
        ours = (one for one in self._shared or () if name in one.domain or name.endswith(one.domain.lstrip(".")))
        cookies, retried = _by_name(ours) | site.kept, request.meta.get("vb_all_cookies")
        if trust == "page":
            return site.spare | cookies if retried else cookies
        if trust == "doubtful" and (retried or site.needs_session):
            return cookies
        return {key: cookie for key, cookie in cookies.items() if not _is_token(cookie)}

    def _keep(self, request: Request, jar: PageJar, *, came_back: bool) -> None:
        meta, site, cookies = request.meta, self._site(request), _by_name(jar.jar)
        trust = meta["vb_trust"]
        if trust == "action" or (meta.get("redirect_urls") and not came_back):
            return
        if came_back:
            self.require(request)
        elif trust == "page":
            known = self._cookies_for(request)  # a token that the site renews must stay fresh
            site.kept |= {key: one for key, one in cookies.items() if key in known and _is_token(one)}
        if trust == "page" or not urlparse_cached(request).query:
            site.spare |= cookies

    def _site(self, request: Request) -> _SiteCookies:
        return self._sites[site_of(self._crawler, request.meta.get("redirect_urls", [request.url])[0])]

    @cached_property
    def _shared(self) -> CookieJar | None:
        """Scrapy's default jar, which the start addresses fill. None if cookies are turned off."""
        middleware = self._crawler.get_downloader_middleware(CookiesMiddleware)
        if middleware is None:
            return None
        middleware.jars = _Jars(CookieJar, middleware.jars)
        return middleware.jars[None]


def _by_name(cookies: Iterable[Cookie]) -> Cookies:
    return {(cookie.domain, cookie.path, cookie.name): cookie for cookie in cookies}


def _is_token(cookie: Cookie) -> bool:
    return len(cookie.value or "") >= TOKEN_LENGTH or bool(re.search("sess|sid", cookie.name, re.IGNORECASE))
