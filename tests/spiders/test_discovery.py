"""Finding pages: sitemaps, feeds, duplicates, traps and politeness."""

import gzip
import time
from datetime import UTC, datetime

import pytest
from conftest import Reply
from stories import index, story

from vbspider.errors import InputError, PageError
from vbspider.spiders.discovery.indexes import read_index
from vbspider.spiders.limits import read_max_pages, read_since
from vbspider.spiders.page_numbers import likely_first

SITE = "https://site.example"
DAY = datetime(2025, 3, 12, tzinfo=UTC)
RSS = """<?xml version="1.0" encoding="{encoding}"?><rss version="2.0"><channel><title>新闻</title><link>{site}/</link>
    <item><link><![CDATA[{site}{path}]]></link><pubDate>Wed, 12 Mar 2025 08:00:00 +0800</pubDate></item>
    </channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="replies" href="/replies"/><link href="{path}"/>
    <updated>2025-03-12T00:00:00Z</updated></entry></feed>"""
NEWS = """<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="n" xmlns:image="i"><url>
    <image:image><image:loc>{site}/a.jpg</image:loc></image:image><loc> {site}{path} </loc>
    <n:news><n:publication_date>2025-03-12</n:publication_date></n:news></url></urlset>"""


def sitemap(kind, entries):
    root = {"url": "urlset", "sitemap": "sitemapindex"}[kind]
    rows = "".join(f"<{kind}><loc>{url}</loc><lastmod>{day}</lastmod></{kind}>" for url, day in entries.items())
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'


@pytest.mark.parametrize("template", [RSS, ATOM, NEWS], ids=["rss", "atom", "news"])
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: f"\ufeff\r\n{text}".encode(),
        lambda text: gzip.compress(text[:50].encode()) + gzip.compress(text[50:].encode()) + b"\n<!-- cached -->",
    ],
    ids=["plain", "gzip", "bom", "gzip members and a comment"],
)
def test_indexes_as_sites_serve_them(template, save):
    text = template.format(site=SITE, path="/a?b=1&c=2", encoding="utf-8")
    assert read_index(save(text), f"{SITE}/list").pages == [(f"{SITE}/a?b=1&c=2", DAY)]


def test_other_files_are_no_index():
    assert (
        read_index(RSS.format(site=SITE, path="/新", encoding="gbk").encode("gbk"), SITE).pages[0].url == f"{SITE}/新"
    )
    assert read_index(story("Alby").encode(), SITE) is None
    for body in (gzip.compress(bytes(70 * 2**20), 1), gzip.compress(b"<urlset>")[:12]):
        with pytest.raises(PageError):
            read_index(body, SITE)


@pytest.mark.parametrize(
    ("later", "first"),
    [("/a?page=2", "/a"), ("/a/page/3/", "/a"), ("/71_2.html", "/71.html"), ("/a?id=2", None), ("/2025/03/12/a", None)],
)
def test_the_guess_at_a_first_page(later, first):
    assert likely_first(SITE + later, 20) == (first and SITE + first)


def test_bad_limits_are_refused():
    assert read_since("0d") == datetime.now(UTC).date().isoformat()
    for read, text in [(read_since, "yesterday"), (read_since, "9" * 20 + "d"), (read_max_pages, "-1")]:
        with pytest.raises(InputError, match=text):
            read(text)


class Endless(dict):
    """A site whose calendar and filters go on for ever."""

    def get(self, path, default):
        if path.startswith("/calendar/"):
            links = {"Next": f"/calendar/{int(path.rpartition('/')[2]) + 1}"}
        elif path.startswith("/find"):
            links = {f"Size {n}": f"{path}{'&' if '?' in path else '?'}f{len(path)}={n}" for n in range(3)}
        else:
            return super().get(path, default)
        menu = "".join(f'<li><a href="{url}">{text}</a></li>' for text, url in links.items())
        return (
            f"<!doctype html><title>Events</title><h1>Events</h1><p>Nothing is planned. Try again.</p><ul>{menu}</ul>"
        )


