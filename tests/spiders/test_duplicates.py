"""When two pages are one item, and which parts of an address tell nothing of its page."""

from decimal import Decimal
from types import SimpleNamespace

import pytest

from vbspider.fetch.addresses import untracked
from vbspider.schema.items import Post
from vbspider.schema.links import Link
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.product import ProductItem
from vbspider.schema.types.thread import ThreadItem
from vbspider.spiders.discovery.duplicates import FingerprintIndex, Ties, describe
from vbspider.spiders.discovery.session_ids import SessionIds
from vbspider.spiders.sites import same_site
from vbspider.spiders.visitor import is_member_page

SITE = "https://site.example"
TEXT = "\n".join(f"Line {n} of a report on the harbour, which goes on for a while." for n in range(10))
HEX = "cfcd208495d565ef66e7dff9f98764da"


def fingerprint(item, canonical=None, certainty=0.9):
    item.canonical_url = canonical and SITE + canonical
    return describe(SITE + item.url, SimpleNamespace(item=item, probabilities={item.page_type: certainty}))


def shop(url, name="Mug", price="9", canonical=None, certainty=0.9, **fields):
    fields = {"content": TEXT, "currency": "GBP"} | fields
    return fingerprint(ProductItem(url=url, name=name, price=price and Decimal(price), **fields), canonical, certainty)


def news(url, title="Quay to be rebuilt", content=TEXT, day="2025-03-12", canonical=None, certainty=0.9):
    return fingerprint(NewsItem(url=url, title=title, content=content, publication_date=day), canonical, certainty)


def forum(url, numbers, title="Help"):
    posts = [Post(author=f"user{n}", content=f"Post {n} has some words.") for n in numbers]
    return fingerprint(ThreadItem(url=url, title=title, posts=posts, content="\n".join(post.content for post in posts)))


def is_copy(original, page):
    fingerprints = FingerprintIndex()
    fingerprints.add(original)
    return fingerprints.original_of(page, Ties()) is original


SAME = {
    "category path": (shop("/a/mug"), shop("/b/mug", content=f"Sale\n{TEXT}")),
    "one sku": (shop("/p/1", sku="A1"), shop("/offer", sku="A1", content="Other")),
    "colour": (shop("/mug", sku="A1"), shop("/mug-red", "Mug, red", canonical="/mug", sku="A2")),
    "translation": (shop("/en/mug", sku="A1"), shop("/de/mug", "Becher", sku="A1", content="Ein Becher")),
    "currency": (shop("/mug"), shop("/mug?c=EUR", price="11", currency="EUR")),
    "reviews": (shop("/mug/"), shop("/mug/reviews/1", "Very good", certainty=0.6, content="Good")),
    "print view": (news("/quay"), news("/quay?print=1", "The Courier", f"{TEXT}\nPrinted today")),
    "attachment": (news("/quay/"), news("/quay/photo/", "photo", "The quay in May.", certainty=0.6)),
    "two sections": (news("/a/1"), news("/b/2")),
    "plain view": (forum("/t/1", range(3)), forum("/plain/?t1", range(3), "Boat Forum")),
    "reviews at another price": (shop("/mug"), shop("/mug/reviews", price="4", certainty=0.6, content="Good")),
    "later posts": (forum("/t/1", range(9)), forum("/post/5", [5, 6])),
}
DIFFERENT = {
    "two skus": (shop("/a/mug", sku="A1"), shop("/b/mug", sku="A2")),
    "two sizes": (shop("/p/1", content=f"{TEXT}\nSmall"), shop("/p/2", content=f"{TEXT}\nLarge")),
    "two pictures": (shop("/p/1", image="/red.jpg"), shop("/p/2", image="/blue.jpg")),
    "cheaper colour": (shop("/mug"), shop("/mug?colour=red", price="4", canonical="/mug")),
    "pack size": (shop("/mug"), shop("/mug/6-pack", price="48")),
    "home as canonical": (shop("/mug", canonical="/"), shop("/lid", "Mug lid", canonical="/")),
    "below a category": (shop("/mugs", "Kitchen", certainty=0.6), shop("/mugs/tall", "Tall mug")),
    "one filler text": (news("/a/1"), news("/a/2", "Ferry fares rise")),
    "daily notice": (news("/a/1"), news("/a/2", day="2025-03-13")),
    "nearly the same notice": (news("/a/1", content=f"{TEXT}\nRain"), news("/a/2", content=f"{TEXT}\nSun")),
    "each its own canonical": (news("/a/1", canonical="/a/1"), news("/a/2", canonical="/a/2")),
    "below an archive": (news("/2025", "Other", TEXT + TEXT.replace("Line", "Row") * 2), news("/2025/quay")),
    "one title": (forum("/t/1", range(3)), forum("/t/2", range(3, 6))),
    "asked twice": (forum("/t/1", range(3)), forum("/t/2", [0])),
}


