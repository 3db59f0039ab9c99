"""Cards: the records on a page that each stand for another page, such as the products in a "you may also like" strip.

A card is a small box whose leading link goes to another page. It is known by its like siblings, or, where a strip holds
just one, by its price and the strip's caption. Nothing here needs a model's scores, so any task may ask.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vbspider.labelling.cues import named
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.table import Numbers
from vbspider.labelling.text import squash
from vbspider.values.addresses import is_other_page
from vbspider.values.counts import is_buy_button, names_part
from vbspider.values.prices import find_prices

if TYPE_CHECKING:
    from vbspider.labelling.reading import Reading

MOST_PASSAGES, LARGEST = 40, 1500  # of one card
LONGEST_RUN = 8  # passages of a card that has no box of its own
MOST_ABOVE_NAME = 20  # passages: a box that says more before its link has content of its own
STRIP = re.compile("related|recommend|upsell|cross|similar|recent|viewed|suggest|also|accessor")
NOWHERE = ("#", "javascript:")
WORD = re.compile(r"[^\W\d_]{2}")


class Card(NamedTuple):
    first: int  # it holds the passages `first` to `last` - 1
    last: int
    group: int  # of the outline; -1 for a heading and the lines below it, with no box of their own
    url: str | None  # None for a tile that a script opens
    name: int  # the passage of its leading link
    strip: int  # the same number for the cards of one strip or grid
    priced: bool
    pictured: bool


class Cards(NamedTuple):
    """A page's cards in its order. They do not overlap."""

    cards: list[Card]
    holds: Numbers  # for each passage, whether a card holds it
    pictures: frozenset[int]  # the cards' pictures, by their place in the tree's list


class Lead(NamedTuple):
    """A link that may be a card's name."""

    pictured: bool  # a picture links to the same page
    titled: bool
    length: int
    at: int
    href: str

    def outranks(self, earlier: Lead) -> bool:
        """Within one link, the first line leads unless another is a title."""
        marks = 2 if self.href == earlier.href else 3
        return self[:marks] > earlier[:marks]


class PossibleCard(NamedTuple):
    """A box, or a heading with the lines below it, that may be a card."""

    first: int
    last: int
    group: int
    lead: Lead


@once_a_page
def shows_price(reading: Reading, at: int) -> bool:
    return bool(find_prices(reading.passages[at].text, reading.locale))


