"""The "says" after a poster's name. Omar Said, Dice and 爱看小说 end in such a word themselves."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from functools import lru_cache

from vbspider.blocks.model import Passage
from vbspider.labelling.cues import pattern

MOST_POSTS = 0.8  # the share of posts in which a template's word stands


@lru_cache(maxsize=500)  # a line is asked about for each of its pieces
def _last_verb(text: str) -> re.Match[str] | None:
    verb = pattern(
        "text", "said", r"(?:(?<![a-z])|(?![a-z])){}(?=\s*[:：,·•|(（—-]|\s*$|\s*\d|\s(?:on|at|am|le|el|il|op)\b)"
    )
    return next(reversed(list(verb.finditer(text))), None)


def _has_colon(verb: re.Match[str]) -> bool:
    return verb.string[verb.end() :].lstrip().startswith((":", "："))


def template_verbs(lines: Iterable[tuple[int, Passage]], posts: int) -> set[str]:
    """The words that follow a name in nearly every post, given each line around a post with the post's number."""
    holders, names, colons = defaultdict(set), defaultdict(set), set()
    for number, passage in lines:
        if (verb := _last_verb(passage.text)) and verb.start():
            holders[verb[0]].add(number)
            names[verb[0]].add(passage.text[: verb.start()].strip(" #.0123456789"))
            if _has_colon(verb):
                colons.add(verb[0])
    return {
        word
        for word in holders
        if len(holders[word]) >= posts * MOST_POSTS and (word in colons or len(names[word]) > 1)
    }


def end_of_name(passage: Passage, start: int, end: int, verbs: Set[str]) -> int:
    """Where these characters end without the page's word of speech."""
    verb = _last_verb(passage.text)
    if not verb or not start <= verb.start() < end or passage.text[verb.end() : end].strip(" :：,·•|-—/"):
        return end
    at, lower = verb.start(), not verb[0].strip()[0].isupper()
    if verb[0] in verbs:
        return at
    if any(span.href and span.start <= at < span.end for span in passage.spans):
        return end
    follows_element = any(span.end <= at and not passage.text[span.end : at].strip() for span in passage.spans)
    is_word = not at or passage.text[at - 1] == " " or verb[0][0] == " "
    return at if (lower and (is_word or follows_element)) or (_has_colon(verb) and follows_element) else end
