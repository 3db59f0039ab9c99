"""Cookies between a jar of Python's standard library, which is also Scrapy's, and a tab."""

from __future__ import annotations

from contextlib import suppress
from http.cookiejar import Cookie as JarCookie
from http.cookiejar import CookieJar
from urllib.parse import urlsplit

from vbspider.fetch.network import Cookie


def cookies_for(jar: CookieJar, url: str) -> list[Cookie]:
    """The cookies of the page's host, of its parent domains, and of their other hosts, such as an API's."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    site = "." + ".".join(host.split(".")[-2:])
    found = []
    for cookie in jar:
        domain = host if cookie.domain.lstrip(".") == f"{host}.local" else cookie.domain
        if f".{domain}".endswith(site) and not cookie.is_expired():
            found.append(
                {
                    "name": cookie.name,
                    "value": cookie.value or "",
                    "domain": domain,  # without a leading dot, it is for that host alone
                    "path": cookie.path,
                    "secure": cookie.secure,
                    "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly", "Httponly"))),
                }
                | ({"expires": cookie.expires} if cookie.expires else {})
            )
    return found


def keep_cookies(jar: CookieJar, changed: list[Cookie], removed: list[Cookie]) -> None:
    for cookie in removed:
        with suppress(KeyError):
            jar.clear(_domain(cookie), cookie["path"], cookie["name"])
    for cookie in changed:
        shared, expires = cookie["domain"].startswith("."), cookie["expires"]
        jar.set_cookie(
            JarCookie(
                version=0,
                name=cookie["name"],
                value=cookie["value"],
                port=None,
                port_specified=False,
                domain=_domain(cookie),
                domain_specified=shared,
                domain_initial_dot=shared,
                path=cookie["path"],
                path_specified=True,
                secure=cookie["secure"],
                expires=int(expires) if expires > 0 else None,
                discard=expires <= 0,
                comment=None,
                comment_url=None,
                rest={"HttpOnly": ""} if cookie["httpOnly"] else {},
            )
        )


def _domain(cookie: Cookie) -> str:
    """The jar files a host without a dot, such as localhost, under ".local"."""
    domain: str = cookie["domain"]
    return domain if "." in domain else f"{domain}.local"
