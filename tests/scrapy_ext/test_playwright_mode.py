"""VB_RENDER = "playwright", on the tests' own servers. A name under .example is public, and only their proxy has it."""

import asyncio
import gzip
import json
import signal
import socket
import time
from collections import Counter
from contextlib import suppress
from io import BytesIO

import psutil
import pytest
from conftest import Reply
from network import Proxy
from projects import ENVIRONMENT, by_path, run_spider, samples, stat
from stories import SENTENCES, headline, index, story

from vbspider import Extractor
from vbspider.errors import InputError
from vbspider.fetch.guard import AddressGuard, AddressRange
from vbspider.fetch.network import SharedNetwork
from vbspider.scrapy_ext.navigation.guard_proxy import GuardProxy

MODE = {"VB_RENDER": "playwright"}
LOGIN = """
import scrapy, vbspider
from scrapy_playwright.page import PageMethod

class Own(scrapy.Spider):
    name = "own"
    custom_settings = {{"VB_RENDER_URLS": {{"/members": "playwright"}}}}

    async def start(self):
        steps = [PageMethod("fill", "input", "edith"), PageMethod("click", "button")]
        steps.append(PageMethod("wait_for_url", "**/home"))
        meta = {{"vb_render": "playwright", "playwright_page_methods": steps}}
        yield scrapy.Request("{url}/sign-in", self.signed_in, meta=meta)

    def signed_in(self, response):
        yield {{"url": response.url, "greeting": response.css("h1::text").get()}}
        yield from response.follow_all(["/members", "/plain"])
        yield scrapy.FormRequest("{url}/members?post", formdata={{"town": "Brack"}})

    async def parse(self, response):
        item = await vbspider.read(response)
        yield {{"url": response.url, "title": item.title, "path": response.meta["vb_path"]}}
"""


def folded(town):
    """A story whose later paragraphs come a moment after a click, behind a notice that covers the page."""
    html = story(town)
    for sentence in SENTENCES[2:]:
        html = html.replace(f"<p>{sentence.format(town)}</p>", "")
    more = f"""<button class=more onclick="setTimeout(async () => {{
        document.querySelector('.article-body').innerHTML += await (await fetch('/rest?{town}')).text(); this.remove()
        }}, 300)">More</button><div style="position:fixed;inset:0;background:white">
        <button id=agree onclick="this.parentElement.remove()">Agree</button></div>"""
    return html.replace("</article>", f"{more}</article>")


def rest(request):
    return "".join(f"<p>{sentence.format(request.path.partition('?')[2])}</p>" for sentence in SENTENCES[2:])


def test_the_crawl_command_clicks_and_scrapy_rules_on_every_redirect(serve, run):
    site = serve({"/a": folded("Alby"), "/b": folded("Brack"), "/rest": rest, "/closed": story("Closed")})
    site.pages["/"] = index(["/a", "/to-a", "/to-b", "/to-closed", "/to-denied", "/report"] * 2)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    site.answer("/report", b"%PDF-1.4", **{"Content-Type": "application/pdf"})
    for name in ("a", "b", "closed", "denied"):
        site.answer(f"/to-{name}", status=301, Location=f"/{name}")
    settings = ["-sAUTOTHROTTLE_ENABLED=0", "-sSTATS_DUMP=1", "-sVB_TIMEOUT=120", "-sVB_TABS=1", "-sVB_WORKERS=1"]
    options = ["--type", "news", "--click", "#agree", "--click", "button.more", "--deny", "/denied"]
    outcome = run("vbspider", "crawl", site.url, *options, *settings, env=ENVIRONMENT)
    items = by_path(outcome)
    assert len(outcome.items) == 2
    for path, town in (("/a", "Alby"), ("/b", "Brack")):
        assert items[path]["content"].splitlines() == [sentence.format(town) for sentence in SENTENCES]
    asked = Counter(site.paths)
    assert [asked[path] for path in ("/a", "/b", "/report", "/closed", "/denied")] == [1, 1, 1, 0, 0]
    headers = dict(site.requests)
    assert headers["/a"]["Sec-Fetch-Mode"] == "navigate" and headers["/a"]["User-Agent"].startswith("vbspider/")
    assert "Sec-Fetch-Mode" not in headers["/robots.txt"]


