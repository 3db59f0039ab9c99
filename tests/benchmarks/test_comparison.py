"""The comparison's rivals and ablations do what their names say."""

from pathlib import Path

import numpy as np
import pytest
from stories import CSS, SENTENCES, headline, story

from benchmarks.comparison import peers, runs
from benchmarks.comparison.ablations import ABLATIONS
from benchmarks.comparison.density import text_density
from benchmarks.comparison_store import Store
from benchmarks.comparison_tables import compare, f1
from vbspider.datasets.labels import LabelledPage

TOWNS = ("Alby", "Brack", "Corve")


def labelled(town, path=Path(), site="courier.example"):
    content = "\n".join(sentence.format(town) for sentence in SENTENCES)
    labels = {"title": headline(town), "authors": ["Edith Marsh"], "publication_date": ["2025-03-12"]}
    return LabelledPage(
        f"https://{site}/{town}", path, "news", labels | {"content": content}, "dev", {"language": "en"}
    )


@pytest.fixture
def site(tmp_path):
    for town in TOWNS:
        html = story(town, head=f'<meta property="og:title" content="{headline(town)}">')
        html = html.replace("<h1>", '<div class="headline">').replace("</h1>", "</div>")
        (tmp_path / f"{town}.html").write_text(html)
    return [labelled(town, tmp_path / f"{town}.html") for town in TOWNS]


def test_templates_read_a_sites_other_pages_until_the_redesign(site, tmp_path):
    assert runs.with_siblings([*site, labelled("Dunn", site="alone.example")]) == site
    before, after = (f1(site, runs.templated(Store(tmp_path, changed), site, meta=False)) for changed in (False, True))
    assert before == dict.fromkeys(["title", "authors", "publication_date", "content"], 1)
    assert after["title"] == after["content"] == 0
    assert f1(site, runs.templated(Store(tmp_path, True), site, meta=True))["title"] == 1


def test_a_template_learns_nothing_from_the_page_that_it_is_scored_on(site, tmp_path):
    site[0].path.write_text(site[0].path.read_text().replace("headline", "splash"))
    items = runs.templated(Store(tmp_path), site, meta=False)
    assert [items[page.url].get("title") for page in site] == [None, headline("Brack"), headline("Corve")]


def test_text_density_finds_the_prose_among_links():
    page = labelled("Alby")
    item = text_density(story("Alby", links=["/a"] * 200), page)
    assert item == {"title": headline("Alby"), "content": page.labels["content"].replace("\n", " ")}


def test_a_peer_cannot_reach_the_network(serve):
    from urllib.request import urlopen

    served = serve({"/": "hello"})
    assert peers.run(lambda *_: {"title": urlopen(served.url).read()}, "", labelled("Alby")) == {"error": "URLError"}
    assert served.connections == 0


@pytest.mark.parametrize("name", ["trafilatura", "goose3", "gne", "extruct"])
def test_a_peer_gives_the_fields_of_an_item(name):
    pytest.importorskip(name, reason="needs the `comparison` extra")
    declared = (
        '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "NewsArticle", '
        f'"headline": "{headline("Alby")}", "datePublished": "2025-03-12T09:00:00Z"}}</script>'
    )
    item = peers.run(getattr(peers, name), story("Alby", head=declared), labelled("Alby"))
    assert (item["title"], item["publication_date"]) == (headline("Alby"), "2025-03-12")


def test_each_ablation_takes_its_part_away(render):
    plain, styled = (render(story("Alby", head=head)) for head in ("", f"<style>{CSS} h1 {{ color: red }}</style>"))

    def same(name):
        one, other = (ABLATIONS[name].read(snapshot).features.matrix for snapshot in (plain, styled))
        return np.array_equal(one, other, equal_nan=True)

    assert same("without visual features") and not same("the reference")
    whole, unfocused, bare = (
        ABLATIONS[name].read(styled) for name in ("the reference", "without focusing", "without declared metadata")
    )
    assert not whole.features["in_region"].all() and unfocused.features["in_region"].all()
    assert whole.tree.head["title"] and not bare.tree.head["title"]


def test_a_table_counts_a_missing_item_as_a_miss():
    pages = [labelled("Alby"), labelled("Brack")]
    table = compare("News", pages, ["title", "price"], {"half": [{pages[0].url: {"title": headline("Alby")}}, {}]})
    assert table == "### News\n\n|  | title (2) |\n|---|---|\n| half | 0.667 → 0.000 |\n"
