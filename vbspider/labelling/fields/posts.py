"""Posts and comments, found as repeated visual records: boxes that are set alike, each with text of its own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import HIDDEN
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.features import numbered
from vbspider.labelling.reading import Reading, Task
from vbspider.labelling.table import Features, Floats, Ints, Table

MOST_PASSAGES = 400  # of one post
STATE = frozenset(
    ["odd", "even", "alt", "bg", "first", "last", "has", "is", "new", "unread", "depth", "parent", "active"]
)
AVERAGED = (
    "link_share",
    "button_share",
    "digit_share",
    "ends_sentence",
    "hidden",
    "font_ratio",
    "lighter",
    "in_blockquote",
    "time_share",
    "bold_share",
    "paragraph",
)


@dataclass(frozen=True, slots=True)
class Stretch:
    """The passages `first` to `last` - 1, as the text of one post."""

    first: int
    last: int
    group: int
    slot: int  # the same for stretches that are set alike


def comment_zone(reading: Reading) -> Ints:
    """Whether each passage may belong to the comments: after the article, and in or after something called so."""
    outline, count = reading.outline, len(reading.passages)
    inside, (_, last) = np.zeros(count, np.intp), reading.body_bounds()
    for group in np.flatnonzero(outline.first > max(last - 3, reading.headline)).tolist():
        element = outline.outermost[group]
        if not inside[element.first] and any(named("comments", word) for word in outline.names[group]):
            inside[element.first : element.last] = 1
    label = pattern("text", "comments", r"(?<![^\W\u3400-\u9fff]){}(?![^\W\u3400-\u9fff])")
    features = reading.features
    stands_out = (features["heading"] < 7) | (features["font_weight"] > 500) | (features["font_ratio"] > 1.05)
    for at in np.flatnonzero(
        stands_out & (features["size"] < 60) & (features["link_share"] < 0.5) & (np.arange(count) > last)
    ).tolist():
        if not inside[at] and label.search(reading.passages[at].text):
            group = outline.around[0][at]
            inside[at : outline.last[group if outline.last[group] - at > 3 else outline.parent[group]]] = 1
    return inside


def _stretches(reading: Reading, zone: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Each group, and each run of a group's own lines between other things: first, last, group, whether it is a run."""
    outline, size = reading.outline, reading.features["size"]
    count = outline.last - outline.first
    linked = outline.totals(size * reading.features["link_share"]) > outline.totals(size) * 0.95
    fitting = (count > 0) & (count <= MOST_PASSAGES) & (outline.totals(zone.astype(np.float32)) == count) & ~linked
    groups = np.flatnonzero(fitting)
    around = outline.around[0]
    is_line = ((outline.own == around) | (reading.features["paragraph"] > 0)) & (zone > 0)
    key = np.where(is_line, around, -1)
    starts = np.flatnonzero(np.diff(key, prepend=-2))
    ends = np.append(starts[1:], len(key))
    runs = (
        is_line[starts]
        & (ends - starts < count[around[starts]])
        & ((ends - starts > 1) | (outline.own == around)[starts])
    )
    starts, ends = starts[runs], ends[runs]
    return (
        np.concatenate([outline.first[groups], starts]),
        np.concatenate([outline.last[groups], ends]),
        np.concatenate([groups, around[starts]]),
        np.concatenate([np.zeros(len(groups), np.intp), np.ones(len(starts), np.intp)]),
    )


