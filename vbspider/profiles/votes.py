"""Where a site's pages have each answer, and the answers of a page that go against that."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vbspider.labelling.task import Task, Unit
from vbspider.profiles.summary import Row

UNIQUE = ("title", "name", "sku", "description", "abstract")  # the tasks whose answers differ from page to page
LEAST_SAMPLE = 5  # pages of a type, for their answers to be compared
LEAST_PAGES = 3  # that have a place, for anything to be known of it
MOST_PLACES = 150  # that one sample adds to a task, which bounds a profile's size

# Trust in a place is the share of its pages that had the answer there.
TRUSTED, DISTRUSTED = 0.55, 0.25
LEAD = 0.3  # that a trusted place needs over the model's choice
OWN_WEIGHT = 3  # pages: what the model's score counts beside the votes for the place of its choice
FILLING, LEAST_HINT = 0.75, 0.02  # the trust, and the model's score, from which an empty field is filled
SURE_POST = 0.5  # the score from which a post gives way only to another of the same lines
UNKNOWN_DISCOUNT = 0.8  # of that score, where the profile does not know the place

LEAST_VARIETY = 0.35  # different values a page: a place with fewer holds a section's name or a phone number
LEAST_RIVAL = 0.001  # the score that a title needs, to take the place of such a name
LONGEST_CONSTANT = 100  # characters: a shop may well show one description on all its products
BOILERPLATE = 0.6  # the share of pages from which a line at the edge of the text is no part of it
LEAST_MISSED = 0.1  # of a text: a smaller part of a trusted place is likelier a caption or a promotion


class Overruling(NamedTuple):
    """What the site's pages say instead of the model, about one record."""

    record: int
    row: int | None  # the number of the row to choose, or None for no answer


