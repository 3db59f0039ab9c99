"""Authors, name by name: from bylines, linked names, credits inside a paragraph and what the page declares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.labelling.cues import named
from vbspider.labelling.fields.candidates import Candidate, covering, names_around, shown, tabulate
from vbspider.labelling.reading import Reading, Task
from vbspider.labelling.table import Table
from vbspider.labelling.text import name_key, squash, words
from vbspider.values.names import byline_cue, embedded_byline, read_names

LONGEST_BYLINE = 200
MOST_PASSAGES = 70
MOST_AUTHORS = 300


def _passages(reading: Reading) -> list[int]:
    passages, features, (first, last) = reading.passages, reading.features, reading.body_bounds()
    index, at = np.arange(len(passages)), reading.headline
    reach = 2 * MOST_AUTHORS if reading.page_type == "paper" else 16
    close = ((index > at - 6) & (index < min(max(first, at + 12), at + reach))) | (np.abs(index - first + 2) < 5)
    close |= (index >= last - 1) & (index < last + 6)
    for one in np.flatnonzero(~close & (features["size"] < 100))[:1500].tolist():
        passage = passages[one]
        close[one] = named("author", names_around(passage, passage.spans)) or any(
            named("author", span.href) for span in passage.spans
        )
    close[at] = False
    return reading.nearest(np.flatnonzero(close), 2 * MOST_AUTHORS if reading.page_type == "paper" else MOST_PASSAGES)


def _names_in(reading: Reading, passage: Passage) -> Iterator[Candidate]:
    text = passage.text
    listed = reading.page_type == "paper" and reading.features["capitals_per_word"][passage.index] > 0.6
    if len(text) > LONGEST_BYLINE and not listed:
        whole = []
    else:
        # Raised affiliation marks would be read as part of a name.
        for span in passage.spans:
            if span.tag == "sup":
                text = text[: span.start] + ",".ljust(span.end - span.start) + text[span.end :]
        whole = read_names(text)
    embedded = embedded_byline(text) if len(text) > 20 and not whole else []
    marked = [
        name
        for span in passage.spans[: 4 * MOST_AUTHORS if listed else 12]
        if span.end - span.start < min(len(text), 60)
        and (len(text) < LONGEST_BYLINE or listed or named("author", span.names + span.href))
        for name in read_names(text[span.start : span.end])
    ]
    found = dict.fromkeys([*whole, *embedded, *marked])
    if not found:
        return
    cue = byline_cue(text[:LONGEST_BYLINE])
    label = (
        byline_cue(previous)
        if passage.index and len(previous := reading.passages[passage.index - 1].text) < 20
        else None
    )
    for name in found:
        start = max(text.find(name), 0)
        end = min(start + len(name), len(text))
        spans = covering(passage, start, end)
        yield shown(
            reading, passage, start, end, name, name_key(name),
            in_line=name in whole, embedded=name in embedded, marked=name in marked, names_in_line=len(whole),
            marked_in_line=len(set(marked)), named_author=named("author", names_around(passage, spans)),
            links_to_author=any(named("author", span.href) or named("user", span.href) for span in spans),
            overlaps=sum(other != name and (name in other or other in name) for other in found) if len(found) < 20 else 0,
            **{f"says_{cue}": 1, f"follows_{label}": 1},
        )  # fmt: skip


def _rows(reading: Reading) -> Table:
    candidates = [one for at in _passages(reading) for one in _names_in(reading, reading.passages[at])][
        : 3 * MOST_AUTHORS
    ]
    claims = reading.declared.claims("author")[: 2 * MOST_AUTHORS]
    declared: dict[tuple[str, str], str] = {}
    for claim in claims:
        # A citation tag holds exactly one name, and a desk or a company may not look like a name at all.
        names = [claim.value] if claim.source == "citation" and claim.value.count(",") == 1 else read_names(claim.value)
        declared |= {(name_key(name), claim.source): name for name in names}
        if not names and len(claim.value) < 40 and squash(claim.value):
            declared[name_key(claim.value), "unread"] = claim.value
    per_source = Counter(source for _, source in declared)
    candidates += [
        Candidate(name, key, -1, source, {"names_in_line": per_source[source]})
        for (key, source), name in declared.items()
    ]
    site = [squash(claim.value) for name in ("site_name", "publisher") for claim in reading.declared.claims(name)]
    host = squash(urlsplit(reading.url).hostname or "")
    title = squash(reading.passages[reading.headline].text)
    cued = {one.key for one in candidates if one.features.get("says_author") or one.features.get("follows_author")}
    marked = {one.key for one in candidates if one.features.get("named_author") or one.features.get("links_to_author")}
    alike = Counter(reading.peers[one.at] for one in candidates if one.at >= 0)
    for one in candidates:
        parts, flat = one.value.split(), squash(one.value)
        one.context = {*one.context, *words(one.value)}
        one.features |= {
            "letters": len(flat),
            "words": len(parts),
            "capitalised": sum(part[0].isupper() for part in parts) / len(parts),
            "shouted": one.value.isupper(),
            "is_site": flat in host or flat in site,
            "like_site": any(name and (name in flat or flat in name) for name in site),
            "in_title": flat in title,
            "cued_somewhere": one.key in cued,
            "marked_somewhere": one.key in marked,
            "cued_values": len(cued),
            "marked_values": len(marked),
            "names_alike": alike[reading.peers[one.at]] if one.at >= 0 else np.nan,
            "is_paper": reading.page_type == "paper",
        }
    return tabulate(reading, candidates)


AUTHORS = Task("authors", _rows, "authors", many=True)
