"""What a site's labelled pages share. It tells that site from others, and such pages from the site's other ones."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from urllib.parse import parse_qsl, urlsplit

from vbspider.labelling.own_fields.lines import LONGEST_LABEL, inline_label, place
from vbspider.labelling.own_fields.marks import DIGITS, signature, wording
from vbspider.labelling.reading import Reading

FEWEST_MARKS = 8  # a look with fewer could be any plain page's


def page_marks(reading: Reading, lines: Iterable[int] | None = None) -> Counter[str]:
    """How often the page has each place and each short text or label, with the marks of the page as a whole."""
    marks = Counter(_whole_page(reading))
    for passage in reading.passages if lines is None else map(reading.passages.__getitem__, lines):
        parent = passage.element.parent
        marks[f"place={signature(parent and parent.parent)}>{place(passage)}"] += 1
        text = passage.text[: inline_label(passage) or None]
        if len(text) <= LONGEST_LABEL and (said := wording(text)):
            marks[f"says={passage.element.tag} {said}"] += 1
    return marks


def _whole_page(reading: Reading) -> set[str]:
    names = (one.names for one in reading.tree.elements[:3] if one.tag in ("html", "body"))
    marks = {f"page={name}" for name in DIGITS.sub("", " ".join(names)).split()}
    marks |= {f"page=declares {name}" for name in reading.declared.types}
    marks.add(f"page=headline {place(reading.passages[reading.headline])}")
    address = urlsplit(reading.url)
    if address.hostname:
        parts = [re.sub(r"\d+", "0", part) for part in address.path.split("/") if part]
        marks |= {f"address=depth {len(parts)}", *(f"address={at} {part}" for at, part in enumerate(parts))}
        marks |= {f"address=?{name}" for name, _ in parse_qsl(address.query[:500])}
    return marks


@dataclass
class Template:
    look: list[str] = field(default_factory=list)  # the marks of all the pages, menus and footers included
    record: list[str] = field(default_factory=list)  # those from the headline to the labelled values
    single: list[str] = field(default_factory=list)  # those of the record that no page had twice

    def site_likeness(self, marks: Counter[str]) -> float:
        return fmean(one in marks for one in self.look) if len(self.look) >= FEWEST_MARKS else 0

    def record_likeness(self, marks: Counter[str]) -> float:
        """Places, texts, the page's own marks and its address count alike, however many there are of each."""
        families = defaultdict(list)
        for one in self.record:
            families[one.partition("=")[0]].append(one in marks)
        weights = [min(len(found), 3) for found in families.values()]
        return fmean(map(fmean, families.values()), weights) if families else 0

    def crowding(self, marks: Counter[str]) -> float:
        """The share of what a page of the type has once, that this one repeats, as an index of such pages does."""
        present = [marks[one] > 1 for one in self.single if one in marks]
        return sum(present) / (len(present) + 1)
