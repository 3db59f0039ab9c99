"""A page is read as a reader at a desktop sees it, on any machine and after any other page."""

import json
import re

import pytest
from conftest import FETCHED_AT
from projects import ENVIRONMENT, by_path, run_spider
from stories import story

from vbspider.analysis import Options, analyse
from vbspider.blocks.snapshot import Snapshot
from vbspider.render.markup.renderer import lay_out

WORDS = "The lights will cost forty million pounds"
FADE = "@keyframes up {to {opacity: 1}} @keyframes blink {from {opacity: 0}}"
LAYERS = "@layer a, b; @import url(data:text/css,.x%7Bdisplay:none%7D) layer(b); @layer a {.x {display: block}}"
SENTENCE = f"<p class=x>{WORDS}, the harbour master said on Monday, and the work is to begin after the winter.</p>"
SAYING = SENTENCE + "<script>var say = (text) => document.querySelector('.x').append(` [${text}]`)</script>"


def with_part(part, css=""):
    return f"{story('Alby').replace('<p>Engineers', f'{part}<p>Engineers', 1)}<style>{css}</style>"


@pytest.mark.parametrize(
    ("css", "is_seen"),
    [
        ("@media (hover: hover) and (pointer: fine) {.x {display: none}}", False),
        ("@media (any-hover: none), (pointer: coarse), (pointer: none) {.x {display: none}}", True),
        (FADE + ".x {opacity: 0; animation: up 9s 9s forwards}", True),
        (FADE + ".x {animation: blink 9s infinite}", True),
        (FADE + ".x {opacity: 0; animation: up 9s}", False),
        (LAYERS, False),
    ],
    ids=["mouse", "touch", "fades in", "blinks", "falls back", "ordered layers"],
)
def test_styles_apply_as_at_a_desktop(render, css, is_seen):
    assert (WORDS in analyse(render(with_part(SENTENCE, css)), Options()).item.content) == is_seen


@pytest.mark.parametrize("path", ["static", "markup"])
@pytest.mark.parametrize(
    ("part", "is_read"),
    [
        (f"<noscript>{SENTENCE}</noscript>", False),
        (f"<noscript style='display: block'>{WORDS}</noscript>", False),
        (f"<p>The council met on Monday to hear of the plans for the quay. <noscript>{WORDS}</noscript></p>", False),
        (f"<noscript>{SENTENCE * 6}</noscript>", True),
    ],
    ids=["notice", "block", "in a line", "the text itself"],
)
def test_noscript_is_read_only_where_it_holds_the_text(render, path, part, is_read):
    html = with_part(part)
    markup = Snapshot("https://site.example/page", FETCHED_AT, json.dumps(lay_out(html)))
    assert (WORDS in analyse(render(html) if path == "static" else markup, Options()).item.content) == is_read


def test_the_language_of_a_page_does_not_choose_a_font_that_the_tab_would_keep(render):
    def boxes(language):
        return json.loads(render(f"<!doctype html><html lang={language}><p>A ★★★ 直</p><p>B <b>☆</b> C").layout)[
            "boxes"
        ]

    assert boxes("en") == boxes("zh-CN") == boxes("ja")


def text_after(run, tmp_path, site, mode="scripted", **settings):
    """What each page's script has written into its story, read in order in one tab."""
    requests = [{"url": site.url + path, "meta": {"vb_render": mode}} for path in site.pages if "." not in path]
    items = by_path(run_spider(run, tmp_path, requests, CONCURRENT_REQUESTS=1, **settings))
    return {path: re.findall(r"\[(.*)\]", item["content"]) for path, item in items.items()}


@pytest.mark.parametrize("mode", ["scripted", "playwright"])
def test_scripts_meet_the_same_browser_on_any_machine_and_after_any_page(serve, run, tmp_path, monkeypatch, mode):
    monkeypatch.setitem(ENVIRONMENT, "TZ", "Asia/Shanghai")
    code = """indexedDB.databases().then((stored) => {
        say([localStorage.length, sessionStorage.length, stored.length, new Date(0).getHours(),
            matchMedia('(hover: hover)').matches]);
        indexedDB.open('prices'); setTimeout(() => {}, 300);
        addEventListener('pagehide', () => localStorage.a = sessionStorage.a = 1) })"""
    site = serve(dict.fromkeys(("/a", "/b", "/c"), with_part(f"{SAYING}<script>{code}</script>")))
    assert text_after(run, tmp_path, site, mode) == {path: ["0,0,0,0,true"] for path in site.pages}


def test_a_script_is_decoded_as_html_says(serve, run, tmp_path):
    ways = {
        "page": ("gbk", "", "gbk"),
        "attribute": ("gbk", "charset=big5", "big5"),
        "module": ("gbk", "type=module", "utf-8"),
        "mark": ("gbk", "charset=gbk", "utf-8-sig"),
        "japanese": ("shift_jis", "", "shift_jis"),
    }
    site = serve()
    for name, (charset, attributes, encoding) in ways.items():
        html = with_part(f"{SAYING}<script {attributes} src=/{name}.js></script>").replace("utf-8", charset)
        site.answer(f"/{name}", html.encode(charset, "replace"), **{"Content-Type": f"text/html; charset={charset}"})
        site.answer(f"/{name}.js", "say('日本')".encode(encoding))
    assert text_after(run, tmp_path, site) == {f"/{name}": ["日本"] for name in ways}
