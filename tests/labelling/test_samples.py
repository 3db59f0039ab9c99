"""The shipped model on the sample sites, which it was not trained on."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import pytest
from conftest import FETCHED_AT

from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import read_labels
from vbspider.datasets.measures import score, tally_page, text_f1
from vbspider.saved import read_page

PAGES = read_labels(Path(__file__).parents[2] / "sample_sites" / "labels.jsonl")
ITEMS = [page for page in PAGES if page.page_type not in ("listing", "other")]
EXACT = {
    "news": ["title", "authors", "publication_date", "source"],
    "product": ["title", "price", "regular_price", "price_max", "currency", "availability", "image", "brand"],
    "paper": ["title", "abstract", "keywords", "doi"],
    "thread": ["title"],
}


@pytest.fixture(scope="module")
def analyses(render):
    def analysis(page):
        saved = read_page(page.path, page.url, root=page.root)
        fetched_at = datetime.fromisoformat(page.record["fetched_at"]) if "fetched_at" in page.record else FETCHED_AT
        return analyse(render(saved.html, page.url, saved.styles, fetched_at), Options(), links=True)

    return {page.url: analysis(page) for page in PAGES}


def tallies(page, analyses):
    return tally_page(page.labels, page.page_type, asdict(analyses[page.url].item))


@pytest.mark.parametrize("page", ITEMS, ids=lambda page: page.url[8:])
def test_an_items_type_main_fields_and_next_page(analyses, page):
    analysis = analyses[page.url]
    wrong = {name for name, tally in tallies(page, analyses) if tally.spurious or tally.missed}
    assert not wrong & {"page_type", *EXACT[page.page_type]}
    assert analysis.item.next_url == (page.labels.get("next_url") or None)
    assert analysis.item.content and analysis.rejection is None
    filled = {name for name, value in asdict(analysis.item).items() if value not in (None, [], {})}
    copied = {"language", "site_name", "canonical_url", "next_url", "gtin", "source"}
    assert (
        filled & {"page_type", "title", "name", "content", "price"}
        <= analysis.item.confidence.keys()
        <= filled - copied
    )


def test_the_other_fields_are_mostly_right(analyses):
    scores = score(tallies(page, analyses) for page in ITEMS if page.page_type != "thread")
    for name in (
        "content",
        "comments",
        "comment_author",
        "comment_date",
        "description",
        "sku",
        "sales_count",
        "authors",
    ):
        assert scores[name].f1 > 0.85, name


def test_posts_have_their_own_text_author_and_day(analyses):
    wanted = [(post, analyses[page.url].item.posts) for page in ITEMS for post in page.labels.get("posts", ())]
    found = [
        any(
            (one.author, one.publication_date) == (post["author"], post["publication_date"][0])
            and text_f1(post["content"], one.content) > 0.5  # an exported post also has what it quotes
            for one in posts
        )
        for post, posts in wanted
    ]
    assert len(found) > 30 and sum(found) > 0.9 * len(found)


def test_walls_are_rejected_with_their_reason(analyses):
    rejected = {url.rpartition("/")[2]: one.rejection for url, one in analyses.items() if one.rejection}
    assert rejected == {
        "regatta-results.html": "bot_check",
        "harbour-accounts.html": "login_wall",
        "market-hall.html": "error_page",
    }


def test_no_index_or_about_page_passes_for_an_article(analyses):
    others = [analyses[page.url] for page in PAGES if page not in ITEMS]
    assert not [one.item.url for one in others if one.detected == "news" and not one.rejection]


def test_an_index_pages_story_links_score_above_its_menu(analyses):
    links = {link.url: link.score for link in analyses["https://news-en.example/index.html"].links}
    assert (
        links["https://news-en.example/news/flood-barrier-approved.html"] > links["https://news-en.example/about.html"]
    )
