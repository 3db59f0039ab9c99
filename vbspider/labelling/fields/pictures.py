"""A product's main picture, by its place and size, and by what the page declares."""

from __future__ import annotations

import re
from collections import defaultdict
from string import punctuation
from urllib.parse import quote

import numpy as np

from vbspider.blocks.snapshot import HIDDEN
from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import named
from vbspider.labelling.fields.candidates import tabulate
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import likeness, name_words, tokens
from vbspider.values.addresses import is_other_page, picture_key

MOST = 40
# What a server adds to a file's name to give another size of it.
SIZING = re.compile(r"(?:[-_](?:\d+x\d*|x\d+|thumb\w*|small|medium|large|grande|zoom|big|main|[stml]))+$")
PLACEHOLDER = re.compile(r"(?:spacer|blank|pixel|placeholder|loading|transparent|lazy)[^/]*$", re.IGNORECASE)
IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)(?![a-z])", re.IGNORECASE)
SHORTEST_STEM = 5  # a shorter file name, such as "1", does not tell one picture from another


def _stem(url: str) -> str:
    """The same for the sizes of one picture."""
    path, _, query = url.lower().partition("?")
    stem = SIZING.sub("", path.rpartition("/")[2].partition(".")[0])
    return stem if len(stem) >= SHORTEST_STEM and (IMAGE_FILE.search(path) or "id=" not in query) else url


def _compare(reading: Reading, candidates: list[Candidate]) -> None:
    """How each stands to the other sizes of its picture, and to what the page declares and says of itself."""
    sizes = defaultdict(list)
    for one in candidates:
        sizes[_stem(one.value)].append(one)
    declared = [_stem(one.value) for one in candidates if one.at < 0]
    numbers = re.findall(r"\d{5,}", f"{reading.url} {reading.declared.first('sku') or ''}")
    best_alt = max((one.features.get("alt_like_title", 0) for one in candidates), default=0)
    like_title = 0
    for one in candidates:
        stem = _stem(one.value)
        shown = [twin for twin in sizes[stem] if twin.at >= 0]
        widest = max((twin.features["stated_width"] for twin in shown), default=0)
        one.features |= {
            "sizes_shown": len(shown),
            "shown_before": shown.index(one) if one.at >= 0 else np.nan,
            "to_widest_size": one.features.get("stated_width", np.nan) / (widest or np.nan),
            "like_declared": declared.index(stem) if stem in declared else 9 if declared else np.nan,
            "has_own_number": any(number in one.value for number in numbers),
            "alt_behind": best_alt - one.features.get("alt_like_title", np.nan),
            "titled_before": like_title,
            "says_thumbnail": named("thumbnail", one.value[-120:]),
            "says_logo": named("logo", one.value[-120:]),
        }
        like_title += one.features.get("alt_like_title", 0) > 0.4


def _rows(reading: Reading) -> Table:
    outline, headline = reading.outline, reading.passages[reading.headline]
    title, holders = (
        set(tokens(headline.text)),
        {group: depth for depth, group in enumerate(outline.holders(headline.index).tolist())},
    )
    of_others = find_cards(reading).pictures
    own = (picture for number, picture in enumerate(reading.tree.pictures) if number not in of_others)
    pictures = sorted(own, key=lambda one: abs(one.position - headline.index))[:MOST]
    largest = max((one.box[2] - one.box[0] for one in pictures), default=0) + 1
    candidates, seen = [], 0
    for picture in sorted(pictures, key=lambda one: (one.element.index, one.position)):
        if not (url := reading.address(picture.source)) or PLACEHOLDER.search(url):
            continue
        url = quote(url, safe=punctuation) if " " in url else url  # as a browser sends it
        left, top, right, bottom = picture.box
        names, element = picture.names, picture.element
        for _ in range(4):
            names, element = f"{names} {element.names}", element.parent or element
        group = outline.group_of[picture.element.index]
        while group and group not in holders:
            group = outline.parent[group]
        in_gallery = named("gallery", names)
        features = {
            "picture_width": right - left,
            "stated_width": picture.width or (right - left if bottom - top > 30 else 0),
            "stated_height": picture.height,
            "enlarges": bool(IMAGE_FILE.search(picture.href)),
            "leads_away": bool((href := reading.address(picture.href)) and is_other_page(href, reading.url)),
            "named_thumbnail": named("thumbnail", names),
            "named_main": named("main_picture", f"{picture.names} {picture.element.names}"),
            "picture_height": bottom - top,
            "aspect": (right - left) / (bottom - top) if bottom > top else np.nan,
            "to_largest": (right - left) / largest,
            "picture_y": top - headline.box[1],
            "picture_x": left - headline.box[0],
            "picture_after_headline": picture.position - headline.index,
            "picture_above_headline": len(holders) - holders.get(group, 0),
            "picture_hidden": picture.flags & HIDDEN,
            "alt_like_title": likeness(set(tokens(picture.alt)), title),
            "address_like_title": likeness(set(tokens(url.replace("_", " "))), title),
            "in_gallery": in_gallery,
            "gallery_before": seen,
            "photograph": bool(re.search(r"\.(jpe?g|webp)", url, re.IGNORECASE)),
        }
        seen += in_gallery
        at = min(picture.position, len(reading.passages) - 1)
        candidates.append(
            Candidate(
                url,
                picture_key(url),
                at,
                "page",
                features,
                name_words("img", names),
                name_words("src", url.partition("//")[2].partition("/")[2]),
            )
        )
    for order, claim in enumerate(reading.declared.claims("image")[:4]):
        if url := reading.address(claim.value):
            candidates.append(
                Candidate(
                    url,
                    picture_key(url),
                    -1,
                    claim.source,
                    {"order": order},
                    context=name_words("src", url.rpartition("/")[2]),
                )
            )
    _compare(reading, candidates)
    return tabulate(reading, candidates)


def _review(_: Reading, ranked: Ranked) -> Ranked:
    """The sizes of one picture share their probability."""
    pooled: dict[str, float] = defaultdict(float)
    best: dict[str, Candidate] = {}
    for one, score in ranked:
        pooled[stem := _stem(one.value)] += score
        best.setdefault(stem, one)
    return sorted(((best[stem], min(score, 1)) for stem, score in pooled.items()), key=lambda pair: -pair[1])


IMAGE = Task("image", _rows, "image", least=0.15, review=_review)
