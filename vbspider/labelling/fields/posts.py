"""Posts and comments, found as repeated visual records: boxes that are set alike, each with text of its own."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import UNREACHABLE
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.features import Columns, numbered
from vbspider.labelling.fields.post_stretches import (
    WHOLE,
    PostStretches,
    comment_zone,
    find_stamps,
    find_stretches,
    previous_in_slot,
)
from vbspider.labelling.fields.signatures import without_signature
from vbspider.labelling.furniture import is_button_label
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.records import STATE
from vbspider.labelling.table import Bags, Features, Floats, Ints, Numbers, Table, no_rows, sums_between
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import squash

AVERAGED = ("link_share", "button_share", "digit_share", "ends_sentence", "hidden", "font_ratio", "lighter",
            "in_blockquote", "bold_share", "paragraph")  # fmt: skip
LEAST = 0.2
LEAST_ALIKE = 3  # posts with one kind of head and foot, from which any text between such lines is a post
SLOT_WEIGHT = 0.5  # how much of a stretch's score comes from those that are set alike


@dataclass(frozen=True, slots=True)
class Stretch:
    """The passages `first` to `last` - 1, as the text of one post."""

    first: int
    last: int
    group: int
    slot: int  # the same for stretches that are set alike


def _between(values: Numbers, first: Ints, last: Ints) -> Floats:
    return sums_between(np.where(values == values, values, 0), first, last)  # the unknown counts as nothing


def _own_features(reading: Reading, records: PostStretches, stamps: Floats, *, with_body: bool) -> dict[str, Numbers]:
    """What a stretch holds, and what stands next to it."""
    features, outline, (first, last, groups, shapes, _) = reading.features, reading.outline, records
    size, total = features["size"], partial(_between, first=first, last=last)
    before, after = np.maximum(first - 1, 0), np.minimum(last, len(size) - 1)
    sizes, holders = total(size), np.where(shapes == WHOLE, outline.parent[groups], groups)
    users = reading.user_links * (size < 60)
    own: dict[str, Numbers] = {
        "size": np.log1p(sizes),
        "passages": np.log1p(last - first),
        "repeated": total((features["repeats"] > 1) * size) / sizes,
        "stamps": np.minimum(total(stamps), 3),
        "stamps_before": _between(stamps, first - 6, first),
        "stamps_after": _between(stamps, last, last + 4),
        "users": np.minimum(total(users), 3),
        "users_before": np.minimum(_between(users, first - 15, first), 2),
        "short_lines": total((size < 30) * 1.0) / (last - first),
        "prose_beside": np.log1p(np.maximum(outline.totals(features["prose"])[holders] - total(features["prose"]), 0)),
        "share_of_parent": sizes / outline.totals(size)[holders],
        "text_words": total(reading.weighed["main"][:, -1] * size) / sizes,
        "has_heading": total((features["heading"] < 7) * 1.0) > 0,
        **{name: total(features[name] * size) / sizes for name in AVERAGED},
    }
    for edge, at in (("first", first), ("last", last - 1), ("before", before), ("after", after)):
        own |= {
            edge + "_size": np.log1p(size[at]),
            edge + "_link": features["link_share"][at],
            edge + "_repeats": features["repeats"][at] > 1,
        }
        if with_body:
            own[edge + "_body"] = reading.body_scores[at]
    if with_body:
        mass = reading.body_scores * size
        own |= {"body": total(mass) / sizes, "body_of_parent": total(mass) / (outline.totals(mass)[holders] + 1)}
    return own


def _slot_features(
    reading: Reading, records: PostStretches, stamps: Floats, own: dict[str, Numbers]
) -> dict[str, Numbers]:
    """How a slot's stretches repeat. Between two posts stand a name and a time, and little prose."""
    slots, features = records.slots, reading.features
    members, previous = np.bincount(slots)[slots], previous_in_slot(records)

    def mean(values: Numbers) -> Floats:
        return np.asarray(np.bincount(slots, values)[slots] / members)

    def mean_gap(values: Numbers) -> Floats:
        return np.where(members > 1, mean(values * (previous >= 0)) * members / np.maximum(members - 1, 1), np.nan)

    gap = partial(_between, first=records.last[previous], last=records.first)
    families = numbered(list(zip(slots.tolist(), reading.outline.parent[records.groups].tolist(), strict=True)))
    prose = _between(features["prose"], records.first, records.last)
    return {
        **{"slot_" + name: mean(values) for name, values in own.items()},
        "slot_size_spread": np.sqrt(np.maximum(mean(own["size"] ** 2) - mean(own["size"]) ** 2, 0)),
        "slot_prose": np.bincount(slots, prose)[slots] / (features["prose"][records.first.min() :].sum() + 1),
        "members": members,
        "members_per_parent": 1 / mean(1 / np.bincount(families)[families]),
        "members_per_stamp": members / (stamps.sum() + 1),
        "gaps_empty": mean_gap(records.last[previous] >= records.first),
        "gaps_stamped": mean_gap(gap(stamps) > 0),
        "gaps_prose": mean_gap(np.log1p(np.maximum(gap(features["prose"]), 0))),
    }


