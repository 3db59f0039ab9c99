"""Counts the pages that a site really has, by following its links without vbspider."""

from __future__ import annotations

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from lxml import html

from .scoring import page_path


def list_pages(origin: str) -> list[str]:
    """Every HTML page that links lead to. A query makes no new page, unless it is a page number above 1."""
    host = urlsplit(origin).netloc
    waiting, seen, pages = ["/"], {"/"}, {}
    while waiting:
        address = waiting.pop()
        with closing(HTTPConnection(host)) as connection:
            connection.request("GET", address)
            response = connection.getresponse()
            body = response.read()
        links = [response.getheader("Location", "")]
        if response.status == 200 and "html" in response.getheader("Content-Type", ""):
            pages[page_path(address), urlsplit(address).query] = address
            links = html.fromstring(body.decode()).xpath("//a/@href")
        for link in links:
            url = urlsplit(urljoin(origin + address, link.strip()))
            query = urlencode(
                [(name, value) for name, value in parse_qsl(url.query) if name == "page" and value != "1"]
            )
            target = quote(url.path or "/", safe="/%") + (f"?{query}" if query else "")
            if url.netloc == host and target not in seen:
                seen.add(target)
                waiting.append(target)
    return sorted(pages.values())