def test_a_login_in_the_browser_holds_for_later_requests_of_either_kind(serve, run, tmp_path):
    def members(request):
        town = request.body.decode().partition("=")[2] or "Alby"
        return story(town) if "user=edith" in request.headers.get("Cookie", "") else Reply(status=403)

    def sign_in(request):
        return Reply(status=303, headers={"Location": "/home", "Set-Cookie": f"{request.body.decode()}; HttpOnly"})

    site = serve({"/session": sign_in, "/home": "<h1>Welcome</h1>", "/members": members, "/plain": members})
    site.pages["/form"] = "<form method=post action=/session><input name=user><button>Sign in</button></form>"
    site.answer("/sign-in", status=302, Location="/form")
    outcome = run_spider(run, tmp_path, LOGIN.format(url=site.url), JOBDIR="job")
    items = by_path(outcome)
    assert items.pop("/home")["greeting"] == "Welcome"
    assert {path: (item["title"], item["path"]) for path, item in items.items()} == {
        "/members": (headline("Alby"), "playwright"),
        "/members?post": (headline("Brack"), "playwright"),
        "/plain": (headline("Alby"), "static"),
    }
    assert stat(outcome, "vb/tabs_opened") == 5 and not stat(outcome, "scheduler/unserializable")


def test_each_page_starts_from_the_saved_login_and_from_nothing_else(serve, run, tmp_path):
    script = "<script>fetch('/seen?' + localStorage.token + localStorage.length); localStorage.visited = 1</script>"
    site = serve({"/a": story("Alby", head=script), "/seen": "{}"})
    saved = {"cookies": [], "origins": [{"origin": site.url, "localStorage": [{"name": "token", "value": "abc"}]}]}
    (tmp_path / "login.json").write_text(json.dumps(saved))
    contexts = {"default": {"storage_state": "login.json", "user_agent": "Mine"}}
    settings = MODE | {"PLAYWRIGHT_CONTEXTS": contexts, "CONCURRENT_REQUESTS": 1}
    assert len(run_spider(run, tmp_path, [f"{site.url}/a"] * 2, **settings).items) == 2
    seen = [(path, headers["User-Agent"]) for path, headers in site.requests if path.startswith("/seen")]
    assert seen == [("/seen?abc1", "Mine")] * 2


def test_a_public_page_reaches_no_private_server_and_keeps_its_headers_to_itself(serve, run, tmp_path):
    private, other = serve({"/": story("Secret")}), serve({"/frame": "<p>Hello</p>"})
    loads = f"""<link rel=stylesheet href="{private.url}/a.css"><link rel=stylesheet href="/to-private">
        <iframe src="{private.url}/"></iframe><iframe src="http://other.example/frame"></iframe>
        <a id=out target=_blank href="{private.url}/pop-up">Open</a>
        <script>fetch("/data"); fetch("/to-other"); fetch("/to-private"); fetch("{private.url}/data");
        setTimeout(() => (location = "http://other.example/away"), 200)</script>"""
    public = serve({"/a": story("Alby").replace("</main>", f"</main>{loads}"), "/data": "{}"})
    public.answer("/to-private", status=302, Location=private.url)
    public.answer("/to-other", status=302, Location="http://other.example/data")
    proxy = Proxy({"news.example": public, "other.example": other, private.server_port: private}, login="me:a@b")
    meta = {"proxy": proxy.url.replace("//", "//me:a%40b@"), "vb_click": "#out"}
    requests = [
        {"url": f"http://news.example/{path}", "meta": meta, "headers": {"X-Key": "k"}} for path in ("a", "to-private")
    ]
    try:
        outcome = run_spider(run, tmp_path, requests, **MODE)
    finally:
        proxy.shutdown()
        proxy.server_close()
    assert [item["title"] for item in by_path(outcome).values()] == [headline("Alby")], outcome.err
    assert private.connections == 0 and stat(outcome, "vb/blocked/address") >= 6
    assert {path: headers["X-Key"] for path, headers in other.requests} == {"/frame": None, "/data": None}
    assert dict(public.requests)["/data"]["X-Key"] == "k"


