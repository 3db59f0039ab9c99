"""Other extractors, each as a function from a saved page to the fields of an item.

Each is told the page's language and type, which vbspider has to find out. None may use the network.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any
from unittest.mock import patch

from vbspider.datasets.labels import LabelledPage
from vbspider.values.dates import read_date
from vbspider.values.prices import read_amount

logger = logging.getLogger(__name__)
Item = dict[str, Any]
Peer = Callable[[str, LabelledPage], Item]


def day(value: object, page: LabelledPage) -> str | None:
    """Some peers give a date as the page wrote it. Reading it for them scores what they found, not its format."""
    moment = read_date(str(value or ""), datetime.now(UTC), page.record.get("language"))
    return moment.day if moment else None


def trafilatura(html: str, page: LabelledPage) -> Item:
    from trafilatura import bare_extraction

    found = bare_extraction(html, url=page.url, with_metadata=True, include_comments=False)
    if not found:
        return {}
    return {
        "title": found.title,
        "authors": found.author.split("; ") if found.author else [],
        "publication_date": found.date,
        "content": found.text,
    }


def newspaper4k(html: str, page: LabelledPage) -> Item:
    from newspaper import Article
    from newspaper.languages import get_available_languages

    language = page.record.get("language")
    told = {"language": language} if language in get_available_languages() else {}
    try:
        article = Article(page.url, fetch_images=False, **told).download(input_html=html).parse()
    except ImportError:  # a few languages need a tokeniser of their own
        article = Article(page.url, fetch_images=False, language="en").download(input_html=html).parse()
    return {
        "title": article.title,
        "authors": article.authors,
        "publication_date": article.publish_date and article.publish_date.date().isoformat(),
        "content": article.text,
    }


@cache
def _goose(language: str | None) -> Any:
    from goose3 import Goose, text

    stop_words = {"zh": text.StopWordsChinese, "ko": text.StopWordsKorean}.get(language, text.StopWords)
    told = {"use_meta_language": False, "target_language": language} if language else {}
    return Goose({"enable_image_fetching": False, "stopwords_class": stop_words, **told})


def goose3(html: str, page: LabelledPage) -> Item:
    try:
        article = _goose(page.record.get("language")).extract(url=page.url, raw_html=html)
    except OSError:  # it has no stop words for this language
        article = _goose("en").extract(url=page.url, raw_html=html)
    return {
        "title": article.title,
        "authors": [name for name in article.authors if isinstance(name, str)],
        "publication_date": day(article.publish_date, page),
        "content": article.cleaned_text,
    }


def gne(html: str, page: LabelledPage) -> Item:
    from gne import GeneralNewsExtractor

    found = GeneralNewsExtractor().extract(html)
    return {
        "title": found["title"],
        "authors": [found["author"]] if found["author"] else [],
        "publication_date": day(found["publish_time"], page),
        "content": found["content"],
    }


def _nodes(data: Any) -> Iterator[Item]:
    if isinstance(data, dict):
        yield data
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _nodes(part)


def _texts(value: Any) -> list[str]:
    parts = (part.get("name") if isinstance(part, dict) else part for part in _listed(value))
    return [str(part).strip() for part in parts if isinstance(part, str | int | float) and str(part).strip()]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def extruct(html: str, page: LabelledPage) -> Item:
    """extruct only parses. Its fields are taken from JSON-LD, else microdata, else Open Graph."""
    from extruct import extract

    syntaxes = ["json-ld", "microdata", "opengraph"]
    found = extract(html.encode(errors="replace"), page.url, syntaxes=syntaxes, errors="ignore", uniform=True)
    kinds = "Product" if page.page_type == "product" else "Article|Posting|Report"
    nodes = list(_nodes([found.get("json-ld"), found.get("microdata")]))
    main = [node for node in nodes if re.search(kinds, str(node.get("@type")))] + found.get("opengraph", [])

    def first(among: list[Item], *keys: str) -> list[str]:
        return next((texts for node in among for key in keys if (texts := _texts(node.get(key)))), [])

    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str) and "name" in node}
    credited = [
        {"author": [by_id.get(str(one.get("@id")), one) if isinstance(one, dict) else one for one in authors]}
        for node in main
        if (authors := _listed(node.get("author")))
    ]
    prices = first(list(_nodes(main)), "price", "lowPrice", "product:price:amount", "og:price:amount")
    return {
        "title": next(iter(first(main, "headline", "name", "og:title")), None),
        "authors": first(credited, "author"),
        "publication_date": day(next(iter(first(main + nodes, "datePublished", "article:published_time")), ""), page),
        "content": next(iter(first(main, "articleBody")), None),
        "price": read_amount(prices[0]) if prices else None,
    }


def run(peer: Peer, html: str, page: LabelledPage) -> Item:
    """A page on which the peer fails gives an empty item, with the error's name."""
    refuse = {"side_effect": OSError("the comparison runs offline")}
    try:
        with patch("socket.getaddrinfo", **refuse), patch("socket.socket.connect", **refuse):
            return peer(html, page)
    except ImportError:
        raise
    except Exception as error:
        logger.debug("%s failed on %s: %r", peer.__name__, page.url, error)
        return {"error": type(error).__name__}
