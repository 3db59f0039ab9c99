"""The quick ways through text give what the general ones do, and what is kept of one page stays with that page."""

import re
from collections import defaultdict
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from vbspider.labelling import text
from vbspider.labelling.markdown.inline import SPECIAL, escape
from vbspider.labelling.memo import once_a_page
from vbspider.values.wording import Phrases

ascii_text = st.text(st.characters(max_codepoint=127))


@given(ascii_text)
def test_ascii_text_is_cut_as_any_other(line):
    assert text.tokens(line) == text.TOKEN.findall(line.lower())
    assert text.words(line) == text.WORD.findall(line.lower())
    assert text.squash(line) == text.NOT_TOKEN.sub("", line.lower())


@given(st.lists(st.sampled_from(["sold", "out", " ", "_", "2", "$", "x", "\x1f"])).map("".join))
def test_phrases_are_found_in_ascii_text_as_in_any_other(line):
    phrases = Phrases({"gone": ["sold out", "out"], "mark": ["$", "_"]})
    assert phrases.find(line) == phrases.find(line + " é")


@given(ascii_text)
def test_no_special_character_is_passed_over(line):
    assert escape(line, dollars=False) == re.sub(SPECIAL, r"\\\g<0>", line)


def test_a_result_is_worked_out_once_for_each_page_and_argument():
    calls = []

    @once_a_page
    def shout(page, word):
        calls.append(word)
        return word + page.mark

    first, second = (SimpleNamespace(memo=defaultdict(dict), mark=mark) for mark in "!?")
    assert [shout(first, "a"), shout(first, "a"), shout(first, "b"), shout(second, "a")] == ["a!", "a!", "b!", "a?"]
    assert calls == ["a", "b", "a"]
