import gzip
import json

import pytest
from stories import headline, index, story


def test_extract_keeps_the_order_and_a_bad_page_costs_only_itself(serve, run, tmp_path):
    site = serve({"/web": story("Webster")})
    towns = [f"Town{number:02}" for number in range(24)]
    (tmp_path / "pages").mkdir()
    for town in towns:
        (tmp_path / f"pages/{town}.html").write_text(story(town, links=["/"] * (2000 if town == "Town00" else 0)))
    (tmp_path / "pages/Town05a.html").write_text("<!doctype html><div id=app></div>")
    inputs = ["pages", f"{site.url}/gone", "--type", "news", f"{site.url}/web", "-"]
    outcome = run("vbspider", "extract", *inputs, stdin=gzip.compress(story("北港").encode()))
    assert outcome.code == 0, outcome.err
    assert [item["title"] for item in outcome.items] == list(map(headline, [*towns, "Webster", "北港"]))
    assert "Town05a.html: it has no content (empty)" in outcome.err
    assert "/gone: the server answered 404" in outcome.err


def test_extract_goes_on_past_a_bad_file_and_then_fails(run, tmp_path):
    (tmp_path / "bad.html").write_bytes(b"%PDF-1.7")
    (tmp_path / "good.html").write_text(story("Alby"))
    outcome = run("vbspider", "extract", "bad.html", "good.html", "-o", "out/items.jsonl")
    assert (outcome.code, outcome.err) == (1, "vbspider: bad.html: this is not HTML, MHTML or WARC\n")
    assert json.loads((tmp_path / "out/items.jsonl").read_text())["title"] == headline("Alby")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["extract", "missing.html"], "missing.html: no such file"),
        (["extract", "old.jsonl"], "is an input too"),
        (["extract", "."], "holds no HTML"),
        (["extract", "-", "--encoding", "klingon"], "not an encoding"),
        (["extract", "-", "--model", "no-model"], "no-model"),
        (["extract", "-", "--type", "recipe"], "is not a page type"),
        (["crawl"], "give either URLs"),
        (["crawl", "nonsense"], "not a web address"),
        (["crawl", "--urls", "missing.txt"], "cannot read the URL list"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_the_output_alone(run, tmp_path, arguments, message):
    (tmp_path / "old.jsonl").write_text("old")
    outcome = run("vbspider", *arguments, "-o", "old.jsonl", stdin=story("Alby").encode())
    assert outcome.code != 0
    assert message in outcome.err
    assert "Traceback" not in outcome.err
    assert (tmp_path / "old.jsonl").read_text() == "old"


def test_crawl_writes_the_same_lines_as_extract(serve, run):
    site = serve({"/": index(["/a"] * 12), "/a": story("北港")})
    crawled = run("vbspider", "crawl", site.url, "--type", "news", "-q", "-s", "AUTOTHROTTLE_ENABLED=0")
    extracted = run("vbspider", "extract", f"{site.url}/a", "--type", "news")
    assert (crawled.code, crawled.err) == (0, "")
    first, second = (outcome.out.replace(outcome.items[0]["fetched_at"], "") for outcome in (crawled, extracted))
    assert first == second


def test_a_crawl_that_reads_nothing_fails(serve, run):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    outcome = run("vbspider", "crawl", site.url)
    assert outcome.code == 1
    assert "robots.txt" in outcome.err