def test_finding_pages(serve, crawl):
    site, fed, mapped, small = serve(), serve(), serve(), serve()
    canonical = f'<link rel=canonical href="{site.url}/linked">'
    home = '<link rel=canonical href="/">'  # as on sites that get it wrong
    site.pages = Endless(
        {
            "/": index(["/linked?utm_source=home", "/linked", "/print/linked", "/undated", "/2019/05/01/early"])
            .replace("<h1>", '<link rel=alternate type="application/atom+xml" href=/feed><h1>')
            .replace("<ul>", "<nav><a href=/calendar/100>Events</a> <a href=/find>Find</a></nav><ul>"),
            "/robots.txt": f"User-agent: *\nsitemap: {site.url}/maps.xml",
            "/maps.xml": sitemap(
                "sitemap", {f"{site.url}/new.xml.gz": "2025-03-12", f"{site.url}/old.xml": "2019-01-01"}
            ),
            "/new.xml.gz": gzip.compress(
                sitemap("url", {f"{site.url}/mapped": "2025-03-12", f"{site.url}/stale": "2019-01-01"}).encode()
            ),
            "/feed": ATOM.format(path="/fed"),
            "/linked": story("Linkby", head=canonical),
            "/print/linked": story("Linkby", head=canonical),
            "/undated": story("Oldby").replace("2025", "2019"),
            "/mapped": story("Mapton", head=home),
            "/fed": story("Fedwick", head=home),
        }
    )
    fed.pages = {"/rss": RSS.format(site=fed.url, path="/a", encoding="utf-8"), "/a": story("Alby", links=["/b"])}
    mapped.pages = {"/map.xml": sitemap("url", {f"{mapped.url}/c": "2025-03-12"}), "/c": story("Corran")}
    small.pages = {"/": index(["/busy"]), "/busy": Reply("", 429, {"Retry-After": 9999})}
    starts = f"start={site.url}/,{fed.url}/rss,{mapped.url}/map.xml,{small.url}/"
    outcome = crawl("news_vb", "-a", starts, "-a", "since=2025-01-01")

    assert (outcome.code, outcome.err.count("no item was found")) == (1, 1), outcome.err  # on the busy site
    assert "Traceback" not in outcome.err
    assert sorted(item["title"].split()[3] for item in outcome.items) == [
        "Alby",
        "Corran",
        "Fedwick",
        "Linkby",
        "Mapton",
    ]
    assert not {"/old.xml", "/stale", "/2019/05/01/early", "/linked?utm_source=home"} & set(site.paths)
    assert "/b" not in fed.paths
    assert small.paths.count("/busy") == 1
    assert 0 < sum(path.startswith("/calendar") for path in site.paths) < 30
    assert 0 < sum(path.startswith("/find") for path in site.paths) < 120


def test_the_budget_goes_to_items_and_the_rest_waits_for_the_next_run(serve, crawl, tmp_path):
    towns = [f"/news/town-{letter}" for letter in "abcde"]
    site = serve()
    menu = "<nav>" + "".join(f"<a href=/about-{letter}>About</a> " for letter in "abc") + "</nav>"
    site.pages = {town: story(town) for town in towns}
    times = []

    def busy_at_first(request):
        times.append(time.monotonic())
        return index(towns).replace("<h1>", f"{menu}<h1>") if times[1:] else Reply("", 503, {"Retry-After": 2})

    site.pages["/news"] = busy_at_first
    command = ["news_vb", "-a", f"start={site.url}/news", "-s", f"VB_STATE_DIR={tmp_path}"]
    first = crawl(*command, "-a", "max_pages=4")
    assert len(first.items) == 3, first.err
    assert times[1] - times[0] >= 2
    site.pages["/news"] = index(towns[:1])
    assert sorted(item["url"] for item in first.items + crawl(*command).items) == [site.url + town for town in towns]


def test_a_parameter_that_makes_duplicates_is_dropped(serve, crawl):
    site = serve()
    links = [f"/story?from={letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]
    site.pages = {"/news": index(links), "/story": story("Alby", head=f'<link rel=canonical href="{site.url}/story">')}
    outcome = crawl("news_vb", "-a", f"start={site.url}/news", "-s", "CONCURRENT_REQUESTS=1", "-s", "VB_WORKERS=1")
    assert len(outcome.items) == 1
    assert len(site.paths) < len(links) / 2
