"""Scholarly papers."""

from dataclasses import dataclass

from vbspider.schema.fields import Kind, declare
from vbspider.schema.items import Item, authors_field, publication_date_field, title_field
from vbspider.schema.page_type import PageType


@dataclass(kw_only=True)
class PaperItem(Item):
    """A scholarly paper's page."""

    page_type: str = "paper"
    title: str | None = title_field()
    authors: list[str] = authors_field()
    abstract: str | None = declare(Kind.LONG_TEXT, cue="abstract", key="s", overlap=0.9, expected=True, essential=True)
    journal: str | None = declare(Kind.TEXT, cue="journal", claim="journal", key="j")
    doi: str | None = declare(Kind.DOI, claim="doi", key="o", expected=True)
    publication_date: str | None = publication_date_field()
    pdf_url: str | None = declare(Kind.FILE)


TYPE = PageType(
    "paper",
    PaperItem,
    place=3,
    reads=("keywords",),
    learnt=("title", "authors", "publication_date", "abstract"),
    sequence=("title", "authors", "keywords"),
    strict_text=True,
    settles=True,
)
