"""Sitemaps, sitemap indexes, RSS and Atom: the lists of its pages that a site publishes."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from gzip import GzipFile
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml import etree

from vbspider.errors import PageError
from vbspider.fetch.decoding import decode_page

MAX_BYTES = 64 * 2**20  # unpacked; the sitemap protocol allows 50 MB
HEAD_BYTES = 8192
ROOT = re.compile(rb"<(?![?!])(?:\w+:)?(\w+)")
SITEMAP_ENTRIES = {b"urlset": "url", b"sitemapindex": "sitemap"}
FEED_ROOTS = (b"rss", b"RDF", b"feed")
AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&amp;|&(?!(?:lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL)
DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
DATES = ("lastmod", "publication_date")
PARTIAL_DATE = re.compile(r"\d{4}(-\d\d)?$")


class IndexEntry(NamedTuple):
    url: str
    date: datetime | None  # of its last change, or else of its publication


@dataclass
class Index:
    pages: list[IndexEntry] = field(default_factory=list)  # the newest first
    sitemaps: list[IndexEntry] = field(default_factory=list)
    is_feed: bool = False
    home: str | None = None  # the site that a feed is about


def read_index(body: bytes, url: str, content_type: str | None = None) -> Index | None:
    """None if `body` is something else. It is told by its content, since servers give these files any type."""
    body = _unpacked(body)
    if (start := body.find(b"<?xml ", 0, HEAD_BYTES)) > 0 and b"<html" not in body[:start].lower():
        body = body[start:]  # after blank lines, or a script's warnings
    head = body[:HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # ASCII, even from UTF-16
    if head.startswith((b"http://", b"https://")):  # a sitemap as plain text
        lines = decode_page(body)[1].split("\n")
        return Index([IndexEntry(link, None) for line in lines if "://" in line and (link := absolute(url, line))])
    root = ROOT.search(re.sub(rb"(?s)<!--.*?-->", b"", head))
    if not root or root[1] not in (*SITEMAP_ENTRIES, *FEED_ROOTS):
        return None
    text = DECLARATION.sub("", decode_page(body, content_type, url)[1])
    if root[1] in FEED_ROOTS:
        return _read_feed(_escaped(text, "&amp;"), url)
    # After any fault in a file, libxml2 drops each "&amp;" that follows.
    return _read_sitemap(_escaped(text, "&#38;"), SITEMAP_ENTRIES[root[1]], url)


def robots_sitemaps(body: bytes, url: str) -> list[IndexEntry]:
    found = re.findall(r"(?im)^\s*sitemap\s*:\s*(\S+)", body.decode("utf-8-sig", "replace"))
    return [IndexEntry(link, None) for text in found if (link := absolute(url, text))]


def absolute(base: str, link: str) -> str | None:
    with suppress(ValueError):
        url = urljoin(base, link.strip())
        return url if url.lower().startswith(("http://", "https://")) else None
    return None


def _unpacked(body: bytes) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        body = _gunzipped(body)
    if len(body) > MAX_BYTES:
        raise PageError(f"it unpacks to more than {MAX_BYTES >> 20} MB", "too_large")
    return body


def _gunzipped(data: bytes) -> bytes:
    """Every member, up to just over the limit. What follows them, such as a cache's comment, is ignored."""
    stream, body = GzipFile(fileobj=BytesIO(data)), bytearray()
    try:
        while len(body) <= MAX_BYTES and (chunk := stream.read1(2**20)):
            body += chunk
    except (OSError, EOFError, zlib.error) as error:
        if not (body and str(error).startswith("Not a gzipped file")):
            raise PageError("its gzip data is damaged", "bad_index") from error
    return bytes(body)


def _escaped(text: str, ampersand: str) -> bytes:
    """Sites forget to escape "&" and use HTML's entities, and a parser's recovery would cut parameters out of links."""
    return AMPERSAND.sub(lambda found: found[1] or ampersand, text).encode()


def _read_sitemap(xml: bytes, tag: str, url: str) -> Index | None:
    tree = etree.fromstring(xml, etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True))
    if tree is None:
        return None
    nodes = ((node, (node.findtext("{*}loc") or "").strip()) for node in tree.iter("{*}" + tag))
    entries = _newest_first(
        IndexEntry(link, _date(node)) for node, text in nodes if text and (link := absolute(url, text))
    )
    return Index(sitemaps=entries) if tag == "sitemap" else Index(entries)


def _read_feed(xml: bytes, url: str) -> Index:
    import feedparser  # a crawl without feeds need not load it

    headers = {"content-type": "application/xml; charset=utf-8"}
    if b"xml:base" in xml:  # not otherwise, because an id such as "17" would then pass for an address
        headers["content-location"] = url
    feed = feedparser.parse(BytesIO(xml), response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    entries = (IndexEntry(link, _feed_date(entry)) for entry in feed.entries if (link := _feed_link(entry, url)))
    return Index(_newest_first(entries), is_feed=True, home=_feed_link(feed.feed, url))


def _feed_link(entry: Any, base: str) -> str | None:
    """The link at the site itself, where a feed service has put its own."""
    original = next((value for name, value in entry.items() if name.endswith("origlink")), None)
    # Not entry.link, from which feedparser takes what looks like an entity, and which may be an id that is no address.
    links = (link.get("href") for link in entry.get("links", ()) if link.get("rel") == "alternate")
    permalink = entry.get("guidislink") and "://" in entry.get("id", "") and entry["id"]
    text = original or next(filter(None, links), None) or permalink
    return absolute(base, text) if text else None


def _feed_date(entry: Any) -> datetime | None:
    dates = dict(entry)  # without feedparser's warning about its own fallback
    for name in ("updated", "published"):
        if (parsed := dates.get(f"{name}_parsed")) and not PARTIAL_DATE.match(dates.get(name, "")):
            with suppress(ValueError):
                return datetime(*parsed[:6]).replace(tzinfo=UTC)
    return None


def _newest_first(entries: Iterable[IndexEntry]) -> list[IndexEntry]:
    return sorted(entries, key=lambda entry: -entry.date.timestamp() if entry.date else 0)


def _date(node: Any) -> datetime | None:
    for name in DATES:
        text = (node.findtext(f".//{{*}}{name}") or "").strip()
        if text and not PARTIAL_DATE.match(text):
            for parse in (datetime.fromisoformat, parsedate_to_datetime):
                with suppress(ValueError, OverflowError):
                    date = parse(text)
                    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return None
