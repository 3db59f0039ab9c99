"""The five rules on pages in a real browser, and the four laws as properties."""

from itertools import combinations, groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbspider.blocks import snapshot
from vbspider.blocks.geometry import overlaps
from vbspider.blocks.snapshot import Snapshot
from vbspider.blocks.tree import build_tree, tree_from_layout
from vbspider.errors import InputError

PROSE = "The harbour wall was mended in spring, and the ferry runs again on every weekday. "


@pytest.fixture
def tree(render):
    return lambda body: build_tree(render(f"<!doctype html><body><p>{PROSE}</p><p>{PROSE * 2}</p>{body}"))


def block_names(tree):
    return {block.element.names for block in tree.blocks}


def passage(tree, text):
    return next(one for one in tree.passages if text in one.text)


def test_a_small_element_is_no_block_and_its_text_joins_its_parent(tree):
    page = tree('<div id=box><div id=date style="font:12px/13px serif">3 May 2024</div><p>After</p></div>')
    assert " date" not in block_names(page)
    assert passage(page, "3 May").element.block.element.names == " box"


def test_an_only_child_merges_with_its_parent(tree):
    page = tree("<div id=outer><div id=inner><p id=text>Alone</p></div></div>")
    assert block_names(page) & {" outer", " inner", " text"} == {" outer"}


def test_an_element_without_text_is_no_block_but_a_picture_is(tree):
    page = tree('<div id=gap style="height:90px"></div><div id=art><img src=a.png width=200 height=90></div>')
    assert " gap" not in block_names(page)
    assert [block.picture.source for block in page.blocks if block.picture] == ["a.png"]


@pytest.mark.parametrize(
    ("style", "flag"),
    [
        ("display:none", snapshot.HIDDEN),
        ("visibility:hidden", snapshot.TRANSPARENT),
        ("opacity:0", snapshot.TRANSPARENT),
        ("height:0;overflow:hidden", snapshot.CLIPPED),
        ("margin-left:-9999px;width:200px", snapshot.CLIPPED),
    ],
)
def test_an_invisible_element_is_no_block_and_its_text_is_marked(tree, style, flag):
    page = tree(f'<div id=away style="{style}"><p>Collapsed words</p></div>')
    assert " away" not in block_names(page)
    assert passage(page, "Collapsed").flags & flag


def test_an_element_out_of_the_flow_is_no_block_unless_it_holds_the_page(tree):
    place = "position:absolute;top:300px;width:600px"
    page = tree(f'<div id=badge style="{place}">New</div><div id=story style="{place}">{PROSE * 9}</div>')
    assert block_names(page) & {" badge", " story"} == {" story"}
    assert passage(page, "New").flags & snapshot.ABSOLUTE


def test_a_wall_goes_and_the_text_under_it_stays(tree):
    page = tree(
        '<div style="position:fixed;inset:0;background:#fff"><p>We value your privacy</p><a href=/ok>OK</a></div>'
    )
    assert [one.text[:11] for one in page.passages] == ["The harbour"] * 2
    assert all(one.flags & snapshot.COVERED for one in page.passages)
    assert [rule for rule, _ in page.removed].count("wall") == 1


def test_a_line_is_one_passage_whatever_boxes_it_is_made_of(tree):
    page = tree(
        '<div style="display:flex;gap:4px"><span>By</span><a href=/ann>Ann Lee</a></div>'
        '<p><span style="float:left;font-size:40px">T</span>he tide <span hidden>never </span>turned.</p>'
    )
    assert [one.text for one in page.passages[2:]] == ["By Ann Lee", "The tide turned.", "never"]


def test_spans_keep_their_place_after_an_emoji(tree):
    line = passage(tree("<p>🎉🎉 see <a href=/x>this</a> now</p>"), "see")
    assert [line.text[span.start : span.end] for span in line.spans] == ["this"]


def test_only_the_struck_part_of_a_line_is_struck(tree):
    line = passage(tree("<p><del>$1,200.00</del> $99</p>"), "$99")
    assert [line.text[span.start : span.end] for span in line.spans if span.flags & snapshot.STRUCK] == ["$1,200.00"]


def test_a_self_closed_frame_does_not_swallow_the_page(tree):
    assert passage(tree('<iframe src="/ad"/><p>Still here</p>'), "Still here")


def test_a_snapshot_survives_storage_and_a_damaged_one_is_refused(render):
    kept = render("<p>存档</p>")
    assert Snapshot.from_bytes(kept.to_bytes()) == kept
    with pytest.raises(InputError, match="damaged"):
        Snapshot.from_bytes(kept.to_bytes()[:-9])


def assert_laws(tree):
    assert len(tree.blocks) <= tree.page["elements"]
    for block in tree.blocks:
        left, top, right, bottom = block.box
        assert left <= right and top <= bottom
        if block.parent:
            outer = block.parent.box
            assert outer[0] <= left and outer[1] <= top and right <= outer[2] and bottom <= outer[3]
    for _, level in groupby(sorted(tree.blocks, key=lambda block: block.depth), key=lambda block: block.depth):
        assert not any(overlaps(one.box, other.box) for one, other in combinations(level, 2))


STYLES = ["", "float:left;width:30%", "float:right", "margin:-25px", "height:10px", "width:2000px", "display:flex",
          "position:absolute;top:9px", "position:relative;left:-60px", "display:inline-block", "font-size:9px",
          "display:grid;grid-template-columns:1fr 1fr", "transform:rotate(20deg)",
          "overflow:hidden;height:30px"]  # fmt: skip
MARKUP = st.recursive(
    st.sampled_from(["word ", PROSE, "<img width=80 height=60>", "<br>", "中文段落。"]),
    lambda inner: st.builds(
        lambda style, parts: f'<div style="{style}">{"".join(parts)}</div>',
        st.sampled_from(STYLES),
        st.lists(inner, min_size=1, max_size=4),
    ),
    max_leaves=25,
)


@settings(max_examples=60)
@given(MARKUP)
def test_the_four_laws_hold_and_no_text_is_lost(render, body):
    tree = build_tree(render(f"<!doctype html><title>t</title><body>{body}"))
    assert_laws(tree)
    assert len(tree.blocks) < body.count("<") + 4
    text = " ".join(one.text for one in tree.passages)
    assert [text.count(word) for word in ("word", "ferry", "中文")] == [
        body.count(w) for w in ("word", "ferry", "中文")
    ]


EDGE = st.integers(-200, 1500)


@given(
    st.lists(st.tuples(st.integers(0, 3), EDGE, EDGE, EDGE, EDGE, st.sampled_from([0, 0, 0, 4, 8, 16])), max_size=40)
)
def test_the_four_laws_hold_for_any_boxes(rows):
    boxes, passages, path = [[-1, "html", "", 0, 0, 1280, 900, 0, ""]], [], [0]
    for up, *box, flags in rows:
        path = path[: max(len(path) - up, 1)]
        passages.append([len(boxes), "text", *box, 0, 0])
        boxes.append([path[-1], "div", "", *box, flags, ""])
        path.append(len(boxes) - 1)
    page = {"width": 1280, "viewport_height": 900, "root_font_size": 16, "elements": len(boxes)}
    empty = {"spans": [], "links": [], "images": [], "head": {}}
    fonts = [[16, 400, False, "rgb(0, 0, 0)", "start"]]
    assert_laws(tree_from_layout({"page": page, "boxes": boxes, "passages": passages, "fonts": fonts, **empty}))
