"""Who wrote each post, and when: the short lines around it, scored by how they repeat from post to post."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.fields.candidates import covering, names_around, shown
from vbspider.labelling.fields.dates import dates_in
from vbspider.labelling.fields.posts import Stretch, find_posts, is_control
from vbspider.labelling.fields.speech import end_of_name, template_verbs
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Bags, Features, Table, no_rows
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import name_words, squash, words

BEFORE, AFTER = 30, 14  # passages that may be a post's head and foot
LONGEST_LINE, LONGEST_NAME = 160, 40  # characters
MOST_SPANS = 8  # of a line, which may hold the name
MOST_INITIALS = 2  # in the picture that a forum draws for a member who has none
SHORTEST_DATED = 6  # characters, for a line to hold a name and a date
TRIM = " :：,·•|-—/"
BY = re.compile("^(?:(?:posted )?by|par) ", re.IGNORECASE)
STRESSED = ("b", "strong", "cite")
LOOKS = (
    "size",
    "link_share",
    "bold_share",
    "button_share",
    "digit_share",
    "colons",
    "hidden",
    "font_ratio",
    "font_weight",
    "heading",
    "picture_before",
    "in_li",
)


def surroundings(reading: Reading, posts: Sequence[Stretch]) -> Iterator[tuple[int, Passage, dict[str, float]]]:
    """Each post's number, a line of its record, and where that line stands. A line between two goes to the closer."""
    outline, size = reading.outline, reading.features["size"].tolist()
    first, last, parent, depths = (one.tolist() for one in (outline.first, outline.last, outline.parent, outline.depth))

    def shared_depth(passage: int, post: Stretch) -> int:
        group = post.group
        while group and not first[group] <= passage < last[group]:
            group = parent[group]
        return int(depths[group])

    # A line that is as close to both is a head if its like stands above the first post, and not below the last.
    above = set(reading.peers[max(posts[0].first - BEFORE, 0) : posts[0].first].tolist())
    heads = above.difference(reading.peers[posts[-1].last : posts[-1].last + AFTER].tolist())
    for number, post in enumerate(posts):
        previous, following = (
            posts[number - 1] if number else None,
            posts[number + 1] if number + 1 < len(posts) else None,
        )
        low = max(previous.last if previous else 0, post.first - BEFORE)
        high = min(following.first if following else len(size), post.last + AFTER)
        for at in (*range(low, post.first), *range(post.last, high)):
            if size[at] > LONGEST_LINE:
                continue
            rival = previous if at < post.first else following
            depth = shared_depth(at, post)
            lead = depth - shared_depth(at, rival) if rival else np.nan
            if not (lead < 0 or (lead == 0 and at >= post.last and reading.peers[at] in heads)):
                offset = at - post.first if at < post.first else at - post.last + 1
                yield (
                    number,
                    reading.passages[at],
                    {"from_post": offset, "above_post": depths[post.group] - depth, "lead": lead},
                )


def _names(verbs: Set[str], reading: Reading, passage: Passage) -> Iterator[Candidate]:
    text = passage.text
    pieces = [(span.start, span.end) for span in passage.spans[:MOST_SPANS]] + [(0, len(text))]
    dates = reading.dates(text) if len(text) >= SHORTEST_DATED else []
    if dates:  # "Ann 3 May 2024"
        pieces.append((0, dates[0].start))
    initials = {
        span.start: span.end
        for span in passage.spans[:MOST_SPANS]
        if span.end - span.start <= MOST_INITIALS and "avatar" in span.names.lower()
    }
    for start, end in dict.fromkeys((min(initials.get(start, start), end), end) for start, end in pieces):
        if any(start < one.end and one.start < end for one in dates):
            continue
        value = BY.sub("", text[start : end_of_name(passage, start, end, verbs)].strip(TRIM)).strip(TRIM)
        if (
            len(value) > LONGEST_NAME
            or is_control(value)
            or pattern("text", "post_label").fullmatch(value)
            or not (key := squash(value))
        ):
            continue
        spans = covering(passage, start, end)
        address = " ".join(span.href for span in spans)
        if key.isdigit() and key not in address:  # a score or a count, unless a profile goes by it
            continue
        one = shown(
            reading, passage, start, end, value, key,
            named_user=named("user", names_around(passage, spans)), links_to_user=named("user", address),
            in_address=key in squash(address), words=value.count(" "), letters=len(key), is_number=key.isdigit(),
            before_date=any(end <= one.start for one in dates), stressed=any(span.tag in STRESSED for span in spans),
        )  # fmt: skip
        one.markup = {*one.markup, *("/" + word for word in name_words("a", address))}
        one.context = {*one.context, *words(value)}
        yield one


def _rows(reading: Reading, *, authors: bool) -> Table:
    if not (posts := [post for post, _ in find_posts(reading)]):
        return no_rows("markup", "around", "context")
    candidates, slots = [], []
    values, holders, turn = defaultdict(set), defaultdict(set), Counter[int]()
    lines = list(surroundings(reading, posts))
    verbs = template_verbs(((number, passage) for number, passage, _ in lines), len(posts)) if authors else set()
    for number, passage, place in lines:
        for one in _names(verbs, reading, passage) if authors else dates_in(reading, passage):
            slot = (
                reading.bags["near"][one.at],
                reading.outline.names[reading.outline.own[one.at]],
                frozenset(word for word in one.markup if word[0] == "<"),
                place["from_post"] < 0,
            )
            one.features |= place | {"turn": turn[number]}
            one.post = number
            turn[number] += 1
            values[slot].add(one.key)
            holders[slot].add(number)
            candidates.append(one)
            slots.append(slot)
    uses, in_post = Counter(slots), Counter((one.post, one.key) for one in candidates)
    spread = Counter(key for _, key in in_post)
    for one, slot in zip(candidates, slots, strict=True):
        one.features |= {
            "posts": len(posts),
            "slot_coverage": len(holders[slot]) / len(posts),
            "slot_uses": uses[slot] / len(holders[slot]),
            "slot_variety": len(values[slot]) / uses[slot],
            "times_in_post": in_post[one.post, one.key],
            "value_coverage": spread[one.key] / len(posts),
            "rivals": turn[one.post],
            "first_post": not one.post,
        }
    at = np.array([one.at for one in candidates], np.intp)
    looks = Features(LOOKS, reading.features.take(at).arranged(LOOKS))
    bags: Bags = {
        "markup": [{*one.markup, *reading.bags["own"][one.at]} for one in candidates],
        "around": [reading.bags["near"][one.at] for one in candidates],
        "context": [one.context for one in candidates],
    }
    return Table(Features.from_rows([one.features for one in candidates]) | looks, bags, at, candidates)


POST_AUTHOR = Task(
    "post_author", partial(_rows, authors=True), "author", Unit.POST_PART, least=0.25, builds_on=("posts",)
)
POST_DATE = Task(
    "post_date", partial(_rows, authors=False), "publication_date", Unit.POST_PART, least=0.25, builds_on=("posts",)
)
