"""The typed items. A field that the page does not give is None or empty, never a guess."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any


@dataclass(kw_only=True)
class Post:
    """One post of a thread, or one comment on an article."""

    author: str | None = None
    publication_date: str | None = None
    published_at: str | None = None
    content: str = ""


@dataclass(kw_only=True)
class Variant:
    """A size, colour or other version that a product page declares."""

    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None


@dataclass(kw_only=True)
class Item:
    """The fields that every page type has."""

    url: str
    page_type: str
    canonical_url: str | None = None
    site_name: str | None = None
    language: str | None = None
    description: str | None = None
    keywords: list[str] = field(default_factory=list)
    image: str | None = None
    content: str | None = field(default=None, repr=False)
    content_markdown: str | None = field(default=None, repr=False)
    next_url: str | None = None
    incomplete: str | None = None  # why a part of the page is missing: "page_limit", "scroll_limit", "truncated"…
    confidence: dict[str, float] = field(default_factory=dict)
    raw: dict[str, str] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    fetched_at: str | None = None
    model_version: str | None = None
    change: str | None = None  # in a crawl with a state: "new", "changed", "gone" or "unchanged"
    changed_fields: list[str] = field(default_factory=list)  # of a changed item: those that differ from the last export


@dataclass(kw_only=True)
class NewsItem(Item):
    """A news article or blog post."""

    page_type: str = "news"
    title: str | None = None
    authors: list[str] = field(default_factory=list)
    publication_date: str | None = None
    published_at: str | None = None
    modified_at: str | None = None
    source: str | None = None
    comments: list[Post] = field(default_factory=list, repr=False)


@dataclass(kw_only=True)
class ProductItem(Item):
    """One product's page in a shop."""

    page_type: str = "product"
    name: str | None = None
    price: Decimal | None = None
    regular_price: Decimal | None = None
    price_max: Decimal | None = None
    previous_price: Decimal | None = None  # of a changed or gone product, as last exported
    currency: str | None = None
    availability: str | None = None
    stock_count: int | None = None
    sales_count: int | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    images: list[str] = field(default_factory=list)
    variants: list[Variant] = field(default_factory=list)


@dataclass(kw_only=True)
class PaperItem(Item):
    """A scholarly paper's page."""

    page_type: str = "paper"
    title: str | None = None
    authors: list[str] = field(default_factory=list)
    abstract: str | None = None
    journal: str | None = None
    doi: str | None = None
    publication_date: str | None = None
    pdf_url: str | None = None


@dataclass(kw_only=True)
class ThreadItem(Item):
    """A forum thread, or a question with its answers."""

    page_type: str = "thread"
    title: str | None = None
    posts: list[Post] = field(default_factory=list, repr=False)


@dataclass(kw_only=True)
class PageItem(Item):
    """A listing, or a page of no other type."""

    page_type: str = "other"
    title: str | None = None