def test_a_socket_passes_the_guard_proxy_and_an_unread_answer_holds_no_page_up(serve, run, tmp_path):
    other = serve()  # only the crawl's own resolver knows the name, so the browser cannot have connected by itself
    script = f"<script>new WebSocket('ws://chat.internal:{other.server_port}/talk'); fetch('/unread')</script>"
    site = serve({"/a": story("Alby", head=script), "/unread": Reply("{}", headers={"Cache-Control": "no-store"})})
    outcome = run_spider(run, tmp_path, [f"{site.url}/a"], **MODE, VB_TIMEOUT=20)
    assert by_path(outcome)["/a"]["title"] == headline("Alby")
    assert (other.paths, stat(outcome, "vb/never_quiet")) == (["/talk"], 0)


def test_a_body_that_comes_long_after_its_headers_is_waited_for(serve, run, tmp_path):
    def slow(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n" + b" " * 2000)
        time.sleep(1.5)
        request.wfile.write(pages["/news/orchard.json"].body)
        request.wfile = BytesIO()  # the server's own answer goes nowhere
        return ""

    pages = samples("news")
    site = serve(pages | {"/news/orchard.json": slow})
    outcome = run_spider(run, tmp_path, [f"{site.url}/news/body.html"], **MODE)
    assert "basket of fruit" in by_path(outcome)["/news/body.html"]["content"]


def test_limits_failures_and_the_cache(serve, run, tmp_path):
    tries = iter([Reply(status=503), story("Brack")])
    chinese = story("临江", head="<meta charset=gbk>").encode("gb18030")
    site = serve(samples("shop") | {"/busy": lambda _: next(tries), "/huge": story("Huge") + " " * 200_000})
    site.answer("/packed", gzip.compress(chinese), **{"Content-Encoding": "gzip"})
    site.answer("/shop/prices.json", status=503)
    site.pages["/a"] = story("Alby", head="<script>fetch('/ran')</script>")
    with socket.socket() as unused:  # bound, so that no other server has this port, but not listening
        unused.bind(("127.0.0.1", 0))
        requests = [site.url + path for path in ("/a", "/busy", "/huge", "/packed", "/shop/flask.html")]
        requests += [f"http://127.0.0.1:{unused.getsockname()[1]}/"]
        settings = MODE | {"DOWNLOAD_MAXSIZE": 100_000, "HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path)}
        outcome = run_spider(run, tmp_path, requests, HTTPCACHE_IGNORE_HTTP_CODES="503", RETRY_TIMES=1, **settings)
    items = {"/" + item["url"].split("/", 3)[3]: item for item in outcome.items}
    assert set(items) == {"/a", "/busy", "/packed", "/shop/flask.html"}, outcome.err
    assert items["/packed"]["title"] == headline("临江")
    assert (items["/shop/flask.html"]["price"], items["/shop/flask.html"]["incomplete"]) == (None, "failed_request")
    assert "download max size" in outcome.err and "no connection" in outcome.err
    assert stat(outcome, "retry/count") == 2

    site.requests.clear()
    again = run_spider(run, tmp_path, [f"{site.url}/a"], **settings)
    assert (again.items, site.paths, stat(again, "vb/browsers_started")) == ([items["/a"]], [], 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"VB_BROWSER_PATH": "/no/browser"}, "which is not a program"),
        ({"VB_CLICK": "p >>> !", "PLAYWRIGHT_LAUNCH_OPTIONS": {"timeout": 60_000}}, "cannot be clicked"),
        ({"VB_CLICK": [3]}, "VB_CLICK cannot be read"),
        ({"PLAYWRIGHT_CONTEXTS": {"default": {"user_data_dir": "profile"}}}, "use storage_state"),
    ],
)
def test_a_fault_that_every_page_would_meet_ends_the_crawl_with_one_message(serve, run, tmp_path, settings, message):
    site = serve({"/a": story("Alby")})
    outcome = run_spider(run, tmp_path, [f"{site.url}/a"] * 2, **MODE, **settings)
    assert (outcome.code, outcome.err.count(message), "Traceback" in outcome.err) == (1, 1, False), outcome.err