@pytest.mark.parametrize("case", SAME)
def test_one_thing(case):
    assert is_copy(*SAME[case])


@pytest.mark.parametrize("case", DIFFERENT)
def test_two_things(case):
    assert not is_copy(*DIFFERENT[case])


@pytest.mark.parametrize("path", ["/a;jsessionid=1F", "/(S(lit3py55t21z5v55vlm25s55))/a", "/a?CFID=7&CFTOKEN=8"])
def test_well_known_sessions_are_taken_off(path):
    assert untracked(SITE + path) == f"{SITE}/a"


@pytest.mark.parametrize(
    ("links", "source", "is_session"),
    [
        ([f"/view?t={n}&sid={HEX}" for n in range(3)], "/", True),
        ([f"/{name}?k={HEX}" for name in "abcdef"], "/", True),
        ([f"/a?session_id={HEX}"], "/", True),
        ([f"/show?sid={HEX}"], "/", False),
        ([f"/talk?session_id={n}{HEX}" for n in range(2)], "/", False),
        ([f"/{name}?sid={HEX}" for name in ("print", "mail", "share")], f"/show?sid={HEX}", False),
        ([f"/show?id={n}&section={HEX}" for n in range(9)], "/", False),
        ([f"/{page}k={HEX}" for page in ("?", "read.php?id=1&", "read.php?id=2&")], "/", True),
        (["/debate?session=2025-spring-budget-1"], "/", False),
    ],
)
def test_a_session_id_is_told_by_how_links_use_it(links, source, is_session):
    ids = SessionIds()
    ids.learn([Link(SITE + link, 0.8) for link in links], SITE + source)
    assert (ids.without(SITE + links[0]) != SITE + links[0]) == is_session
    assert ids.without(f"{SITE}/find?sid=7") == f"{SITE}/find?sid=7"


def test_a_doubtful_page_that_gathers_posts_of_several_threads_is_a_copy():
    fingerprints = FingerprintIndex()
    fingerprints.add(forum("/t/1", range(3)))
    fingerprints.add(forum("/t/2", range(3, 6), "Sails"))
    search = forum("/search", [1, 4, 9], "Results")
    assert not fingerprints.original_of(search, Ties())
    search.certainty = 0.6
    assert fingerprints.original_of(search, Ties())
    assert fingerprints.original_of(forum("/user/tern", [1, 4, 5], "tern"), Ties())


@pytest.mark.parametrize(
    ("path", "title", "certainty", "expected"),
    [
        ("/f/3/", "Posts by tern", 0.6, True),
        ("/member/3/posts", "Posts by tern", 0.95, True),
        ("/f/3/", "The diary of tern", 0.95, False),
        ("/f/3/", "My build log", 0.6, False),
    ],
)
def test_a_members_posts_are_no_thread(path, title, certainty, expected):
    item = ThreadItem(url="", title=title, posts=[Post(author="tern", content="Text")] * 2)
    assert is_member_page(SITE + path, SimpleNamespace(item=item, probabilities={"thread": certainty})) == expected


def test_names_that_end_like_files():
    pages = [
        "/why-we-left-node.js",
        "/tag/node.js",
        "/suing-character.ai",
        "/zip",
        "/d3.js",
        "/asp.net",
        "/a-guide-to-robots.txt",
    ]
    files = ["/annual-report.pdf", "/a/b.min.js", "/my-photo.JPG", "/post-sitemap.xml"]
    assert [path for path in pages + files if same_site(SITE, SITE + path)] == pages
