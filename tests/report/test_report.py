"""`vbspider inspect` and a crawl's reports, read in a real browser."""

import asyncio
import json

import numpy as np
import pytest
from browsing import at_passage, browser_tab
from conftest import CHECKOUT, FETCHED_AT
from stories import CSS, headline, story

from vbspider.blocks.screenshot import TILE
from vbspider.fetch.styles import NoStyles
from vbspider.labelling.model import load_model
from vbspider.report.inspection import report_name
from vbspider.report.stage import ScreenshotRenderer
from vbspider.saved import SavedPage

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!--"
COLOUR_AT = """async ([tiles, x, y, tile]) => {
    const image = new Image();
    image.src = "data:image/webp;base64," + tiles[Math.floor(y / tile)];
    await image.decode();
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(image, -x, -(y % tile));
    return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((value) => value > 127);
}"""


def test_the_report_links_fields_blocks_and_tree_and_keeps_page_text_as_text(run, serve, tmp_path):
    outside = serve()
    escaped = MARKUP.replace("<", "&lt;")
    html = story("Wendmouth", head=f"<style>{CSS} p {{ background: url({outside.url}/a.png) }}</style>").replace(
        "<footer>", f'<p hidden>Unseen note</p><img src="{outside.url}/b.png" width=90 height=90><footer>{escaped}'
    )
    (tmp_path / "story.html").write_text(html)
    assert run("vbspider", "inspect", "story.html", "-o", "out/report.html").code == 0
    with browser_tab() as (tab, faults):
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "out/report.html").as_uri())
        title = tab.locator("[data-field=title]")
        assert headline("Wendmouth") in title.inner_text()

        tab.mouse.move(*at_passage(tab, headline("Wendmouth")))
        assert "lit" in title.get_attribute("class")
        assert "h1" in tab.locator("#tree .lit").inner_text()
        on_page = tab.locator(".light .box").bounding_box()
        title.hover()
        assert tab.locator(".light .box").bounding_box() == on_page

        tab.mouse.move(*at_passage(tab, MARKUP))
        assert MARKUP in tab.inner_text("#status")
        tab.click("[data-tab=region]")
        assert "VP3" in tab.inner_text("#region") and "chosen" in tab.inner_text("#region")
        tab.click("[data-tab=removed]")
        tab.get_by_text("Rule 4").click()
        tab.locator("#removed").get_by_text("Unseen note").wait_for()
        assert tab.title().startswith("vbspider") and not faults
        assert [url for url in requests if not url.startswith("data:")] == [tab.url]
    assert outside.connections == 0


def test_candidates_are_shown_whole_with_where_they_stand_and_why_they_lost(run, tmp_path):
    hidden = "An older and much longer headline that the editors hid from every reader of the page"
    head = f'<style>{CSS}</style><meta property="og:title" content="Only for machines"><title>{headline("Ash")}</title>'
    (tmp_path / "story.html").write_text(story("Ash", head=head).replace("<h1", f"<h1 hidden>{hidden}</h1><h1", 1))
    assert run("vbspider", "inspect", "story.html", "--type", "news").code == 0
    with browser_tab() as (tab, faults):
        tab.goto((tmp_path / "report.html").as_uri())
        tab.click("[data-field=title]")
        rows = [text.split("\n") for text in tab.locator(".candidate:visible").all_inner_texts()]
        words = {row[0]: row[-2:] for row in rows}
        assert words[headline("Ash")][0].startswith("In view") and words[headline("Ash")][1].startswith("Chosen: ")
        assert words["Only for machines"][0] == "Declared only, in Open Graph."
        assert words[hidden][0] == "Hidden on the page." and words[hidden][1].startswith("Lost: ")
        assert tab.evaluate("[...document.querySelectorAll('.whole')].every((el) => el.scrollWidth <= el.clientWidth)")
        assert not faults


def test_the_contributions_of_features_add_up_to_a_score():
    scorer = load_model().scorer("title")
    matrix = np.random.default_rng(0).random((5, len(scorer.features) + len(scorer.lexicons)))
    rest = scorer.forest.logits(matrix) - scorer.forest.contributions(matrix).sum(axis=1)
    assert rest == pytest.approx([rest[0]] * 5)  # what remains is the same for every row


def test_the_screenshot_of_a_very_tall_page_lines_up_with_its_boxes():
    html = """<!doctype html><div style="height: 100vh">Top</div><div style="height: 30000px">Middle</div>
        <p style="background: red; color: red; height: 40px; width: 50vw">End of the page</p><p>Foot</p>
        <div role=dialog style="position: fixed; inset: 0; background: black">Accept cookies</div>"""

    async def photograph():
        async with ScreenshotRenderer() as stage:
            return [await stage.photograph(SavedPage("https://a.example/", html, NoStyles(), FETCHED_AT)) for _ in "12"]

    (snapshot, screenshot), (again, _) = asyncio.run(photograph())
    assert again == snapshot
    left, top, right, bottom = next(row for row in json.loads(snapshot.layout)["passages"] if "End" in row[1])[2:6]
    red, white = [True, False, False], [True, True, True]
    points = {(left + 4, top + 4): red, (right - 4, bottom - 4): red, (left + 4, top - 4): white, (600, 400): white}
    with browser_tab() as (tab, _):
        assert {point: tab.evaluate(COLOUR_AT, [screenshot.tiles, *point, TILE]) for point in points} == points


def test_a_page_without_text_gets_a_report_that_says_so(run, tmp_path):
    (tmp_path / "shell.html").write_text("<!doctype html><div id=app></div>")
    assert run("vbspider", "inspect", "shell.html").code == 0
    with browser_tab() as (tab, faults):
        tab.goto((tmp_path / "report.html").as_uri())
        assert "not exported: empty" in tab.inner_text("#verdict") and not faults


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([CHECKOUT / "sample_sites/news_en"], "--page"),
        (["gone.html"], "gone.html"),
        (["a.html", "-o", "a.html"], "an input too"),
    ],
)
def test_bad_input_is_named(run, tmp_path, arguments, message):
    (tmp_path / "a.html").write_text("<p>Kept")
    outcome = run("vbspider", "inspect", *arguments)
    assert outcome.code == 1 and message in outcome.err
    assert (tmp_path / "a.html").read_text() == "<p>Kept"


@pytest.mark.parametrize(("below", "reports"), [(1.01, 2), (0, 0)])
def test_a_crawl_saves_reports_of_doubtful_pages_up_to_the_limit(crawl, serve, tmp_path, below, reports):
    head = '<link rel=stylesheet href="/a.css">'
    site = serve({f"/{town}": story(town, head=head) for town in ("Ash", "Birch", "Cedar")} | {"/a.css": CSS})
    urls = [site.url + path for path in ("/Ash", "/Birch", "/Cedar")]
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    settings = [f"VB_REPORT_DIR={tmp_path / 'reports'}", f"VB_REPORT_BELOW={below}", "VB_REPORT_LIMIT=2"]
    outcome = crawl("news_vb", "-a", f"urls={tmp_path / 'urls.txt'}", *(f"-s{one}" for one in settings))
    assert len(outcome.items) == 3
    saved = {path.name for path in (tmp_path / "reports").iterdir()}
    assert len(saved) == reports and saved <= set(map(report_name, urls))
    assert site.paths.count("/a.css") == 1
