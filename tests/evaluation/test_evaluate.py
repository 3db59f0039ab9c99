"""`vbspider evaluate`, its two further measures, and the redesign."""

import asyncio
import json
from dataclasses import replace

import numpy as np
import pytest
from browsing import browser_tab
from conftest import CHECKOUT, FETCHED_AT
from hypothesis import given
from hypothesis import strategies as st
from stories import headline, story

from vbspider.datasets.measures import Tally, add_up
from vbspider.evaluation import completeness, consistency
from vbspider.evaluation.redesign import redesign
from vbspider.evaluation.results import resampled_f1
from vbspider.fetch.styles import NoStyles
from vbspider.report.stage import ScreenshotRenderer
from vbspider.saved import SavedPage, read_page

MARKUP = "</script><img src=x>\x1b[2J"
TALLIES = st.builds(Tally, *[st.integers(0, 5)] * 3)


@pytest.fixture
def evaluate(run, tmp_path):
    """Four pages of four sites. The last one's title is labelled as something else."""
    lines = []
    for town in ("Ash", "Birch", "Cedar", "Dell"):
        head = f'<meta property="og:title" content="{headline(town)}">'
        (tmp_path / f"{town}.html").write_text(story(town, head=head))
        labels = {"title": MARKUP if town == "Dell" else headline(town)}
        lines.append({"url": f"https://{town}.example/", "page": f"{town}.html", "page_type": "news", "labels": labels})
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return lambda *arguments: run("vbspider", "evaluate", "labels.jsonl", "--cache", "cache", *arguments)


def test_a_model_is_scored_with_every_measure(evaluate):
    figures = json.loads(evaluate("--format", "json", "--redesign", "--completeness").out)
    title = figures["fields"]["title"]
    assert title["f1"] == 0.75 and title["interval"][0] < 0.75 < title["interval"][1]
    assert figures["by"]["site"]["dell.example"]["title"]["f1"] == 0
    assert sum(band["n"] * band["right"] for band in figures["calibration"]["title"]) == pytest.approx(3)
    assert [row["url"] for row in figures["worst"]] == ["https://Dell.example/"]
    assert figures["declared"]["title"] == figures["redesign"]["agreement"]["title"] == {"n": 4, "share": 1}
    assert figures["redesign"]["looks_kept"] == figures["completeness"]["text"] == 1


def test_the_html_has_plots_and_leads_to_the_worst_pages_reports(evaluate, tmp_path):
    assert evaluate("--bare", "-o", "out/my scores.html").code == 0
    with browser_tab() as (tab, faults):
        tab.goto((tmp_path / "out/my scores.html").as_uri())
        assert tab.locator("svg circle").count() > 4 and not tab.locator("img").count()
        assert "</script><img src=x>" in tab.inner_text("body")
        tab.get_by_role("link", name="1 failing").click()
        cells = tab.locator("#failures-title td").all_inner_texts()
        assert cells[1:4] == ["https://Dell.example/", MARKUP, headline("Dell")]
        tab.locator("#failures-title").get_by_role("link", name="report").click()
        assert headline("Dell") in tab.inner_text("[data-field=title]") and not faults


def test_items_are_scored_and_a_missing_one_is_a_miss(evaluate, tmp_path):
    items = [{"url": "https://Ash.example/", "title": headline("Ash")}, {"url": "https://Dell.example/", "title": "x"}]
    (tmp_path / "items.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, items)))
    table = evaluate("--items", "items.jsonl").out
    assert table.split("\n")[2].split()[:5] == ["title", "4", "0.500", "0.250", "0.333"]
    assert "\x1b" not in table and table == evaluate("--items", "items.jsonl").out


def test_each_field_leads_to_its_failing_pages_with_expected_beside_got(run, tmp_path):
    post, entry = {"content": "It was the saddle", "author": "ann"}, {"name": "Kettle", "url": "https://a.example/k"}
    pages = {
        "job": ({"rooms": 3, "brand": 0, "colour": "red"}, {"rooms": 4, "brand": 0}),
        "news": ({"content": "One two three four\nFive six"}, {"content": "One two three four\nSubscribe"}),
        "thread": ({"posts": [post, {"content": "Thanks"}]}, {"posts": [post | {"author": "bo"}]}),
        "listing": ({"entries": [entry | {"price": "5"}]}, {"entries": [entry | {"price": "6"}, {"name": "Basket"}]}),
        "product": ({"specs": [{"name": "Weight", "value": "2 kg"}], "rating": 4.5}, {"rating": 4.5}),
    }
    labels, items = [], []
    for name, (label, item) in pages.items():
        labels.append({"url": f"https://a.example/{name}", "page": "a.html", "page_type": name, "labels": label})
        items.append({"url": f"https://a.example/{name}"} | item)
    (tmp_path / "a.html").write_text("<p>Text")
    (tmp_path / "schema.toml").write_text('[job]\nrooms = "integer"\nbrand = "integer"')
    for name, lines in {"labels.jsonl": labels, "items.jsonl": items}.items():
        (tmp_path / name).write_text("\n".join(map(json.dumps, lines)))
    outcome = run("vbspider", "evaluate", "labels.jsonl", "--items", "items.jsonl", "--format", "json")
    assert "no fields: colour" in outcome.err
    assert {name: (one["label"], one["answer"]) for name, (one,) in json.loads(outcome.out)["failures"].items()} == {
        "rooms": (3, 4),
        "content": (["Five six"], ["Subscribe"]),
        "posts": (["Thanks"], []),
        "post_author": (["ann"], ["bo"]),
        "entries": ([], ["Basket"]),
        "entry_price": (["5"], ["6"]),
        "specs": ([{"name": "Weight", "value": "2 kg"}], None),
    }
    table = run("vbspider", "evaluate", "labels.jsonl", "--items", "items.jsonl", "--field", "specs").out
    assert table.endswith("0.00  https://a.example/product\n      expected  Weight: 2 kg\n      got       nothing\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--split", "dev"], "no page"),
        (["--items", "Ash.html"], "line 1 is not JSON"),
        (["--items", "labels.jsonl", "--bare"], "leave out"),
        (["-o", "labels.jsonl"], "an input too"),
        (["--model", "nowhere"], "nowhere"),
        (["--type", "job"], "not a page type"),
        (["--items", "labels.jsonl", "--field", "colour"], "colour has no score"),
    ],
)
def test_bad_input_is_named(evaluate, arguments, message):
    outcome = evaluate(*arguments)
    assert outcome.code == 1 and message in outcome.err


