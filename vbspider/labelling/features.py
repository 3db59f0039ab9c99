"""What a passage says, how it looks and where it stands: the features that every task shares."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from vbspider.blocks import snapshot
from vbspider.blocks.focus import Region
from vbspider.blocks.model import BlockTree, Font
from vbspider.labelling.cues import PARTS
from vbspider.labelling.outline import Outline
from vbspider.labelling.table import Features, Floats, Ints
from vbspider.labelling.text import joined, name_words, words

Columns = dict[str, ArrayLike]

FLAGS = ("HIDDEN", "TRANSPARENT", "CLIPPED", "COVERED", "ABSOLUTE", "FIXED", "SMALL", "AFTER_BREAK", "PREFORMATTED")
CONTAINERS = (
    "li",
    "table",
    "figure",
    "figcaption",
    "blockquote",
    "nav",
    "aside",
    "footer",
    "header",
    "form",
    "article",
    "main",
)
CONTAINER_BITS = {tag: 1 << bit for bit, tag in enumerate(CONTAINERS)}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
SPAN_KINDS = {"a": 0, "b": 1, "strong": 1, "i": 2, "em": 2, "button": 3, "label": 3, "time": 4}
OTHER, LETTER, CAPITAL, DIGIT, SPACE, IDEOGRAPH, STOP, COMMA, COLON, BAR, CLOSER = range(11)
IDEOGRAPH_WIDTH = 3  # one says about as much as three letters
PART_WORDS = frozenset[str]().union(*PARTS.values())
NUMBER = re.compile(r"[\d.]+")
NO_FONT = Font(np.nan, 0, False, "", "")


@cache
def _character_kinds() -> Ints:
    characters = np.arange(0x3000, dtype=np.uint32).view("U1")
    kinds = np.full(0x10000, LETTER, np.uint8)
    kinds[:0x3000] = np.where(np.strings.isupper(characters), CAPITAL, np.strings.isalpha(characters))
    kinds[0x3040:0xA000] = kinds[0xAC00:0xD7B0] = IDEOGRAPH
    marks = {
        DIGIT: "0123456789",
        SPACE: " \n",
        STOP: ".!?。！？।؟",
        COMMA: ",;，、；،",
        COLON: ":：",
        BAR: "|/·•»›>–—｜",
    }
    for kind, members in (marks | {CLOSER: "\"”“’'«)）」』]"}).items():
        kinds[[ord(member) for member in members]] = kind
    return kinds


@lru_cache(maxsize=1024)
def _tone(colour: str) -> tuple[float, float]:
    """Lightness and colourfulness, from 0 to 1."""
    channels = [float(number) for number in NUMBER.findall(colour)[:3]] if colour.startswith("rgb") else []
    return (sum(channels) / 765, (max(channels) - min(channels)) / 255) if channels else (np.nan, np.nan)


def commonest(values: Floats, weights: Floats) -> float:
    """The value with the most weight; unknown values do not count."""
    order = values.argsort(kind="stable")[: (values == values).sum()]
    if not len(order):
        return np.nan
    ordered = values[order]
    starts = np.concatenate([[True], ordered[1:] != ordered[:-1]]).nonzero()[0]
    return float(ordered[starts[np.add.reduceat(weights[order], starts, dtype=np.float64).argmax()]])


def shifted(values: Floats, by: int, fill: float = 0) -> Floats:
    """Each passage's neighbour's value: `by` places later, or earlier when negative."""
    result = np.full(len(values), fill, np.float32)
    if by > 0:
        result[:-by] = values[by:]
    else:
        result[-by:] = values[:by]
    return result


def numbered(keys: Sequence[object]) -> Ints:
    """The same number for equal keys."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _numbers(rows: Sequence[tuple[int, ...]]) -> Ints:
    return np.fromiter(chain.from_iterable(rows), np.intp).reshape(len(rows), -1)


