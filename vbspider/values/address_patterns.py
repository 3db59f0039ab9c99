"""The pattern of an address: what it shares with the addresses of the site's other pages of its kind."""

from __future__ import annotations

import re
from urllib.parse import unquote

from vbspider.values.addresses import route_as_path

MOST_KEYWORDS = 2  # values in a query that may choose the kind of page, as in ?option=shop&view=item
NUMBER = re.compile(r"(?<![a-zA-Z])(?=[a-zA-Z]*\d)[a-zA-Z\d]{16,}|\d+")  # or a token
KEYWORD = re.compile(r"(?:[a-z#][a-zA-Z_#.,;=]*|[#.,_-]*)")
# Two words at most, or a few letters of another script. A longer name is a slug.
FOLDER = re.compile(r"[-_.,#]*+(?:[a-zA-Z]++[-_.,#]*+){0,2}|.{0,8}(?<![\x00-\x7f])")
ORIGIN = re.compile(r"(?:\w+:)?(?://)?[^/?]*")


def address_pattern(url: str) -> str:
    """The path and query, with `#` for a number, `*` for a name, and `**` for anything. `url` needs no scheme.

    >>> address_pattern("https://forum.example/t/which-bilge-pump/12/")
    '/t/*/#'
    >>> address_pattern("wiki.example/w.php?title=Quay&action=edit")
    '/w.php?action=edit&title=*'
    """
    path, _, query = ORIGIN.sub("", route_as_path(url), count=1).partition("?")
    *folders, last = NUMBER.sub("#", unquote(re.sub(r"/(index\.html?)?$", "", path))).split("/")
    parts = [one if FOLDER.fullmatch(one) else "*" for one in folders]
    if last:
        parts.append(last if "#" in last or (query and FOLDER.fullmatch(last)) else "*")
    pairs, keywords = [], 0
    for name, equals, value in (unquote(pair).partition("=") for pair in sorted(query.split("&")) if pair):
        value = _value_pattern(value if equals else name)
        if value[:1].isalpha() and (keywords := keywords + 1) > MOST_KEYWORDS:
            value = "**"
        pairs.append(f"{NUMBER.sub('#', name)}={value}" if equals else value)
    return "/".join(parts) + ("?" + "&".join(pairs) if pairs else "")


def _value_pattern(value: str) -> str:
    """A value may be a route, such as product/view. What follows the first word of a long one is its arguments."""
    words = [word if KEYWORD.fullmatch(word) else "*" for word in NUMBER.sub("#", value).split("/")]
    if len(words) > 1 and not words[0]:  # an address, or a route that begins with a slash
        return "/**" if len(words) > 3 else "/".join(words)
    return "/".join(words) if len(words) <= 2 else "**" if words[0] == "*" else f"{words[0]}/**"
