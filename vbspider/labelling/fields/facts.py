"""Short facts that follow a label or are declared: a paper's journal and DOI, and any plain text field."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from urllib.parse import unquote

import numpy as np

from vbspider.labelling.candidate import Candidate
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import after_label, named, pattern
from vbspider.labelling.fields.candidates import names_around, pointed_pieces, shown, tabulate
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import squash, words
from vbspider.schema.fields import Field
from vbspider.schema.page_types import FIELDS

NAME = re.compile(r"[《\s]*([^|,，;；:：《》()（）]{2,90}?)\s*(?:$|[|,，;；《》()（）]|\s\S+[:：]|\s\d{4}|\s[Vv]ol)")
DOI = re.compile(r"10\.\d{4,9}/[^\s\"?#，。；\u3400-\u9fff]*[^\s\"?#.,;)\]，。；\u3400-\u9fff]")
CITATION = re.compile(r"[Vv]ol|\d ?\(\d+\)|[卷期]|(?:19|20)\d\d")
MOST = 30

Source = Callable[[Reading], Iterator[Candidate]]


def short_passages(reading: Reading, most: int) -> list[int]:
    """The short passages nearest the headline, but for those about other products."""
    short = reading.features["size"] < 200
    if reading.type.has_offer:
        short &= ~find_cards(reading).holds
    return reading.nearest(np.flatnonzero(short), most)


def after_cue(cue: str, form: re.Pattern[str], reading: Reading) -> Iterator[Candidate]:
    """Values after "SKU:", in the same passage or the next."""
    passages, label = reading.passages, pattern("text", cue, r"(?<![^\W\u3400-\u9fff]){}\s*(?:[:：#]+\s*|\s+|$)")
    for at in short_passages(reading, 500):
        for found in label.finditer(passages[at].text):
            passage, start = passages[at], found.end()
            if start == len(passage.text) and at + 1 < len(passages):
                if found.start():
                    continue
                passage, start = passages[at + 1], 0
            if (value := form.match(passage.text, start)) and (key := squash(text := value[value.lastindex or 0])):
                span = value.span(value.lastindex or 0)
                one = shown(reading, passage, *span, text, key, labelled=1, colon=found[0].rstrip()[-1] in ":：#")
                one.context = {*one.context, *words(found[0])}
                yield one


def in_named_box(cue: str, reading: Reading) -> Iterator[Candidate]:
    """Short text in an element or link whose name carries the cue."""
    for at in short_passages(reading, 120):
        passage = reading.passages[at]
        pieces = [(span.start, span.end) for span in passage.spans if named(cue, f"{span.names} {span.href}")]
        if named(cue, names_around(passage, ())) and after_label(cue, passage.text) is None:
            pieces.append((0, len(passage.text)))
        for start, end in dict.fromkeys(pieces):
            if (value := NAME.match(passage.text[:end], start)) and (key := squash(value[1])):
                yield shown(reading, passage, *value.span(1), value[1], key, marked=1)


def _masthead(reading: Reading) -> Iterator[Candidate]:
    """What opens the short lines, links and italics above and below the title, and the parts of the tab's title."""
    for passage in reading.passages[max(reading.headline - 8, 0) : reading.headline + 8]:
        pieces = [(span.start, span.end) for span in passage.spans[:6] if span.tag in ("a", "i", "em", "cite")]
        for start, end in (
            dict.fromkeys([(0, len(passage.text)), *pieces])
            if len(passage.text) < 200 and passage.index != reading.headline
            else ()
        ):
            if (value := NAME.match(passage.text[:end], start)) and (key := squash(value[1])) and not key[0].isdigit():
                cites = bool(CITATION.search(passage.text, value.end(1)))
                yield shown(reading, passage, *value.span(1), value[1], key, masthead=1, cites=cites)
    for part in [
        *re.split(r" [-–|] |_", reading.tree.head.get("title", ""))[1:],
        reading.declared.first("site_name") or "",
    ]:
        if key := squash(part):
            yield Candidate(part.strip(), key, -1, "site")


def _dois(reading: Reading) -> Iterator[Candidate]:
    for passage in reading.passages:
        if "10." in passage.text:
            for found in DOI.finditer(passage.text):
                yield shown(reading, passage, *found.span(), found[0], squash(found[0]))
        for span in passage.spans:
            if "10." in span.href and (link := DOI.search(unquote(span.href))) and link[0] not in passage.text:
                yield shown(
                    reading,
                    passage,
                    span.start,
                    span.end,
                    link[0],
                    squash(link[0]),
                    in_link=1,
                    to_resolver="doi.org" in span.href,
                )


@once_a_page
def _mentions(reading: Reading, value: str) -> int:
    return sum(value in passage.text for passage in reading.passages[:500])


def _rows(name: str, sources: list[Source], reading: Reading) -> Table:
    found = [one for source in sources for one in source(reading)]
    candidates = sorted(found, key=lambda one: one.at >= 0 and abs(one.at - reading.headline))[:MOST]
    candidates += pointed_pieces(reading, name)
    for order, claim in enumerate(reading.declared.claims(FIELDS[name].claim)[:6]):
        if (key := squash(claim.value)) and " | " not in claim.value:  # which would be the page's title
            candidates.append(Candidate(claim.value.strip(" -|"), key, -1, claim.source, {"order": order}))
    title, url, tab = (
        squash(reading.passages[reading.headline].text),
        squash(unquote(reading.url)),
        squash(reading.tree.head.get("title", "")),
    )
    for one in candidates:
        key = str(one.key)
        one.context = {*one.context, *(words(one.value) if name == "journal" else ())}
        one.features |= {"length": len(key), "in_title": key in title, "in_url": key in url, "in_tab": key in tab}
        if name == "journal":
            one.features["mentions"] = _mentions(reading, one.value)
    return tabulate(reading, candidates)


def _task(name: str, *sources: Source) -> Task:
    return Task(name, partial(_rows, name, list(sources)), name, pointable=True)


@cache
def fact_task(field: Field) -> Task:
    """The task of a text field that has none of its own: it follows its cue as a label, or is in a box so named."""
    return _task(field.name, partial(after_cue, field.cue, NAME), partial(in_named_box, field.cue))


JOURNAL = _task("journal", partial(after_cue, "journal", NAME), partial(in_named_box, "journal"), _masthead)
DOI_TASK = _task("doi", _dois)
