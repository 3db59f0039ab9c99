"""A product's main picture, by its place and size, and by what the page declares."""

from __future__ import annotations

import re

import numpy as np

from vbspider.blocks.snapshot import HIDDEN
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import named
from vbspider.labelling.fields.candidates import Candidate, tabulate
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import likeness, name_words, tokens
from vbspider.values.addresses import picture_key

MOST = 40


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
        if not (url := reading.address(picture.source)):
            continue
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
    return tabulate(reading, candidates)


IMAGE = Task("image", _rows, "image", least=0.15)