def _rows(as_comments: bool, reading: Reading) -> Table:
    outline, count = reading.outline, len(reading.passages)
    zone = comment_zone(reading) if reading.type.posts_field != POSTS.name else np.ones(count, np.intp)
    if not zone.any() or not len(
        (records := find_stretches(reading, zone, stamps := find_stamps(reading, zone))).first
    ):
        return no_rows("markup", "near", "far")
    rows = list(
        map(Stretch, *(column.tolist() for column in (records.first, records.last, records.groups, records.slots)))
    )
    names = [
        " ".join(
            part.names
            for part in (outline.outermost[row.group], reading.passages[row.first].element)
            if part.last >= row.last
        )
        for row in rows
    ]
    named_post = np.array([named("post", one) for one in names], np.float32)
    own = _own_features(reading, records, stamps, with_body=not as_comments)
    columns: Columns = {
        **own,
        **_slot_features(reading, records, stamps, own),
        "shape": records.shapes,
        "is_paragraph": [outline.outermost[row.group].tag == "p" for row in rows],
        "named_post": named_post,
        "named_inside": _between(np.bincount(records.first, named_post, count), records.first, records.last)
        - named_post,
        "named_signature": [named("signature", one) for one in names],
        "named_quote": [named("quote", one) for one in names],
        "holds_headline": (records.first <= reading.headline) & (reading.headline < records.last),
        "after_headline": records.first > reading.headline,
        "aside": reading.in_margins[records.first],
    }
    looks = {names: names - STATE for names in set(outline.names)}
    bags: Bags = {
        "markup": [looks[outline.names[row.group]] for row in rows],
        "near": [looks[outline.names[parent]] for parent in outline.parent[records.groups].tolist()],
        "far": [outline.far_names[row.group] for row in rows],
    }
    return Table(Features.from_columns(len(rows), columns), bags, records.first, rows)


def find_posts(reading: Reading) -> list[tuple[Stretch, float]]:
    """The surest stretches that do not overlap, in order. A stretch shares its score with those that are set alike."""
    if reading.settled_posts:
        return reading.settled_posts
    task = reading.type.posts_field or COMMENTS.name
    rows, scores = reading.tables[task].rows, reading.scores[task]
    if not rows:
        return []
    slots = np.array([row.slot for row in rows])
    scores = (1 - SLOT_WEIGHT) * scores + SLOT_WEIGHT * (np.bincount(slots, scores) / np.bincount(slots))[slots]
    taken, chosen = np.zeros(len(reading.passages) + 1), []
    least = LEAST if task == COMMENTS.name else min(LEAST, scores.max() * 0.4)
    for index in np.argsort(-scores, kind="stable")[: (scores > least).sum()].tolist():
        row = rows[index]
        is_head = max(taken[row.first - 1], taken[row.last]) > 1.5 * scores[index]  # or foot, of a surer post
        if not is_head and not taken[row.first : row.last].any() and _is_message(reading, row):
            taken[row.first : row.last] = scores[index]
            chosen.append((row, float(scores[index])))
    chosen += _framed_alike(reading, rows, chosen)
    chosen = _without_decoys(reading, chosen)
    return sorted(_without_copies(reading, chosen), key=lambda pair: pair[0].first)


def _framed_alike(
    reading: Reading, rows: Sequence[Stretch], chosen: list[tuple[Stretch, float]]
) -> Iterator[tuple[Stretch, float]]:
    """The other stretches that are set as several posts are, between the same head and foot.

    A reply that is nested alone has wrappers of its own, and so no slot to share its score with.
    """

    def frame(row: Stretch) -> Hashable:
        lines = reading.passages[max(row.first - 1, 0) : row.first + 1] + reading.passages[row.last - 1 : row.last + 1]
        return tuple(_setting(reading, one) for one in lines)

    scores: dict[Hashable, list[float]] = defaultdict(list)
    for row, score in chosen:
        scores[frame(row)].append(score)
    taken = {at for row, _ in chosen for at in range(row.first - 1, row.last + 1)}
    for row in rows if len(chosen) >= LEAST_ALIKE else ():
        if row.first in taken or len(alike := scores.get(frame(row), ())) < LEAST_ALIKE:
            continue
        if taken.isdisjoint(range(row.first, row.last)) and _is_message(reading, row):
            taken.update(range(row.first - 1, row.last + 1))
            yield row, min(alike)