def started_since(others, having):
    for process in set(psutil.Process().children(recursive=True)) - others:
        with suppress(psutil.Error):
            if having in (line := " ".join(process.cmdline())) and "--type=" not in line:
                yield process


@pytest.mark.parametrize(
    ("part", "sign", "browsers"),
    [
        ("--remote-debugging-pipe", signal.SIGSTOP, 2),
        ("--remote-debugging-pipe", signal.SIGKILL, 2),
        ("run-driver", signal.SIGKILL, 2),
        ("run-driver", signal.SIGINT, 1),
    ],
    ids=["frozen browser", "killed browser", "killed driver", "Ctrl-C"],
)
def test_a_page_outlives_what_befalls_its_browser(serve, run, tmp_path, part, sign, browsers):
    def signal_once(_):
        if len(site.paths) == 1:
            for process in list(started_since(others, part)):
                process.send_signal(sign)
        return story("Alby")

    site, others = serve({"/a": signal_once}), set(psutil.Process().children(recursive=True))
    settings = {"PLAYWRIGHT_LAUNCH_OPTIONS": {"timeout": 60_000}, "DOWNLOAD_TIMEOUT": 8, "RETRY_TIMES": 0}
    outcome = run_spider(run, tmp_path, [f"{site.url}/a"], **MODE, **settings)
    assert [item["title"] for item in outcome.items] == [headline("Alby")], outcome.err
    assert (outcome.code, stat(outcome, "vb/browsers_started"), "Traceback" in outcome.err) == (0, browsers, False)


def test_a_context_that_cannot_be_opened_costs_its_own_page(serve, run, tmp_path):
    site = serve({"/a": story("Alby"), "/b": story("Brack")})
    bad = {"url": f"{site.url}/a", "meta": {"playwright_context_kwargs": {"storage_state": "lost.json"}}}
    outcome = run_spider(run, tmp_path, [bad, f"{site.url}/b"], **MODE)
    assert ([item["title"] for item in outcome.items], stat(outcome, "vb/browsers_started")) == ([headline("Brack")], 1)
    assert "lost.json" in outcome.err


@pytest.mark.quick
def test_only_a_crawl_has_the_mode():
    with pytest.raises(InputError, match="render is 'playwright'"):
        Extractor(render="playwright")


@pytest.mark.quick
@pytest.mark.parametrize("host", ["127.0.0.1", "printer.internal"])
@pytest.mark.parametrize(("page", "reaches"), [(AddressRange.PUBLIC, False), (AddressRange.PRIVATE, True)])
def test_the_guard_proxy_connects_only_within_the_range_of_its_pages(serve, host, page, reaches):
    site = serve({"/": "Hello"})

    async def resolve(name):
        return ["127.0.0.1"]

    async def get():
        proxy = GuardProxy(SharedNetwork(AddressGuard(resolve), Counter()))
        reader, writer = await asyncio.open_connection("127.0.0.1", (await proxy.url(page)).rpartition(":")[2])
        writer.write(
            b"\x05\x01\x00\x05\x01\x00\x03" + bytes([len(host)]) + host.encode() + site.server_port.to_bytes(2)
        )
        if (await reader.readexactly(12))[3] == 0:
            writer.write(b"GET / HTTP/1.0\r\n\r\n")
        answer = await reader.read()
        writer.close()
        await proxy.close()
        return answer

    assert (asyncio.run(get()).endswith(b"Hello"), site.connections) == (reaches, int(reaches))
