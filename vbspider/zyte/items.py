"""Our fields under Zyte's names and in its formats. What we do not read stays empty."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import zyte_common_items as zyte
from zyte_parsers import extract_gtin

from vbspider.schema.items import Item, Post
from vbspider.schema.types.listing import ListingItem
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.product import ProductItem, Variant
from vbspider.schema.types.thread import ThreadItem
from vbspider.zyte.article_html import render_article


def product(item: ProductItem) -> zyte.Product:
    has_rating = item.rating is not None or item.review_count is not None
    rating = zyte.AggregateRating(ratingValue=item.rating, bestRating=item.rating_scale, reviewCount=item.review_count)
    return zyte.Product(
        **_page(item),
        **_offer(item),
        regularPrice=_regular_price(item.price, item.regular_price),
        brand=zyte.Brand(item.brand) if item.brand else None,
        description=item.description,
        mainImage=_image(item.image),
        images=_images([item.image, *item.images]),
        aggregateRating=rating if has_rating else None,
        additionalProperties=[zyte.AdditionalProperty(one.name, one.value) for one in item.specs],
        variants=[zyte.ProductVariant(**_offer(one)) for one in item.variants] if len(item.variants) > 1 else [],
        metadata=metadata(item, with_probability=True),
    )


def product_list(item: ListingItem) -> zyte.ProductList:
    products = [
        zyte.ProductFromList(
            url=entry.url,
            name=entry.name,
            price=_amount(entry.price),
            regularPrice=_regular_price(entry.price, entry.regular_price),
            currency=entry.currency,
            mainImage=_image(entry.image),
            metadata=zyte.ProbabilityMetadata(probability=item.confidence.get("entries")),
        )
        for entry in item.entries
    ]
    return zyte.ProductList(
        **_page(item),
        categoryName=item.title,
        products=products,
        paginationNext=zyte.Link(url=item.next_url) if item.next_url else None,
        metadata=metadata(item),
    )


def article(item: NewsItem) -> zyte.Article:
    html, pictures = render_article(item.content_markdown) if item.content_markdown else (None, [])
    return zyte.Article(
        **_page(item),
        headline=item.title,
        datePublished=_timestamp(item.published_at or item.publication_date or item.modified_at),
        datePublishedRaw=item.raw.get("publication_date"),
        dateModified=_timestamp(item.modified_at),
        dateModifiedRaw=item.raw.get("modified_at"),
        authors=[zyte.Author(name=name) for name in item.authors],
        inLanguage=item.language,
        description=item.description,
        articleBody=item.content,
        articleBodyHtml=html,
        mainImage=_image(item.image),
        images=_images([item.image, *pictures]),
        metadata=metadata(item, with_probability=True),
    )


def article_list(item: ListingItem) -> zyte.ArticleList:
    articles = [
        zyte.ArticleFromList(
            url=entry.url,
            headline=entry.name,
            datePublished=_timestamp(entry.publication_date),
            mainImage=_image(entry.image),
            metadata=zyte.ProbabilityMetadata(probability=item.confidence.get("entries")),
        )
        for entry in item.entries
    ]
    return zyte.ArticleList(**_page(item), articles=articles, metadata=metadata(item))


def forum_thread(item: ThreadItem) -> zyte.ForumThread:
    return zyte.ForumThread(
        url=item.url,
        topic=zyte.Topic(name=item.title) if item.title else None,
        posts=[_post(item.url, post) for post in item.posts],
        metadata=metadata(item),
    )


def metadata(item: Item, *, with_probability: bool = False) -> Any:
    """Each of Zyte's items casts this to a class of its own. Only a product or an article has a probability."""
    fields: dict[str, Any] = {
        "dateDownloaded": _timestamp(item.fetched_at, in_utc=True),
        "validationMessages": {"incomplete": [item.incomplete]} if item.incomplete else None,
    }
    if with_probability:
        return zyte.DetailsMetadata(**fields, probability=item.confidence.get("page_type"))
    return zyte.ListMetadata(**fields)


def _page(item: Item) -> dict[str, Any]:
    breadcrumbs = [zyte.Breadcrumb(name=name) for name in item.breadcrumbs]
    return {"url": item.url, "canonicalUrl": item.canonical_url, "breadcrumbs": breadcrumbs}


def _offer(offer: ProductItem | Variant) -> dict[str, Any]:
    gtin = extract_gtin(offer.gtin) if offer.gtin else None
    return {
        "name": offer.name,
        "sku": offer.sku,
        "gtin": [zyte.Gtin(gtin.type, gtin.value)] if gtin else None,
        "price": _amount(offer.price),
        "currency": offer.currency,
        "availability": offer.availability,
    }


def _post(url: str, post: Post) -> zyte.SocialMediaPost:
    """Zyte's posts have no place for the author's name."""
    published = _timestamp(post.published_at or post.publication_date, in_utc=True)
    return zyte.SocialMediaPost(url=post.url or url, text=post.content, datePublished=published)


def _amount(price: Decimal | None) -> str | None:
    return None if price is None else f"{price:f}"


def _regular_price(price: Decimal | None, regular: Decimal | None) -> str | None:
    """Zyte gives one only beside a lower price."""
    return _amount(regular) if price is not None and regular is not None and regular > price else None


def _image(url: str | None) -> zyte.Image | None:
    return zyte.Image(url) if url and not url.startswith("data:") else None


def _images(urls: Iterable[str | None]) -> list[zyte.Image]:
    return [image for url in dict.fromkeys(urls) if (image := _image(url))]


def _timestamp(text: str | None, *, in_utc: bool = False) -> str | None:
    """To the second, so a bare day gets midnight. A time gets no zone that the page did not give."""
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:  # none, or only a month
        return None
    if in_utc and moment.tzinfo:
        moment = moment.astimezone(UTC)
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
