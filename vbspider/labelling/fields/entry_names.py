"""An entry's name and address. The line that found the entry may be only its brand, or a part of its name."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np

from vbspider.blocks.model import Passage, Picture
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cards import NOWHERE
from vbspider.labelling.cues import named
from vbspider.labelling.fields.candidates import covering, names_around, shown
from vbspider.labelling.fields.entries import ENTRIES, find_entries
from vbspider.labelling.fields.entry_features import PLAIN_LOOKS
from vbspider.labelling.fields.entry_records import LETTER, LONGEST_NAME, EntryAnchor, main_link
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Bags, Features, Table, no_rows
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import likeness, squash, tokens
from vbspider.values.addresses import is_other_page
from vbspider.values.prices import Amount, find_prices

REACH = 3  # lines on each side of the anchor that may be the name
MOST_SPANS = 5
CUT_SHORT = re.compile(r"\s*(?:\.\.\.|…)$")


def pictures_of(reading: Reading, entry: EntryAnchor) -> list[Picture]:
    """Those in the entry's box, and those beside it that link where it does."""
    pictures, outline = reading.tree.pictures, reading.outline
    start, end = (bisect_left(pictures, at, key=lambda one: one.position) for at in (entry.first, entry.last + 1))
    found = []
    for picture in pictures[start:end]:
        group = outline.group_of[picture.element.index]
        is_inside = entry.first <= outline.first[group] and outline.last[group] <= entry.last
        if is_inside or (entry.url and reading.address(picture.href) == entry.url):
            found.append(picture)
    return found


def find_address(reading: Reading, entry: EntryAnchor, at: int) -> str | None:
    """Where the name in passage `at` leads, or else the picture, or else most of the record's links."""
    passages, icons = reading.passages, reading.tree.icon_links
    if url := reading.address((link := main_link(passages[at])) and link.href) or entry.url:
        return url
    start, end = (bisect_left(icons, at, key=lambda one: one.position) for at in (entry.first, entry.last))
    for links in (
        [picture.href for picture in pictures_of(reading, entry)],
        [span.href for one in passages[entry.first : entry.last] for span in one.spans],
        [icon.href for icon in icons[start:end]],
    ):
        urls = (reading.address(href) for href in links if not href.startswith(NOWHERE))
        if counts := Counter(url for url in urls if url and is_other_page(url, reading.url)):
            return counts.most_common(1)[0][0]
    return None


def full_name(reading: Reading, entry: EntryAnchor, name: Candidate) -> str:
    """A name that the page cuts short is often whole in its tooltip or its picture's text."""
    text: str = name.value
    if len(start := CUT_SHORT.sub("", text)) == len(text):
        return text
    others = [span.hint for span in reading.passages[name.at].spans] + [one.alt for one in pictures_of(reading, entry)]
    return next((one for one in others if one.startswith(start) and len(one) > len(start)), text)


def _own_prices(reading: Reading, passage: Passage) -> list[Amount]:
    """The amounts in a line that are no part of a name: those outside its link, or with an element of their own."""
    if not passage.spans or not reading.features["digit_share"][passage.index]:
        return []
    link, edges = main_link(passage), {(span.start, span.end) for span in passage.spans}
    amounts = find_prices(passage.text[:LONGEST_NAME], reading.locale)
    return [
        one
        for one in amounts
        if one.end - one.start < len(passage.text)
        and ((one.start, one.end) in edges or (link and not link.start <= one.start < link.end))
    ]


def _pieces(reading: Reading, entry: EntryAnchor) -> Iterator[Candidate]:
    """Each line near the anchor, and each inline element of it."""
    for passage in reading.passages[max(entry.first, entry.at - REACH) : min(entry.last, entry.at + REACH + 1)]:
        text, link = passage.text, main_link(passage)
        spans = [link, *passage.spans[:MOST_SPANS]] if link else passage.spans[:MOST_SPANS]
        cuts = [(0, len(text)), *((span.start, span.end) for span in spans)]
        cuts += [(0, span.start) for span in spans if span.end == len(text)]
        cuts += [(span.end, len(text)) for span in spans if not span.start]
        prices = _own_prices(reading, passage)
        for start, end in dict.fromkeys(cuts):
            if any(start <= one.start < end for one in prices):
                continue
            if LETTER.search(value := text[start:end].strip()) and len(value) < LONGEST_NAME:
                one = shown(reading, passage, start, end, value, squash(value))
                one.features |= {
                    "named_title": named("title", names_around(passage, covering(passage, start, end))),
                    "is_link": link is not None and (link.start, link.end) == (start, end),
                    "leads_elsewhere": link is not None and reading.address(link.href) != entry.url,
                }
                yield one


