import asyncio
from itertools import permutations
from types import SimpleNamespace

import pytest

from vbspider.runtime.joining import POST_RULE, join
from vbspider.schema.items import Post
from vbspider.schema.links import Link
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.thread import ThreadItem
from vbspider.spiders.joiner import Joiner
from vbspider.spiders.page_numbers import page_key, page_numbers
from vbspider.spiders.visits import Visit

SITE = "https://site.example"


def thread(*posts):
    texts = [content for _, content in posts]
    posts = [Post(author=author, content=content) for author, content in posts]
    return ThreadItem(url="", content="\n".join(texts), content_markdown=POST_RULE.join(texts), posts=posts)


def test_what_each_page_repeats_is_joined_once():
    code = "```\na\n\nb\n```"
    first = NewsItem(url="1", content_markdown=f"Lead\n\nRefrain\n\n{code}", comments=[Post(content="Good")])
    second = NewsItem(
        url="2",
        content_markdown="Lead\n\nTwo\n\nRefrain\n\n```\nc\n\nb\n```",
        comments=[Post(content="Good"), Post(content="New")],
        next_url="3",
    )
    join(first, second)
    assert first.content_markdown == f"Lead\n\nRefrain\n\n{code}\n\nTwo\n\nRefrain\n\n```\nc\n\nb\n```"
    assert [post.content for post in first.comments] == ["Good", "New"]
    assert first.next_url == "3"


def test_a_repeated_opening_post_goes_and_the_same_words_from_another_person_stay():
    item = thread(("ana", "Why?"), ("bo", "Thanks"))
    join(item, thread(("ana", "Why?"), ("cy", "Because")))
    join(item, thread(("di", "Thanks")))
    assert [post.author for post in item.posts] == ["ana", "bo", "cy", "di"]
    assert item.content.split("\n") == item.content_markdown.split(POST_RULE) == ["Why?", "Thanks", "Because", "Thanks"]


def test_a_footer_on_every_page_ends_the_joined_text():
    item = NewsItem(url="1", content="Lead\nOne\n}\nAbout the author")
    for text in ("Two\n}", "Three"):
        join(item, NewsItem(url="2", content=f"Lead\n{text}\nAbout the author"))
    assert item.content == "Lead\nOne\n}\nTwo\n}\nThree\nAbout the author"


@pytest.mark.parametrize(
    ("later", "first"),
    [
        ("/story?page=2", "/story"),
        ("/story/?page=2&id=7", "/story/?id=7"),
        ("/view.php?t=5&start=20", "/view.php?t=5"),
        ("/story/page/3/", "/story/"),
        ("/story/2", "/story"),
        ("/2024/c10-41852_2.html", "/2024/c10-41852.html"),
        ("/threads/why.12/page-2#post-9", "/threads/why.12/"),
        ("/thread-4711-2-1.html", "/thread-4711-1-1.html"),
        ("/story-p2.html", "/story.html"),
    ],
)
def test_where_a_first_page_may_be(later, first):
    assert page_key(SITE + first) in [key for number in page_numbers(SITE + later) for key in number.firsts]


def exported(pages, order, *, limit=9, listed=False, together=False):
    """The text of each item, when a crawl meets `pages` (path -> next path) in that order."""

    async def fetch(url, page_type=None, source=None):
        await asyncio.sleep(0)
        path = url.removeprefix(SITE)
        if path not in pages:
            return None
        item = NewsItem(url=url, content=path, next_url=pages[path] and SITE + pages[path])
        links = [Link(SITE + link, 0.1) for link in pages]
        return Visit(
            url, SimpleNamespace(url=url), SimpleNamespace(item=item, site=None, rejection=None, links=links), True
        )

    async def main():
        joiner = Joiner(fetch, limit, [SITE + path for path in order] if listed else [])

        async def meet(path):
            return [visit.analysis.item async for visit in joiner.first_pages(await fetch(SITE + path))]

        found = await asyncio.gather(*map(meet, order)) if together else [await meet(path) for path in order]
        return sorted(" ".join(item.content.split()) for items in found for item in items)

    return asyncio.run(main())


THREE = {"/a": "/a/2", "/a/2": "/a/3", "/a/3": None}


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("pages", "limit", "expected"),
    [
        (THREE, 9, ["/a /a/2 /a/3"]),
        (THREE, 2, ["/a /a/2"]),
        (THREE, 1, ["/a", "/a/2", "/a/3"]),
        (THREE | {"/a/3": "/a"}, 9, ["/a /a/2 /a/3"]),
        (THREE | {"/a/1": "/a/2"}, 9, ["/a /a/2 /a/3"]),
        ({"/a": "/a/2", "/a/3": None}, 9, ["/a"]),
        ({"/n": None, "/n/1": None, "/n/2": None}, 9, ["/n", "/n/1", "/n/2"]),
    ],
    ids=["whole", "limit", "off", "loop", "two addresses", "page 2 fails", "numbered articles"],
)
def test_the_order_of_a_crawl_does_not_matter(pages, limit, expected, listed, together):
    for order in permutations(pages):
        assert exported(pages, order, limit=limit, listed=listed, together=together) == expected, order


def test_a_later_page_listed_without_its_first_is_an_item():
    assert exported(THREE, ["/a/2"], listed=True) == ["/a/2 /a/3"]
