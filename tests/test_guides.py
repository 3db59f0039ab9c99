"""The tutorial and the guides give what they show, when they are followed on the sample sites."""

import shutil

import pytest
from conftest import CHECKOUT
from guides import follow_guide


@pytest.fixture
def follow(tmp_path):
    shutil.copytree(CHECKOUT / "sample_sites", tmp_path / "sites", ignore=shutil.ignore_patterns("scripted"))
    return lambda name: follow_guide(name, tmp_path)


def test_the_tutorial(follow, tmp_path):
    before, after = follow("tutorial.md")
    assert sorted(float(item["price"]) for item in before) == [12.5, 24, 29.95, 36, 42]
    assert sorted(float(item["price"]) for item in after) == [8.9, 17.75, 21.4, 27.2, 31.5]
    assert "31.50" in (tmp_path / "report.html").read_text("utf-8")


def test_watching_news(follow):
    first, second = follow("news.md")
    assert (len(first), len(second)) == (9, 2)


def test_watching_prices(follow):
    feeds = follow("prices.md")
    assert [len(items) for items in feeds] == [4, 4, 2, 2]
    assert sum(bool(entry["price"]) for item in feeds[0] for entry in item["entries"]) == 16


def test_building_a_corpus(follow, tmp_path):
    crawled, again = ({item["url"]: item["content_markdown"] for item in feed} for feed in follow("corpus.md"))
    assert again == crawled
    texts = [path.read_text("utf-8") for path in (tmp_path / "corpus").iterdir()]
    assert any("/forum_en/topic/" in text for text in texts)
    assert not any("Most read" in text for text in texts)


def test_coming_from_zyte(follow):
    (products,) = follow("zyte.md")
    assert len(products) == 11
    assert all("/products/" in one["url"] and one["price"] and one["metadata"]["probability"] > 0.5 for one in products)
