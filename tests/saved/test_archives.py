"""Saved pages as real tools write them: WARC's codings, revisits and cuts, wget's mirrors and Chromium's MHTML."""

import gzip
import io
import shutil
import subprocess
import sys
import zlib
from importlib import import_module

import brotli
import pytest
from archives import SITE, css, html, sheet, warc
from conftest import CHECKOUT, Reply
from playwright.sync_api import sync_playwright
from stories import SENTENCES, headline, story
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from vbspider.cli.replay import replay
from vbspider.render.chromium.programs import candidates
from vbspider.saved import read_input, read_page

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
PAGE = ("<html><body>" + "".join(f"<p>第{n * n}段" for n in range(3000)) + "</body></html>").encode()
CODINGS = {
    "br": brotli.compress,
    "zstd": zstd.compress,
    "GZIP": gzip.compress,
    "deflate": zlib.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}
HIDDEN = "<p class=z9>Thank you for subscribing, and please look for our letter in your inbox tomorrow.</p>"
PROSE = "".join(
    f"<p>The harbour board met for the {n}th time, and again put off the vote on the quay.</p>" for n in range(4, 12)
)


@pytest.fixture
def read(tmp_path):
    """The pages of a WARC by path, and the reasons for which the others were left out."""

    def pages(data):
        (tmp_path / "crawl.warc").write_bytes(data)
        left = {}
        found = read_input(tmp_path / "crawl.warc", on_error=lambda url, error: left.update({url: error.reason}))
        return {page.url.removeprefix(SITE): page for page in found}, left

    return pages


def coded(path, body, coding, **headers):
    return path, "200 OK", {"Content-Type": "text/html", "Content-Encoding": coding} | headers, body


def chunked(body):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


