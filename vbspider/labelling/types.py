"""The page types. A type brings its tasks, the labels of its CRF, its starting thresholds and its assembler."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from vbspider.blocks.focus import GENERAL, Thresholds
from vbspider.schema.items import Item
from vbspider.labelling.assemblers.common import assemble_page
from vbspider.labelling.assemblers.news import assemble_news
from vbspider.labelling.assemblers.paper import assemble_paper
from vbspider.labelling.assemblers.product import assemble_product
from vbspider.labelling.assemblers.thread import assemble_thread
from vbspider.labelling.body import BODY, MAIN
from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.authors import AUTHORS
from vbspider.labelling.fields.dates import DATE
from vbspider.labelling.fields.facts import BRAND, DOI_TASK, JOURNAL, SKU
from vbspider.labelling.fields.keywords import KEYWORDS
from vbspider.labelling.fields.name import NAME
from vbspider.labelling.fields.pictures import IMAGE
from vbspider.labelling.fields.post_heads import POST_AUTHOR, POST_DATE
from vbspider.labelling.fields.posts import COMMENTS, POSTS
from vbspider.labelling.fields.prices import PRICE, REGULAR_PRICE
from vbspider.labelling.fields.stock import AVAILABILITY, SALES_COUNT, STOCK_COUNT
from vbspider.labelling.fields.stretches import ABSTRACT, DESCRIPTION
from vbspider.labelling.fields.title import TITLE
from vbspider.labelling.page_type import PAGE_TYPE
from vbspider.labelling.reading import Task


@dataclass(frozen=True)
class PageType:
    tasks: tuple[Task, ...]  # after the shared ones, in this order
    chain: tuple[str, ...]  # the tasks whose answers are the CRF's labels
    thresholds: Thresholds  # training fits them from here
    assemble: Callable[[Answers], Item]


DETECTING = (MAIN, TITLE, PAGE_TYPE)  # what every page goes through before its type is known
PRODUCT_TASKS = (PRICE, NAME, REGULAR_PRICE, AVAILABILITY, DESCRIPTION, IMAGE, SKU, BRAND, SALES_COUNT, STOCK_COUNT)

TYPES = {
    "news": PageType(
        (BODY, DATE, AUTHORS, COMMENTS, POST_AUTHOR, POST_DATE),
        ("body", "title", "publication_date", "authors"),
        Thresholds(0.2, 0.2, 0.3),
        assemble_news,
    ),
    "product": PageType(
        (BODY, *PRODUCT_TASKS),
        ("body", "title", "price"),
        Thresholds(0.15, 0.1, 0.25),
        assemble_product,
    ),
    "paper": PageType(
        (BODY, DATE, AUTHORS, ABSTRACT, KEYWORDS, JOURNAL, DOI_TASK),
        ("title", "authors", "keywords"),
        GENERAL,
        assemble_paper,
    ),
    "thread": PageType(
        (BODY, POSTS, POST_AUTHOR, POST_DATE), ("body", "title", "post_author", "post_date"), GENERAL, assemble_thread
    ),
    "listing": PageType((BODY,), ("body", "title"), GENERAL, assemble_page),
    "other": PageType((BODY,), ("body", "title"), GENERAL, assemble_page),
}


def typed_tasks() -> list[Task]:
    """Each type's tasks once, every task after those that any type runs before it."""
    depth: dict[Task, int] = {}
    for kind in TYPES.values():
        for place, task in enumerate(kind.tasks):
            depth[task] = max(depth.get(task, 0), place)
    return sorted(depth, key=depth.__getitem__)