@given(
    st.sampled_from(["title", "content", "main_text", "entries"]),
    st.lists(st.tuples(st.lists(TALLIES, min_size=1, max_size=3), st.integers(1, 3)), min_size=1, max_size=4),
)
def test_a_resample_scores_as_its_pages_would(name, drawn):
    sites, times = zip(*drawn, strict=True)
    pages = [tally for site, count in drawn for tally in site * count]
    assert resampled_f1(name, sites, np.array([times]))[0] == pytest.approx(add_up(name, pages).f1)


def test_completeness_counts_what_is_seen_and_finds_what_is_lost():
    html = """<!doctype html><style>h2::after { content: "four" }</style><h1>Plain <b>title</b></h1><h2>ab</h2>
        <p hidden>unseen</p><p style="opacity: 0">unseen</p><div style="height: 0; overflow: hidden"><p>unseen</div>
        <details><summary>cd</summary>unseen</details><select><option>Brand<option>unseen</select>"""

    async def measure():
        async with ScreenshotRenderer() as stage:
            page = SavedPage("https://a.example/", html, NoStyles(), FETCHED_AT)
            return await completeness.measure(stage, page, {"title": "Plain title", "brand": ["Brand"], "sku": ["x1"]})

    found = asyncio.run(measure())
    assert found.text == len("PlaintitleabfourcdBrand")
    assert found.lost == {"generated by CSS": 4, "in a form control": 5}
    assert (found.values, found.values_lost) == (2, 1)


def test_text_that_the_layout_misplaces_is_lost(render):
    snapshot = render("<p>Here</p>")
    seen = [["Here", 8, 8, 40, 26, "text"], ["Here", 8, 300, 40, 318, "text"]]
    assert completeness.compare(snapshot, seen, {}).lost == {"in no passage at its place": 4}


def test_a_stale_declared_price_is_a_disagreement(render):
    snapshot = render('<meta property="product:price:amount" content="20"><meta property="og:title" content="Pot">')
    item = {"name": "POT", "price": "18.00", "brand": "Undeclared"}
    assert consistency.with_declared(item, snapshot) == {"title": True, "price": False}


TRICKY = r"""<!doctype html><style>
    .md\:wide { padding: 30px } [class*="col-"] { margin-left: 70px } #lead > p { font-size: 25px }
    article div { padding-top: 9px } div:nth-of-type(2) { margin-left: 40px } .row { display: flex }
    @media (min-width: 10.5px) { nav b, a[href$=".row"] { font-size: 30px } } p::after { content: "} .row {" }
    </style><nav><b>Menu</b></nav><article id="lead"><p class="md:wide">One</p><div class="col-3"><p>Two</p></div>
    <header><p>Three</p></header><div class="row"><p>Four</p><p>Five</p></div></article>"""


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["", "news_en/news/flood-barrier-approved.html", "shop_zh/item/100231.html"])
def test_a_redesign_changes_the_markup_and_keeps_the_looks(render, name, seed):
    path = CHECKOUT / "sample_sites" / name
    page = read_page(path, root=path.parents[1]) if name else SavedPage("about:blank", TRICKY, NoStyles(), FETCHED_AT)
    changed = redesign(page, seed)
    before, after, unstyled = (
        render(one.html, one.url, one.styles)
        for one in (page, changed, replace(page, html=page.html.replace("class=", "x=")))
    )
    assert consistency.looks_kept(before, after) == 1 > consistency.looks_kept(before, unstyled)
    old, new = (json.loads(snapshot.layout) for snapshot in (before, after))
    assert old["head"] == new["head"]
    assert not {"article", "header"} & {box[1] for box in new["boxes"]} or name
    names = [{word for box in layout["boxes"] for word in box[2].split() if word[0] != "@"} for layout in (old, new)]
    assert len(names[0] & names[1]) <= len(names[0]) / 10  # roles stay
    assert changed.html == redesign(page, seed).html != redesign(page, seed + 1).html
    assert 'data-v="w"' in changed.html or not name