@pytest.mark.parametrize("coding", CODINGS)
def test_a_body_is_unpacked_as_its_server_packed_it(read, coding):
    body = CODINGS[coding](PAGE)
    pages, left = read(
        warc(
            coded("/plain", body, coding),
            coded("/chunked", chunked(body), coding, **{"Transfer-Encoding": "Chunked"}),
            coded("/stored-unpacked", PAGE, coding),
            coded("/cut", body[: len(body) // 2], coding),
            coded("/noise", b"\0\1" + body[::-1], coding),
            ("/a.css", "200 OK", {"Content-Encoding": coding}, CODINGS[coding](b"p {}")),
        )
    )
    for path in ("/plain", "/chunked", "/stored-unpacked"):
        assert (pages[path].html, pages[path].incomplete) == (PAGE.decode(), None)
    assert left[f"{SITE}/noise"] == "bad_record"
    assert left.get(f"{SITE}/cut") == "bad_record" or pages["/cut"].incomplete == "truncated"
    assert sheet(pages["/plain"], f"{SITE}/a.css") == "p {}"


def test_an_unknown_coding_is_named_and_a_bomb_is_refused(read, monkeypatch):
    monkeypatch.setattr("vbspider.saved.warc.MAX_FILE_BYTES", 2**20)
    bombs = [coded(f"/{name}", CODINGS[name](b"<p>" * 2**20), name) for name in ("br", "zstd", "GZIP")]
    pages, left = read(warc(coded("/new", gzip.compress(PAGE), "dcb"), *bombs))
    assert (pages, list(left.values())) == ({}, ["bad_record", "too_large", "too_large", "too_large"])


def test_a_cut_record_says_so(read):
    cut, writer = PAGE[:1001].rstrip(b"<p>0123456789")[:-1], BufferWARCWriter(gzip=False)
    notes = {"WARC-Truncated": "length"}
    writer.write_record(
        writer.create_warc_record(f"{SITE}/marked", "resource", io.BytesIO(cut), len(cut), "text/html", notes)
    )
    kind = {"Content-Type": "text/html; charset=gbk"}
    pages, _ = read(
        writer.get_contents()
        + warc(
            ("/short", "200 OK", kind | {"Content-Length": str(len(PAGE))}, cut),
            ("/chunks", "200 OK", kind | {"Transfer-Encoding": "chunked"}, chunked(PAGE)[:1000]),
            ("/minified", "200 OK", kind | {"Content-Length": str(len(cut))}, cut),
            ("/minified-chunks", "200 OK", kind | {"Transfer-Encoding": "chunked"}, chunked(cut)),
        )
    )
    assert [page.incomplete for page in pages.values()] == ["truncated"] * 3 + [None] * 2
    assert all("第4段" in page.html for page in pages.values())


def test_a_revisit_is_read_from_its_original_wherever_that_is_in_the_file(read):
    originals = warc(coded("/one", gzip.compress(b"<p>one"), "gzip"), css("/a.css?v=1", b"p {}"), html("/two", b"<p>2"))
    digests = [line.split()[1].decode() for line in originals.splitlines() if line.startswith(b"WARC-Payload-Digest")]
    writer = BufferWARCWriter(gzip=False)
    for path, digest, original, status, kind in [
        ("/by-digest", digests[0], "/elsewhere", "200 OK", "text/html"),
        ("/not-modified", "sha1:NONE", "/two", "304 Not Modified", None),
        ("/a.css?v=2", digests[1], "/a.css?v=1", "200 OK", "text/css"),
        ("/a.png", "sha1:PICTURE", "/b.png", "200 OK", "image/png"),
        ("/lost", "sha1:LOST", "/elsewhere", "200 OK", "text/html"),
    ]:
        http = StatusAndHeaders(status, [("Content-Type", kind)] if kind else [], "HTTP/1.1")
        writer.write_record(
            writer.create_revisit_record(SITE + path, digest, SITE + original, "2024-05-06T07:08:09Z", http)
        )
    for data in (originals + writer.get_contents(), writer.get_contents() + originals):
        pages, left = read(data)
        texts = {path: page.html for path, page in pages.items()}
        assert texts == {"/one": "<p>one", "/by-digest": "<p>one", "/two": "<p>2", "/not-modified": "<p>2"}
        assert left == {f"{SITE}/lost": "bad_record"}
        assert sheet(pages["/one"], f"{SITE}/a.css?v=2") == "p {}"


def test_a_recording_of_format_1_is_replayed(extractor):
    """Release 0.1.0 wrote it: a story of two pages with a stylesheet, and one that a script writes."""
    pages = list(read_input(CHECKOUT / "tests/format1/recording.warc.gz"))
    assert "max-width" in sheet(pages[0], pages[0].url.replace("alby", "a.css"))
    joined, scripted = (item for _, item in replay(extractor, pages, "auto"))
    assert (joined.title, scripted.title) == (headline("Alby"), headline("Esk"))
    assert joined.extra["joined_urls"] == [f"{joined.url}?page=2"]
    for item, towns in ((joined, ["Alby", "Corran"]), (scripted, ["Esk"])):
        assert all(sentence.format(town) in item.content for town in towns for sentence in SENTENCES)
        assert item.incomplete is None


def story_with(town, body, head=""):
    return story(town, head=head).replace("</article>", f"{body}</article>")


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
@pytest.mark.parametrize(
    ("options", "given"),
    [
        ("", "mirror"),
        ("", "mirror/*"),
        ("-nH", "mirror"),
        ("-E -k -K", "mirror"),
        ("--restrict-file-names=windows", "mirror"),
        ("--warc-file=crawl", "crawl.warc.gz"),
    ],
)
def test_what_wget_saves(serve, extractor, tmp_path, options, given):
    site = serve()
    links = {
        "/news/plain": "/css/a.css?ver=1.2",
        "/story.php?id=7&from=a/b": f"{site.url}/css/b.css?v=%E6%96%B0",
        "/news/why-node.js": "../style.php?theme=a/b",
    }
    site.pages["/"] = "<!DOCTYPE html>" + "".join(f'<a href="{path}">story</a>' for path in links)
    for (path, href), town in zip(links.items(), ("Alby", "Corran", "Denholm"), strict=True):
        site.answer(
            path, story_with(town, HIDDEN, f'<link rel="stylesheet" href="{href}">'), **{"Content-Type": "text/html"}
        )
    for path in ("/css/a.css", "/css/b.css", "/style.php"):
        site.answer(path, ".z9 { display: none }", **{"Content-Type": "text/css"})
    command = ["wget", "-q", "--no-config", "--no-proxy", "-r", "-p", "-P", "mirror", *options.split(), site.url]
    subprocess.run(command, cwd=tmp_path, timeout=60)
    pages = [page for page in read_input(next(tmp_path.glob(given))) if "z9" in page.html]
    items = [item for _, item in extractor.extract_all(pages, page_type="news")]
    assert sorted(item.title.split()[3] for item in items) == ["Alby", "Corran", "Denholm"]
    assert [item.url for item in items if "subscribing" in item.content or item.incomplete] == []


def test_what_chromium_saves_as_mhtml(serve, extractor, tmp_path):
    site, other = serve(), serve({"/ad": PROSE.replace("harbour board", "advertiser")})
    link = '<link rel="stylesheet" href="/a.css">'
    attach = f"document.querySelector('x-text').attachShadow({{mode: 'closed'}}).innerHTML = '{PROSE}'"
    site.pages = {
        "/a.css": ".z9 { display: none }",
        "/text": link + PROSE + HIDDEN,
        "/framed": story_with(
            "Alby", f'<iframe src=/text width=700 height=400></iframe><iframe src="{other.url}/ad"></iframe>'
        ),
        "/shadow": story_with("Alby", f"<x-text></x-text><script>{attach}</script>"),
        "/menu": "<a href=/>Home</a>",
        "/whole": story_with("Alby", PROSE + HIDDEN, link),
        "/frameset": '<frameset cols="20%,*"><frame src=/menu><frame src=/whole></frameset>',
        "/gbk": Reply(
            story_with("Alby", f"{PROSE}<p>朱镕基</p>").encode("gb18030"),
            200,
            {"Content-Type": "text/html; charset=gbk"},
        ),
    }
    paths = ["/framed", "/shadow", "/frameset", "/gbk"]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=candidates()[0]).new_page()
        for path in paths:
            tab.goto(site.url + path)
            saved = tab.context.new_cdp_session(tab).send("Page.captureSnapshot")["data"]
            (tmp_path / f"{path[1:]}.mhtml").write_bytes(saved.encode())
    pages = [read_page(tmp_path / f"{path[1:]}.mhtml") for path in paths]
    assert [page.url for page in pages] == [site.url + path for path in paths]
    assert "朱镕基" in pages[-1].html
    for url, item in extractor.extract_all(pages, page_type="news"):
        assert "Alby" in item.title, url
        assert item.content.count("put off the vote") == 8, url
        assert "subscribing" not in item.content, url


def mhtml(*parts, start=""):
    body = "".join(f"--cut\nContent-Type: text/html\nContent-ID: <{name}>\n\n{text}\n" for name, text in parts)
    return f'MIME-Version: 1.0\nContent-Type: multipart/related; boundary=cut; start="{start}"\n\n{body}--cut--\n'


@pytest.mark.parametrize(("start", "text"), [("<b>", "<p>b"), ("b", "<p>b"), ("cid:b", "<p>b"), ("<c>", "<p>a")])
def test_the_page_of_an_mhtml_file_is_the_part_that_start_names(tmp_path, start, text):
    (tmp_path / "page").write_text(mhtml(("a", "<p>a"), ("b", "<p>b"), start=start))
    assert read_page(tmp_path / "page").html == text


def test_frames_that_name_each_other_are_read_once(tmp_path):
    frames = '<iframe src="cid:a"></iframe><iframe src="cid:b"></iframe>' * 9
    (tmp_path / "page").write_text(mhtml(("a", f"one{frames}"), ("b", f"two{frames}")))
    text = read_page(tmp_path / "page").html
    assert (text.count("one"), text.count("two")) == (1, 1)


def test_an_mhtml_file_that_ends_within_its_page_says_so(tmp_path):
    (tmp_path / "page").write_text(mhtml(("a", "<html><p>one<p>two</html>"))[:-20])
    assert read_page(tmp_path / "page").incomplete == "truncated"


@pytest.mark.parametrize(
    ("head", "identified", "body", "is_read"),
    [
        (
            "100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html",
            "",
            "<p>a",
            True,
        ),
        ("200 OK", "text/html", "<p>a", True),
        ("200 OK", "", "<!DOCTYPE html><p>a", True),
        ("200 OK", "", "GIF89a", False),
        ("200 OK\r\nContent-Type: text/plain", "text/html", "<html><p>a", False),
    ],
    ids=["interim answers", "typed by the archiver", "untyped", "an untyped picture", "the server's word counts"],
)
def test_which_records_are_pages(read, head, identified, body, is_read):
    block = f"HTTP/1.1 {head}\r\n\r\n{body}"
    fields = f"WARC-Type: response\r\nWARC-Target-URI: {SITE}/a\r\nWARC-Identified-Payload-Type: {identified}"
    pages, left = read(f"WARC/1.1\r\n{fields}\r\nContent-Length: {len(block)}\r\n\r\n{block}\r\n\r\n".encode())
    assert ([page.html for page in pages.values()], left) == ([body] * is_read, {})


@pytest.mark.parametrize(
    ("top", "own"),
    [
        (f"Content-Location: {SITE}/news/", "story"),
        (f"Content-Base: {SITE}/news/", "story"),
        (f"Content-Location: {SITE}/news/story", ""),
        ("Subject: none", f"{SITE}/news/story"),
    ],
)
def test_relative_locations_in_mhtml_are_resolved(tmp_path, top, own):
    page_part = f"--cut\nContent-Type: text/html\nContent-Location: {own}\n\n<p>Text\n"
    sheet_part = "--cut\nContent-Type: text/css\nContent-Location: ../site.css\n\np {}\n"
    file = tmp_path / "page.mht"
    file.write_text(f"{top}\nContent-Type: multipart/related; boundary=cut\n\n{page_part}{sheet_part}--cut--\n")
    page = read_page(file)
    assert (page.url, sheet(page, f"{SITE}/site.css")) == (f"{SITE}/news/story", "p {}")
