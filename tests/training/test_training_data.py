import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest
from parsel import Selector

from training_data.generate import pages

ROOT = Path(__file__).parents[2]
TEXTS = ("title", "content", "main_text", "description", "abstract", "journal", "doi", "specs")
LISTS = ("authors", "keywords", "sku", "brand", "breadcrumbs")


def squeezed(text):
    return "".join(text.split())


@pytest.fixture(scope="module")
def generated():
    return [(line, Selector(html)) for line, html in pages()]


def test_the_command_writes_the_same_pages_in_another_process(tmp_path):
    subprocess.run([sys.executable, "-m", "training_data.generate", tmp_path], cwd=ROOT, check=True)
    lines = map(json.loads, (tmp_path / "labels.jsonl").read_text("utf-8").splitlines())
    assert [(line, (tmp_path / line["page"]).read_text("utf-8")) for line in lines] == list(pages())


def test_another_seed_gives_another_site():
    assert next(pages(1))[0]["url"] != next(pages(0))[0]["url"]


def test_pages_are_distinct_and_on_example_hosts(generated):
    assert len({line["url"] for line, _ in generated}) == len({page.get() for _, page in generated}) > 800
    assert all(urlsplit(line["url"]).hostname.endswith(".example") for line, _ in generated)
    assert len({line["page_type"] for line, _ in generated}) == 6


def test_no_post_is_written_twice(generated):
    labels = [line["labels"] for line, _ in generated]
    posts = [post["content"] for one in labels for post in one.get("posts", []) + one.get("comments", [])]
    assert len(set(posts)) == len(posts) > 0


def test_every_labelled_text_is_on_its_page(generated):
    for line, page in generated:
        labels, shown = line["labels"], squeezed(page.xpath("string(//body)").get())
        texts = [labels.get(name, "") for name in TEXTS] + [one for name in LISTS for one in labels.get(name, [])]
        texts = [text for text in texts if text not in labels.get("sku", []) or text not in line["url"]]
        for post in labels.get("posts", []) + labels.get("comments", []):
            texts += [post["content"], post["author"]]
        assert [part for part in "\n".join(texts).split("\n") if squeezed(part) not in shown] == [], line["page"]
        assert not re.search(r"[{}~]", shown), line["page"]


def test_every_labelled_number_and_picture_is_on_its_page(generated):
    for line, page in generated:
        labels, shown = line["labels"], page.xpath("string(//body)").get()
        digits = re.sub(r"[,.\xa0]", "", shown)
        for price in labels.get("price", []) + labels.get("regular_price", []):
            assert price.removesuffix(".00").replace(".", "") in digits, line["page"]
        if labels.get("stock_count"):
            assert str(labels["stock_count"]) in digits, line["page"]
        if sales := labels.get("sales_count"):
            assert str(sales) in digits or f"{sales / 10_000:g}万" in shown or f"{sales / 1000:g}k" in shown
        for dated in [labels, *labels.get("posts", []), *labels.get("comments", [])]:
            for date in dated.get("publication_date", []):
                year, _, day = map(int, date.split("-"))
                assert re.search(rf"{year}\D\d+\D0?{day}|{day}\D{{1,11}}{year}", shown), line["page"]
        if "image" in labels:
            assert labels["image"] in [urljoin(line["url"], src) for src in page.css("img::attr(src)").getall()]
