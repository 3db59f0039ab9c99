"""The things that a crawl should give one item each."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class Post:
    """A forum post, a reader's comment or a review."""

    author: str
    time: str  # ISO 8601, in UTC and without an offset
    paragraphs: list[str]


@dataclass(frozen=True)
class Block:
    """A part of an article: `paragraph`, `heading`, `quote`, `list` (a line for each entry) or `page_break`."""

    kind: str
    text: str = ""


@dataclass(frozen=True)
class Article:
    page_type: ClassVar[str] = "news"

    id: int
    title: str
    author: str
    time: str
    category: str
    tags: list[str]
    blocks: list[Block]
    comments: list[Post]

    def main_fields(self) -> dict[str, object]:
        return {
            "title": self.title,
            "authors": [self.author],
            "publication_date": self.time[:10],
            "content": "\n".join(block.text for block in self.blocks),
        }


@dataclass(frozen=True)
class Product:
    page_type: ClassVar[str] = "product"

    id: int
    name: str
    category: str
    sku: str
    price: str | None
    regular_price: str | None
    currency: str
    stock: int
    paragraphs: list[str]
    related: list[int]
    reviews: list[Post]

    def main_fields(self) -> dict[str, object]:
        return {
            "name": self.name,
            "price": self.price,
            "regular_price": self.regular_price,
            "currency": self.currency if self.price else None,
            "availability": "InStock" if self.stock and self.price else "OutOfStock",
            "description": "\n".join(self.paragraphs),
        }


@dataclass(frozen=True)
class Thread:
    page_type: ClassVar[str] = "thread"

    id: int
    title: str
    category: str
    posts: list[Post]

    def main_fields(self) -> dict[str, object]:
        return {
            "title": self.title,
            "posts.author": [post.author for post in self.posts],
            "posts.publication_date": [post.time[:10] for post in self.posts],
            "posts.content": ["\n".join(post.paragraphs) for post in self.posts],
        }


Thing = Article | Product | Thread


@dataclass(frozen=True)
class Edits:
    added: list[Thing] = field(default_factory=list)
    changed: list[Thing] = field(default_factory=list)
    removed: list[Thing] = field(default_factory=list)
    touched: list[Thing] = field(default_factory=list)  # saved again with the same facts, as with a new review

    @property
    def saved(self) -> list[Thing]:
        return self.added + self.changed + self.touched

    @property
    def changes(self) -> dict[int, str]:
        """The `change` that the second night should export for each id."""
        kinds = {"new": self.added, "changed": self.changed, "gone": self.removed}
        return {thing.id: change for change, things in kinds.items() for thing in things}


@dataclass(frozen=True)
class Content:
    name: str
    language: str
    about_title: str
    about: list[str]
    categories: list[str]  # the last one stays empty
    things: list[Thing]
    edits: Edits

    @property
    def page_type(self) -> str:
        return self.things[0].page_type
