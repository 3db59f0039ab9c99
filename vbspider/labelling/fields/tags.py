"""The tags that an article shows: links by its headline or at its end, which their markup or a label calls tags."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vbspider.blocks.model import Passage, Span
from vbspider.blocks.snapshot import UNREACHABLE
from vbspider.labelling.reading import Reading
from vbspider.values.detail_words import phrase_pattern
from vbspider.values.wording import fold

ABOVE, BELOW = 4, 25  # passages before the headline, and after the text, that still belong to the article
MOST, LONGEST = 25, 50  # a longer list is a cloud of the whole site's tags, and a longer link is a headline
ADDRESS = re.compile(r"/(?:tags?|schlagwort|stichwort|etiqueta|etiquette|mot-cle|keywords?|search/label)/.|[?&]tags?=.")
RELATION = re.compile(r"(?<!\S)(?<!category )tag(?!\S)")  # WordPress marks its categories with rel="category tag"
NAMED = frozenset(["tags", "taglist", "keywords", "schlagworte"])
ELSEWHERE = frozenset(["cloud", "tagcloud", "sidebar", "related", "trending", "popular", "hot", "comment", "comments"])
CATEGORY = re.compile(r"categor|kategor")
COUNTED = re.compile(r"\(\d+\)$")


def _links(passage: Passage) -> list[Span]:
    return [span for span in passage.spans if span.href and not span.href.startswith(("#", "javascript:"))]


def _label_end(text: str) -> int | None:
    """Where "Tags:" ends, if the text is that label or has it before a list."""
    found = phrase_pattern("tags", "label", r"(?:^\W*{}(?:\s*[:】\]]|\s|$)|{}\s*:|\btagged(?: with)? )").search(
        fold(text[:200])
    )
    return found.end() if found else None


def _tags_in(reading: Reading, passage: Passage, labelled: bool) -> Iterator[str]:
    """`labelled`: it stands under a label that has a passage of its own."""
    links, text, at = _links(passage), passage.text, passage.index
    is_list = sum(span.end - span.start for span in links) > 0.5 * len(text)
    start = 0 if labelled and is_list else _label_end(text)
    named = is_list and not NAMED.isdisjoint(reading.bags["own"][at] | reading.bags["near"][at])
    for span in links:
        # A label covers the links that follow it, up to the next words.
        follows = start is not None and span.start >= start and not any(map(str.isalpha, text[start : span.start]))
        start = span.end if follows else start
        # Writers link words of their text to tags too.
        related = (is_list or reading.body_scores[at] < 0.5) and RELATION.search(span.names)
        if (follows or named or related or (is_list and ADDRESS.search(span.href))) and not CATEGORY.search(
            f"{span.names} {span.href}"
        ):
            yield text[span.start : span.end].strip(" #,，;；")


def _is_the_articles(reading: Reading, at: int) -> bool:
    features, bags = reading.features, reading.bags
    if at == reading.headline or reading.passages[at].flags & UNREACHABLE:
        return False
    outside = (bags["own"][at] | bags["near"][at] | bags["far"][at]) - bags["far"][reading.headline]
    in_side_box = not features["in_article"][at] and any(
        features["in_" + tag][at] for tag in ("aside", "nav", "footer")
    )
    return ELSEWHERE.isdisjoint(outside) and not in_side_box


def _is_label(passage: Passage) -> bool:
    """Whether it says "Tags" and no more, and is not an entry of a menu."""
    if len(passage.text) > 25 or (passage.element.tag == "li" and _links(passage)):
        return False
    return (_label_end(passage.text) or 0) >= len(passage.text.rstrip(" :："))


def _first_list(reading: Reading, start: int, stop: int) -> list[str]:
    """The first run of tags between two passages. What follows a linked heading is another article's."""
    features, tags = reading.features, list[str]()
    labelled, setting = False, None
    for passage in reading.passages[max(start, 0) : stop]:
        at, found = passage.index, []
        if features["links"][at] and features["size"][at] < 600:
            labelled = labelled and setting in (None, reading.peers[at])
            found = list(_tags_in(reading, passage, labelled))
        if found and _is_the_articles(reading, at):
            tags, setting = tags + found, reading.peers[at]
            continue
        is_teaser = at > reading.headline and features["heading"][at] < 7 and features["link_share"][at] > 0.9
        if is_teaser or (tags and any(map(str.isalnum, passage.text))):
            break
        labelled = labelled if tags else _is_label(passage)
    is_cloud = len(tags) > MOST or sum(bool(COUNTED.search(tag)) for tag in tags) > 1
    to_index = phrase_pattern("tags", "label", r"(?:all\w*|more|mehr|更多) ?{}")
    return [] if is_cloud else [tag for tag in tags if 0 < len(tag) <= LONGEST and not to_index.fullmatch(fold(tag))]


def find_tags(reading: Reading, text: list[Passage]) -> list[str]:
    """Those under the article's text, or else those by the headline."""
    first, last = (text[0].index, text[-1].index) if text else reading.body_bounds()
    below = _first_list(reading, min(last, reading.body_bounds()[1]), last + BELOW + MOST)
    return below or _first_list(reading, reading.headline - ABOVE, min(first, reading.headline + BELOW))
