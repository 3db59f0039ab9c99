"""News articles and blog posts."""

from dataclasses import dataclass

from vbspider.schema.fields import Kind, declare
from vbspider.schema.items import Item, Post, authors_field, publication_date_field, title_field
from vbspider.schema.page_type import PageType


@dataclass(kw_only=True)
class NewsItem(Item):
    """A news article or blog post."""

    page_type: str = "news"
    title: str | None = title_field()
    authors: list[str] = authors_field()
    publication_date: str | None = publication_date_field()
    published_at: str | None = declare(Kind.TIME, part_of="publication_date")
    modified_at: str | None = declare(Kind.TIME, watched=False)
    source: str | None = declare(Kind.OUTLET, key="s")
    comments: list[Post] = declare(Kind.POSTS)


TYPE = PageType(
    "news",
    NewsItem,
    place=1,
    reads=("content",),
    learnt=("title", "body", "authors", "publication_date"),
    sequence=("body", "title", "publication_date", "authors"),
    region=(0.2, 0.2, 0.3),
    strict_text=True,
    has_parts=True,
    settles=True,
    unwatched=("keywords",),  # sites file their old articles anew
)
