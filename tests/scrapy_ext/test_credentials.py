"""The headers that a user gives for a site reach no other host, and the pauses that its servers ask for are kept."""

import json
import time

import pytest
from conftest import Reply
from projects import by_path, run_spider
from site_pages import product
from stories import story

SECRETS = {"Authorization": "Bearer hush", "X-Api-Key": "hush", "Cookie": "session=hush", "Accept-Language": "cy"}
MODES = pytest.mark.parametrize("mode", ["scripted", "playwright"])


def secrets_seen(site):
    return [(path, name) for path, headers in site.requests for name, value in headers.items() if "hush" in value]


@MODES
def test_a_sites_headers_reach_no_other_host(serve, run, tmp_path, mode):
    site, other, moved = serve(), serve({"/a.css": "", "/a.js": "", "/data": ""}), serve()
    loads = "".join(
        f'<link rel=stylesheet href="{base}/a.css"><script src="{base}/a.js"></script>'
        f'<script>fetch("{base}/data", {{mode: "no-cors"}})</script>'
        for base in (other.url, "/hop")
    )
    site.pages |= {f"/hop{path}": Reply(status=302, headers={"Location": other.url + path}) for path in other.pages}
    site.pages |= {"/story": story("Alby", head=loads), "/away": Reply(status=302, headers={"Location": moved.url})}
    site.pages["/robots.txt"] = Reply(status=302, headers={"Location": f"{other.url}/rules.txt"})
    moved.pages["/"] = story("Brack", head="<link rel=stylesheet href=/own.css>")
    requests = [{"url": site.url + path, "headers": {"X-Token": "hush"}} for path in ("/story", "/away")]
    settings = {"DEFAULT_REQUEST_HEADERS": SECRETS, "VB_RENDER": mode, "ROBOTSTXT_OBEY": True}
    requests = [one | {"meta": {"vb_render": mode}} for one in requests]
    assert by_path(run_spider(run, tmp_path, requests, **settings)).keys() == {"/story", "/"}
    assert {"/a.css", "/a.js", "/data", "/rules.txt"} <= set(other.paths)
    assert {"/robots.txt", "/own.css"} <= set(moved.paths)
    assert secrets_seen(other) + secrets_seen(moved) == []
    assert {headers["X-Api-Key"] for _, headers in site.requests} == {"hush"}
    assert {headers["Accept-Language"] for _, headers in other.requests} == {"cy"}


def test_a_sitemap_on_another_host_gets_no_key(serve, crawl):
    site, other = serve(), serve()
    site.pages["/"] = "<h1>Estuary Post</h1>"
    site.pages["/robots.txt"] = f"Sitemap: {other.url}/map.xml"
    site.pages["/news/alby"] = Reply(status=302, headers={"Location": f"{site.url}/news/alby-quay"})
    site.pages["/news/alby-quay"] = story("Alby")
    other.answer(
        "/map.xml", f"<urlset><url><loc>{site.url}/news/alby</loc></url></urlset>", **{"Content-Type": "text/xml"}
    )
    options = "-s", f"DEFAULT_REQUEST_HEADERS={json.dumps(SECRETS)}", "-s", "VB_RENDER=markup"
    assert len(crawl("news_vb", "-a", f"start={site.url}/", *options).items) == 1
    assert "/map.xml" in other.paths
    assert secrets_seen(other) == []
    assert {headers["X-Api-Key"] for _, headers in site.requests} == {"hush"}


@MODES
@pytest.mark.parametrize("seconds", [2, 900])
def test_data_requests_keep_retry_after(serve, crawl, tmp_path, mode, seconds):
    times = []

    def basket(_):
        times.append(time.monotonic())
        return Reply("{}", 429, {"Retry-After": seconds}) if len(times) == 1 else "{}"

    pages = {f"/{name}": product(name) + "<script>fetch('/basket')</script>" for name in ("Kettle", "Teapot")}
    site = serve(pages | {"/basket": basket})
    (tmp_path / "urls.txt").write_text("\n".join(site.url + path for path in pages))
    options = "-s", f"VB_RENDER={mode}", "-s", "CONCURRENT_REQUESTS=1"
    assert len(crawl("product_vb", "-a", f"urls={tmp_path / 'urls.txt'}", *options).items) == 2
    assert (len(times) > 1) == (seconds == 2)
    assert all(later - times[0] >= seconds for later in times[1:])