@once_a_page
def _setting(reading: Reading, line: Passage) -> Hashable:
    parent = line.element.parent
    return (
        line.font,
        line.element.tag,
        line.element.names,
        parent and parent.tag,
        bool(reading.features["links"][line.index]),
    )


def _is_message(reading: Reading, post: Stretch) -> bool:
    """It has text, and is not the line that counts the replies."""
    lines = post_passages(reading, post)
    return bool(lines) and (
        len(lines) > 1 or not pattern("text", "comments", r"\d+ {}\b[^.!?]{{0,25}}").fullmatch(lines[0].text)
    )


def _without_decoys(reading: Reading, chosen: list[tuple[Stretch, float]]) -> list[tuple[Stretch, float]]:
    """Posts that no reader can reach are templates or traps for robots, unless they hold most of the text."""
    lines = {row: post_passages(reading, row) for row, _ in chosen}
    hidden = {row for row, own in lines.items() if own[0].flags & UNREACHABLE}
    lead = sum(len(one.text) * (-1 if row in hidden else 1) for row, own in lines.items() for one in own)
    return [pair for pair in chosen if pair[0] not in hidden] if lead > 0 else chosen


def _without_copies(reading: Reading, chosen: list[tuple[Stretch, float]]) -> list[tuple[Stretch, float]]:
    """A page may hold its posts twice, once for readers without script.

    A copy is set otherwise than the surest post with its words, or has the whole record of an earlier one.
    """
    texts = {row: _wording(reading, row) for row, _ in chosen}
    if len(set(texts.values())) == len(texts):
        return chosen
    best_slot = {text: row.slot for row, text in reversed(texts.items())}
    own = sorted((row for row, text in texts.items() if best_slot[text] == row.slot), key=lambda row: row.first)
    earliest = {_record(reading, row, own) or row: row for row in reversed(own)}
    kept = set(earliest.values())
    return [pair for pair in chosen if pair[0] in kept]


def _record(reading: Reading, post: Stretch, posts: Sequence[Stretch]) -> tuple[str, ...]:
    """The lines of the largest box that holds this post alone, if one gives its time: two members may both say "+1"."""
    place, outline = bisect_left(posts, post.first, key=lambda row: row.first), reading.outline
    low, high = posts[place - 1].last if place else 0, posts[place + 1].first if posts[place + 1 : place + 2] else inf
    alone = [one for one in outline.outwards(post.first) if low <= outline.first[one] and outline.last[one] <= high]
    lines = reading.passages[outline.first[alone[-1]] : outline.last[alone[-1]]] if alone else []
    around = (one.text for one in lines if not post.first <= one.index < post.last)
    return tuple(one.text for one in lines) if any(map(reading.dates, around)) else ()


@once_a_page
def _wording(reading: Reading, post: Stretch) -> str:
    return squash("".join(one.text for one in post_passages(reading, post)))


def is_control(text: str) -> bool:
    """
    >>> [is_control(text) for text in ("Click to expand...", "Like Reply", "I like it", "Link1")]
    [True, True, False, False]
    """
    return len(text) < 40 and bool(pattern("text", "controls", r"(?:{}[ .…|·]*)+").fullmatch(text))


@once_a_page
def post_passages(reading: Reading, post: Stretch) -> list[Passage]:
    """A post's own text: without its buttons, signature, edit note and what no reader can bring into view."""
    passages = reading.passages[post.first : post.last]
    hidden = 0 if all(one.flags & UNREACHABLE for one in passages) else UNREACHABLE
    edit_note = pattern("text", "edited", r"{}.*\d")
    buttons = reading.features["button_share"]
    said = [
        one
        for one in passages
        if not one.flags & hidden
        and buttons[one.index] < 0.8
        and not (len(passages) > 1 and (is_control(one.text) or is_button_label(one.text)))
        and not (len(one.text) < 120 and edit_note.match(one.text))
    ]
    return without_signature(reading, said)


POSTS = Task("posts", partial(_rows, False), "posts", Unit.POST, least=0)
# Few articles have labelled comments, and a comment is a post.
COMMENTS = Task(
    "comments", partial(_rows, True), "comments", Unit.POST, least=0, pointable=True, also_taught_by="thread"
)
