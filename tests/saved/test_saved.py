import gzip
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from archives import SITE, css, html, sheet, warc

from vbspider.errors import InputError
from vbspider.saved import read_input, read_page

CHINESE = '<meta charset="gbk"><p>港口委员会周二投票决定重建北码头。</p>'


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_page_reads_the_same_however_it_was_saved(tmp_path, encoding, pack):
    (tmp_path / "page").write_bytes(pack(CHINESE.encode(encoding)))
    assert read_page(tmp_path / "page").html == CHINESE


def test_the_encoding_argument_overrules_the_page(tmp_path):
    (tmp_path / "page").write_bytes(CHINESE.replace("gbk", "big5").encode("gbk"))
    assert "北码头" in read_page(tmp_path / "page", encoding="gbk").html


def test_stylesheets_beside_a_page_are_read_and_none_outside_its_folder(tmp_path):
    folder = tmp_path / "saved"
    (folder / "故事_files").mkdir(parents=True)
    (folder / "故事_files/a b.css").write_text("inside")
    (tmp_path / "outside.css").write_text("outside")
    (folder / "link.css").symlink_to(tmp_path / "outside.css")
    (folder / "故事.html").write_text(f"<!-- saved from url=(0031){SITE}/news/story -->\n<p>text")
    page = read_page(folder / "故事.html")
    assert page.url == f"{SITE}/news/story"
    assert sheet(page, f"{SITE}/news/%E6%95%85%E4%BA%8B_files/a%20b.css") == "inside"
    for url in (f"{SITE}/outside.css", f"{SITE}/news/link.css", f"{SITE}/news/%2e%2e%2foutside.css"):
        assert sheet(page, url) is None
    assert sheet(read_page(folder / "故事.html", "file:///x.html"), (tmp_path / "outside.css").as_uri()) is None


def test_a_folder_is_read_in_order_past_bad_files_and_without_frames(tmp_path):
    for name in ("b.HTM", "a.html", "a_files/frame.html", "deep/c.html", "._a.html", "site.css"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"<p>{name}")
    (tmp_path / "ab.html").write_text("")
    errors = []
    pages = list(read_input(tmp_path, on_error=lambda _, error: errors.append(str(error))))
    assert [page.html for page in pages] == ["<p>a.html", "<p>b.HTM", "<p>deep/c.html"]
    assert errors == [f"{tmp_path / 'ab.html'}: the file is empty"]
    assert sheet(pages[2], "file:///site.css") == sheet(pages[2], (tmp_path / "site.css").as_uri()) == "<p>site.css"


def test_mhtml(tmp_path):
    message = EmailMessage()
    message["Date"] = "Mon, 6 May 2024 07:08:09 -0000"
    message.add_related(CHINESE, subtype="html", charset="gbk", headers=[f"Content-Location: {SITE}/story"])
    message.add_related("linked", subtype="css", headers=[f"Content-Location: {SITE}/a.css?v=1|2"])
    message.add_related("inline", subtype="css", cid="<css-1@mhtml.blink>")
    (tmp_path / "page.mht").write_bytes(message.as_bytes().replace(b"\n", b"\r\n"))
    page = read_page(tmp_path / "page.mht")
    assert (page.url, page.html.strip()) == (f"{SITE}/story", CHINESE)
    assert page.fetched_at == datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
    assert sheet(page, f"{SITE}/a.css?v=1%7C2").strip() == "linked"
    assert sheet(page, "cid:css-1@mhtml.blink").strip() == "inline"


@pytest.mark.parametrize(("packed", "pack"), [(False, bytes), (True, bytes), (False, gzip.compress)])
def test_warc(tmp_path, packed, pack):
    records = [
        css("/before.css", b"old"),
        ("/one", "200 OK", {"Content-Type": "text/html", "Content-Encoding": "gzip"}, gzip.compress(b"<p>one")),
        ("/moved.css", "301 Moved", {"Location": "/after.css", "Content-Type": "text/html"}, b"<p>moved"),
        css("/after.css", b"after"),
        ("/gone", "404 Not Found", {"Content-Type": "text/html"}, b"<p>gone"),
        css("/before.css", b"new"),
        html("/two", CHINESE.encode("gbk")),
    ]
    (tmp_path / "crawl").write_bytes(pack(warc(*records, packed=packed)))
    skipped = []
    one, two = read_input(tmp_path / "crawl", on_error=lambda url, error: skipped.append((url, error.reason)))
    assert (one.url, one.html, two.html) == (f"{SITE}/one", "<p>one", CHINESE)
    assert one.fetched_at == datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
    assert sheet(one, f"{SITE}/moved.css") == "after"
    assert [sheet(page, f"{SITE}/before.css") for page in (one, two)] == ["old", "new"]
    assert one.styles.scope != two.styles.scope
    assert skipped == [(f"{SITE}/gone", "error_page")]


@pytest.mark.parametrize("packed", [False, True])
def test_a_cut_warc_gives_the_pages_before_the_cut_then_an_error(tmp_path, packed):
    whole = warc(html("/one"), html("/two"), packed=packed)
    last = warc(html("/three", bytes(range(256))), packed=packed)
    for length in range(2, len(last) - 30):
        (tmp_path / "cut").write_bytes(whole + last[:length])
        pages = read_input(tmp_path / "cut")
        assert [next(pages).url, next(pages).url] == [f"{SITE}/one", f"{SITE}/two"]
        with pytest.raises(InputError, match="cut short"):
            next(pages)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.7 <</Type", "not HTML"),
        (b'{"html": "<p>"}', "not HTML"),
        (gzip.compress(b"<p>" * 999)[:-12], "damaged"),
        (warc(html("/one")), "WARC"),
    ],
    ids=["empty", "pdf", "json", "gzip", "warc"],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, data, message):
    (tmp_path / "bad.html").write_bytes(data)
    with pytest.raises(InputError, match=f"bad.html: .*{message}"):
        read_page(tmp_path / "bad.html")
