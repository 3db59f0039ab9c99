import pytest

from vbspider.blocks.focus import Thresholds, find_region, vp1, vp2, vp3
from vbspider.blocks.tree import build_tree


def test_the_worked_examples():
    assert vp1((300, 200), (500, 300), 1000) == pytest.approx(0.2236, abs=1e-4)
    assert vp1((500, 400), (600, 500), 1200) == pytest.approx(0.118, abs=1e-3)
    assert vp2((0, 0, 400, 300), (0, 0, 800, 600)) == 0.25
    assert vp2((0, 0, 500, 300), (0, 0, 1200, 800)) == pytest.approx(0.156, abs=1e-3)
    assert vp3(1500, 5000) == 0.3


def columns(paragraphs, tail=""):
    story = "<p>The council met on Tuesday and agreed to mend the bridge before the winter floods arrive." * paragraphs
    side = "<ul style='width:200px'>" + "<li>Another story" * 8 + "</ul>"
    return (
        f"<!doctype html><div style='display:flex'>{side}<div id=story style='flex:1'>{story}</div>{side}</div>{tail}"
    )


@pytest.mark.parametrize("page", [columns(12), columns(300), columns(120, "<p style='height:900px'>A comment" * 6)])
def test_the_region_is_the_central_column_however_tall_the_page(render, page):
    tree = build_tree(render(page))
    assert tree.blocks[find_region(tree).block].element.names == " story"


def test_the_region_is_the_whole_page_when_no_block_passes(render):
    assert find_region(build_tree(render(columns(12))), Thresholds(0, 1, 1)).block == 0