def _rows(as_comments: bool, reading: Reading) -> Table:
    outline, features = reading.outline, reading.features
    size, count = features["size"], len(reading.passages)
    zone = comment_zone(reading) if reading.page_type != "thread" else np.ones(count, np.intp)
    if not zone.any():
        return Table(Features.from_rows([]), {"markup": [], "near": [], "far": []}, zone[:0])
    first, last, groups, is_run = _stretches(reading, zone)
    parents, elements = outline.parent[groups], outline.outermost
    kinds = numbered(
        [
            (element.tag, min(names - STATE, key=lambda word: (word[0] in "<@", word)))
            for element, names in zip(elements, outline.names, strict=True)
        ]
    )
    looks = [names - STATE for names in outline.names]
    outer = numbered(
        [
            (element.tag, element.names.partition(" ")[0].rstrip("0123456789"), element.parent and element.parent.tag)
            for element in elements
        ]
    )
    slots = numbered(list(zip(outer[groups].tolist(), kinds[parents].tolist(), is_run.tolist(), strict=True)))

    def total(values: Floats) -> Floats:
        running = np.concatenate([[0], np.cumsum(np.nan_to_num(values), dtype=np.float64)])
        return running[last] - running[first]

    def slot_mean(values: Floats | Ints) -> Floats:
        return np.asarray(np.bincount(slots, values)[slots] / members)

    members, sizes = np.bincount(slots)[slots], total(size)
    said = reading.weighed["main"][:, -1]
    stamp = (features["time_share"] > 0) | ((features["digit_share"] > 0.15) & (size < 60) & (size > 7))
    stamps = np.concatenate([[0], np.cumsum(stamp)])
    short = (size < 30).astype(np.float32)
    own: dict[str, Floats | Ints] = {
        "size": np.log1p(sizes),
        "passages": np.log1p(last - first),
        "repeated": total((features["repeats"] > 1) * size) / sizes,
        "stamps": stamps[last] - stamps[first],
        "stamps_before": stamps[first] - stamps[np.maximum(first - 6, 0)],
        "stamps_after": stamps[np.minimum(last + 4, count)] - stamps[last],
        "short_lines": total(short) / (last - first),
        "first_size": np.log1p(size[first]),
        "last_size": np.log1p(size[last - 1]),
        "first_link": features["link_share"][first],
        "last_link": features["link_share"][last - 1],
        "first_repeats": features["repeats"][first] > 1,
        "last_repeats": features["repeats"][last - 1] > 1,
        "size_before": np.log1p(size[np.maximum(first - 1, 0)]),
        "size_after": np.log1p(size[np.minimum(last, count - 1)]),
        "prose_beside": np.log1p(
            np.maximum(
                outline.totals(features["prose"])[np.where(is_run, groups, parents)] - total(features["prose"]), 0
            )
        ),
        "share_of_parent": sizes / outline.totals(size)[np.where(is_run, groups, parents)],
        "text_words": total(said * size) / sizes,
        "has_heading": total((features["heading"] < 7).astype(np.float32)) > 0,
        **{name: total(features[name] * size) / sizes for name in AVERAGED},
    }
    if not as_comments:
        score = reading.body_scores
        mass = total(score * size)
        own |= {
            "body": mass / sizes,
            "mean_body": total(score) / (last - first),
            "first_body": score[first],
            "last_body": score[last - 1],
            "body_before": score[np.maximum(first - 1, 0)],
            "body_after": score[np.minimum(last, count - 1)],
            "body_of_parent": mass / (outline.totals(score * size)[np.where(is_run, groups, parents)] + 1),
        }
    names = [
        " ".join(part.names for part in (elements[group], reading.passages[at].element) if part.last >= end)
        for group, at, end in zip(groups.tolist(), first.tolist(), last.tolist(), strict=True)
    ]
    named_post = np.array([named("post", one) for one in names], np.float32)
    starts_named = np.bincount(first[named_post > 0], minlength=count).astype(np.float32)
    columns = {
        **own,
        **{"slot_" + name: slot_mean(values) for name, values in own.items()},
        "slot_size_spread": np.sqrt(np.maximum(slot_mean(own["size"] ** 2) - slot_mean(own["size"]) ** 2, 0)),
        "slot_share": np.bincount(slots, sizes)[slots] / (size * zone).sum(),
        "members": members,
        "members_per_parent": members
        / np.bincount(
            slots, 1 / np.bincount(pair := numbered(list(zip(slots.tolist(), parents.tolist(), strict=True))))[pair]
        )[slots],
        "members_per_stamp": members / ((stamp * zone).sum() + 1),
        "is_run": is_run,
        "is_paragraph": [elements[group].tag == "p" for group in groups.tolist()],
        "named_post": named_post,
        "named_inside": total(starts_named) - named_post,
        "named_signature": [named("signature", one) for one in names],
        "named_quote": [named("quote", one) for one in names],
        "holds_headline": (first <= reading.headline) & (reading.headline < last),
        "after_headline": first > reading.headline,
        "in_aside": features["in_aside"][first] + features["in_footer"][first] + features["in_nav"][first],
    }
    bags = {
        "markup": [looks[group] for group in groups.tolist()],
        "near": [looks[group] for group in parents.tolist()],
        "far": [outline.far_names[group] for group in groups.tolist()],
    }
    rows = list(map(Stretch, first.tolist(), last.tolist(), groups.tolist(), slots.tolist()))
    return Table(Features.from_columns(len(rows), columns), dict(bags), first, rows)


def find_posts(reading: Reading) -> list[tuple[Stretch, float]]:
    """The surest stretches that do not overlap, in order. A stretch shares its score with those that are set alike."""
    task = "posts" if reading.page_type == "thread" else "comments"
    rows, scores = reading.tables[task].rows, reading.scores[task]
    if not rows:
        return []
    slots = np.array([row.slot for row in rows])
    scores = 0.6 * scores + 0.4 * (np.bincount(slots, scores) / np.bincount(slots))[slots]
    taken, chosen = np.zeros(len(reading.passages), bool), []
    least = 0.5 if task == "comments" else min(0.3, scores.max() * 0.6)
    for index in np.argsort(-scores, kind="stable")[: (scores > least).sum()].tolist():
        row = rows[index]
        if not taken[row.first : row.last].any() and post_passages(reading, row):
            taken[row.first : row.last] = True
            chosen.append((row, float(scores[index])))
    return sorted(chosen, key=lambda pair: pair[0].first)


def post_passages(reading: Reading, post: Stretch) -> list[Passage]:
    """A post's own text: without its buttons, signature and what is hidden in it."""
    passages = reading.passages[post.first : post.last]
    hidden = 0 if all(one.flags & HIDDEN for one in passages) else HIDDEN
    buttons, own, near = reading.features["button_share"], reading.bags["own"], reading.bags["near"]
    return [
        one
        for one in passages
        if not one.flags & hidden and buttons[one.index] < 0.8 and "signature" not in own[one.index] | near[one.index]
    ]


POSTS = Task("posts", partial(_rows, False), "posts", least=0)
COMMENTS = Task("comments", partial(_rows, True), "comments", least=0)
