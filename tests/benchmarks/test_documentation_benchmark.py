"""The scoring of the documentation benchmark."""

import lxml.html
import pytest

from benchmarks.documentation.scoring import read_html, score

MAIN = """<div><h1>Angles<a href="#a">¶</a></h1><p>Angles are in <b>rad</b>ians.<!-- note --></p><h2>Functions</h2>
<dl><dt>acos(x)</dt><dd>The arc cosine.</dd><dt>asin(x)</dt><dd>The arc sine.</dd></dl><script>track()</script>
<pre>print(asin(1))</pre><table><tr><th>Name</th><td>Half turn</td><td></td></tr></table></div>"""
BLOCKS = [
    "Angles are in rad ians.",
    "## Functions",
    "**[acos](file:///manual/cosine.html)(x)**",
    "The arc cosine.",
    "**asin(x)**",
    "The arc sine.",
    "```python\nprint(asin(1))\n```",
    "| Name | Half turn |\n| --- | --- |",
]


def faults(blocks, title="Angles"):
    counts = score(read_html([lxml.html.fromstring(MAIN)]), "\n\n".join(blocks), title)
    assert [counts[kind] for kind in ("heading", "term", "code", "cell")] == [2, 2, 1, 2]
    return {name: count for name, count in counts.items() if count and ("lost" in name or name == "furniture")}


@pytest.mark.parametrize(("head", "title"), [([], "Angles"), (["# Angles"], "Angles"), (["# Angles"], "")])
def test_a_whole_page_has_no_faults(head, title):
    assert faults(head + BLOCKS, title) == {}


def test_a_lost_term_is_not_excused_by_its_words_elsewhere():
    assert faults(BLOCKS[:4] + BLOCKS[5:]) == {"term lost": 1, "text lost": 5}


def test_a_part_out_of_order_is_lost():
    moved = ["Angles are in radians.", *BLOCKS[2:], BLOCKS[1]]
    assert faults(moved) == {"heading lost": 1, "text lost": 9, "furniture": 9}


def test_text_from_outside_is_furniture():
    assert faults([*BLOCKS, "Next page"]) == {"furniture": 8}


def test_no_answer_loses_everything():
    assert faults([], "").items() >= {"heading lost": 2, "term lost": 2, "code lost": 1, "cell lost": 2}.items()


def test_a_heading_is_not_lost_for_its_twin_in_a_table_of_contents():
    truth = read_html([lxml.html.fromstring("<div><p>Usage</p><p>On this page</p><h2>Usage</h2><p>Call it.</p></div>")])
    assert score(truth, "## Usage\n\nCall it.")["heading lost"] == 0


def test_a_word_that_the_markup_joins_to_a_badge_loses_only_the_badge():
    truth = read_html([lxml.html.fromstring("<dl><dt><i>C</i><a>BlowfishContext</a></dt></dl>")])
    counts = score(truth, "BlowfishContext")
    assert (counts["term lost"], counts["text lost"], counts["furniture"]) == (0, 1, 0)