class CardFinder:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.outline, self.passages = reading, reading.outline, reading.passages
        outline, features = reading.outline, reading.features
        self.heading: list[float] = features["heading"].tolist()
        self.first: list[int] = outline.first.tolist()
        self.last: list[int] = outline.last.tolist()
        self.parent: list[int] = outline.parent.tolist()
        small = (outline.last - outline.first <= MOST_PASSAGES) & (outline.totals(features["size"]) <= LARGEST)
        small[0] = False
        self.small: list[bool] = small.tolist()
        self.pictures: dict[int, list[int]] = defaultdict(list)
        for number, picture in enumerate(reading.tree.pictures):
            for group in self._boxes(outline.group_of[picture.element.index]):
                self.pictures[group].append(number)
        self._canonical = reading.address(reading.declared.first("canonical"))

    def _boxes(self, group: int) -> Iterator[int]:
        """The group and those around it, while they are small enough to be a card."""
        while self.small[group]:
            yield group
            group = self.parent[group]

    @cached_property
    def _titles(self) -> set[str]:
        declared = self.reading.declared
        titles = [claim.value for field in ("name", "title") for claim in declared.claims(field)[:4]]
        return set(map(squash, titles))

    def _is_title(self, at: int) -> bool:
        """Whether the passage names this page."""
        if self.heading[at] == 1 and not self.reading.features["link_share"][at]:
            return True
        key = squash(self.passages[at].text)
        return len(key) > 3 and any(key == title or (self.heading[at] == 1 and key in title) for title in self._titles)

    def _is_priced(self, first: int, last: int) -> bool:
        reading, digits = self.reading, self.reading.features["digit_share"]
        short = (at for at in range(first, last) if digits[at] and len(self.passages[at].text) < 200)
        return any(reading.is_named("price", at) or shows_price(reading, at) for at in short)

    def _leads(self) -> Iterator[Lead]:
        features, pictures = self.reading.features, self.reading.tree.pictures
        behind_pictures = {picture.href for picture in pictures}
        for at in np.flatnonzero((features["links"] > 0) & (features["in_nav"] == 0)).tolist():
            passage = self.passages[at]
            link = max(passage.spans, key=lambda span: bool(span.href) * (span.end - span.start))
            length = link.end - link.start
            opens = not link.start or 2 * length > len(passage.text)
            if (
                link.href
                and not link.href.startswith(NOWHERE)
                and opens
                and WORD.search(passage.text, link.start, link.end)
            ):
                titled = self.heading[at] < 7 or named("title", f"{link.names} {passage.element.names}")
                yield Lead(link.href in behind_pictures, titled, length, at, link.href)
        # Where its name is no link, a card opens with the first text after its picture.
        linked = {href for href, passage in self.reading.tree.links if passage}
        for picture in pictures:
            href, at = picture.href, picture.position
            group = self.outline.group_of[picture.element.index]
            if href not in linked and self.small[group] and self.first[group] <= at < self.last[group]:
                yield Lead(False, False, 0, at, "" if href.startswith(NOWHERE) else href)

    def _card(self, record: PossibleCard) -> Card | None:
        """The record as a card, if it leads elsewhere and is more than a link."""
        (first, last, group, lead), reading = record, self.reading
        if lead.at - first > MOST_ABOVE_NAME:
            return None
        pictured = group in self.pictures
        if not (pictured or last - first > 1 or lead.length < len(self.passages[lead.at].text)):
            return None
        priced = self._is_priced(first, last)
        if not (priced or (pictured and (lead.pictured or lead.length)) or (lead.titled and last - first > 1)):
            return None
        if any(self._is_title(at) for at in range(first, last) if at == lead.at or self.heading[at] == 1):
            return None
        if url := reading.address(lead.href):
            if not is_other_page(url, reading.url, self._canonical):
                return None
        elif not (priced and pictured and last - first > 1):
            return None
        return Card(first, last, group, url, lead.at, 0, priced, pictured)

    def _is_set_apart(self, card: Card) -> bool:
        """Whether a strip opens here, by its caption or its name."""
        features, before = self.reading.features, card.first - 1
        if before < 0 or self._is_title(before):
            return False
        if names_part("strip", self.passages[before].text) and not features["link_share"][before]:
            return True
        stands_out = self.heading[before] < 7 or features["font_weight"][before] > 500 or features["bold_share"][before]
        plain = not (features["digit_share"][before] or features["link_share"][before] or features["colons"][before])
        around = self.outline.around[0][card.name] if card.group < 0 else card.group
        names = self.outline.names[around] | self.outline.names[self.parent[around]]
        return bool((stands_out and plain and features["size"][before] < 70) or STRIP.search(" ".join(names)))

    def _level(self, at: int) -> float:
        """1 to 6 for a heading, 7 for a term of a list, and 8 for other text."""
        return self.heading[at] if self.heading[at] < 7 else 8 - (self.passages[at].element.tag == "dt")

    def _records(self) -> Iterator[list[PossibleCard]]:
        """Each set of siblings of one slot whose links are set alike, and each such set of headings."""
        own, peers, slots = self.outline.own.tolist(), self.reading.peers.tolist(), self.reading.slots.tolist()
        best: dict[int, Lead] = {}
        runs, boxes = defaultdict(list), defaultdict(list)
        for lead in self._leads():
            for group in self._boxes(own[lead.at]):
                if group in best and not lead.outranks(best[group]):
                    break
                best[group] = lead
            if self._level(lead.at) < 8 and lead.length:
                holder = int(self.outline.around[0][lead.at])
                stop = min(self.last[holder], lead.at + LONGEST_RUN + 1)
                end = next((at for at in range(lead.at + 1, stop) if self._level(at) <= self._level(lead.at)), stop)
                if end - lead.at <= LONGEST_RUN:
                    runs[holder, peers[lead.at]].append(PossibleCard(lead.at, end, -1, lead))
        for group, lead in sorted(best.items()):
            setting = self.parent[group], slots[group], peers[lead.at]
            boxes[setting].append(PossibleCard(self.first[group], self.last[group], group, lead))
        yield from boxes.values()
        yield from runs.values()

    def _repeated(self, records: list[PossibleCard]) -> list[Card]:
        if len(records) < 2:
            return []
        cards = [card for record in records if (card := self._card(record))]
        if len({card.url for card in cards} - {None}) > 1:
            return cards
        # Tiles that a script opens have no address. Without a caption they may be this product's own variants.
        names = {self.passages[card.name].text for card in cards if not card.url}
        return cards if len(names) > 1 and self._is_set_apart(cards[0]) else []

    def _single(self, record: PossibleCard, names: set[int]) -> Card | None:
        """A strip of one, unlike this product's own price beside a link to its brand or to the postage.

        `names` are the peers of the cards' names so far: the last row of a grid has no caption.
        """
        (first, last, group, lead), reading = record, self.reading
        marked = lead.titled or lead.pictured
        is_like_others = marked and reading.peers[lead.at] in names
        listed = group > 0 and self.outline.outermost[group].tag in ("ul", "ol", "li")
        opens = lead.at == first and (listed or group in self.pictures or self.heading[first - 1] < 7)
        if not (marked or opens or self.heading[first - 1] < self.heading[first] < 7) or lead.at - first > 3:
            return None
        if not (self._is_priced(first, last) and (card := self._card(record)) and card.url):
            return None
        if reading.is_named("brand", lead.at) or named("brand", card.url) or is_buy_button(self.passages[lead.at].text):
            return None
        return card if is_like_others or self._is_set_apart(card) else None

    def find(self) -> Cards:
        holds, peers = np.zeros(len(self.passages), bool), self.reading.peers
        chosen: list[Card] = []

        def take(cards: list[Card]) -> None:
            for card in cards:
                if not holds[card.first : card.last].any():
                    holds[card.first : card.last] = True
                    chosen.append(card)

        siblings = list(self._records())
        repeated = [card for records in siblings for card in self._repeated(records)]
        # The smallest go first, since a row of cards repeats as they do.
        take(sorted(repeated, key=lambda card: (not card.priced, not card.url, card.group < 0, card.last - card.first)))
        names = {int(peers[card.name]) for card in chosen if card.priced}
        left = [record for records in siblings for record in records if not holds[record.lead.at]]
        single = [card for record in left if (card := self._single(record, names))]
        take(sorted(single, key=lambda card: (card.group < 0, card.first - card.last)))
        strips: dict[int, int] = {}
        chosen.sort(key=lambda card: card.first)
        cards = [card._replace(strip=strips.setdefault(peers[card.name], len(strips))) for card in chosen]
        return Cards(cards, holds, frozenset(number for card in cards for number in self.pictures.get(card.group, ())))


@once_a_page
def find_cards(reading: Reading) -> Cards:
    return CardFinder(reading).find()
