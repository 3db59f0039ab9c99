"""The main text, in two passes: each passage by itself, then beside its neighbours' scores and the headline."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vbspider.blocks.snapshot import HIDDEN
from vbspider.labelling.features import Columns, commonest, shifted
from vbspider.labelling.reading import Reading
from vbspider.labelling.scorer import logit
from vbspider.labelling.table import Bags, Features, Floats, Table, sums_between
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import likeness, tokens

IN_PLAY = 0.03  # a passage is scored again when it or a neighbour scored more in the first pass
ARTICLE_TEXT = 300
LEAST_CELLS, LONGEST_CELL = 6, 200  # of a table that holds data, and does not lay out the page


def _first_pass(reading: Reading) -> Table:
    return Table(reading.features, reading.bags, np.arange(len(reading.passages)))


def _window(values: Floats, weights: Floats, start: int, end: int) -> Floats:
    """The weighted mean over the passages from `start` to `end` places on."""
    index = np.arange(len(values))
    low, high = index + start, index + end + 1
    return sums_between(values * weights, low, high) / (sums_between(weights, low, high) + 1)


def word_features(reading: Reading) -> Features:
    """How much the words of each passage and its markup sound like main text."""
    return Features([name + "_words" for name in reading.bags], reading.weighed["main"])


def _other_articles(reading: Reading) -> NDArray[np.bool_]:
    """The passages of articles that an endless page sets before or after its own: same box, same kind of headline."""
    outline, headline, count = reading.outline, reading.headline, len(reading.passages)
    inside = np.zeros(count, bool)
    own = reading.passages[headline]
    rivals = [
        one.index
        for one in (
            reading.passages[at]
            for at in np.flatnonzero(reading.features["heading"] == reading.features["heading"][headline])
        )
        if one.element.names == own.element.names and one.text != own.text and not one.flags & HIDDEN
    ]
    if reading.page_type != "news" or reading.features["heading"][headline] > 2 or not rivals:
        return inside
    mass = outline.totals(reading.body_scores * reading.features["size"])
    article = next((group for group in outline.holders(headline)[::-1] if mass[group] > ARTICLE_TEXT), 0)
    for rival in rivals[:50]:
        twin = next((group for group in outline.holders(rival)[::-1] if mass[group] > ARTICLE_TEXT), 0)
        apart = outline.last[twin] <= outline.first[article] or outline.last[article] <= outline.first[twin]
        if apart and _is_dated(reading, rival) and likeness(outline.names[twin], outline.names[article]) > 0.5:
            inside[outline.first[twin] : outline.last[twin]] = True
    return inside


def _is_dated(reading: Reading, heading: int) -> bool:
    """An article has a date by its headline; a section, however it is set, has none."""
    near = reading.passages[max(heading - 3, 0) : heading + 12]
    return any(len(one.text) < 120 and reading.dates(one.text) for one in near)


def _neighbourhood(reading: Reading, score: Floats) -> Columns:
    outline, features = reading.outline, reading.features
    size, index, headline = features["size"], np.arange(len(score)), reading.headline
    mass = score * size
    total, running = mass.sum() + 1, np.cumsum(mass)
    group_mass, group_size = outline.totals(mass), outline.totals(size)
    peer_mass = np.bincount(reading.peers, mass)[reading.peers]
    sure = np.flatnonzero((score > 0.7) & (size > 80))
    place = np.searchsorted(sure, index)
    fenced = np.concatenate([[-999], sure, [len(score) + 999, len(score) + 999]])
    said = reading.weighed["main"][:, -1]
    columns: Columns = {
        "main": logit(score),
        "main_mass": total,
        "mass_before": (running - mass) / total,
        "size_after": total - running,
        "peer_main": (peer_mass - mass + 0.5) / (np.bincount(reading.peers, size)[reading.peers] - size + 1),
        "peer_mass": peer_mass / total,
        "since_sure": index - fenced[place],
        "until_sure": fenced[np.searchsorted(sure, index, "right") + 1] - index,
        "previous_words": shifted(said, -1),
        "next_words": shifted(said, 1),
        "next_heading": shifted(features["heading"], 1),
        "previous_heading": shifted(features["heading"], -1),
        "previous_end": shifted(features["last_character"], -1),
        "title": reading.per_passage("title"),
        "after_headline": index - headline,
        "mass_since_headline": running - mass - running[headline],
        "apart_from_headline": outline.depth[outline.own] + 1 - outline.shared_depth(headline),
    }
    for by in (-2, -1, 1, 2):
        columns[f"main{by:+}"] = shifted(score, by)
    for start, end in ((-8, -1), (1, 8)):
        columns[f"main{start:+}{end:+}"] = _window(score, size, start, end)
    for level, groups in enumerate(outline.around, 1):
        columns[f"up{level}_main"] = (group_mass[groups] - mass + 0.5) / (group_size[groups] - size + 1)
        columns[f"up{level}_mass"] = group_mass[groups] / total
    for share in (60, 90):
        core = max(np.flatnonzero(group_mass >= total * share / 100 - 1), default=0)
        inside = (outline.first[core] <= index) & (index < outline.last[core])
        columns[f"core{share}_depth"] = np.where(inside, outline.depth[outline.own] - outline.depth[core], -1)
    for name in ("font_size", "lightness", "indent", "width", "depth"):
        columns[name + "_off"] = features[name] - commonest(features[name], mass + 1e-6)
    return columns


def _second_pass(reading: Reading) -> Table:
    passages, headline, foreign = reading.passages, reading.headline, _other_articles(reading)
    score = reading.per_passage("main") * ~foreign
    index = np.arange(len(score))
    nearby = np.maximum(score, np.maximum(shifted(score, -1), shifted(score, 1)) / 4)
    below_headline = (index > headline) & (index < headline + 8) & (reading.features["size"] > 60)
    at = np.flatnonzero(((nearby > IN_PLAY) | below_headline) & ~foreign)
    # A standfirst is often what the page declares as its description.
    summary, like_summary = set(tokens(reading.declared.first("description") or "")), np.zeros(len(score))
    for near in np.flatnonzero(below_headline) if summary else ():
        like_summary[near] = likeness(summary, set(tokens(passages[near].text[:400])))
    is_heading = (reading.features["heading"] < 7) | (
        (reading.features["bold_share"] > 0.9) & (reading.features["size"] < 80)
    )
    section = np.maximum.accumulate(np.where(is_heading, index, 0))
    region = reading.tree.blocks[reading.region.block].element
    columns = _neighbourhood(reading, score) | {
        "in_focus": (region.first <= index) & (index < region.last),
        "like_description": like_summary,
        "section_main": score[section],
        "section_words": reading.weighed["main"][section, -1],
        "since_section": index - section,
        "strict": reading.type.strict_text,
        **{"is_" + name: reading.page_type == name for name in ("news", "product", "thread", "listing")},
    }
    features = reading.features | word_features(reading) | Features.from_columns(len(score), columns)
    said = reading.bags["text"]
    bags: Bags = {"section": [said[heading] for heading in section[at].tolist()]}
    return Table(features.take(at), bags, at)


def _least_score(reading: Reading, scores: Floats) -> float:
    """The bar falls with the scorer's certainty. An article's falls late: a sure passage makes the rest likely."""
    size = reading.features["size"]
    if reading.type.strict_text:
        return float(min(max(scores.max() ** 2, 0.1), 0.5))
    order = np.argsort(-scores)
    mass = (scores * size)[order].cumsum()
    best_f1 = (2 * mass / (size[order].cumsum() + mass[-1] + 1)).max()  # that any bar can expect
    return float(max(best_f1**2 / 2, 0.1))


def data_tables(reading: Reading) -> Iterator[slice]:
    """The passages of each table that neither lays out the page nor is a menu."""
    features, size = reading.features, reading.features["size"]
    for element in reading.tree.elements if features["in_table"].any() else ():
        if element.tag != "table" or element.last - element.first < LEAST_CELLS:
            continue
        cells = slice(element.first, element.last)
        lays_out = element.first <= reading.headline < element.last or size[cells].max() >= LONGEST_CELL
        if not lays_out and 2 * features["link_share"][cells] @ size[cells] < size[cells].sum():
            yield cells


def is_main_text(reading: Reading, scores: Floats) -> NDArray[np.bool_]:
    """Each passage's verdict. The long lines of one element go together, and a table of data is whole or absent."""
    size, own, least = reading.features["size"], reading.outline.own, _least_score(reading, scores)
    mass = scores * size
    by_element = (np.bincount(own, mass) > least * np.bincount(own, size))[own]
    chosen = (scores > least) | ((size > 100) & by_element)
    for cells in data_tables(reading):
        chosen[cells] = 2 * mass[cells].sum() > least * size[cells].sum()  # short cells always score low
    return np.asarray(chosen)


MAIN = Task("main", _first_pass, unit=Unit.PASSAGE)
BODY = Task("body", _second_pass, "content", Unit.PASSAGE, least=0)
