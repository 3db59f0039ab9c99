"""Proxies, cookies, headers, robots.txt and the address guard, on both paths."""

import asyncio
import gzip
import socket
from base64 import b64encode
from collections import Counter

import pytest
from conftest import Reply
from network import Proxy
from projects import by_path, run_spider, stat
from stories import CSS, headline, story

from vbspider.errors import PageError
from vbspider.fetch.guard import AddressGuard
from vbspider.fetch.network import Refused
from vbspider.runtime.web import Web


@pytest.fixture
def proxy():
    proxies = []
    yield lambda *arguments: proxies.append(Proxy(*arguments)) or proxies[-1]
    for one in proxies:
        one.shutdown()
        one.server_close()


def test_proxies_headers_and_robots(serve, proxy, run, tmp_path):
    cdn = serve({"/static.css": CSS, "/scripted.css": CSS, "/lib.js": "", "/landed": "{}"})
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /private", "/data": "{}", "/own.css": CSS})
    site.answer("/hop", status=302, Location=f"{cdn.url}/landed")
    for mode in ("static", "scripted"):
        site.pages[f"/{mode}"] = story(
            mode,
            head=f"""<link rel=stylesheet href="{cdn.url}/{mode}.css"><link rel=stylesheet href=/private.css>
            <link rel=stylesheet href="/own.css?{mode}"><script src="{cdn.url}/lib.js"></script><script>
            fetch("/data", {{method: "POST", body: "q"}}); fetch("/hop", {{mode: "no-cors"}}); fetch("/private");
            new WebSocket("{cdn.url.replace("http", "ws")}/socket"); navigator.sendBeacon("/beacon");
            fetch("/data?" + navigator.userAgent + "," + navigator.language)</script>""",
        )

    proxies = {
        mode: proxy({site.server_port: site, cdn.server_port: cdn}, f"{mode}:secret") for mode in ("static", "scripted")
    }
    headers = {"Authorization": "Bearer token", "X-Key": "key", "User-Agent": "own/1", "Accept-Language": "cy"}
    requests = [
        {
            "url": f"{site.url}/{mode}",
            "headers": headers,
            "meta": {"vb_render": mode, "proxy": one.url.replace("//", f"//{one.login}@")},
        }
        for mode, one in proxies.items()
    ]
    outcome = run_spider(run, tmp_path, requests, ROBOTSTXT_OBEY=True, CLOSESPIDER_PAGECOUNT=5)

    assert sorted(by_path(outcome)) == ["/scripted", "/static"]
    assert "'finish_reason': 'finished'" in outcome.err
    assert stat(outcome, "response_received_count") == 4  # with two robots.txt
    assert sorted(cdn.paths) == ["/landed", "/lib.js", "/robots.txt", "/scripted.css", "/static.css"]
    assert cdn.connections == 5
    assert {"/data", "/data?own/1,cy"} <= set(site.paths)
    assert not {"/private", "/private.css", "/beacon"} & set(site.paths)
    for server in (site, cdn):
        for path, sent in server.requests:
            assert sent["Via"], path
            if path != "/robots.txt":  # which both pages share
                assert sent["Via"] == proxies["static" if "static" in path else "scripted"].url, path
                assert (sent["User-Agent"], sent["Accept-Language"]) == ("own/1", "cy")
                assert (sent["Authorization"], sent["X-Key"]) == (
                    ("Bearer token", "key") if server is site else (None,) * 2
                )
    assert "secret" not in outcome.err + outcome.out


def test_what_a_page_loads_is_retried_unless_it_is_posted(serve, run, tmp_path):
    def second_time(body):
        return lambda request: body if site.paths.count(request.path) > 1 else Reply(status=503)

    head = '<link rel=stylesheet href=/a.css><script src="/a.js"></script>'
    script = 'fetch("/got"); fetch("/posted", {method: "POST"})'
    site = serve({"/page": story("Alby", head=head), "/a.css": second_time(CSS), "/a.js": second_time(script)})
    site.pages |= {"/got": second_time("{}"), "/posted": second_time("{}")}
    outcome = run_spider(run, tmp_path, [f"{site.url}/page"], VB_RENDER="scripted")
    assert list(by_path(outcome)) == ["/page"]
    assert Counter(site.paths) == {"/page": 1, "/a.css": 2, "/a.js": 2, "/got": 2, "/posted": 1}


