"""Feeds and sitemaps as untidy as sites serve them."""

from datetime import UTC, datetime

import pytest

from vbspider.spiders.discovery.indexes import read_index

SITE = "https://site.example"
PATHS = ["/show?cat=1&id=1", "/show?cat=1&copy=2&reg=3", "/新闻/镕"]
LINKS = [SITE + path for path in PATHS]
ESCAPED = [link.replace("&", "&amp;") for link in LINKS]


def rss(title="Fares rise", links=ESCAPED):
    items = "".join(f"<item><title>{title}</title><link>{link}</link></item>" for link in links)
    return f'<rss version="2.0"><channel><link>{SITE}/</link>{items}</channel></rss>'


def atom(title="Fares rise", links=ESCAPED):
    entries = "".join(f'<entry><title>{title}</title><link href="{link}"/></entry>' for link in links)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'


def urlset(title="Fares rise", links=ESCAPED):
    urls = "".join(f"<url><loc>{link}</loc><n:title>{title}</n:title></url>" for link in links)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="n">{urls}</urlset>'


def links_of(body, *content_type):
    body = body.encode() if isinstance(body, str) else body
    return [entry.url for entry in read_index(body, f"{SITE}/feeds/all", *content_type).pages]


every_kind = pytest.mark.parametrize("write", [rss, atom, urlset])


@every_kind
@pytest.mark.parametrize(
    "title", ["Fares&nbsp;rise &eacute;", "Q&A", "1 < 2", "one<br>two", "bell\x08 &#8;", "<![CDATA[a & b]]>", "<b>x"]
)
def test_an_untidy_title_costs_no_link(write, title):
    assert links_of(write(title)) == links_of(write(title, LINKS)) == LINKS


@every_kind
@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("gb2312", "gbk"), ("gbk", "utf-8"), ("utf-16", "utf-16"), ("utf-16", "utf-16-be"), ("utf-16", "utf-8")],
)
def test_encodings(write, declared, encoding):
    assert links_of(f'<?xml version="1.0" encoding="{declared}"?>{write("朱镕基")}'.encode(encoding)) == LINKS


@every_kind
def test_a_charset_that_only_the_header_gives(write):
    assert links_of(write().encode("gbk"), "text/xml; charset=gbk") == LINKS


@every_kind
@pytest.mark.parametrize("before", ["\n\n", "\ufeff\ufeff", "<br />\n<b>Warning</b>: Undefined variable<br />\n"])
def test_what_a_script_printed_around_it_is_ignored(write, before):
    assert links_of(f'{before}<?xml version="1.0"?>{write()}<script>count()</script>') == LINKS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sitemap_in_plain_text(encoding):
    assert links_of(("\r\n\r\n".join(LINKS) + "\r\n").encode(encoding)) == LINKS


def test_relative_links_start_from_xml_base_or_else_from_the_feed():
    entries = '<entry><link href="a"/></entry><entry xml:base="2025/"><link href="b"/></entry>'
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/">{entries}</feed>'
    assert links_of(feed) == [f"{SITE}/blog/a", f"{SITE}/blog/2025/b"]
    assert links_of(rss(links=["a", "/b"])) == [f"{SITE}/feeds/a", f"{SITE}/b"]


def test_which_link_of_an_entry_is_its_page():
    items = [
        f"<link>https://feeds.example/1</link><feedburner:origLink>{SITE}/1</feedburner:origLink>",
        f'<enclosure url="{SITE}/2.mp3"/><guid>{SITE}/2</guid>',
        f"<guid>{SITE}/?p=3</guid><link><![CDATA[{SITE}/3?a=1&b=2]]></link>",
        f'<guid isPermaLink="false">{SITE}/?p=4</guid>',
        "<guid>5</guid>",
        "<link>javascript:void(0)</link>",
    ]
    feed = "".join(f"<item>{item}</item>" for item in items)
    feed = f'<rss xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0"><channel>{feed}</channel></rss>'
    assert links_of(feed) == [f"{SITE}/1", f"{SITE}/2", f"{SITE}/3?a=1&b=2"]


@pytest.mark.parametrize(
    "date", ["Wed, 12 Mar 2025 18:00:00 +0800", "2025-03-12 10:00:00", "12 Mar 2025 05:00 EST", "2025-03-12T10:00Z"]
)
def test_dates(date):
    feed = rss(links=LINKS[:1]).replace("</item>", f"<pubDate>{date}</pubDate></item>")
    index = read_index(feed.encode(), SITE)
    assert (index.pages[0].date, index.home) == (datetime(2025, 3, 12, 10, tzinfo=UTC), f"{SITE}/")


@every_kind
def test_entities_read_no_file_and_do_not_multiply(write, tmp_path):
    (tmp_path / "private").write_text("private")
    declared = f'<!DOCTYPE x [<!ENTITY a SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY b "many">]>'
    assert links_of(declared + write(links=[f"{SITE}/&a;&b;"])) in ([f"{SITE}/&a;&b;"], [f"{SITE}/&a&b"])


def test_a_page_that_quotes_a_feed_is_no_index():
    assert read_index(b'<!DOCTYPE html><html><textarea><?xml version="1.0"?>' + rss().encode(), SITE) is None