def _text(tree: BlockTree) -> dict[str, Floats]:
    texts = [passage.text for passage in tree.passages]
    lengths = np.array([len(text) for text in texts], np.intp)
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    kinds = _character_kinds()[np.minimum(codes, 0xFFFF)]
    owners = np.repeat(np.arange(len(texts)) * (CLOSER + 1), lengths)
    counts = np.bincount(owners + kinds, minlength=len(texts) * (CLOSER + 1)).reshape(-1, CLOSER + 1).T
    ends = np.cumsum(lengths) - 1
    last, before_last = kinds[ends], kinds[ends - (lengths > 1)]
    covered = [
        (passage.index * len(SPAN_KINDS) + kind, span.end - span.start)
        for passage in tree.passages
        for span in passage.spans
        if (kind := SPAN_KINDS.get(span.tag)) is not None
    ]
    cells, widths = np.fromiter(chain.from_iterable(covered), np.intp).reshape(-1, 2).T
    spanned, spans = (
        np.bincount(cells, weights, len(texts) * len(SPAN_KINDS)).reshape(len(texts), -1).T.astype(np.float32)
        for weights in (widths, None)
    )
    repeats = Counter(texts)
    size = lengths + counts[IDEOGRAPH] * (IDEOGRAPH_WIDTH - 1.0)
    linked = np.minimum(spanned[0] / lengths, 1)
    ends_sentence = (last == STOP) | ((last == CLOSER) & (before_last == STOP))
    trails_off = (codes[ends] == 0x2026) | ((last == STOP) & (before_last == STOP))
    return {
        "size": size,
        "prose": size * (1 - linked) * np.where(ends_sentence, 1, 0.5) * (size > 60),
        "link_share": linked,
        "links": spans[0],
        "bold_share": spanned[1] / lengths,
        "italic_share": spanned[2] / lengths,
        "button_share": spanned[3] / lengths,
        "time_share": spanned[4] / lengths,
        "capital_share": counts[CAPITAL] / lengths,
        "capitals_per_word": counts[CAPITAL] / (counts[SPACE] + 1),
        "digit_share": counts[DIGIT] / lengths,
        "symbol_share": counts[OTHER] / lengths,
        "ideograph_share": counts[IDEOGRAPH] / lengths,
        "stops": counts[STOP],
        "commas": counts[COMMA],
        "colons": counts[COLON],
        "bars": counts[BAR],
        "first_character": kinds[ends - lengths + 1],
        "last_character": last,
        "ends_sentence": ends_sentence & ~trails_off,
        "trails_off": trails_off,
        "repeats": np.array([repeats[text] for text in texts]),
    }


def _looks(tree: BlockTree, prose: Floats, region: Region) -> Columns:
    passages, width = tree.passages, tree.root.box[2]
    fonts = {font: number for number, font in enumerate(dict.fromkeys([passage.font for passage in passages]))}
    styles = [
        (font.size, font.weight, font.italic, "center" in font.alignment, *_tone(font.colour))
        for font in (font or NO_FONT for font in fonts)
    ]
    placed = _numbers([(*passage.box, passage.flags, fonts[passage.font]) for passage in passages])
    table = np.hstack([placed[:, :5].astype(np.float32), np.array(styles, np.float32)[placed[:, 5]]])
    table[np.isnan(table[:, 5]), :4] = np.nan
    left, top, right, bottom, flag_bits, font_size, weight, italic, centred, lightness, colourful = table.T
    flags, usual = flag_bits.astype(np.intp), prose + 0.01
    pictures = np.zeros(len(passages) + 1, np.float32)
    for picture in tree.pictures:
        pictures[picture.position] = max(pictures[picture.position], picture.box[2] - picture.box[0], 1)
    in_region = tree.blocks[region.block].element
    index, usual_left = np.arange(len(passages)), commonest(left, usual)
    return {
        **{name.lower(): flags & getattr(snapshot, name) > 0 for name in FLAGS},
        "left": left / width,
        "width": (right - left) / width,
        "off_centre": np.abs((left + right) / 2 / width - 0.5),
        "top": top,
        "height": bottom - top,
        "page_position": top / tree.root.box[3],
        "gap_above": top - shifted(bottom, -1),
        "gap_below": shifted(top, 1) - bottom,
        "font_size": font_size,
        "font_ratio": font_size / max(commonest(font_size, usual), 1),
        "font_to_largest": font_size / np.nanmax(font_size, initial=1),
        "font_weight": weight,
        "italic": italic,
        "centred": centred,
        "lightness": lightness,
        "lighter": lightness - commonest(lightness, usual),
        "colourful": colourful,
        "indent": left - usual_left,
        "wider": (right - left) / max(commonest(right - left, usual), 1),
        "picture_before": pictures[:-1],
        "picture_after": pictures[1:],
        "in_region": (in_region.first <= index) & (index < in_region.last),
        "region_text": region.vp3,
        # Without its stylesheets a page's prose starts at the left edge, and the geometry says less.
        "styled": usual_left > 60,
    }


