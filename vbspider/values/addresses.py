"""Whether two addresses name the same page, or the same picture."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf|mp4|zip)$")
_INDEX = re.compile(r"/(?:(?:index|default)\.\w+)?$")
_ROUTE = re.compile(r"#(?:!/?|/)(?=[^/])")


def route_of(url: str) -> str:
    """The fragment, if it names a page of an application and not a place in a page.

    >>> [route_of(f"https://a.example/{rest}") for rest in ("#/story/7", "#!/story/7", "#top", "#/", "#!")]
    ['#/story/7', '#!/story/7', '', '', '']
    """
    fragment = "".join(url.partition("#")[1:])
    return fragment if _ROUTE.match(fragment) else ""


def without_anchor(url: str, page: str) -> str:
    """A link of `page` without its fragment, unless that is one of the page's routes.

    A link to another document loses even that, as shops put a product's options there.
    """
    document = url.partition("#")[0]
    return document + route_of(url) if _INDEX.sub("", document) == _INDEX.sub("", page.partition("#")[0]) else document


def route_as_path(url: str) -> str:
    """For comparing addresses: without an anchor, and with a route as the end of the path.

    >>> [route_as_path(f"https://a.example/app/{rest}") for rest in ("#!/story/7?page=2", "#top")]
    ['https://a.example/app/story/7?page=2', 'https://a.example/app/']
    """
    document, route = url.partition("#")[0], route_of(url)
    return document.partition("?")[0].rstrip("/") + _ROUTE.sub("/", route, 1).partition("#")[0] if route else document


@lru_cache(maxsize=256)  # a page's own addresses are compared with each of its links
def _parts(url: str) -> tuple[str, dict[str, str]]:
    parts = urlsplit(url)
    path = _INDEX.sub("", unquote(parts.path).lower().partition(";")[0])
    return parts.netloc.lower().removeprefix("www.") + path + route_of(url), dict(parse_qsl(parts.query))


def is_other_page(url: str, *own: str | None) -> bool:
    """Whether an absolute address is a page, and none of `own`. A parameter that only one side has is an option.

    >>> [is_other_page(f"https://a.example/{rest}", "https://a.example/p?id=1") for rest in ("p?id=2", "p?id=1&size=s")]
    [True, False]
    """
    try:
        place, query = _parts(url)
        pages = [_parts(one) for one in own if one]
    except ValueError:
        return False
    return not _FILE.search(place) and all(
        place != own_place or any(query.get(key, value) != value for key, value in own_query.items())
        for own_place, own_query in pages
    )


def is_same_page(link: str, own: list[str]) -> bool:
    """Whether a link, which may be relative to the first of a page's `own` addresses, leads to that page."""
    try:
        url = urljoin(own[0], link.strip())
        return not _FILE.search(_parts(url)[0]) and not is_other_page(url, *own)
    except ValueError:
        return False


def most_exact(links: Sequence[str | None], url: str) -> int | None:
    """Which of the links leads to this page with the most of its options, and with no others. None for a tie.

    >>> [most_exact(["/p", "/p?size=s", "/p?size=l"], f"https://a.example/p?{rest}") for rest in ("size=l&ad=1", "")]
    [2, 0]
    """
    fits = {}
    for at, link in enumerate(links):
        with suppress(ValueError):
            (place, query), (own_place, own_query) = _parts(urljoin(url, (link or "").strip())), _parts(url)
            if link and place == own_place and query.items() <= own_query.items():
                fits[at] = len(query)
    most = max(fits.values(), default=0)
    best = [at for at, options in fits.items() if options == most]
    return best[0] if len(best) == 1 else None


def picture_key(url: str) -> str:
    """An address without its scheme and the sizing options after the file name.

    >>> picture_key("https://shop.example/a.jpg?w=80")
    '//shop.example/a.jpg'
    """
    return re.sub(r"(\.(?:jpg|png|gif))\?.*", r"\1", url.partition(":")[2] if url.startswith("http") else url)
