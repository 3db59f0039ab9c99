"""Forum threads."""

from dataclasses import dataclass

from vbspider.schema.fields import Kind, declare
from vbspider.schema.items import Item, Post, title_field
from vbspider.schema.page_type import PageType


@dataclass(kw_only=True)
class ThreadItem(Item):
    """A forum thread, or a question with its answers."""

    page_type: str = "thread"
    title: str | None = title_field()
    posts: list[Post] = declare(Kind.POSTS, key="p", expected=True, essential=True)


TYPE = PageType(
    "thread",
    ThreadItem,
    place=4,
    learnt=("title", "posts", "post_author", "post_date"),
    sequence=("body", "title", "post_author", "post_date"),
    strict_text=True,
    has_parts=True,
    unwatched=("description", "keywords", "image"),  # forums put counts and avatars there
)
