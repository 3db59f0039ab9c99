"""A page's breadcrumbs. It runs on every page, so only the few boxes that show a sign of a trail are read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.fields.trails import ARROW, ROOT, Ends, inner_steps, read_steps, without_lead_in
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Bags, Features, Table, no_rows
from vbspider.labelling.task import Task
from vbspider.labelling.text import likeness
from vbspider.values.detail_words import phrase_set
from vbspider.values.schema_trails import Step

NAMED = re.compile(
    r"crumb|bread|brotkr|krumel|ariane|migas|pathway|mianbao|dqwz|weizhi|\b(?:trail|path|location|linktree)\b"
)
MOST_BOXES = 4  # that are read on one page
MOST_PASSAGES, LARGEST, MOST_STEPS = 40, 900, 10  # of one trail; its passages may include menus that drop down
ABOVE = 12  # passages above the headline, in which any row of links may be the trail; one with a home link may be below
# Only what is the same on every type of page: most labelled trails are those of products.
LOOKS = ("hidden", "fixed", "font_ratio", "in_nav", "in_header", "in_aside", "in_footer", "in_li", "heading", "peers")
BY_NAME, BY_TEXT, BY_PLACE = 4, 2, 1  # the strengths of signs: its markup; an arrow or a known step; the headline
SEPARATOR = re.compile(r"(?:^|\s)[/|\\·•-](?:\s|$)")


@lru_cache(maxsize=20_000)
def is_named_trail(names: frozenset[str]) -> bool:
    return bool(NAMED.search(" ".join(names)))


def _signs(reading: Reading) -> Iterator[tuple[int, int]]:
    """Passages that may be in a trail, each with the strength of a sign for that."""
    features, passages, headline = reading.features, reading.passages, reading.headline
    linked = (features["links"] > 0) & (features["size"] < 400) & (features["in_footer"] == 0)
    declared = {step.name for trail in reading.declared.trails for step in trail[1:-1]}
    own, near, homes = reading.bags["own"], reading.bags["near"], phrase_set("trail", "home")
    named = set(filter(is_named_trail, {*own, *near}))
    for at in (at for at in range(len(passages)) if own[at] in named or near[at] in named) if named else ():
        yield at, BY_NAME
    for at in np.flatnonzero((features["bars"] > 0) & (features["size"] < 400)).tolist():
        if ARROW.search(passages[at].text, 0, len(passages[at].text) - (len(passages[at].text) > 2)):
            yield at, BY_TEXT
    above = np.flatnonzero(linked[: headline + ABOVE]).tolist()
    for at in above[-100:]:
        text = passages[at].text
        if text in declared or text.lower() in homes or ROOT.fullmatch(passages[at].spans[0].href):
            yield at, BY_TEXT
    yield from ((at, BY_PLACE) for at in [at for at in above if headline - ABOVE <= at < headline + 3][-4:])


def _boxes(reading: Reading) -> list[tuple[int, int, int]]:
    """The first passage, the end and the group of each likely box, the likeliest first."""
    outline, headline, links = reading.outline, reading.headline, reading.features["links"]
    signs: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for at, strength in _signs(reading):
        is_line = links[at] > 1 or (strength > BY_PLACE and len(reading.passages[at].text) > 12)
        if is_line and outline.last[outline.own[at]] - outline.first[outline.own[at]] > 1:
            signs[-at - 1].add((at, strength))  # a line with no box of its own
        for group in (outline.own[at], outline.around[0][at])[not is_line :]:
            signs[int(group)].add((at, strength))
        if strength > BY_PLACE and outline.last[group] - outline.first[group] < 4:  # a step with its separator or menu
            signs[int(outline.parent[group])].add((at, strength))
    found = []
    for group, own in signs.items():
        first, last = (-group - 1, -group) if group < 0 else (int(outline.first[group]), int(outline.last[group]))
        strength, steps = sum({strength for _, strength in own}), min(len({at for at, _ in own}), 3)
        if last - first > MOST_PASSAGES or first < headline < last - 1:
            continue
        least_links = 2 if strength == BY_PLACE else 1
        if strength >= BY_NAME or least_links <= links[first:last].sum() <= MOST_STEPS:
            holder = int(outline.own[first]) if group < 0 else group
            found.append((-strength, -steps, abs(headline - last), first, last, holder))
    return [box[3:] for box in sorted(found)[:MOST_BOXES]]


def _nested(steps: list[Step]) -> float:
    """The share of links that extend the one before them."""
    links = [step.link.rpartition(".htm")[0] or step.link for step in steps if step.link]
    pairs = list(pairwise(link.rstrip("/") for link in links))
    return sum(later.startswith(link) and later != link for link, later in pairs) / len(pairs) if pairs else np.nan


def _box_features(reading: Reading, first: int, last: int, group: int, steps: list[Step]) -> dict[str, float]:
    outline, gaps = reading.outline, max(len(steps) - 1, 1)
    text, names = " ".join(one.text for one in reading.passages[first:last]), {step.name.lower() for step in steps}
    declared = ({step.name.lower() for step in trail} for trail in reading.declared.trails)
    icons = (one for one in reading.tree.icon_links if one.position in (first, first + 1))
    return {
        "named": is_named_trail(outline.names[group]) or is_named_trail(reading.bags["own"][first]),
        "named_above": is_named_trail(outline.names[outline.parent[group]]),
        "arrows": len(ARROW.findall(text)) / gaps,
        "separators": len(SEPARATOR.findall(text)) / gaps,
        "steps": len(steps),
        "linked_steps": sum(bool(step.link) for step in steps) / len(steps),
        "ends_unlinked": not steps[-1].link,
        "nested_links": _nested(steps),
        "ordered_list": "<ol" in outline.names[group],
        "like_declared": max((likeness(names, trail) for trail in declared), default=np.nan),
        "end_to_headline": reading.headline - last,
        "holds_headline": first <= reading.headline < last,
        "after_home_icon": any(ROOT.fullmatch(one.href) for one in icons),
    }


def _candidates(reading: Reading) -> Iterator[Candidate]:
    """Also those with no step between their ends."""
    ends = Ends(reading, reading.passages[reading.headline].text)
    declared = {
        tuple(step.name.lower() for step in kept)
        for trail in reading.declared.trails
        for kept, _ in inner_steps(ends, [*trail[:-1], trail[-1]._replace(link="")])
    }
    for first, last, group in _boxes(reading):
        if reading.features["size"][first:last].sum() > LARGEST or not (written := read_steps(reading, first, last)):
            continue
        if not 0 < len(steps := without_lead_in(written)) <= MOST_STEPS:
            continue
        box = _box_features(reading, first, last, group, steps) | {"lead_in": steps != written}
        for kept, features in inner_steps(ends, steps):
            value = [step.name for step in kept]
            key = tuple(map(str.lower, value))
            features |= box | {
                "kept": len(kept),
                "kept_unlinked": sum(not step.link for step in kept),
                "longest_step": max(map(len, value), default=0),
                "as_declared": key in declared if declared else np.nan,
                "digits": any(map(str.isdigit, "".join(key[-1:]))),
            }
            yield Candidate(value, key, first, "page", features, reading.outline.names[group], end=last)


def _rows(reading: Reading) -> Table:
    found = list(_candidates(reading))
    # "Home > this page" leaves no room for another trail.
    bare_trails = sum(bool(one.features["named"] or one.features["arrows"]) for one in found if not one.value)
    boxes = {(one.at, one.end): one.features for one in found}
    for one in found:
        around = max(own["steps"] for (first, last), own in boxes.items() if first <= one.at and one.end <= last)
        one.features |= {
            "bare_trails": bare_trails,
            "named_elsewhere": any(own["named"] and first != one.at for (first, _), own in boxes.items()),
            "steps_around": around - one.features["steps"],
        }
    candidates = [one for one in found if one.value and not _is_fragment(one.features)]
    if not candidates:
        return no_rows("markup", "around")
    at = np.array([one.at for one in candidates])
    looks = Features(LOOKS, reading.features.take(at).arranged(LOOKS))
    bags: Bags = {"markup": [one.markup for one in candidates], "around": [reading.bags["near"][row] for row in at]}
    return Table(Features.from_rows([one.features for one in candidates]) | looks, bags, at, candidates)


def _is_fragment(features: dict[str, float]) -> bool:
    """Whether it is one step of a longer row."""
    is_own_box = features["named"] and not features["named_above"]
    return features["steps"] == 1 and features["steps_around"] > 0 and not is_own_box


BREADCRUMBS = Task("breadcrumbs", _rows, "breadcrumbs", least=0.5)
