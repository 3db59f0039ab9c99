"""One name for the many spellings of a page's address."""

from __future__ import annotations

import re
from collections.abc import Collection
from fnmatch import translate
from functools import cache, lru_cache
from importlib.resources import files
from urllib.parse import unquote, urlsplit, urlunsplit

from w3lib.url import canonicalize_url

from vbspider.values.addresses import route_of

# In a path: ";jsessionid=…" and its kin, and the "/(S(…))/" of a server that does without cookies.
SESSION = re.compile(r";(?:\w*sess\w*|sid)=[^/?#;]*|/\((?:[A-Z]\([\w-]+\))+\)(?=/)", re.IGNORECASE)
HOME = re.compile(r"/?((index|default|home)\.\w+)?$", re.IGNORECASE)
LANGUAGE_FOLDER = re.compile(r"/([a-z]{2})(?:[-_][a-z]{2,4})?(?=/|$)", re.IGNORECASE)
ROUTES = ("/", "!")  # a fragment that begins so names a page
FOLDER_INDEX = re.compile(r"(?<=.)/index\.html?$")  # not the root's, which may stand behind a welcome page
ADDRESS_PAIR = re.compile(r"(?<=[?&])([^&=]+)=((?:/|%2F|%252F|https?(?::|%3A))[^&]*)", re.IGNORECASE)
RETURN = re.compile(r"next|return|redirect_?(?:to|ur)|back|dest|continue|goto|service|^to$", re.IGNORECASE)
PAGE_ENDING = re.compile(r"\.(s?html?|php|aspx?|jsp)$")
SLUG = re.compile(r"^(?!index|default|page|list)(?=.*[^\W\d_]).{3,}")
MOST_PARAMETERS = 8
MONTH = re.compile(r"/((?:19|20)\d\d)[/-]?(0[1-9]|1[0-2])(?:[/-]?[0-3]\d)?/")


@cache
def _tracking() -> re.Pattern[str]:
    text = files(__package__).joinpath("tracking.txt").read_text("utf-8")
    return re.compile("|".join(map(translate, re.sub("#.*", "", text).split())), re.IGNORECASE)


def parameters(url: str) -> set[str]:
    return {pair.partition("=")[0] for pair in urlsplit(url).query.split("&") if pair}


def untracked(url: str, also: Collection[str] = ()) -> str:
    """`url` without tracking and session parameters, nor those in `also`. The rest is spelt as it was."""
    if "?" not in url and ";" not in url and "/(" not in url:
        return url
    parts = urlsplit(SESSION.sub("", url))
    pairs = ((pair.partition("=")[0], pair) for pair in parts.query.split("&") if pair)
    kept = [pair for name, pair in pairs if not (name in also or _tracking().match(name))]
    return urlunsplit(parts._replace(query="&".join(kept)))


def without_password(url: str) -> str:
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)


@lru_cache(maxsize=1024)  # a dozen components ask for each page's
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
    """Equal whatever the scheme, "www.", last slash or index.html, escapes, tracking and order of parameters.

    States store it.
    """
    parts = urlsplit(untracked(url))
    query = "&".join(sorted(_unescaped(pair) for pair in parts.query.split("&") if pair))
    route = f"#{parts.fragment}" if parts.fragment.startswith(ROUTES) else ""
    return (
        site_name(url)
        + FOLDER_INDEX.sub("", _unescaped(parts.path)).rstrip("/")
        + (f"?{query}" if query else "")
        + route
    )


def split_key(key: str) -> tuple[str, frozenset[str]]:
    """The site and path of an `address_key`, and its NAME=VALUE pairs."""
    path, _, query = key.partition("?")
    return path, frozenset(query.split("&") if query else ())


def added_parameters(key: str, base: str) -> set[str]:
    """The names that `key` adds to the query of `base`, if it is otherwise the same. Both are keys."""
    (path, pairs), (base_path, base_pairs) = split_key(key), split_key(base)
    is_more = path == base_path and pairs > base_pairs
    return {pair.partition("=")[0] for pair in pairs - base_pairs} if is_more else set()


def added_path(key: str, base: str) -> str:
    """What `key` adds to the path of `base`: "/reviews" for a page below it. Both are keys."""
    (path, pairs), (base_path, base_pairs) = split_key(key), split_key(base)
    stem = PAGE_ENDING.sub("", base_path)
    below = next((path[len(one) :] for one in (base_path, stem) if path.startswith(one + "/")), "")
    return below if pairs >= base_pairs else ""


def shorter_addresses(url: str) -> list[str]:
    """`url` without its query, without one of its parameters, and without its last folders."""
    parts = urlsplit(url)
    origin, pairs = f"{parts.scheme}://{parts.netloc}", parts.query.split("&")
    found = [origin + parts.path] if parts.query else []
    if 1 < len(pairs) <= MOST_PARAMETERS:
        found += [f"{origin}{parts.path}?" + "&".join(pairs[:at] + pairs[at + 1 :]) for at in range(len(pairs))]
    folders = parts.path.rstrip("/").split("/")
    end = "/" * parts.path.endswith("/")
    return found + [origin + "/".join(folders[:-cut]) + end for cut in (1, 2) if len(folders) > cut + 1]


def slug_of(key: str) -> str:
    """The last part of a key's path, where that is a name which could tell one page from all others."""
    name = key.rpartition("/")[2] if "/" in key and "?" not in key else ""
    return name if SLUG.search(PAGE_ENDING.sub("", name)) else ""


def is_home(url: str, language: str | None = None) -> bool:
    """Whether it is the root of a site, or of its pages in this language. With a query, it may be any page."""
    parts = urlsplit(untracked(url))
    folder = LANGUAGE_FOLDER.match(parts.path)
    path = parts.path[folder.end() :] if folder and folder[1].lower() == language else parts.path
    return bool(HOME.match(path)) and not parts.query and not route_of(url)


def return_addresses(url: str) -> dict[str, str]:
    """The parameters that say where to send the reader afterwards, as in /login?next=/story."""
    return {name: unquote(unquote(value)) for name, value in ADDRESS_PAIR.findall(url) if RETURN.search(name)}


def month_of(url: str) -> str | None:
    """The YYYY-MM in a path such as /2024/03/12/story."""
    found = MONTH.search(urlsplit(url).path)
    return f"{found[1]}-{found[2]}" if found else None


def _unescaped(text: str) -> str:
    return unquote(text, errors="backslashreplace")  # escapes in GBK must stay distinct


def resource_key(url: str) -> str:
    """The same for an address as an archive spells it and as the browser does."""
    try:
        return canonicalize_url(url)
    except ValueError:
        return url
