"""What a page's markup says of its scripts, before any has run."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache
from html import unescape
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

TAG = re.compile(r"<(?:(script|iframe|frame|body)(?=[\s>])([^>]{0,4000})|!--)", re.IGNORECASE)
COMMENT_END = re.compile("--!?>")
SCRIPT_END = re.compile("</script", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""([\w-]{1,40})\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
# An optimiser or a consent manager may put a prefix on the type, and run the script later.
RUNNABLE = re.compile(r"^$|script|module", re.IGNORECASE)
CALL = re.compile(r"\.(\w{3,30})\s*[(=]")
VERSION = re.compile(r"[\da-f]{8,}|\d+")
# Signs in a script's text. The first: it has some way to reach the page, or hides what it does.
_HIDING = r"\beval\b|\bFunction\(|\bimport\b|\b_0x[\da-f]{4}"
DISCUSSION = re.compile(r"(?<!create)[cC]omment(?!\()|[dD]is[cq]us|pinglun")  # but not the DOM's comment nodes
ACTS = re.compile(
    r"document|\$[(.]|jQuery|location|customElements|HTML|[tT]ext|[cC]lass|style|hidden|append|remove|replace|"
    rf"Attribute|Vue|React|fetch|{_HIDING}"
)
# The second: it loads data or more script, moves on to another page, or has comments or a body to put in.
LOADS = re.compile(
    r"\bfetch\b|XMLHttpRequest|\.(?:ajax|getJSON|getScript|load)\(|\$\.(?:get|post)\(|axios|document\.write|"
    r"""createElement\(["'`](?:script|iframe)|location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)|JSON\.parse|"""
    rf"{DISCUSSION.pattern}|[hH]ydrat|<p[ >]|\.hidden\b|insertAdjacentHTML|innerHTML\s*\+=|{_HIDING}"
)
SAMPLED = 4000  # characters of an inline script that tell it from another


class Scripts(NamedTuple):
    """False for a page that cannot differ between the two paths."""

    inline: list[str]
    linked: list[str]
    frames: list[str]  # of the page's own origin: the static path leaves them out

    def __bool__(self) -> bool:
        return any(self)

    @property
    def signature(self) -> int:
        """The same for pages of one template, whatever data their scripts hold."""
        calls = {call for code in self.inline for call in CALL.findall(code, 0, SAMPLED)}
        return hash((frozenset(calls), frozenset(map(without_version, self.linked)), bool(self.frames)))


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


def find_scripts(html: str, url: str) -> Scripts:
    scripts, at, has_ends = Scripts([], [], []), 0, True
    while tag := TAG.search(html, at):
        if not tag[1]:  # a comment, as around the scripts for Internet Explorer. If it never ends, it may be mere text.
            closing = COMMENT_END.search(html, tag.start() + 2) if has_ends else None
            at, has_ends = (closing or tag).end(), bool(closing)
            continue
        name, at = tag[1].lower(), tag.end()
        attributes = {key.lower(): "".join(values) for key, *values in ATTRIBUTE.findall(tag[2])}
        link = ""
        with suppress(ValueError):
            link = urljoin(url, unescape(attributes["src"]).strip()) if attributes.get("src") else ""
        if name == "script":
            end = SCRIPT_END.search(html, at)
            code, at = html[at + 1 : end.start() if end else None], end.end() if end else len(html)
            if not RUNNABLE.search(attributes.get("type", "")):
                continue
            if link and not is_tracker(link, url):
                scripts.linked.append(link)
            elif not link and code.strip():
                scripts.inline.append(code)
        elif name == "body":
            scripts.inline.extend(filter(None, [attributes.get("onload")]))
        elif link and urlsplit(link)[:2] == urlsplit(url)[:2]:
            scripts.frames.append(link)
    return scripts
