"""What tells the name of a listing's entry from a menu's link, a filter or a side strip's teaser."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from urllib.parse import unquote

import numpy as np

from vbspider.labelling.cards import find_cards, shows_price
from vbspider.labelling.cues import named
from vbspider.labelling.features import numbered
from vbspider.labelling.fields.entry_records import EntryAnchor, main_link
from vbspider.labelling.paging import pager_links
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats, Ints, Numbers, sums_between
from vbspider.labelling.text import TIME, likeness, tokens
from vbspider.values.addresses import route_as_path, without_anchor
from vbspider.values.counts import names_part

CAPTION_REACH = 3  # passages before a list's first record
NUMBER, SLUG = re.compile(r"\d+"), re.compile(r"(?<![^/?&=])[^-_%/?&=]*+[-_%][^/?&=]*")
PLAIN_LOOKS = ("size", "link_share", "heading", "font_ratio", "font_weight", "bold_share", "digit_share", "hidden",
               "capitals_per_word", "ends_sentence", "repeats", "picture_before")  # fmt: skip


@lru_cache(maxsize=1024)  # each pass over a listing asks for it
def address_shape(url: str | None) -> str:
    """What the addresses of one kind of page have in common.

    >>> address_shape("https://a.example/news/2024/red-kite.html?id=7")
    'a.example/news/0/*?id=0'
    """
    return NUMBER.sub("0", SLUG.sub("*", (url or "").partition("//")[2].partition("#")[0]))


def _address_features(reading: Reading, anchors: Sequence[EntryAnchor]) -> dict[str, Numbers]:
    own_host, _, own_path = route_as_path(reading.url).partition("//")[2].partition("?")[0].partition("/")
    pictured = {reading.address(picture.href) for picture in reading.tree.pictures}
    uses = Counter(one.url for one in anchors)
    rows = []
    for one in anchors:
        passage = reading.passages[one.at]
        if not one.url or not (link := main_link(passage)):
            rows.append([np.nan] * 12)
            continue
        place, _, query = route_as_path(without_anchor(one.url, reading.url)).partition("//")[2].partition("?")
        host, _, path = place.partition("/")
        slug = set(tokens(unquote(path.rstrip("/").rpartition("/")[2][:200]).replace("_", " ")))
        rows.append([
            host == own_host, path == own_path, path.startswith(own_path), own_path.startswith(path), len(path),
            path.strip("/").count("/"), len(query), sum(map(str.isdigit, path + query)), uses[one.url],
            one.url in pictured, likeness(slug, set(tokens(passage.text[:200]))), link.start,
        ])  # fmt: skip
    names = ("same_host", "same_path", "below_page", "above_page", "path_length", "path_depth", "query_length",
             "address_digits", "address_uses", "picture_links_too", "name_in_address", "link_start")  # fmt: skip
    return dict(zip(names, np.array(rows, np.float32).T, strict=True))


def _shown(reading: Reading, shows: Callable[[int], object]) -> Floats:
    """1 for each short passage with digits that passes the test."""
    found = np.zeros(len(reading.passages))
    for at in np.flatnonzero((reading.features["digit_share"] > 0) & (reading.features["size"] < 120)).tolist():
        found[at] = bool(shows(at))
    return found


def _record_features(reading: Reading, at: Ints, first: Ints, last: Ints, groups: Ints) -> dict[str, Numbers]:
    features, total = reading.features, partial(sums_between, first=first, last=last)
    size, width = features["size"], reading.tree.root.box[2] or 1
    timed = _shown(reading, lambda at: TIME.search(reading.passages[at].text))
    sizes = total(size)
    boxes = np.array([reading.outline.outermost[group].box for group in groups.tolist()], np.float32)
    fonts = np.append(np.nan_to_num(features["font_size"]), 0)
    edges = np.column_stack([first, last]).ravel()
    return {
        "record_size": np.log1p(sizes),
        "record_passages": np.log1p(last - first),
        "record_links": total(size * features["link_share"]) / sizes,
        "record_link_count": np.log1p(total(features["links"])),
        "record_main": total(size * reading.per_passage("main")) / sizes,
        "record_headings": np.minimum(total(features["heading"] < 7), 3),
        "record_prices": np.minimum(total(_shown(reading, partial(shows_price, reading))), 3),
        "record_times": np.minimum(total(np.maximum(timed, features["time_share"] > 0)), 3),
        "record_pictures": np.minimum(total(features["picture_before"] > 0), 3),
        "record_picture_width": np.maximum.reduceat(np.append(features["picture_before"], 0), edges)[::2],
        "record_repeats": total(features["repeats"] > 2) / (last - first),
        "record_width": (boxes[:, 2] - boxes[:, 0]) / width,
        "record_height": np.log1p(np.maximum(boxes[:, 3] - boxes[:, 1], 0)),
        "share_of_record": size[at] / sizes,
        "place_in_record": np.minimum(at - first, 8),
        "links_before": np.minimum(sums_between(features["links"], first, at), 4),
        "headings_before": np.minimum(sums_between(features["heading"] < 7, first, at), 2),
        "font_in_record": fonts[at] / np.maximum(np.maximum.reduceat(fonts, edges)[::2], 1),
    }


def _list_features(reading: Reading, lists: Ints, first: Ints, last: Ints) -> dict[str, Numbers]:
    """Where the whole of an anchor's list stands: to the page's headline, to its pager, and below which caption."""
    features, count = reading.features, len(reading.passages)
    start, end = np.full(lists.max() + 1, count), np.zeros(lists.max() + 1, np.intp)
    np.minimum.at(start, lists, first)
    np.maximum.at(end, lists, last)
    pages = {link.href for link in pager_links(reading) if link.evidence}
    pagers = np.array(sorted({one.index for href, one in reading.tree.links if one and href in pages}), np.intp)
    following = np.append(pagers, np.nan)[np.searchsorted(pagers, end - 1)]
    sizes = np.append(0, features["size"].cumsum())
    captions = (reading.passages[max(at - CAPTION_REACH, 0) : at] for at in start.tolist())
    is_strip = [any(len(one.text) < 60 and names_part("strip", one.text) for one in lines) for lines in captions]
    columns = {
        "after_headline": start - reading.headline,
        "text_after_headline": sizes[start] - sizes[reading.headline],
        "before_pager": following - end,
        "pager_before": np.searchsorted(pagers, start) > np.searchsorted(pagers, reading.headline),
        "position": start / count,
        "extent": (end - start) / count,
        "density": np.bincount(lists, last - first) / np.maximum(end - start, 1),
        "caption_level": features["heading"][np.maximum(start - 1, 0)],
        "strip_caption": np.array(is_strip),
    }
    return {name: values[lists] for name, values in columns.items()}


def anchor_features(reading: Reading, anchors: Sequence[EntryAnchor]) -> dict[str, Numbers]:
    """An anchor's own features and its record's, and their means over the anchors that are set alike."""
    features, outline = reading.features, reading.outline
    at, first, last, groups, slots = np.array([(a.at, a.first, a.last, a.group, a.slot) for a in anchors], np.intp).T
    slots = numbered(slots.tolist())
    members, cards = np.bincount(slots)[slots], find_cards(reading)
    main = reading.per_passage("main")
    own = _record_features(reading, at, first, last, groups) | _address_features(reading, anchors)
    own |= {
        "main": main[at],
        "in_card": cards.holds[at],
        "names_card": np.isin(at, [card.name for card in cards.cards]),
        "named_title": np.array([named("title", " ".join(reading.bags["own"][one])) for one in at.tolist()]),
    }

    def mean(values: Numbers) -> Floats:
        known = values == values
        return np.asarray((np.bincount(slots, np.where(known, values, 0)) / (np.bincount(slots, known) + 1e-9))[slots])

    def variety(keys: Sequence[object]) -> Floats:
        pairs = numbered(list(zip(slots.tolist(), keys, strict=True)))
        return mean(1 / np.bincount(pairs)[pairs])

    shapes = [address_shape(one.url) for one in anchors]
    kinds, siblings = (
        numbered(shapes),
        numbered(list(zip(slots.tolist(), outline.parent[groups].tolist(), strict=True))),
    )
    columns = own | {"slot_" + name: mean(values) for name, values in own.items()}
    columns |= {"slot_" + name: mean(features[name][at]) for name in PLAIN_LOOKS}
    held = {
        "text": sums_between(features["size"], first, last) / features["size"].sum(),
        "main": sums_between(features["size"] * main, first, last) / (features["size"] @ main + 1),
        "names": features["size"][at] * features["link_share"][at] / features["size"].sum(),
        "area": own["record_width"] * np.expm1(own["record_height"]) / (reading.tree.root.box[3] or 1),
    }
    distinct = variety([one.url or one.at for one in anchors])
    for name, values in held.items():
        share = np.bincount(slots, values)[slots] * distinct
        columns |= {
            f"slot_{name}_share": share,
            f"slot_{name}_lead": share / (share[members > 1].max(initial=0) + 1e-6),
        }
    columns |= {
        "members": members,
        "siblings": np.bincount(siblings)[siblings],
        "box_members": np.bincount(reading.slots)[reading.slots[groups]],
        "slot_addresses": distinct,
        "slot_texts": variety([reading.passages[one.at].text for one in anchors]),
        "slot_shapes": variety(shapes),
        "slot_parents": variety(outline.parent[groups].tolist()),
        "slot_record_spread": np.sqrt(np.maximum(mean(own["record_size"] ** 2) - mean(own["record_size"]) ** 2, 0)),
        "shape_members": np.where([one.url is None for one in anchors], np.nan, np.bincount(kinds)[kinds]),
        "is_headline": at == reading.headline,
    }
    for prefix, lists in (("slot_", slots), ("list_", siblings)):
        columns |= {prefix + name: values for name, values in _list_features(reading, lists, first, last).items()}
    return columns
