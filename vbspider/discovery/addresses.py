"""One name for the many spellings of a page's address."""

from __future__ import annotations

import re
from collections.abc import Collection
from fnmatch import translate
from functools import cache
from importlib.resources import files
from urllib.parse import unquote, urlsplit, urlunsplit

SESSION = re.compile(r";jsessionid=[^/?#]*", re.IGNORECASE)
SESSION_PARAMETER = re.compile(r"(sid|s)=[0-9a-f]{32}$")  # shorter values are ids and searches
MONTH = re.compile(r"/((?:19|20)\d\d)[/-]?(0[1-9]|1[0-2])(?:[/-]?[0-3]\d)?/")


@cache
def _tracking() -> re.Pattern[str]:
    text = files(__package__).joinpath("tracking.txt").read_text("utf-8")
    return re.compile("|".join(map(translate, re.sub("#.*", "", text).split())), re.IGNORECASE)


def parameters(url: str) -> set[str]:
    return {pair.partition("=")[0] for pair in urlsplit(url).query.split("&") if pair}


def untracked(url: str, also: Collection[str] = ()) -> str:
    """`url` without tracking and session parameters, nor those in `also`. The rest is spelt as it was."""
    if "?" not in url and ";" not in url:
        return url
    parts = urlsplit(SESSION.sub("", url))
    pairs = ((pair.partition("=")[0], pair) for pair in parts.query.split("&") if pair)
    kept = [
        pair for name, pair in pairs if not (name in also or _tracking().match(name) or SESSION_PARAMETER.match(pair))
    ]
    return urlunsplit(parts._replace(query="&".join(kept)))


def without_password(url: str) -> str:
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)


def site_name(url: str) -> str:
    """The host without "www.", and its port if that is unusual."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").removeprefix("www.")
        host = host if host.isascii() else host.encode("idna").decode()
        return host if parts.port in (None, 80, 443) else f"{host}:{parts.port}"
    except ValueError:
        return ""


def address_key(url: str) -> str:
    """Equal whatever the scheme, "www.", last slash, escapes, tracking and order of parameters. States store it."""
    parts = urlsplit(untracked(url))
    query = "&".join(sorted(_unescaped(pair) for pair in parts.query.split("&") if pair))
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!")) else ""
    return site_name(url) + _unescaped(parts.path).rstrip("/") + (f"?{query}" if query else "") + route


def month_of(url: str) -> str | None:
    """The YYYY-MM in a path such as /2024/03/12/story."""
    found = MONTH.search(urlsplit(url).path)
    return f"{found[1]}-{found[2]}" if found else None


def _unescaped(text: str) -> str:
    return unquote(text, errors="backslashreplace")  # escapes in GBK must stay distinct
