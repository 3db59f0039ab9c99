"""The report of a page that is read with its site's profile."""

import json

import gazette
from browsing import browser_tab

FAST = ("-s", "AUTOTHROTTLE_ENABLED=0", "-q")


def test_the_report_shows_the_item_of_extract_and_says_what_the_site_changed(run, serve, tmp_path):
    site = serve(gazette.pages(8))
    url, reports = f"{site.url}/news/1", ("-s", "VB_REPORT_DIR=reports", "-s", "VB_REPORT_BELOW=1.01")
    assert run("vbspider", "crawl", site.url, "--type", "news", "--state", "state", *reports, *FAST).code == 0
    item = json.loads(run("vbspider", "extract", url, "--state", "state").out)
    assert (item["title"], item["publication_date"]) == gazette.truth()["/news/1"]
    assert run("vbspider", "inspect", url, "--state", "state").code == 0
    assert run("vbspider", "inspect", url, "-o", "alone.html").code == 0
    with browser_tab() as (tab, faults):
        for report in (tmp_path / "report.html", *tmp_path.glob("reports/*-news-1-*")):
            tab.goto(report.as_uri())
            assert "news pages of the site" in tab.inner_text("#site")
            shown = {one["name"]: one["value"] for one in tab.evaluate("DATA.fields")}
            assert all(shown[name] == item[name] for name in ("title", "content", "publication_date"))
            tab.click("[data-field=title]")
            assert "Read alone, the page gives: Town and" in tab.inner_text("#fields")
            chosen, loser, *_ = tab.locator(".candidate:visible").all_inner_texts()
            assert item["title"] in chosen and "Chosen: the site's other pages" in chosen and "Overruled" in loser
        assert report.parent.name == "reports"
        tab.goto((tmp_path / "alone.html").as_uri())
        assert "read alone" in tab.inner_text("#site") and "Town and" in tab.inner_text("[data-field=title]")
        assert not faults


def test_a_state_without_the_site_is_named(run, tmp_path):
    (tmp_path / "a.html").write_text(gazette.story(1))
    missing = run("vbspider", "inspect", "a.html", "--state", "state")
    assert missing.code == 1 and "no such folder" in missing.err
    (tmp_path / "state").mkdir()
    empty = run("vbspider", "inspect", "a.html", "--state", "state")
    assert empty.code == 0 and "no profile of this site" in empty.err
