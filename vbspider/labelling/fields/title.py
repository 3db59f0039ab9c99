"""A page's title, or a product's name: its headings and large type, and the titles that it declares."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from urllib.parse import unquote, urlsplit

import numpy as np

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cues import after_label, named
from vbspider.labelling.fields.candidates import shown, tabulate
from vbspider.labelling.looks import NO_HEADING, REGULAR_WEIGHT
from vbspider.labelling.markdown import plain_text
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Floats, Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import HAS_CJK, likeness, squash, tokens
from vbspider.values.addresses import route_as_path

SEPARATOR = re.compile(
    r"\s+[-–—|·•»«>/~:]+\s+|\s*(?:[|_｜]|--|——|(?<![a-z])::)\s*|(?<=[^\x00-\u2e7f])\s*[-－—]\s*|\s*-(?=[^\x00-\u2e7f])"
)
REPLY = re.compile(r"(?:\[?re|aw|ответ|回[复覆])\s?[:：]", re.IGNORECASE)
LONGEST = 300  # characters
MOST = 8  # passages that become candidates
MOST_NAMES, MOST_TITLES = 2, 7  # declared ones that become candidates
MOST_CUTS = 6  # separators in a declared title, and inline elements in a heading
MOST_SEARCHED, MOST_WORDINGS = 1500, 5  # passages, and the declared titles that each is compared with
COMPARED = range(6, 250)  # the lengths of those passages
SHORTEST_HOST_NAME = 4  # letters: a shorter part of a title is in the host's name by chance
MAIN_PART = 0.4  # the share of a declared title from which its first part may be the headline
MENU_LINK = 0.9  # the share of a menu entry that is a link
LARGE_TYPE = 1.2  # times the text's size
MOST_HEADING_LINES = 3
OPENING = 4  # passages of the main text, which often repeat the title's words

# Points for a rough guess at prominence. It only keeps the rows few: the model chooses among them.
HEADING_POINTS = (0, 6, 2.5, 1.5, 1, 0.5, 0.5, 0)  # by level
SIZE_POINTS, MOST_EXTRA_SIZE = 2, 1.5  # for each multiple of the text's size above it
BOLD_POINTS, NAMED_POINTS, DECLARED_POINTS, POINTED_POINTS = 0.7, 1.5, 8, 20
NEARNESS_POINTS, HALVING_DISTANCE = 3, 8  # at the start of the text, and half as many this many passages above it
PEER_POINTS = 0.5  # taken off, by the logarithm of the number of passages that are set alike


def _declared(reading: Reading) -> Iterator[Candidate]:
    """Each declared title, whole and without the parts that may be a site's or section's name."""
    site = {squash(claim.value) for name in ("site_name", "publisher") for claim in reading.declared.claims(name)}
    host = squash(urlsplit(reading.url).hostname or "")

    def is_site(part: str) -> bool:
        key = squash(part)
        return bool(key) and (key in site or (len(key) >= SHORTEST_HOST_NAME and key in host))

    names = [(claim.value, "name") for claim in reading.declared.claims("name")[:MOST_NAMES]]
    for stated, source in [*names, *reading.declared.claims("title")[:MOST_TITLES]]:
        text = stated[:LONGEST]
        cuts = list(SEPARATOR.finditer(text))[:MOST_CUTS]
        starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
        parts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        for first, last in [*((0, last) for last in range(len(parts))), *([(1, len(parts) - 1)] if cuts else [])]:
            value = text[starts[first] : ends[last]]
            whole = value == text
            features = {
                "cut_front": first,
                "cut_back": len(parts) - 1 - last,
                "parts": last - first + 1,
                "share": len(value) / len(text),
                "last_part": len(parts[last]),
                "names_site": is_site(parts[first]) or is_site(parts[last]),
                "cut_site": is_site(parts[0] if first else parts[-1]) and not whole,
            }
            if key := squash(value):
                yield Candidate(value, key, -1, source + ("" if whole else "_part"), features)


def _prominence(reading: Reading) -> Floats:
    features, (start, _) = reading.features, reading.body_bounds()
    distance = np.arange(len(reading.passages)) - start
    return np.asarray(
        np.take(HEADING_POINTS, features["heading"].astype(np.intp))
        + np.minimum(np.fmax(features["font_ratio"] - 1, 0), MOST_EXTRA_SIZE) * SIZE_POINTS
        + (features["font_weight"] > REGULAR_WEIGHT) * BOLD_POINTS
        + NEARNESS_POINTS / (1 + np.where(distance > 0, distance * 2, -distance) / HALVING_DISTANCE)
        - features["link_share"]
        - np.log(features["peers"]) * PEER_POINTS
    )


def _passages(reading: Reading, declared: list[set[str]]) -> list[int]:
    """The most prominent first."""
    features, size, guess = reading.features, reading.features["size"], _prominence(reading)
    possible = (size > 1) & (size < 2 * LONGEST)
    known = set().union(*declared)
    outside_menus = features["in_nav"] * features["link_share"] < MENU_LINK
    for index in np.flatnonzero(possible & (size >= COMPARED.start) & outside_menus)[:MOST_SEARCHED].tolist():
        passage, said = reading.passages[index], reading.bags["text"][index]
        if named("title", passage.element.names):
            guess[index] += NAMED_POINTS
        if not declared or len(passage.text) >= COMPARED.stop:
            continue
        if 2 * len(known & said) >= len(said) - 1 or (not passage.text.isascii() and HAS_CJK.search(passage.text)):
            own = set(tokens(passage.text))
            if not own.isdisjoint(known):
                guess[index] += DECLARED_POINTS * max(likeness(own, title) for title in declared) ** 2
    guess[reading.pointed("title", MOST // 2)] += POINTED_POINTS
    return [index for index in np.argsort(-guess, kind="stable")[:MOST].tolist() if possible[index]]


def _shown(reading: Reading, declared: list[set[str]]) -> Iterator[Candidate]:
    for index in _passages(reading, declared):
        passage = reading.passages[index]
        text = passage.text
        if declared and after_label("abstract", text) == "" and not any(set(tokens(text)) & one for one in declared):
            continue  # a section's heading
        reply = REPLY.match(text)
        is_reply = reply and set(tokens(text[reply.end() :])) in declared  # a thread's later page opens with one
        pieces = [(reply.end() if reply and is_reply else 0, len(text))]
        if reading.features["heading"][index] < NO_HEADING or reading.features["font_ratio"][index] > LARGE_TYPE:
            # A kicker, a badge or a forum's tag may share the heading with the title.
            for span in passage.spans[:MOST_CUTS]:
                pieces += [(span.start, span.end), (span.end, len(text)) if not span.start else (0, span.start)]
        for start, end in dict.fromkeys(pieces):
            value = text[start:end].strip(" :：|–—-")
            if (end - start) * 3 > len(text) and (key := squash(value)):
                value = plain_text(reading, passage, start, end, notes=False).strip(" :：|–—-") or value
                yield shown(reading, passage, start, end, value, key, titled=named("title", passage.element.names))
        heading = passage.element if passage.element.tag in ("h1", "h2") else passage.element.parent
        if (
            heading
            and heading.tag in ("h1", "h2")
            and heading.first == index
            and 1 < heading.last - index <= MOST_HEADING_LINES
        ):
            parts = reading.passages[index : heading.last]
            value = " ".join(plain_text(reading, part, notes=False) for part in parts)
            yield shown(reading, passage, 0, len(text), value, squash("".join(part.text for part in parts)), joined=1)


def _rows(reading: Reading) -> Table:
    declared = list({(one.key, one.source): one for one in _declared(reading)}.values())
    wording = {one.key: set(tokens(one.value)) for one in declared}
    titles = [
        wording[one.key] for one in declared if not one.features["cut_front"] and one.features["share"] > MAIN_PART
    ]
    titles = list(map(set, dict.fromkeys(map(frozenset, titles))))[:MOST_WORDINGS]
    # A breadcrumb or a share bar repeats the headline: only the most prominent passage stands for each wording.
    prominent: dict[Hashable, Candidate] = {}
    for one in _shown(reading, titles):
        features = prominent.setdefault(one.key, one).features
        features |= {"prominence": features.get("prominence", len(prominent)), "copies": features.get("copies", 0) + 1}
    on_page = list(prominent.values())
    # A journal's citation tag is exact. Where the page shows it, a heading that is the journal's name is no rival.
    if any(one.source == "citation" and one.key in prominent for one in declared):
        venues = [squash(claim.value) for claim in reading.declared.claims("journal")]
        cited = {one.key for one in declared if one.source.startswith("citation")}
        on_page, declared = (
            [one for one in own if one.key in cited or not any(one.key in name for name in venues)]
            for own in (on_page, declared)
        )
    for one in declared:  # a declared title cannot raise or strike text, and the headline can
        twin = prominent.get(one.key)
        if twin and twin.raw and twin.value not in twin.raw and "joined" not in twin.features:
            one.value = twin.value
    wording |= {one.key: set(tokens(one.value)) for one in on_page}
    slug = set(
        tokens(unquote(urlsplit(route_as_path(reading.url)).path).rstrip("/").rpartition("/")[2].replace("_", " "))
    )
    start, _ = reading.body_bounds()
    opening = set(tokens(" ".join(passage.text[:LONGEST] for passage in reading.passages[start : start + OPENING])))
    levels = {one.key: reading.features["heading"][one.at] for one in on_page}
    top_level = [wording[key] for key, level in levels.items() if level == 1]
    sells, is_article = bool(reading.declared.claims("price")), bool(reading.declared.claims("published"))
    for one in (candidates := on_page + declared):
        own = wording[one.key]
        one.features |= {
            "length": len(one.key),
            "words": len(own),
            "like_declared": max((likeness(own, title) for title in titles), default=np.nan),
            "within_declared": any(one.key in other.key and one.key != other.key for other in declared),
            "holds_declared": any(other.key in one.key and one.key != other.key for other in declared),
            "like_h1": max((likeness(own, heading) for heading in top_level), default=np.nan),
            "like_slug": likeness(own, slug),
            "in_opening": len(own & opening) / (len(own) or 1),
            "best_level": levels.get(one.key, np.nan),
            "h1_count": len(top_level),
            "sells": sells,
            "is_article": is_article,
        }
    for name in ("like_slug", "like_declared"):
        best = max((one.features[name] for one in candidates), default=0)
        for one in candidates:
            one.features[name + "_behind"] = best - one.features[name]
    return tabulate(reading, candidates, headline=False)


TITLE = Task("title", _rows, "title", least=0.1, pointable=True)