@dataclass
class Votes:
    """Those for one task, on the pages of one type."""

    places: dict[int, tuple[int, float]] = field(default_factory=dict)  # the pages that have it, and the trust in it
    constant: list[int] = field(default_factory=list)  # places that hold the same on page after page
    boilerplate: list[int] = field(default_factory=list)  # lines that most pages have in their text
    anchors: list[int] = field(default_factory=list)  # the passages or boxes that hold the trusted places

    def learn(self, task: Task, pages: Sequence[list[Row]]) -> None:
        """Add the places of these pages' rows. Those that are known stay as they are."""
        if task.name in UNIQUE:
            constant = _constant_places(pages)
            tempting = {place for rows in pages for row in rows if row.chosen for place in (row.place, row.labelled)}
            self.constant = sorted({*self.constant, *constant & tempting})
            pages = [_without_constants(rows, constant, must_answer=task.label == "title") for rows in pages]
        votes: dict[int, list[float]] = defaultdict(list)
        for rows in pages:
            for place, share in _votes(rows).items():
                votes[place].append(share)
        new = [(place, own) for place, own in votes.items() if len(own) >= LEAST_PAGES and place not in self.places]
        for place, own in sorted(new, key=lambda pair: (-sum(pair[1]), -len(pair[1]), pair[0]))[:MOST_PLACES]:
            self.places[place] = len(own), round((sum(own) + 0.5) / (len(own) + 1), 2)
        trusted = (row for rows in pages for row in rows if self._trusts(row))
        if task.name in UNIQUE:  # a code is looked for only after a label
            self.anchors = sorted(
                {*self.anchors, *(row.anchor for row in trusted if task.name != "sku" or row.labelled != row.place)}
            )
        if task.unit is Unit.PASSAGE:
            tempting = {row.value for rows in pages for row in rows if row.value and (row.chosen or self._trusts(row))}
            counts = Counter(value for rows in pages for value in tempting.intersection(row.value for row in rows))
            least = max(BOILERPLATE * len(pages), LEAST_PAGES + 1)
            self.boilerplate = sorted({*self.boilerplate, *(one for one, count in counts.items() if count >= least)})

    def known(self, row: Row) -> tuple[int, float]:
        """The pages that have the row's place, and the trust in it."""
        pages, trust = self.places.get(row.labelled) or self.places.get(row.place) or (0, 0)  # a list, once stored
        return pages, trust

    def missed_anchors(self, rows: Sequence[Row], anchors: frozenset[int]) -> frozenset[int]:
        """Of a page's passages and boxes, those that hold the answer on other pages, if no row stands in its place."""
        return frozenset() if any(map(self._trusts, rows)) else anchors.intersection(self.anchors)

    def verdicts(self, task: Task, rows: Sequence[Row], anchors: frozenset[int]) -> list[Overruling]:
        """Empty if the model's answers may stand."""
        if task.unit is Unit.POST:
            return self._for_posts(rows)
        records: dict[int, list[int]] = defaultdict(list)
        for number, row in enumerate(rows):
            records[row.record].append(number)
        # A text that overflows its box is no candidate, so only a page without the box has none.
        may_lack = any(trust >= TRUSTED for _, trust in self.places.values())
        may_lack &= not task.is_text or anchors.isdisjoint(self.anchors)
        found = [one for numbers in records.values() if (one := self._verdict(task, rows, numbers, may_lack))]
        return self._for_text(rows, found) if task.unit is Unit.PASSAGE else found

    def _trusts(self, row: Row) -> bool:
        return self.known(row)[1] >= TRUSTED

    def _is_constant(self, row: Row) -> bool:
        return row.place in self.constant or row.labelled in self.constant

    def _trust_in_choice(self, row: Row) -> float:
        pages, trust = self.known(row)
        return (pages * trust + OWN_WEIGHT * UNKNOWN_DISCOUNT * row.score) / (pages + OWN_WEIGHT)

    def _may_stand_in(self, task: Task, row: Row, *, is_answered: bool) -> bool:
        if task.unit is not Unit.VALUE or (is_answered and not task.is_text):
            return True
        # Filling a field, or replacing a text, takes a value on the page with a hint of the model's or a known label.
        has_label = row.labelled != row.place and row.labelled in self.places
        is_backed = bool(row.anchor) and (has_label or row.score >= LEAST_HINT)
        return is_backed and (is_answered or self.known(row)[1] >= FILLING)

    def _verdict(self, task: Task, rows: Sequence[Row], numbers: list[int], may_lack: bool) -> Overruling | None:
        chosen = [rows[number] for number in numbers if rows[number].chosen]
        is_constant = any(map(self._is_constant, chosen)) and not any(map(self._trusts, chosen))
        own = 0 if is_constant else max(map(self._trust_in_choice, chosen), default=0)
        rivals = [number for number in numbers if self._may_stand_in(task, rows[number], is_answered=bool(chosen))]
        best = max(rivals, key=lambda number: (round(self.known(rows[number])[1], 1), rows[number].score), default=None)
        if best is not None and not rows[best].chosen and self.known(rows[best])[1] >= max(TRUSTED, own + LEAD):
            return Overruling(rows[best].record, best)
        is_stray = may_lack and own <= DISTRUSTED and all(self.known(row)[0] for row in chosen)
        is_wrong = chosen and (is_constant or is_stray) and task.label != "title"  # every page has a title
        return Overruling(chosen[0].record, None) if is_wrong else None

    def _for_text(self, rows: Sequence[Row], found: list[Overruling]) -> list[Overruling]:
        chosen = [row for row in rows if row.chosen]
        added = [one for one in found if one.row is not None and rows[one.row].value not in self.boilerplate]
        dropped = {one.record for one in found if one.row is None}
        for from_edge in (chosen, chosen[::-1]):
            for row in from_edge:
                if row.record not in dropped and row.value not in self.boilerplate:
                    break
                dropped.add(row.record)
        if sum(rows[one.record].size for one in added) < LEAST_MISSED * sum(row.size for row in chosen):
            added = []
        if len(dropped) == len(chosen) and not added:
            return []
        return added + [Overruling(record, None) for record in sorted(dropped)]

    def _for_posts(self, rows: Sequence[Row]) -> list[Overruling]:
        """The best of the chosen stretches and those in trusted places, as far as they do not overlap."""

        def rank(row: Row) -> float:
            if not row.chosen:
                return self.known(row)[1] if self._trusts(row) else 0
            trust = self._trust_in_choice(row)
            is_stray = trust <= DISTRUSTED and row.score < SURE_POST and row.place in self.places
            return 0 if is_stray else trust + LEAD

        taken: set[int] = set()
        kept: set[range] = set()
        for row in sorted(filter(rank, rows), key=rank, reverse=True):
            if taken.isdisjoint(row.lines):
                taken.update(row.lines)
                kept.add(row.lines)
        added = {row.lines: row.record for row in rows if row.lines in kept and not row.chosen}
        dropped = [Overruling(row.record, None) for row in rows if kept and row.chosen and row.lines not in kept]
        return dropped + [Overruling(record, record) for record in added.values()]


def _votes(rows: Iterable[Row]) -> dict[int, float]:
    """For each place, the share of the page's records with that place that have their answer there."""
    records: dict[int, dict[int, float]] = defaultdict(dict)
    for row in rows:
        for place in (row.place, row.labelled):
            records[place][row.record] = max(row.vote, records[place].get(row.record, 0))
    return {place: sum(votes.values()) / len(votes) for place, votes in records.items()}


def _constant_places(pages: Sequence[list[Row]]) -> set[int]:
    held: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))  # each place's values on each page
    for number, rows in enumerate(pages):
        for row in rows:
            for place in (row.place, row.labelled) if not row.anchor or row.size <= LONGEST_CONSTANT else ():
                held[place][number].add(row.value)
    return {
        place
        for place, values in held.items()
        if len(values) >= LEAST_SAMPLE and len(set(map(frozenset, values.values()))) <= LEAST_VARIETY * len(values)
    }


def _without_constants(rows: list[Row], constant: set[int], *, must_answer: bool) -> list[Row]:
    """The page's rows as if the model had known which places hold the same on every page."""
    repeated = {row.value for row in rows if row.place in constant or row.labelled in constant}
    others = [row for row in rows if row.value not in repeated and row.score >= LEAST_RIVAL]
    if not any(row.chosen and row.value in repeated for row in rows) or (must_answer and not others):
        return rows
    value = max(others, key=lambda row: row.score).value if must_answer else None
    return [row._replace(vote=float(row.value == value)) for row in rows]
