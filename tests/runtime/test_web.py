"""The downloads of `vbspider extract` and the API."""

import asyncio
from base64 import b64encode
from io import BytesIO

import pytest
from network import Proxy
from stories import story

from vbspider.errors import PageError
from vbspider.runtime.web import Web


def download(url):
    async def page():
        web = Web()
        try:
            return await web.page(url, "static")
        finally:
            await web.close()

    return asyncio.run(page())


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("/a%2Cb%2Fc%7E?from=a%2Fb%3Ac&q=%D0%C2+x", None),
        ("/a;b=c,d?e[]=f&g", None),
        ("/新闻 稿?q=新#part", "/%E6%96%B0%E9%97%BB%20%E7%A8%BF?q=%E6%96%B0"),
        ("/a/../b/./c", "/b/c"),
        ("", "/"),
    ],
)
def test_an_address_is_requested_as_a_browser_would(serve, given, sent):
    site = serve({sent or given: "<p>text"})
    site.answer("/moved", status=302, Location=(given or "/").encode().decode("latin-1"))
    download(site.url + given)
    download(f"{site.url}/moved")
    assert site.paths == [sent or given, "/moved", sent or given]


def test_a_redirect_to_an_address_in_gbk_keeps_its_bytes(serve):
    site = serve({"/%D0%C2": "<p>text"})
    site.answer("/moved", status=302, Location="/新".encode("gbk").decode("latin-1"))
    assert download(f"{site.url}/moved").document.html == "<p>text"


@pytest.mark.parametrize(
    ("refresh", "body", "ends_at"),
    [
        ("0; url=/b", story("Alby"), "/b"),
        ("8;URL='b'", "<p>This story has moved.", "/b"),
        ("8; url=/b", story("Alby"), "/a"),
        ("90; url=/b", "<p>A brief.", "/a"),
        ("1", "<p>Live scores", "/a"),
        ("1; url=/a#top", "<p>Live scores", "/a"),
        ("0; url=app:open", "<p>text", "/a"),
    ],
    ids=range(7),
)
def test_a_meta_refresh_is_followed_where_it_is_a_redirect(serve, refresh, body, ends_at):
    site = serve({"/a": f'<meta http-equiv="Refresh" content="{refresh}">{body}', "/b": "<p>text"})
    assert download(f"{site.url}/a").document.url == site.url + ends_at


def test_long_and_many_headers(serve):
    site = serve()
    site.answer("/", "<p>text", Link="x" * 60_000, **{f"X-{number}": number for number in range(200)})
    assert download(site.url).document.html == "<p>text"


def test_only_the_logins_in_the_address_and_in_the_proxy_variable_are_sent(serve, monkeypatch, tmp_path):
    site = serve({"/": "<p>text"})
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login made password up\ndefault login made password up\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    download(site.url)
    download(site.url.replace("//", "//ann:p%40ss@"))
    proxy = Proxy({site.server_port: site}, login="bob:word")
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//bob:word@"))
    monkeypatch.setenv("no_proxy", "")
    download(site.url)
    proxy.shutdown()
    proxy.server_close()
    sent = [(headers["Authorization"], headers["Via"]) for _, headers in site.requests]
    assert sent == [(None, None), (f"Basic {b64encode(b'ann:p@ss').decode()}", None), (None, proxy.url)]


def test_utf8_is_read_as_utf8_whatever_is_declared(serve):
    site = serve()
    site.answer("/", '<meta charset="gbk"><p>北码头', **{"Content-Type": "text/html; charset=ISO-8859-1"})
    assert download(site.url).document.html.endswith("北码头")


def test_a_download_that_is_cut_short_is_not_taken_for_whole(serve):
    site = serve()
    site.answer("/short", "<html><p>text", **{"Content-Length": 999})
    with pytest.raises(PageError, match="download failed"):
        download(f"{site.url}/short")


def test_a_page_of_no_announced_length_that_lacks_its_end_says_so_everywhere(serve, run, crawl, tmp_path):
    def unmeasured(body):
        def answer(request):
            request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + body.encode())
            request.wfile = BytesIO()  # for the usual answer, which follows
            return ""

        return answer

    site = serve({"/whole": unmeasured(story("Alby")), "/cut": unmeasured(story("Esk")[:-200])})
    urls = [f"{site.url}/whole", f"{site.url}/cut"]
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    crawled = crawl("news_vb", "-a", f"urls={tmp_path / 'urls.txt'}", "-s", f"VB_WARC_DIR={tmp_path / 'warc'}")
    extracted = run("vbspider", "extract", *urls, "warc")
    found = sorted((item["url"], item["incomplete"]) for item in crawled.items + extracted.items)
    assert found == [(urls[1], "truncated")] * 3 + [(urls[0], None)] * 3, crawled.err + extracted.err
