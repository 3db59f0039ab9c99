"""Input past a limit, pages in other scripts and encodings, and text that a spreadsheet would run."""

import csv
import gzip
import io
import json
import re
from decimal import Decimal

import pytest
from conftest import Reply
from hostile import article, headline
from hypothesis import given
from hypothesis import strategies as st
from projects import by_path, run_spider

from vbspider.errors import InputError, PageError
from vbspider.render.limits import check_size
from vbspider.saved import inputs, read_input, warc
from vbspider.schema.items import Post
from vbspider.schema.serialise import json_line
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.product import ProductItem
from vbspider.scrapy_ext.feeds import CsvExporter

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


def record(kind, body):
    head = f"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: https://site.example/\r\nContent-Type: {kind}\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body + b"\r\n\r\n"


def multipart(number):
    return b"Content-Type: multipart/related; boundary=b%d.\n\n--b%d.\n" % (number, number)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gzip.compress(b"<p>" + bytes(2**22)), "larger than 2 MB"),
        (lambda: gzip.compress(record("video/mp4", bytes(2**23))), "unpacks to more than 200 times"),
        (lambda: b"WARC/1.0\r\nWARC-Type: " + b"x" * 2**21, "more than 1 MB of headers"),
        (lambda: record("application/x-vbspider-snapshot", gzip.compress(bytes(2**22))), "layout is larger than 2 MB"),
        (lambda: multipart(0) + b"\n--b0.\n" * 30_000, "more than 20,000 parts"),
        (lambda: b"".join(map(multipart, range(1200))), "nested hundreds deep"),
    ],
)
def test_a_file_that_expands_past_a_limit_is_refused_by_name(tmp_path, monkeypatch, make, message):
    for module in (inputs, warc):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 2**21)
    (tmp_path / "big").write_bytes(make())
    with pytest.raises(InputError, match=f"big: .*{message}"):
        list(read_input(tmp_path / "big"))


def rows(*items):
    exporter = CsvExporter(file := io.BytesIO())
    for item in items:
        exporter.export_item(item)
    return list(csv.DictReader(io.StringIO(file.getvalue().decode(), newline="")))


@given(st.text("=+-@\t\r\n \"',a1"))
def test_no_csv_cell_starts_a_formula(text):
    [row] = rows(NewsItem(url="u", title=text, authors=[text, "b"], comments=[Post(content=text)], raw={"a": text}))
    assert not [cell for cell in row.values() if re.match(r"[\t\r]|\s*[-+=@]", cell)]
    assert row["title"] in (text, f"'{text}")
    assert json.loads(row["comments"])[0]["content"] == text


def test_a_csv_feed_keeps_each_types_fields_and_leaves_other_items_alone():
    assert rows(NewsItem(url="u"), ProductItem(url="u", price=Decimal("1E+3")))[1]["price"] == "1000"
    assert rows({"own": "=1"}) == [{"own": "=1"}]


def test_a_crawls_csv_feed_keeps_a_headline_from_running(serve, run, tmp_path):
    site = serve({"/": article("Alby").replace("Ferry to", "=SUM(1) Ferry to")})
    run("vbspider", "crawl", site.url, "--type", "news", "-sAUTOTHROTTLE_ENABLED=0", "-o", "items.csv")
    [row] = csv.DictReader(io.StringIO((tmp_path / "items.csv").read_text()))
    assert (row["title"], "price" in row) == (f"'=SUM(1) {headline('Alby')}", False)


@given(st.floats())
def test_no_line_holds_nan(number):
    line = json_line(NewsItem(url="u", confidence={"title": number}, extra={"own": [number]}))
    json.loads(line, parse_constant=pytest.fail)