def test_secrets_stay_out_of_logs_items_and_recordings(serve, proxy, run, tmp_path):
    baked = {"Set-Cookie": "session=hush-cookie"}
    site = serve({"/a.css": Reply(CSS, headers=baked)})
    site.answer("/page", story("Alby", head="<link rel=stylesheet href=/a.css>"), **baked)
    through = proxy({site.server_port: site}, "me:hush-proxy")
    logins = {"page": through.login, "refused": "me:hush-wrong"}
    requests = [
        {"url": f"{site.url}/{path}", "meta": {"proxy": through.url.replace("//", f"//{login}@"), "vb_render": mode}}
        for path, login in logins.items()
        for mode in ("static", "scripted")
    ]
    with socket.socket() as closed:  # bound and not listening, so the upload fails
        closed.bind(("127.0.0.1", 0))
        feed = f"ftp://me:hush-ftp@127.0.0.1:{closed.getsockname()[1]}/items.jsonl"
        outcome = run_spider(run, tmp_path, requests, "-o", feed, VB_WARC_DIR="warc", LOG_LEVEL="DEBUG")
    recorded = gzip.decompress(next((tmp_path / "warc").iterdir()).read_bytes()).decode(errors="replace")
    assert len(outcome.items) == 2
    assert "ftp://127.0.0.1" in outcome.err
    for secret in ("hush", b64encode(through.login.encode()).decode()):
        assert secret not in outcome.out + outcome.err + recorded


COOKIES = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        for user in ("ann", "bob", "cy", "dee"):  # more jars than tabs
            yield scrapy.Request(f"URL/login?{user}", self.signed_in, meta={"cookiejar": user})

    def signed_in(self, response):
        meta = {"cookiejar": response.meta["cookiejar"], "vb_render": "scripted"}
        yield scrapy.Request(f"URL/page?{meta['cookiejar']}", meta=meta)

    def parse(self, response):
        yield vbspider.Page(response)
        user = response.meta["cookiejar"]
        yield scrapy.Request(f"URL/after?{user}", lambda response: None, meta={"cookiejar": user})
"""


def test_cookies_go_both_ways_and_stay_in_their_jar(serve, run, tmp_path):
    def setting(name, flags=""):
        return lambda request: Reply("{}", headers={"Set-Cookie": f"{name}={request.path.partition('?')[2]}{flags}"})

    script = """<script>const user = location.search.slice(1);
        document.cookie = `saw=${document.cookie.replace("=", ":")}${localStorage.last ?? ""}`;
        localStorage.last = user;
        document.cookie = "page=; max-age=0"; fetch("/api?" + user)</script>"""
    site = serve({"/login": setting("session", "; HttpOnly"), "/api": setting("api"), "/after": ""})
    site.pages["/page"] = lambda request: Reply(story("Alby", head=script), headers=setting("page")(request).headers)
    outcome = run_spider(run, tmp_path, COOKIES.replace("URL", f"http://localhost:{site.server_port}"))

    assert len(by_path(outcome)) == 4
    sent = {path: set((headers["Cookie"] or "").split("; ")) for path, headers in site.requests}
    for user in ("ann", "bob", "cy", "dee"):
        assert sent[f"/api?{user}"] == {f"session={user}", f"saw=page:{user}"}
        assert sent[f"/after?{user}"] == {f"session={user}", f"saw=page:{user}", f"api={user}"}


def test_a_public_page_reaches_no_private_address(serve, proxy, run, tmp_path):
    inside = serve({"/secret.css": CSS, "/secret.js": "", "/secret": story("Secret")})
    (tmp_path / "secret.css").write_text("h1 { display: none }")
    named = f"http://db.internal:{inside.server_port}"
    head = f"""<link rel=stylesheet href="{(tmp_path / "secret.css").as_uri()}"><link rel=stylesheet href=/hop.css>
        <link rel=stylesheet href="{inside.url}/secret.css"><style>@import "{named}/secret.css";</style>
        <script src="{named}/secret.js"></script><script src="/hop.js"></script>
        <script>fetch("{named}/secret"); fetch("/hop"); new WebSocket("{inside.url.replace("http", "ws")}");
        new Worker(URL.createObjectURL(new Blob(['fetch("{inside.url}/secret")'])));
        onload = () => (location = "/hop")</script>"""
    page = story("Alby", head=head).replace(
        "</main>", f'</main><iframe src="{named}/secret"></iframe><iframe src=/hop>'
    )
    public = serve({"/static": page, "/scripted": page})
    for suffix in ("", ".css", ".js"):
        public.answer(f"/hop{suffix}", status=302, Location=f"{named}/secret{suffix}")
    intranet = serve(
        {"/a.css": CSS, "/wiki": story("Wiki", head='<link rel=stylesheet href="//cdn.internal:PORT/a.css">')}
    )
    intranet.pages["/wiki"] = intranet.pages["/wiki"].replace("PORT", str(intranet.server_port))
    through = proxy({"public.example": public, inside.server_port: inside})  # it would let them in
    paths = {"static": "static", "scripted": "scripted", "hop": "auto"}
    requests = [
        {"url": f"http://public.example/{path}", "meta": {"proxy": through.url, "vb_render": mode}}
        for path, mode in paths.items()
    ]
    outcome = run_spider(
        run, tmp_path, [*requests, f"http://wiki.internal:{intranet.server_port}/wiki"], ROBOTSTXT_OBEY=True
    )

    titles = {path: item["title"] for path, item in by_path(outcome).items()}
    assert titles == {"/static": headline("Alby"), "/scripted": headline("Alby"), "/wiki": headline("Wiki")}
    assert inside.connections == 0
    assert {"/hop.css", "/hop.js", "/hop"} <= set(public.paths)
    assert stat(outcome, "vb/blocked/address") >= 8
    assert "/a.css" in intranet.paths


LINKING = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        for path in ("hop", "links"):
            yield scrapy.Request(f"http://public.example/{path}", meta={"proxy": "PROXY"})

    def parse(self, response):
        yield vbspider.Page(response)
        yield from response.follow_all(css="nav a", meta={"vb_render": True})
"""


