"""Each post's own address, from the links in its head and foot."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from vbspider.blocks.model import Passage, Span
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cues import pattern
from vbspider.labelling.fields.post_heads import surroundings
from vbspider.labelling.fields.posts import Stretch
from vbspider.labelling.reading import Reading

NUMBER = re.compile(r"\d+")
COUNTER = re.compile(r"#\s?\d+|\d+\s?[#楼樓]")


def _box_numbers(reading: Reading, post: Stretch, previous: Stretch | None) -> set[str]:
    """The numbers in the ids and classes of the boxes around a post, short of the one that holds the post before."""
    element, numbers = reading.passages[post.first].element, set()
    while element.parent and not (previous and element.first < previous.last):
        numbers.update(NUMBER.findall(element.names))
        element = element.parent
    return numbers


def _signs(line: Passage, link: Span, numbers: set[str], date: Candidate | None) -> int:
    """How many things say that the link leads to the post, and not to its author, its parent or a form."""
    text, fragment = line.text[link.start : link.end].strip(), link.href.partition("#")[2]
    return sum(
        [
            not numbers.isdisjoint(NUMBER.findall(fragment)),
            date is not None and date.at == line.index and link.start <= date.features["offset"] < link.end,
            bool(COUNTER.fullmatch(text)) and not pattern("text", "in_reply").search(line.text[: link.start]),
            bool(pattern("text", "permalink").search(f"{text} {link.names} {link.hint}")),
        ]
    )


def find_permalinks(reading: Reading, posts: Sequence[Stretch], dates: Mapping[int, Candidate]) -> dict[int, str]:
    """By the posts' numbers. An address that two posts have, such as their day's archive, is neither's."""
    numbers = [_box_numbers(reading, post, previous) for post, previous in zip(posts, [None, *posts], strict=False)]
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for number, line, _ in surroundings(reading, posts) if posts else ():
        for link in (span for span in line.spans if span.href.strip("#")):
            if (signs := _signs(line, link, numbers[number], dates.get(number))) and (
                url := reading.address(link.href)
            ):
                found[number][url] += signs
    best = {number: urls.most_common(1)[0][0] for number, urls in found.items()}
    uses = Counter(best.values())
    return {number: url for number, url in best.items() if uses[url] == 1}
