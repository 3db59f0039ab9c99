"""`vbspider map` on a local shop, and the crawls that it advises."""

import json
import re
import shlex

import gazette
import pytest
from browsing import browser_tab
from site_pages import canonical, frame, listing, product, small_links

from vbspider.schema.links import Link
from vbspider.spiders.advice import allowing, denying
from vbspider.spiders.discovery.patterns import AddressPattern, regex_of
from vbspider.spiders.mapping import MappedPage

FAST = ("-s", "AUTOTHROTTLE_ENABLED=0", "--render", "markup", "-q")
GOODS = ["kettle", "skillet", "casserole", "griddle", "wok", "saucepan", "roaster", "tagine"]
MARKUP = "<img src=x onerror=\"document.title='ran'\"></script>"
SITE = "https://shop.example"


def shop(goods=GOODS):
    paths = [f"/p/{name}" for name in goods]
    pages = {"/": listing(paths[:3], menu=["/c/pans"]), "/c/pans": listing(paths, "Pans")}
    for number, (name, path) in enumerate(zip(goods, paths, strict=True)):
        after = small_links([f"/print/{name}"])
        pages[path] = product(
            f"{name.title()} {MARKUP.replace('<', '&lt;')}", f"£{20 + number}.00", after, canonical(path)
        )
        pages[f"/print/{name}"] = pages[path]
    return pages


def test_a_crawl_with_the_advice_gives_the_things_and_skips_the_waste(run, serve):
    site = serve(shop())
    outcome = run("vbspider", "map", site.url, "--deny", "it's $HOME", *FAST)
    found = json.loads(outcome.out)
    assert (outcome.code, outcome.err, found["complete"]) == (0, "", True)
    template = found["templates"][0]
    assert (template["page_type"], template["pages"], template["fits"]) == ("product", 8, True)
    assert (template["coverage"]["price"], template["coverage"]["brand"]) == (1, 0)
    counts = {one["form"].partition("/")[2]: one["counts"] for one in found["patterns"]}
    assert counts["p/*"] == {"thing": 8}
    assert any(path.startswith("/print/") for path in site.paths)

    site.requests.clear()
    [crawl] = found["crawls"]
    items = run(*shlex.split(crawl["command"]), "-o", "-", *FAST).items
    assert crawl["allow"] == ["^https?://[^/]+/p/"] and "it's $HOME" in shlex.split(crawl["command"])
    assert sorted(item["url"] for item in items) == sorted(f"{site.url}/p/{name}" for name in GOODS)
    assert [path for path in site.paths if path.startswith("/print/")] == []


def test_the_page_loads_nothing_and_keeps_page_text_as_text(run, serve, tmp_path):
    site = serve(shop())
    assert run("vbspider", "map", site.url.replace("//", "//ann:secret@"), "-o", "out/map.HTML", *FAST).code == 0
    assert "secret" not in (tmp_path / "out/map.HTML").read_text()
    with browser_tab() as (tab, faults):
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "out/map.HTML").as_uri())
        assert "product: 8 pages" in tab.inner_text("#templates") and MARKUP in tab.inner_text("#templates")
        assert tab.inner_text("#crawls pre").startswith(f"vbspider crawl {site.url}")
        assert "deny" in tab.inner_text("#patterns")
        assert tab.title().startswith("vbspider") and not faults and requests == [tab.url]


def test_pages_count_as_what_the_profile_makes_of_them(run, serve):
    found = json.loads(run("vbspider", "map", serve(gazette.pages()).url, *FAST).out)
    assert [(one["page_type"], one["pages"]) for one in found["templates"] if one["things"]] == [("news", 12)]
    assert sum(one["counts"].get("thing", 0) for one in found["patterns"]) == 12
    assert sum(sum(one["counts"].values()) for one in found["patterns"]) == found["fetched"] == 16


