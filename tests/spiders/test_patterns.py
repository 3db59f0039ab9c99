"""A site's address patterns, the trials and traps that go by them, and the links that are actions."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.utils.test import get_crawler

from vbspider.fetch.addresses import address_key
from vbspider.schema.links import Link
from vbspider.spiders.discovery.actions import Actions
from vbspider.spiders.discovery.link_trials import BARREN, PLAIN_WASTE, SLIGHT_WASTE, SOME_WASTE, Held
from vbspider.spiders.discovery.patterns import MOST_PATTERNS, outline_of, pattern_of, regex_of
from vbspider.spiders.frontier import Frontier
from vbspider.spiders.limits import Limits, read_patterns
from vbspider.spiders.link_outcomes import LinkOutcomes

HOST = "site.example"
SITE = f"https://{HOST}"
HEX, OTHER = "cfcd208495d565ef66e7dff9f98764da", "c4ca4238a0b923820dcc509a6f75849b"
PATTERNS = {
    "/": "",
    "/about/index.html": "/*",
    "/item/steel-kettle/": "/item/*",
    "/t/which-bilge-pump/12": "/t/*/#",
    "/thread-7-2-1.html": "/thread-#-#-#.html",
    "/%E6%96%B0%E9%97%BB/12.html": "/新闻/#.html",
    "/港口委员会投票重建旧码头/12": "/*/#",
    f"/show/{HEX}": "/show/#",
    "/index.php?route=product/product&product_id=4": "/index.php?product_id=#&route=product/product",
    "/w.php?title=Harbour_wall&action=history": "/w.php?action=history&title=*",
    "/?go=list/colour/2/size/1": "?go=list/**",
    "/plain/?topic1": "/plain?topic#",
}


@pytest.fixture
def frontier():
    frontier = Frontier(get_crawler(), lambda *_, **__: None, Limits(), follows=True)
    frontier.sites.add(SITE)
    return frontier


def matches(regex, path):
    return Limits(deny=read_patterns("deny", regex)).denies(SITE + path)


@pytest.mark.parametrize("path", PATTERNS)
def test_an_address_matches_its_pattern_and_its_outline(path):
    pattern = pattern_of(address_key(SITE + path))
    assert pattern == HOST + PATTERNS[path]
    assert matches(regex_of(pattern), path)
    assert matches(regex_of(outline_of(pattern)), path)
    assert not matches(regex_of(pattern), f"{path}{'&' if '?' in path else '?'}more=1")


def test_the_patterns_of_a_site_are_listed_with_what_they_gave(frontier):
    note = LinkOutcomes(frontier).note
    for path in ("/p/kettle", "/p/pan", "/p/pot", "/p/mug", "/t/bilge-pump-2", "/t/sails-3"):
        note(SITE + path, {}, "thing")
    for path in ("/pots?sort=age", "/pans?page=2&sort=name"):
        note(SITE + path, {"vb_pattern": f"{HOST}/**?sort=**", "vb_base": ""}, "repeat", PLAIN_WASTE)
        note(f"{SITE}/sale/pan", {"vb_pattern": f"{HOST}/*/*", "vb_base": ""}, "repeat", PLAIN_WASTE)
    found = {one.form.removeprefix(HOST): one for one in frontier.address_patterns(HOST)}
    assert {form: one.counts for form, one in found.items()} == {
        "/p/*": {"thing": 4},
        "/t/*": {"thing": 2},
        "/**?sort=**": {"repeat": 2},
        "/*/*": {"repeat": 2},
    }
    assert found["/p/*"].examples == [f"{SITE}/p/{name}" for name in ("kettle", "pan", "pot")]
    paths = ["/p/jug", "/t/oars-9", "/sale/jug", "/jugs?size=2&sort=price", "/jugs"]
    assert {form: [path for path in paths if matches(one.regex, path)] for form, one in found.items()} == {
        "/p/*": ["/p/jug"],
        "/t/*": ["/t/oars-9"],
        "/**?sort=**": ["/jugs?size=2&sort=price"],
        "/*/*": ["/sale/jug"],
    }


def test_a_site_keeps_few_patterns_and_all_its_counts(frontier):
    note, letters = LinkOutcomes(frontier).note, str.maketrans("0123456789", "abcdefghij")
    for number in range(3000):
        word = str(number).translate(letters)
        note(f"{SITE}/{word}/{word}-{number}?{word}=1", {}, "index", SLIGHT_WASTE, is_barren=True)
        note(f"{SITE}/news/{number}", {}, "thing")
    assert len(frontier.patterns.sites[HOST]) <= MOST_PATTERNS
    assert len(pickle.dumps(frontier.patterns.sites)) < 60_000
    listed = frontier.address_patterns(HOST)
    assert sum(sum(one.counts.values()) for one in listed) == 6000
    assert (listed[0].form, listed[0].counts) == (f"{HOST}/news/#", {"thing": 3000})


def test_a_trap_takes_no_other_kind_of_page_with_it(frontier):
    def is_trap(path):
        return frontier.trials.is_trap(SITE + path, {"vb_pattern": pattern_of(HOST + path), "vb_score": 0.2})

    for n in range(BARREN):
        for path in (f"/index.php?do=day&id={n}", f"/about-{'x' * n}"):
            LinkOutcomes(frontier).note(SITE + path, {}, "index", SLIGHT_WASTE, is_barren=True)
    paths = ["/index.php?do=day&id=99", "/index.php?do=shelf&id=1", "/kitchen", "/a/b/a/b/a/b/a/b"]
    assert list(map(is_trap, paths)) == [True, False, False, True]


@given(st.lists(st.sampled_from([None, 0, SLIGHT_WASTE, SOME_WASTE, PLAIN_WASTE]), max_size=40))
def test_each_held_link_comes_once_and_a_pattern_with_an_item_is_never_given_up(wastes):
    frontier = Frontier(get_crawler(), lambda *_, **__: None, Limits(), follows=True)
    trials, meta = frontier.trials, {"vb_pattern": f"{HOST}/**?sort=**", "vb_base": HOST}
    links = [Held(f"{SITE}/a?sort={n}", meta) for n in range(50)]
    assert all(map(trials.holds, links))
    released = []
    for waste in wastes:
        released += trials.next_round()
        LinkOutcomes(frontier).note(links[0].url, meta, "thing" if waste is None else "repeat", waste or 0)
    while trials.waiting:
        released += trials.next_round()
    assert released == links
    assert not (None in wastes and trials.is_given_up(meta))


def actions(source, small, headlines=(), from_item=True):
    links = [Link(SITE + path, 0.3) for path in small] + [Link(SITE + path, 0.8) for path in headlines]
    return {url.removeprefix(SITE) for url in Actions().among(links, SITE + source, from_item=from_item)}


@pytest.mark.parametrize(
    "path",
    [
        f"/hlasovat.php?tema=7&hvezdy=4&klic={HEX}",
        f"/zan?pid=3301&k={HEX}",
        f"/bewerten/7/5/{HEX}",
        "/t/fees-7?merken=12&pruef=ce38146005",
        "/misc.php?mod=x&formhash=12345678",
        "/flag/bookmark/7?token=wQVtEBEKUr-IxL-DS_SYgE",
        "/posts/3301/upvote",
        "/shop?add-to-cart=12",
        "/account/sign_out",
    ],
)
def test_an_action_is_told_in_any_language(path):
    assert actions("/t/fees-7", [path]) == {path}


def test_an_action_beside_a_headline_names_its_page():
    vote = f"/stimme?nr=4711&wie=auf&k={HEX}"
    assert actions("/", [vote], ["/beitrag?nr=4711"], from_item=False) == {vote}


@pytest.mark.parametrize(
    ("source", "small", "headlines"),
    [
        ("/news/quay", [f"/show?doc={HEX}"], []),
        ("/news/quay", [f"/show?id={HEX}&column=3"], []),
        (f"/show?doc={HEX}&column=3", [f"/show?doc={OTHER}&column=3"], []),
        ("/news/quay", [f"/show?doc={one}&column=3" for one in (HEX, OTHER)], []),
        ("/news/7", [f"/list?column=7&zk={HEX}"], [f"/news/8?zk={HEX}"]),
        ("/p/mug", [f"/p/mug?variant={HEX}", "/p/pan?sku=SSTOWER1.5_PELLET&n=2"], []),
        ("/news/7", ["/tag/vote", "/2016/10/11/vote", "/how-to-delete-a-file-2", "/docs/guides/auth/signout"], []),
        ("/news/7", [], [f"/vote/7?k={HEX}"]),
    ],
)
def test_a_page_with_a_hash_or_a_verb_in_its_address_is_no_action(source, small, headlines):
    assert actions(source, small, headlines) == set()


def test_short_titles_of_an_index_may_lead_to_hashes():
    small = [f"/news/{HEX}", f"/show?n=1&doc={OTHER}", f"/list?column=2&site={HEX}"]
    assert actions("/news", small, from_item=False) == set()


def test_a_page_that_is_noted_again_counts_once_under_its_last_outcome(frontier):
    note, metas = LinkOutcomes(frontier).note, {name: {} for name in ("kettle", "pan", "terms")}
    for name, outcome in (
        ("kettle", "thing"),
        ("pan", "index"),
        ("terms", "thing"),
        ("pan", "thing"),
        ("terms", "other"),
    ):
        note(f"{SITE}/p/{name}", metas[name], outcome)
    assert [one.counts for one in frontier.address_patterns(HOST)] == [{"thing": 2, "other": 1}]
