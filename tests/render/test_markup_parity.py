"""On a page without stylesheets, the markup renderer writes what the browser does, but for the pixels."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stories import index, story

from vbspider.render.markup.renderer import lay_out


def without_pixels(layout):
    fonts = [[round(size, 1), *rest] for size, *rest in layout["fonts"]] + [None]
    return {
        "passages": [(box, text, fonts[font], flags) for box, text, *_, font, flags in layout["passages"]],
        "boxes": [row[:3] + row[7:] for row in layout["boxes"]],
        "spans": [[*row[:7], round(row[7], 1), *row[8:]] for row in layout["spans"]],
        "images": [row[:5] + row[9:] for row in layout["images"]],
        "typesetter": layout["page"]["typesetter"],
        **{name: layout[name] for name in ("head", "links", "controls", "icon_links", "stars")},
    }


def assert_alike(render, html):
    browser, markup = without_pixels(json.loads(render(html).layout)), without_pixels(lay_out(html))
    for name in browser:
        assert markup[name] == browser[name], name


BODIES = {
    "inline": "<p>A <b>bold <i>and</i></b> 😀 <a href=/x title=T>li\xadnk</a><br>next"
    "<br><br>x<sup>2</sup> <del>£5</del>",
    "seams": "<p><span>Ann</span><span>Lee</span> <b>oak</b><b>90 cm</b> <i>un</i><i>broken</i><button>Go</button>",
    "hidden": "<p>One <span hidden>two</span> three<div style='display:none' id=m><p>Folded text</div>"
    "<a href=#m>More</a>"
    "<ul hidden><li><a href=/a>Menu</a></ul><p style='opacity:0'>Faint<p>x <span style='visibility:hidden'>tip</span>",
    "details": "<details><summary>Why?</summary>Because<p>it is so</p></details><details open><summary>A</summary>B",
    "code": "<pre lang=py>\n  a = 1\n<span>b</span>\n<div>c</div></pre><div style='white-space:pre-line'>d\ne</div>",
    "table": "<table><tr><th rowspan=2>A<td><tr></tr>"
    "<tr><td colspan=2 bgcolor=#eeeeee>B <font size=5 color=red>C</table>",
    "pictures": "<p>See <a href=/big><img src=blank.gif data-real=/a.jpg alt=Quay width=300 height=200></a>"
    "<img srcset='/s.jpg 1x, /l.jpg 2x'><a href=/i aria-label=Share><svg class=icon><title>x</title></svg></a>",
    "controls": "<input type=EMAIL><input type=hidden><input type=submit value=Buy><a aria-disabled=true>No</a>"
    "<textarea>t</textarea>"
    "<select name=size><option>S<option disabled> M </select><span class=stars title='4 of 5'></span>",
    "formulas": "<script src=/mathjax.js></script><script>x = {inlineMath: [['$', '$']]}</script><p>So <math><mi>x</mi>"
    "</math> and <span class=MathJax_Preview>y</span><script type='math/tex; mode=display'>y^2</script>"
    "<img class=latex alt='z^3'>",
    "declared": "<div itemscope itemtype=https://schema.org/Product><a href=/p><h2 itemprop=name> Pan </h2></a>"
    "<p itemprop=offers itemscope><meta itemprop=price content=5>£5</div><script type=application/ld+json>{}</script>"
    '<script>data = {"first_published_at": "2026-03-04"}</script><link rel=Canonical href=/c><meta name=a content=b>',
    "anchors": "<h2 id=a>Title <a href=#a>¶</a></h2><hr><p>After<div style='position:absolute'>Placed</div>",
    "shadow": "<div><template shadowrootmode=closed><h2><slot name=t>None</slot></h2><slot></slot><p>Own</p></template>"
    "<p>Lent</p><b slot=t>Title</b></div>",
    "rows": "<div style='display:flex'><span>£5</span><span>each</span></div><p><span style='float:left'>O</span>nce",
    "self-closed": "<iframe src=/f /><p>Still here<noscript><p>No scripts</p></noscript>",
}


@pytest.mark.parametrize("name", BODIES)
def test_each_kind_of_markup(render, name):
    assert_alike(render, f"<!doctype html><html lang=en><title> A\n page </title><body>{BODIES[name]}")


@pytest.mark.parametrize("html", [story("Looe", links=["/a", "/b"], next_url="/2"), index(["/a", "/b"])], ids="ab")
def test_whole_pages(render, html):
    assert_alike(render, html)


def test_what_lies_deeper_than_a_browser_nests_is_still_read(render):
    html = "<!doctype html>" + "".join(f"<div>level {number}" for number in range(700))
    texts = [[row[1] for row in layout["passages"]] for layout in (json.loads(render(html).layout), lay_out(html))]
    assert texts[0] == texts[1] == [f"level {number}" for number in range(700)]


TAGS = "div p span b i small a h2 ul li blockquote section pre label time sup del details summary button"
ATTRIBUTES = ["", "", "", " class='a b'", " id=x", " hidden", " href=/x", " href=#x", " style='display:block'"]
TEXTS = st.sampled_from(["word", " two  words ", "\n", "Ann", "12.50", "价格", "😀", "a\u00a0b", "\u200b", "&lt;"])
LEAVES = TEXTS | st.sampled_from(["<br>", "<hr>", "<img src=/a.png>", "<!-- c -->", "<script>x</script>", "<input>"])


def elements(inner):
    parts = st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES), st.lists(inner, max_size=4)
    return st.builds(lambda tag, said, within: f"<{tag}{said}>{''.join(within)}</{tag}>", *parts)


@settings(max_examples=150)
@given(st.lists(st.recursive(LEAVES, elements, max_leaves=12), min_size=1, max_size=5))
def test_any_nesting_gives_the_same_passages(render, parts):
    html = "<!doctype html><body>" + "".join(parts)
    browser, markup = json.loads(render(html).layout), lay_out(html)
    assert [row[:2] for row in markup["passages"]] == [row[:2] for row in browser["passages"]]
    assert [row[:7] for row in markup["spans"]] == [row[:7] for row in browser["spans"]]
    assert markup["links"] == browser["links"]
