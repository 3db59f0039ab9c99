"""What a page's markup says of its scripts, before any has run."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from html import unescape
from importlib.resources import files
from urllib.parse import urljoin, urlsplit

from parsel import Selector

TAG = re.compile(r"<(?:(script|iframe|frame|base)(?=[\s>])([^>]{0,4000})|!--)", re.IGNORECASE)
COMMENT_END = re.compile("--!?>")
SCRIPT_END = re.compile("</script", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""([\w-]{1,40})\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
# An optimiser or a consent manager may put a prefix on the type, and run the script later.
RUNNABLE = re.compile(r"^$|script|module", re.IGNORECASE)
VERSION = re.compile(r"[\da-f]{8,}|\d+")
SHOWN_TEXT = "//body//text()[not(ancestor::script | ancestor::style | ancestor::noscript | ancestor::template)]"
SHELL_TEXT, LONGEST_SHELL = 200, 500_000  # characters
HANDLER = re.compile(r"""\s(?:onload\s*=|onclick\s*=|href\s*=\s*["']?javascript:)""")


@dataclass
class Scripts:
    """False for a page that cannot differ between the two paths."""

    linked: list[str] = field(default_factory=list)
    inline: int = 0
    size: int = 0  # characters of the inline scripts, and of the data that the page holds for them
    has_frames: bool = False  # of the page's own origin: the static path leaves them out

    def __bool__(self) -> bool:
        return bool(self.linked or self.inline or self.has_frames)

    @property
    def signature(self) -> int:
        """The same for pages of one template, whatever data their scripts hold."""
        return hash((frozenset(map(without_version, self.linked)), self.inline, self.has_frames))


def without_version(url: str) -> str:
    """A file's address as it stays from one release of its site to the next."""
    return VERSION.sub("", url.partition("?")[0])


@cache
def _trackers() -> frozenset[str]:
    listed = files(__package__).joinpath("trackers.txt").read_text("utf-8")
    return frozenset(line for line in listed.splitlines() if not line.startswith("#"))


def is_tracker(url: str, page: str) -> bool:
    """A tracker's own site may load from it."""
    host = urlsplit(url).hostname or ""
    while host and host not in _trackers():
        host = host.partition(".")[2]
    return bool(host) and not f".{urlsplit(page).hostname}".endswith(f".{host}")


def is_own(url: str, page: str) -> bool:
    """Whether the address is on the page's host, or on one beside or below it, such as `api.` for `www.`."""
    host, own = urlsplit(url).hostname or "", urlsplit(page).hostname or ""
    parent = own.partition(".")[2]
    is_subdomain = own.count(".") > 1 and not own[-1].isdigit() and len(parent.partition(".")[0]) > 3  # not of co.uk
    return f".{host}".endswith(f".{parent if is_subdomain else own.removeprefix('www.')}")


def is_shell(html: str, url: str) -> bool:
    """Whether the page has scripts, and next to nothing to read without them."""
    if len(html) > LONGEST_SHELL or not find_scripts(html, url):
        return False
    return len("".join("".join(Selector(html).xpath(SHOWN_TEXT).getall()).split())) < SHELL_TEXT


def find_scripts(html: str, url: str) -> Scripts:
    scripts, at, has_ends = Scripts(), 0, True
    base: str | None = None
    while tag := TAG.search(html, at):
        if not tag[1]:  # a comment, as around the scripts for Internet Explorer. If it never ends, it may be mere text.
            closing = COMMENT_END.search(html, tag.start() + 2) if has_ends else None
            at, has_ends = (closing or tag).end(), bool(closing)
            continue
        name, at = tag[1].lower(), tag.end()
        attributes = {key.lower(): "".join(values) for key, *values in ATTRIBUTE.findall(tag[2])}
        link, address = "", attributes.get("href" if name == "base" else "src")
        with suppress(ValueError):
            link = urljoin(base or url, unescape(address).strip()) if address else ""
        if name == "script":
            end = SCRIPT_END.search(html, at)
            code, at = html[at + 1 : end.start() if end else None].strip(), end.end() if end else len(html)
            kind = attributes.get("type", "")
            scripts.size += 0 if "ld+json" in kind else len(code)
            if not RUNNABLE.search(kind):
                continue
            if link and not is_tracker(link, url):
                scripts.linked.append(link)
            scripts.inline += bool(code and not link)
        elif name == "base":
            base = base or link
        elif link and urlsplit(link)[:2] == urlsplit(url)[:2]:
            scripts.has_frames = True
    if not scripts and HANDLER.search(html):
        scripts.inline = 1
    return scripts