def _pairs(reading: Reading, entry: EntryAnchor) -> Iterator[Candidate]:
    """The anchor joined with the line before it, and with the line after it."""
    outline = reading.outline
    for first in (at for at in (entry.at - 1, entry.at) if entry.first <= at < entry.last - 1):
        upper, lower = reading.passages[first : first + 2]
        if len(value := f"{upper.text} {lower.text}") < LONGEST_NAME:
            links, box = {link and link.href for link in map(main_link, (upper, lower))}, outline.around[0][first]
            yield shown(
                reading, reading.passages[entry.at], 0, 0, value, squash(value),
                joined=first - entry.at or 1, one_link=len(links) == 1 and None not in links,
                one_box=outline.last[box] - outline.first[box] == 2, one_font=upper.font == lower.font,
            )  # fmt: skip


def tabulate_parts(reading: Reading, entries: list[EntryAnchor], candidates: list[Candidate]) -> Table:
    """The candidates for one part of each entry, with how each repeats from entry to entry."""
    if not candidates:
        return no_rows("markup", "context")
    slots = [
        (reading.peers[one.at], frozenset(one.markup), one.features.get("joined"), one.features["offset"] > 0)
        for one in candidates
    ]
    values, holders = defaultdict(set), defaultdict(set)
    for one, slot in zip(candidates, slots, strict=True):
        values[slot].add(one.key)
        holders[slot].add(one.post)
    uses, spread = Counter(slots), Counter(key for _, key in {(one.post, one.key) for one in candidates})
    for one, slot in zip(candidates, slots, strict=True):
        one.features |= {
            "from_anchor": one.at - entries[one.post].at,
            "entries": len(entries),
            "slot_coverage": len(holders[slot]) / len(entries),
            "slot_variety": len(values[slot]) / uses[slot],
            "value_coverage": spread[one.key] / len(entries),
        }
    at = np.array([one.at for one in candidates], np.intp)
    looks = Features(PLAIN_LOOKS, reading.features.take(at).arranged(PLAIN_LOOKS))
    bags: Bags = {
        "markup": [{*one.markup, *reading.bags["own"][one.at]} for one in candidates],
        "context": [one.context for one in candidates],
    }
    return Table(Features.from_rows([one.features for one in candidates]) | looks, bags, at, candidates)


def _rows(reading: Reading) -> Table:
    entries, candidates = [one for one, _ in find_entries(reading)], []
    as_anchor = reading.per_passage(ENTRIES.name)
    for number, entry in enumerate(entries):
        slug = set(tokens(unquote(entry.url or "").partition("?")[0].rstrip("/").rpartition("/")[2].replace("_", " ")))
        alts = [set(tokens(one.alt)) for one in pictures_of(reading, entry)[:3] if one.alt]
        hints = [set(tokens(span.hint)) for span in reading.passages[entry.at].spans[:MOST_SPANS] if span.hint]
        for one in (*_pieces(reading, entry), *_pairs(reading, entry)):
            own, one.post = set(tokens(one.value)), number
            one.features |= {
                "as_anchor": as_anchor[one.at],
                "words": len(own),
                "digits": sum(map(str.isdigit, one.value)) / len(one.value),
                "has_price": bool(find_prices(one.value, reading.locale)),
                "like_address": likeness(own, slug) if len(slug) > 1 else np.nan,
                "like_picture": max((likeness(own, alt) for alt in alts), default=np.nan),
                "like_tooltip": max((likeness(own, hint) for hint in hints), default=np.nan),
            }
            candidates.append(one)
    return tabulate_parts(reading, entries, candidates)


ENTRY_NAME = Task("entry_name", _rows, "name", Unit.ENTRY_PART, least=0)
