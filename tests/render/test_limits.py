"""Pages past a limit, and pages in other scripts and encodings."""

import pytest
from conftest import Reply
from hostile import article, headline
from projects import by_path, run_spider

from vbspider import Extractor
from vbspider.errors import PageError
from vbspider.render.limits import check_size
from vbspider.schema.serialise import json_line

TEXTS = {
    "gbk": (
        "zh-CN",
        "渡轮下月起每天开行两班",
        "市议会星期一宣布，开往海岛的渡轮将从下个月起每天开行两班，岛上居民对此表示欢迎。",
    ),
    "big5": (
        "zh-TW",
        "渡輪下月起每天開行兩班",
        "市議會星期一宣布，開往海島的渡輪將從下個月起每天開行兩班，島上居民對此表示歡迎。",
    ),
    "shift_jis": (
        "ja",
        "フェリーが来月から一日二便に",
        "市議会は月曜日、島へのフェリーを来月から一日二便にすると発表し、住民は歓迎している。",
    ),
    "windows-1251": (
        "ru",
        "Паром будет ходить дважды в день",
        "Паром на остров будет ходить дважды в день, сообщил совет в понедельник.",
    ),
    "windows-1256": (
        "ar",
        "العبارة ستبحر مرتين في اليوم",
        "أعلن المجلس يوم الاثنين أن العبارة إلى الجزيرة ستبحر مرتين في اليوم.",
    ),
    "windows-1255": ("he", "המעבורת תפליג פעמיים ביום", "המועצה הודיעה ביום שני כי המעבורת אל האי תפליג פעמיים ביום."),
}


def written(encoding, *, meta=True):
    language, title, sentence = TEXTS[encoding]
    head = f"<meta charset={encoding}>" * meta + f"<title>{title}</title>"
    paragraphs = "".join(f"<p>{sentence * number}</p>" for number in (2, 3, 4))
    direction = "rtl" if language in ("ar", "he") else "ltr"
    page = f"<!doctype html><html lang={language} dir={direction}>{head}<article><h1>{title}</h1>{paragraphs}</article>"
    return page.encode(encoding)


def assert_reads(encoding, title, content):
    assert (title, content.count(TEXTS[encoding][2])) == (TEXTS[encoding][1], 9)


@pytest.mark.parametrize("encoding", TEXTS)
def test_encodings_and_directions_through_the_api(extractor, serve, encoding):
    site = serve({"/": Reply(written(encoding, meta=False), 200, {"Content-Type": f"text/html; charset={encoding}"})})
    [(_, fetched)] = extractor.extract_all([site.url], page_type="news")
    for item in (extractor.extract(written(encoding), page_type="news"), fetched):
        assert_reads(encoding, item.title, item.content)


def test_encodings_and_directions_on_both_paths_of_a_crawl(serve, run, tmp_path):
    site = serve({f"/{encoding}": written(encoding) for encoding in TEXTS})
    requests = [
        {"url": f"{site.url}{path}?{mode}", "meta": {"vb_render": mode, "type": "news"}}
        for path in site.pages
        for mode in ("static", "scripted")
    ]
    items = by_path(run_spider(run, tmp_path, requests))
    assert len(items) == len(requests)
    for path, item in items.items():
        assert_reads(path[1:].partition("?")[0], item["title"], item["content"])


@pytest.mark.parametrize(
    ("html", "message"),
    [("<br>" * 300_001, "more than 300000 elements"), ("<div>" * 40_000 + "</div>" * 40_000, "nested deeper")],
    ids=["elements", "nesting"],
)
def test_markup_past_a_limit_is_refused_without_a_browser(html, message):
    with pytest.raises(PageError, match=message):
        check_size(html)
    check_size(f"<script>{html}</script><!-- {html} -->" + "<div><p><b>sloppy</div>" * 20_000)


def test_a_page_nested_as_deep_as_a_browser_allows_is_read(extractor):
    page = article("Alby").replace("<article>", "<div>a" * 2000 + "<article>")
    assert headline("Alby") in json_line(extractor.extract(page, page_type="news")).decode()


def test_a_page_that_fills_a_workers_memory_costs_only_itself():
    """The parser copies the open link, with its address, into each paragraph: 3 GB."""
    bomb = f"<p><a href={'a' * 60_000}>" + "<p>x" * 50_000
    with Extractor(render="markup", workers=1) as extractor:
        with pytest.raises(PageError, match="worker process died"):
            extractor.extract(bomb)
        assert extractor.extract(article("Alby")).title == headline("Alby")