def test_the_guard_needs_no_referer_and_gives_no_item_of_a_plain_requests_redirect(serve, proxy, run, tmp_path):
    inside, public = serve({"/landed": story("Secret"), "/linked": story("Secret")}), serve()
    public.answer("/hop", status=302, Location=f"{inside.url}/landed")
    public.answer("/links", story("Alby", links=[f"{inside.url}/linked"]), **{"Referrer-Policy": "no-referrer"})
    through = proxy({"public.example": public, inside.server_port: inside})
    outcome = run_spider(run, tmp_path, LINKING.replace("PROXY", through.url))
    assert list(by_path(outcome)) == ["/links"]
    assert inside.paths == ["/landed"]  # the project's own request is not ours to stop
    assert (stat(outcome, "vb/blocked/address"), stat(outcome, "vb/dropped/not_allowed")) == (2, 1)


NAMES = {"public.example": ["93.184.216.34"], "wiki.internal": ["10.0.0.7"], "both.example": ["93.184.216.34", "::1"]}


async def stand_in(name):
    return NAMES.get(name, [])


@pytest.mark.parametrize(
    ("page", "url", "allowed"),
    [
        ("public.example", "https://public.example/a", True),
        ("public.example", "http://wiki.internal/", False),
        ("public.example", "http://both.example/", False),
        ("both.example", "http://both.example/", False),
        ("public.example", "http://[::ffff:10.0.0.1]/", False),
        ("public.example", "http://[64:ff9b::a00:1]/", False),
        ("public.example", "http://[fe80::1]/", False),
        ("public.example", "http://100.64.0.1/", False),
        ("public.example", "http://0.0.0.0/", False),
        ("public.example", "http://unknown.example/", False),
        ("wiki.internal", "http://192.168.0.1/", True),
        ("wiki.internal", "http://public.example/", True),
        ("wiki.internal", "http://169.254.0.9/", False),
        ("wiki.internal", "file:///a.css", False),
    ],
)
def test_the_guard_checks_resolved_addresses(page, url, allowed):
    assert (
        asyncio.run(AddressGuard(stand_in).allows(f"http://{page}/", url)) is allowed
    )  # it only checks: nothing is sent


def test_the_guard_holds_outside_a_crawl(serve, proxy, monkeypatch):
    inside, public = serve({"/a.css": CSS}), serve({"/a.css": CSS})
    public.answer("/hop", status=302, Location=f"{inside.url}/a.css")
    monkeypatch.setenv("http_proxy", proxy({"outside.example": public, inside.server_port: inside}).url)
    monkeypatch.setenv("no_proxy", "")

    async def main():
        web = Web(stand_in)
        try:
            with pytest.raises(PageError, match="may not lead to"):
                await web.page("http://outside.example/hop", "auto")
            network = web.network("http://outside.example/")
            sheet = await network.get("http://outside.example/a.css")
            with pytest.raises(Refused):
                await network.get("http://outside.example/hop")
            return bool(sheet), web.shared.counts
        finally:
            await web.close()

    found, counts = asyncio.run(main())
    assert (found, inside.connections) == (True, 0)
    assert counts >= Counter({"blocked/address": 1})
