"""What all items share. A field that the page does not give is None or empty, never a guess."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from vbspider.schema.fields import Kind, declare, fields_of, note


@dataclass(kw_only=True)
class Item:
    """The fields that every page type has."""

    url: str = note()
    page_type: str = note(compared=True)
    canonical_url: str | None = declare(Kind.URL, watched=False)
    site_name: str | None = declare(Kind.TEXT, watched=False)
    language: str | None = declare(Kind.TEXT, watched=False)
    description: str | None = declare(Kind.LONG_TEXT, key="d", overlap=0.8)
    keywords: list[str] = declare(Kind.LIST, cue="keywords", key="k")
    image: str | None = declare(Kind.IMAGE, claim="image")
    breadcrumbs: list[str] = declare(Kind.LIST, ordered=True, watched=False)
    content: str | None = declare(Kind.LONG_TEXT, key="b", expected=True, essential=True)
    content_markdown: str | None = declare(Kind.MARKDOWN, part_of="content", watched=False)
    next_url: str | None = declare(Kind.URL, compared=False)
    incomplete: str | None = note(default=None)  # why a part of the page is missing, such as "page_limit"
    confidence: dict[str, float] = note(default_factory=dict)
    raw: dict[str, str] = note(default_factory=dict)
    extra: dict[str, Any] = note(default_factory=dict)
    schema_org: dict[str, Any] | None = note(default=None, repr=False)  # the main declared entity, if asked for
    fetched_at: str | None = note(default=None)
    model_version: str | None = note(default=None)
    change: str | None = note(default=None)  # in a crawl with a state: "new", "changed", "gone" or "unchanged"
    changed_fields: list[str] = note(default_factory=list)  # those that differ from the last export


@dataclass(kw_only=True)
class Post:
    """One post of a thread, or one comment on an article."""

    author: str | None = None
    publication_date: str | None = None
    published_at: str | None = None
    content: str = ""
    url: str | None = None


def title_field() -> Any:
    return declare(Kind.TEXT, claim="title", label="title", key="t", expected=True, essential=True)


def authors_field() -> Any:
    return declare(Kind.NAMES, claim="author", key="a", ordered=True, expected=True)


def publication_date_field() -> Any:
    return declare(Kind.DATE, claim="published", key="d", expected=True)


def title_of(item: Item) -> str:
    """A product's is its name."""
    return next((getattr(item, name) for name, one in fields_of(item).items() if one.label == "title"), None) or ""