def test_the_budget_is_kept_and_is_shared_among_kinds_of_address(run, serve):
    site = serve(shop([f"{size}-{name}" for size in ("small", "large", "deep", "flat") for name in GOODS]))
    found = json.loads(run("vbspider", "map", site.url, "--max-pages", 20, *FAST).out)
    assert (found["fetched"], found["complete"]) == (20, False)
    assert len([path for path in site.paths if path.startswith(("/p/", "/c/", "/print/"))]) <= 19
    assert any(path.startswith("/print/") for path in site.paths)


@pytest.mark.parametrize(
    ("pages", "options", "message"),
    [
        ({}, [], "404"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, [], "robots.txt"),
        ({"/": frame("Just a moment...", "<h1>Verify you are human</h1>")}, [], "it answers with a bot check"),
        (shop(), ["--max-pages", 0], "above 0"),
        (shop(), ["-o", "map.csv"], ".html or .json"),
        (shop(), ["-s", "VB_STATE_DIR=state"], "keeps no state"),
    ],
)
def test_without_a_map_there_is_an_error_and_the_old_file_stays(run, serve, tmp_path, pages, options, message):
    (tmp_path / "map.json").write_text("old")
    outcome = run("vbspider", "map", serve(pages).url, "-o", "map.json", *FAST, *options)
    assert outcome.code == 1 and message in outcome.err and "Traceback" not in outcome.err
    assert (tmp_path / "map.json").read_text() == "old"


def things(*paths):
    return [MappedPage(SITE + path, "product", "", True, 0, {}, [SITE + path]) for path in paths]


@pytest.mark.parametrize(
    ("seen", "unseen", "others"),
    [
        (["/p/pan-2", "/p/pot-3"], ["/p/kettle", "/p/kettle?size=2"], ["/pans", "/c/p/x"]),
        (["/zh/商品/壶", "/zh/商品/锅"], ["/zh/商品/碗"], ["/zh/about"]),
        (["/2024/05/fog", "/2025/01/tide"], ["/2019/11/gale"], ["/tag/fog"]),
        (["/i.php?do=item&id=1", "/i.php?id=2&do=item&from=3"], ["/i.php?id=9&do=item"], ["/i.php?do=shelf&id=1"]),
        (["/thread-1-1.html", "/thread-2-1.html"], ["/thread-77-1.html"], ["/forum-2-1.html"]),
    ],
)
def test_allow_covers_the_things_that_were_not_seen(seen, unseen, others):
    [regex] = allowing("product", things(*seen), {})
    assert [path for path in seen + unseen + others if re.search(regex, SITE + path)] == seen + unseen


def test_no_allow_is_given_where_it_might_lose_things():
    assert allowing("product", things("/kettle", "/pan"), {}) == []
    assert allowing("product", things("/a/kettle", "/b/pan", "/c/pot", "/d/wok"), {}) == []
    links = {SITE: [Link(f"{SITE}/cups/mug", 0.9, listed="entry")]}
    assert len(allowing("product", things("/pans/wok", "/pans/pot"), links)) == 2


@pytest.mark.parametrize(
    ("links", "is_denied"),
    [
        ({"/": [("/p/pan", 0.9), ("/tag/iron", 0.1)], "/tag/iron": [("/p/pan", 0.9)]}, True),
        ({"/": [("/tag/iron", 0.1)], "/tag/iron": [("/p/pan", 0.1)]}, False),  # the only way to a thing
        ({"/": [("/p/pan", 0.9), ("/tag/iron", 0.9)]}, False),  # a headline may lead to one
    ],
)
def test_waste_is_denied_only_if_nothing_is_lost_with_it(links, is_denied):
    form = "shop.example/tag/*"
    links = {SITE + source: [Link(SITE + path, score) for path, score in own] for source, own in links.items()}
    assert (
        bool(denying([AddressPattern(form, regex_of(form), {"index": 3}, [])], set(), things("/p/pan"), links))
        == is_denied
    )
