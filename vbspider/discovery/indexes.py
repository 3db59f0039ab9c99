"""Sitemaps, sitemap indexes, RSS and Atom: the lists of its pages that a site publishes."""

from __future__ import annotations

import gzip
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml import etree

from vbspider.errors import PageError

MAX_BYTES = 64 * 2**20  # unpacked; the sitemap protocol allows 50 MB
ROOT = re.compile(rb"<(?![?!])(?:\w+:)?(\w+)")
ENTRIES = {b"urlset": "url", b"sitemapindex": "sitemap", b"rss": "item", b"RDF": "item", b"feed": "entry"}
DATES = ("lastmod", "updated", "publication_date", "pubDate", "published", "date")
PARTIAL_DATE = re.compile(r"\d{4}(-\d\d)?$")


class Entry(NamedTuple):
    url: str
    date: datetime | None  # of its last change, or else of its publication


@dataclass
class Index:
    pages: list[Entry] = field(default_factory=list)  # the newest first
    sitemaps: list[Entry] = field(default_factory=list)
    is_feed: bool = False
    home: str | None = None  # the site that a feed is about


def read_index(body: bytes, url: str) -> Index | None:
    """None if `body` is something else. It is told by its content, since servers give these files any type."""
    body = _unpacked(body).removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith((b"http://", b"https://")):  # a sitemap as plain text
        return Index([Entry(line, None) for line in body.decode(errors="replace").split()])
    root = ROOT.search(re.sub(rb"(?s)<!--.*?-->", b"", body[:8192]))
    if not root or root[1] not in ENTRIES:
        return None
    # Sites forget to escape "&" in addresses, and the parser's recovery would cut the parameter out.
    body = re.sub(rb"(?s)(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#?\w+;)", lambda found: found[1] or b"&amp;", body)
    tree = etree.fromstring(body, etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True))
    if tree is None:
        return None
    tag = ENTRIES[root[1]]
    entries = [Entry(link, _date(node)) for node in tree.iter("{*}" + tag) if (link := _link(node, url))]
    entries.sort(key=lambda entry: -entry.date.timestamp() if entry.date else 0)
    if tag == "sitemap":
        return Index(sitemaps=entries)
    channel = tree.find("{*}channel")
    return Index(entries, is_feed=tag != "url", home=_link(tree if channel is None else channel, url))


def robots_sitemaps(body: bytes, url: str) -> list[Entry]:
    found = re.findall(r"(?im)^\s*sitemap\s*:\s*(\S+)", body.decode("utf-8-sig", "replace"))
    return [Entry(link, None) for text in found if (link := absolute(url, text))]


def absolute(base: str, link: str) -> str | None:
    with suppress(ValueError):
        url = urljoin(base, link.strip())
        return url if url.lower().startswith(("http://", "https://")) else None
    return None


def _unpacked(body: bytes) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise PageError("its gzip data is damaged", "bad_index") from error
    if len(body) > MAX_BYTES:
        raise PageError(f"it unpacks to more than {MAX_BYTES >> 20} MB", "too_large")
    return body


def _link(node: Any, base: str) -> str | None:
    for child in (*node.iterchildren("{*}origLink"), *node.iterchildren("{*}loc", "{*}link"), *node.findall("guid")):
        text = (child.get("href") or child.text or "").strip()
        is_link = child.tag != "guid" or (child.get("isPermaLink") != "false" and "://" in text)
        if text and is_link and child.get("rel", "alternate") == "alternate":
            return absolute(base, text)
    return None


def _date(node: Any) -> datetime | None:
    for name in DATES:
        text = (node.findtext(f".//{{*}}{name}") or "").strip()
        if text and not PARTIAL_DATE.match(text):
            for parse in (datetime.fromisoformat, parsedate_to_datetime):
                with suppress(ValueError, OverflowError):
                    date = parse(text)
                    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return None
