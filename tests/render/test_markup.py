"""The renderer that needs no browser: its boxes, its limits and `ignore`."""

import asyncio

import pytest
from conftest import FETCHED_AT
from hypothesis import given
from hypothesis import strategies as st

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.blocks.tree import build_tree, tree_from_layout
from vbspider.errors import PageError
from vbspider.render.markup.renderer import MarkupRenderer, lay_out, snapshot_of

pytestmark = pytest.mark.quick


def boxes(html):
    return {passage.text[:5]: passage.box for passage in tree_from_layout(lay_out(html)).passages}


def texts(html, *ignore):
    return [row[1] for row in lay_out(html, ignore)["passages"]]


def test_blocks_are_stacked_and_long_lines_wrap():
    at = boxes(f"<h1>Title</h1><p>{'words ' * 100}</p><img width=300 height=200><ul><li>Entry</ul>")
    assert at["Title"][3] < at["words"][1]
    assert at["words"][3] - at["words"][1] == 4 * 18
    assert at["Entry"][1] > at["words"][3] + 200
    assert at["Entry"][0] == at["words"][0] + 40


def test_the_cells_of_a_row_stand_side_by_side():
    at = boxes(f"<table><tr><td>Name<td>{'long ' * 300}<tr><td>Below</table>")
    assert at["Name"][1] == at["long "][1]
    assert at["Name"][2] <= at["long "][0]
    assert at["Below"][1] >= at["long "][3]


@pytest.mark.parametrize(
    "style", ["display: NONE", "opacity:0", "height:0;overflow:hidden", "position:absolute;left:-9999px"]
)
def test_what_a_style_attribute_hides_is_out_of_view(style):
    tree = tree_from_layout(lay_out(f"<p>This sentence shows.</p><div style='{style}'>Gone</div>"))
    assert [passage.text for passage in tree.passages if not passage.flags & INVISIBLE] == ["This sentence shows."]


def test_it_asks_for_no_stylesheet():
    class Refusing:
        scope = "none"

        async def get(self, url):
            raise AssertionError(url)

    html = "<link rel=stylesheet href=/a.css><p>Text"
    snapshot = asyncio.run(MarkupRenderer().render(html, "https://site.example/", Refusing(), FETCHED_AT))
    assert [passage.text for passage in build_tree(snapshot).passages] == ["Text"]


@pytest.mark.parametrize(
    ("path", "left"),
    [
        ("//*[contains(@class, 'ad')]", ["One", "Two three"]),
        ("//p[contains(., 'Buy')] | //b", ["One", "Two"]),
        ("//p[b]/text()", ["One", "Buy now", "three"]),
        ("//p[b] | //p[b]//node()", ["One", "Buy now"]),
        ("/html | //p/@class", ["One", "Buy now", "Two three"]),
    ],
)
def test_ignore(path, left):
    assert texts("<p @click=x>One<p class='big ad'>Buy <o:p>now</o:p><p>Two <b>three</b>", path) == left


@pytest.mark.parametrize(
    "html", ["<p>" * 300_001, "<div>" * 40_000, "x" * 32_000_001], ids=["elements", "depth", "characters"]
)
def test_a_page_past_a_limit_is_refused(html):
    with pytest.raises(PageError) as raised:
        lay_out(html)
    assert raised.value.reason == "too_large"


@pytest.mark.parametrize(
    "html", ["", "\ud83d", "<frameset><frame src=/a></frameset>", "<html hidden>", "<plaintext><p>"]
)
def test_odd_documents_give_a_tree(html):
    assert build_tree(snapshot_of(html, "https://site.example/", FETCHED_AT)).root


PROPERTIES = "display font-size font-weight color background margin padding width height position left opacity float"
VALUES = st.sampled_from(["0", "-5px", "999999em", "1e9px", "50%", "²", "none", "flex", "absolute", "#12", "a b c d e"])


@given(st.lists(st.tuples(st.sampled_from(PROPERTIES.split()), VALUES | st.text("019.-#%pxem(), ", max_size=8))))
def test_no_style_loses_the_text(declarations):
    style = ";".join(f"{name}:{value}" for name, value in declarations)
    html = f"<div style='{style}'>" * 6 + "<table><tr><td>Kept"
    tree = build_tree(snapshot_of(html + "</table>" + "</div>" * 6 + "<p>Other", "about:blank", FETCHED_AT))
    assert [passage.text for passage in tree.passages] == ["Kept", "Other"]
