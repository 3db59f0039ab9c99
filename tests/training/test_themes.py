"""The real themes need a download, so these tests fill a small theme of their own."""

import json
import re

import pytest

from training_data.themes.check import unseen_labels
from training_data.themes.declarations import read_themes
from training_data.themes.packages import ThemeError
from training_data.themes.pages import write_pages
from training_data.themes.templates import Templates

FILES = {
    "base.html": """<html><head><script src="https://cdn.test/a.js"></script></head><body>
        <nav><a href="https://maker.test/">Maker's link</a></nav><main>{% block main %}{% endblock %}</main></body>""",
    "product.html": """{% extends "base.html" %}{% block main %}<img src="//cdn.test/{{ p.image }}">
        <h1>{{ p.name }}</h1><p class="price">$9.99</p><button>Maker's button</button><div id="more"></div>
        {% endblock %}""",
    "category.html": """{% extends "base.html" %}{% block main %}<h1></h1><ul>
        {% for p in products %}<li><img><b>{{ p.name }}</b><i>${{ p.price }}</i></li>{% endfor %}</ul>{% endblock %}""",
    "shop.css": "@import url(https://fonts.test/a.css); nav { background: url(//cdn.test/a.png) }",
    "themes.toml": """
        [tiny]
        folder = "FOLDER"
        styles = ["FOLDER/shop.css"]
        [tiny.product]
        file = "product.html"
        name = "h1"
        price = ".price"
        image = "img"
        buy = "button"
        details = "#more"
        crumbs = "main"
        [tiny.listing]
        file = "category.html"
        name = "h1"
        crumbs = "main"
        card = { box = "li", name = "b", price = "i" }
    """,
}


@pytest.fixture
def themes(tmp_path):
    def make(**changed):
        for name, text in FILES.items():
            text = changed.get(name.replace(".", "_"), text)
            (tmp_path / name).write_text(text.replace("FOLDER", str(tmp_path)), "utf-8")
        return read_themes(tmp_path / "themes.toml")

    return make


def contents(folder):
    return {path.relative_to(folder): path.read_text("utf-8") for path in folder.rglob("*.*")}


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("{% if sale %}a{% elif new %}b{% else %}c{% endif %}", "a"),
        ("{% if admin %}a{% if x %}b{% endif %}{% else %}c{% endif %}", "c"),
        ("{{#each goods}}<b>{{name}}</b>{{else}}none{{/each}}{{#if admin}}x{{/if}}", "<b>…</b>"),
        ("{# note #}{% call m.box() %}a{% endcall %}{{> part}}", "<p>a</p>part"),
    ],
)
def test_a_template_becomes_plain_html(tmp_path, source, html):
    (tmp_path / "macros.jinja").write_text("{% macro box() %}<p>{{ caller() }}</p>{% endmacro %}")
    (tmp_path / "part.hbs").write_text("part")
    (tmp_path / "page.html").write_text(source)
    assert Templates(tmp_path, false="admin").html("page.html") == html


def test_a_seed_always_gives_the_same_pages(themes, tmp_path):
    for name, seed in (("one", 0), ("again", 0), ("other", 1)):
        write_pages(tmp_path / name, themes(), seed)
    assert contents(tmp_path / "one") == contents(tmp_path / "again") != contents(tmp_path / "other")


def test_no_address_or_wording_of_the_theme_is_left(themes, tmp_path):
    assert write_pages(tmp_path / "out", themes()) > 32
    assert not re.findall(r"\.test/|Maker's|\$9\.99|\{[{%]|…", "".join(contents(tmp_path / "out").values()))


def test_a_selector_that_finds_nothing_is_named_with_its_theme(themes, tmp_path):
    with pytest.raises(ThemeError, match="tiny: the template has no '#more'"):
        write_pages(tmp_path / "out", themes(product_html=FILES["product.html"].replace("more", "less")))


def test_the_check_names_the_labels_that_a_stylesheet_hides(themes, tmp_path):
    write_pages(tmp_path / "out", themes(shop_css="li b { display: none }"))
    labels = tmp_path / "out/labels.jsonl"
    lines = {json.loads(line)["page_type"]: line for line in labels.read_text("utf-8").splitlines()}
    labels.write_text("\n".join(lines.values()), "utf-8")
    assert {fault.split(": ")[1].split()[0] for fault in unseen_labels(labels)} == {"name"}


def test_every_package_is_pinned_and_three_themes_are_held_out():
    declared = read_themes()
    folders = [template.folder for theme in declared for template in (theme.product, theme.listing) if template]
    places = folders + [place for theme in declared for place in theme.styles]
    assert all(re.match(r"npm:[\w-]+@\d|pypi:[\w-]+==\d", place) for place in places)
    assert [theme.split for theme in declared].count("dev") == 3
