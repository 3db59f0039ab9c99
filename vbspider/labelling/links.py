"""A page's links, each with a guess from the block tree of whether it leads to an item."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from vbspider.labelling import labeller
from vbspider.labelling.fields.entries import ENTRIES, ENTRY_LINES, find_entries
from vbspider.labelling.fields.entry_names import find_address
from vbspider.labelling.fields.entry_paging import find_next_listing_page
from vbspider.labelling.model import Model
from vbspider.labelling.paging import PagerEvidence, pager_links
from vbspider.labelling.reading import Reading
from vbspider.schema.links import Link, Listed, Role
from vbspider.values.addresses import without_anchor

UNSEEN = 0.1  # a link in a closed menu, or around a picture
ASIDE = 0.4  # a link that is no more of its passage, as "[edit]" is of a heading, is not that heading
SHORTEST_TITLE = 3
HEADING_REACH = 10  # passages
NUMBERED_PLACE = re.compile(r"#[a-z_-]*\d+$", re.IGNORECASE)


def read_links(reading: Reading, model: Model | None = None, detected: str = "") -> list[Link]:
    """Absolute, and without anchors or repeats. A page that is a listing, or is read as one, marks its entries."""
    roles: dict[str, Role] = {}
    for href, role in _roles(reading):
        if url := reading.address(href):
            roles[without_anchor(url, reading.url)] = role
    scores = dict.fromkeys(roles, UNSEEN) | score_links(reading)
    listed = dict(_listed(model, reading)) if model and "listing" in (detected, reading.page_type) else {}
    scores = dict.fromkeys(listed, UNSEEN) | scores
    return [Link(url, score, roles.get(url, ""), listed.get(url, "")) for url, score in scores.items()]


def _listed(model: Model, reading: Reading) -> Iterator[tuple[str, Listed]]:
    for task in (ENTRY_LINES, ENTRIES):
        if task.name not in reading.scores:
            labeller.run(model, reading, task)
    entries = [one for one, _ in find_entries(reading)]
    for entry in entries:
        if url := find_address(reading, entry, entry.at):
            yield without_anchor(url, reading.url), "entry"
    if url := find_next_listing_page(reading, entries):
        yield url, "next"


def _roles(reading: Reading) -> Iterator[tuple[str, Role]]:
    """Of a link's roles, the last counts."""
    headline = reading.passages[reading.headline]
    for icon in reading.tree.icon_links:  # an empty one is in no other table
        yield icon.href, "nofollow" if "nofollow" in icon.names else ""
    titled = []
    for passage in reading.passages:
        for span in passage.spans:
            if span.href and not span.href.startswith("#"):
                if "nofollow" in span.names:
                    yield span.href, "nofollow"
                text = passage.text[span.start : span.end]
                shorter, longer = sorted((text, headline.text), key=len)
                if len(shorter) >= max(SHORTEST_TITLE, len(longer) * 0.6) and shorter in longer:
                    titled.append((passage is headline, span.href))
    for is_headline, href in sorted(titled):
        yield href, "headline" if is_headline else "title"
    if entry := _heading_link(reading):
        yield entry, "headline"
    plain = {href for href, _ in reading.tree.links if "#" not in href}
    for href, _ in reading.tree.links:
        if NUMBERED_PLACE.search(href) and href.partition("#")[0] not in plain:
            yield href, "permalink"
    for link in pager_links(reading):
        if link.number is not None or link.evidence > PagerEvidence.NONE:
            yield link.href, "first_page" if link.number == 1 else "page"


def _heading_link(reading: Reading) -> str | None:
    """A linked heading just above the main text and below the page's title: the entry of an archive that has one."""
    start = reading.body_bounds()[0]
    for passage in reversed(reading.passages[max(reading.headline + 1, start - HEADING_REACH) : start]):
        if reading.features["heading"][passage.index] < 7:
            whole = (span.href for span in passage.spans if span.end - span.start >= len(passage.text) * 0.9)
            return next((href for href in whole if href and not href.startswith("#")), None)
    return None


def score_links(reading: Reading) -> dict[str, float]:
    """Item links are headlines: long, often headings, set like their neighbours, and away from the menus."""
    features = reading.features
    chrome = features["in_nav"] + features["in_footer"] + features["hidden"] + features["fixed"] > 0
    is_headed = (features["heading"] < 7) | (features["picture_before"] > 0)
    scores = (
        0.15
        + 0.4 * np.clip((features["size"] * features["link_share"] / np.maximum(features["links"], 1) - 12) / 28, 0, 1)
        + 0.15 * (is_headed & (features["link_share"] > ASIDE))
        + 0.15 * (features["peers"] > 2)
        + 0.15 * features["in_region"]
    ) * np.where(chrome, 0.3, 1)
    links: dict[str, float] = {}
    for href, passage in reading.tree.links:
        if url := reading.address(href):
            url = without_anchor(url, reading.url)
            links[url] = max(links.get(url, 0), round(float(scores[passage.index]), 2) if passage else UNSEEN)
    return links