def _structure(tree: BlockTree, outline: Outline, text: dict[str, Floats], peers: Ints) -> Columns:
    inside: list[tuple[int, int, int]] = []
    for element in tree.elements:
        bits, heading, shaded = inside[element.parent.index] if element.parent else (0, 0, -1)
        if element.background and element.parent and element.tag != "body":
            shaded = element.length
        inside.append((bits | CONTAINER_BITS.get(element.tag, 0), HEADINGS.get(element.tag, heading), shaded))
    rows = [(*inside[passage.element.index], passage.element.tag == "p") for passage in tree.passages]
    containers, headings, shades, paragraph = _numbers(rows).T
    size, prose, count = text["size"], text["prose"], len(rows)
    index, all_prose = np.arange(count), prose.sum() + 1
    group_size, group_prose = outline.totals(size) + 1, outline.totals(prose)
    group_links, group_count = outline.totals(size * text["link_share"]) / group_size, outline.last - outline.first
    headlines = np.flatnonzero(headings == 1)
    columns: Columns = {
        **{"in_" + tag: containers & bit > 0 for tag, bit in CONTAINER_BITS.items()},
        "heading": np.where(headings, headings, 7),
        "paragraph": paragraph,
        "shaded_share": shades / (tree.root.element.length + 1),
        "depth": outline.depth[outline.own],
        "deeper": outline.depth[outline.own] - commonest(outline.depth[outline.own].astype(np.float32), prose + 0.01),
        "position": index / count,
        "prose_before": (np.cumsum(prose) - prose) / all_prose,
        "page_prose": all_prose,
        "after_h1": index - headlines[0] if len(headlines) else np.nan,
        "h1_count": len(headlines),
        "peers": np.bincount(peers)[peers],
        "peer_prose": np.bincount(peers, prose)[peers] / all_prose,
        "peer_links": (np.bincount(peers, size * text["link_share"]) / np.bincount(peers, size))[peers],
        "place_in_group": index - outline.first[outline.around[0]],
        "left_in_group": outline.last[outline.around[0]] - index,
    }
    for level, groups in enumerate(outline.around[:3], 1):
        columns[f"up{level}_passages"] = group_count[groups]
        columns[f"up{level}_mean_size"] = group_size[groups] / np.maximum(group_count[groups], 1)
        columns[f"up{level}_links"] = group_links[groups]
        columns[f"up{level}_prose"] = group_prose[groups] / all_prose
    for side, by in (("previous", -1), ("next", 1)):
        columns[side + "_size"] = shifted(size, by)
        columns[side + "_links"] = shifted(text["link_share"], by)
    return columns


def _parts(outline: Outline, prose: Floats) -> Columns:
    """For each part such as "comment": the share of the page's prose in the nearest box so named, or 2 outside any."""
    shares, parents = (outline.totals(prose) / (prose.sum() + 1)).tolist(), outline.parent.tolist()
    rows, row_of = [[2.0] * len(PARTS)], [0]
    for group, names in enumerate(outline.names[1:], 1):
        row_of.append(row_of[parents[group]])
        if not names.isdisjoint(PART_WORDS):
            above = zip(rows[row_of[group]], PARTS.values(), strict=True)
            row_of[group] = len(rows)
            rows.append([share if names.isdisjoint(part) else shares[group] for share, part in above])
    columns = np.array(rows)[np.array(row_of)[outline.own]].T
    return {"named_" + part + "_box": column for part, column in zip(PARTS, columns, strict=True)}


def find_peers(tree: BlockTree, outline: Outline) -> Ints:
    """The same number for passages that are set alike: same font, same tags and names, inside the same names."""
    names = outline.names
    pairs = zip(tree.passages, outline.own.tolist(), outline.around[0].tolist(), strict=True)
    return numbered([(passage.font, names[own], names[around]) for passage, own, around in pairs])


def passage_features(tree: BlockTree, outline: Outline, peers: Ints, region: Region) -> Features:
    text = _text(tree)
    columns = {**text, **_looks(tree, text["prose"], region), **_structure(tree, outline, text, peers)}
    columns |= _parts(outline, text["prose"])
    return Features.from_columns(len(tree.passages), columns)


def passage_bags(tree: BlockTree, outline: Outline) -> dict[str, list[frozenset[str]]]:
    """The words of each passage's own markup, of the markup near and far around it, and of its text."""
    own, said = [], []
    for passage, group in zip(tree.passages, outline.own.tolist(), strict=True):
        names, text = outline.names[group], passage.text
        for span in passage.spans:
            if 2 * (span.end - span.start) > len(text):
                names = joined(names, name_words(span.tag, span.names))
        own.append(names)
        found = words(text if len(text) < 90 else text[:60] + " " + text[-20:])
        said.append(frozenset(["^" + found[0], *found] if found else ()))
    around = outline.around[0].tolist()
    near, far = [outline.names[group] for group in around], [outline.far_names[group] for group in around]
    return {"own": own, "near": near, "far": far, "text": said}
