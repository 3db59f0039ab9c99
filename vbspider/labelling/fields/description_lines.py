"""Whether each passage is part of a product's description. The choice of its bounds builds on these scores."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import after_label, any_named
from vbspider.labelling.features import Columns, shifted
from vbspider.labelling.fields.candidates import placement
from vbspider.labelling.fields.prices import button_distance
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Bags, Features, Floats, Ints, Table
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import joined, tokens

MOST = 300
SHORTEST, LONGEST_LABEL = 6, 50
LOOKS = ("prose", "paragraph", "stops", "commas", "trails_off", "capital_share", "symbol_share", "last_character",
         "previous_size", "next_size", "up1_mean_size", "place_in_group", "left_in_group", "peer_prose", "width",
         "named_promo_box")  # fmt: skip


def _shares(reading: Reading, at: Ints, texts: dict[str, str]) -> dict[str, Floats]:
    """For each text, how much of each passage it repeats, in pairs of words."""

    def pairs(text: str) -> set[tuple[str, str]]:
        found = tokens(text)
        return set(pairwise(found))

    own = [pairs(reading.passages[one].text[:300]) for one in at.tolist()]
    shares = {}
    for name, text in texts.items():
        shares[name], theirs = (
            np.zeros(len(reading.passages)) if text else np.full(len(reading.passages), np.nan),
            pairs(text[:3000]),
        )
        if text:
            shares[name][at] = [len(one & theirs) / (min(len(one), len(theirs)) + 1) for one in own]
    return shares


def _rows(reading: Reading) -> Table:
    features, outline, bags, declared = reading.features, reading.outline, reading.bags, reading.declared
    size, index, body = features["size"], np.arange(len(reading.passages)), reading.body_scores
    possible = (
        (size >= SHORTEST) & (features["link_share"] < 0.8) & (features["in_nav"] == 0) & ~find_cards(reading).holds
    )
    promise = np.log(size + 1) / 2 + body * 2 - np.log(np.abs(index - reading.headline - 20) + 20)
    at = np.sort(np.flatnonzero(possible)[np.argsort(-promise[possible], kind="stable")[:MOST]])
    is_label = np.zeros(len(size), bool)
    short = np.flatnonzero(size < LONGEST_LABEL)
    is_label[short] = [after_label("description", reading.passages[one].text) == "" for one in short.tolist()]
    stands_out = (features["heading"] < 7) | (features["bold_share"] > 0.9) | (features["font_weight"] > 500)
    section = np.maximum.accumulate(np.where(is_label | (stands_out & (size < 80)), index, 0))
    label = np.maximum.accumulate(np.where(is_label, index, -999))
    is_named = np.array([any_named("description", names) for names in outline.names])
    mass, prose = body * size, features["prose"]
    texts = {
        "in_entity": declared.first("product_description") or "",
        "in_summary": declared.first("description") or "",
        "in_name": reading.passages[reading.headline].text,
    }
    shares = _shares(reading, at, texts)
    columns: Columns = {
        **shares,
        "is_label": is_label,
        "under_label": is_label[section],
        "since_label": np.minimum(index - label, 200),
        "since_section": index - section,
        "named": is_named[outline.own],
        "in_named": outline.spread(is_named),
        "prose_since_headline": np.cumsum(prose * (index > reading.headline)) - prose,
        "entity_size": len(texts["in_entity"]),
        "page_mass": mass.sum(),
        "after_price": index - reading.per_passage("price").argmax(),
        "peer_body": (np.bincount(reading.peers, mass) / np.bincount(reading.peers, size))[reading.peers],
        **{f"body{by:+}": shifted(body, by) for by in (-1, 1)},
    }
    sizes = outline.totals(size) + 1
    for level, groups in enumerate(outline.around[:3], 1):
        columns[f"up{level}_named"] = is_named[groups]
        columns[f"up{level}_size"] = sizes[groups]
        columns[f"up{level}_body"] = (outline.totals(mass) / sizes)[groups]
        columns[f"up{level}_labelled"] = is_label[outline.first[groups]] | is_label[outline.first[groups] - 1]
        for name in ("in_entity", "in_summary"):
            columns[f"up{level}_{name}"] = outline.totals(np.nan_to_num(shares[name]) * np.minimum(size, 200))[groups]
    table = placement(reading) | Features(LOOKS, features.arranged(LOOKS)) | button_distance(reading)
    rows = at.tolist()
    words: Bags = {
        "markup": [joined(bags["own"][one], bags["near"][one]) for one in rows],
        "far": [bags["far"][one] for one in rows],
        "text": [bags["text"][one] for one in rows],
        "section": [bags["text"][one] for one in section[at].tolist()],
    }
    return Table((table | Features.from_columns(len(size), columns)).take(at), words, at)


DESCRIPTION_LINES = Task("description_lines", _rows, "description", Unit.LINE)
