"""A static tab is sent less than the page, and gives the same snapshot."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbspider.render.chromium import slimming
from vbspider.render.chromium.slimming import SMALL_PAGE, slim_css, slim_html
from vbspider.render.scripts import find_scripts

CODE, PAYLOAD = "work(1 < 2);" * 30, "A" * 2000
UNREAD = [
    f"<script>{CODE}</script>",
    f'<SCRIPT type="text/x" data-a=">">{CODE} "datePublished": "2026-05-04", {CODE}</SCRIPT >',
    f'<svg width=90 height=40><title>Logo</title><g><path d="{PAYLOAD}"/></g></svg>',
    f'<svg><style>b {{ display: none }}</style><path d="{PAYLOAD}"></path></svg>',
    f'<img src="data:image/png;base64,{PAYLOAD}" data-src=/real.jpg width=80 height=60>',
    f"<style>p {{ background: red url(data:image/png;base64,{PAYLOAD}); margin: 30px }}</style>",
    f'<iframe title=" srcdoc=a" srcdoc="<p>{CODE}" width=90></iframe>',
]
READ = [
    f'<script type="application/ld+json">{{"text": "{PAYLOAD}"}}</script>',
    f'<script type="math/tex">{CODE}</script>',
    f"<script src=/katex.js></script><script>delimiters: [{CODE}]</script>",
    f"<script><!-- <script>{CODE}</script> --></script>",
    '<meta name=a content="the <b> and <script> tags">',
    "<!-- <script> -->",
    f"<textarea><script>{CODE}</textarea>",
    f"<xmp><script>{CODE}</script></xmp>",
    f"<pre>data:image/png;base64,{PAYLOAD}</pre>",
    f'<img itemprop=image src="data:image/png;base64,{PAYLOAD}">',
    "<svg><path d=M/><p>Out of the drawing</p></svg>",
    "<svg/>",
    '<p title=it\'s>Text with <b>bold</b>, a < b and "quotes"',
]


@pytest.fixture
def any_size(monkeypatch):
    monkeypatch.setattr(slimming, "SMALL_PAGE", 0)


@pytest.mark.parametrize("part", UNREAD, ids=range(len(UNREAD)))
def test_what_is_never_read_is_not_sent(any_size, part):
    assert len(slim_html(f"<p>Text{part}")) < 120


@pytest.mark.parametrize("part", READ, ids=range(len(READ)))
def test_the_rest_is(any_size, part):
    page = f"{part}<p>{CODE}</script>"
    assert slim_html(page) == page


def test_a_long_menu_is_cut_where_its_reading_ends(render):
    options = "".join(f"<option value={number}>Size {number}</option>\n" for number in range(5000))
    page = f"<p>Choose <select name=size>{options}</select> now"
    assert slim_html(page).count("<option") == 100
    layout = json.loads(render(page).layout)
    assert [text for text, _ in layout["controls"][0][4]] == [f"Size {number}" for number in range(100)]
    assert layout["passages"][0][1] == "Choose now"


def test_a_picture_that_gives_its_box_a_size_stays():
    css = f"a::before {{ content: url(data:image/png;base64,{PAYLOAD}) }}"
    assert slim_css(css) == css


@settings(max_examples=40)
@given(st.lists(st.sampled_from(UNREAD + READ), min_size=2, max_size=8))
def test_the_snapshot_is_the_same(render, parts):
    page = "<!doctype html><body>" + "<p>Between <b>parts</b></p>".join(parts)
    assert len(page) < SMALL_PAGE  # and so it is sent whole
    assert json.loads(render(f"{page}<!--{' ' * SMALL_PAGE}-->").layout) == json.loads(render(page).layout)


@pytest.mark.parametrize(
    "piece",
    [
        "<",
        "<a ",
        '<a b="',
        "<!--",
        "<svg>",
        "<svg><g ",
        "<svg><style>",
        "<img ",
        "<script>",
        "<select>",
        "<option>",
    ],
)
def test_unclosed_markup_takes_no_more_time_than_its_length(piece):
    page, started = piece * (2_000_000 // len(piece)), time.process_time()
    assert slim_html(page) == page
    find_scripts(page, "https://site.example/")
    assert time.process_time() - started < 10


def test_a_script_in_a_comment_is_no_script():
    page = (
        "<!--[if IE]><script src=/old.js></script><![endif]--><!--><script src=/new.js></script><!-- <script src=/a.js>"
    )
    assert find_scripts(page, "https://site.example/").linked[0] == "https://site.example/new.js"
