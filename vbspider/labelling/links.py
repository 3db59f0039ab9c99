"""A page's links, each with a guess from the block tree of whether it leads to an item."""

from __future__ import annotations

from urllib.parse import urldefrag

import numpy as np

from vbspider.labelling.reading import Reading

UNSEEN = 0.1  # a link in a closed menu, or around a picture


def score_links(reading: Reading) -> dict[str, float]:
    """Item links are headlines: long, often headings, set like their neighbours, and away from the menus."""
    features = reading.features
    chrome = features["in_nav"] + features["in_footer"] + features["hidden"] + features["fixed"] > 0
    scores = (
        0.15
        + 0.4 * np.clip((features["size"] * features["link_share"] / np.maximum(features["links"], 1) - 12) / 28, 0, 1)
        + 0.15 * ((features["heading"] < 7) | (features["picture_before"] > 0))
        + 0.15 * (features["peers"] > 2)
        + 0.15 * features["in_region"]
    ) * np.where(chrome, 0.3, 1)
    links: dict[str, float] = {}
    for href, passage in reading.tree.links:
        if url := reading.address(href):
            url = urldefrag(url)[0]
            links[url] = max(links.get(url, 0), round(float(scores[passage.index]), 2) if passage else UNSEEN)
    return links
